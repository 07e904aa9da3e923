"""MuSR (Sprague et al. 2024), the main task of the etymology paper.

inspect eval evals/musr.py -T condition=anglish -T rewrites=musr.jsonl --model openai/gpt-5.6-terra
"""

from pathlib import Path
from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments
from wordtrial.assembly.options import ItemOptions
from wordtrial.assembly.sources import TaskDescription, allow_only, local_copy
from wordtrial.datasets.item import Item


def _stories(name: str, options: ItemOptions, base: Path) -> list[Item]:
    from wordtrial.datasets.musr import DEFAULT_SPLIT, musr_items

    allow_only(options, name, "split")
    split = options.split or DEFAULT_SPLIT
    return musr_items(split, file=local_copy(options, base), seed=options.seed)


MUSR = TaskDescription(
    name="musr",
    core=_stories,
    supplied=_stories,
    temperatures=(0.0,),  # one trial, as in the etymology paper
    seed_orders_options=True,
)


@task
def musr(
    condition: str = "control",
    items: str | None = None,
    split: str = "murder_mysteries",
    **options: Any,
) -> Task:
    """Reasoning over a long narrative, once at temperature 0. `items` replaces the download."""
    return task_from_arguments(MUSR, condition=condition, items=items, split=split, **options)
