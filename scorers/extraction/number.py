"""Read the number that a reply gives as its answer."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import commitment, ending, values
from wordtrial.scorers.extraction.context import context_of, sentence_end
from wordtrial.scorers.extraction.markup import BOX, Plain
from wordtrial.scorers.extraction.ranking import firmest, no_answer
from wordtrial.scorers.extraction.result import Candidate, Mention, Rank
from wordtrial.scorers.extraction.working import (
    as_candidate,
    closing_number,
    is_operand,
    main_number,
)

_CUE = re.compile(rf"answer\b|{BOX}|\n#### ?(?=-?[\d,.]+ *(?:\n|\Z))|final (?:result|value)\b")
_ANSWER_LINE = re.compile(r"answer ?:\s*|answer *\n\s*")
_ONLY_A_NUMBER = re.compile(r"\s*[-€£]?[\d.,/]{1,40}%?(?: [a-z]+){0,2}?(?:[.!]? *\n|[.!] |\Z)")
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
    numbers = list(values.numerals(text, cue.end(), end))
    numbers = numbers or list(values.spelled_numbers(text, cue.end(), end))
    if not numbers:
        return None
    first = as_candidate(numbers[0], Rank.DECLARED, "answer line")
    if cue[0].startswith("\n"):
        return first
    context = context_of(text, Mention(first.start, numbers[0].end(), ()))
    rank, rule = commitment.judge(context._replace(after=[]))
    if rank < Rank.MENTIONED or commitment.is_doubted(context):
        return None
    if is_operand(numbers[0]):
        results = [n for n in numbers if text[: n.start()][-3:].strip(" -").endswith(("=", "≈"))]
        if not results:
            return first._replace(answer=None, rule="not a plain number")
        numbers = results[-1:]
    if rank is Rank.DECLARED and not _is_step_number(text, numbers[0]):
        return as_candidate(numbers[0], rank, rule)
    if _is_answer_sentence(text, cue, end) or (rank is Rank.STATED and ":" not in context.before):
        number = main_number(text, cue.end(), end)
        return as_candidate(number, Rank.DECLARED, "answer sentence") if number else None
    return None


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
    context = context_of(text, Mention(closing.start, closing.end, ()))
    rank, _ = commitment.judge(context._replace(after=[]))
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
