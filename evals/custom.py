"""Your own items.

inspect eval wordtrial/custom -T items=mine.csv -T condition=rule.yaml --model openai/gpt-5.6-terra
"""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments
from wordtrial.assembly.own import own_items
from wordtrial.assembly.sources import TaskDescription

CUSTOM = TaskDescription(name="custom", core=None, supplied=own_items)


@task
def custom(condition: str = "control", items: str | None = None, **options: Any) -> Task:
    """Choice, VALID/INVALID, numeric or short-answer questions from a file or `hf:OWNER/NAME`."""
    return task_from_arguments(CUSTOM, condition=condition, items=items, **options)
