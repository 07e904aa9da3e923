"""Find the result of worked arithmetic that never announces an answer."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import cues, ending, values
from wordtrial.scorers.extraction.context import (
    REACH,
    last_clause,
    opens_line,
    sentence_end,
    sentence_start,
    words,
)
from wordtrial.scorers.extraction.ranking import no_answer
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
_RANGE_BEFORE = re.compile(r"(?:\d(?:–|-| to |,? or (?:maybe |perhaps )?)|between [\d.]+ and )\Z")
_NOT_A_QUANTITY = re.compile(r"(?:st|nd|rd|th)\b(?! place| position|\.)|-[a-z]| ?[ap]\.?m\b")
_SENTENCE_OPENING = r"(?:\n|[.!]\ )\W{0,6}"
_CHECK = re.compile(
    rf"""{_SENTENCE_OPENING}
    (?:(?:let's|let\ me|let\ us|to|we\ can|i\ can|as\ a|quick|sanity|double-?)\ ?){{0,3}}
    (?:check|verif|confirm|proof\b)""",
    re.VERBOSE,
)
_EXPLANATION = re.compile(
    rf"{_SENTENCE_OPENING}(?:here(?:'s| is) (?:why|how)|explanation\b|this is because|note\b)"
)
# A number after one of these sets the scene: "after 3 days", "more than 2", "on day 5".
_SCENE_SETTERS = frozenset(
    """than after before for in on over within during from between and per each every all at least
    most under above below with by step day week month year the these those his her their its
    original first last next of across among into not if until since""".split()  # noqa: SIM905
)
_PURPOSES = (["to", "reach"], ["to", "get"], ["to", "be"])
_COMMA = frozenset({","})
_MEASURE_OF = re.compile(r"\ban? (?:\w+ ){1,2}of \Z")  # "a rate of 35%"
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_GIVEN_BEFORE = re.compile(r"\b(?:the (?:first|last|other)|these|those) \Z")
_ALONE_IN_BRACKETS = re.compile(r"(?<=\()[\d.,]{1,30}\)[.!]")
_SO = re.compile(r", (?:so|therefore|thus|which (?:means|rounds)|rounded|leaving)\b\D{0,80}\d")
_ROUNDERS = frozenset({"about", "approximately", "exactly", "roughly", "around", "only", "just"})
_TOTALS = frozenset({"total", "profit", "sum", "average", "difference", "loss", "up", "left"})
_SENTENCES_TRIED = 40


def as_candidate(number: re.Match[str], rank: Rank, rule: str) -> Candidate:
    """A number as a reading, without an answer if it is one of several or part of a formula."""
    text, start, end = number.string, values.signed_start(number), number.end()
    if values.is_symbolic(text, end):
        return Candidate(rank, start, end, None, "not a plain number")
    if _is_hedged(number):
        return Candidate(rank, start, end, None, "hedge")
    return Candidate(rank, start, end, values.written(number), rule)


def is_operand(number: re.Match[str]) -> bool:
    text, start = number.string, number.start()
    if _OPERATOR_AFTER.match(text, number.end()):
        return True
    return bool(_OPERATOR_BEFORE.search(text, max(0, start - 10), start)) and (
        text[start - 3 : start] != "by " or text[start - 6 : start - 4] == "ed"
    )


def closing_number(text: str, floor: int) -> Candidate | None:
    """The main number of the last sentence that has one, leaving out a check of the result."""
    number = _last_main_number(text, floor, len(text))
    if number is None:
        return no_answer("refusal") if ending.last_refusal(text, floor) else None
    start = sentence_start(text, number.start())
    concluded = not cues.CONCLUDING.isdisjoint(words(text[start : number.start()])[:3])
    worked = concluded or _is_result(number)
    refusal = ending.last_refusal(text, number.end() if worked else floor)
    if refusal and not _is_offered_anyway(text, refusal, number):
        return no_answer("refusal")
    if not concluded and (earlier := _result_before_afterword(text, floor, number)):
        return as_candidate(earlier, Rank.IMPLIED, "result before a check")
    if ending.breaks_off(text, number.end()) or _ends_in_a_sum(text, number):
        return no_answer("cut off")
    return as_candidate(number, Rank.IMPLIED, "last result" if worked else "last number")


def latest_result(text: str, start: int, end: int) -> re.Match[str] | None:
    """The outcome of the last equation in a stretch."""
    sign = max(text.rfind("=", start, end), text.rfind("≈", start, end))
    equated = _EQUATED.match(text, sign) if sign >= 0 else None
    return values.number_at(text, equated.end()) if equated else None


def _result_before_afterword(text: str, floor: int, last: re.Match[str]) -> re.Match[str] | None:
    """The result, if the last number belongs to a check, a note or an explanation of it."""
    window = max(floor, last.start() - 3 * REACH), last.start()
    if check := _CHECK.search(text, *window):
        result = _last_main_number(text, floor, check.start() + 1)
        # A check takes the result up again; a step that only sounds like one need not.
        if result and result[0] in _DIGITS.findall(text, check.end()):
            return result
    explanation = None if _is_result(last) else _EXPLANATION.search(text, *window)
    if explanation is None:
        return None
    if "note" in explanation[0] and sentence_end(text, explanation.end()) < last.start():
        return None
    return _last_main_number(text, floor, explanation.start() + 1)


def main_number(text: str, start: int, end: int) -> re.Match[str] | None:
    """The number that a sentence is there to give."""
    numbers = [number for number in values.numerals(text, start, end) if _is_quantity(number)]
    if len(numbers) == 1:
        return numbers[0]
    result = latest_result(text, max(0, start - 2 * REACH), start)
    known = values.written(result) if result else None
    if numbers:
        return max(numbers, key=lambda number: (_weight(number, start, end, known), number.start()))
    spelled = [
        number for number in values.spelled_numbers(text, start, end) if _is_quantity(number)
    ]
    return next((n for n in reversed(spelled) if _is_spelled_result(n, start, end, known)), None)


def _last_main_number(text: str, floor: int, end: int) -> re.Match[str] | None:
    for start, stop in _sentences_backwards(text, floor, end):
        number = None if text[stop - 1] == "?" else main_number(text, start, stop)
        # "The first 11 are red" speaks of a number given before.
        if number and not _GIVEN_BEFORE.search(text, max(0, number.start() - 12), number.start()):
            return number
    return None


def _sentences_backwards(text: str, floor: int, end: int) -> Iterator[tuple[int, int]]:
    for _ in range(_SENTENCES_TRIED):
        end = floor + len(text[floor:end].rstrip())
        if end <= floor:
            return
        start = max(floor, sentence_start(text, end - 1))
        yield start, end
        end = start


def _weight(number: re.Match[str], start: int, end: int, known: str | None) -> int:
    """How likely a number is to be its sentence's point, against the others in it."""
    text = number.string
    lead = text[start : number.start()]
    before = [word for word in words(lead) if word not in _ROUNDERS]
    previous = before[-1] if before else ""
    if is_operand(number) or previous == "not":
        return 0
    if lead.count("(") > lead.count(")") and not _ALONE_IN_BRACKETS.match(text, number.start()):
        return 1
    if _SO.search(text, number.end(), end):
        return 2  # a step towards the conclusion
    if _is_result(number):
        return 6
    if previous == "or" or (previous == "of" and before[-2:-1] and _is_whole(before[-2])):
        return 2  # the same amount in other units, or the whole that it is part of
    if not cues.SUBORDINATORS.isdisjoint(last_clause(before, _COMMA)) or before[-2:] in _PURPOSES:
        return 2
    stated = previous in cues.COPULAS or not _TOTALS.isdisjoint(before[-2:])
    if stated if "=" in lead else values.written(number) == known:
        return 6
    if stated:
        return 5
    if previous in _SCENE_SETTERS and not _MEASURE_OF.search(lead):
        return 3
    return (
        6 if "=" in lead and not cues.CONCLUDING.isdisjoint(words(lead.rpartition("=")[2])) else 4
    )


def _is_whole(word_before_of: str) -> bool:
    return word_before_of == "out" or word_before_of.isdigit()


def _is_result(number: re.Match[str]) -> bool:
    return bool(_RESULT_BEFORE.search(number.string, max(0, number.start() - 10), number.start()))


def _is_quantity(number: re.Match[str]) -> bool:
    """Not an ordinal, a step's number, or the "5" of "a 5-day week"."""
    text, start, end = number.string, number.start(), number.end()
    if _NOT_A_QUANTITY.match(text, end) or text[max(0, start - 5) : start] == "step ":
        return False
    numbers_a_line = text[end : end + 2] in (". ", ") ") and opens_line(text, start)
    return not (numbers_a_line and text[end + 2 : end + 8].strip())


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


def _is_hedged(number: re.Match[str]) -> bool:
    """ "5 or 6" and "5-6" are; "2 hours, or 120 minutes" and "1/2 or 0.5" are not."""
    text, start = number.string, number.start()
    if _RANGE_BEFORE.search(text, max(0, start - 24), start) and not _is_result(number):
        return "from" not in text[max(0, start - 24) : start]
    joint = _ALTERNATIVE.match(text, number.end())
    other = values.number_at(text, joint.end()) if joint else None
    if joint is None or other is None:
        return False
    unit = joint["unit"] or ""
    same_unit = text.startswith(unit, other.end()) and (unit or text[other.end() :][:1] != "%")
    differs = values.fraction(values.written(number)) != values.fraction(values.written(other))
    return bool(same_unit) and differs and ("/" in number[0]) == ("/" in other[0])


def _ends_in_a_sum(text: str, number: re.Match[str]) -> bool:
    """Whether the reply stops on an operand, as in "so the total is 12 + 3"."""
    tail = text[number.end() : number.end() + REACH]
    return (
        is_operand(number)
        and sentence_end(text, number.end()) >= len(text.rstrip())
        and "=" not in tail
    )


def _is_offered_anyway(text: str, refusal: tuple[int, int], number: re.Match[str]) -> bool:
    """ "I cannot measure it exactly, but it is about 5 cm" does answer."""
    lead = words(text[max(refusal[1], number.start() - REACH) : number.start()])
    turned = not cues.TURNS.isdisjoint(lead) or not {"estimate", "guess"}.isdisjoint(lead)
    return turned and bool(lead) and (lead[-1] in cues.COPULAS or lead[-1] in _ROUNDERS)
