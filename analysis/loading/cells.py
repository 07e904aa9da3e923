"""A table's cells: read as text, and then as yes or no, numbers or times."""

import json
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordtrial.analysis.loading.columns import Kind
from wordtrial.analysis.loading.notes import file_name
from wordtrial.analysis.loading.saved import unguard
from wordtrial.analysis.loading.sources import read_bytes
from wordtrial.errors import InputError
from wordtrial.records import CHECK_PREFIX, FACTOR_PREFIX, TAG_PREFIX
from wordtrial.tables import Table, header_key, read_table, with_index_as_columns

YES = ("true", "t", "yes", "y", "correct", "c", "pass", "wahr", "vrai")
NO = ("false", "f", "no", "n", "incorrect", "i", "fail", "wrong", "falsch", "faux")
FLAGS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
BLANKS = ("", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "nat", "-")
_BY_POINTS = r"-?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"
_IN_THOUSANDS = r"[1-9]\d{0,2}(?:[,. '’]\d{3})+"
_BY_COMMA = r"-?[1-9]\d{0,2},\d{3}"


class TextCells(NamedTuple):
    """A table before its values are read."""

    source: str
    text: pd.DataFrame  # "" where blank; by row number, and by header key or a name such as tag:x
    headers: dict[str, str]  # by column, as typed


def read_cells(location: str, expected: Collection[str]) -> TextCells:
    """The cells of a file. `expected` are headers that show which row is the header."""
    is_remote = "://" in location
    table = _remote_table(location, expected) if is_remote else read_table(Path(location), expected)
    index = pd.Index([row.number for row in table.rows], dtype="int64")
    columns, headers = {}, {}
    for key in table.columns:
        cells = pd.Series([_text(row.cells.get(key)) for row in table.rows], index, dtype="str")
        is_guarded = table.delimiter and cells.str.startswith("'").any()
        name = _column_name(table.headers.get(key, key)) or key
        columns[name] = cells.map(unguard) if is_guarded else cells
        headers[name] = table.headers.get(key, key)
    return TextCells(location, pd.DataFrame(columns), headers)


def frame_cells(frame: pd.DataFrame) -> TextCells:
    """The cells of a DataFrame, so that it is read by the same rules as a file."""
    frame = with_index_as_columns(frame, "The table", _column_name)
    columns, headers = {}, {}
    for header, values in frame.set_axis(range(1, len(frame) + 1)).items():
        name = _column_name(str(header)) or str(header)
        columns[name] = (
            values.astype(object).map(_text, na_action="ignore").astype("str").fillna("")
        )
        headers[name] = str(header)
    return TextCells("The table", pd.DataFrame(columns), headers)


def _column_name(header: str) -> str:
    prefix, colon, name = header.partition(":")
    if (prefix := prefix.strip().lower() + colon) in (CHECK_PREFIX, TAG_PREFIX, FACTOR_PREFIX):
        return prefix + name.strip()
    return header_key(header)


def _remote_table(location: str, expected: Collection[str]) -> Table:
    with TemporaryDirectory() as folder:
        copy = Path(folder) / file_name(location)
        copy.write_bytes(read_bytes(location))
        try:
            return read_table(copy, expected)
        except InputError as error:
            raise InputError(error.message.replace(str(copy), location)) from error


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)


def has_decimal_comma(cells: pd.Series) -> bool:
    """Whether a number such as 0,7 shows that the comma is this table's decimal mark."""
    spellings = pd.Series(cells.unique(), dtype="str").str.strip()
    return bool(
        (spellings.str.fullmatch(r"-?[\d.]+,\d+") & ~spellings.str.fullmatch(_BY_COMMA)).any()
    )


def as_shares(cells: pd.Series, header: str) -> pd.Series:
    """Scores from 0 to 1, if a percent sign or values of only 0 and 100 show that they are not."""
    positions, spellings = pd.factorize(cells)
    given = pd.Series(spellings, dtype="str").str.strip()
    numbers = _values(given.str.removesuffix("%").str.strip(), "number")
    in_percent = given.str.endswith("%")
    if numbers.max() > 1 and ("%" in header or numbers.dropna().isin([0, 100]).all()):
        in_percent[:] = True
    shares = given.mask(in_percent & numbers.between(0, 100), (numbers / 100).astype("str"))
    return shares.take(positions).set_axis(cells.index)


def parsed(
    cells: pd.Series, kind: Kind, *, points_group: bool = False, counts: bool = False
) -> tuple[pd.Series, pd.Series]:
    """The values, NaN where blank or unreadable, and the cells that were unreadable.

    With `points_group`, 1.200 is twelve hundred. With `counts`, so are 1,200 and 1 200.
    """
    if kind == "text":
        return cells.mask(cells == ""), cells[:0]
    # Few cells differ, so each spelling is read once.
    positions, spellings = pd.factorize(cells)
    tidy = pd.Series(spellings, dtype="str").str.normalize("NFKC").str.strip()
    blank = tidy.str.lower().isin(BLANKS)
    if counts:
        tidy = tidy.mask(tidy.str.fullmatch(_IN_THOUSANDS), tidy.str.replace(r"\D", "", regex=True))
    if points_group and kind == "number":
        tidy = tidy.mask(tidy.str.fullmatch(_BY_POINTS), tidy.str.replace(".", ""))
    values = _values(tidy.mask(blank), kind)
    unreadable = (values.isna() & ~blank).to_numpy()[positions]
    return values.take(positions).set_axis(cells.index), cells[unreadable]


def _values(cells: pd.Series, kind: Kind) -> pd.Series:
    if kind == "time":
        return pd.to_datetime(cells, utc=True, format="ISO8601", errors="coerce")
    # "1,234" could be either kind of comma, so it stays unreadable; "0,7" could not.
    grouped = cells.str.fullmatch(_BY_COMMA)
    cells = cells.mask(~grouped, cells.str.replace(",", "."))
    numbers = pd.to_numeric(cells, errors="coerce").astype("float64")
    if kind == "number":
        return numbers.where(np.isfinite(numbers))
    return numbers.where(numbers.between(0, 1)).fillna(cells.str.lower().map(FLAGS))
