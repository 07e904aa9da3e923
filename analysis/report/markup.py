"""Putting anyone's text into Markdown, LaTeX or JSON so that it stays text."""

import json
import re
import textwrap
from collections.abc import Sequence

from wordtrial.analysis.layout.tables import Column, Grid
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
HEADER_WIDTH = 11  # characters
PROSE_WIDTH = 24  # a column of text with longer cells is wrapped
_SPELLINGS = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*`"},  # or a row's start would belong to the \\ before
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "−": "$-$",
    "–": "{--}",
    "—": "{---}",
    "ρ": r"$\rho$",
    "χ": r"$\chi$",
    "²": "$^2$",
}
_LATEX_SPECIAL = re.compile(
    rf"[{re.escape(''.join(_SPELLINGS))}]|-(?=-)|[^ -~À-ÏÑ-Ýß-ïñ-ýÿ“”‘’…§±]"
)


def escape(value: object) -> str:
    """A value as one line of Markdown that shows as typed."""
    text = _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", printable(str(value))).strip(" "))
    return _TAG_START.sub("&lt;", _LIST_NUMBER.sub(r"\1\\\2", text))


def for_posting(text: str) -> str:
    """As `escape`, for a code host, which finds mentions and issues after a backslash too."""
    return re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&NoBreak;", escape(text))


def fenced(text: str) -> str:
    """A code block that nothing in the text can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}text\n{text}\n{fence}"


def quoted(pieces: Sequence[tuple[str, str]]) -> str:
    """A block quotation of (tag, text) pieces, on one line so that no block can start inside it."""
    parts = []
    for tag, text in pieces:
        lines = [_with_its_spaces(line) for line in text.split("\n")]
        shown = "strong" if tag == "mark" else tag  # code hosts drop <mark>
        parts.append(f"<{shown}>{'<br>'.join(lines)}</{shown}>" if tag else "<br>".join(lines))
    return "> " + "".join(parts).strip()


def _with_its_spaces(line: str) -> str:
    return " " * line[:1].isspace() + escape(line) + " " * line[-1:].isspace()


def _latex(text: str) -> str:
    return _LATEX_SPECIAL.sub(lambda found: _spelling(found[0]), " ".join(printable(text).split()))


def _spelling(letter: str) -> str:
    if letter == "-":
        return "-{}"
    # pdfLaTeX stops at a letter that its fonts lack, where XeLaTeX and LuaLaTeX do not.
    unicode_only = rf"\ifdefined\Umathchar {letter}\else{{[U+{ord(letter):04X}]}}\fi{{}}"
    return _SPELLINGS.get(letter, unicode_only)


def tabular(grid: Grid, title: str) -> str:
    """The table as LaTeX that needs only the booktabs package."""
    rows = [" & ".join(_latex(cell) for _, cell in row) + r" \\" for row in grid.rows]
    lines = [
        rf"% {title}. Needs \usepackage{{booktabs}}.",
        *([f"% The CSV file has {grid.hidden_rows} more rows."] if grid.hidden_rows else []),
        rf"\begin{{tabular}}{{{''.join(map(_alignment, grid.columns))}}}",
        r"\toprule",
        " & ".join(map(_header, grid.columns)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _alignment(column: Column) -> str:
    if column.numeric:
        return "r"
    is_prose = any(len(cell) > PROSE_WIDTH and " " in cell for cell in column.cells)
    return "p{11em}" if is_prose else "l"


def _header(column: Column) -> str:
    lines = textwrap.wrap(column.header, HEADER_WIDTH, break_long_words=False)
    text = r"\\".join(map(_latex, lines))
    return rf"\shortstack[{'r' if column.numeric else 'l'}]{{{text}}}" if len(lines) > 1 else text


def json_text(data: object) -> str:
    """Strict JSON, which has no NaN."""
    return json.dumps(data, indent=1, allow_nan=False) + "\n"
