"""Decides categorical arguments by looking for a model of the premises without the conclusion.

A model says which regions of the Venn diagram are inhabited. A set of regions is an integer with
one bit for each region.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

MOST_TERMS = 9
REGIONS = range(2**MOST_TERMS)
EVERYWHERE = (1 << len(REGIONS)) - 1
INSIDE = [sum(1 << r for r in REGIONS if r >> term & 1) for term in range(MOST_TERMS)]


class Form(NamedTuple):
    """A statement picks out the things inside or outside each of its terms."""

    universal: bool  # it says that there are no such things; otherwise, that there are some
    inside: tuple[bool, ...]


FORMS = {
    "all": Form(True, (True, False)),
    "no": Form(True, (True, True)),
    "some": Form(False, (True, True)),
    "some_not": Form(False, (True, False)),
    "all_that": Form(True, (True, True, False)),
    "all_either": Form(True, (True, False, False)),
    "no_both": Form(True, (True, True, True)),
}


class Statement(NamedTuple):
    form: str
    terms: tuple[int, ...]


@cache
def _regions(statement: Statement) -> int:
    regions = EVERYWHERE
    for term, inside in zip(statement.terms, FORMS[statement.form].inside, strict=True):
        regions &= INSIDE[term] if inside else ~INSIDE[term]
    return regions


def find_model(
    true: Sequence[Statement], false: Sequence[Statement] = (), *, existential_import: bool = False
) -> list[int] | None:
    """Regions to inhabit so that the statements come out as asked, or None if none will do.

    With existential import, every term has members, and so does a subject like "A that are B".
    """
    allowed, needed = EVERYWHERE, []
    for statements, holds in ((true, True), (false, False)):
        for statement in statements:
            if FORMS[statement.form].universal == holds:
                allowed &= ~_regions(statement)
            else:
                needed.append(_regions(statement))
    if existential_import:
        for form, terms in (*true, *false):
            needed += [INSIDE[term] for term in terms]
            if form == "all_that":
                needed.append(INSIDE[terms[0]] & INSIDE[terms[1]])
    candidates = [regions & allowed for regions in needed]
    if not all(candidates):
        return None
    return [(regions & -regions).bit_length() - 1 for regions in candidates]


def follows(
    premises: Sequence[Statement], conclusion: Statement, *, existential_import: bool = False
) -> bool:
    return find_model(premises, [conclusion], existential_import=existential_import) is None
