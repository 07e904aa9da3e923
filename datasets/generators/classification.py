"""Sorting a case by a rulebook. From level 4, most of its attributes must first be inferred."""

from typing import Any

from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.draft import Draft, first_success, settings
from wordtrial.datasets.generators.english import capital, listed, paragraphs
from wordtrial.datasets.generators.rulebooks import (
    DEFAULT,
    LEVELS,
    TESTS,
    Level,
    Outcome,
    Rulebook,
    Test,
    hard_case,
    random_rulebook,
    sparse_record,
)


class Vocabulary:
    """One setting's words, with attributes and categories assigned at random."""

    def __init__(self, dice: Dice, level: Level) -> None:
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
        return self.verdict.format(self.categories[category])

    def test(self, test: Test) -> str:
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


def _why(outcome: Outcome, words: Vocabulary, subject: str) -> str:
    reason = "no rule applies"
    if outcome.rule != DEFAULT:
        reason = f"{'the exception to ' * outcome.by_exception}rule {outcome.rule + 1} decides"
    return f"{subject} {words.outcome(outcome.category)}, because {reason}."
