"""The model-written item banks that ship with the package: one JSONL file per task."""

import json
from pathlib import Path
from typing import Any

from wordtrial.datasets.item import Item
from wordtrial.errors import unknown

_BANKS = Path(__file__).parent / "core"


def core_items(task: str) -> list[Item]:
    """The fixed items of one of the seven reasoning tasks, or of `factual_recall`."""
    banks = {path.stem: path for path in _BANKS.glob("*.jsonl")}
    if task not in banks:
        raise unknown("task with core items", task, banks)
    with banks[task].open(encoding="utf-8") as lines:
        return [_item(json.loads(line)) for line in lines]


def _item(row: dict[str, Any]) -> Item:
    choices = tuple(row.get("choices", ()))
    return Item(
        id=row["id"],
        task=row["task"],
        kind="choice" if choices else "validity",
        question=row["question"],
        choices=choices,
        answer=row["answer"],
        why=row["why"],
        facts=row.get("facts", {}),
    )
