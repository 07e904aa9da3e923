"""A blind sheet of replies for people to label, and reading it back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from wordtrial.analysis.grading.labels import is_swapped, to_label
from wordtrial.analysis.loading.cells import FLAGS
from wordtrial.analysis.loading.replies import stored_samples
from wordtrial.analysis.loading.saved import guarded
from wordtrial.errors import InputError, printable
from wordtrial.language.reasoning import visible_text
from wordtrial.records import ATTEMPTS_KEY, BRIEF_KEY, content_hash
from wordtrial.tables import read_table

_HALF = dict.fromkeys(["0.5", "0,5"], 0.5)
_GRADES = FLAGS | _HALF | {"1": 1.0, "0": 0.0, "right": 1.0, "p": 0.5, "partial": 0.5}
_WINNERS = {"a": 1.0, "b": 0.0, "tie": 0.5}
_ASKS = {
    "reference": "Is the reply right? C, P (partly) or I",
    "rubric": "Does it meet the criterion? C, P (partly) or I",
    "checks": "Does it meet the criterion? C, P (partly) or I",
    "pairwise": "Which is better? A, B or TIE",
}
_COLUMNS = ["id", "question", "reference", "reply", "reply_a", "reply_b", "criterion", "ask"]


def _labellable(trials: pd.DataFrame) -> pd.DataFrame:
    table = to_label(trials)
    if table.empty:
        raise InputError("No reply there was graded by a model, so there is nothing to label.")
    return table


def blind_sheet(trials: pd.DataFrame, count: int) -> pd.DataFrame:
    """`count` random replies, as evenly from each arm as can be, in an order that hides the arm.

    A larger count keeps a smaller one's replies, and those that have a label are left out.
    """
    table = _labellable(trials)
    table = table.assign(draw=[content_hash(min(rows)) for rows in table["rows"]])
    table = table.sort_values("draw")
    table = table.assign(turn=table.groupby("condition").cumcount()).sort_values(["turn", "draw"])
    table = table[table["human_score"].isna()] if "human_score" in table else table
    if table.empty:
        raise InputError("Every graded reply has a label.")
    chosen: list[Any] = table.head(count).to_dict("records")
    chosen.sort(key=lambda trial: content_hash(trial["draw"]))
    rows = [row for trial in chosen for row in _rows(trial, trials)]
    return pd.DataFrame(rows, columns=_COLUMNS).dropna(axis=1, how="all").assign(label="")


def _rows(trial: dict[str, Any], trials: pd.DataFrame) -> Iterator[dict[str, str | None]]:
    brief, reply = _stored(trial)
    for name, criterion in trial["rows"].items():
        row = {"id": name, "question": brief["question"], "reference": brief["reference"] or None}
        row |= {"criterion": criterion or None, "ask": _ASKS[trial["grade"]]}
        if trial["grade"] != "pairwise":
            yield row | {"reply": reply}
            continue
        same = {key: trial[key] for key in ("model", "task", "item", "trial")}
        same |= {"condition": trial["rival"], "stage": "main"}
        met = trials[(trials[list(same)] == pd.Series(same)).all(axis=1)]
        rivals = [_stored(one)[1] for one in met.to_dict("records")]
        rival = next((text for text in rivals if content_hash(text) == trial["rival_hash"]), None)
        if rival is None:
            raise InputError("The baseline's replies have changed. Run the study again first.")
        a, b = (rival, reply) if is_swapped(name) else (reply, rival)
        yield row | {"reply_a": a, "reply_b": b, "criterion": "\n".join(brief["criteria"]) or None}


def _stored(trial: Any) -> tuple[Any, str]:
    """The trial's `Brief`, and its reply as the grader saw it."""
    ((_, sample),) = stored_samples(pd.DataFrame([trial]))
    return sample.metadata[BRIEF_KEY], visible_text(sample.store[ATTEMPTS_KEY][0]["text"]).strip()


def write_sheet(sheet: pd.DataFrame, path: Path) -> None:
    """Save the sheet as CSV. It never overwrites a file, which may hold labels."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"The sheet is a CSV file, so name it {path.stem}.csv.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold labels. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = guarded(sheet.map(printable, na_action="ignore")).to_csv(index=False)
    path.write_text(text, encoding="utf-8-sig")  # or Excel misreads accents


def read_sheet(path: Path, trials: pd.DataFrame) -> dict[str, float]:
    """The labels that are filled in, by id. Rows may be sorted or removed, and columns added."""
    sheet, table = read_table(path, ["id", "label", *_COLUMNS]), _labellable(trials)
    if not {"id", "label"} <= set(sheet.columns):
        raise InputError(f"{path} needs the columns `id` and `label` that it was exported with.")
    grades = {row: g for rows, g in zip(table["rows"], table["grade"], strict=True) for row in rows}
    labels: dict[str, float] = {}
    for row in (row for row in sheet.rows if "label" in row.cells):
        name, typed = str(row.cells.get("id", "")).strip(), str(row.cells["label"]).strip()
        if name not in grades:
            raise sheet.fault(
                row, f"no graded reply here has the id {name!r}. Was it edited since?"
            )
        value = (_WINNERS if grades[name] == "pairwise" else _GRADES).get(typed.lower())
        if value is None:
            raise sheet.fault(row, f"{typed!r} is no label. {_ASKS[grades[name]]}.")
        if labels.setdefault(name, value) != value:
            raise sheet.fault(row, f"an earlier row gives {name} another label.")
    if not labels:
        raise InputError(f"{path} has nothing in its column `label`.")
    return labels
