"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

from wordtrial.errors import InputError
from wordtrial.tables.table import HEADER_SEARCH_ROWS, Grid, find_header

DELIMITERS = ",;\t|"
MAX_CELL_CHARACTERS = 2**31 - 1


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
