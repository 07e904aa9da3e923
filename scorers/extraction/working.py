"""Find the result of worked arithmetic that never announces an answer."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import cues, ending, values
from wordtrial.scorers.extraction.answer_first import answer_given_first
from wordtrial.scorers.extraction.context import (
    REACH,
    opens_line,
    sentence_end,
    sentence_start,
    words,
)
from wordtrial.scorers.extraction.main_number import main_number
from wordtrial.scorers.extraction.quantities import (
    as_candidate,
    is_operand,
    is_result,
)
from wordtrial.scorers.extraction.ranking import no_answer
from wordtrial.scorers.extraction.result import Candidate, Rank

_SENTENCE_OPENING = r"(?:\n|[.!]\ )\W{0,6}"
_CHECK = re.compile(
    rf"""{_SENTENCE_OPENING}
    (?:(?:let's|let\ me|let\ us|to|we\ can|i\ can|as\ a|quick|sanity|double-?)\ ?){{0,3}}
    (?:check|verif|confirm|proof\b)""",
    re.VERBOSE,
)
_EXPLANATION = re.compile(
    rf"{_SENTENCE_OPENING}(?:here(?:'s| is) (?:why|how)|explanation\b|this is because|note\b"
    r"|(?<=\()[^()]{12,200}\)\.?\s*\Z)"
)
_OPENING_VERDICT = re.compile(
    r"""\s*(?:there\ are\ (?=\d+\ [a-z ]{1,30}\ (?:left|remaining|in\ total)\.)
    |the\ [a-z ]{0,20}(?:gap|difference|total|sum|average|mean|result)[a-z ]{0,80}\ is\ (?=\d))""",
    re.VERBOSE,
)
_GIVES_A_VALUE = re.compile(r"total|altogether|in all|left|remain|(?::| is| are) [-€£]?\d")
_WORKING_HEADING = re.compile(r"(?:calculate|determine|find|steps?)\b[^\n]*:\n|let's ")
_RESULTS = re.compile(r"[=≈] ?[-€£]?(\d+(?:[.,]\d+)*)")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_GIVEN_BEFORE = re.compile(r"\b(?:the (?:first|last|other)|these|those|below|above|than) \Z")
_SENTENCES_TRIED = 40


def closing_number(text: str, floor: int) -> Candidate | None:
    """The main number of the last sentence that has one, leaving out a check of the result."""
    number = _last_main_number(text, floor, len(text))
    if number is None:
        return no_answer("refusal") if ending.last_refusal(text, floor) else None
    start = sentence_start(text, number.start())
    concluded = not cues.CONCLUDING.isdisjoint(words(text[start : number.start()])[:3])
    worked = concluded or is_result(number)
    settled = sentence_end(text, number.end()) if is_result(number) else number.end()
    refusal = ending.last_refusal(text, settled if worked else floor)
    if refusal and not _is_offered_anyway(text, refusal, number):
        return no_answer("refusal")
    if not concluded and (earlier := _result_before_afterword(text, floor, number)):
        return as_candidate(earlier, Rank.IMPLIED, "result before a check")
    if not worked and (opening := _verdict_first(text, floor, start)):
        return as_candidate(opening, Rank.IMPLIED, "opens the reply")
    if ending.breaks_off(text, number.end()) or _stops_in_a_step(text, number, worked):
        return no_answer("cut off")
    if not concluded and not floor and (opening := answer_given_first(text, number)):
        return as_candidate(opening, Rank.IMPLIED, "opens the reply")
    return as_candidate(number, Rank.IMPLIED, "last result" if worked else "last number")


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


def _result_before_afterword(text: str, floor: int, last: re.Match[str]) -> re.Match[str] | None:
    """The result, if the last number belongs to a check, a note or an explanation of it."""
    window = max(floor, last.start() - 3 * REACH), last.start()
    if check := _CHECK.search(text, *window):
        result = _last_main_number(text, floor, check.start() + 1)
        # A check takes the result up again; a step that only sounds like one need not.
        if result and result[0] in _DIGITS.findall(text, check.end()):
            return result
    explanation = None if is_result(last) else _EXPLANATION.search(text, window[0])
    if explanation is None or explanation.start() >= last.start():
        return None
    if "note" in explanation[0] and sentence_end(text, explanation.end()) < last.start():
        return None
    return _last_main_number(text, floor, explanation.start() + 1)


def _verdict_first(text: str, floor: int, last_sentence: int) -> re.Match[str] | None:
    """An opening such as "The total is 12", where details follow and nothing is worked out."""
    opening = _OPENING_VERDICT.match(text, floor, last_sentence)
    if opening is None or "=" in text:
        return None
    end = sentence_end(text, last_sentence)
    details = len(list(values.numerals(text, last_sentence, end))) > 1
    listed = opens_line(text, last_sentence + 1) and text.endswith(".", 0, last_sentence)
    return values.number_at(text, opening.end()) if details or listed else None


def _stops_in_a_step(text: str, number: re.Match[str], worked: bool) -> bool:
    """Whether the reply stops on an operand ("so it is 12 + 3"), or while setting a step up."""
    end = len(text.rstrip())
    if sentence_end(text, number.end()) < end:
        return False
    if is_operand(number):
        return "=" not in text[number.end() :]
    start = sentence_start(text, number.start())
    if not ending.lacks_its_full_stop(text):
        return False
    if not cues.CLAUSE_OPENERS.isdisjoint(words(text[number.end() :])) and not worked:
        return text.endswith(".", 0, start) or _is_amid_working(text, start)
    if worked or not _is_amid_working(text, start) or _GIVES_A_VALUE.search(text, start):
        return False
    results = _RESULTS.findall(text, max(0, start - 2 * REACH), number.start())
    return number[0] not in results and "=" not in text[start:]


def _is_amid_working(text: str, position: int) -> bool:
    before = text[max(0, position - 2 * REACH) : position]
    return "=" in before or bool(_WORKING_HEADING.search(before))


def _is_offered_anyway(text: str, refusal: tuple[int, int], number: re.Match[str]) -> bool:
    """ "I cannot measure it exactly, but it is about 5 cm" does answer."""
    lead = words(text[max(refusal[1], number.start() - REACH) : number.start()])
    turned = not cues.TURNS.isdisjoint(lead) or not {"estimate", "guess"}.isdisjoint(lead)
    return turned and bool(lead) and (lead[-1] in cues.COPULAS or lead[-1] in cues.ROUNDERS)
