"""The words on either side of a mention, within its sentence."""

import re
from typing import NamedTuple

from wordtrial.scorers.extraction import cues
from wordtrial.scorers.extraction.markup import BOX

REACH = 200  # characters looked at on each side; the bound keeps the whole reading linear
CLAUSE_BREAKS = cues.TURNS | cues.SUBORDINATORS | {","}

_STOP = r"(?:[.!?;](?<!\bmr\.)(?<!\bms\.)(?<!\bdr\.)(?<!\bmrs\.)[\"')]?(?=\s|\Z)|\n)"
SENTENCE_END = re.compile(_STOP)
_UP_TO_LAST_STOP = re.compile(rf"(?s).*{_STOP}")
_WORD = re.compile(rf"[^\W_]+(?:'[a-z]+)?|[,:=≈→✓✔✅☑✗✘❌{BOX}]|-(?<= -)(?= )")
_BRACKETED_ASIDE = re.compile(r"\([^() ]+ [^()]*\)(?= [a-z]|:)")
_LINE_OPENING = re.compile(
    r"""[ >#•+*|(\["'✓✔✅☑✗✘❌\ufe0f-]*(?:\d{1,2}[.)] +)?(?:(?:option|choice) [(\["']?|[(\["'])?"""
)
_HEADING_WORDS = cues.ANSWER_NOUNS | cues.VERDICT_NOUNS | cues.CULPRIT_NOUNS
_PREDICATE_LINKS = cues.LINKS - {"most", "more", "likely"} | {"one", "which", "alone", "my", "our"}
_RESUMING = cues.COPULAS - {"it's", "that's"}
_VERDICT_HEADING = re.compile(
    r"(?:\A|\n)[ #]*(?:final |overall )?(?:answer|conclusion|verdict|recommendation)(?::|\n)\s*\Z"
)
_PREDICATE_ENDS = (CLAUSE_BREAKS | {"and", "than"}) - cues.LINKS


class Context(NamedTuple):
    before: list[str]  # from the start of the sentence, or of the heading that leads into it
    after: list[str]  # to the end of the sentence
    predicate: list[str]  # what is said of the mention: `after`, to the end of its clause
    opens_line: bool
    ends_line: bool
    asked: bool

    def followed_by(self, after: list[str]) -> "Context":
        return self._replace(after=after, predicate=_predicate(after))


def context_of(text: str, start: int, end: int) -> Context:
    """The context of a stretch of the lower-case plain text."""
    stop = sentence_end(text, end)
    before = _without_aside(words(text[sentence_start(text, start) : start]))
    after = words(text[end:stop])
    first = opens_line(text, start)
    if first and cues.MARKS.isdisjoint(before):
        before = _lead_in(text, start)
    last = not after and (text[stop - 1] == "\n" or text[stop : stop + 2].strip(" ")[:1] in "\n")
    asked = "?" in text[max(end, stop - 2) : stop]
    return Context(before, after, _predicate(after), first, last, asked)


def words(text: str) -> list[str]:
    """The words and meaningful signs of a lower-case text."""
    if "(" in text:
        text = _BRACKETED_ASIDE.sub("", text)
    return _WORD.findall(text.replace("—", " - ").replace("–", " - "))


def sentence_start(text: str, position: int) -> int:
    floor = max(0, position - REACH)
    # One character more, so that the point in "1.5" does not seem to end the text.
    stop = _UP_TO_LAST_STOP.match(text, floor, position + 1)
    if stop and stop.end() > position:
        stop = _UP_TO_LAST_STOP.match(text, floor, position)
    return stop.end() if stop else floor


def sentence_end(text: str, position: int) -> int:
    stop = SENTENCE_END.search(text, position, position + REACH)
    return stop.end() if stop else min(len(text), position + REACH)


def opens_line(text: str, position: int) -> bool:
    """Whether only a bullet or a heading mark stands before this position on its line."""
    floor = max(0, position - 24)
    line = text.rfind("\n", floor, position) + 1
    return (line > 0 or floor == 0) and bool(_LINE_OPENING.fullmatch(text, line, position))


def follows_verdict_heading(text: str, position: int) -> bool:
    """Whether this is in the first sentence under a heading such as "Conclusion"."""
    start = sentence_start(text, position)
    if _VERDICT_HEADING.search(text, max(0, start - 40), start):
        return True
    return text.startswith(("conclusion:", "answer:", "final answer:", "verdict:"), start)


def last_clause(before: list[str], breaks: frozenset[str] = CLAUSE_BREAKS) -> list[str]:
    if breaks.isdisjoint(before):
        return before
    index = len(before)
    while before[index - 1] not in breaks:
        index -= 1
    return before[index:]


def split_links(before: list[str]) -> tuple[list[str], list[str]]:
    """Split off the linking words at the end: "the answer" and "would be option"."""
    index = len(before)
    while index and (before[index - 1] in cues.LINKS or before[index - 1] == ","):
        index -= 1
    return before[:index], before[index:]


def skip_links(predicate: list[str]) -> tuple[list[str], list[str]]:
    """Split off the linking words at the start: "is clearly the" and "best fit"."""
    for index, word in enumerate(predicate):
        if word not in _PREDICATE_LINKS:
            return predicate[:index], predicate[index:]
    return predicate, []


def _without_aside(before: list[str]) -> list[str]:
    """Make "the answer, in my view, is" read "the answer is"."""
    if before.count(",") < 2:
        return before
    commas = [index for index, word in enumerate(before) if word == ","]
    rest = before[commas[-1] + 1 :]
    if rest and rest[0] in ("is", "remains", "stands", "must", "would", "should"):
        return before[: commas[-2]] + rest
    return before


def _predicate(after: list[str]) -> list[str]:
    if after[:1] == [","]:
        # Skip an aside: "B, the rock, is correct".
        for index, word in enumerate(after[:-1]):
            closes_aside = index > 0 and after[1] in ("which", "who")
            if word == "," and (closes_aside or after[index + 1] in _RESUMING):
                after = after[index + 1 :]
                break
    for index, word in enumerate(after):
        if word in _PREDICATE_ENDS:
            return after[:index]
    return after


def _lead_in(text: str, position: int) -> list[str]:
    """The words of a heading or an unfinished line just above this one."""
    above = text[max(0, position - REACH) : position].rpartition("\n")[0].rstrip(" \n->")
    if not above or above[-1] in ".!?":
        return []
    lead = words(above[sentence_start(above, len(above) - 1) :])
    if above[-1] in (":", BOX):
        return lead
    is_heading = 0 < len(lead) <= 5 and lead[-1] in _HEADING_WORDS
    return [*lead, ":"] if is_heading or lead[-1:] in (["is"], ["be"], ["as"]) else []
