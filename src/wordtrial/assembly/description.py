"""A task as one description. Those in `evals` serve `inspect eval` and studies alike."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.scorer import Scorer

from wordtrial.assembly.options import ItemOptions
from wordtrial.datasets.item import Item

Source = Callable[[str, ItemOptions, Path], list[Item]]
"""Given a task's name, the options, and the folder that relative paths start from."""


@dataclass(frozen=True, kw_only=True)
class TaskDescription:
    name: str
    core: Source | None  # its standard items
    generated: Source | None = None
    supplied: Source  # the items of a file or data set that the user names
    temperatures: tuple[float, ...]  # by default, one for each trial
    scorer: Callable[[], Scorer]
    seed_orders_options: bool = False  # if not, a seed without a count would do nothing


TASKS: dict[str, TaskDescription] = {}
"""By name. `evals.catalogue` fills it, before any description can be reached."""
