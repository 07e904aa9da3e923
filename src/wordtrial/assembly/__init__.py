"""Items, an arm and settings become an Inspect task. Used by `evals` and by studies."""

from wordtrial.assembly.foreign import foreign_task
from wordtrial.assembly.options import ItemOptions, TrialSettings
from wordtrial.assembly.sources import TASK_NAMES, task_items
from wordtrial.assembly.task import arm_record, trial_task

__all__ = [
    "TASK_NAMES",
    "ItemOptions",
    "TrialSettings",
    "arm_record",
    "foreign_task",
    "task_items",
    "trial_task",
]
