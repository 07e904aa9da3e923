"""GSM8K (Cobbe et al. 2021), the pilot task of the etymology paper.

inspect eval evals/gsm8k.py -T count=50 --model openai/gpt-5.6-terra
"""

from pathlib import Path
from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments
from wordtrial.assembly.options import ItemOptions
from wordtrial.assembly.sources import TaskDescription, allow_only, local_copy
from wordtrial.datasets.item import Item


def _problems(name: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.gsm8k import gsm8k_items

    allow_only(options, name)
    return gsm8k_items(file=local_copy(options, base))


GSM8K = TaskDescription(
    name="gsm8k",
    core=_problems,
    supplied=_problems,
    temperatures=(0.0,),  # one trial, as in the etymology paper
)


@task
def gsm8k(condition: str = "control", items: str | None = None, **options: Any) -> Task:
    """Zero-shot school arithmetic, once at temperature 0. `items` replaces the download."""
    return task_from_arguments(GSM8K, condition=condition, items=items, **options)
