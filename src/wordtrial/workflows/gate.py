"""Judging a result: what the gate reads, and what it answers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from wordtrial.analysis.cases.scope import default_scope, why_cases
from wordtrial.analysis.design import has
from wordtrial.analysis.effects.paired import Cells
from wordtrial.analysis.gate import OUTDATED, Outcome, decide, not_shown
from wordtrial.analysis.layout.tables import interval, points
from wordtrial.analysis.loading import Loaded, NoTrialsError, load
from wordtrial.analysis.loading.loaded import chosen_design, in_scope, with_history
from wordtrial.analysis.report.folder import JUNIT
from wordtrial.analysis.report.summary import Summary, summarise
from wordtrial.errors import InputError
from wordtrial.records import STUDY_RECORD_FILE, Scope
from wordtrial.store.folder import REPORT, Location, usual_folder
from wordtrial.store.workflow import (
    CONFIRM,
    changed_files,
    incomplete_run,
    read_workflow,
)
from wordtrial.terminal import one_line
from wordtrial.workflows.result import Result


@dataclass(frozen=True, repr=False)
class GateResult:
    """The gate's decision. It is true if the gate passed."""

    exit_code: int
    """0 if no worse, 1 if worse, and 3 if neither is shown."""
    reason: str
    summary: Sequence[str] = ()
    """The lines that `wordtrial gate` prints above the reason."""
    effects: pd.DataFrame | None = field(default=None, compare=False)

    @property
    def passed(self) -> bool:
        """Whether every arm in question is shown to be no worse."""
        return self.exit_code == Outcome.NO_WORSE

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(map(one_line, [*self.summary, "", self.reason]))

    def __repr__(self) -> str:
        """Short, with the reason first, since this is what pytest shows of a failed assertion."""
        rows = [] if self.effects is None else self.effects.to_dict("records")
        sizes = (
            f" {row['condition']}: {points(row['effect_pp'])} points "
            f"({interval(row['low_pp'], row['high_pp'])})."
            for row in rows
        )
        return one_line(f"<{self.reason}{''.join(sizes)}>")


def judge(
    sources: Sequence[Any],
    *,
    margin: float | None,
    baseline: str | None,
    columns: Mapping[str, str] | None,
    factors: Sequence[str],
    accept: Sequence[str],
    scope: Scope | None = None,
    allow_broken: int | None = None,
) -> GateResult:
    """Decide on one result of a workflow, or on anything that a report can be made from."""
    sources = [_results_of(source) for source in sources]
    if any(isinstance(source, Result) for source in sources):
        if len(sources) > 1 or columns or factors:
            raise InputError("A result is judged alone, and has no columns to map.")
        if sources[0].loaded is None:
            return _not_shown(" ".join(["Nothing could be reported.", *sources[0].problems]))
        loaded, folders = _as_it_stands(sources[0], baseline, margin), []
        loaded, why = _in_chosen_scope(loaded, scope, allow_broken, margin)
    else:
        folders = [Location.of(source) for source in sources if _is_folder(source)]
        if any(map(_never_ran, folders)):
            return GateResult(Outcome.NOT_SHOWN.value, not_shown([incomplete_run()]).reason)
        try:
            loaded = load(
                sources, columns=columns, factors=factors, baseline=baseline, margin_pp=margin
            )
        except NoTrialsError as error:
            if not any((folder / STUDY_RECORD_FILE).exists() for folder in folders):
                raise
            return _not_shown(error.message)  # a study whose every call failed is no bad input
        loaded, why = _in_chosen_scope(loaded, scope, allow_broken, margin)
        loaded = with_history(loaded)
    loaded = replace(loaded, design=loaded.design.accepting(accept))
    summary = summarise(loaded)
    decision = summary.decision or decide(loaded.trials, loaded.design)  # which then raises
    is_outdated = any(finding.code in OUTDATED for finding in loaded.design.findings)
    if len(folders) == len(sources) == 1 and (is_outdated or _says_outdated(folders[0])):
        _replace_summaries(folders[0], summary)
    lines = [*([decision.reason] if summary.is_on_cases else []), *summary.lines(), *why]
    return GateResult(decision.outcome.value, decision.reason, lines, summary.effects)


def _in_chosen_scope(
    loaded: Loaded, scope: Scope | None, allow_broken: int | None, margin: float | None
) -> tuple[Loaded, list[str]]:
    """The trials in the scope to judge them in, and the reason if nobody asked for that one.

    What wordtrial ran keeps the scope that it ran in. Other results get the one that they can have.
    """
    why, clusters = [], Cells(loaded.trials).cluster.max() + 1
    is_ours = any(has(loaded.trials, column) for column in ("format", "study_scope"))
    is_about_a_rule = has(loaded.trials, "wording")
    if not (scope or is_ours or is_about_a_rule) and default_scope(clusters, margin) == "cases":
        scope, why = "cases", [why_cases(clusters, margin)]
    return in_scope(loaded, scope, allow_broken), why


def _results_of(source: Any) -> Any:
    """What stands for a source's results: an ablation's confirmation, or a study file's folder."""
    if hasattr(source, "confirmation"):
        if source.confirmation is None:
            raise InputError("This ablation tested no pruned prompt, so there is nothing to judge.")
        return source.confirmation
    if not isinstance(source, str | PathLike):
        return source
    path = Path(source)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return fspath(source)
    from wordtrial.spec.file import read_study_file  # only now, since it imports Inspect

    if _holds_a_study(path.parent):
        return str(path.parent)
    if _holds_a_study(folder := usual_folder(read_study_file(path).name)):
        return str(folder)
    raise InputError(f"{source} has no results in {folder}. Run it, or name its --log-dir here.")


def _holds_a_study(folder: Path) -> bool:
    record = read_workflow(Location.of(folder))
    return (folder / STUDY_RECORD_FILE).exists() or bool(record and record.command == "compare")


def _is_folder(source: object) -> bool:
    try:
        return isinstance(source, str) and Location.of(source).path.is_dir()
    except Exception as error:  # each file system has errors of its own
        raise InputError(f"Cannot read {source}: {error}") from error


def _never_ran(folder: Location) -> bool:
    """Whether the folder may hold trials, but none of the study that was last asked for."""
    if (folder / STUDY_RECORD_FILE).exists() or not (record := read_workflow(folder)):
        return False
    if record.command in ("ablate", "suggest"):
        kind = "an ablation" if record.command == "ablate" else "a search"
        raise InputError(f"{folder} is {kind}. Gate its confirmation, {folder / CONFIRM}.")
    return True


def _as_it_stands(result: Result, baseline: str | None, margin: float | None) -> Loaded:
    """The result's own trials, with its files checked again now."""
    assert result.loaded is not None
    trials, design = result.loaded.trials, result.loaded.design
    chosen = chosen_design(trials, baseline, margin)
    findings = (*design.findings, *changed_files(result.files))
    design = replace(
        design,
        baseline=chosen.baseline,
        margin_pp=chosen.margin_pp,
        is_margin_stated=chosen.is_margin_stated,
        findings=findings,
    )
    return replace(result.loaded, design=design)


def _says_outdated(folder: Location) -> bool:
    """Whether an earlier gate marked the stored summary, for an edit that may since be undone."""
    summary = folder / REPORT / "summary.json"
    stored = summary.read() if summary.exists() else b""
    return any(f'"{code}"'.encode() in stored for code in OUTDATED)


def _replace_summaries(folder: Location, summary: Summary) -> None:
    """A CI job posts the stored summary, which must not say "no worse" of files since changed."""
    for name, text in (("summary.md", summary.markdown()), ("summary.json", summary.json())):
        with suppress(OSError):  # a folder that can only be read is still judged
            if (folder / REPORT / name).exists():
                (folder / REPORT / name).write(text.encode(errors="replace"))
    with suppress(OSError):
        (folder / REPORT / JUNIT).remove()


def _not_shown(why: str) -> GateResult:
    return GateResult(Outcome.NOT_SHOWN.value, f"Not shown: {why}")
