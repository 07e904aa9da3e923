"""Chains of whole-number steps, each with the slips that a solver typically makes on it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from wordtrial.datasets.generators.dice import Dice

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


class Step(NamedTuple):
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


class Reading(NamedTuple):
    """One way to read a problem: its steps, and the values before, between and after them."""

    steps: list[Step]
    values: list[int]


def random_step(dice: Dice, kind: str, largest: int, *, backward: bool) -> Step:
    if kind.endswith("part"):
        return Step(kind, *dice.pick(FRACTIONS), backward)
    if kind.startswith("percent"):
        return Step(kind, dice.pick(PERCENTS), 0, backward)
    return Step(kind, dice.between(3, largest), dice.between(2, 5), backward)


def misreadings(step: Step, kinds: Sequence[str], *, reversible: bool) -> list[Step]:
    """What the step is mistaken for. With `reversible`, its two sides can be mixed up too."""
    others = [b for pair in SLIPS for a, b in (pair, pair[::-1]) if a == step.kind and b in kinds]
    slips = [step._replace(kind=other) for other in others]
    if reversible:
        # Such as undoing "25% more" by taking 25% off.
        opposite = {"percent_more": "percent_fewer", "percent_fewer": "percent_more"}
        slips.append(Step(opposite.get(step.kind, step.kind), step.n, step.k, not step.backward))
    return slips


def slip_name(step: Step, misread: Step) -> str:
    if step.backward == misread.backward:
        return SLIPS.get((step.kind, misread.kind)) or SLIPS[misread.kind, step.kind]
    if step.kind == misread.kind:
        return "the two sides of a comparison mixed up"
    return "a percentage of the wrong base"


def extended(readings: list[Reading], steps: list[Step], largest: int) -> list[Reading] | None:
    """Each reading continued by each step, if all the values stay whole and within range."""
    longer = []
    for reading in readings:
        for step in steps:
            value = step.solve(reading.values[-1])
            if value is None or not 4 <= value <= largest or value in reading.values:
                return None
            longer.append(Reading([*reading.steps, step], [*reading.values, value]))
    return longer
