"""Keeping text as text when a CSV is opened in a spreadsheet, and getting it back."""

import re

import pandas as pd

# Text that already has the guard gets one more, so that removing one always restores it.
_FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NEEDS_GUARD = re.compile(_FORMULA)
_GUARDED = re.compile(f"'{_FORMULA}")


def guard(text: str) -> str:
    """The text behind an apostrophe, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if _GUARDED.match(text) else text


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """The table ready for `to_csv`: text and headers guarded, and whole numbers without ".0"."""
    columns = {guard(str(name)): _guarded_column(values) for name, values in table.items()}
    return pd.DataFrame(columns, copy=False)


def _guarded_column(values: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(values):
        known = values.dropna()
        whole = ((known.abs() < 2**53) & (known == known.round())).all()
        return values.astype("Int64") if whole else values
    if values.dtype.kind != "O":
        return values
    if not any(isinstance(cell, str) and _NEEDS_GUARD.match(cell) for cell in values.unique()):
        return values  # most columns repeat a few harmless names
    return values.astype(object).map(lambda cell: guard(cell) if isinstance(cell, str) else cell)
