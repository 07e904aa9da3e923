"""The rewrite file, which has a line of JSON for each item and variant, and its items.

An original never stands in for a rewrite that is missing or was rejected.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_measures import rewrite_measures
from wordtrial.errors import InputError, invalid
from wordtrial.files import check_format, read_text, validated
from wordtrial.records import RewriteRecord, Stage, content_hash
from wordtrial.tables import read_table

FORMAT = 1
UNNAMED = "unnamed"  # the translator of a file that names none
RETIRED = "retired"  # the selection of a validation row whose item is no longer a target

RowKey = tuple[str | None, str, int]  # task, item, variant
_RECORD = TypeAdapter(dict[str, Any])


class RewriteAttempt(BaseModel):
    """One reply of the translator."""

    request: str
    text: str
    checks: dict[str, str | None]  # each check that ran -> its fault, or None if it passed
    tokens: int = 0
    cost: float | None = None

    @property
    def faults(self) -> dict[str, str]:
        """The checks that failed, each with its fault."""
        return {name: fault for name, fault in self.checks.items() if fault}


class JudgeVerdict(BaseModel):
    """A judge's view of one rewrite."""

    judge: str
    rewrite_hash: str
    flagged: bool | None = None  # None: the reply held no verdict
    reply: str
    tokens: int = 0
    cost: float | None = None


class RewriteRow(BaseModel):
    """One rewrite. A file made by other means needs only `item`, `accepted` and `text`."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="allow")

    format: int = FORMAT
    task: str | None = None
    item: str = Field(min_length=1)
    variant: int = Field(default=0, ge=0)
    accepted: bool
    reasons: list[str] = []
    text: str = ""
    selection: str | None = None  # validation only: the target sets that hold the item
    condition: str | None = None
    translator: str = UNNAMED
    temperature: float | None = None
    source_hash: str | None = None
    brief_hash: str | None = None  # of the brief and its checks
    translator_hash: str | None = None  # of the model and its settings
    prompt: str | None = None
    measures: dict[str, Any] = {}
    verdict: JudgeVerdict | None = None
    attempts: list[RewriteAttempt] = []

    @field_validator("measures")
    @classmethod
    def _restore_numbers(cls, measures: dict[str, Any]) -> dict[str, Any]:
        """A user's table is read with its numbers as text."""
        kinds = RewriteRecord.__annotations__
        return {
            name: kinds[name](str(value))
            for name, value in measures.items()
            if kinds.get(name) in (int, float, str)
        }

    @field_validator("reasons", mode="before")
    @classmethod
    def _accept_one_reason(cls, reasons: object) -> object:
        return [reasons] if isinstance(reasons, str) else reasons

    @model_validator(mode="after")
    def _accepted_has_text(self) -> Self:
        if self.accepted and not self.text:
            raise ValueError("an accepted row needs its `text`")
        return self

    @property
    def key(self) -> RowKey:
        """What tells it from the file's other rows."""
        return self.task, self.item, self.variant

    @property
    def current_verdict(self) -> JudgeVerdict | None:
        """The verdict, unless the text was edited after it."""
        is_current = self.verdict and self.verdict.rewrite_hash == content_hash(self.text)
        return self.verdict if is_current else None


def source_hash(item: Item) -> str:
    """Of the rewritten part alone, so that shuffling the options keeps a file valid."""
    return content_hash(item.rewritable)


def check_source(row: RewriteRow, item: Item, path: Path) -> None:
    """Refuse a row that was made from another text than the item's."""
    if row.source_hash not in (None, source_hash(item)):
        raise InputError(
            f"Item {item.id!r} has changed since {path} was made. "
            "Delete its rows from that file, and rewrite it again."
        )


def check_condition(row: RewriteRow, condition: str, path: Path) -> None:
    """Refuse a row that was made for another condition."""
    if row.condition not in (None, condition):
        raise InputError(f"{path} was made for {row.condition!r}, not for {condition!r}.")


def read_rows(path: Path) -> list[RewriteRow]:
    """The rows of a rewrite file, or of a user's table of rewrites."""
    rows = []
    for number, cells in _records(path):
        place = f"{path}, row {number}"
        check_format(cells.get("format", FORMAT), FORMAT, place)
        rows.append(validated(RewriteRow, cells, place))
    return rows


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """JSON Lines is our own format, and is read strictly. Anything else is a user's table."""
    if path.suffix.lower() != ".jsonl":
        yield from read_table(path, ("item", "text", "accepted")).rows
        return
    for number, line in enumerate(read_text(path, "utf-8").split("\n"), 1):
        try:
            record = _RECORD.validate_json(line) if line.strip() else {}
        except ValidationError as error:
            raise invalid(f"{path}, row {number}", error) from error
        if record:
            yield number, {name: value for name, value in record.items() if value is not None}


def write_rows(path: Path, rows: Iterable[RewriteRow]) -> None:
    """Replace the file in one step, so that no reader or crash finds half of it."""
    draft = path.with_name(f".{path.name}.tmp")
    with draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(row.model_dump_json(exclude_none=True) + "\n" for row in rows)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@dataclass(frozen=True)
class RewrittenItem:
    """An item with one accepted rewrite."""

    item: Item  # the original
    text: str  # in place of `item.rewritable`
    record: RewriteRecord


@dataclass(frozen=True, kw_only=True)
class RewrittenItems:
    """What a rewrite file holds for a task's items."""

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
