"""Read the number that a reply gives as its answer."""

import re
from collections.abc import Iterator
from itertools import chain

from wordtrial.scorers.extraction import ending, stance, values
from wordtrial.scorers.extraction.commitment import judge
from wordtrial.scorers.extraction.context import context_of, sentence_end
from wordtrial.scorers.extraction.main_number import main_number
from wordtrial.scorers.extraction.markup import BOX, Plain
from wordtrial.scorers.extraction.quantities import as_candidate, starts_sum
from wordtrial.scorers.extraction.ranking import firmest, no_answer
from wordtrial.scorers.extraction.result import Candidate, Rank
from wordtrial.scorers.extraction.working import closing_number

_CUE = re.compile(rf"answer\b|{BOX}|\n#### ?(?=-?[\d,.]+ *(?:\n|\Z))|final (?:result|value)\b")
_ANSWER_LINE = re.compile(r"answer ?:\s*|answer *\n\s*")
_ONLY_A_NUMBER = re.compile(r"\s*[-€£]?[\d.,/]{1,40}%?(?: [a-z]+){0,2}?(?:[.!]? *\n|[.!] |\Z)")
_FORMULA = re.compile(r"(?::| is)? ?-?[√π]")
_GIVEN_FIRST = re.compile(
    r"(?<![\w.,])\d[\d.,/]*%? (?:\w+ )?is (?:the|my|our) (?:final |correct )?\Z"
)
_ANY_ANSWER = re.compile(r"\b(?:each|every|per|an?) (?:correct|right|wrong|incorrect) \Z")
_ANSWER_TO = re.compile(r"answer(?: to| for| in|,| \()[^=\n]*?(?: is| be| remains| equals|:) -?\d")
_SHARE_OF = re.compile(r"%? of \d")
_OUTCOME_SIGN = re.compile(r"(?:[=≈]|which is|equals|, or) ?[-€£]?(?=\.?\d)")
_STEP_NUMBER = re.compile(r"\s*1[.)]")
_SPACE = re.compile(rf"[\s:>{BOX}-]{{0,40}}")


def read_number(reply: Plain, cut_off: bool) -> Candidate:
    text = reply.lower
    declared = next(_declarations(text), None)
    if declared and (corrected := _correction(text, declared, cut_off)):
        return corrected
    candidates = [declared, *_afterthoughts(text, declared)] if declared else []
    if firm := firmest(text, candidates, Rank.STATED):
        return firm
    opening = _opening_number(text)
    if opening and not (cut_off and opening.end == len(text)):
        return opening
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
    if _ANY_ANSWER.search(text, max(0, cue.start() - 20), cue.start()):
        return None  # the problem is about a quiz
    if given := _GIVEN_FIRST.search(text, max(0, cue.start() - 50), cue.start()):
        named = values.number_at(text, given.start())
        return as_candidate(named, Rank.DECLARED, "declared answer") if named else None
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
    return _from_sentence(text, cue, end)


def _from_sentence(text: str, cue: re.Match[str], end: int) -> Candidate | None:
    """As in "Answer: She makes $18 a day" and "the answer to part 2 is 18"."""
    headed = _is_answer_sentence(text, cue, end)
    if not headed and not _ANSWER_TO.match(text, cue.start(), end):
        return None
    if ending.last_refusal(text[cue.end() : end]):
        return Candidate(Rank.DECLARED, *cue.span(), None, "refusal")
    main = main_number(text, cue.end(), end)
    return as_candidate(main, Rank.DECLARED, "answer sentence") if main else None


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
    text = number.string
    found = as_candidate(number, Rank.DECLARED, rule)
    operates = starts_sum(number)
    if found.answer is None or not (operates or _SHARE_OF.match(text, number.end())):
        return found
    signs = list(_OUTCOME_SIGN.finditer(text, number.end(), end))
    if signs and (result := values.number_at(text, signs[-1].end())):
        return as_candidate(result, Rank.DECLARED, rule)
    return found._replace(answer=None, rule="not a plain number") if operates else found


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


def _correction(text: str, declared: Candidate, cut_off: bool) -> Candidate | None:
    """What stands once the reply has called its declared answer wrong."""
    error = ending.admitted_error(text, declared.end, len(text))
    if error is None:
        return None
    revised = None if cut_off else closing_number(text, error)
    # With other numbers in between, the error may be theirs, unless new working follows.
    others = next(values.numerals(text, declared.end, error), None)
    if others and (revised is None or revised.rule != "last result"):
        return None
    if revised is None or revised.answer is None:
        return no_answer("retracted")
    return revised._replace(rule="change of mind")


def _afterthoughts(text: str, declared: Candidate) -> Iterator[Candidate]:
    """The next number to come up, and a last word such as "Actually, make that 15"."""
    reopened = ending.second_thought(text, declared.end)
    if reopened is None:
        return
    if other := next(values.numerals(text, declared.end, reopened), None):
        yield as_candidate(other, Rank.PASSING, "last number")
    closing = closing_number(text, reopened)
    if closing is None or closing.answer is None:
        return
    context = context_of(text, closing.start, closing.end)
    rank, _ = judge(context.followed_by([]))
    drawn = not {"so", "therefore", "thus", "actually"}.isdisjoint(context.before[:2])
    if drawn or rank >= Rank.CONCLUDED:
        yield closing._replace(rank=Rank.CONCLUDED)


def _opening_number(text: str) -> Candidate | None:
    """A reply that starts with the bare number, and explains afterwards."""
    opening = _ONLY_A_NUMBER.match(text)
    if opening is None or (_STEP_NUMBER.match(text) and text[opening.end() :].strip()):
        return None
    number = next(values.numerals(text, 0, opening.end()), None)
    if number is None or ending.second_thought(text, opening.end()) is not None:
        return None
    return as_candidate(number, Rank.CONCLUDED, "opens the reply")
