"""Items, an arm and settings become an Inspect task. Used by `evals` and by studies."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from wordtrial.assembly.foreign import foreign_task
from wordtrial.assembly.options import ItemOptions, TrialSettings
from wordtrial.assembly.task import arm_record, sent_messages, trial_task
from wordtrial.datasets.item import Item

# Release 0.1.0 offered these here. They need the tasks, and so live in `evals.catalogue`.
TASK_NAMES: tuple[str, ...]
task_items: Callable[[str, ItemOptions, Path], list[Item]]

__all__ = [
    "TASK_NAMES",
    "ItemOptions",
    "TrialSettings",
    "arm_record",
    "foreign_task",
    "sent_messages",
    "task_items",
    "trial_task",
]


def __getattr__(name: str) -> object:
    if name in ("TASK_NAMES", "task_items"):
        return getattr(import_module("wordtrial.evals.catalogue"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
