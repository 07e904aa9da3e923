"""People's labels: the names that tie a sheet's rows to trials, and the file that keeps them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean
from typing import Any

import pandas as pd
from pydantic import BaseModel

from wordtrial.files import restored
from wordtrial.records import content_hash
from wordtrial.store.folder import LABELS, Location

FORMAT = 1
_IDENTITY = [
    *("model", "task", "item", "item_hash", "condition", "translator", "trial"),
    *("grade", "reply_hash", "rival_hash"),
]
_OF_CRITERIA = ["criterion_scores", "if_criteria_met"]


class _Stored(BaseModel):
    format: int = FORMAT
    labels: dict[str, float]  # by row of a sheet. In a pair, the score of reply A


def read_labels(folders: Iterable[Location]) -> dict[str, float]:
    """The labels that these folders store, by the id of a sheet's row."""
    labels: dict[str, float] = {}
    for file in (folder / LABELS for folder in folders):
        if file.exists():
            labels |= restored(_Stored, file.read(), FORMAT, file).labels
    return labels


def write_labels(folder: Location, labels: Mapping[str, float]) -> None:
    """Replace the folder's labels."""
    (folder / LABELS).write(_Stored(labels=dict(labels)).model_dump_json(indent=1).encode())


def to_label(trials: pd.DataFrame) -> pd.DataFrame:
    """The graded trials that a person can label, with `rows`: each one's ids, and their criteria.

    An id gives nothing away, and changes with the reply and the criterion but not the grader.
    """
    table = trials.reindex(columns=[*dict.fromkeys([*trials, *_IDENTITY, *_OF_CRITERIA])])
    is_baseline = (table["grade"] == "pairwise") & table["rival_hash"].isna()
    table = table[table["grade"].notna() & ~is_baseline & (table["stage"] == "main")]
    table = table[(table["grade"] != "checks") | table["if_criteria_met"].notna()]
    names = table[_IDENTITY].astype("str").fillna("").to_numpy().tolist()
    rows = map(_sheet_rows, names, table["criterion_scores"])
    return table.assign(rows=pd.Series(list(rows), table.index, dtype=object))


def _sheet_rows(name: list[str], scores: Any) -> dict[str, str]:
    criteria = json.loads(scores) if isinstance(scores, str) else [""]
    return {f"r{content_hash(name, criterion)}": criterion for criterion in criteria}


def is_swapped(row: str) -> bool:
    """Whether a pair's row shows the baseline's reply as A."""
    return int(row[-1], 16) % 2 == 1


def with_labels(
    trials: pd.DataFrame, labels: Mapping[str, float]
) -> tuple[pd.DataFrame, list[str]]:
    """With `human_score` for each labelled trial, and a note of what the labels do not cover.

    The grader's score stands for an unlabelled criterion, or adding one would void every label.
    """
    if not labels:
        return trials, []
    table = to_label(trials)
    table = table[table["rows"].map(lambda rows: any(row in labels for row in rows)).astype(bool)]

    def score(rows: dict[str, str], grade: str, graded: Any) -> float:
        found = {
            row: labels[row] if row in labels else json.loads(graded)[criterion]
            for row, criterion in rows.items()
        }
        if grade == "checks":  # each criterion is a check that has to pass
            return float(min(found.values()) == 1)
        return fmean(
            1 - v if grade == "pairwise" and is_swapped(r) else v for r, v in found.items()
        )

    scores = map(score, table["rows"], table["grade"], table["criterion_scores"])
    human = pd.Series(list(scores), table.index, "float64")
    human *= table["if_criteria_met"].astype("float64").fillna(1)
    return trials.assign(human_score=human), list(_gaps(list(table["rows"]), labels))


def _gaps(labelled: list[dict[str, str]], labels: Mapping[str, float]) -> Iterator[str]:
    if lost := len(labels.keys() - {row for rows in labelled for row in rows}):
        yield (
            f"{lost:,} of the {len(labels):,} labels are not used, since their reply or criterion "
            "is no longer in the study. `wordtrial label` exports a new sample."
        )
    if partial := sum(not rows.keys() <= labels.keys() for rows in labelled):
        yield (
            f"{partial:,} of the {len(labelled):,} labelled replies lack a label for some "
            "criterion, on which the grader is taken to be right."
        )
