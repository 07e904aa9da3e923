"""The rewrite file: JSON Lines, with a row for each item and variant."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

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
from wordtrial.errors import InputError, invalid
from wordtrial.files import check_format, read_text, validated
from wordtrial.records import RewriteRecord, content_hash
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
        return {name: fault for name, fault in self.checks.items() if fault}


class Verdict(BaseModel):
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
    verdict: Verdict | None = None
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
        return self.task, self.item, self.variant

    @property
    def current_verdict(self) -> Verdict | None:
        """The verdict, unless the text was edited after it."""
        is_current = self.verdict and self.verdict.rewrite_hash == content_hash(self.text)
        return self.verdict if is_current else None


def source_hash(item: Item) -> str:
    """Of the rewritten part alone, so that shuffling the options keeps a file valid."""
    return content_hash(item.rewritable)


def check_source(row: RewriteRow, item: Item, path: Path) -> None:
    if row.source_hash not in (None, source_hash(item)):
        raise InputError(
            f"Item {item.id!r} has changed since {path} was made. "
            "Delete its rows from that file, and rewrite it again."
        )


def check_condition(row: RewriteRow, condition: str, path: Path) -> None:
    if row.condition not in (None, condition):
        raise InputError(f"{path} was made for {row.condition!r}, not for {condition!r}.")


def read_rows(path: Path) -> list[RewriteRow]:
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
