"""Words, sentences, ban lists and their matching, and etymology."""

from wordtrial.language.ban import Ban, builtin_ban, builtin_ban_names
from wordtrial.language.reasoning import visible_text
from wordtrial.language.segments import sentences, words
from wordtrial.language.violations import Violation, find_violations

__all__ = [
    "Ban",
    "Violation",
    "builtin_ban",
    "builtin_ban_names",
    "find_violations",
    "sentences",
    "visible_text",
    "words",
]
