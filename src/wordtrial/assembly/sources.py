"""Finding a task's items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from inspect_ai.dataset import Sample

from wordtrial.assembly.description import TaskDescription, description, descriptions
from wordtrial.assembly.options import ItemOptions
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.records import content_hash

DEFAULT_GENERATED = 100
HUB_PREFIX = "hf:"

Drawn = TypeVar("Drawn", Item, Sample)


def task_items(task: str | TaskDescription, options: ItemOptions, base: Path) -> list[Item]:
    """The items that `options` name for a task. Relative paths start from `base`."""
    task = description(task) if isinstance(task, str) else task
    if options.items == "generated":
        if task.generated is None:
            able = ", ".join(generating_tasks())
            raise InputError(f"{task.name} has no generator. These have one: {able}.")
        return task.generated(task.name, options, base)
    if not task.seed_orders_options:
        options.check_seed_draws()
    source = task.supplied if options.names_a_source else task.core
    if source is None:
        raise InputError(f"The task `{task.name}` needs items: a file, or hf:OWNER/NAME.")
    return draw(source(task.name, options, base), options.count, options.seed)


def generating_tasks() -> list[str]:
    return [name for name, task in descriptions().items() if task.generated]


def item_bank(task: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.bank import core_items

    allow_only(options, "core items")
    return core_items(task)


def item_generator(task: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.generators import generated_items

    allow_only(options, "generated items", "difficulty")
    count = options.count or DEFAULT_GENERATED
    return generated_items(task, count=count, seed=options.seed, difficulty=options.difficulty)


def local_copy(options: ItemOptions, base: Path) -> Path | None:
    """The file that stands in for a benchmark's download, if one is named."""
    return user_path(base, str(options.items)) if options.names_a_source else None


def own_items(task: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.own import file_items, hub_items

    source = str(options.items)
    reading = {"columns": options.columns, "answers": options.answers}
    if source.startswith(HUB_PREFIX):
        allow_only(options, "a data set", *reading, "split", "subset", "revision")
        items = hub_items(
            source.removeprefix(HUB_PREFIX),
            subset=options.subset,
            split=options.split,
            revision=options.revision,
            columns=options.columns,
            answers=options.answers,
        )
    else:
        allow_only(options, "a file of items", *reading, "split")
        items = file_items(
            user_path(base, source),
            sheet=options.split,
            columns=options.columns,
            answers=options.answers,
        )
    if task == "custom":
        return items
    # Without this, each of the seven tasks would run every row of a file that names its tasks.
    if any(item.task in descriptions() and item.task != "custom" for item in items):
        items = [item for item in items if item.task == task]
        if not items:
            raise InputError(f"{source} has no row whose task is {task!r}.")
    return [replace(item, task=task) for item in items]


def user_path(base: Path, path: str) -> Path:
    return base / Path(path).expanduser()


def allow_only(options: ItemOptions, source: str, *allowed: str) -> None:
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
