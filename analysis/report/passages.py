"""Text cut into pieces that a page can highlight."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal

from wordtrial.language import Ban, find_violations

Passage = list[tuple[Literal["", "mark", "del", "ins"], str]]  # (HTML tag, text)

MAX_CHARACTERS = 20_000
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
