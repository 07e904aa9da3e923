"""Find a number that a reply gives first, in prose, and only then accounts for."""

import re
from fractions import Fraction
from itertools import combinations

from wordtrial.scorers.extraction import values
from wordtrial.scorers.extraction.context import REACH, sentence_end, sentence_start, words
from wordtrial.scorers.extraction.main_number import main_number
from wordtrial.scorers.extraction.quantities import is_operand, is_quantity, is_result

_GREETING = re.compile(r"\s*(?:(?:sure|certainly|of course|okay|ok)[!.,]\s*)?")
_TOTALS = frozenset(
    """total altogether left remain remains remaining gap difference sum average mean result
    profit combined overall""".split()  # noqa: SIM905
)
_PROSPECTS = frozenset({"will", "needs", "saves", "takes"})
# Two facts side by side, and nothing drawn from them: "He started with 50 and gave 8 away."
_RECITAL = re.compile(r"[^\d,]+\d[^,]* and [^\d,]*\d[^,]*\Z")
_EXPLANATION = re.compile(r"[\s#]*(?:explanation|here(?:'s| is) why)\b")
_LONGEST_ACCOUNT = 5 * REACH  # longer working ends on a conclusion of its own
_MOST_PARTS = 6


def answer_given_first(text: str, last: re.Match[str]) -> re.Match[str] | None:
    """The opening sentence's number, if the rest leads up to it rather than starting from it.

    Most replies open with what the problem gives. Working takes a given up again, and goes on
    to something new; an answer is not used again, and the closing numbers make it.
    """
    greeting = _GREETING.match(text)
    start = greeting.end() if greeting else 0
    end = sentence_end(text, start)
    if end > last.start() or len(text) > _LONGEST_ACCOUNT or "=" in text[start:end]:
        return None
    first = main_number(text, start, end)
    later = [number for number in values.numerals(text, end, len(text)) if is_quantity(number)]
    if first is None or is_operand(first) or _is_used(first, later):
        return None
    if _EXPLANATION.match(text, end):
        return first
    closes_on_total = _is_announced(text[_clause_start(text, last) :], _TOTALS)
    announced = _is_announced(text[start:end], _TOTALS | _PROSPECTS)
    if "=" in text:
        accounted = announced or not closes_on_total
    else:
        # Prose reads as well forwards as backwards, so both ends must show which way it runs.
        recited = _RECITAL.match(text, sentence_start(text, last.start()))
        accounted = announced and bool(recited) and not closes_on_total
    return first if accounted and _is_made_of(first, later[-_MOST_PARTS:]) else None


def _is_announced(stretch: str, signs: frozenset[str]) -> bool:
    return not signs.isdisjoint(words(stretch))


def _clause_start(text: str, number: re.Match[str]) -> int:
    return max(text.rfind(mark, 0, number.start()) for mark in (". ", "\n", ", ")) + 1


def _is_used(first: re.Match[str], later: list[re.Match[str]]) -> bool:
    return any(_value(number) == _value(first) and not is_result(number) for number in later)


def _is_made_of(whole: re.Match[str], parts: list[re.Match[str]]) -> bool:
    """Whether one step of arithmetic on the last part and another, or their sum, gives this."""
    target = _value(whole)
    amounts = [amount for part in parts if (amount := _value(part))]
    if len(amounts) < 2:
        return False
    *others, last = amounts
    for other in others:
        if target in (abs(other - last), other * last, other / last, last / other):
            return True
    sums = (sum(some) for count in (1, 2, 3) for some in combinations(others, count))
    return any(last + rest == target for rest in sums)


def _value(number: re.Match[str]) -> Fraction | None:
    return values.fraction(values.written(number))
