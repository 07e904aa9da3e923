"""The cells of a table file as text."""

import json
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from wordtrial.analysis.loading.notes import file_name
from wordtrial.analysis.loading.sources import read_bytes
from wordtrial.analysis.loading.spreadsheet import unguard
from wordtrial.errors import InputError
from wordtrial.tables import Table, read_table


def read_cells(location: str, expected: Collection[str]) -> pd.DataFrame:
    """Every cell as text, "" if blank, by row number and header key."""
    is_remote = "://" in location
    table = _remote_table(location, expected) if is_remote else read_table(Path(location), expected)
    index = pd.Index([row.number for row in table.rows], dtype="int64")
    columns = {}
    for name in table.columns:
        cells = pd.Series([_text(row.cells.get(name)) for row in table.rows], index, dtype="str")
        is_guarded = table.delimiter and cells.str.startswith("'").any()
        columns[name] = cells.map(unguard) if is_guarded else cells
    return pd.DataFrame(columns)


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
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)
