"""Going on with a study that an earlier release began, without paying for any trial again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from wordtrial.assembly import arm_record
from wordtrial.errors import InputError
from wordtrial.findings import Finding, note
from wordtrial.records import ArmRecord, StudyRecord
from wordtrial.running.driver import Session
from wordtrial.running.plan import Plan
from wordtrial.spec.cells import Cell
from wordtrial.spec.study import Study, StudyTask
from wordtrial.store.locks import wait_for_workers
from wordtrial.store.logs import rewrite_outdated
from wordtrial.store.migrations import upgrade_folder


def as_begun(
    study: Study, cells: Sequence[Cell], stored: StudyRecord | None
) -> tuple[Study, Sequence[Cell]]:
    """The study and its cells, without an offer of labels in each task that began without one.

    The offer is part of every request, so to add it would be to pay for every trial again.
    """
    planned = {cell.fingerprint for cell in stored.current.cells} if stored else set()
    for task in study.tasks if planned else ():
        own = next((cell.task for cell in cells if cell.task.name == task.name), None)
        if own is None or not any(item.labels for item in own.items):
            continue
        built: dict[Any, Any] = {}
        without = [
            replace(cell, task=_unlabelled(cell.task), built=built)
            if cell.task.name == task.name
            else cell
            for cell in cells
        ]
        if any(c.task.name == task.name and c.record.fingerprint in planned for c in without):
            tasks = tuple(_unlabelled(one) if one is task else one for one in study.tasks)
            study, cells = replace(study, tasks=tasks), without
            message = (
                f"The keys of {task.name} are labels that no prompt names. The study began "
                "without showing them to the model, and goes on in that way."
            )
            advice = "To have them offered, run the study in a new folder."
            note(Finding("labels_not_offered", message, advice=advice))
    return study, cells


def _unlabelled(task: StudyTask) -> StudyTask:
    return replace(task, items=tuple(replace(item, labels=()) for item in task.items))


def upgrade_stored(plan: Plan, session: Session) -> None:
    """Bring what an earlier release stored up to today's format."""
    wait_for_workers(session.folder, session.say)
    session.index.refresh()
    outdated = [log for log in session.index.logs if log.is_outdated]
    headers = [log.header for log in outdated]
    upgrade_folder(session.folder, headers, plan.study.models, partial(_arm_at_size, plan))
    if outdated:
        session.say("Scoring the replies that an earlier release stored. Its logs are kept.")
    for log in outdated:
        rewrite_outdated(log)


def _arm_at_size(plan: Plan, arm: ArmRecord, samples: int | None, trials: int) -> ArmRecord | None:
    for cell in plan.cells:
        names = cell.model.label, cell.task.name, cell.arm.name, cell.record.translator
        if names == (arm.model_label, arm.task, arm.condition, arm.translator):
            settings, entry = cell.settings, cell.task.entry.model_copy(update={"count": samples})
            if "temperatures" in settings.model_fields_set:
                temperatures = settings.temperatures[:1] * trials
                settings = settings.model_copy(update={"temperatures": temperatures})
            resized = replace(
                cell, task=replace(cell.task, entry=entry), settings=settings, built={}
            )
            with suppress(InputError):  # it has fewer samples now
                return arm_record(resized.build())
    return None
