"""Another package's task under one of our arms."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any

from inspect_ai import Epochs, Task, task_with
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.util import registry_create, registry_info

from wordtrial.assembly.options import DEFAULT_SEED, TrialSettings
from wordtrial.assembly.sources import draw, user_path
from wordtrial.assembly.task import describe_arm, rules_json, task_version
from wordtrial.conditions import Arm
from wordtrial.errors import InputError, unknown
from wordtrial.files import read_text
from wordtrial.records import ARM_KEY, content_hash
from wordtrial.scorers import compliance_scorer
from wordtrial.solvers import under_condition


def foreign_task(
    spec: str,
    arm: Arm,
    settings: TrialSettings,
    *,
    base: Path,
    args: Mapping[str, Any] | None = None,
    score: str | None = None,
    score_range: tuple[float, float] = (0, 1),
    name: str | None = None,
    count: int | None = None,
    seed: int = DEFAULT_SEED,
) -> Task:
    """The task that `spec` names, with its own solver and scorer, under `arm`.

    Args:
        spec: `package/task` or `file.py@task`.
        arm: Instructions and bans only.
        settings: The task keeps its own temperature, epochs and token cap unless they are set here.
        base: The folder that a relative file starts from.
        args: The task's arguments.
        score: The scorer to analyse, or `scorer.key` for one that gives several values.
        score_range: That score's worst value and its best.
        name: The task's name in the trial table.
        count: How many of its samples to draw, with `seed`. By default all.
    """
    _refuse_what_cannot_apply(spec, arm, settings)
    task, code = _create(spec, base, dict(args or {}))
    name = name or short_name(spec)
    chosen = _choose_score(spec, task, score)
    samples = list(task.dataset)
    for place, sample in enumerate(samples, 1):
        sample.id = place if sample.id is None else sample.id
    samples = draw(samples, count, seed)

    config, epochs = task.config, task.epochs or 1
    if "temperatures" in settings.model_fields_set:
        config = config.merge(GenerateConfig(temperature=settings.temperatures[0]))
        epochs = len(settings.temperatures)
    if "max_tokens" in settings.model_fields_set:
        config = config.merge(GenerateConfig(max_tokens=settings.max_tokens))

    text = arm.system_prompt(settings.protocol, shared=settings.shared_prompt or "")
    record = describe_arm(
        name,
        arm,
        settings,
        system_prompt=text,
        items_hash=content_hash(sorted((str(s.id), _sample_hash(s)) for s in samples)),
        inputs=[code, task.version, args or {}, epochs, config.model_dump(exclude_none=True)],
        answer_request="",
        temperatures=[],
        score=chosen,
        score_range=score_range,
    )
    task_with(
        task,
        name=name,
        version=task_version(task.version, record),
        dataset=MemoryDataset(samples, name=task.dataset.name, location=task.dataset.location),
        solver=under_condition(task.solver, text, rules_json(arm)),
        config=config,
        epochs=Epochs(epochs, task.epochs_reducer if epochs == task.epochs else None),
        metadata={**(task.metadata or {}), ARM_KEY: record.model_dump(mode="json")},
    )
    task.scorer = [*(task.scorer or []), compliance_scorer()]
    return task


def short_name(spec: str) -> str:
    """A task's name without its package or file."""
    return spec.replace("@", "/").rpartition("/")[2]


def _refuse_what_cannot_apply(spec: str, arm: Arm, settings: TrialSettings) -> None:
    fault = None
    if arm.rewriting:
        fault = f"its input cannot be rewritten. Remove {arm.name}"
    elif arm.retries:
        fault = f"{arm.name} cannot retry. Set `retries: 0`"
    elif "temperatures" in settings.model_fields_set and len(set(settings.temperatures)) > 1:
        fault = "its trials cannot mix temperatures. Give one, as in `temperatures: [0.7, 0.7]`"
    if fault:
        raise InputError(f"{spec} keeps its own solver, so {fault}.")


def _create(spec: str, base: Path, args: dict[str, Any]) -> tuple[Task, str]:
    """The task, and the code of its file if it is a local one."""
    file, _, function = spec.rpartition("@")
    try:
        if not file:
            return registry_create("task", spec, **args), ""
        path = user_path(base, file).resolve()
        code = read_text(path)
        with chdir(path.parent):  # as Inspect does, so that the task finds its data
            return _task_function(path, code, function)(**args), code
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot create the task {spec!r}: {error} "
            "(Name an installed task as package/task, or a local one as file.py@task.)"
        ) from error


@cache
def _task_function(path: Path, code: str, name: str) -> Callable[..., Task]:
    module_spec = importlib.util.spec_from_file_location(f"task_{content_hash(code)}", path)
    if module_spec is None or module_spec.loader is None:
        raise InputError(f"{path} is not a Python file.")
    module = sys.modules[module_spec.name] = importlib.util.module_from_spec(module_spec)
    sys.path.append(str(path.parent))
    module_spec.loader.exec_module(module)
    functions: dict[str, Callable[..., Task]] = {
        key: value
        for key, value in inspect.getmembers(module, inspect.isfunction)
        if value.__module__ == module.__name__
    }
    if name not in functions:
        raise unknown(f"task in {path.name}", name, functions)
    return functions[name]


def _choose_score(spec: str, task: Task, score: str | None) -> str:
    names: list[str] = []
    for scorer in task.scorer or []:
        own = registry_info(scorer).name.rpartition("/")[2]
        repeats = sum(name.rstrip("0123456789") == own for name in names)
        names.append(f"{own}{repeats}" if own in names else own)  # as the log names them
    if not names:
        raise InputError(f"{spec} has no scorer, so its arms cannot be compared.")
    if score is None and len(names) > 1:
        raise InputError(f"{spec} has several scores. Pick one with `score`: {', '.join(names)}.")
    if score is not None and score.partition(".")[0] not in names:
        raise unknown(f"score of {spec}", score, names)
    return score or names[0]


def _sample_hash(sample: Sample) -> str:
    text = sample.input if isinstance(sample.input, str) else [m.text for m in sample.input]
    return content_hash(text, sample.choices, sample.target)
