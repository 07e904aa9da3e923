"""Decides categorical arguments by looking for a model of the premises without the conclusion.

A model says which regions of the Venn diagram are inhabited. A set of regions is an integer with
one bit for each region.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple


def all_cases(facts: int) -> int:
    """The set of all ways in which so many facts can hold or not."""
    return (1 << (1 << facts)) - 1


@cache
def fact_cases(facts: int) -> tuple[int, ...]:
    """For each fact, the cases in which it holds."""
    if facts == 0:
        return ()
    half = 1 << (facts - 1)
    earlier = (cases | cases << half for cases in fact_cases(facts - 1))
    return (*earlier, all_cases(facts - 1) << half)


def meeting(counts: Iterable[int], conditions: Sequence[int], everything: int) -> int:
    """The cases in which the number of conditions that hold is one of `counts`."""
    exactly = [everything]
    for cases in conditions:
        pairs = zip([*exactly, 0], [0, *exactly], strict=True)
        exactly = [same & ~cases | fewer & cases for same, fewer in pairs]
    return sum(exactly[count] for count in counts)


def is_balanced(cases: int, everything: int) -> bool:
    """Whether a quarter to three quarters of all cases are in the set."""
    return 1 / 4 <= cases.bit_count() / everything.bit_count() <= 3 / 4


def identifying(
    case: int, columns: Sequence[int], offered: Sequence[int], everything: int
) -> list[int] | None:
    """Some of the `offered` columns whose values single out the case, with none to spare.

    Those offered first are the first to be left out.
    """

    def single_out(chosen: Iterable[int]) -> bool:
        alike = everything
        for index in chosen:
            alike &= columns[index] if columns[index] >> case & 1 else ~columns[index]
        return alike == 1 << case

    if not single_out(offered):
        return None
    kept = list(offered)
    for index in offered:
        if single_out(others := [other for other in kept if other != index]):
            kept = others
    return kept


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


class Proposition(NamedTuple):
    """One of `FORMS`, about numbered terms."""

    form: str
    terms: tuple[int, ...]


@lru_cache(maxsize=512)
def regions(statement: Proposition, terms: int) -> int:
    """The regions that a statement picks out, in a diagram of so many terms."""
    picked = all_cases(terms)
    for term, inside in zip(statement.terms, FORMS[statement.form].inside, strict=True):
        within = picked & fact_cases(terms)[term]
        picked = within if inside else picked ^ within
    return picked


@lru_cache(maxsize=512)
def excluding(statement: Proposition, terms: int) -> int:
    """All the other regions."""
    return all_cases(terms) ^ regions(statement, terms)


def find_model(
    true: Sequence[Proposition],
    false: Sequence[Proposition] = (),
    *,
    existential_import: bool = False,
) -> list[int] | None:
    """Regions to inhabit so that the statements come out as asked, or None if none will do.

    With existential import, every term has members, and so does a subject like "A that are B".
    """
    size = 1 + max(max(statement.terms) for statement in (*true, *false))
    inside, allowed, needed = fact_cases(size), all_cases(size), []
    for statements, holds in ((true, True), (false, False)):
        for statement in statements:
            if FORMS[statement.form].universal == holds:
                allowed &= excluding(statement, size)
            else:
                needed.append(regions(statement, size))
    if existential_import:
        for form, terms in (*true, *false):
            needed += [inside[term] for term in terms]
            if form == "all_that":
                needed.append(inside[terms[0]] & inside[terms[1]])
    candidates = [wanted & allowed for wanted in needed]
    if not all(candidates):
        return None
    return [(found & -found).bit_length() - 1 for found in candidates]


def follows(
    premises: Sequence[Proposition], conclusion: Proposition, *, existential_import: bool = False
) -> bool:
    """Whether the conclusion holds in every model of the premises."""
    return find_model(premises, [conclusion], existential_import=existential_import) is None
