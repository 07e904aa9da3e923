"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wordtrial.errors import InputError, unknown
from wordtrial.tables.table import Grid, find_header, is_blank

UNPACKED_PER_PACKED = 5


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
