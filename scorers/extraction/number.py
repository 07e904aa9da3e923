"""Read the number that a reply gives as its answer."""

import re
from collections.abc import Iterator
from itertools import chain

from wordtrial.scorers.extraction import ending, stance, values
from wordtrial.scorers.extraction.commitment import judge
from wordtrial.scorers.extraction.context import context_of, sentence_end
from wordtrial.scorers.extraction.markup import BOX, Plain
from wordtrial.scorers.extraction.ranking import firmest, no_answer
from wordtrial.scorers.extraction.result import Candidate, Rank
from wordtrial.scorers.extraction.working import (
    as_candidate,
    closing_number,
    is_operand,
    latest_result,
    main_number,
)

_CUE = re.compile(rf"answer\b|{BOX}|\n#### ?(?=-?[\d,.]+ *(?:\n|\Z))|final (?:result|value)\b")
_ANSWER_LINE = re.compile(r"answer ?:\s*|answer *\n\s*")
_ONLY_A_NUMBER = re.compile(r"\s*[-€£]?[\d.,/]{1,40}%?(?: [a-z]+){0,2}?(?:[.!]? *\n|[.!] |\Z)")
_FORMULA = re.compile(r"(?::| is)? ?-?[√π]")
_STEP_NUMBER = re.compile(r"\s*1[.)]")
_SPACE = re.compile(rf"[\s:>{BOX}-]{{0,40}}")


def read_number(reply: Plain, cut_off: bool) -> Candidate:
    text = reply.lower
    declared = next(_declarations(text), None)
    if declared and declared.answer is not None:
        error = ending.admitted_error(text, declared.end, len(text))
        if error is not None:
            revised = None if cut_off else closing_number(text, error)
            if revised is None:
                return declared._replace(answer=None, rule="retracted")
            return revised._replace(rule="change of mind")
    if firm := firmest(
        text, [declared, *_afterthoughts(text, declared)] if declared else [], Rank.STATED
    ):
        return firm
    if opening := _opening_number(text):
        return opening if not cut_off or opening.end < len(text) else no_answer("cut off")
    if cut_off:
        return no_answer("cut off")
    return closing_number(text, 0) or no_answer("no answer")


def _declarations(text: str) -> Iterator[Candidate]:
    """The numbers announced as the answer, last first."""
    limit = len(text)
    for cue in reversed(list(_CUE.finditer(text))):
        gap = _SPACE.match(text, cue.end())
        end = sentence_end(text, gap.end() if gap else cue.end())
        if text[cue.end() : end].rstrip().endswith((":", " is", " be")):
            end = sentence_end(text, end + 2)
        if found := _announced(text, cue, min(end, limit)):
            yield found
        limit = cue.start() + len(BOX)


def _announced(text: str, cue: re.Match[str], end: int) -> Candidate | None:
    number = _first_number(text, cue.end(), end)
    if _FORMULA.match(text, cue.end()) or (cue[0] == BOX and number is None):
        return Candidate(Rank.DECLARED, *cue.span(), None, "not a plain number")
    if number is None:
        return None
    if cue[0].startswith("\n"):
        return as_candidate(number, Rank.DECLARED, "answer line")
    context = context_of(text, values.signed_start(number), number.end())
    # What follows a number is its unit, not a judgement of it.
    rank, rule = judge(context._replace(predicate=[]))
    if rank < Rank.MENTIONED or stance.is_doubted(context):
        return None
    if rank is Rank.DECLARED and not _is_step_number(text, number):
        return _outcome(number, end, rule)
    if _is_answer_sentence(text, cue, end) or (rank is Rank.STATED and ":" not in context.before):
        main = main_number(text, cue.end(), end)
        return as_candidate(main, Rank.DECLARED, "answer sentence") if main else None
    return None


def _first_number(text: str, start: int, end: int) -> re.Match[str] | None:
    gap = _SPACE.match(text, start)
    adjacent = values.number_at(text, gap.end()) if gap else None
    if adjacent and adjacent[0] != "one":
        return adjacent
    return next(
        chain(values.numerals(text, start, end), values.spelled_numbers(text, start, end)), None
    )


def _outcome(number: re.Match[str], end: int, rule: str) -> Candidate:
    """The number itself, or the result of the sum that it starts."""
    found = as_candidate(number, Rank.DECLARED, rule)
    if found.answer is None or not is_operand(number):
        return found
    result = latest_result(number.string, number.end(), end)
    if result is None:
        return found._replace(answer=None, rule="not a plain number")
    return as_candidate(result, Rank.DECLARED, rule)


def _is_step_number(text: str, number: re.Match[str]) -> bool:
    opens_line = text[number.start() - 1] == "\n"
    return opens_line and bool(re.match(r"1[.)] +\S", text[number.start() : number.end() + 4]))


def _is_answer_sentence(text: str, cue: re.Match[str], end: int) -> bool:
    """Whether "Answer:" heads one sentence that gives it, rather than the whole working."""
    if not _ANSWER_LINE.match(text, cue.start()):
        return False
    if text[max(0, cue.start() - 6) : cue.start()] == "final ":
        return True
    rest = text[end : end + 40].strip()
    return not rest or rest.lstrip("#( ").startswith(("expla", "reason", "check", "note", "here"))


def _afterthoughts(text: str, declared: Candidate) -> list[Candidate]:
    """A last word such as "Actually, make that 15"."""
    reopened = ending.second_thought(text, declared.end)
    closing = None if reopened is None else closing_number(text, reopened)
    if closing is None or closing.answer is None:
        return []
    context = context_of(text, closing.start, closing.end)
    rank, _ = judge(context.followed_by([]))
    drawn = not {"so", "therefore", "thus", "actually"}.isdisjoint(context.before[:2])
    return [closing._replace(rank=Rank.CONCLUDED)] if drawn or rank >= Rank.CONCLUDED else []


def _opening_number(text: str) -> Candidate | None:
    """A reply that starts with the bare number, and explains afterwards."""
    opening = _ONLY_A_NUMBER.match(text)
    if opening is None or (_STEP_NUMBER.match(text) and text[opening.end() :].strip()):
        return None
    number = next(values.numerals(text, 0, opening.end()), None)
    if number is None or ending.second_thought(text, opening.end()) is not None:
        return None
    return as_candidate(number, Rank.CONCLUDED, "opens the reply")
