"""A table as LaTeX that needs only the booktabs package, and in which anyone's text stays text."""

import re
import textwrap

from wordtrial.analysis.layout.grids import Column, Grid
from wordtrial.errors import printable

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
_SPECIAL = re.compile(rf"[{re.escape(''.join(_SPELLINGS))}]|-(?=-)|[^ -~À-ÏÑ-Ýß-ïñ-ýÿ“”‘’…§±]")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _spelling(found[0]), " ".join(printable(text).split()))


def _spelling(letter: str) -> str:
    if letter == "-":
        return "-{}"
    # pdfLaTeX stops at a letter that its fonts lack, where XeLaTeX and LuaLaTeX do not.
    unicode_only = rf"\ifdefined\Umathchar {letter}\else{{[U+{ord(letter):04X}]}}\fi{{}}"
    return _SPELLINGS.get(letter, unicode_only)


def tabular(grid: Grid, title: str) -> str:
    rows = [" & ".join(escape(cell) for _, cell in row) + r" \\" for row in grid.rows]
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
    text = r"\\".join(map(escape, lines))
    return rf"\shortstack[{'r' if column.numeric else 'l'}]{{{text}}}" if len(lines) > 1 else text
