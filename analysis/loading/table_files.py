"""The cells of a table file as text, however it was saved."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import PurePosixPath

import pandas as pd

from wordtrial.analysis.loading.notes import some
from wordtrial.analysis.loading.spreadsheet import unguard
from wordtrial.errors import InputError
from wordtrial.files import decode

DELIMITERS = ",;\t|"
TITLE_LINES = 30  # how far down the header may be
CHUNK = 20_000  # rows held as Python objects at once
Row = tuple[int, list[str]]  # a line number and its cells


def header_key(name: str) -> str:
    """A header without the differences that people do not mean: case, spaces, hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def read_cells(location: str, data: bytes, expected: Collection[str]) -> pd.DataFrame:
    """Every cell as text, "" if blank, indexed by line or row number.

    The header is the row that holds most of the `expected` names.
    """
    suffix = PurePosixPath(location).suffix.lower()
    keys = set(map(header_key, expected))
    try:
        if suffix == ".parquet":
            return _parquet(data)
        if suffix == ".xlsx":
            return _under_header(location, _sheet_rows(data), keys)
        text = decode(data)
        if suffix in (".json", ".jsonl", ".ndjson"):
            return _json(location, text)
        delimiter = max(DELIMITERS, key=lambda one: _best_match(text, one, keys))
        return _under_header(location, _csv_rows(text, delimiter, location), keys)
    except InputError:
        raise
    except Exception as error:  # each format's reader has errors of its own
        raise InputError(f"{location} cannot be read as a {suffix} table: {error}") from error


def _text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)


def _parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(io.BytesIO(data))
    columns = {
        name: pd.array(list(map(_text, table[name].to_pylist())), dtype="str")
        for name in table.column_names
        if not name.startswith("__index_level_")
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(table) + 1, name="row"))


def _json(location: str, text: str) -> pd.DataFrame:
    records = {}
    is_list = text.lstrip().startswith("[")
    for number, entry in enumerate(json.loads(text) if is_list else text.split("\n"), 1):
        if not is_list and not entry.strip():
            continue
        place = f"{location}, {'row' if is_list else 'line'} {number}"
        try:
            record = entry if is_list else json.loads(entry)
        except json.JSONDecodeError as error:
            raise InputError(f"{place}: not valid JSON: {error.msg}.") from error
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected an object with one trial's values.")
        records[number] = {name: _text(value) for name, value in record.items()}
    index = pd.Index(list(records), name="row" if is_list else "line")
    return pd.DataFrame(list(records.values()), index=index, dtype="str").fillna("")


def _sheet_rows(data: bytes) -> Iterator[Row]:
    from openpyxl import load_workbook

    sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, list(map(_text, cells))


def _csv_rows(text: str, delimiter: str, location: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    # Strict, since a stray quote would otherwise swallow the trials after it. Tab-separated
    # files often have no quoting at all, so a quote in them may be part of the text.
    quoted = delimiter != "\t" or _quotes_are_sound(text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{location}, line {line}: a quote is not closed ({error}).") from error


def _quotes_are_sound(text: str) -> bool:
    try:
        for _ in csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True


def _matches(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(header_key, cells)))


def _best_match(text: str, delimiter: str, keys: set[str]) -> tuple[int, int]:
    lines = text[:100_000].splitlines()[:TITLE_LINES]
    rows = [[cell.strip(' "') for cell in line.split(delimiter)] for line in lines] or [[]]
    return max(_matches(cells, keys) for cells in rows), len(rows[0])


def _under_header(location: str, rows: Iterator[Row], keys: set[str]) -> pd.DataFrame:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, TITLE_LINES))
    if not top:
        raise InputError(f"{location} is empty.")
    header_row = max(top, key=lambda row: _matches(row[1], keys))
    header = header_row[1]
    named = [name for name in header if name.strip()]
    if repeated := sorted({name for name in named if named.count(name) > 1}):
        raise InputError(f"{location} has more than one column named {some(repeated)}.")
    chunks = [_chunk(location, header, top[top.index(header_row) + 1 :])]
    while body := list(islice(filled, CHUNK)):
        chunks.append(_chunk(location, header, body))
    return pd.concat(chunks)


def _chunk(location: str, header: list[str], rows: list[Row]) -> pd.DataFrame:
    width = len(header)
    body = {}
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{location}, line {line} has {len(cells)} cells, but the header has {width}. "
                "Put quotes around text that holds the separator."
            )
        if cells != header:  # files that were joined repeat it
            body[line] = cells[:width] + [""] * (width - len(cells))
    index = pd.Index(list(body), name="line", dtype="int64")
    table = pd.DataFrame(list(body.values()), index=index, columns=header, dtype="str")
    named = [name for name in header if name.strip()]
    return pd.DataFrame({unguard(name): _unguarded(table[name]) for name in named})


def _unguarded(cells: pd.Series) -> pd.Series:
    return cells.map(unguard) if cells.str.startswith("'").any() else cells
