"""Opening a table by its file's ending: CSV and its kin, Excel, JSON, YAML or Parquet."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from wordtrial.errors import InputError, unknown
from wordtrial.files import parse_json_values, parse_yaml, read_bytes, read_decoded, unfenced
from wordtrial.tables.table import (
    HEADER_SEARCH_ROWS,
    Grid,
    Table,
    find_header,
    header_key,
    is_blank,
    table_of_grid,
    table_of_records,
)

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON = (".json", ".jsonl", ".ndjson")
YAML = (".yaml", ".yml")
WORKBOOK = (".xlsx", ".xlsm")
PARQUET = (".parquet",)

DELIMITERS = ",;\t|"
MAX_CELL_CHARACTERS = 2**31 - 1

UNPACKED_PER_PACKED = 5


def read_table(
    path: Path,
    expected: Collection[str],
    *,
    sheet: str | None = None,
    may_lack_header: bool = False,
    max_megabytes: int = 2000,
    encoding: str | None = None,
) -> Table:
    """The table in a CSV, TSV, JSON, JSONL, YAML, Excel or Parquet file.

    Numbers stay text, as typed, except in Parquet.

    Args:
        path: The file.
        expected: Headers that it may have. They show which row is the header.
        sheet: The sheet of a workbook, needed where several hold such a table.
        may_lack_header: Whether the first row is data if it does not look like a header.
        max_megabytes: A larger file is refused unread.
        encoding: Of a text file. By default it is detected.
    """
    source, ending = str(path), path.suffix.lower()
    keys = {header_key(name) for name in expected}
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if ending not in (endings := DELIMITED + JSON + YAML + WORKBOOK + PARQUET):
        raise InputError(f"{path} is of no known type. Save it as one of: {', '.join(endings)}.")
    if path.stat().st_size > max_megabytes * 1e6:
        raise InputError(f"{path} is larger than the limit of {max_megabytes} MB. Split it.")
    if sheet and ending not in WORKBOOK:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}.")
    if encoding and ending in WORKBOOK + PARQUET:
        raise InputError(f"{path} is not a text file, so `encoding` does not apply to it.")

    if ending in WORKBOOK + PARQUET:
        read_bytes(path)  # their libraries open the file themselves, and this records its hash
    if ending in PARQUET:
        return _parquet_table(path)
    if ending in WORKBOOK:
        grid = sheet_grid(path, keys, sheet, max_megabytes)
        return table_of_grid(source, grid, keys, may_lack_header=may_lack_header)
    text, encoding = read_decoded(path, encoding)
    text = unfenced(text.rstrip("\x1a"))
    if ending in JSON + YAML:
        values = parse_json_values(text, path) if ending in JSON else [(1, parse_yaml(text, path))]
        return replace(_table_of_values(source, values, keys), encoding=encoding)
    grid, delimiter = delimited_grid(source, text, keys)
    table = table_of_grid(source, grid, keys, may_lack_header=may_lack_header, delimiter=delimiter)
    return replace(table, encoding=encoding)


def _table_of_values(source: str, values: list[tuple[int, Any]], keys: Collection[str]) -> Table:
    """The records, numbered by line in JSONL and by place in a list."""
    if len(values) == 1 and (listed := _only_list(values[0][1], keys)) is not None:
        preamble = values[0][1] if isinstance(values[0][1], dict) else {}
        return replace(table_of_records(source, enumerate(listed, 1)), preamble=preamble)
    return table_of_records(source, values)


def _only_list(value: object, expected: Collection[str]) -> list[object] | None:
    """A list, the one list of objects in a wrapper such as {"items": [...]}, or objects by id."""
    if isinstance(value, dict) and sum(header_key(name) in expected for name in value) < 2:
        shapes = {frozenset(v) if isinstance(v, dict) else None for v in value.values()}
        if len(value) > 1 and len(shapes) == 1 and None not in shapes:
            return list(value.values())
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        return lists[0] if len(lists) == 1 else None
    return value if isinstance(value, list) else None


def _parquet_table(path: Path) -> Table:
    import pyarrow
    from pyarrow import parquet

    try:
        records = parquet.read_table(path).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error
    return table_of_records(str(path), enumerate(records, 1))


def delimited_grid(source: str, text: str, expected: Collection[str]) -> tuple[Grid, str]:
    """The cells, and the delimiter that parts them."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    delimiter = max(DELIMITERS, key=lambda candidate: _fit(text, candidate, expected))
    try:
        return _parse(source, text, delimiter), delimiter
    except InputError:
        if delimiter == "\t":  # many TSV writers treat a quote as any other character
            return _parse(source, text, delimiter, quoting=csv.QUOTE_NONE), delimiter
        # A space after a closing quote does no harm. Any other stray quote may swallow rows.
        tidied = re.sub(rf'" +(?=[{re.escape(delimiter)}\n]|\Z)', '"', text)
        return _parse(source, tidied, delimiter), delimiter


def _fit(text: str, delimiter: str, expected: Collection[str]) -> tuple[int, int]:
    """The headers that a delimiter reveals, and then how many top rows it cuts alike."""
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    top = [cells for cells in islice(filter(any, rows), HEADER_SEARCH_ROWS) if len(cells) > 1]
    headers, _ = find_header(list(enumerate(top)), expected)
    return headers if headers > 1 else 0, max(Counter(map(len, top)).values(), default=0)


def _parse(source: str, text: str, delimiter: str, **dialect: Any) -> Grid:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True, **dialect
    )
    grid: list[tuple[int, list[str]]] = []
    try:
        for cells in reader:
            grid.append((len(grid) + 1, cells))
    except csv.Error as error:
        raise InputError(
            f"{source}, row {len(grid) + 1}: a quotation mark is not closed, or stands inside a "
            'quoted cell without being doubled ("").'
        ) from error
    return grid


def sheet_grid(
    path: Path, expected: Collection[str], sheet: str | None, max_megabytes: int
) -> Grid:
    """The cells of the named sheet, or of the only one with the expected headers."""
    grids = _grids(path, max_megabytes)
    if sheet is not None:
        if sheet not in grids:
            raise unknown(f"sheet of {path}", sheet, grids)
        return grids[sheet]
    filled = [name for name, grid in grids.items() if grid]
    fitting = [name for name in filled if find_header(grids[name], expected)[0] > 1] or filled
    if len(fitting) > 1:
        raise InputError(f"{path} has several sheets. Pick one with `split`: {', '.join(fitting)}.")
    return grids[fitting[0]] if fitting else []


def _grids(path: Path, max_megabytes: int) -> dict[str, Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > UNPACKED_PER_PACKED * max_megabytes * 1e6:
            raise InputError(f"{path} unpacks to far more than the limit of {max_megabytes} MB.")
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {sheet.title: _grid(sheet) for sheet in workbook.worksheets}
    except InputError:
        raise
    except Exception as error:  # its failures share no base class
        raise InputError(f"{path} is not a readable workbook. Save it again as .xlsx.") from error


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # some writers state too small a range
    rows = [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    width = max(map(len, rows), default=0)
    return [
        (number, cells + [None] * (width - len(cells)))
        for number, cells in enumerate(rows, 1)
        if not all(map(is_blank, cells))
    ]


def _shown(cell: Any) -> object:
    """A number as the sheet shows it. A date stays a date: Excel may have made it from "1/2"."""
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if "%" in cell.number_format:
        return f"{value * 100:.12g}%"
    if re.fullmatch("00+", cell.number_format):
        return f"{value:0{len(cell.number_format)}.0f}"
    return f"{value:.15g}"
