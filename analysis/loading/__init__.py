"""From logs, study folders and other tools' tables to one table with a row per trial.

`wordtrial.analysis.loading.columns` states the table's columns and types.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count
from os import PathLike
from typing import Any

import pandas as pd

from wordtrial.analysis.arm import named_arm
from wordtrial.analysis.design import Unfinished, has
from wordtrial.analysis.loading.columns import TRIAL_KEY, typed
from wordtrial.analysis.loading.identity import (
    note_conflicts,
    paired_across_models,
    with_clusters,
    with_distinct_items,
)
from wordtrial.analysis.loading.loaded import Loaded, chosen_design, joined, with_choices
from wordtrial.analysis.loading.notes import note_adjustment
from wordtrial.analysis.loading.patterns import with_piled_answers_unread
from wordtrial.analysis.loading.replies import read_replies
from wordtrial.analysis.loading.saved import read_saved_arms
from wordtrial.analysis.loading.sources import (
    Found,
    InMemory,
    Source,
    check_distinct,
    find,
    named_trials,
    split_arm,
)
from wordtrial.analysis.loading.tables import completed, read_tables, without_repeated_rows
from wordtrial.analysis.loading.tools import tool_results
from wordtrial.analysis.loading.tools.trials import CHOICES, ToolResults, tool_trials
from wordtrial.errors import InputError
from wordtrial.findings import collecting
from wordtrial.records import FACTOR_PREFIX
from wordtrial.tables import header_key

__all__ = ["Loaded", "load", "read_replies"]

Named = tuple[str | None, str]  # the arm, if the user gave one, and the path

_HOW_TO_NAME = (
    "For another tool's results, name each source's arm, as in v1=PATH v2=PATH, or the task "
    "argument or metadata key that holds it, with --column condition=KEY."
)


class NoTrialsError(InputError):
    """The sources were found, but hold no trial with a score."""


def load(
    sources: Source | Iterable[Source] | InMemory,
    *,
    columns: Mapping[str, str] | None = None,
    factors: Iterable[str] = (),
    responses: bool = False,
    baseline: str | None = None,
    margin_pp: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Loaded:
    """The trials in these logs, folders and tables, with their design and what was left out.

    A source may be `ARM=PATH`, and the first such arm stands in for a missing baseline. A
    DataFrame or a list of dicts is read as a trial table.
    `progress` is called with the steps done and the steps in all.
    """
    named, frames = _files_and_frames(sources)
    columns = {**(columns or {}), **{FACTOR_PREFIX + header_key(one): one for one in factors}}
    with collecting() as noted:
        parts = _parts(named, frames, columns, responses, baseline, progress)
        if not parts:
            raise NoTrialsError(
                " ".join(["No trials could be read.", *(one.message for one in noted)])
            )
        loaded = joined(parts)
        trials = with_distinct_items(with_clusters(typed(loaded.trials)))
        trials = without_repeated_rows(trials)
        if any(arm for arm, _ in named) or _may_compare_models(loaded):
            trials = paired_across_models(trials)
        trials = with_piled_answers_unread(trials.sort_values(list(TRIAL_KEY), ignore_index=True))
        note_conflicts(trials)
        saved = read_saved_arms(path for _, path in named)

    chosen = chosen_design(trials, baseline, margin_pp)
    first = named[0][0] if named else None
    if first and (trials["condition"] != chosen.baseline).all():
        chosen = replace(chosen, baseline=first)
    arms = {name: saved.get(name) or named_arm(name) for name in trials["condition"].unique()}
    design = replace(
        loaded.design,
        arms={**arms, **loaded.design.arms},
        baseline=chosen.baseline,
        margin_pp=chosen.margin_pp,
        is_margin_stated=chosen.is_margin_stated,
        scope=chosen.scope,
        repeats=chosen.repeats,
        allow_broken=chosen.allow_broken,
        looks=chosen.looks,
        tries=chosen.tries,
        earlier_looks=chosen.earlier_looks,
        interim=chosen.interim
        or loaded.design.interim
        or any(map(_has_more_to_run, loaded.design.unfinished)),
        findings=tuple(dict.fromkeys([*loaded.design.findings, *noted, *chosen.findings])),
    )
    return replace(loaded, trials=with_choices(trials, design), design=design)


def _files_and_frames(
    sources: Source | Iterable[Source] | InMemory,
) -> tuple[list[Named], list[pd.DataFrame]]:
    given: list[Any] = (
        [sources] if isinstance(sources, str | PathLike | pd.DataFrame) else list(sources)
    )
    if not given:
        raise InputError("Name at least one log, folder of logs or trial table.")
    if all(isinstance(source, Mapping) for source in given):
        return [], [pd.DataFrame(given, dtype=object)]
    for source in given:
        if not isinstance(source, str | PathLike | pd.DataFrame):
            raise InputError(
                f"Trials come from a path or a DataFrame, and not from {source!r:.60}."
            )
    frames = [source for source in given if isinstance(source, pd.DataFrame)]
    named = [split_arm(source) for source in given if not isinstance(source, pd.DataFrame)]
    check_distinct(named)
    return named, frames


def _parts(
    named: list[Named],
    frames: list[pd.DataFrame],
    columns: Mapping[str, str],
    responses: bool,
    baseline: str | None,
    progress: Callable[[int, int], None] | None,
) -> list[Loaded]:
    """The trials of each kind of source. A study's go first, since they bring its plan."""
    theirs, ours = _sorted_sources(named, columns)
    has_tables = frames or any(found.tables for _, found in ours)
    if unused := [name for name in columns if not (has_tables or (theirs and name in CHOICES))]:
        raise InputError(
            f"Column names such as {unused[0]} can be mapped only for a trial table, and these are "
            "logs."
        )
    steps = sum(len(found.logs) for _, found in ours) * (3 if responses else 2) + 1
    done, report = count(1), progress or (lambda done, steps: None)

    parts = []
    for arm, found in ours:
        read = []
        if found.logs:
            # Imported here so that reading a table does not wait for Inspect to load.
            from wordtrial.analysis.loading.runs import load_logs

            logs = load_logs(found, responses, lambda: report(next(done), steps))
            read.append(replace(logs, study_folders=tuple(found.studies)))
        if found.tables:
            read.append(Loaded(trials=read_tables(found.tables, columns, arm)))
        read = [part for part in read if len(part.trials)]
        parts += [named_trials(part, arm) for part in read] if arm else read
    if frames:
        parts.append(Loaded(trials=read_tables(frames, columns)))
    if theirs:
        scored = tool_trials(theirs, columns, baseline)
        parts.append(Loaded(trials=completed(scored, "The results")))
    if not parts and not any(found.studies for _, found in ours):
        note_adjustment(_HOW_TO_NAME)
    report(steps, steps)
    return parts


def _sorted_sources(
    named: list[Named], columns: Mapping[str, str]
) -> tuple[list[ToolResults], list[tuple[str | None, Found]]]:
    """Other tools' results, and by arm our own logs and the trial tables. The unnamed go first."""
    theirs: list[ToolResults] = []
    ours: dict[str | None, list[str]] = {None: []}
    for arm, source in dict.fromkeys(named):
        if read := tool_results(source, arm=arm, arm_key=columns.get("condition")):
            theirs += read
        else:
            ours.setdefault(arm, []).append(source)
    return theirs, [(arm, find(paths)) for arm, paths in ours.items() if paths]


def _may_compare_models(loaded: Loaded) -> bool:
    """Our own trials may lack a model in some arm by accident, so only their plan can say."""
    if study := loaded.design.study:
        planned = {(cell.condition, cell.model) for cell in study.current.cells}
        return len(planned) == len(dict(planned))
    return not has(loaded.trials, "format")


def _has_more_to_run(gap: Unfinished) -> bool:
    return gap.cell.stage == "main" and gap.failed + gap.not_begun > 0
