"""Recall without reasoning, where the regularizer theory predicts the least gain from a ban."""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments
from wordtrial.assembly.own import own_items
from wordtrial.assembly.sources import TaskDescription, item_bank

FACTUAL_RECALL = TaskDescription(name="factual_recall", core=item_bank, supplied=own_items)


@task
def factual_recall(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Which option states the fact?"""
    return task_from_arguments(FACTUAL_RECALL, condition=condition, items=items, **options)
