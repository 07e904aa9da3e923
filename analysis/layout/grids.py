"""An analysis's table as a page shows it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from wordtrial.analysis.layout.cells import BLANK, column_text, header, interval, is_numeric

MAX_ROWS = 300  # the CSV file has the rest


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    numeric: bool


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    omitted: int = 0  # rows of the table that the layout left out

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def hidden_rows(self) -> int:
        return self.omitted + max(len(self) - MAX_ROWS, 0)

    @property
    def rows(self) -> list[list[tuple[Column, str]]]:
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
