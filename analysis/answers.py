"""What the columns on answers say of each trial, whichever of them a table has."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_TWO_OPTIONS = ({"VALID", "INVALID"}, {"YES", "NO"}, {"TRUE", "FALSE"})
_LETTERS = [chr(code) for code in range(ord("A"), ord("Z") + 1)]


def is_lost(trials: pd.DataFrame) -> pd.Series:
    """Whether the reply was cut off, refused or unread."""
    lost = pd.Series(False, trials.index)
    for column, values in (("cut_off", [1]), ("answered", [0]), ("state", ["cut_off", "refused"])):
        for value in values if column in trials else ():
            lost |= (trials[column] == value).fillna(False).astype(bool)
    return lost


def is_option(answer: str) -> bool:
    """Whether the answer is a capital letter, or one of a pair such as YES and NO."""
    return answer in _LETTERS or any(answer in pair for pair in _TWO_OPTIONS)


def option_counts(trials: pd.DataFrame) -> NDArray[np.float64]:
    """Each trial's number of options, or 0. Where that is not recorded, the task's keys show it."""
    counts = pd.Series(trials.get("options", np.nan), trials.index, dtype="float64")
    if counts.isna().any() and "target" in trials:
        by_task = {}
        for task, rows in trials.reindex(columns=["target", "answer"]).groupby(trials["task"]):
            keys, answers = ({str(one).upper() for one in rows[c].dropna().unique()} for c in rows)
            by_task[task] = _options_seen(keys, answers)
        counts = counts.fillna(trials["task"].map(by_task).astype("float64"))
    return counts.fillna(0).to_numpy("float64")


def _options_seen(keys: set[str], answers: set[str]) -> int:
    if keys and any(keys <= pair for pair in _TWO_OPTIONS):
        return 2
    if not keys or not keys <= set(_LETTERS):
        return 0
    # Beyond the keys, only an unbroken run of letters counts: a stray one is a misread answer.
    options = _LETTERS.index(max(keys)) + 1 if max(keys) <= "J" or len(keys) > 10 else len(keys)
    while options < len(_LETTERS) and _LETTERS[options] in answers:
        options += 1
    return options


def chance_levels(trials: pd.DataFrame) -> NDArray[np.float64]:
    """Each trial's chance of being right by a guess, which is 0 for an open answer or a set."""
    options = option_counts(trials)
    if "kind" in trials:
        options = np.where(trials["kind"].isin(["set"]), 0, options)
    return np.where(options > 1, 1 / np.maximum(options, 1), 0.0)
