"""The trials of a set of logs, with the design that their headers and studies record."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain

import pandas as pd

from wordtrial.analysis.arm import resolve_arms
from wordtrial.analysis.design import Design, Unfinished
from wordtrial.analysis.grading.labels import read_labels, with_labels
from wordtrial.analysis.loading.columns import REPEATS_JUDGED, ROUNDS
from wordtrial.analysis.loading.headers import (
    Header,
    in_current_plan,
    newest_first,
    read_headers,
    with_newest_prompts,
)
from wordtrial.analysis.loading.identity import conflicts_in_headers
from wordtrial.analysis.loading.loaded import Loaded, add_looks, cells_due
from wordtrial.analysis.loading.logs import LogReader
from wordtrial.analysis.loading.notes import note_adjustment, note_conflict
from wordtrial.analysis.loading.replies import read_replies
from wordtrial.analysis.loading.sources import Found
from wordtrial.findings import note
from wordtrial.phrasing import some
from wordtrial.records import FACTOR_PREFIX, StudyRecord
from wordtrial.store.folder import Location
from wordtrial.store.trials import CellKey


def load_logs(
    found: Found,
    responses: bool,
    advance: Callable[[], None],
) -> Loaded:
    """The trials that count in these logs. `advance` is called at each step."""
    headers = read_headers(found, advance)
    loose = [header for header in headers if not header.file.study_folder]
    counting = (in_current_plan(headers, *study) for study in found.studies.items())
    headers = with_newest_prompts(newest_first([*loose, *chain.from_iterable(counting)]))
    for clause in conflicts_in_headers(headers):
        note_conflict(clause)
    planned = [cell for study in found.studies.values() for cell in cells_due(study)]
    reader = LogReader({CellKey.planned(cell): cell.grading for cell in planned})
    trials = reader.read(headers, advance)
    if "grade" in trials:
        labels = read_labels(found.folders | set(map(Location, found.studies)))
        trials, gaps = with_labels(trials, labels)
        for gap in gaps:
            note_adjustment(gap)
    if responses:
        trials["response"] = read_replies(trials, advance)["response"]

    for folder, study in found.studies.items():
        for finding in study.findings:
            note(finding)
        own = [header for header in headers if header.file.study_folder == folder]
        _add_choices(trials, own, study)
    given_up = [trial for study in found.studies.values() for trial in study.given_up]
    dropped = Counter((trial.model, trial.fingerprint) for trial in given_up)
    counts = [
        Unfinished(
            cell=cell.model_copy(
                update={"trials": cell.trials - dropped[key.model, key.fingerprint]}
            ),
            finished=reader.states[key, "finished"],
            failed=max(0, reader.states[key, "failed"] - dropped[key.model, key.fingerprint]),
            unscored=reader.states[key, "unscored"],
        )
        for key, cell in {CellKey.planned(cell): cell for cell in planned}.items()
    ]
    return Loaded(
        trials=trials,
        design=Design(
            arms=resolve_arms(header.arm for header in headers),
            study=_only_study(list(found.studies.values())),
            grades=reader.grades,
            unfinished=tuple(count for count in counts if count.finished < count.cell.trials),
            interim=reader.cut_short,
            given_up=frozenset(
                reader.given_up
                | {(one.model, one.task, one.item, one.condition) for one in given_up}
            ),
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


def _add_choices(trials: pd.DataFrame, headers: list[Header], study: StudyRecord) -> None:
    """Put the plan's choices, such as its baseline, margin and looks, in the rows of these logs."""
    rows = trials["log"].isin([header.file.location for header in headers])
    if not rows.any():
        return
    plan = study.current
    if study.looks:
        add_looks(trials, rows, study.looks)
    trials.loc[rows, "tier"] = trials["model"].map(plan.tiers).astype("str")
    trials.loc[rows, "family"] = trials["model"].map(plan.families).astype("str")
    trials.loc[rows, "study_baseline"] = plan.baseline
    for factor in next(iter(plan.factors.values()), ()):
        levels = {arm: own[factor] for arm, own in plan.factors.items()}
        trials.loc[rows, FACTOR_PREFIX + factor] = trials["condition"].map(levels).astype("str")
    if plan.margin_pp is not None:
        trials.loc[rows, "study_margin_pp"] = plan.margin_pp
    if plan.scope == "cases":
        trials.loc[rows, "study_scope"] = plan.scope
        trials.loc[rows, "study_allow_broken"] = plan.allow_broken
    if plan.rounds:
        trials.loc[rows, ROUNDS] = " ".join(map(str, plan.rounds))
        trials.loc[rows, REPEATS_JUDGED] = plan.repeats
    if study.repeats_changed:
        trials.loc[rows, "study_times_judged"] = 1 + study.repeats_changed


def _distinct(versions: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, versions))))


def _only_study(studies: list[StudyRecord]) -> StudyRecord | None:
    if all(study == studies[0] for study in studies):
        return studies[0] if studies else None
    names = some(study.name for study in studies)
    note_adjustment(
        f"The plans of several studies ({names}) were left out: pooling is exploratory."
    )
    return None
