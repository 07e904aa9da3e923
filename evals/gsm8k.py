"""GSM8K (Cobbe et al. 2021), the pilot task of the etymology paper.

inspect eval evals/gsm8k.py -T count=50 --model openai/gpt-4o
"""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments


@task
def gsm8k(condition: str = "control", items: str | None = None, **options: Any) -> Task:
    """Zero-shot school arithmetic, once at temperature 0. `items` replaces the download."""
    return task_from_arguments("gsm8k", condition=condition, items=items, **options)
