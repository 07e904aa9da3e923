"""Multi-step word problems: comparisons among several parties, or a stock that changes.

Two steps of each problem can be read in two ways. The four readings give the four options, and any
of them may be the one that is put into words, so the numbers alone say nothing about the key.
"""

from typing import Any, NamedTuple

from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.draft import Draft, first_success, settings
from wordtrial.datasets.generators.english import capital, listed, sentences
from wordtrial.datasets.generators.steps import (
    SHIFTS,
    Reading,
    Step,
    extended,
    misreadings,
    random_step,
    slip_name,
)


class Level(NamedTuple):
    stories: tuple[str, ...]
    steps: tuple[int, ...]
    scalings: int  # the fewest steps that must multiply or divide
    largest_term: int
    largest_value: int
    asides: int  # comparisons that the question does not need


LEVELS = {
    1: Level(("comparison", "stock"), (2, 3), 0, 24, 500, 0),
    2: Level(("comparison", "comparison", "stock", "rewind"), (4, 5), 2, 60, 2000, 1),
    3: Level(("comparison", "comparison", "comparison", "rewind"), (8, 9), 4, 140, 9000, 2),
}
ENDINGS = {
    "comparison": ("last", "sum", "difference"),
    "stock": ("last", "worth", "packs"),
    "rewind": ("last",),  # a stock whose final size is known
}


class Outline(NamedTuple):
    story: str
    ending: str
    factor: int  # the price of one thing, or the size of a pack
    anchor: int  # if not 0, the text gives only the sum of the first value and this one

    def answer(self, values: list[int]) -> int:
        return {
            "last": values[-1],
            "sum": values[-1] + values[-2],
            "difference": abs(values[-1] - values[0]),
            "worth": values[-1] * self.factor,
            "packs": -(-values[-1] // self.factor),
        }[self.ending]


def draft(dice: Dice, level: int, turn: int) -> Draft:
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


def _readings(dice: Dice, level: int, outline: Outline) -> list[Reading] | None:
    size = LEVELS[level]
    count = dice.pick(size.steps)
    # The sum that the text gives must be the same in all four readings.
    forks = dice.sample(range(outline.anchor, count), 2)
    start = dice.pick((4, 6, 10, 12, 20)) * dice.between(3, size.largest_value // 50)
    readings = [Reading([], [start])]
    for index in range(count):
        longer = _continued(dice, level, outline.story, readings, fork=index in forks)
        if longer is None:
            return None
        readings = longer
    answers = {outline.answer(reading.values) for reading in readings}
    scalings = sum(step.kind not in SHIFTS for step in readings[0].steps)
    return readings if len(answers) == 4 and scalings >= size.scalings else None


def _continued(
    dice: Dice, level: int, story: str, readings: list[Reading], *, fork: bool
) -> list[Reading] | None:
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


def _slips(right: Reading, wrong: Reading) -> str:
    pairs = zip(right.steps, wrong.steps, strict=True)
    return listed(
        f"{slip_name(step, misread)} at step {number}"
        for number, (step, misread) in enumerate(pairs, 1)
        if step != misread
    )


def clause(template: str, step: Step, **slots: Any) -> str:
    words = settings("arithmetic")
    fraction = words["fractions"].get(f"{step.n}/{step.k}")
    multiple = words["multiples"].get(step.k)
    return template.format(n=step.n, k=step.k, fraction=fraction, multiple=multiple, **slots)


def _comparison(dice: Dice, level: int, outline: Outline, reading: Reading) -> str:
    words = settings("arithmetic")
    setting = dice.pick(words["parties"])
    names = [setting["party"].format(name) for name in dice.shuffled(words[setting["names"]])]
    did, things, values = setting["did"], setting["things"], reading.values

    def compare(step: Step, known: str, unknown: str) -> str:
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


def _stock(dice: Dice, level: int, outline: Outline, reading: Reading) -> str:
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
