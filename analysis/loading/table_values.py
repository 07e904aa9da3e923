"""Reading a column of text as yes or no, numbers or times."""

import numpy as np
import pandas as pd

from wordtrial.analysis.loading.columns import Kind

YES = ("true", "t", "yes", "y", "correct", "c", "pass", "wahr", "vrai")
NO = ("false", "f", "no", "n", "incorrect", "i", "fail", "wrong", "falsch", "faux")
FLAGS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
BLANKS = ("", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "nat", "-")
_BY_POINTS = r"-?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"
_IN_THOUSANDS = r"[1-9]\d{0,2}(?:[,. '’]\d{3})+"
_BY_COMMA = r"-?[1-9]\d{0,2},\d{3}"


def has_decimal_comma(cells: pd.Series) -> bool:
    """Whether a number such as 0,7 shows that the comma is this table's decimal mark."""
    spellings = pd.Series(cells.unique(), dtype="str").str.strip()
    return bool(
        (spellings.str.fullmatch(r"-?[\d.]+,\d+") & ~spellings.str.fullmatch(_BY_COMMA)).any()
    )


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
