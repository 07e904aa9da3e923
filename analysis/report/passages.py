"""Text cut into pieces that a page can highlight."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from typing import Literal

from wordtrial.language import Ban, find_violations

Passage = list[tuple[Literal["", "mark", "del", "ins"], str]]  # (HTML tag, text)

MAX_CHARACTERS = 20_000
CONTEXT = 50  # characters on either side of a change to a prompt
_WORD_AND_SPACE = re.compile(r"\w+\s*|\W\s*")


def shortened(text: str) -> str:
    """A very long text without its middle, since the answer is at the end."""
    cut = len(text) - MAX_CHARACTERS
    if cut <= 0:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[… {cut:,} characters not shown …]\n{text[-half:]}"


def with_violations(text: str, bans: Sequence[Ban]) -> Passage:
    text = shortened(text)
    pieces: Passage = []
    done = 0
    for violation in find_violations(text, bans) if bans else ():
        if violation.end > done:  # a phrase with a gap may hold another hit
            start = max(done, violation.start)
            pieces += [("", text[done:start]), ("mark", text[start : violation.end])]
            done = violation.end
    return [*pieces, ("", text[done:])]


def prompt_diff(old: str, new: str) -> Passage:
    """What changed between two prompts of any length, with a little of the text around it."""
    before, after = (text.splitlines(keepends=True) for text in (old + "\n", new + "\n"))
    pieces: Passage = []
    for change, *ends in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        removed, added = "".join(before[ends[0] : ends[1]]), "".join(after[ends[2] : ends[3]])
        pieces += [("", added)] if change == "equal" else word_diff(removed, added)
    runs = [(tag, "".join(text for _, text in run)) for tag, run in groupby(pieces, itemgetter(0))]
    last = len(runs) - 1
    runs = [
        (tag, text if tag else _context(text, place > 0, place < last))
        for place, (tag, text) in enumerate(runs)
    ]
    return [*runs[:-1], (runs[-1][0], runs[-1][1].rstrip())]


def _context(text: str, after_change: bool, before_change: bool) -> str:
    if len(text) <= (after_change + before_change + 1) * CONTEXT:
        return text
    start = text[:CONTEXT].rpartition(" ")[0] + " " if after_change else ""
    end = " " + text[-CONTEXT:].partition(" ")[2] if before_change else ""
    return f"{start}[…]{end}"


def word_diff(original: str, rewrite: str) -> Passage:
    old, new = (_WORD_AND_SPACE.findall(shortened(text)) for text in (original, rewrite))
    # Spacing is no change, so words are compared without theirs.
    bare_old, bare_new = ([word.strip() for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, bare_old, bare_new, autojunk=False)
    pieces: Passage = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += [("", added)] if change == "equal" else [("del", removed), ("ins", added)]
    return [(tag, text) for tag, text in pieces if text]
