"""Multi-step word problems: comparisons among several parties, or a stock that changes.

Two steps of each problem can be read in two ways. The four readings give the four options, and any
of them may be the one that is put into words, so the numbers alone say nothing about the key.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    capital,
    first_success,
    listed,
    sentences,
    settings,
)

FRACTIONS = ((1, 3), (2, 3), (1, 4), (3, 4), (1, 5), (2, 5), (3, 5), (1, 6), (5, 6), (3, 8), (5, 8))
PERCENTS = (10, 20, 25, 30, 40, 60, 75, 80)

# Kinds of step that are mistaken for each other, in both directions, and the name of the slip.
SLIPS = {
    ("more", "fewer"): "adding and subtracting mixed up",
    ("times_more", "times_fewer"): "adding and subtracting mixed up",
    ("percent_more", "percent_fewer"): "a percentage applied the wrong way",
    ("percent_fewer", "percent_of"): "the part removed mixed up with the part left",
    ("part", "less_part"): "the part removed mixed up with the part left",
    ("packs_in", "more"): "the wrong number of packs",
    ("packs_out", "fewer"): "the wrong number of packs",
}
SHIFTS = ("more", "fewer", "packs_in", "packs_out")  # the kinds that only add or subtract
ENDINGS = {
    "comparison": ("last", "sum", "difference"),
    "stock": ("last", "worth", "packs"),
    "rewind": ("last",),  # a stock whose final size is known
}


class Operation(NamedTuple):
    """One step of a problem. What `n` and `k` stand for depends on its kind."""

    kind: str
    n: int
    k: int
    backward: bool  # the text gives the result, and the solver must undo the step

    def solve(self, known: int) -> int | None:
        """The value at the step's other end, or None if it is not whole."""
        times, over, plus = self._terms()
        if self.backward:
            value, remainder = divmod((known - plus) * over, times)
        else:
            value, remainder = divmod(known * times + plus * over, over)
        return None if remainder else value

    @property
    def slope(self) -> Fraction:
        """How much the solved value moves with the known one."""
        times, over, _ = self._terms()
        return Fraction(over, times) if self.backward else Fraction(times, over)

    def _terms(self) -> tuple[int, int, int]:
        """The step multiplies by the first, divides by the second and adds the third."""
        n, k = self.n, self.k
        return {
            "more": (1, 1, n),
            "fewer": (1, 1, -n),
            "packs_in": (1, 1, n * k),
            "packs_out": (1, 1, -n * k),
            "times": (k, 1, 0),
            "times_more": (k, 1, n),
            "times_fewer": (k, 1, -n),
            "part": (n, k, 0),
            "less_part": (k - n, k, 0),
            "percent_more": (100 + n, 100, 0),
            "percent_fewer": (100 - n, 100, 0),
            "percent_of": (n, 100, 0),
        }[self.kind]


class Interpretation(NamedTuple):
    """One way to read a problem: its steps, and the values before, between and after them."""

    steps: list[Operation]
    values: list[int]


def random_step(dice: Dice, kind: str, largest: int, *, backward: bool) -> Operation:
    """A step of this kind, with random numbers."""
    if kind.endswith("part"):
        return Operation(kind, *dice.pick(FRACTIONS), backward)
    if kind.startswith("percent"):
        return Operation(kind, dice.pick(PERCENTS), 0, backward)
    return Operation(kind, dice.between(3, largest), dice.between(2, 5), backward)


def misreadings(step: Operation, kinds: Sequence[str], *, reversible: bool) -> list[Operation]:
    """What the step is mistaken for. With `reversible`, its two sides can be mixed up too."""
    others = [b for pair in SLIPS for a, b in (pair, pair[::-1]) if a == step.kind and b in kinds]
    slips = [step._replace(kind=other) for other in others]
    if reversible:
        # Such as undoing "25% more" by taking 25% off.
        opposite = {"percent_more": "percent_fewer", "percent_fewer": "percent_more"}
        slips.append(
            Operation(opposite.get(step.kind, step.kind), step.n, step.k, not step.backward)
        )
    return slips


def slip_name(step: Operation, misread: Operation) -> str:
    """The mistake of reading one step as the other, in words."""
    if step.backward == misread.backward:
        return SLIPS.get((step.kind, misread.kind)) or SLIPS[misread.kind, step.kind]
    if step.kind == misread.kind:
        return "the two sides of a comparison mixed up"
    return "a percentage of the wrong base"


def extended(
    readings: list[Interpretation], steps: list[Operation], largest: int
) -> list[Interpretation] | None:
    """Each reading continued by each step, if all the values stay whole and within range."""
    longer = []
    for reading in readings:
        for step in steps:
            value = step.solve(reading.values[-1])
            if value is None or not 4 <= value <= largest or value in reading.values:
                return None
            longer.append(Interpretation([*reading.steps, step], [*reading.values, value]))
    return longer


class ProblemSize(NamedTuple):
    """How long and how hard the problems of one level are."""

    stories: tuple[str, ...]
    steps: tuple[int, ...]
    scalings: int  # the fewest steps that must multiply or divide
    largest_term: int
    largest_value: int
    asides: int  # comparisons that the question does not need


LEVELS = {
    1: ProblemSize(("comparison", "stock"), (2, 3), 0, 24, 500, 0),
    2: ProblemSize(("comparison", "comparison", "stock", "rewind"), (4, 5), 2, 60, 2000, 1),
    3: ProblemSize(("comparison", "comparison", "comparison", "rewind"), (8, 9), 4, 140, 9000, 2),
}


class Outline(NamedTuple):
    """The kind of story, and what its question asks for."""

    story: str
    ending: str
    factor: int  # the price of one thing, or the size of a pack
    anchor: int  # if not 0, the text gives only the sum of the first value and this one

    def answer(self, values: list[int]) -> int:
        """What the question comes to, given the amount after each step."""
        return {
            "last": values[-1],
            "sum": values[-1] + values[-2],
            "difference": abs(values[-1] - values[0]),
            "worth": values[-1] * self.factor,
            "packs": -(-values[-1] // self.factor),
        }[self.ending]


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A word problem. The turn gives the key's rank among the options."""
    story = dice.pick(LEVELS[level].stories)
    anchor = dice.between(2, 4) if level == 3 and story == "comparison" else 0
    outline = Outline(story, dice.pick(ENDINGS[story]), dice.between(3, 12), anchor)
    wrong = first_success(lambda: _readings(dice, level, outline))
    wrong.sort(key=lambda reading: outline.answer(reading.values))
    right = wrong.pop(turn)
    tell = _comparison if story == "comparison" else _stock
    unit = "$" if outline.ending == "worth" else ""
    answer, *distractors = (f"{unit}{outline.answer(r.values)}" for r in (right, *wrong))
    slips = sentences(
        f"{option} comes from {_slips(right, reading)}"
        for option, reading in zip(distractors, wrong, strict=True)
    )
    steps = [(step.kind, step.backward) for step in right.steps]
    return Draft(
        question=tell(dice, level, outline, right),
        answer=answer,
        distractors=distractors,
        why=f"Step by step, the amounts are {listed(map(str, right.values))}, "
        f"so the answer is {answer}. {slips}",
        structure=(story, outline.ending, anchor, steps),
    )


def _readings(dice: Dice, level: int, outline: Outline) -> list[Interpretation] | None:
    size = LEVELS[level]
    count = dice.pick(size.steps)
    # The sum that the text gives must be the same in all four readings.
    forks = dice.sample(range(outline.anchor, count), 2)
    start = dice.pick((4, 6, 10, 12, 20)) * dice.between(3, size.largest_value // 50)
    readings = [Interpretation([], [start])]
    for index in range(count):
        longer = _continued(dice, level, outline.story, readings, fork=index in forks)
        if longer is None:
            return None
        readings = longer
    answers = {outline.answer(reading.values) for reading in readings}
    scalings = sum(step.kind not in SHIFTS for step in readings[0].steps)
    return readings if len(answers) == 4 and scalings >= size.scalings else None


def _continued(
    dice: Dice, level: int, story: str, readings: list[Interpretation], *, fork: bool
) -> list[Interpretation] | None:
    size, compared = LEVELS[level], story == "comparison"
    kinds = list(settings("arithmetic")["comparisons" if compared else "changes"])
    reversible = compared and level > 1
    recent = [step.kind for reading in readings for step in reading.steps[-1:]]
    for kind in dice.shuffled(kind for kind in kinds if kind not in recent):
        # Several tries for each kind, or the kinds that divide would seldom be used.
        for _ in range(3):
            backward = story == "rewind" or (reversible and dice.chance(0.4))
            steps = [random_step(dice, kind, size.largest_term, backward=backward)]
            if fork:
                slips = misreadings(steps[0], kinds, reversible=reversible)
                if not slips:
                    break
                steps.append(dice.pick(slips))
            if longer := extended(readings, steps, size.largest_value):
                return longer
    return None


def _slips(right: Interpretation, wrong: Interpretation) -> str:
    pairs = zip(right.steps, wrong.steps, strict=True)
    return listed(
        f"{slip_name(step, misread)} at step {number}"
        for number, (step, misread) in enumerate(pairs, 1)
        if step != misread
    )


def clause(template: str, step: Operation, **slots: Any) -> str:
    """A step in words."""
    words = settings("arithmetic")
    fraction = words["fractions"].get(f"{step.n}/{step.k}")
    multiple = words["multiples"].get(step.k)
    return template.format(n=step.n, k=step.k, fraction=fraction, multiple=multiple, **slots)


def _comparison(dice: Dice, level: int, outline: Outline, reading: Interpretation) -> str:
    words = settings("arithmetic")
    setting = dice.pick(words["parties"])
    names = [setting["party"].format(name) for name in dice.shuffled(words[setting["names"]])]
    did, things, values = setting["did"], setting["things"], reading.values

    def compare(step: Operation, known: str, unknown: str) -> str:
        subject, other = (known, unknown) if step.backward else (unknown, known)
        template = words["comparisons"][step.kind]
        return f"{subject} {did} {clause(template, step, things=things)} {other}"

    if outline.anchor:
        total = values[0] + values[outline.anchor]
        clauses = [f"{names[0]} and {names[outline.anchor]} together {did} {total} {things}"]
    else:
        clauses = [f"{names[0]} {did} {values[0]} {things}"]
    clauses += [compare(step, names[n], names[n + 1]) for n, step in enumerate(reading.steps)]
    for bystander in names[len(values) :][: LEVELS[level].asides]:
        kind = dice.pick(("more", "times", "times_more"))
        aside = random_step(dice, kind, LEVELS[level].largest_term, backward=False)
        clauses.append(compare(aside, dice.pick(names[: len(values)]), bystander))
    first, before, last = names[0], names[len(values) - 2], names[len(values) - 1]
    larger, smaller = (last, first) if values[-1] > values[0] else (first, last)
    ask = {
        "last": f"How many {things} did {last} {setting['do']}?",
        "sum": f"How many {things} did {before} and {last} {setting['do']} altogether?",
        "difference": f"How many more {things} did {larger} {setting['do']} than {smaller}?",
    }[outline.ending]
    told = sentences(clauses if level == 1 else dice.shuffled(clauses))
    return f"{setting['opening']} {told} {ask}"


def _stock(dice: Dice, level: int, outline: Outline, reading: Interpretation) -> str:
    words = settings("arithmetic")
    setting = dice.pick(words["stocks"])
    rewind = outline.story == "rewind"
    steps = reading.steps[::-1] if rewind else reading.steps
    links = dice.deal(("Then", "Next,", "After that,", "Later,"))
    openers = ["First,", *(next(links) for _ in steps[2:]), "Finally,"]
    events = sentences(
        f"{opener} {clause(words['changes'][step.kind], step, **setting)}"
        for opener, step in zip(openers, steps, strict=True)
    )
    slots = {**setting, "known": reading.values[0], "factor": outline.factor}
    opening = words["openings"][outline.story].format(**slots)
    ask = words["questions"]["rewind" if rewind else outline.ending].format(**slots)
    return f"{capital(opening)} {events} {ask}"
