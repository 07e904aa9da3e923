"""From logs, study folders and other tools' tables to one table with a row per trial.

`wordtrial.analysis.loading.columns` states the table's columns and types.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from os import PathLike

import pandas as pd

from wordtrial.analysis.design import Design
from wordtrial.analysis.loading.choices import chosen_design, with_choices
from wordtrial.analysis.loading.columns import TRIAL_KEY, typed
from wordtrial.analysis.loading.conflicts import (
    conflicts_in_headers,
    conflicts_in_trials,
    with_distinct_items,
)
from wordtrial.analysis.loading.notes import some
from wordtrial.analysis.loading.replies import read_replies
from wordtrial.analysis.loading.sources import Found, Source, find
from wordtrial.analysis.loading.tables import read_tables, without_repeated_rows
from wordtrial.errors import InputError
from wordtrial.records import ArmRecord, StudyRecord

__all__ = ["Loaded", "load", "read_replies"]


@dataclass(frozen=True, kw_only=True)
class Loaded:
    trials: pd.DataFrame  # validation trials too
    design: Design = field(default_factory=Design)
    left_out: tuple[str, ...] = ()  # a sentence each
    versions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By package, the versions that wrote the logs."""
    models: Mapping[str, str] = field(default_factory=dict)
    """By label, Inspect's name for the model."""
    settings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By label, the generation settings that it ran with."""


def load(
    sources: Source | Iterable[Source],
    *,
    columns: Mapping[str, str] | None = None,
    responses: bool = False,
    baseline: str | None = None,
    margin_pp: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Loaded:
    """The trials in these logs, folders and tables, with their design and what was left out.

    `progress` is called with the steps done and the steps in all.
    """
    found = find([sources] if isinstance(sources, str | PathLike) else sources)
    if not found.logs and not found.tables:
        raise InputError("Name at least one log, folder of logs or trial table.")
    if columns and not found.tables:
        raise InputError("Column names can be mapped only for a trial table, and these are logs.")
    steps, done = len(found.logs) * (3 if responses else 2) + 1, count(1)
    report = progress or (lambda done, steps: None)
    notes: list[str] = []
    conflicts: list[str] = []

    loaded = Loaded(trials=pd.DataFrame())
    if found.logs:
        loaded = _load_logs(found, responses, notes, conflicts, lambda: report(next(done), steps))
    parts = [loaded.trials] if len(loaded.trials) else []
    if found.tables:
        parts.append(read_tables(found.tables, columns or {}, notes))
    if not parts:
        raise InputError(" ".join(["No trials could be read.", *notes]))
    trials = with_distinct_items(typed(pd.concat(parts, ignore_index=True)), conflicts)
    trials = without_repeated_rows(trials, notes).sort_values(list(TRIAL_KEY), ignore_index=True)
    conflicts.extend(conflicts_in_trials(trials))

    chosen = chosen_design(trials, baseline, margin_pp)
    design = replace(
        loaded.design,
        baseline=chosen.baseline,
        margin_pp=chosen.margin_pp,
        conflicts=tuple(dict.fromkeys(conflicts)),
    )
    report(steps, steps)
    return replace(loaded, trials=with_choices(trials, design), design=design, left_out=(*notes,))


def _load_logs(
    found: Found,
    responses: bool,
    notes: list[str],
    conflicts: list[str],
    advance: Callable[[], None],
) -> Loaded:
    # Imported here so that reading a table does not wait for Inspect to load.
    from wordtrial.analysis.loading import headers as selection
    from wordtrial.analysis.loading.logs import LogReader

    headers = selection.read_headers(found, notes, advance)
    headers = selection.in_current_plan(headers, found.studies, notes)
    headers = selection.with_newest_prompts(headers, notes, conflicts)
    conflicts.extend(conflicts_in_headers(headers))
    reader = LogReader(notes, conflicts)
    trials = reader.read(headers, advance)
    if responses:
        trials["response"] = read_replies(trials, advance)["response"]

    folders = {header.file.location: header.file.study_folder for header in headers}
    for folder, record in found.studies.items():
        rows = trials["log"].isin([log for log in folders if folders[log] == folder])
        if not rows.any():
            continue
        trials.loc[rows, "tier"] = trials["model"].map(record.current.tiers).astype("str")
        trials.loc[rows, "study_baseline"] = record.current.baseline
        if record.current.margin_pp is not None:
            trials.loc[rows, "study_margin_pp"] = record.current.margin_pp
    planned = (cell for record in found.studies.values() for cell in record.current.cells)
    cells = {selection.cell_key(cell): cell for cell in planned}
    counts = [(cell, reader.trials_of_cell[key]) for key, cell in cells.items()]
    return Loaded(
        trials=trials,
        design=Design(
            arms=_arms(header.arm for header in headers),
            study=_only_study(list(found.studies.values()), notes),
            unfinished=tuple((cell, has) for cell, has in counts if has < cell.trials),
        ),
        versions={
            "wordtrial": _distinct(header.arm.version for header in headers),
            "inspect_ai": _distinct(header.inspect_version for header in headers),
        },
        models=dict(sorted((header.label, header.model) for header in headers)),
        settings={
            label: _distinct(header.settings for header in headers if header.label == label)
            for label in {header.label for header in headers}
        },
    )


def _distinct(versions: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, versions))))


def _arms(newest_first: Iterable[ArmRecord]) -> dict[str, tuple[ArmRecord, ...]]:
    arms: dict[str, dict[tuple[str, str, str], ArmRecord]] = defaultdict(dict)
    for arm in newest_first:
        arms[arm.condition].setdefault((arm.stage, arm.task, arm.translator), arm)
    return {name: tuple(arms[name][key] for key in sorted(arms[name])) for name in sorted(arms)}


def _only_study(studies: list[StudyRecord], notes: list[str]) -> StudyRecord | None:
    if all(study == studies[0] for study in studies):
        return studies[0] if studies else None
    names = some(study.name for study in studies)
    notes.append(f"The plans of several studies ({names}) were left out: pooling is exploratory.")
    return None
