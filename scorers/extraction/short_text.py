"""Read a short free-text answer."""

import re

from wordtrial.scorers.extraction import ending
from wordtrial.scorers.extraction.commitment import judge
from wordtrial.scorers.extraction.context import SENTENCE_END, context_of
from wordtrial.scorers.extraction.markup import BOX, Plain
from wordtrial.scorers.extraction.ranking import no_answer
from wordtrial.scorers.extraction.result import Candidate, Rank

LONGEST = 200  # characters in an answer
_BARE_WORDS = 6  # in a reply that is nothing but its answer

_CUE = re.compile(
    rf"""answer(?:(?P<line>"?\ ?:|\ *\n)
      |(?:\ to\ (?:the|this|your)\ question)?
       \ (?:is|remains|stands\ as|reads\ as|(?:would|must|should)\ be)\b:?)[\s>]{{0,40}}{BOX}?
    |{BOX}""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"x|\.{3}|<.*>|\[.*\]|your answer.*|x,? where .*|(?:final )?answer:?")
_REASON = re.compile(r",? (?:because|since)\b|, (?:as|which|not)\b| [–—-] ")
_REFUSAL = re.compile(r"i (?:don't|do not|cannot|can't) |(?:it )?cannot be determined")
_EVASION = re.compile(r"(?:not|either|unclear|unknown|uncertain|hard to|difficult to|that)\b")
_JSON_STRING = re.compile(r'"[^"]*"')
_INITIAL = re.compile(r"(?:\b[a-z]|\bst|\bmt|\bjr)\Z")


def read_text(reply: Plain, cut_off: bool) -> Candidate:
    text = reply.lower
    # An answer line outranks a sentence such as "the answer is easy to check".
    announcements = sorted(_CUE.finditer(text), key=lambda cue: (_is_marked(cue), cue.start()))
    for cue in reversed(announcements):
        found = _announced(reply, cue)
        if found is None:
            continue
        if cut_off and not text[found.end : found.end + LONGEST].strip(" "):
            return no_answer("cut off")
        if ending.admitted_error(text, found.end, found.end + LONGEST) is not None:
            return found._replace(answer=None, rule="retracted")
        return found
    if cut_off:
        return no_answer("cut off")
    if ending.last_refusal(text):
        return no_answer("refusal")
    line = text.strip()
    bare = "\n" not in line and len(line) <= LONGEST and len(line.split()) <= _BARE_WORDS
    if bare and "answer" not in line and not ending.breaks_off(text, 0):
        return _trimmed(reply, 0, len(text), "stands alone") or no_answer("no answer")
    return no_answer("no answer")


def _is_marked(cue: re.Match[str]) -> bool:
    return bool(cue["line"]) or cue[0].endswith(BOX)


def _announced(reply: Plain, cue: re.Match[str]) -> Candidate | None:
    text, start = reply.lower, cue.end()
    end = _answer_end(reply, cue)
    if not start < end <= start + LONGEST:
        return None
    context = context_of(text, start, end).followed_by([])._replace(asked=False)
    if cue["line"] and ":" not in cue["line"] and not context.before:
        return None  # a line that merely ends in "answer"
    found = _trimmed(reply, start, end, "answer line" if cue["line"] else "declared answer")
    if not found or judge(context)[0] < Rank.STATED:
        return None
    if _PLACEHOLDER.fullmatch(text, found.start, found.end):
        return None
    if _REFUSAL.match(text, found.start):
        return found._replace(answer=None, rule="refusal")
    return found if _is_marked(cue) or not _EVASION.match(text, found.start) else None


def _answer_end(reply: Plain, cue: re.Match[str]) -> int:
    start = cue.end()
    if cue[0].endswith(BOX) and (box_end := reply.box_end(start - 1)):
        return box_end
    line = reply.lower[start : start + LONGEST + 1].partition("\n")[0]
    if cue["line"] == '":' and (string := _JSON_STRING.match(line)):
        return start + string.end()
    return start + len(line) if cue["line"] else _phrase_end(reply.lower, start, start + len(line))


def _phrase_end(text: str, start: int, end: int) -> int:
    """In a sentence, the answer runs to the full stop or to the reason given for it."""
    if reason := _REASON.search(text, start, end):
        end = reason.start()
    for stop in SENTENCE_END.finditer(text, start, end):
        if not _INITIAL.search(text, start, stop.start()):
            return stop.start()
    return end


def _trimmed(reply: Plain, start: int, end: int, rule: str) -> Candidate | None:
    raw = reply.text[start:end]
    answer = raw.strip().removesuffix(".").strip()
    if len(answer) > 2 and answer[0] == answer[-1] and answer[0] in "\"'":
        answer = answer[1:-1].removesuffix(".").strip()
    if not answer.strip(".-:"):
        return None
    start += raw.index(answer)
    return Candidate(Rank.DECLARED, start, start + len(answer), answer, rule)
