"""Items joined to their rows in a rewrite file. An original never stands in for a rewrite."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_file import (
    RETIRED,
    UNNAMED,
    RewriteRow,
    check_condition,
    check_source,
    read_rows,
)
from wordtrial.datasets.rewrite_measures import rewrite_measures
from wordtrial.errors import InputError
from wordtrial.records import RewriteRecord, Stage, content_hash


@dataclass(frozen=True)
class RewrittenItem:
    item: Item  # the original
    text: str  # in place of `item.rewritable`
    record: RewriteRecord


@dataclass(frozen=True, kw_only=True)
class RewrittenItems:
    samples: list[RewrittenItem]  # one for each accepted variant; may be empty
    rejected: Mapping[str, str]  # item -> why no rewrite of it was accepted
    translator: str
    stage: Stage
    prompt: str | None


def apply_rewrites(items: Sequence[Item], path: Path, *, condition: str) -> RewrittenItems:
    """The rewrites of `items` that the file holds. Its rows for other items are ignored.

    Args:
        items: The originals. Each needs a row, unless this is a file of validation variants.
        path: The rewrite file.
        condition: The name of the condition that rewrites, which the file must have been made for.
    """
    rows = read_rows(path)
    for row in rows:
        check_condition(row, condition, path)
    stage = _stage(rows, path)
    matched = _match(items, rows, path)
    if stage == "main":
        _require_every_item(matched, path)
    used = [row for _, own in matched for row in own]
    return RewrittenItems(
        samples=[
            RewrittenItem(item, row.text, _record(item, row))
            for item, own in matched
            for row in own
            if row.accepted
        ],
        rejected={
            item.id: "; ".join(own[0].reasons) or "no reason given"
            for item, own in matched
            if own and not any(row.accepted for row in own)
        },
        translator=_translator(used, path),
        stage=stage,
        prompt=next((row.prompt for row in used if row.prompt), None),
    )


Matched = list[tuple[Item, list[RewriteRow]]]


def _match(items: Sequence[Item], rows: Sequence[RewriteRow], path: Path) -> Matched:
    by_id = defaultdict(list)
    for row in rows:
        if row.selection != RETIRED:
            by_id[row.item].append(row)
    tasks_with_id = Counter(item.id for item in items)
    matched = []
    for item in items:
        own = [row for row in by_id[item.id] if row.task in (None, item.task)]
        if tasks_with_id[item.id] > 1 and any(row.task is None for row in own):
            raise InputError(f"Several tasks have an item {item.id!r}: add `task` to {path}.")
        if len({row.variant for row in own}) < len(own):
            raise InputError(
                f"{path} repeats item {item.id!r}. Keep one row, or give each its own `variant`."
            )
        for row in own:
            check_source(row, item, path)
        matched.append((item, sorted(own, key=lambda row: row.variant)))
    return matched


def _require_every_item(matched: Matched, path: Path) -> None:
    if missing := [item for item, own in matched if not own]:
        raise InputError(
            f"{path} has no row for {len(missing)} of the {len(matched)} items, such as "
            f"{missing[0].id!r} of the task {missing[0].task}. "
            "Run `wordtrial rewrite` on the same items to add them."
        )


def _stage(rows: Sequence[RewriteRow], path: Path) -> Stage:
    selected = {row.selection is not None for row in rows}
    if len(selected) > 1:
        raise InputError(f"{path}: rows with a `selection` belong in a file of their own.")
    return "validation" if True in selected else "main"


def _translator(rows: Sequence[RewriteRow], path: Path) -> str:
    translators = sorted({row.translator for row in rows})
    if len(translators) > 1:
        raise InputError(f"{path} mixes translators: {', '.join(translators)}. Give each a file.")
    return translators[0] if translators else UNNAMED


def _record(item: Item, row: RewriteRow) -> RewriteRecord:
    # Measuring loads the etymology data, so stored measures are used while they fit the text.
    if row.measures.get("rewrite_hash") == content_hash(row.text):
        record = cast(RewriteRecord, dict(row.measures))
    else:
        record = rewrite_measures(item.rewritable, row.text)
    verdict = row.current_verdict
    record["variant"] = row.variant
    record["translator"] = row.translator
    record["judge_flagged"] = verdict.flagged if verdict else None
    if row.selection:
        record["selection"] = row.selection
    return record
