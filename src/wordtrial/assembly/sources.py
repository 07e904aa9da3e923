"""A task's description, and finding the items that it and the options name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from inspect_ai.dataset import Sample

from wordtrial.assembly.graded import with_checks, with_checks_file
from wordtrial.assembly.options import PAPER_TEMPERATURES, ItemOptions
from wordtrial.datasets.item import Item
from wordtrial.datasets.order import shuffled
from wordtrial.datasets.own.cases import in_promptfoo
from wordtrial.errors import InputError
from wordtrial.files import home_expanded
from wordtrial.records import content_hash
from wordtrial.scorers.checks import UnsupportedCheckError

ItemSource = Callable[[str, ItemOptions, Path], list[Item]]
"""Given a task's name, the options, and the folder that relative paths start from."""

DEFAULT_GENERATED = 100
HUB_PREFIX = "hf:"
_FOR_ANY_SOURCE = ("items", "count", "seed", "shuffle", "scorer", "checks", "grader", "allow_code")

Drawn = TypeVar("Drawn", Item, Sample)


@dataclass(frozen=True, kw_only=True)
class TaskDescription:
    """Where a task's items come from, and how often each is asked by default."""

    name: str
    core: ItemSource | None  # its standard items
    generated: ItemSource | None = None
    supplied: ItemSource  # the items of a file or data set that the user names
    temperatures: tuple[float, ...] = PAPER_TEMPERATURES  # by default, one for each trial
    seed_orders_options: bool = False  # if not, a seed without a count would do nothing


TASKS: dict[str, TaskDescription] = {}
"""By name. `evals.catalogue` fills it, before any description can be reached."""


def described_items(task: TaskDescription, options: ItemOptions, base: Path) -> list[Item]:
    """The items that `options` name for a task. Relative paths start from `base`."""
    try:
        items = _chosen_items(task, options, base)
        if options.checks and not any(item.checks for item in items):  # own items have them by now
            items = with_checks_file(items, user_path(base, options.checks))
    except UnsupportedCheckError as error:
        raise in_promptfoo(error, str(options.items)) from error
    items = with_checks(items, options.scorer, base)
    if not options.shuffle:
        return items
    if not any(item.choices for item in items):
        raise InputError("The option `shuffle` reorders options, but these items have none.")
    return [shuffled(item, options.seed) for item in items]


def _chosen_items(task: TaskDescription, options: ItemOptions, base: Path) -> list[Item]:
    if options.items == "generated":
        if task.generated is None:
            able = ", ".join(generating_tasks())
            raise InputError(f"{task.name} has no generator. These have one: {able}.")
        return task.generated(task.name, options, base)
    source = task.supplied if options.names_a_source else task.core
    if source is None:
        raise InputError(f"The task `{task.name}` needs items: a file, or hf:OWNER/NAME.")
    items = source(task.name, options, base)
    if not (task.seed_orders_options or options.shuffle or any(i.is_shuffled for i in items)):
        options.check_seed_draws()
    return draw(items, options.count, options.seed)


def generating_tasks() -> list[str]:
    """The names of the tasks that have a generator."""
    return [name for name, task in TASKS.items() if task.generated]


def item_bank(task: str, options: ItemOptions, base: Path) -> list[Item]:
    """The task's built-in items."""
    from wordtrial.datasets.bank import core_items

    allow_only(options, "core items")
    return core_items(task)


def item_generator(task: str, options: ItemOptions, base: Path) -> list[Item]:
    """New items of the task, from its generator."""
    from wordtrial.datasets.generators import generated_items

    allow_only(options, "generated items", "difficulty")
    if options.difficulty == "auto":
        raise InputError(
            "`difficulty: auto` needs a pilot, which only a study runs. Put the task in a study "
            "file for `wordtrial run`, or name a level."
        )
    count = options.count or DEFAULT_GENERATED
    return generated_items(task, count=count, seed=options.seed, difficulty=options.difficulty)


def local_copy(options: ItemOptions, base: Path) -> Path | None:
    """The file that stands in for a benchmark's download, if one is named."""
    return user_path(base, str(options.items)) if options.names_a_source else None


def user_path(base: Path, path: str) -> Path:
    """A path that the user wrote, which may be relative to `base` or start with `~`."""
    return base / home_expanded(path)


def allow_only(options: ItemOptions, source: str, *allowed: str) -> None:
    """An option that would be ignored is a mistake that the user should hear of."""
    given = options.model_dump(exclude_defaults=True).keys() & ItemOptions.model_fields.keys()
    if ignored := sorted(given - {*_FOR_ANY_SOURCE, *allowed}):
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
