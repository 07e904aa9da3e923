"""MuSR (Sprague et al. 2024), the main task of the etymology paper.

inspect eval evals/musr.py -T condition=anglish -T rewrites=anglish.jsonl --model openai/gpt-4o
"""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments


@task
def musr(
    condition: str = "control",
    items: str | None = None,
    split: str = "murder_mysteries",
    **options: Any,
) -> Task:
    """Reasoning over a long narrative, once at temperature 0. `items` replaces the download."""
    return task_from_arguments("musr", condition=condition, items=items, split=split, **options)
