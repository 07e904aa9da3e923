"""Strip markdown, LaTeX and HTML from a reply, and keep the way back to the original offsets."""

import re
from bisect import bisect_right

from wordtrial.language.tokens import LETTERFORM, plain_letters

_MARKUP = re.compile(
    r"""\*\**|__*|```\w*(?=\n)|`|\$|\r\n?|\ [ \t]+|\t[ \t]*|\}\ ?\{\ ?|\{,\}|\{\ ?|\ \}(?:\ ?\{\ ?)?
    |\}|\ \\sqrt\ ?|\\sqrt\ ?|\\[dt]?frac\d(?=\d)|\\(?:[a-zA-Z]+|[^\w\r\n*]|_)|\^\{?\\circ\}?
    |<<[^<>\n]{1,80}>>|</?(?:b|i|u|em|strong|p|br)\ ?/?>|<\|[a-z_]{1,20}\|>|=\ [-−]\ (?=\d)""",
    re.VERBOSE,
)
# Apart, since a pattern whose every branch starts with a literal skips ordinary text much faster.
_VARIANTS = r"[’‘“”−。\u2010\u2011\u00a0\u2009\u202f\u3000\u200b\ufeff\ufe0f\u2028\u2029\x85İ]"
_VARIANT = re.compile(_VARIANTS[:-1] + LETTERFORM.pattern[1:])
_EITHER = re.compile(f"{_MARKUP.pattern}|{_VARIANT.pattern}", re.VERBOSE)
_SYMBOLS = {
    **dict.fromkeys(["\r", "\r\n", "\u2028", "\u2029", "\x85", "\\\\"], "\n"),
    **dict.fromkeys(["<br>", "<br/>", "<br />", "</p>"], "\n"),
    **dict.fromkeys(["\\rightarrow", "\\Rightarrow", "\\implies", "\\to", "\\therefore"], "→"),
    **dict.fromkeys(["^\\circ", "^{\\circ}", "^\\circ}"], "°"),
    **dict.fromkeys(["\\ ", "\\;", "\\quad", "\\qquad"], " "),
    **dict.fromkeys("\u2010\u2011", "-"),
    "\\_": "_",
    "\\mu": "µ",
    **dict.fromkeys(["= - ", "= − "], "= -"),
    **dict(zip("’‘“”−。İ", "''\"\"-.I", strict=True)),  # İ would be longer in lower case
    **dict(zip(["{,}", "\\%", "\\#", "\\&", "\\div", "\\approx", "\\pi"], ",%#&÷≈π", strict=True)),
    **dict(zip(["\\times", "\\cdot", "\\pm", "\\mp", "\\checkmark"], "××±±✓", strict=True)),
}
_LAYOUT = re.compile(r"\\(?:text|math|[dt]?frac|left|right|display|bf|bold|large|.?box|begin|end)")


class Plain:
    """A text without its markup. Emphasis is dropped unread, so it cannot change an answer."""

    def __init__(self, original: str) -> None:
        self.original = original
        self._plain_ends = [0]
        self._original_ends = [0]
        pattern = _EITHER if not original.isascii() and _VARIANT.search(original) else _MARKUP
        self.text = pattern.sub(self._replace, original)
        self.lower = self.text.lower()

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the plain text stands in the original."""
        return self._original_offset(start), self._original_offset(end - 1) + 1

    def _original_offset(self, offset: int) -> int:
        index = bisect_right(self._plain_ends, offset) - 1
        moved = self._original_ends[index] + offset - self._plain_ends[index]
        following = self._original_ends[index + 1 : index + 2] or [len(self.original)]
        return min(moved, following[0] - 1)  # a ligature is shorter than its letters

    def _replace(self, match: re.Match[str]) -> str:
        replacement = _SYMBOLS.get(match[0]) or _replacement_in_context(match)
        kept = match.start() - self._original_ends[-1]
        self._plain_ends.append(self._plain_ends[-1] + kept + len(replacement))
        self._original_ends.append(match.end())
        return replacement


def _replacement_in_context(match: re.Match[str]) -> str:
    token = match[0]
    before = match.string[match.start() - 1 : match.start()]
    if token == "**" and not before.isdigit():
        return ""  # by far the commonest
    after = match.string[match.end() : match.end() + 1]
    if token[0] == "*":
        tight = (before.isalnum() or before == ")") and (after.isalnum() or after in ("(", "$"))
        multiplies = token == "*" and (tight or before == after == " ")
        return "*" if multiplies or (before.isdigit() and after.isdigit()) else ""
    if token == "$" and before.isupper() and after.isdigit():
        return " "  # US$5
    if token[0] == "_":
        return token if before.isalnum() and after.isalnum() else ""
    if "}" in token and "{" in token:
        return "/"  # between the two halves of a fraction
    if token in "\u2009\u202f" and before.isdigit() and after.isdigit():
        return ""
    if "sqrt" in token:
        return "√"
    if _LAYOUT.match(token):
        space = " " if before.isalnum() else ""
        return f"{space}{token[-1]}/" if token[-1].isdigit() else space  # \frac34
    if LETTERFORM.match(token) or (token[0] == "\\" and token[1].isalpha()):
        return plain_letters(token)
    return " " if token.isspace() else ""
