"""What a report saves and `load` reads back: spreadsheet-safe text, and the arms' records."""

import json
import re
from collections.abc import Iterable

import pandas as pd
from pydantic import BaseModel

from wordtrial.analysis.arm import ResolvedArm
from wordtrial.analysis.loading.notes import note_adjustment
from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.store.folder import Location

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


TRIALS_FILE, ARMS_FILE = "trials.csv", "arms.json"
ARMS_FORMAT = 1


class _SavedArms(BaseModel):
    format: int
    arms: list[ResolvedArm]


def as_json(arms: Iterable[ResolvedArm]) -> str:
    """The text of `arms.json`."""
    # Python's own encoder, since pydantic's refuses a text with half of a surrogate pair.
    return json.dumps(_SavedArms(format=ARMS_FORMAT, arms=list(arms)).model_dump(), indent=1) + "\n"


def read_saved_arms(tables: Iterable[str]) -> dict[str, ResolvedArm]:
    """By name, the arms that are saved beside these tables."""
    arms: dict[str, ResolvedArm] = {}
    for table in map(Location.of, tables):
        path = Location(table.url.removesuffix(TRIALS_FILE) + ARMS_FILE)
        if table.name != TRIALS_FILE or not path.exists():
            continue
        try:
            content = json.loads(path.read())
            if isinstance(content, dict) and "arms" in content:
                check_format(content.get("format"), ARMS_FORMAT, str(path))
            arms |= {arm.name: arm for arm in _SavedArms.model_validate(content).arms}
        except InputError:
            raise
        except ValueError:
            note_adjustment(f"{path} was left out: it is damaged, or no report wrote it.")
    return arms
