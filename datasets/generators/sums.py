"""Level 0 of arithmetic: up to three steps with small numbers, told in order, and an open answer.

The limits on an outline leave out what made SmolLM2-360M lose its way.
"""

from functools import cache
from itertools import pairwise, product
from operator import add, mul, sub, truediv
from typing import NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    capital,
    first_success,
    listed,
    settings,
)

OPERATIONS = {"+": add, "-": sub, "*": mul, "/": truediv}
LARGEST_TERM = {"+": 6, "-": 6, "*": 4}
LARGEST_VALUE = 20
MOST_STEPS = 3


class Move(NamedTuple):
    """One step of a story."""

    section: str  # "comparisons" bring in another person; "changes" alter the last one's amount
    sign: str
    text: str
    n: int | None = None  # if the text fixes the number


@cache
def outlines() -> list[tuple[Move, ...]]:
    """The chains of moves, those of two steps twice so that they make up half of the items."""
    words = settings("sums")
    moves = [Move(part, **move) for part in words["questions"] for move in words[part].values()]
    chains = (chain for n in (1, 2, 2, MOST_STEPS) for chain in product(moves, repeat=n))
    return [chain for chain in chains if _is_easy(chain)]


def _is_easy(chain: tuple[Move, ...]) -> bool:
    """Comparisons come first, no step undoes a scaling, and three steps do not repeat a sign."""
    signs = "".join(move.sign for move in chain)
    in_order = all(a.section == b.section or b.section == "changes" for a, b in pairwise(chain))
    repeats = len(signs) == MOST_STEPS and any(a == b for a, b in pairwise(signs))
    return in_order and not repeats and "*/" not in signs and "/*" not in signs


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A short story problem. The turn chooses its outline."""
    moves = outlines()[turn]
    terms, values = first_success(lambda: _numbers(dice, moves))
    sums = (f"{values[n]} {move.sign} {terms[n]} = {values[n + 1]}" for n, move in enumerate(moves))
    return Draft(
        question=_story(dice, moves, values[0], terms),
        answer=str(values[-1]),
        kind="number",
        why=f"{listed(sums)}.",
        steps=values[1:],
        structure=[(move.section, move.sign) for move in moves],
    )


def _numbers(dice: Dice, moves: tuple[Move, ...]) -> tuple[list[int], list[int]] | None:
    """Each step's own number, and the amounts before, between and after the steps."""
    terms, values = [], [dice.between(2, LARGEST_VALUE)]
    for move in moves:
        terms.append(move.n or dice.between(2, LARGEST_TERM[move.sign]))
        value = OPERATIONS[move.sign](values[-1], terms[-1])
        if value % 1 or not 2 <= value <= LARGEST_VALUE:
            return None
        values.append(int(value))
    # Neither copying a number nor stopping early may give the answer.
    return None if values[-1] in (*terms, *values[:-1]) else (terms, values)


def _story(dice: Dice, moves: tuple[Move, ...], start: int, terms: list[int]) -> str:
    words = settings("sums")
    name, *others = dice.sample(words["people"], len(moves) + 1)
    things = dice.pick(words["things"])
    told = [words["start"].format(name=name, n=start, things=things)]
    previous = None
    for move, n, other in zip(moves, terms, others, strict=True):
        they = words["people"][name]
        who = name if previous == "comparisons" else they
        text = move.text.format(
            n=n,
            multiple=settings("arithmetic")["multiples"].get(n),
            things=things,
            name=name,
            other=other,
            who=f"then {who}" if previous else who,
            their=words["possessives"][they],
        )
        told.append(capital(text))
        name, previous = other if move.section == "comparisons" else name, move.section
    return " ".join([*told, words["questions"][previous].format(name=name, things=things)])
