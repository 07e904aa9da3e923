"""Sorting a case by a rulebook: ordered rules with exceptions, and exceptions to those.

From level 4, most of a case's attributes must be inferred.

Every possible case is a number whose bits are its attributes. A set of cases is an integer with one
bit for each case, so a rulebook is evaluated for all cases at once.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    capital,
    first_success,
    listed,
    paragraphs,
    settings,
)
from wordtrial.datasets.generators.logic import (
    all_cases,
    fact_cases,
    identifying,
    is_balanced,
    meeting,
)

COMPOUND = ("both", "both", "either", "one", "most")
TESTS = {
    "single": "{0}",
    "both": "{0} and {1}",
    "either": "{0} or {1}",
    "one": "meets exactly one of two conditions (it {0}; it {1})",
    "most": "meets at least two of three conditions (it {0}; it {1}; it {2})",
}
COUNTS = {"single": (1,), "both": (2,), "either": (1, 2), "one": (1,), "most": (2, 3)}
DEFAULT = -1  # stands for a rule's index where no rule applies


class RulebookSize(NamedTuple):
    """The size of a rulebook at one level."""

    attributes: int
    definitions: int
    rules: tuple[int, ...]
    tests: tuple[str, ...]
    hidden: int = 0  # the fewest attributes that a case's record leaves out


LEVELS = {
    1: RulebookSize(4, 0, (2, 3), ("single", "both", "either")),
    2: RulebookSize(6, 1, (4,), ("single", "both", "both", "either")),
    3: RulebookSize(8, 3, (6,), COMPOUND),
    4: RulebookSize(8, 7, (6,), COMPOUND, hidden=4),
    5: RulebookSize(9, 11, (7,), COMPOUND, hidden=6),
    6: RulebookSize(10, 16, (8,), COMPOUND, hidden=8),
    7: RulebookSize(11, 22, (9,), COMPOUND, hidden=10),
    8: RulebookSize(12, 29, (10,), COMPOUND, hidden=12),
}


class Criterion(NamedTuple):
    """A test of attributes, and the cases that meet it."""

    kind: str
    parts: list[tuple[int, bool]]  # an attribute or defined term, and whether it must hold
    cases: int


@dataclass(frozen=True)
class SortingRule:
    """A rule that puts cases into a category, perhaps with an exception."""

    test: Criterion
    category: int
    exception: Criterion | None
    instead: int | None  # the exception's category; None if it only sets the rule aside
    unless: Criterion | None  # cancels the exception

    @property
    def excepted(self) -> int:
        """The cases that meet the rule and fall under its exception."""
        if self.exception is None:
            return 0
        return self.test.cases & self.exception.cases & ~(self.unless.cases if self.unless else 0)


class Placement(NamedTuple):
    """The cases that one rule, or its exception, puts into a category."""

    cases: int
    category: int
    rule: int
    by_exception: bool = False


@dataclass(frozen=True)
class Rulebook:
    """Definitions and ordered rules, with the category of every case worked out."""

    definitions: list[Criterion]
    rules: list[SortingRule]
    default: int
    last_wins: bool
    outcomes: list[Placement]


def _test(
    dice: Dice, kind: str, unused: list[int], columns: list[int], everything: int
) -> Criterion:
    """A test of the last few of `unused`, which it takes off that list."""
    parts = [(unused.pop(), dice.chance(0.7)) for _ in range(TESTS[kind].count("{"))]
    met = [columns[index] if holds else everything ^ columns[index] for index, holds in parts]
    return Criterion(kind, parts, meeting(COUNTS[kind], met, everything))


def _definitions(dice: Dice, level: RulebookSize) -> list[Criterion]:
    columns, everything = list(fact_cases(level.attributes)), all_cases(level.attributes)
    definitions: list[Criterion] = []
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


def _columns(level: RulebookSize, definitions: list[Criterion]) -> list[int]:
    """The cases that have each attribute, and then each defined term."""
    return [*fact_cases(level.attributes), *(test.cases for test in definitions)]


def random_rulebook(dice: Dice, level: RulebookSize) -> Rulebook | None:
    """A rulebook in which every rule and term matters, or None if this try gave none."""
    definitions = _definitions(dice, level)
    # Where a record gives terms, the rules keep to others, or the attributes would not matter.
    tested = definitions[: _terms_in_rules(level)]
    columns, everything = _columns(level, tested), all_cases(level.attributes)
    categories = dice.deal(range(4))

    def rule(undecided: int) -> SortingRule | None:
        unused = dice.shuffled(range(len(columns)))
        test = _test(dice, dice.pick(level.tests), unused, columns, everything)
        category, exception, instead, unless = next(categories), None, None, None
        if dice.chance(0.7):
            kind = dice.pick(("single", "both")[: 1 + bool(definitions)])
            exception = _test(dice, kind, unused, columns, everything)
            instead = next(categories) if dice.chance(0.6) else None
            if definitions and dice.chance():
                unless = _test(dice, "single", unused, columns, everything)
        made = SortingRule(test, category, exception, instead, unless)
        return made if instead != category and _is_live(made, undecided) else None

    rules, outcomes, undecided = [], [], everything
    for index in range(dice.pick(level.rules)):
        made = next(filter(None, (rule(undecided) for _ in range(10))), None)
        if made is None:
            return None
        rules.append(made)
        outcomes.append(
            Placement(undecided & made.test.cases & ~made.excepted, made.category, index)
        )
        undecided &= ~outcomes[-1].cases
        if made.instead is not None:
            outcomes.append(Placement(undecided & made.excepted, made.instead, index, True))
            undecided &= ~made.excepted
    default = next(categories)
    outcomes.append(Placement(undecided, default, DEFAULT))
    if len({o.category for o in outcomes}) < 4 or not _uses_all(tested, rules, level):
        return None
    if last_wins := dice.chance(0.3):
        rules.reverse()
        last = len(rules) - 1
        outcomes = [o if o.rule == DEFAULT else o._replace(rule=last - o.rule) for o in outcomes]
    return Rulebook(definitions, rules, default, last_wins, outcomes)


def _terms_in_rules(level: RulebookSize) -> int:
    return level.definitions // 4 if level.hidden else level.definitions


def _is_live(rule: SortingRule, undecided: int) -> bool:
    """Whether the rule and its exception each decide some case, and leave some to later rules."""
    met = undecided & rule.test.cases
    has_use = rule.exception is None or bool(met & rule.excepted)
    return has_use and bool(met & ~rule.excepted) and met != undecided


def _uses_all(definitions: list[Criterion], rules: list[SortingRule], level: RulebookSize) -> bool:
    tests = [*definitions, *(t for r in rules for t in (r.test, r.exception, r.unless) if t)]
    used = {index for test in tests for index, _ in test.parts}
    has_exception = any(rule.exception for rule in rules)
    return has_exception and all(level.attributes + n in used for n in range(len(definitions)))


def hard_case(dice: Dice, book: Rulebook, category: int) -> tuple[int, Placement]:
    """A case in the category: of a few, the one that sets off the most rules and exceptions."""
    outcome = dice.pick([outcome for outcome in book.outcomes if outcome.category == category])
    cases = [case for case in range(outcome.cases.bit_length()) if outcome.cases >> case & 1]

    def conflicts(case: int) -> int:
        return sum((r.test.cases >> case & 1) + (r.excepted >> case & 1) for r in book.rules)

    return max((dice.pick(cases) for _ in range(3)), key=conflicts), outcome


def sparse_record(
    dice: Dice, level: RulebookSize, book: Rulebook, case: int
) -> dict[int, bool] | None:
    """Facts that just suffice to single out the case, with as few attributes as will do."""
    columns = _columns(level, book.definitions)
    terms = range(level.attributes + _terms_in_rules(level), len(columns))
    offered = [*dice.shuffled(range(level.attributes)), *terms]
    shown = identifying(case, columns, offered, all_cases(level.attributes))
    if shown is None or sum(n not in shown for n in range(level.attributes)) < level.hidden:
        return None
    return {index: bool(columns[index] >> case & 1) for index in shown}


class Vocabulary:
    """One setting's words, with attributes and categories assigned at random."""

    def __init__(self, dice: Dice, level: RulebookSize) -> None:
        setting: dict[str, Any] = dice.pick(settings("classification")["settings"])
        self.opening: str = setting["opening"]
        self.noun: str = setting["noun"]
        self.verdict: str = setting["verdict"]
        self.ask: str = setting["ask"]
        self.categories: list[str] = dice.shuffled(setting["categories"])
        terms, attributes = settings("classification")["terms"], setting["attributes"]
        if level.hidden:
            terms = terms + settings("classification")["more_terms"]
            attributes = attributes + setting["more_attributes"]
        self.terms: list[str] = dice.sample(terms, level.definitions)
        self._attributes = dice.sample(attributes, level.attributes)
        self._limits = [dice.between(8, 30) for _ in self._attributes]

    def outcome(self, category: int) -> str:
        """What becomes of a case in this category, in words."""
        return self.verdict.format(self.categories[category])

    def test(self, test: Criterion) -> str:
        """A criterion in words."""
        return TESTS[test.kind].format(*(self._predicate(*part) for part in test.parts))

    def _predicate(self, index: int, holds: bool) -> str:
        if index >= len(self._attributes):
            return f"is {'' if holds else 'not '}{self.terms[index - len(self._attributes)]}"
        attribute = self._attributes[index]
        if isinstance(attribute, str):
            return attribute.format(f"{'more than' if holds else 'at most'} {self._limits[index]}")
        return str(attribute[not holds])

    def _values(self, case: int) -> dict[int, bool]:
        return {index: bool(case >> index & 1) for index in range(len(self._attributes))}

    def profile(self, case: int) -> str:
        """A case's attributes, in the words of the rules."""
        return listed(self._predicate(*fact) for fact in self._values(case).items())

    def case(self, dice: Dice, case: int) -> str:
        """All of a case's attributes, in words."""
        return self.record(dice, self._values(case))

    def record(self, dice: Dice, values: dict[int, bool]) -> str:
        """Facts in a random order, with a figure for each measurement."""
        facts = []
        for index, holds in dice.shuffled(values.items()):
            if index < len(self._attributes) and isinstance(self._attributes[index], str):
                offset = dice.between(1, 5) if holds else -dice.between(0, 4)
                facts.append(self._attributes[index].format(self._limits[index] + offset))
            else:
                facts.append(self._predicate(index, holds))
        return listed(facts)


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A rulebook, and a case to sort by it."""
    return first_success(lambda: _draft(dice, level))


def _draft(dice: Dice, level: int) -> Draft | None:
    size = LEVELS[level]
    book = first_success(lambda: random_rulebook(dice, size))
    words = Vocabulary(dice, size)
    # Every category is reachable and the key is drawn first, so the rules alone don't hint at it.
    key, *others = dice.shuffled(range(4))
    case, outcome = hard_case(dice, book, key)
    options = [capital(words.categories[category]) for category in (key, *others)]
    several = not size.hidden and dice.chance(0.5 if level == 3 else 0.25)
    if several:
        cases = [case, *(hard_case(dice, book, other)[0] for other in others)]
        options = [f"{capital(words.noun)} {n}" for n in dice.sample(range(101, 1000), 4)]
        lines = [f"{o} {words.case(dice, c)}." for o, c in zip(options, cases, strict=True)]
        ask = paragraphs("\n".join(dice.shuffled(lines)), f"Which one {words.outcome(key)}?")
    elif not size.hidden:
        ask = f"A particular {words.noun} {words.case(dice, case)}. {words.ask}"
    elif record := sparse_record(dice, size, book, case):
        gaps = settings("classification")["gaps"]
        ask = f"A particular {words.noun} {words.record(dice, record)}. {gaps} {words.ask}"
    else:
        return None
    rules = [
        (rule.instead is None, [t and t.kind for t in (rule.test, rule.exception, rule.unless)])
        for rule in book.rules
    ]
    why = _why(outcome, words, options[0] if several else f"The {words.noun}")
    return Draft(
        question=paragraphs(_worded(book, words), ask),
        answer=options[0],
        distractors=options[1:],
        why=f"It follows that the {words.noun} {words.profile(case)}. {why}"
        if size.hidden
        else why,
        structure=(several, book.last_wins, [test.kind for test in book.definitions], rules),
    )


def _worded(book: Rulebook, words: Vocabulary) -> str:
    subject = f"{'an' if words.noun[0] in 'aeiou' else 'a'} {words.noun}"
    definitions = [
        f"{capital(subject)} counts as {term} if, and only if, it {words.test(test)}."
        for term, test in zip(words.terms, book.definitions, strict=True)
    ]
    lines = []
    for number, rule in enumerate(book.rules, 1):
        line = f"Rule {number}: If {subject} {words.test(rule.test)}, "
        line += f"it {words.outcome(rule.category)}."
        if rule.exception:
            result = "this rule does not apply"
            if rule.instead is not None:
                result = f"it {words.outcome(rule.instead)} instead"
            line += f" But if, in addition, it {words.test(rule.exception)}, {result}."
        if rule.unless:
            line += f" This exception is cancelled if the {words.noun} {words.test(rule.unless)}."
        lines.append(line)
    lines.append(f"If no rule applies, the {words.noun} {words.outcome(book.default)}.")
    order = settings("classification")["order"].format("highest" if book.last_wins else "lowest")
    return paragraphs(f"{words.opening} {order}", "\n".join(definitions), "\n".join(lines))


def _why(outcome: Placement, words: Vocabulary, subject: str) -> str:
    reason = "no rule applies"
    if outcome.rule != DEFAULT:
        reason = f"{'the exception to ' * outcome.by_exception}rule {outcome.rule + 1} decides"
    return f"{subject} {words.outcome(outcome.category)}, because {reason}."
