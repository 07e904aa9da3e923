"""Items, an arm and settings become an Inspect task. Used by `evals` and by studies."""

from wordtrial.assembly.description import descriptions
from wordtrial.assembly.foreign import foreign_task
from wordtrial.assembly.options import ItemOptions, TrialSettings
from wordtrial.assembly.sources import task_items
from wordtrial.assembly.task import arm_record, sent_messages, trial_task

TASK_NAMES: tuple[str, ...]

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


def __getattr__(name: str) -> tuple[str, ...]:
    if name == "TASK_NAMES":  # known only once `evals`, which imports this package, is loaded
        return tuple(descriptions())
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
