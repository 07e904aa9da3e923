"""What every workflow does with its `Study`: record what it was made from, run it, and report."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wordtrial.analysis.report import Report, write_report
from wordtrial.analysis.report.folder import JUNIT
from wordtrial.conditions import Arm
from wordtrial.errors import InputError
from wordtrial.files import home_expanded, recording_reads
from wordtrial.findings import Finding, collecting
from wordtrial.records import STUDY_RECORD_FILE, content_hash
from wordtrial.running.driver import RunOptions
from wordtrial.spec.building import load_study
from wordtrial.spec.file import read_study_file
from wordtrial.spec.study import Study
from wordtrial.stages import run_study, study_folder
from wordtrial.store.folder import REPORT, REWRITES, Location, usual_folder
from wordtrial.store.locks import locked
from wordtrial.store.plan import check_folder, mark_reported
from wordtrial.store.workflow import (
    WorkflowRecord,
    place_of,
    read_workflow,
    relative_hashes,
    update_workflow,
    write_workflow,
)
from wordtrial.terminal import Terminal
from wordtrial.workflows.options import GIVEN_ITEMS, items_source, sorted_options
from wordtrial.workflows.result import Result

_SUMMARIES = ("summary.md", "summary.json")


@dataclass(frozen=True)
class Inputs:
    """What was read while a study was loaded, and what was found there."""

    files: dict[Path, str]  # with their hashes
    findings: list[Finding]


def run_file(
    path: str | PathLike[str],
    log_dir: str | PathLike[str] | None,
    given: Mapping[str, Any],
    terminal: Terminal,
    *,
    responses: bool = False,
    report: bool = True,
) -> Result:
    """Run the study in a file, with the `given` options in place of the file's own."""
    folder = folder_of(path, log_dir)
    with local_base(folder) as base:
        with loading_for(folder) as inputs:
            if given.get("items") is not None:
                given = {**given, "items": items_source(given["items"], base)}
            options = sorted_options(given, folder, ["items", "count"])
            study = load_study(home_expanded(path), **options.task, **options.keys)
            if study.base != place_of(folder) and read_workflow(folder):
                update_workflow(folder, originals={})  # those of an earlier comparison here
        running = options.running
        return run_and_report(study, inputs, running, terminal, responses=responses, report=report)


@contextmanager
def local_base(folder: Location) -> Iterator[Path]:
    """The folder itself, or a temporary stand-in for one on S3, to hold items given in Python."""
    if folder.is_local:
        yield Path(folder.url)
        return
    with TemporaryDirectory(prefix="wordtrial-") as scratch:
        yield Path(scratch).resolve()


def folder_of(path: str | PathLike[str], log_dir: str | PathLike[str] | None) -> Location:
    """The folder that a study file runs into."""
    return Location.of(log_dir or usual_folder(read_study_file(home_expanded(path)).name))


@contextmanager
def loading_for(folder: Location) -> Iterator[Inputs]:
    """Load a study inside this block. If that fails, the folder's last result no longer passes."""
    check_folder(folder)
    has_result = (folder / STUDY_RECORD_FILE).exists()
    if has_result:
        with locked(folder):
            update_workflow(folder, pending=True)
    try:
        with recording_reads() as files, collecting() as findings:
            yield Inputs(files, findings)
    finally:
        if has_result:
            remove_summaries(folder)


def run_and_report(
    study: Study,
    inputs: Inputs,
    options: RunOptions,
    terminal: Terminal,
    *,
    responses: bool = False,
    report: bool = True,
    **how: Any,
) -> Result:
    """Run whatever the folder lacks of the study, and report. `how` is for `run_study`."""
    folder = study_folder(study, options.log_dir)
    terminal.say(*(f"Warning: {one.message} {one.advice}".strip() for one in inputs.findings))
    terminal.say(f"Study {study.file.name}, in {folder}")
    if study.file.scope == "cases" and not terminal.quiet:
        from wordtrial.workflows.forecast import most_for_cases

        terminal.say(most_for_cases(study))
    with recording_reads() as later:
        outcome = run_study(study, options, console=terminal, findings=inputs.findings, **how)
    spend, problems = outcome.spend, tuple(outcome.problems)
    can_report = bool(outcome.finished and not outcome.stopped)
    # A run that ends before its trials, as in a pilot, has not counted them.
    stored = f"{outcome.finished:,} trials are stored. " if outcome.finished else ""
    terminal.say(f"{stored}Spent so far: {spend}.")

    files = _users_files(later, folder) | inputs.files
    if not folder.is_local:
        files = {path: one for path, one in files.items() if path.parent.name != GIVEN_ITEMS}
    written = None
    with locked(folder):
        _record(folder, study, files, is_complete=not problems, is_seen=can_report)
        try:
            written = _report(folder, responses, terminal) if report and can_report else None
        except InputError as error:
            if not problems:
                raise
            terminal.say(f"There is no report yet: {error.message}")
        if written and "effects" in written.tables:
            mark_reported(folder)
        summary = folder / REPORT / _SUMMARIES[0]
        return Result(
            folder=folder.url,
            problems=problems,
            spend=spend,
            report=written,
            summary=summary.read().decode() if summary.exists() else "",
            files={path: one for path, one in files.items() if not path.is_relative_to(folder.url)},
        )


def _report(folder: Location, responses: bool, terminal: Terminal) -> Report:
    with terminal.showing_stages() as progress:
        out = (folder / REPORT).url
        return write_report([folder.url], out, responses=responses, progress=progress)


def remove_summaries(folder: Location) -> None:
    """A CI job posts the summary, so none may stay that is about an earlier study."""
    for name in (*_SUMMARIES, JUNIT):
        (folder / REPORT / name).remove()


def _users_files(read: Mapping[Path, str], folder: Location) -> dict[Path, str]:
    """Of the files read during a run, those that are neither its own nor temporary copies."""
    own = (folder / REWRITES).url
    return {
        path: one for path, one in read.items() if path.exists() and not path.is_relative_to(own)
    }


def _record(
    folder: Location, study: Study, files: Mapping[Path, str], *, is_complete: bool, is_seen: bool
) -> None:
    record = read_workflow(folder) or WorkflowRecord()
    record.place, record.files = str(place_of(folder)), relative_hashes(folder, files)
    record.pending = not is_complete
    if is_seen:
        # Another package's task keeps its items to itself, so its name stands for them.
        items = [i.hash for task in study.tasks for i in task.items]
        items += [content_hash(task.entry.task) for task in study.tasks if not task.items]
        size = sum(len(task.items) or task.entry.count or sys.maxsize for task in study.tasks)
        record = record.with_result(_arms_hash(study), items, size)
    write_workflow(folder, record)


def content_of(arm: Arm) -> list[str]:
    """What an arm does, without the names and descriptions of its parts."""
    return sorted(part.content for part in arm.parts)


def _arms_hash(study: Study) -> str:
    """It changes with what the arms send and to whom, and not with their names."""
    arms = sorted(content_of(arm) for arm in study.arms)
    return content_hash(arms, study.shared_prompt, sorted(model.hash for model in study.models))
