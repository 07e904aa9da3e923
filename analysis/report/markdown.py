"""Putting anyone's text into Markdown so that it stays text."""

import re

from wordtrial.errors import printable

_SPECIAL = re.compile(
    r"""
      [\\`*\[\]|~$@{}]              # markup anywhere, including maths and mentions
    | (?<![^\W_])_ | _(?![^\W_])    # emphasis, which an underscore inside a word is not
    | (?<=:)/ | (?<=www)\.          # addresses that would become links
    | &(?=\#?\w+;) | \#
    | ^[-=>:] | ^\+(?=\s|$)         # blocks
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_TAG_START = re.compile(r"<(?![\d\s])")


class Verbatim(str):
    """Markdown that is ready, and is not escaped again."""


def escape(value: object) -> str:
    """A value as one line of Markdown that shows as typed."""
    if isinstance(value, Verbatim):
        return value
    text = _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", printable(str(value))).strip(" "))
    return _TAG_START.sub("&lt;", _LIST_NUMBER.sub(r"\1\\\2", text))


def for_posting(text: str) -> str:
    """As `escape`, for a code host, which finds mentions and issues after a backslash too."""
    return re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&NoBreak;", escape(text))


def fenced(text: str) -> Verbatim:
    """A code block that nothing in the text can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return Verbatim(f"{fence}text\n{text}\n{fence}")


def quoted(pieces: list[tuple[str, str]]) -> Verbatim:
    """A block quotation of (tag, text) pieces, on one line so that no block can start inside it."""
    parts = []
    for tag, text in pieces:
        lines = [_with_its_spaces(line) for line in text.split("\n")]
        shown = "strong" if tag == "mark" else tag  # code hosts drop <mark>
        parts.append(f"<{shown}>{'<br>'.join(lines)}</{shown}>" if tag else "<br>".join(lines))
    return Verbatim("> " + "".join(parts).strip())


def _with_its_spaces(line: str) -> str:
    return " " * line[:1].isspace() + escape(line) + " " * line[-1:].isspace()
