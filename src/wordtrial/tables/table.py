"""A table, and how one is found in a grid of cells or a list of records."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from wordtrial.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

HEADER_SEARCH_ROWS = 30
_PROMPTFOO_COLUMN = re.compile(
    r"__(?:expected|description|metadata|metric|threshold|config|prefix|suffix|providerOutput)(?!.*__$)",
    re.IGNORECASE,
)

Grid = Sequence[tuple[int, Sequence[Any]]]  # each row's number in the file, and its cells


class Row(NamedTuple):
    """One row of a table."""

    number: int  # as the user's editor counts
    cells: dict[str, Any]  # by header key; a blank cell is absent


@dataclass(frozen=True)
class Table:
    """The rows of a file, and how it was read."""

    source: str
    columns: list[str]  # header keys in order; a column without a header goes by its number
    rows: list[Row]
    delimiter: str = ""
    encoding: str = ""  # of a text file
    preamble: Mapping[str, Any] = field(default_factory=dict)  # what JSON holds beside the rows
    headers: Mapping[str, str] = field(default_factory=dict)  # by header key, as typed

    def fault(self, row: Row, cause: str) -> InputError:
        """The error for a row, which names the file and the row's number."""
        return InputError(f"{self.source}, row {row.number}: {cause}")


def header_key(header: object) -> str:
    """A header without its letter case, spacing and decoration."""
    if found := _PROMPTFOO_COLUMN.match(typed := str(header).strip()):
        # It keeps its underscores, so that __expected is not taken for a column `expected`.
        return found[0].lower() + typed[found.end() :]
    text = unicodedata.normalize("NFKC", str(header)).casefold()
    return re.sub(r"[\W_]+", "_", text).strip("_")


def is_blank(cell: object) -> bool:
    """Whether a cell is missing, or holds only spaces."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def find_header(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    """How many expected headers the best of the top rows holds, and that row's place."""
    scores = [
        len({header_key(cell) for cell in cells}.intersection(expected))
        for _, cells in grid[:HEADER_SEARCH_ROWS]
    ]
    best = max(scores, default=0)
    return best, scores.index(best) if scores else 0


def table_of_grid(
    source: str,
    grid: Grid,
    expected: Collection[str],
    *,
    may_lack_header: bool,
    delimiter: str = "",
) -> Table:
    """The table below the header row. Titles above it and empty rows are passed over."""
    grid = [(number, cells) for number, cells in grid if not all(map(is_blank, cells))]
    if not grid:
        raise InputError(f"{source} is empty.")
    found, place = find_header(grid, expected)
    if may_lack_header and (found < 2 or any(len(cells) > 1 for _, cells in grid[:place])):
        header: Sequence[Any] = [""] * Counter(len(cells) for _, cells in grid).most_common(1)[0][0]
    else:
        header, grid = grid[place][1], grid[place + 1 :]
    columns = [header_key(cell or "") or str(number) for number, cell in enumerate(header, 1)]
    for name, count in Counter(columns).items():
        if count > 1 and name in expected:
            raise InputError(f"{source} has {count} columns named {name!r}. Keep one.")

    typed = {key: str(cell or key).strip() for key, cell in zip(columns, header, strict=True)}
    table = Table(source, columns, [], delimiter, headers=typed)
    for number, cells in grid:
        row = Row(number, {k: v for k, v in zip(columns, cells, strict=False) if not is_blank(v)})
        if not all(map(is_blank, cells[len(columns) :])):
            cause = f"it has {len(cells)} cells, but the table has {len(columns)} columns."
            raise table.fault(row, f"{cause} Put quotes around a cell that holds {delimiter!r}.")
        if cells != header:  # joined exports repeat it
            table.rows.append(row)
    return table


def table_of_records(source: str, records: Iterable[tuple[int, object]]) -> Table:
    """The table of numbered JSON-like objects."""
    rows = []
    keys: dict[str, str] = {}
    for number, record in records:
        if not isinstance(record, Mapping):
            raise InputError(f"{source}, row {number}: expected an object with named fields.")
        keys.update((name, header_key(name)) for name in record if name not in keys)
        if len({keys[name] for name in record}) < len(record):
            raise InputError(f"{source}, row {number}: two fields differ only in case or spacing.")
        if cells := {keys[name]: cell for name, cell in record.items() if not is_blank(cell)}:
            rows.append(Row(number, cells))
    typed = {key: str(name) for name, key in keys.items()}
    return Table(source, list(typed), rows, headers=typed)


def with_index_as_columns(
    frame: "pd.DataFrame", source: str, key: Callable[[str], str] = header_key
) -> "pd.DataFrame":
    """A DataFrame whose named index has become columns. Refuses two headers with the same `key`."""
    # `set_index(drop=False)` leaves a level among the columns too.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    for name, count in Counter(key(str(one)) or str(one) for one in frame.columns).items():
        if count > 1:
            raise InputError(f"{source} has {count} columns named {name!r}. Keep one.")
    return frame
