"""Headers and rounding for people. The CSV files keep the names and digits for programs."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

BLANK = "–"
_HEADERS = {
    "accuracy_answered": "Accuracy when answered",
    "change_words": "Change in words",
    "reference_words": "Baseline's words",
    "a": "A",
    "b": "B",
    "condition": "Arm",
    "delta": "Difference",
    "h": "Cohen's h",
    "band": "Size",
    "log_odds": "Log odds ratio",
    "model_a": "Model A",
    "model_b": "Model B",
    "p_adjusted": "Adjusted p",
    "rho": "Spearman ρ",
    "trials_a": "Trials of A",
    "trials_b": "Trials of B",
}
_WORDS = {"f": "F", "sd": "SD", "se": "SE", "chi2": "χ²"}
_WORDS |= {"germanic": "Germanic", "latinate": "Latinate"}
_SYMBOLS = {"d", "df", "n", "p", "q", "r", "t", "z"}
_UNITS = {"_pp": " (pp)", "_pct": " (%)"}
_P_VALUE = re.compile(r"[pq](_.+)?|.+_[pq]")
_UNSIGNED = re.compile(r"(^|_)(sd|se|margin|fragility)_")


def natural(name: str) -> tuple[list[str | int], str]:
    """A key by which rule_2 sorts before rule_10, whatever the case of their letters."""
    pieces = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def natural_ranks(names: pd.Series) -> pd.Series:
    """`natural` as a key for `sort_values`."""
    return names.map({name: rank for rank, name in enumerate(sorted(set(names), key=natural))})


def header(name: str) -> str:
    for suffix, unit in _UNITS.items():
        if name.endswith(suffix):
            return header(name.removesuffix(suffix)) + unit
    if name in _HEADERS:
        return _HEADERS[name]
    words = [_WORDS.get(word, word) for word in name.split("_")]
    if words[0] not in _SYMBOLS and words[0].isascii():
        words[0] = words[0][:1].upper() + words[0][1:]
    return " ".join(words)


def decimal(value: float, places: int, *, signed: bool = False) -> str:
    """With a true minus sign, and no sign on a zero."""
    if pd.isna(value):
        return BLANK
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def points(value: float) -> str:
    return decimal(value, 1, signed=True)


def interval(low: float, high: float) -> str:
    if pd.isna(low) or pd.isna(high):
        return BLANK
    # An end near zero gets another digit, since it matters which side it is on.
    ends = (decimal(end, 2 if 0.005 <= abs(end) < 0.05 else 1, signed=True) for end in (low, high))
    return " to ".join(ends)


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    # Rounded to three places, a significant 0.0496 would read as 0.050.
    return decimal(p, 4 if 0.0495 <= p < 0.05 else 3)


def is_numeric(values: pd.Series) -> bool:
    kinds = ("integer", "floating", "mixed-integer-float")
    return pd.api.types.infer_dtype(values) in kinds


def _places(values: pd.Series) -> int:
    """Enough for three digits of the column's largest number, or for all of a temperature."""
    known = values.dropna().astype(float)
    for exact in (0, 1):
        if (known == known.round(exact)).all():
            return exact
    largest = known.abs().max()
    limits = ((1000, 0), (10, 1), (0.1, 2), (0.01, 3), (0.001, 5))
    return next((places for limit, places in limits if largest >= limit), 6)


def _number_format(name: str, values: pd.Series) -> Callable[[float], str]:
    if name.endswith(tuple(_UNITS)):
        is_change = name.endswith(("_pp", "change_pct")) and not _UNSIGNED.search(name)
        return lambda value: decimal(value, 1, signed=is_change)
    if _P_VALUE.fullmatch(name):
        return p_value
    places = 2 if name in ("rho", "r", "h", "t", "z") else _places(values)
    return lambda value: decimal(value, places)


def column_text(name: str, values: pd.Series) -> list[str]:
    """A column's cells, rounded as its name calls for."""
    show: Callable[[Any], str] = str
    if pd.api.types.infer_dtype(values) == "boolean":
        show = {True: "yes", False: "no"}.__getitem__
    elif is_numeric(values):
        show = _number_format(name, values)
    missing = values.isna()
    return [BLANK if gap else show(value) for value, gap in zip(values, missing, strict=True)]
