"""Finding a task's items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from inspect_ai.dataset import Sample

from wordtrial.assembly.options import ItemOptions
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError, unknown
from wordtrial.records import content_hash

REASONING_TASKS = (
    "syllogisms",
    "causal_reasoning",
    "analogical_reasoning",
    "classification",
    "epistemic_calibration",
    "ethical_dilemmas",
    "math_word_problems",
)
TASK_NAMES = (*REASONING_TASKS, "factual_recall", "musr", "gsm8k", "custom")
DEFAULT_GENERATED = 100
HUB_PREFIX = "hf:"

Drawn = TypeVar("Drawn", Item, Sample)


def task_items(task: str, options: ItemOptions, base: Path) -> list[Item]:
    """The items that `options` name for a task. Relative paths start from `base`."""
    if task not in TASK_NAMES:
        raise unknown("task", task, TASK_NAMES)
    if options.items == "generated":
        return _generated(task, options)
    if task != "musr":  # whose seed also orders the options
        options.check_seed_draws()
    if task in ("musr", "gsm8k"):
        items = _benchmark(task, options, base)
    elif options.items in (None, "core"):
        items = _core(task, options)
    else:
        items = _own(task, options, base)
    return draw(items, options.count, options.seed)


def _core(task: str, options: ItemOptions) -> list[Item]:
    from wordtrial.datasets.bank import core_items

    if task == "custom":
        raise InputError("The task `custom` needs items: a file, or hf:OWNER/NAME.")
    _allow_only(options, "core items")
    return core_items(task)


def _generated(task: str, options: ItemOptions) -> list[Item]:
    from wordtrial.datasets.generators import generated_items

    if task not in REASONING_TASKS:
        raise InputError(f"{task} has no generator. These have one: {', '.join(REASONING_TASKS)}.")
    _allow_only(options, "generated items", "difficulty")
    count = options.count or DEFAULT_GENERATED
    return generated_items(task, count=count, seed=options.seed, difficulty=options.difficulty)


def _benchmark(task: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.gsm8k import gsm8k_items
    from wordtrial.datasets.musr import DEFAULT_SPLIT, musr_items

    file = None if options.items in (None, "core") else user_path(base, str(options.items))
    if task == "gsm8k":
        _allow_only(options, task)
        return gsm8k_items(file=file)
    _allow_only(options, task, "split")
    return musr_items(options.split or DEFAULT_SPLIT, file=file, seed=options.seed)


def _own(task: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.own import file_items, hub_items

    source = str(options.items)
    reading = {"columns": options.columns, "answers": options.answers}
    if source.startswith(HUB_PREFIX):
        _allow_only(options, "a data set", *reading, "split", "subset", "revision")
        items = hub_items(
            source.removeprefix(HUB_PREFIX),
            subset=options.subset,
            split=options.split,
            revision=options.revision,
            columns=options.columns,
            answers=options.answers,
        )
    else:
        _allow_only(options, "a file of items", *reading, "split")
        items = file_items(
            user_path(base, source),
            sheet=options.split,
            columns=options.columns,
            answers=options.answers,
        )
    if task == "custom":
        return items
    # Without this, each of the seven tasks would run every row of a file that names its tasks.
    if any(item.task in TASK_NAMES and item.task != "custom" for item in items):
        items = [item for item in items if item.task == task]
        if not items:
            raise InputError(f"{source} has no row whose task is {task!r}.")
    return [replace(item, task=task) for item in items]


def user_path(base: Path, path: str) -> Path:
    return base / Path(path).expanduser()


def _allow_only(options: ItemOptions, source: str, *allowed: str) -> None:
    """An option that would be ignored is a mistake that the user should hear of."""
    given = options.model_dump(exclude_defaults=True).keys() & ItemOptions.model_fields.keys()
    if ignored := sorted(given - {"items", "count", "seed", *allowed}):
        raise InputError(f"The option `{ignored[0]}` does not apply to {source}.")


def draw(items: Sequence[Drawn], count: int | None, seed: int) -> list[Drawn]:
    """A seeded subset in the source's order. A larger count keeps a smaller one's items."""
    if count is None:
        return list(items)
    if count > len(items):
        raise InputError(f"count is {count}, but the source has only {len(items)} items.")
    drawn = set(
        sorted((item.id for item in items), key=lambda id_: content_hash(seed, id_))[:count]
    )
    return [item for item in items if item.id in drawn]
