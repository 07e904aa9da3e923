"""What part one number plays: an operand, a result, a label, or one end of a range."""

import re

from wordtrial.scorers.extraction import values
from wordtrial.scorers.extraction.context import (
    opens_line,
)
from wordtrial.scorers.extraction.result import Candidate, Rank

_UNIT = r"(?:[%°]| ?[a-z]+(?:/[a-z]+)?)?"
_OPERATOR_AFTER = re.compile(rf"{_UNIT}\)? ?(?:[+×*÷/]|[-–x] |-(?=\d)|plus|minus|times) ?\(?\.?\d")
_OPERATOR_BEFORE = re.compile(r"(?:[+×*÷/]|[\d)%] ?[-–x]|\d (?:plus|minus|times)| by) ?\(?\Z")
_RESULT_BEFORE = re.compile(r"(?:[=≈→]|equals|gives(?: us)?|(?:we|i|you) get) ?[-€£]?\Z")
_EQUATED = re.compile(r"[=≈] ?[-€£]?(?=[\d.])")
_ALTERNATIVE = re.compile(
    r"(?P<unit>%| [a-z]+)?,? \(?or (?:maybe |perhaps |possibly )?-?(?=\d)|(?:–|-| to )(?=\d)"
    r"|, (?=[\d.]{1,20}(?:,|\n|\Z| and ))"
)
_RANGE_BEFORE = re.compile(r"(?:\d(?:–|-| to | or (?:maybe |perhaps )?)|between [\d.]+ and )\Z")
_PER_CENT_FORM = re.compile(r"(?:(?<=\.\d or )|(?<=\.\d\d or )|(?<=/\d or )|(?<=/\d\d or ))[\d.]+%")
_NOT_A_QUANTITY = re.compile(r"(?:st|nd|rd|th)\b(?! place| position|\.)|-[a-z]| ?[ap]\.?m\b")
_HEADS = ("step ", "question ", "problem ", "figure ", "confidence: ", "confidence is ")


def as_candidate(number: re.Match[str], rank: Rank, rule: str) -> Candidate:
    """A number as a reading, without an answer if it is one of several or part of a formula."""
    text, start, end = number.string, values.signed_start(number), number.end()
    if values.is_symbolic(text, end):
        return Candidate(rank, start, end, None, "not a plain number")
    if _is_hedged(number):
        return Candidate(rank, start, end, None, "hedge")
    return Candidate(rank, start, end, values.written(number), rule)


def starts_sum(number: re.Match[str]) -> bool:
    return bool(_OPERATOR_AFTER.match(number.string, number.end()))


def is_operand(number: re.Match[str]) -> bool:
    text, start = number.string, number.start()
    if starts_sum(number):
        return True
    return bool(_OPERATOR_BEFORE.search(text, max(0, start - 10), start)) and (
        text[start - 3 : start] != "by " or text[start - 6 : start - 4] == "ed"
    )


def is_result(number: re.Match[str]) -> bool:
    return bool(_RESULT_BEFORE.search(number.string, max(0, number.start() - 10), number.start()))


def latest_result(text: str, start: int, end: int) -> re.Match[str] | None:
    """The outcome of the last equation in a stretch."""
    sign = max(text.rfind("=", start, end), text.rfind("≈", start, end))
    equated = _EQUATED.match(text, sign) if sign >= 0 else None
    return values.number_at(text, equated.end()) if equated else None


def is_quantity(number: re.Match[str]) -> bool:
    """Not an ordinal, a step's number, or the "5" of "a 5-day week"."""
    text, start, end = number.string, number.start(), number.end()
    if _NOT_A_QUANTITY.match(text, end) or text.endswith(_HEADS, 0, start):
        return False
    numbers_a_line = text[end : end + 2] in (". ", ") ") and opens_line(text, start)
    return not (numbers_a_line and text[end + 2 : end + 8].strip())


def _is_hedged(number: re.Match[str]) -> bool:
    """ "5 or 6" and "5-6" are; "2 hours, or 120 minutes" and "1/2 or 0.5" are not."""
    text, start = number.string, number.start()
    if _PER_CENT_FORM.match(text, start) and "%" not in text[max(0, start - 24) : start]:
        return False
    if _RANGE_BEFORE.search(text, max(0, start - 24), start) and not is_result(number):
        return "from" not in text[max(0, start - 24) : start]
    joint = _ALTERNATIVE.match(text, number.end())
    other = values.number_at(text, joint.end()) if joint else None
    if joint is None or other is None:
        return False
    unit = joint["unit"] or ""
    same_unit = text.startswith(unit, other.end()) and (unit or text[other.end() :][:1] != "%")
    differs = values.fraction(values.written(number)) != values.fraction(values.written(other))
    return bool(same_unit) and differs and ("/" in number[0]) == ("/" in other[0])
