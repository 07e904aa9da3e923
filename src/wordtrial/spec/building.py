"""Building a `Study` from its file: loading its arms, models and items. Needs no API key."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from wordtrial.assembly.foreign import foreign_items
from wordtrial.assembly.options import arm_settings, checked_settings
from wordtrial.assembly.sources import user_path
from wordtrial.conditions import Arm, load_arm
from wordtrial.conditions.arm import PLACEBO_PREFIX, distinct_conditions
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError, unknown
from wordtrial.evals.catalogue import task_items
from wordtrial.files import read_text, validated
from wordtrial.providers import read_prices
from wordtrial.spec.file import StudyFile, TaskEntry, overridden, read_study_file
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.refusals import check_study, refuse_repeats
from wordtrial.spec.study import Study, StudyTask, arm_named

MOST_CROSSED_ARMS = 256


def load_study(path: Path, **overrides: Any) -> Study:
    """The study in a file, or an `InputError` that names what is wrong with it.

    `overrides` replace keys of the file, or its tasks' `items` and `count`. See `overridden`.
    """
    base = path.resolve().parent
    return build_study(overridden(read_study_file(path), base, **overrides), base)


def build_study(file: StudyFile, base: Path, loaded: Mapping[str, Arm] | None = None) -> Study:
    """Load and check all that `file` names. Relative paths start from `base`.

    `loaded` holds arms that the caller already has, by the text that `file` lists each under.
    """
    prices = user_path(base, file.prices) if file.prices else None
    prompt = read_text(user_path(base, file.system_prompt)) if file.system_prompt else None
    load = _arm_loader(file, base, loaded or {}, prompt)
    crossed = crossed_arms(file, load)
    arms = _checked_arms(file, base, [*(arm for arm, _ in crossed), *map(load, file.conditions)])
    if crossed and "baseline" not in file.model_fields_set:
        file = file.model_copy(update={"baseline": crossed[0][0].name})
    chosen = models_of(file, arms, base)
    arm_named(file.baseline, "baseline", arms, base)  # before items, which may be a download
    prompts = [text for arm in arms for text in arm.texts(prompt)] + [file.answer_request or ""]
    tasks = _load_tasks(file, base, prompts, rewritten=any(arm.rewriting for arm in arms))
    study = Study(
        file=file,
        base=base,
        models=chosen,
        arms=arms,
        tasks=tasks,
        shared_prompt=prompt,
        prices=read_prices(prices) if prices else {},
        factors={arm.name: levels for arm, levels in crossed},
        ready_rewrites=_ready_rewrites(file, base, arms, tasks),
    )
    check_study(study)
    return study


def models_of(file: StudyFile, arms: Sequence[Arm], base: Path) -> tuple[ModelEntry, ...]:
    """The models that the file lists, and then those that only its conditions name."""
    models = list(file.models)
    for name in dict.fromkeys(arm.model for arm in arms if arm.model):
        if not any(entry.label == name for entry in models):
            models.append(validated(ModelEntry, name, "An arm's model"))
    if not models:
        raise InputError("The study names no model. List `models` in it, or pass --model.")
    refuse_repeats((entry.label for entry in models), "model", "Give each its own `label`.")
    if file.reasoning_effort:
        effort = {"reasoning_effort": file.reasoning_effort}
        checked_settings(effort, "model", {})
        models = [one.model_copy(update={"settings": one.settings | effort}) for one in models]
    return tuple(_located(entry, base) for entry in models)


def _located(entry: ModelEntry, base: Path) -> ModelEntry:
    """An application's file is looked for beside the study, and then in the working directory."""
    if not entry.is_application:
        return entry
    file = entry.model.partition("/")[2].rpartition(":")[0]
    return entry.located(base if user_path(base, file).is_file() else Path.cwd())


def _arm_loader(
    file: StudyFile, base: Path, loaded: Mapping[str, Arm], shared: str | None
) -> Callable[[str], Arm]:
    """Loads an arm by the text that the file lists. A placebo needs the baseline's prompt."""

    def baseline_prompt() -> str | None:
        levels = (one.values() if isinstance(one, dict) else one for one in file.factors.values())
        specs = [*(spec for own in levels for spec in own), *file.conditions]
        arms = [load(spec) for spec in specs if PLACEBO_PREFIX not in spec]
        if file.factors and "baseline" not in file.model_fields_set:
            return next((arm.whole_prompt for arm in arms if arm.whole_prompt), shared)
        with suppress(InputError):
            name = arm_named(file.baseline, "baseline", arms, base)
            return next(arm for arm in arms if arm.name == name).system_prompt(shared=shared)
        return None

    def load(spec: str) -> Arm:
        is_placebo = PLACEBO_PREFIX in spec and spec not in loaded
        return loaded.get(spec) or load_arm(spec, base, baseline_prompt() if is_placebo else None)

    return load


def _checked_arms(file: StudyFile, base: Path, arms: Sequence[Arm]) -> tuple[Arm, ...]:
    distinct_conditions(part for arm in arms for part in arm.parts)
    for arm in arms:
        arm_settings(arm)  # checked now, since an arm that rewrites is built after paid calls
    refuse_repeats((arm.name for arm in arms), "condition", "List each once.")
    if isinstance(file.retries, int):
        if file.retries and not any(arm.bans for arm in arms):
            raise InputError("`retries` needs a condition with a ban, and the study has none.")
        retries = {arm.name: file.retries for arm in arms if arm.bans}
    else:
        given = file.retries or {}
        retries = {arm_named(spec, "retries", arms, base): cap for spec, cap in given.items()}
    return tuple(
        arm.with_retries(retries[arm.name]) if arm.name in retries else arm for arm in arms
    )


def _load_tasks(
    file: StudyFile, base: Path, prompts: Sequence[str], rewritten: bool
) -> tuple[StudyTask, ...]:
    refuse_repeats((entry.label for entry in file.tasks), "task", "Give each its own `name`.")
    entries = [with_shared_checks(entry, file).for_prompts(prompts) for entry in file.tasks]
    tasks = tuple(StudyTask(entry, load_items(entry, base, rewritten)) for entry in entries)
    every_item = (f"{item.task}: {item.id}" for task in tasks for item in task.items)
    refuse_repeats(every_item, "item", "Give each task that holds it a `name`.")
    return tasks


def with_shared_checks(entry: TaskEntry, file: StudyFile) -> TaskEntry:
    """The task with the study's `checks` as its own."""
    if file.checks and (entry.is_foreign or entry.checks):
        has = "keeps its own scorer" if entry.is_foreign else "has `checks` too"
        raise InputError(f"{entry.label} {has}. Move the study's `checks` into its tasks.")
    return entry.model_copy(update={"checks": file.checks}) if file.checks else entry


def load_items(entry: TaskEntry, base: Path, rewritten: bool = False) -> tuple[Item, ...]:
    """The task's items. Those of another package's task are loaded only to be rewritten."""
    if entry.is_foreign and not rewritten:
        return ()
    if entry.is_foreign:
        chosen = entry.model_dump(include={"args", "count", "seed"})
        return tuple(foreign_items(entry.task, base=base, name=entry.label, **chosen))
    items = task_items(entry.task, entry.before_pilot, base)
    if entry.name is None:
        return tuple(items)
    if len({item.task for item in items}) > 1:  # a user's file with a task column
        return tuple(replace(item, task=f"{entry.name}/{item.task}") for item in items)
    return tuple(replace(item, task=entry.name) for item in items)


def _ready_rewrites(
    file: StudyFile, base: Path, arms: Sequence[Arm], tasks: Sequence[StudyTask]
) -> dict[tuple[str, str], Path]:
    rewriting = [Arm((arm.rewriting,)) for arm in arms if arm.rewriting]
    if file.rewrites and not rewriting:
        raise InputError("`rewrites` is given, but no condition of the study rewrites the input.")
    names = [task.name for task in tasks]
    ready = {}
    for spec, files in file.rewrites.items():
        condition = arm_named(spec, "rewrites", rewriting, base)
        by_task = dict.fromkeys(names, files) if isinstance(files, str) else files
        for task, path in by_task.items():
            if task not in names:
                raise unknown("task under `rewrites`", task, names)
            ready[task, condition] = user_path(base, path)
    return ready


def crossed_arms(file: StudyFile, load: Callable[[str], Arm]) -> list[tuple[Arm, dict[str, str]]]:
    """An arm for each combination of levels, with those levels. The first has every reference."""
    factors: dict[str, dict[str, Arm]] = {}
    for factor, given in file.factors.items():
        if not re.fullmatch(r"[\w.-]+", factor):
            raise InputError(f"The factor {factor!r} may hold only letters, digits, _, - and .")
        arms = [load(spec) for spec in (given.values() if isinstance(given, dict) else given)]
        names = list(given) if isinstance(given, dict) else [arm.name for arm in arms]
        if len({arm.name for arm in arms}) < len(arms):
            raise InputError(f"The factor {factor} has the same condition at two levels.")
        factors[factor] = dict(zip(names, arms, strict=True))
    if (count := prod(map(len, factors.values()))) > MOST_CROSSED_ARMS:
        raise InputError(f"The factors make {count:,} arms, and the limit is {MOST_CROSSED_ARMS}.")
    crossed = []
    for chosen in product(*factors.values()) if factors else ():
        levels = dict(zip(factors, chosen, strict=True))
        parts = [part for factor, level in levels.items() for part in factors[factor][level].parts]
        if len({part.name for part in parts}) < len(parts):
            raise InputError(
                "Two factors share a condition, so their effects cannot be told apart."
            )
        crossed.append((Arm(tuple(parts)), levels))
    return crossed
