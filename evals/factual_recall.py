"""Recall without reasoning, where the regularizer theory predicts the least gain from a ban."""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments


@task
def factual_recall(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Which option states the fact?"""
    return task_from_arguments("factual_recall", condition=condition, items=items, **options)
