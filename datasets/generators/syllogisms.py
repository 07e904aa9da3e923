"""Categorical arguments, each drawn with a near twin of the opposite validity.

Twins have the same quantifiers, so those say nothing about the key.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from operator import and_
from typing import NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    first_success,
    listed,
    paragraphs,
    settings,
    shape,
)
from wordtrial.datasets.generators.logic import (
    FORMS,
    Form,
    Proposition,
    excluding,
    find_model,
    follows,
    regions,
)

COMPOUND_FORMS = ("all_that", "all_that", "all_either", "all_either", "no_both")
MOST_DRAWN = 7  # premises for each term; a small diagram would run out of new ones
DENIALS = {"some": "no", "some_not": "all"}
Literal = tuple[int, bool]  # a term, and whether things are inside it
FORM_NAMES = {form: name for name, form in FORMS.items()}
PREMISE_COUNTS = {1: (2, 3, 3), 2: (4, 5), 3: (7, 8)}
CHAIN_TERMS = 9  # the most that levels 1 to 3 use
DECOYS = 2  # further premises at level 3, which open false trails


class ArgumentSize(NamedTuple):
    """How large an argument is at one level."""

    terms: int
    needed: int  # the fewest premises in the proof that an item is built on
    premises: int


SIZES = {
    4: ArgumentSize(10, 9, 14),
    5: ArgumentSize(12, 11, 19),
    6: ArgumentSize(14, 13, 25),
    7: ArgumentSize(16, 14, 32),
    8: ArgumentSize(17, 16, 40),
}


def tangle(dice: Dice, conclusion: Proposition, size: ArgumentSize) -> list[Proposition] | None:
    """Random premises from which the conclusion follows, about terms 0 and 1."""
    given = []
    counterexamples = regions(conclusion, size.terms)
    if conclusion.form in DENIALS:
        given = [Proposition(dice.pick(tuple(DENIALS)), (0, 2))]
        denial = Proposition(DENIALS[conclusion.form], conclusion.terms)
        counterexamples = regions(given[0], size.terms) & excluding(denial, size.terms)
    drawn: list[Proposition] = []
    left = counterexamples
    while left:
        if len(drawn) == MOST_DRAWN * size.terms:
            return None
        drawn.append(_premise(dice, size, drawn))
        left &= excluding(drawn[-1], size.terms)
    premises = given + _essential(drawn, counterexamples, size.terms)
    if not size.needed <= len(premises) <= size.premises:
        return None
    while len(premises) < size.premises:
        premises.append(_premise(dice, size, premises))
    return premises


def _premise(dice: Dice, size: ArgumentSize, known: list[Proposition]) -> Proposition:
    """A statement about three terms that no other joins, with at most one of the conclusion's."""
    while True:
        terms = dice.sample(range(size.terms), 3)
        joined = set(terms)
        if not (joined >= {0, 1} or any(joined.issubset(other.terms) for other in known)):
            return Proposition(dice.pick(COMPOUND_FORMS), tuple(terms))


def _essential(premises: list[Proposition], counterexamples: int, terms: int) -> list[Proposition]:
    """Premises that still rule out every counterexample, with none to spare."""
    allowed = [excluding(premise, terms) for premise in premises]
    left_by_later = list(accumulate(reversed(allowed[1:]), and_, initial=counterexamples))[::-1]
    kept, left = [], counterexamples
    for premise, mask, later in zip(premises, allowed, left_by_later, strict=True):
        if left & later:
            kept.append(premise)
            left &= mask
    return kept


class Twins(NamedTuple):
    """Two lists of premises that differ a little, and of which only one proves the conclusion."""

    valid: list[Proposition]
    invalid: list[Proposition]


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """An argument, which is valid on every other turn."""
    conclusion = Proposition(dice.pick(("all", "no", "some", "some_not")), (0, 1))
    if level in SIZES:
        terms, size = SIZES[level].terms, SIZES[level].needed
        argue = partial(tangle, dice, conclusion, SIZES[level])
    else:
        terms, size = CHAIN_TERMS, dice.pick(PREMISE_COUNTS[level])
        argue = partial(_chain, dice, conclusion, size, compound=level == 3)
    twins = first_success(lambda: _twins(dice, argue(), conclusion, tries=size + 2))
    premises = dice.shuffled(twins.valid if turn % 2 else twins.invalid)
    content = dice.pick(("believable", "unbelievable", "nonsense"))
    names = _names(dice, content, conclusion.form, terms)
    lines = [f"{n}. {_worded(dice, p, names, level)}" for n, p in enumerate(premises, 1)]
    question = paragraphs(
        "Premises:\n" + "\n".join(lines),
        f"Conclusion: {_worded(dice, conclusion, names, level=1)}",
        settings("syllogisms")["question"],
    )
    return Draft(
        question=question,
        answer="VALID" if follows(premises, conclusion) else "INVALID",
        kind="validity",
        why=_why(premises, conclusion, names),
        structure=shape([*premises, (f"so {conclusion.form}", conclusion.terms)]),
        facts={"content": content},
    )


def _chain(
    dice: Dice, conclusion: Proposition, size: int, *, compound: bool
) -> list[Proposition] | None:
    """Premises that lead to the conclusion, each middle term being used once."""
    valid = [conclusion]
    while len(valid) < size:
        index = dice.between(0, len(valid) - 1)
        if halves := _split(dice, valid[index], len(valid) + 1, compound=compound):
            valid[index : index + 1] = halves
    while compound and len(valid) < size + DECOYS:
        terms = tuple(dice.sample(range(size + 1), 2))
        if not any(set(terms) <= set(known.terms) for known in (*valid, conclusion)):
            valid.append(Proposition(dice.pick(("all", "no", "some")), terms))
    if not follows(valid, conclusion):
        return None
    if compound and len(_needed(valid, conclusion)) < size - 1:
        return None
    return valid


def _twins(
    dice: Dice, valid: list[Proposition] | None, conclusion: Proposition, tries: int
) -> Twins | None:
    if valid is None or not _consistent(valid):
        return None
    for _ in range(tries):
        invalid = _altered(dice, valid)
        if _consistent(invalid) and not follows(invalid, conclusion, existential_import=True):
            return Twins(valid, invalid)
    return None


def _consistent(premises: Sequence[Proposition]) -> bool:
    return find_model(premises, existential_import=True) is not None


def _split(dice: Dice, goal: Proposition, middle: int, *, compound: bool) -> list[Proposition]:
    """Two statements that give `goal` by way of a new middle term; none if they have no form."""
    universal, inside = FORMS[goal.form]
    literals = dice.shuffled(zip(goal.terms, inside, strict=True))
    side = dice.chance()
    if universal:
        left = 2 if len(literals) == 3 or (compound and dice.chance()) else 1
        first = _statement(dice, True, [*literals[:left], (middle, side)])
        second = _statement(dice, True, [literals[-1], (middle, not side)])
    else:
        kept, (term, within) = literals
        first = _statement(dice, False, [kept, (middle, side)])
        second = _statement(dice, True, [(middle, side), (term, not within)])
    return [first, second] if first and second else []


def _statement(dice: Dice, universal: bool, literals: list[Literal]) -> Proposition | None:
    ordered = sorted(dice.shuffled(literals), key=lambda literal: not literal[1])
    terms, inside = zip(*ordered, strict=True)
    form = FORM_NAMES.get(Form(universal, inside))
    return Proposition(form, terms) if form else None


def _altered(dice: Dice, premises: list[Proposition]) -> list[Proposition]:
    """The premises with two quantifiers exchanged, or with one or two of them turned round."""
    altered = list(premises)
    i, j = dice.sample(range(len(premises)), 2)
    if len(premises[i].terms) == len(premises[j].terms) and dice.chance(0.3):
        altered[i] = Proposition(premises[j].form, premises[i].terms)
        altered[j] = Proposition(premises[i].form, premises[j].terms)
        return altered
    for index in (i, j) if dice.chance(0.3) else (i,):
        altered[index] = Proposition(premises[index].form, premises[index].terms[::-1])
    return altered


def _needed(premises: Sequence[Proposition], conclusion: Proposition) -> list[Proposition]:
    """Premises that prove the conclusion, with none to spare."""
    needed = list(premises)
    for premise in premises:
        others = [other for other in needed if other != premise]
        if follows(others, conclusion):
            needed = others
    return needed


def _names(dice: Dice, content: str, form: str, terms: int) -> list[str]:
    """A plural for each term. The first two make the conclusion true or false in real life."""
    words = settings("syllogisms")
    if content == "nonsense":
        return dice.sample(words["nonsense"], terms)
    domain = dice.pick(words["domains"])
    group, other = dice.sample(domain["groups"], 2)
    member = dice.pick(domain["groups"][group])
    believable, unbelievable = {
        "all": ([member, group], [member, other]),
        "no": ([member, other], [member, group]),
        "some": ([group, member], [other, member]),
        "some_not": ([group, member], [member, group]),
    }[form]
    traits = domain["traits"] + (words["more_traits"] if terms > CHAIN_TERMS else [])
    middles = [f"{trait} {domain['noun']}" for trait in dice.shuffled(traits)]
    return (believable if content == "believable" else unbelievable) + middles


def _worded(dice: Dice, statement: Proposition, names: list[str], level: int) -> str:
    wordings: list[str] = settings("syllogisms")["wordings"][statement.form]
    return dice.pick(wordings[:level]).format(*(names[term] for term in statement.terms))


def _why(premises: list[Proposition], conclusion: Proposition, names: list[str]) -> str:
    model = find_model(premises, [conclusion])
    if model is None:
        numbers = listed(str(premises.index(p) + 1) for p in _needed(premises, conclusion))
        return f"No model makes premises {numbers} true and the conclusion false."
    things = [
        "one thing that is only among the "
        + listed(name for term, name in enumerate(names) if region >> term & 1)
        for region in dict.fromkeys(model)
    ]
    return f"The premises are true and the conclusion false in a world of {'; '.join(things)}."
