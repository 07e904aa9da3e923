"""Pick the number that a sentence is there to give, among those that set its scene."""

import re
from enum import IntEnum

from wordtrial.scorers.extraction import cues, values
from wordtrial.scorers.extraction.context import (
    REACH,
    last_clause,
    words,
)
from wordtrial.scorers.extraction.quantities import (
    is_operand,
    is_quantity,
    is_result,
    latest_result,
)

# A number after one of these sets the scene: "after 3 days", "more than 2", "on day 5".
_SCENE_SETTERS = frozenset(
    """than after before for in on over within during from between and per each every all at least
    most under above below with by step day week month year the these those his her their its
    original first last next of across among into not if until since""".split()  # noqa: SIM905
)
_PURPOSES = (["to", "reach"], ["to", "get"], ["to", "be"])
_MEASURE_OF = re.compile(r"\ban? (?:\w+ ){1,2}of \Z")  # "a rate of 35%"
_ALONE_IN_BRACKETS = re.compile(r"(?<=\()[\d.,]{1,30}\)[.!]")
_SO = re.compile(r", (?:so|therefore|thus|which (?:means|rounds)|rounded|leaving)\b\D{0,80}\d")
_THRESHOLDS = (" than ", " above ", " below ")
_MAIN_CLAUSE = re.compile(r", (?:he|she|they|it|we|you|i|there|the) \D{0,80}\d")
_BEFORE_PARTS = re.compile(r":|(?:in all|in total|altogether),")
_CIRCUMSTANCES = frozenset({"after", "before", "with"})
_COMMA = frozenset({","})
_TOTALS = frozenset({"total", "profit", "sum", "average", "difference", "loss", "up", "left"})


class _Role(IntEnum):
    """From the least to the most likely to be a sentence's point."""

    OPERAND = 0
    ASIDE = 1
    STEP = 2
    SCENE = 3
    PLAIN = 4
    STATED = 5
    RESULT = 6


def main_number(text: str, start: int, end: int) -> re.Match[str] | None:
    """The number that a sentence is there to give."""
    numbers = [number for number in values.numerals(text, start, end) if is_quantity(number)]
    if len(numbers) == 1 and text.endswith(_THRESHOLDS, start, numbers[0].start()):
        numbers = []  # "three bars are taller than 40"
    if len(numbers) == 1 or _is_broken_down(numbers):
        return numbers[0]
    result = latest_result(text, max(0, start - 2 * REACH), start)
    known = values.written(result) if result else None
    if numbers:
        return max(numbers, key=lambda number: (_role(number, start, end, known), number.start()))
    spelled = [number for number in values.spelled_numbers(text, start, end) if is_quantity(number)]
    return next((n for n in reversed(spelled) if _is_spelled_result(n, start, end, known)), None)


def _is_broken_down(numbers: list[re.Match[str]]) -> bool:
    """As in "366 downloads: 60 in May, 180 in June and 126 in July"."""
    if len(numbers) < 3:
        return False
    if not _BEFORE_PARTS.search(numbers[0].string, numbers[0].end(), numbers[1].start()):
        return False
    whole, *parts = (values.fraction(values.written(number)) or 0 for number in numbers)
    return whole == sum(parts)


def _role(number: re.Match[str], start: int, end: int, known: str | None) -> _Role:
    """The part that a number plays in its sentence. `known` is the last result before it."""
    text = number.string
    lead = text[start : number.start()]
    before = ["", "", *(word for word in words(lead) if word not in cues.ROUNDERS)]
    if is_operand(number) or before[-1] == "not":
        return _Role.OPERAND
    if lead.count("(") > lead.count(")") and not _ALONE_IN_BRACKETS.match(text, number.start()):
        return _Role.ASIDE
    is_reason = before[2:3] in (["since"], ["because"]) and "," not in before
    leads_on = is_reason and _MAIN_CLAUSE.search(text, number.end(), end)
    if leads_on or _SO.search(text, number.end(), end):
        return _Role.STEP
    if is_result(number) or (before[-1] == "or" and text.startswith("%", number.end())):
        return _Role.RESULT  # a rate is asked for in per cent: "0.7, or 70%"
    if _is_subordinate(before):
        return _Role.STEP
    stated = before[-1] in cues.COPULAS or not _TOTALS.isdisjoint(before[-2:])
    _, equals, since_equation = lead.rpartition("=")
    if stated:
        return _Role.RESULT if equals or values.written(number) == known else _Role.STATED
    if not equals and values.written(number) == known:
        return _Role.RESULT
    if _sets_scene(before, lead):
        return _Role.SCENE
    drawn = equals and not cues.CONCLUDING.isdisjoint(words(since_equation))
    return _Role.RESULT if drawn else _Role.PLAIN


def _is_subordinate(before: list[str]) -> bool:
    """A reason, a goal, the same amount in other units, or the whole that a part is of."""
    if before[-1] == "or" or before[-2:] in _PURPOSES:
        return True
    if before[-1].endswith("ing") and not _CIRCUMSTANCES.isdisjoint(before[-3:-1]):
        return True  # "after buying 3", "with Ana finding 45"
    if before[-1] == "of" and (before[-2] == "out" or before[-2].isdigit()):
        return True
    return not cues.SUBORDINATORS.isdisjoint(last_clause(before, _COMMA))


def _sets_scene(before: list[str], lead: str) -> bool:
    if before[-1] in _SCENE_SETTERS:
        return not _MEASURE_OF.search(lead)
    return before[-2] == "to" and any(word.isdigit() for word in before)  # "12 boxes to pack 144"


def _is_spelled_result(number: re.Match[str], start: int, end: int, known: str | None) -> bool:
    """Number words are common in prose, so one counts only where nothing else could be meant."""
    text = number.string
    before, after = words(text[start : number.start()]), words(text[number.end() : end])
    if before and before[-1] in _SCENE_SETTERS:
        return False
    if number[0] == "one" and (not before or after[:1] in (["of"], ["way"], ["can"], ["might"])):
        return not after
    drawn = not cues.CONCLUDING.isdisjoint(before[:2]) or not cues.COPULAS.isdisjoint(before[-1:])
    drawn = drawn or not {"total", "all", "altogether", "left"}.isdisjoint(after[-2:])
    if known is not None and known != values.written(number):
        return drawn and number[0] != "one"
    return drawn or (start == 0 and end >= len(text.rstrip()))
