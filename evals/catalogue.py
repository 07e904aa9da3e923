"""Every task's description. A task that is listed here can be named in a study."""

from pathlib import Path

from wordtrial.assembly.options import ItemOptions
from wordtrial.assembly.sources import TASKS as TASKS
from wordtrial.assembly.sources import described_items
from wordtrial.datasets.item import Item
from wordtrial.errors import unknown
from wordtrial.evals.custom import CUSTOM
from wordtrial.evals.factual_recall import FACTUAL_RECALL
from wordtrial.evals.gsm8k import GSM8K
from wordtrial.evals.musr import MUSR
from wordtrial.evals.reasoning import REASONING

TASKS.update(
    {task.name: task for task in (*REASONING.values(), FACTUAL_RECALL, MUSR, GSM8K, CUSTOM)}
)
TASK_NAMES = tuple(TASKS)


def task_items(task: str, options: ItemOptions, base: Path) -> list[Item]:
    """The items that `options` name for a task. Relative paths start from `base`."""
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    return described_items(TASKS[task], options, base)
