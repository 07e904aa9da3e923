"""A task from the `-T` arguments of `inspect eval`."""

import os
from pathlib import Path
from typing import Annotated, Any

from inspect_ai import Task
from pydantic import BeforeValidator

from wordtrial.assembly.graded import with_grading
from wordtrial.assembly.options import ItemOptions, Temperatures, TrialSettings
from wordtrial.assembly.sources import TaskDescription, described_items, user_path
from wordtrial.assembly.task import trial_task
from wordtrial.conditions import load_arm
from wordtrial.conditions.request import AnswerRequest
from wordtrial.datasets.own.task_keys import unless_named
from wordtrial.errors import InputError, unknown
from wordtrial.files import read_text, validated
from wordtrial.records import CONTROL, Protocol

_FOLDER_AT_IMPORT = Path.cwd()


def _rejoin(value: object) -> object:
    """`-T` splits a value at its commas, also a file's name, and reads `a: b` as a mapping."""
    if isinstance(value, dict):
        return ", ".join(f"{key}:" if v is None else f"{key}: {v}" for key, v in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else value


Text = Annotated[str, BeforeValidator(_rejoin)]


class TaskArguments(ItemOptions):
    """Everything that `-T` can set."""

    condition: Text = CONTROL
    items: Text | None = None
    protocol: Protocol = "default"
    temperatures: Temperatures | None = None
    system_prompt: Text | None = None
    answer_request: Annotated[AnswerRequest, BeforeValidator(_rejoin)] = None
    retries: int | None = None
    rewrites: Text | None = None


def task_from_arguments(task: TaskDescription, /, **arguments: Any) -> Task:
    """The task that the user asked for. Any argument that is not understood is an error."""
    for name in arguments.keys() - TaskArguments.model_fields.keys():
        raise unknown("task option", name, TaskArguments.model_fields)
    options = validated(TaskArguments, arguments, "Task option")
    base = _user_folder()
    arm = load_arm(options.condition, base)
    if any(part.paraphrases for part in arm.parts):
        raise InputError(
            "`paraphrases` are written in a study. Name the file that it makes of them."
        )
    if options.retries is not None:
        arm = arm.with_retries(options.retries)
    shared = read_text(user_path(base, options.system_prompt)) if options.system_prompt else None
    settings = TrialSettings(
        protocol=options.protocol,
        temperatures=options.temperatures or task.temperatures,
        shared_prompt=shared,
        answer_request=options.answer_request,
    )
    request = options.answer_request or ""
    items = described_items(task, options.for_prompts([*arm.texts(shared), request]), base)
    items = unless_named(items, [*(one.all_text(shared) for one in arm.each_wording), request])
    rewrites = None
    if options.rewrites:
        from wordtrial.datasets.rewrites import apply_rewrites

        condition = arm.rewriting.name if arm.rewriting else arm.name
        rewrites = apply_rewrites(items, user_path(base, options.rewrites), condition=condition)
    built = trial_task(task.name, items, arm, settings, rewrites)
    return with_grading(built, items, options.grader)


def _user_folder() -> Path:
    """Where the user typed the command. Inspect enters evals/ to load a task from its file."""
    candidates = [Path.cwd(), _FOLDER_AT_IMPORT, Path(os.environ.get("PWD", "."))]
    return next((path for path in candidates if not _is_evals_folder(path)), Path.cwd())


def _is_evals_folder(path: Path) -> bool:
    return path.name == "evals" and (path / "reasoning.py").exists()
