"""Strip markdown, LaTeX and HTML from a reply, and keep the way back to the original offsets."""

import re
from bisect import bisect_right

BOX = "⊡"  # stands for \boxed and the like

# Every branch starts with a literal, which lets the engine skip ordinary text.
_MARKUP = re.compile(
    r"""\*\**|__*|`|\$|\r\n?|\ [ \t]+|\t[ \t]*|\}\ ?\{\ ?|\{,\}|\{\ ?|\ \}(?:\ ?\{\ ?)?|\}
    |\ \\sqrt\ ?|\\sqrt\ ?|\\[dt]?frac\d(?=\d)|\\(?:[a-zA-Z]+|[^\w\r\n*])
    |\^\{?\\circ\}?|<<[^<>\n]{1,80}>>
    |</?(?:b|i|u|em|strong|p|br|(?i:(?:final_)?answer))\ ?/?>|<\|[a-z_]{1,20}\|>
    |’|‘|“|”|−|：|（|）|。|\u00a0|\u2009|\u202f|\u200b|\ufeff|\u2028|\u2029|\x85|İ""",
    re.VERBOSE,
)
_SYMBOLS = {
    **dict.fromkeys(["\r", "\r\n", "\u2028", "\u2029", "\x85", "\\\\"], "\n"),
    **dict.fromkeys(["<br>", "<br/>", "<br />", "</p>", "</answer>", "</final_answer>"], "\n"),
    **dict.fromkeys(["<answer>", "<final_answer>"], "answer: "),
    **dict.fromkeys(["\\boxed", "\\fbox", "<|begin_of_box|>"], BOX),
    **dict.fromkeys(["\\times", "\\cdot"], "×"),
    **dict.fromkeys(["\\rightarrow", "\\implies", "\\to", "\\therefore"], "→"),
    **dict.fromkeys(["^\\circ", "^{\\circ}", "^\\circ}"], "°"),
    **dict.fromkeys(["\\ ", "\\;", "\\quad", "\\qquad", "\u00a0"], " "),
    **dict(zip("’‘“”−：（）。İ", "''\"\"-:().i", strict=True)),
    **dict.fromkeys(["`", "$", "}", " }", "{", "{ "], ""),
    "{,}": ",",
    "\\%": "%",
    "\\#": "#",
    "\\&": "&",
    "\\div": "÷",
    "\\approx": "≈",
    **dict.fromkeys(["\\sqrt", " \\sqrt", "\\sqrt ", " \\sqrt "], "√"),
    "\\pi": "π",
    "\\checkmark": "✓",
}
_SYMBOLS["İ".lower()] = "I"  # the one letter whose lower case is longer than itself
_BRACE = re.compile("[{}]")
_LONGEST_BOX = 400
_LAYOUT_COMMAND = re.compile(r"\\(?:text|math|[dt]?frac|left|right|display|bf|bold|large|mbox)")


class Plain:
    """A text without its markup. Emphasis is dropped unread, so it cannot change an answer."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._plain_ends = [0]
        self._original_ends = [0]
        self.text = _MARKUP.sub(self._replace, original)
        self.lower = self.text.lower()

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the plain text stands in the original."""
        return self._original_offset(start), self._original_offset(end - 1) + 1

    def box_end(self, position: int) -> int | None:
        """Where the box that opens at this position closes."""
        start, depth = self._original_offset(position), 0
        for brace in _BRACE.finditer(self._original, start, start + _LONGEST_BOX):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                index = bisect_right(self._original_ends, brace.end()) - 1
                return self._plain_ends[index]
        return None

    def _original_offset(self, offset: int) -> int:
        index = bisect_right(self._plain_ends, offset) - 1
        moved = self._original_ends[index] + offset - self._plain_ends[index]
        return min(moved, len(self._original) - 1)

    def _replace(self, match: re.Match[str]) -> str:
        replacement = _SYMBOLS.get(match[0].lower())
        if replacement is None:
            replacement = _replacement_in_context(match)
        kept = match.start() - self._original_ends[-1]
        self._plain_ends.append(self._plain_ends[-1] + kept + len(replacement))
        self._original_ends.append(match.end())
        return replacement


def _replacement_in_context(match: re.Match[str]) -> str:
    token = match[0]
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if token[0] == "*":
        return "*" if _multiplies(token, before, after) else ""
    if token[0] == "_":
        return token if before.isalnum() and after.isalnum() else ""
    if "}" in token:
        return "/"  # between the two halves of a fraction
    if token in "\u2009\u202f":
        return "" if before.isdigit() and after.isdigit() else " "
    if token[0] == "\\" and token[1].isalpha():
        return _command(token, before)
    return " " if token.isspace() else ""


def _command(token: str, before: str) -> str:
    if not _LAYOUT_COMMAND.match(token):
        return token
    space = " " if before.isalnum() else ""
    return f"{space}{token[-1]}/" if token[-1].isdigit() else space  # \frac34


def _multiplies(stars: str, before: str, after: str) -> bool:
    if before.isdigit() and after.isdigit():
        return True
    tight = (before.isalnum() or before == ")") and (after.isalnum() or after in ("(", "$"))
    return stars == "*" and (tight or before == after == " ")
