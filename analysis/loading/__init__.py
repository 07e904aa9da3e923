"""From logs, study folders and other tools' tables to one table with a row per trial.

`wordtrial.analysis.loading.columns` states the table's columns and types.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count
from os import PathLike

import pandas as pd

from wordtrial.analysis.arm import named_arm
from wordtrial.analysis.design import Unfinished
from wordtrial.analysis.loading.choices import chosen_design, with_choices
from wordtrial.analysis.loading.clusters import with_clusters
from wordtrial.analysis.loading.columns import TRIAL_KEY, typed
from wordtrial.analysis.loading.conflicts import conflicts_in_trials, with_distinct_items
from wordtrial.analysis.loading.loaded import Loaded
from wordtrial.analysis.loading.replies import read_replies
from wordtrial.analysis.loading.saved_arms import read_saved_arms
from wordtrial.analysis.loading.sources import Source, find
from wordtrial.analysis.loading.tables import read_tables, without_repeated_rows
from wordtrial.errors import InputError

__all__ = ["Loaded", "load", "read_replies"]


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
        # Imported here so that reading a table does not wait for Inspect to load.
        from wordtrial.analysis.loading.runs import load_logs

        loaded = load_logs(found, responses, notes, conflicts, lambda: report(next(done), steps))
    parts = [loaded.trials] if len(loaded.trials) else []
    if found.tables:
        parts.append(read_tables(found.tables, columns or {}, notes))
    if not parts:
        raise InputError(" ".join(["No trials could be read.", *notes]))
    trials = with_clusters(typed(pd.concat(parts, ignore_index=True)))
    trials = with_distinct_items(trials, conflicts)
    trials = without_repeated_rows(trials, notes).sort_values(list(TRIAL_KEY), ignore_index=True)
    conflicts.extend(conflicts_in_trials(trials))

    chosen = chosen_design(trials, baseline, margin_pp)
    saved = read_saved_arms(found.tables, notes)
    arms = {name: saved.get(name) or named_arm(name) for name in trials["condition"].unique()}
    design = replace(
        loaded.design,
        arms={**arms, **loaded.design.arms},
        baseline=chosen.baseline,
        margin_pp=chosen.margin_pp,
        interim=chosen.interim or any(map(_has_more_to_run, loaded.design.unfinished)),
        conflicts=tuple(dict.fromkeys(conflicts)),
    )
    report(steps, steps)
    return replace(loaded, trials=with_choices(trials, design), design=design, left_out=(*notes,))


def _has_more_to_run(gap: Unfinished) -> bool:
    return gap.cell.stage == "main" and gap.failed + gap.not_begun > 0
