"""A table as a page shows it: its headers, its rounding and its grid of cells.

The CSV files keep the names and digits for programs.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

BLANK = "–"
_HEADERS = {
    "accuracy_answered": "Accuracy when answered",
    "change_words": "Change in words",
    "reference_words": "Baseline's words",
    "a": "A",
    "b": "B",
    "condition": "Arm",
    "delta": "Difference",
    "h": "Cohen's h",
    "band": "Size",
    "log_odds": "Log odds ratio",
    "model_a": "Model A",
    "model_b": "Model B",
    "p_adjusted": "Adjusted p",
    "rho": "Spearman ρ",
    "trials_a": "Trials of A",
    "trials_b": "Trials of B",
}
_WORDS = {"f": "F", "sd": "SD", "se": "SE", "chi2": "χ²"}

MAX_ROWS = 300  # the CSV file has the rest
_WORDS |= {"germanic": "Germanic", "latinate": "Latinate"}
_SYMBOLS = {"d", "df", "n", "p", "q", "r", "t", "z"}
_UNITS = {"_pp": " (pp)", "_pct": " (%)"}
_P_VALUE = re.compile(r"[pq](_.+)?|.+_[pq]")
_UNSIGNED = re.compile(r"(^|_)(sd|se|margin|fragility)_")


def natural(name: str) -> tuple[list[str | int], str]:
    """A key by which rule_2 sorts before rule_10, whatever the case of their letters."""
    pieces = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def natural_ranks(names: pd.Series) -> pd.Series:
    """`natural` as a key for `sort_values`."""
    return names.map({name: rank for rank, name in enumerate(sorted(set(names), key=natural))})


def header(name: str) -> str:
    """A column's name as a heading, so that `effect_pp` reads "Effect (pp)"."""
    for suffix, unit in _UNITS.items():
        if name.endswith(suffix):
            return header(name.removesuffix(suffix)) + unit
    if name in _HEADERS:
        return _HEADERS[name]
    words = [_WORDS.get(word, word) for word in name.split("_")]
    if words[0] not in _SYMBOLS and words[0].isascii():
        words[0] = words[0][:1].upper() + words[0][1:]
    return " ".join(words)


def decimal(value: float, places: int, *, signed: bool = False) -> str:
    """With a true minus sign, and no sign on a zero."""
    if pd.isna(value):
        return BLANK
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def points(value: float) -> str:
    """A change in points, with its sign."""
    return decimal(value, 1, signed=True)


def interval(low: float, high: float) -> str:
    """An interval in points, as in "−1.2 to +3.4"."""
    if pd.isna(low) or pd.isna(high):
        return BLANK
    # An end near zero gets another digit, since it matters which side it is on.
    ends = (decimal(end, 2 if 0.005 <= abs(end) < 0.05 else 1, signed=True) for end in (low, high))
    return " to ".join(ends)


def in_points(share: float, low: float, high: float) -> str:
    """A change in a share and its interval, as in "+1.1 points (−1.2 to +3.4)"."""
    return f"{points(100 * share)} points ({interval(100 * low, 100 * high)})"


def p_value(p: float) -> str:
    """To three places, or "<0.001"."""
    if p < 0.001:
        return "<0.001"
    # Rounded to three places, a significant 0.0496 would read as 0.050.
    return decimal(p, 4 if 0.0495 <= p < 0.05 else 3)


def is_numeric(values: pd.Series) -> bool:
    """Whether the values are numbers, and not text or booleans."""
    kinds = ("integer", "floating", "mixed-integer-float")
    return pd.api.types.infer_dtype(values) in kinds


def _places(values: pd.Series) -> int:
    """Enough for three digits of the column's largest number, or for all of a temperature."""
    known = values.dropna().astype(float)
    for exact in (0, 1):
        if (known == known.round(exact)).all():
            return exact
    largest = known.abs().max()
    limits = ((1000, 0), (10, 1), (0.1, 2), (0.01, 3), (0.001, 5))
    return next((places for limit, places in limits if largest >= limit), 6)


def _number_format(name: str, values: pd.Series) -> Callable[[float], str]:
    if name.endswith(tuple(_UNITS)):
        is_change = name.endswith(("_pp", "change_pct")) and not _UNSIGNED.search(name)
        return lambda value: decimal(value, 1, signed=is_change)
    if _P_VALUE.fullmatch(name):
        return p_value
    places = 2 if name in ("rho", "r", "h", "t", "z") else _places(values)
    return lambda value: decimal(value, places)


def column_text(name: str, values: pd.Series) -> list[str]:
    """A column's cells, rounded as its name calls for."""
    show: Callable[[Any], str] = str
    if pd.api.types.infer_dtype(values) == "boolean":
        show = {True: "yes", False: "no"}.__getitem__
    elif is_numeric(values):
        show = _number_format(name, values)
    missing = values.isna()
    return [BLANK if gap else show(value) for value, gap in zip(values, missing, strict=True)]


@dataclass(frozen=True)
class Column:
    """One column of a table, as text."""

    header: str
    cells: list[str]
    numeric: bool


@dataclass(frozen=True)
class Grid:
    """A table as text, ready for any format."""

    columns: list[Column]
    omitted: int = 0  # rows of the table that the layout left out

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def hidden_rows(self) -> int:
        """How many rows only the CSV file has."""
        return self.omitted + max(len(self) - MAX_ROWS, 0)

    @property
    def rows(self) -> list[list[tuple[Column, str]]]:
        """The rows that are shown, with each cell beside its column."""
        shown = range(min(len(self), MAX_ROWS))
        return [[(column, column.cells[row]) for column in self.columns] for row in shown]


Layout = Callable[[pd.DataFrame], Grid]


def plain(table: pd.DataFrame) -> Grid:
    """Every column that has a value, with each interval's two ends in one cell."""
    remaining = {str(name): values for name, values in table.items()}
    columns = []
    while remaining:
        name = next(iter(remaining))
        values = remaining.pop(name)
        upper = re.sub(r"(^|_)low(_|$)", r"\1high\2", name)
        if (values.isna() | values.isin([""])).all():
            continue
        if upper in remaining:
            columns.append(_interval_column(name, values, remaining.pop(upper)))
        else:
            columns.append(Column(header(name), column_text(name, values), is_numeric(values)))
    return Grid(columns)


def _interval_column(name: str, low: pd.Series, high: pd.Series) -> Column:
    if name.endswith("_pp"):
        return Column("95% interval", list(map(interval, low, high)), numeric=True)
    texts = column_text(name, pd.concat([low, high]))  # together, to be rounded alike
    ends = zip(texts[: len(low)], texts[len(low) :], strict=True)
    cells = [BLANK if BLANK in pair else " to ".join(pair) for pair in ends]
    return Column("95% interval", cells, numeric=True)


def as_scores(grid: Grid) -> Grid:
    """For graded replies, whose mean grade or share of wins is no accuracy."""
    accuracy, score = header("accuracy_pct"), header("score_pct")
    columns = [replace(c, header=score) if c.header == accuracy else c for c in grid.columns]
    return replace(grid, columns=columns)


def without(*names: str) -> Layout:
    """Leaves these columns to the CSV file."""
    return lambda table: plain(table.drop(columns=list(names), errors="ignore"))


def only(*names: str) -> Layout:
    """Those of these columns that the table has. The CSV file has the rest."""
    return lambda table: plain(table[[name for name in names if name in table]])


def first_rows(count: int, group: str, layout: Layout = plain) -> Layout:
    """Only so many rows for each value of the column `group`."""

    def limited(table: pd.DataFrame) -> Grid:
        first = table.groupby(group).head(count)
        return Grid(layout(first).columns, omitted=len(table) - len(first))

    return limited


def crossed(rows: list[str], across: str, value: str, aside: str) -> Layout:
    """A column for each value of `across`, whose cells read "value (aside)"."""

    def layout(table: pd.DataFrame) -> Grid:
        values, asides = (column_text(name, table[name]) for name in (value, aside))
        keys = zip(*(table[name] for name in rows), strict=True)
        cells: dict[str, dict[tuple[object, ...], str]] = {}
        for key, name, main, beside in zip(keys, table[across], values, asides, strict=True):
            cells.setdefault(str(name), {})[key] = main if beside == BLANK else f"{main} ({beside})"
        labels = table[rows].drop_duplicates()
        order = list(labels.itertuples(index=False, name=None))
        columns = [
            Column(name, [found.get(key, BLANK) for key in order], numeric=True)
            for name, found in cells.items()
        ]
        return Grid(plain(labels).columns + columns)

    return layout
