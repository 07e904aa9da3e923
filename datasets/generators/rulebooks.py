"""Ordered rules with exceptions, and with exceptions to those.

Every possible case is a number whose bits are its attributes. A set of cases is an integer with one
bit for each case, so a rulebook is evaluated for all cases at once.
"""

from dataclasses import dataclass
from typing import NamedTuple

from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.truth_tables import (
    all_cases,
    fact_cases,
    identifying,
    is_balanced,
    meeting,
)


class Level(NamedTuple):
    attributes: int
    definitions: int
    rules: tuple[int, ...]
    tests: tuple[str, ...]
    hidden: int = 0  # the fewest attributes that a case's record leaves out


COMPOUND = ("both", "both", "either", "one", "most")
LEVELS = {
    1: Level(4, 0, (2, 3), ("single", "both", "either")),
    2: Level(6, 1, (4,), ("single", "both", "both", "either")),
    3: Level(8, 3, (6,), COMPOUND),
    4: Level(8, 7, (6,), COMPOUND, hidden=4),
    5: Level(9, 11, (7,), COMPOUND, hidden=6),
    6: Level(10, 16, (8,), COMPOUND, hidden=8),
    7: Level(11, 22, (9,), COMPOUND, hidden=10),
    8: Level(12, 29, (10,), COMPOUND, hidden=12),
}
TESTS = {
    "single": "{0}",
    "both": "{0} and {1}",
    "either": "{0} or {1}",
    "one": "meets exactly one of two conditions (it {0}; it {1})",
    "most": "meets at least two of three conditions (it {0}; it {1}; it {2})",
}
COUNTS = {"single": (1,), "both": (2,), "either": (1, 2), "one": (1,), "most": (2, 3)}
DEFAULT = -1  # stands for a rule's index where no rule applies


class Test(NamedTuple):
    kind: str
    parts: list[tuple[int, bool]]  # an attribute or defined term, and whether it must hold
    cases: int


@dataclass(frozen=True)
class Rule:
    test: Test
    category: int
    exception: Test | None
    instead: int | None  # the exception's category; None if it only sets the rule aside
    unless: Test | None  # cancels the exception

    @property
    def excepted(self) -> int:
        if self.exception is None:
            return 0
        return self.test.cases & self.exception.cases & ~(self.unless.cases if self.unless else 0)


class Outcome(NamedTuple):
    cases: int
    category: int
    rule: int
    by_exception: bool = False


@dataclass(frozen=True)
class Rulebook:
    definitions: list[Test]
    rules: list[Rule]
    default: int
    last_wins: bool
    outcomes: list[Outcome]


def _test(dice: Dice, kind: str, unused: list[int], columns: list[int], everything: int) -> Test:
    """A test of the last few of `unused`, which it takes off that list."""
    parts = [(unused.pop(), dice.chance(0.7)) for _ in range(TESTS[kind].count("{"))]
    met = [columns[index] if holds else everything ^ columns[index] for index, holds in parts]
    return Test(kind, parts, meeting(COUNTS[kind], met, everything))


def _definitions(dice: Dice, level: Level) -> list[Test]:
    columns, everything = list(fact_cases(level.attributes)), all_cases(level.attributes)
    definitions: list[Test] = []
    while len(definitions) < level.definitions:
        unused = dice.shuffled(range(len(columns)))
        kinds = [kind for kind in level.tests if kind != "single"]
        if level.hidden:
            # Each attribute or term feeds a later term, so that the terms can tell cases apart.
            unused.sort(key=lambda index: index == len(definitions))
            kinds = ["both", "either", "one", "one", "most", "most"]
        test = _test(dice, dice.pick(kinds), unused, columns, everything)
        if not level.hidden or (is_balanced(test.cases, everything) and test.cases not in columns):
            definitions.append(test)
            columns.append(test.cases)
    return definitions


def _columns(level: Level, definitions: list[Test]) -> list[int]:
    """The cases that have each attribute, and then each defined term."""
    return [*fact_cases(level.attributes), *(test.cases for test in definitions)]


def random_rulebook(dice: Dice, level: Level) -> Rulebook | None:
    definitions = _definitions(dice, level)
    # Where a record gives terms, the rules keep to others, or the attributes would not matter.
    tested = definitions[: _terms_in_rules(level)]
    columns, everything = _columns(level, tested), all_cases(level.attributes)
    categories = dice.deal(range(4))

    def rule(undecided: int) -> Rule | None:
        unused = dice.shuffled(range(len(columns)))
        test = _test(dice, dice.pick(level.tests), unused, columns, everything)
        category, exception, instead, unless = next(categories), None, None, None
        if dice.chance(0.7):
            kind = dice.pick(("single", "both")[: 1 + bool(definitions)])
            exception = _test(dice, kind, unused, columns, everything)
            instead = next(categories) if dice.chance(0.6) else None
            if definitions and dice.chance():
                unless = _test(dice, "single", unused, columns, everything)
        made = Rule(test, category, exception, instead, unless)
        return made if instead != category and _is_live(made, undecided) else None

    rules, outcomes, undecided = [], [], everything
    for index in range(dice.pick(level.rules)):
        made = next(filter(None, (rule(undecided) for _ in range(10))), None)
        if made is None:
            return None
        rules.append(made)
        outcomes.append(Outcome(undecided & made.test.cases & ~made.excepted, made.category, index))
        undecided &= ~outcomes[-1].cases
        if made.instead is not None:
            outcomes.append(Outcome(undecided & made.excepted, made.instead, index, True))
            undecided &= ~made.excepted
    default = next(categories)
    outcomes.append(Outcome(undecided, default, DEFAULT))
    if len({o.category for o in outcomes}) < 4 or not _uses_all(tested, rules, level):
        return None
    if last_wins := dice.chance(0.3):
        rules.reverse()
        last = len(rules) - 1
        outcomes = [o if o.rule == DEFAULT else o._replace(rule=last - o.rule) for o in outcomes]
    return Rulebook(definitions, rules, default, last_wins, outcomes)


def _terms_in_rules(level: Level) -> int:
    return level.definitions // 4 if level.hidden else level.definitions


def _is_live(rule: Rule, undecided: int) -> bool:
    """Whether the rule and its exception each decide some case, and leave some to later rules."""
    met = undecided & rule.test.cases
    has_use = rule.exception is None or bool(met & rule.excepted)
    return has_use and bool(met & ~rule.excepted) and met != undecided


def _uses_all(definitions: list[Test], rules: list[Rule], level: Level) -> bool:
    tests = [*definitions, *(t for r in rules for t in (r.test, r.exception, r.unless) if t)]
    used = {index for test in tests for index, _ in test.parts}
    has_exception = any(rule.exception for rule in rules)
    return has_exception and all(level.attributes + n in used for n in range(len(definitions)))


def hard_case(dice: Dice, book: Rulebook, category: int) -> tuple[int, Outcome]:
    """A case in the category: of a few, the one that sets off the most rules and exceptions."""
    outcome = dice.pick([outcome for outcome in book.outcomes if outcome.category == category])
    cases = [case for case in range(outcome.cases.bit_length()) if outcome.cases >> case & 1]

    def conflicts(case: int) -> int:
        return sum((r.test.cases >> case & 1) + (r.excepted >> case & 1) for r in book.rules)

    return max((dice.pick(cases) for _ in range(3)), key=conflicts), outcome


def sparse_record(dice: Dice, level: Level, book: Rulebook, case: int) -> dict[int, bool] | None:
    """Facts that just suffice to single out the case, with as few attributes as will do."""
    columns = _columns(level, book.definitions)
    terms = range(level.attributes + _terms_in_rules(level), len(columns))
    offered = [*dice.shuffled(range(level.attributes)), *terms]
    shown = identifying(case, columns, offered, all_cases(level.attributes))
    if shown is None or sum(n not in shown for n in range(level.attributes)) < level.hidden:
        return None
    return {index: bool(columns[index] >> case & 1) for index in shown}
