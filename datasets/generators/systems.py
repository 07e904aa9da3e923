"""Levels 4 to 8 of arithmetic: chains of comparisons that must be solved together.

No amount is given. Each chain starts from an unknown, and totals across the chains tie them in a
ring. The answer is open, since options could be tried in turn.
"""

from fractions import Fraction
from typing import NamedTuple

from wordtrial.datasets.generators.arithmetic import Operation, clause, random_step
from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    Fact,
    first_success,
    listed,
    paragraphs,
    sentences,
    settings,
    shape,
)

SIZES = {4: (2, 13), 5: (3, 18), 6: (4, 24), 7: (5, 31), 8: (6, 40)}  # unknowns, and parties
LARGEST_TERM = 140
LARGEST_VALUE = 5000
JOINT_CHANCE = 0.3  # that a comparison is with two parties together


class Relation(NamedTuple):
    """A comparison of one party with one or two others."""

    party: int
    sources: tuple[int, ...]
    step: Operation  # from the sum of the sources to the party


class System(NamedTuple):
    """Each party's amount, and the comparisons and totals that determine them."""

    values: list[int]
    links: list[Relation]
    totals: list[tuple[int, int]]


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A problem in several unknowns, which asks for one party's amount."""
    values, links, totals = first_success(lambda: _system(dice, *SIZES[level]))
    words = settings("arithmetic")
    setting = dice.pick(words["parties"])
    labels = dice.shuffled(words[setting["names"]] + words[f"more_{setting['names']}"])
    names = [setting["party"].format(label) for label in labels]
    did, things = setting["did"], setting["things"]

    def group(parties: tuple[int, ...]) -> str:
        return listed(names[party] for party in parties) + " together" * (len(parties) > 1)

    clauses = [f"{group(pair)} {did} {sum(values[p] for p in pair)} {things}" for pair in totals]
    for party, sources, step in links:
        sides = [names[party], group(sources)]
        subject, other = reversed(sides) if step.backward else sides
        comparison = clause(words["comparisons"][step.kind], step, things=things)
        clauses.append(f"{subject} {did} {comparison} {other}")
    asked = dice.pick([p for p in range(len(values)) if not any(p in pair for pair in totals)])
    facts: list[Fact] = [("asked", (asked,)), *(("total", pair) for pair in totals)]
    facts += [(f"{step.kind} {step.backward}", (party, *sources)) for party, sources, step in links]
    amounts = listed(f"{value} for {name}" for name, value in zip(names, values, strict=False))
    return Draft(
        question=paragraphs(
            setting["opening"],
            sentences(dice.shuffled(clauses), "\n"),
            f"How many {things} did {names[asked]} {setting['do']}?",
        ),
        answer=str(values[asked]),
        kind="number",
        why=f"The only amounts that fit every statement are {amounts}.",
        structure=shape(facts),
    )


def _system(dice: Dice, unknowns: int, parties: int) -> System | None:
    """Party n belongs to chain n modulo `unknowns`."""
    values = [dice.pick((4, 6, 10, 12, 20)) * dice.between(3, 60) for _ in range(unknowns)]
    # How much each party's amount moves with each unknown.
    slopes = [[Fraction(m == n) for m in range(unknowns)] for n in range(unknowns)]
    links = []
    for party in range(unknowns, parties):
        sources: tuple[int, ...] = (party - unknowns,)
        if dice.chance(JOINT_CHANCE):
            sources += (dice.pick([p for p in range(party) if (party - p) % unknowns]),)
        found = _step(dice, sum(values[source] for source in sources), values)
        if found is None:
            return None
        step, value = found
        links.append(Relation(party, sources, step))
        values.append(value)
        slopes.append([step.slope * sum(slopes[s][n] for s in sources) for n in range(unknowns)])
    totals = [
        (last, dice.pick(range((last + 1) % unknowns, parties - unknowns, unknowns)))
        for last in range(parties - unknowns, parties)
    ]
    rows = [[x + y for x, y in zip(slopes[a], slopes[b], strict=True)] for a, b in totals]
    return System(values, links, totals) if _has_one_solution(rows) else None


def _step(dice: Dice, known: int, taken: list[int]) -> tuple[Operation, int] | None:
    """A step from `known` to a new whole number within range."""
    for kind in dice.shuffled(settings("arithmetic")["comparisons"]):
        for _ in range(3):
            step = random_step(dice, kind, LARGEST_TERM, backward=dice.chance(0.4))
            value = step.solve(known)
            if value is not None and 4 <= value <= LARGEST_VALUE and value not in taken:
                return step, value
    return None


def _has_one_solution(rows: list[list[Fraction]]) -> bool:
    """Whether a square matrix has full rank, by exact elimination."""
    while rows:
        pivot = next((row for row in rows if row[0]), None)
        if pivot is None:
            return False
        rows = [
            [x - y * row[0] / pivot[0] for x, y in zip(row[1:], pivot[1:], strict=True)]
            for row in rows
            if row is not pivot
        ]
    return True
