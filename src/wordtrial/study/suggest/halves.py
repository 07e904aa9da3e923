"""Splitting the items in two, and storing each half."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from wordtrial.assembly import ItemOptions, task_items
from wordtrial.assembly.samples import Framing, user_message
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.records import content_hash

FEWEST_CLUSTERS = 4  # a half needs two for an interval


def halves(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item]]:
    """The items to screen on and those to confirm on. Each task is halved, and no cluster is."""
    clusters = defaultdict(list)
    for item in sorted(items, key=lambda item: (item.task, item.id)):
        clusters[item.cluster].append(item)
    if len(clusters) < FEWEST_CLUSTERS:
        raise InputError(
            f"Two stages need at least {FEWEST_CLUSTERS} independent items, and far more to find "
            f"an effect. The logs have {len(clusters)}."
        )
    dealt = sorted(clusters.values(), key=lambda one: (one[0].task, content_hash(seed, one[0].id)))
    to_screen = {cluster[0].cluster for cluster in dealt[1::2]}
    return (
        [item for item in items if item.cluster in to_screen],
        [item for item in items if item.cluster not in to_screen],
    )


def as_jsonl(items: Sequence[Item]) -> str:
    """A file of own items."""
    rows = (
        {
            "id": item.id,
            "task": item.task,
            "cluster": item.cluster,
            "kind": item.kind,
            "question": item.question,
            "answer": item.answer,
        }
        | ({"choices": item.choices} if item.choices else {})
        for item in items
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def check_unchanged(items: Sequence[Item], options: ItemOptions) -> None:
    """Refuse items that, once stored and read with `options`, would be asked or keyed otherwise."""
    with TemporaryDirectory() as folder:
        Path(folder, "items.jsonl").write_text(as_jsonl(items), encoding="utf-8")
        stored = options.model_copy(update={"items": "items.jsonl"})
        read = task_items("custom", stored, Path(folder))
    for item, again in zip(items, read, strict=True):
        asked, asked_again = (user_message(one, Framing()) for one in (item, again))
        if (asked, item.answer) != (asked_again, again.answer):
            raise InputError(f"Item {item.id} of {item.task} cannot be stored as it was asked.")
