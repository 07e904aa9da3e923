"""The words on either side of a mention, within its sentence."""

import re
from typing import NamedTuple

from wordtrial.scorers.extraction.markup import BOX
from wordtrial.scorers.extraction.result import Mention

REACH = 200  # characters looked at on each side; the bound keeps the whole reading linear

_STOP = r"(?:[.!?;](?<!\bmr\.)(?<!\bms\.)(?<!\bdr\.)(?<!\bmrs\.)[\"')]?(?=\s|\Z)|\n)"
SENTENCE_END = re.compile(_STOP)
_UP_TO_LAST_STOP = re.compile(rf"(?s).*{_STOP}")
_WORD = re.compile(rf"[^\W_]+(?:'[a-z]+)?|[,:=≈→✓✔✅☑✗✘❌{BOX}]|(?<= )-(?= )|[–—]")
_LINE_OPENING = re.compile(r"""[ >#•+*|(\["'-]*(?:\d{1,2}[.)] +)?[(\["']*""")


class Context(NamedTuple):
    before: list[str]  # from the start of the sentence, or of the heading that leads into it
    after: list[str]  # to the end of the sentence
    opens_line: bool
    ends_line: bool
    asked: bool


def words(text: str) -> list[str]:
    """The words and meaningful signs of a lower-case text."""
    return _WORD.findall(text.replace("—", " - ").replace("–", " - "))


def sentence_start(text: str, position: int) -> int:
    floor = max(0, position - REACH)
    # One character more, so that the stop in ".5" does not seem to end the text.
    stop = _UP_TO_LAST_STOP.match(text, floor, position + 1)
    if stop and stop.end() > position:
        stop = _UP_TO_LAST_STOP.match(text, floor, position)
    return stop.end() if stop else floor


def sentence_end(text: str, position: int) -> int:
    stop = SENTENCE_END.search(text, position, position + REACH)
    return stop.end() if stop else min(len(text), position + REACH)


def opens_line(text: str, position: int) -> bool:
    """Whether only a bullet or a heading mark stands before this position on its line."""
    floor = max(0, position - 16)
    line = text.rfind("\n", floor, position) + 1
    return (line > 0 or floor == 0) and bool(_LINE_OPENING.fullmatch(text, line, position))


def context_of(text: str, mention: Mention) -> Context:
    """The context of a mention in the lower-case plain text."""
    start = sentence_start(text, mention.start)
    end = sentence_end(text, mention.end)
    before = words(text[start : mention.start])
    after = words(text[mention.end : end])
    first = opens_line(text, mention.start)
    if first:
        before = _lead_in(text, mention.start)
    last = not after and (text[end - 1] == "\n" or text[end : end + 2].strip(" ")[:1] in "\n")
    return Context(before, after, first, last, "?" in text[max(mention.end, end - 2) : end])


def _lead_in(text: str, position: int) -> list[str]:
    """The words of a heading or an unfinished line just above this one."""
    above = text[max(0, position - REACH) : position].rpartition("\n")[0].rstrip(" \n->")
    if not above or above[-1] in ".!?":
        return []
    lead = words(above[sentence_start(above, len(above) - 1) :])
    if above[-1] == ":":
        return lead
    is_heading = len(lead) <= 4 and ":" not in lead[-2:]
    return [*lead, ":"] if is_heading or lead[-1:] in (["is"], ["be"], ["as"]) else []
