"""Which of a table's columns hold which part of an item."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Any

from wordtrial.datasets.item import LETTERS
from wordtrial.errors import InputError, unknown
from wordtrial.tables import Row, Table, header_key

ColumnMap = Mapping[str, str | Sequence[str]]

OPTION_FIELDS = tuple("abcdefghij")
FIELDS = ("question", "answer", "choices", "context", "id", "task", "cluster", "kind")
_OPTION_STEMS = ("option_", "option", "choice_", "choice", "answer_", "answer")
_OTHER_HEADERS = {
    "question": ("question_text",),
    "answer": ("correct_answer", "answer_key"),
    "choices": ("options",),
    "context": ("passage",),
    **{
        letter: tuple(f"{stem}{label}" for stem in _OPTION_STEMS for label in (letter, number))
        for number, letter in enumerate(OPTION_FIELDS, 1)
    },
}
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Source:
    """The columns that make one field, and the template that joins them, if any."""

    columns: tuple[str, ...]
    template: str = ""

    def value(self, row: Row) -> Any:
        if len(self.columns) == 1 and not self.template:
            return row.cells.get(self.columns[0])
        cells = [row.cells.get(column) for column in self.columns]
        if not self.template:
            return cells
        if None in cells:
            raise InputError(f"the cell under {self.columns[cells.index(None)]!r} is empty.")
        texts = map(cell_text, cells)
        return _PLACEHOLDER.sub(lambda _: next(texts), self.template)


def cell_text(cell: object) -> str:
    if isinstance(cell, date | time | timedelta):
        raise InputError(f"a cell holds the date or time {cell}. Format it as text and retype it.")
    if isinstance(cell, list | dict):
        raise InputError(f"expected one value, but found several: {str(cell)[:60]}")
    return "" if cell is None else str(cell).strip()


def expected_headers(mapping: ColumnMap) -> list[str]:
    named = [name for given in mapping.values() for name in _names(given) if not name.isdigit()]
    return [*FIELDS, *OPTION_FIELDS, *sum(_OTHER_HEADERS.values(), ()), *named]


def is_by_number(mapping: ColumnMap) -> bool:
    names = [name for given in mapping.values() for name in _names(given)]
    return bool(names) and all(name.isdigit() for name in names)


def find_sources(table: Table, mapping: ColumnMap) -> dict[str, Source]:
    """The source of each field that the table has: the user's mapping, or else its own name."""
    sources = {}
    for field, given in mapping.items():
        if header_key(field) not in FIELDS + OPTION_FIELDS:
            raise unknown("item field in `columns`", field, [*FIELDS, *LETTERS])
        sources[header_key(field)] = _mapped_source(table, header_key(field), given)
    taken = {column for source in sources.values() for column in source.columns}
    other_headers = _OTHER_HEADERS | _options_from_zero(table)
    for field in FIELDS + OPTION_FIELDS:
        headers = [field, *other_headers.get(field, ())]
        found = [name for name in headers if name in table.columns and name not in taken]
        if found and field not in sources:
            sources[field] = Source((found[0],))
    for field in ("question", "answer"):
        if field not in sources:
            raise InputError(
                f"{table.source} has no column {field!r}; its first row has: "
                f"{', '.join(name[:30] for name in table.columns)}. Say which to use with "
                f"`columns`: {field}=HEADER, or {field}=NUMBER for a file with no header."
            )
    _check_option_columns(table, sources)
    return sources


def _options_from_zero(table: Table) -> dict[str, tuple[str, ...]]:
    """Where a table has `option_0`, its `option_1` is B."""
    stems = [stem for stem in _OPTION_STEMS if f"{stem}0" in table.columns]
    return {
        letter: tuple(f"{stem}{number}" for stem in stems)
        for number, letter in enumerate(OPTION_FIELDS)
        if stems
    }


def _check_option_columns(table: Table, sources: Mapping[str, Source]) -> None:
    letters = [letter for letter in OPTION_FIELDS if letter in sources]
    if letters and (gaps := sorted(set(OPTION_FIELDS[: len(letters)]) - set(letters))):
        raise InputError(
            f"{table.source} has the option column {letters[-1].upper()} but no {gaps[0].upper()}."
        )
    if len(letters) == len(OPTION_FIELDS) and "k" in table.columns:
        raise InputError(f"{table.source} has options past J, the last one supported.")


def _names(given: str | Sequence[str]) -> list[str]:
    if isinstance(given, str):
        given = _PLACEHOLDER.findall(given) or given.split("+")
    return [name.strip() for name in given]


def _mapped_source(table: Table, field: str, given: str | Sequence[str]) -> Source:
    names = _names(given)
    columns = tuple(_column(table, name) for name in names)
    if isinstance(given, str) and _PLACEHOLDER.search(given):
        return Source(columns, given)
    if len(columns) == 1 or field == "choices":
        return Source(columns)
    # Joined columns keep their headers, or a premise could not be told from a conclusion.
    labels = ["" if name.isdigit() else f"{name}: " for name in names]
    return Source(columns, "\n".join(f"{label}{{_}}" for label in labels))


def _column(table: Table, name: str) -> str:
    if header_key(name) in table.columns:
        return header_key(name)
    if name.isdigit() and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    raise unknown(f"column of {table.source}", name, table.columns)
