"""Levels 4 to 8 of syllogisms: premises that share their terms, so that a proof must try cases."""

from itertools import accumulate
from operator import and_
from typing import NamedTuple

from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.logic import Statement, excluding, regions


class Size(NamedTuple):
    terms: int
    needed: int  # the fewest premises in the proof that an item is built on
    premises: int


SIZES = {
    4: Size(10, 9, 14),
    5: Size(12, 11, 19),
    6: Size(14, 13, 25),
    7: Size(16, 14, 32),
    8: Size(17, 16, 40),
}
COMPOUND_FORMS = ("all_that", "all_that", "all_either", "all_either", "no_both")
MOST_DRAWN = 7  # premises for each term; a small diagram would run out of new ones
DENIALS = {"some": "no", "some_not": "all"}


def tangle(dice: Dice, conclusion: Statement, size: Size) -> list[Statement] | None:
    """Random premises from which the conclusion follows, about terms 0 and 1."""
    given = []
    counterexamples = regions(conclusion, size.terms)
    if conclusion.form in DENIALS:
        given = [Statement(dice.pick(tuple(DENIALS)), (0, 2))]
        denial = Statement(DENIALS[conclusion.form], conclusion.terms)
        counterexamples = regions(given[0], size.terms) & excluding(denial, size.terms)
    drawn: list[Statement] = []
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


def _premise(dice: Dice, size: Size, known: list[Statement]) -> Statement:
    """A statement about three terms that no other joins, with at most one of the conclusion's."""
    while True:
        terms = dice.sample(range(size.terms), 3)
        joined = set(terms)
        if not (joined >= {0, 1} or any(joined.issubset(other.terms) for other in known)):
            return Statement(dice.pick(COMPOUND_FORMS), tuple(terms))


def _essential(premises: list[Statement], counterexamples: int, terms: int) -> list[Statement]:
    """Premises that still rule out every counterexample, with none to spare."""
    allowed = [excluding(premise, terms) for premise in premises]
    left_by_later = list(accumulate(reversed(allowed[1:]), and_, initial=counterexamples))[::-1]
    kept, left = [], counterexamples
    for premise, mask, later in zip(premises, allowed, left_by_later, strict=True):
        if left & later:
            kept.append(premise)
            left &= mask
    return kept
