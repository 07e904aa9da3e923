"""What loading gives: the trials, and the design that their rows do not state."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import pandas as pd

from wordtrial.analysis.cases.scope import default_margin_pp
from wordtrial.analysis.design import Design, Repeats, has
from wordtrial.analysis.loading.columns import (
    ARM_LOOK,
    FIRST_LOOK,
    REPEATS_JUDGED,
    ROUNDS,
    after_last_look,
    arm_name,
)
from wordtrial.analysis.loading.factors import reference_arm
from wordtrial.analysis.loading.notes import MIXED_VERSIONS, note_adjustment
from wordtrial.errors import InputError, unknown
from wordtrial.findings import Finding
from wordtrial.phrasing import counted
from wordtrial.records import CONTROL, CellRecord, LooksRecord, Scope, StudyRecord
from wordtrial.store.folder import Location
from wordtrial.store.workflow import incomplete_run, input_findings, read_workflow

_COUNTS = ("study_tries", "study_times_judged")


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """The trial table, with its design and what is known of how it was run."""

    trials: pd.DataFrame  # validation trials too
    design: Design = field(default_factory=Design)
    study_folders: tuple[str, ...] = ()
    versions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By package, the versions that wrote the logs."""
    models: Mapping[str, str] = field(default_factory=dict)
    """By label, Inspect's name for the model."""
    settings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By label, the generation settings that it ran with."""

    @property
    def left_out(self) -> tuple[str, ...]:
        """A sentence for each thing that loading left out or adjusted."""
        return tuple(one.message for one in self.design.findings if one.code != MIXED_VERSIONS)


def joined(parts: Sequence[Loaded]) -> Loaded:
    """The parts as one. Only the first can bring a study's plan."""
    design = replace(
        parts[0].design,
        arms={name: arm for part in parts for name, arm in part.design.arms.items()},
        unfinished=tuple(gap for part in parts for gap in part.design.unfinished),
        given_up=frozenset().union(*(part.design.given_up for part in parts)),
        grades=sum((part.design.grades for part in parts), Counter()),
        findings=tuple(one for part in parts for one in part.design.findings),
    )
    return Loaded(
        trials=pd.concat([part.trials for part in parts], ignore_index=True),
        design=design,
        study_folders=tuple(folder for part in parts for folder in part.study_folders),
        versions=_united(part.versions for part in parts),
        models={label: name for part in parts for label, name in part.models.items()},
        settings=_united(part.settings for part in parts),
    )


def _united(lists: Iterable[Mapping[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    united: dict[str, tuple[str, ...]] = {}
    for key, values in (entry for one in lists for entry in one.items()):
        united[key] = tuple(sorted({*united.get(key, ()), *values}))
    return united


def chosen_design(trials: pd.DataFrame, baseline: str | None, margin_pp: float | None) -> Design:
    """The design that the trials' own columns state, with any of these choices in place."""
    arms = set(trials["condition"].unique())
    scope: Scope = "cases" if _shared(trials, "study_scope") == "cases" else "general"
    if baseline is None:
        usual = CONTROL if CONTROL in arms else reference_arm(trials) or CONTROL
        baseline = _stored(trials, "study_baseline", "baseline") or usual
    elif baseline not in arms and arm_name(baseline) not in arms:
        raise unknown("baseline", baseline, arms)
    if margin_pp is None:
        margin_pp = _stored(trials, "study_margin_pp", "margin")
    is_margin_stated = margin_pp is not None
    if margin_pp is None:
        margin_pp = default_margin_pp(scope, count_items(trials) if scope == "cases" else 0)
    if isinstance(margin_pp, str) or not 0 < margin_pp < 100:
        raise InputError(f"The margin is in points, above 0 and below 100, but is {margin_pp!r}.")
    if baseline not in arms:
        # A table that was not loaded by us may spell the same arm another way.
        spellings = {arm_name(arm): arm for arm in sorted(arms)}
        baseline = spellings.get(arm_name(baseline), baseline)
    interim = "study_unfinished" in trials and bool((trials["study_unfinished"] == 1).any())
    looks = stored_looks(trials)
    tries, times = (int(trials[n].max()) if has(trials, n) else 1 for n in _COUNTS)
    return Design(
        baseline=baseline,
        margin_pp=float(margin_pp),
        is_margin_stated=is_margin_stated,
        scope=scope,
        repeats=_planned_repeats(trials),
        allow_broken=int(_shared(trials, "study_allow_broken") or 0),
        interim=interim,
        looks=looks,
        findings=tuple(_saved_findings(trials)),
        tries=tries,
        earlier_looks=(0,) * (times - 1),  # a table keeps their number, and not their sizes
    )


def count_items(trials: pd.DataFrame) -> int:
    """The number of items. Equal ids in two tasks are two items."""
    return len(trials[["task", "item"]].drop_duplicates())


def in_scope(loaded: Loaded, scope: Scope | None, allow_broken: int | None = None) -> Loaded:
    """The same trials, to be judged in this scope. None leaves a choice as it is stored."""
    if scope not in (None, *get_args(Scope)):
        raise unknown("scope", str(scope), get_args(Scope))
    design = loaded.design.in_scope(scope, count_items(loaded.trials)) if scope else loaded.design
    if allow_broken is not None:
        if allow_broken < 0 or (allow_broken and design.scope != "cases"):
            raise InputError("--allow-broken takes a number of cases, and needs --scope cases.")
        design = replace(design, allow_broken=allow_broken)
    return replace(loaded, trials=with_choices(loaded.trials, design), design=design)


def _planned_repeats(trials: pd.DataFrame) -> Repeats | None:
    listed, judged = (_shared(trials, name) for name in (ROUNDS, REPEATS_JUDGED))
    if not (listed and judged):
        return None
    rounds = tuple(int(float(repeats)) for repeats in str(listed).split())
    return Repeats(rounds=rounds, judged=int(judged), rechecks=trials[trials["trial"] > rounds[-1]])


def _shared(trials: pd.DataFrame, column: str) -> Any:
    """The value that every row has in the column. None where pooled studies differ in it."""
    values = trials[column].unique() if has(trials, column) else []
    return values[0] if len(values) == 1 else None


def _saved_findings(trials: pd.DataFrame) -> Iterator[Finding]:
    """A table that was saved from a study does not pass where the study itself would not."""
    if not has(trials, "study_withheld"):
        return
    for arm, codes in trials.groupby("condition", observed=True)["study_withheld"]:
        for code in sorted(set(" ".join(codes.dropna().unique()).split())):
            message = f"The trials of {arm} come from a study that had the finding {code}."
            yield Finding(code, message, advice="Its own report explains it.", condition=str(arm))


def with_choices(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The trials with the choices that `chosen_design` could not otherwise find again."""
    if design.baseline != CONTROL or "study_baseline" in trials:
        trials = trials.assign(study_baseline=design.baseline)
    if design.is_margin_stated:
        trials = trials.assign(study_margin_pp=design.margin_pp)
    if design.scope == "cases" or has(trials, "study_scope"):
        trials = trials.assign(
            study_scope=design.scope, study_allow_broken=float(design.allow_broken)
        )
    for name, count in zip(_COUNTS, (design.tries, design.times_judged), strict=True):
        trials = trials.assign(**{name: float(count)}) if count > 1 else trials
    if against := design.withholding("no_worse", design.findings):
        codes = {
            arm: " ".join(sorted({one.code for one in against if one.condition in ("", arm)}))
            for arm in trials["condition"].unique()
        }
        trials = trials.assign(study_withheld=trials["condition"].map(codes).astype("str"))
    return trials.assign(study_unfinished=1.0) if design.interim else trials


def _stored(trials: pd.DataFrame, column: str, what: str) -> Any:
    values = list(trials[column].dropna().unique()) if column in trials else []
    if len(values) > 1:
        listed = ", ".join(map(str, values))
        raise InputError(f"These studies differ in their {what} ({listed}). Say which to use.")
    return values[0] if values else None


def add_looks(trials: pd.DataFrame, rows: pd.Series, looks: LooksRecord) -> None:
    """Give these rows the first look that sees them, and the look at which their arm is judged."""
    first = {
        (task, cluster): look
        for look, by_task in enumerate(looks.clusters, 1)
        for task, clusters in by_task.items()
        for cluster in clusters
    }
    own = trials.loc[rows, ["task", "cluster", "condition"]]
    names = zip(own["task"], own["cluster"], strict=True)
    trials.loc[rows, FIRST_LOOK] = [float(first.get(name, len(looks.clusters))) for name in names]
    judged = {arm: max(had.look, 1) for arm, had in looks.arms.items()}
    trials.loc[rows, ARM_LOOK] = own["condition"].map(judged).astype("float64").fillna(1)
    if later := int((after_last_look(trials) & rows).sum()):
        note_adjustment(
            f"The results leave out {counted(later, 'stored trial')} beyond the last look that "
            "their arm has had."
        )


def stored_looks(trials: pd.DataFrame) -> dict[str, int]:
    """By arm, the look at which it is judged. Of pooled studies, the strictest."""
    if not has(trials, ARM_LOOK):
        return {}
    looks = trials.groupby("condition", observed=True)[ARM_LOOK].min().dropna()
    return {str(arm): int(look) for arm, look in looks.items()}


def cells_due(study: StudyRecord) -> list[CellRecord]:
    """The plan's cells. Those of an arm that has stopped ask only for the trials of its looks."""
    due = study.looks.stopped_cells if study.looks else {}
    return [
        cell.model_copy(update={"trials": due.get(cell.fingerprint, cell.trials)})
        for cell in study.current.cells
    ]


def with_history(loaded: Loaded) -> Loaded:
    """The same trials, with a finding for each input that has changed, and the tries and looks.

    This is for a verdict that someone will read. A run that is under way must not use it, since
    its folder still describes the run before.
    """
    design = loaded.design
    for folder in map(Location, loaded.study_folders):
        if (record := read_workflow(folder)) is None:
            continue
        findings = input_findings(folder, record)
        if record.pending and not design.interim:  # an unfinished study already says so
            findings.append(incomplete_run())
        # With more cases, a verdict on these cases is another claim and not a later look.
        earlier = record.earlier_looks if design.scope == "general" else ()
        design = replace(
            design,
            findings=(*design.findings, *findings),
            tries=max(design.tries, record.tries),
            earlier_looks=max(design.earlier_looks, earlier, key=len),
        )
    return replace(loaded, trials=with_choices(loaded.trials, design), design=design)
