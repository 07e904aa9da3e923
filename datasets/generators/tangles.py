"""Levels 4 to 8 of syllogisms: premises that share their terms, so that a proof must try cases."""

from functools import reduce
from itertools import accumulate
from operator import and_
from typing import NamedTuple

from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.logic import Statement, excluding, regions


class Size(NamedTuple):
    terms: int
    needed: int  # the fewest premises in the proof
    premises: int


SIZES = {
    4: Size(10, 10, 14),
    5: Size(12, 14, 19),
    6: Size(14, 19, 25),
    7: Size(16, 25, 32),
    8: Size(18, 32, 40),
}
COMPOUND_FORMS = ("all_that", "all_that", "all_either", "all_either", "no_both")
MOST_ROUNDS = 30
DENIALS = {"some": "no", "some_not": "all"}


def tangle(dice: Dice, conclusion: Statement, size: Size) -> list[Statement] | None:
    """Random premises from which the conclusion follows, about terms 0 and 1."""
    given = []
    counterexamples = regions(conclusion, size.terms)
    if conclusion.form in DENIALS:
        given = [Statement(dice.pick(tuple(DENIALS)), (0, 2))]
        denial = Statement(DENIALS[conclusion.form], conclusion.terms)
        counterexamples = regions(given[0], size.terms) & excluding(denial, size.terms)
    proof: list[Statement] = []
    for _ in range(MOST_ROUNDS):
        # Random proofs are short. Taking a premise out and mending the gap tends to lengthen one.
        kept = dice.shuffled(proof)[1:]
        drawn, left = [], reduce(and_, (excluding(p, size.terms) for p in kept), counterexamples)
        while left:
            premise = _premise(dice, size, [*kept, *drawn])
            if (fewer := left & excluding(premise, size.terms)) != left:
                drawn.append(premise)
                left = fewer
        proof = max(_essential(drawn + kept, counterexamples, size.terms), proof, key=len)
        if len(proof) >= size.needed:
            break
    premises = given + proof
    if len(proof) < size.needed or len(premises) > size.premises:
        return None
    while len(premises) < size.premises:
        premises.append(_premise(dice, size, premises))
    return premises


def _premise(dice: Dice, size: Size, known: list[Statement]) -> Statement:
    """A statement about three terms that no other joins, with at most one of the conclusion's."""
    while True:
        terms = dice.sample(range(size.terms), 3)
        if not ({0, 1} <= set(terms) or any(set(terms) == set(other.terms) for other in known)):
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
