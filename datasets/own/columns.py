"""Taking a field's value from a row, and the user's `columns` that say where it is."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Any

from wordtrial.errors import InputError, unknown
from wordtrial.tables import Row, Table, header_key

ColumnMap = Mapping[str, str | Sequence[str]]
Place = tuple[str, ...]  # a column, and then the steps into its cell

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Source:
    """The places that make one field, and the template that joins them, if any."""

    places: tuple[Place, ...]
    template: str = ""
    is_guess: bool = False  # found under another header than the field's own

    @property
    def column(self) -> str:
        """The first column that it reads."""
        return self.places[0][0]

    def value(self, row: Row) -> Any:
        """The field's value in this row."""
        cells = [cell_at(row.cells, place) for place in self.places]
        if not self.template:
            return cells[0] if len(cells) == 1 else cells
        if None in cells:
            raise InputError(
                f"the cell under {'.'.join(self.places[cells.index(None)])!r} is empty."
            )
        texts = map(passage_text, cells)
        return _PLACEHOLDER.sub(lambda _: next(texts), self.template)


def cell_at(cell: Any, steps: Sequence[str]) -> Any:
    """What lies at the end of the steps, or None. In a list, a name is taken from each entry."""
    if not steps:
        return cell
    step, *rest = steps
    if isinstance(cell, str):  # as a CSV file holds nested data
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell, parse_int=str, parse_float=str)
    if isinstance(cell, Mapping):
        name = step if step in cell else next((k for k in cell if header_key(k) == step), None)
        return cell_at(cell.get(name), rest)
    if not isinstance(cell, list):
        return None
    if step.isdecimal():
        return cell_at(cell[int(step)], rest) if int(step) < len(cell) else None
    found = [cell_at(entry, steps) for entry in cell]
    return found if any(entry is not None for entry in found) else None


def is_filled(table: Table, *place: str) -> bool:
    """Whether any row has a value at this place."""
    return place[0] in table.columns and any(
        cell_at(row.cells, place) is not None for row in table.rows
    )


def cell_text(cell: object) -> str:
    """A cell that holds one value, as text. Dates and lists are refused."""
    if isinstance(cell, date | time | timedelta):
        raise InputError(f"a cell holds the date or time {cell}. Format it as text and retype it.")
    if isinstance(cell, list | dict):
        raise InputError(
            f"expected one value, but found several: {str(cell)[:60]}. "
            "Name the part with a dotted path in `columns`, as in question=item.text."
        )
    return "" if cell is None else str(cell).strip()


def passage_text(cell: object) -> str:
    """A passage may come as a list of its sentences or paragraphs."""
    if isinstance(cell, list):
        return "\n".join(filter(None, map(passage_text, cell)))
    return cell_text(cell)


def mapped_names(mapping: ColumnMap) -> list[str]:
    """The columns that the user's mapping names."""
    return [name for given in mapping.values() for name in _names(given)]


def is_by_number(mapping: ColumnMap) -> bool:
    """Whether the mapping names every column by its position."""
    names = mapped_names(mapping)
    return bool(names) and all(name.isdigit() for name in names)


def numbered_columns(table: Table, mapping: ColumnMap) -> dict[str, str]:
    """The column that each number in the mapping means.

    Headers can be numbers too, as pandas gives 0, 1, 2 to a table that has none. So all the
    numbers are taken for positions, or none is that is also a header.
    """
    numbers = [name for name in mapped_names(mapping) if name.isdecimal()]
    positions = {str(place): column for place, column in enumerate(table.columns, 1)}
    by_position = {
        name: positions[str(int(name))] for name in numbers if str(int(name)) in positions
    }
    by_header = {name: name for name in numbers if name in table.columns}
    if by_position.keys() != set(numbers):
        return by_position | by_header
    if by_header.keys() == set(numbers) and by_header != by_position:
        name = next(name for name in numbers if by_position[name] != name)
        raise InputError(
            f"In `columns`, {name} is ambiguous: {table.source} has a column with that header, and "
            f"the column in position {name}, counting from 1, has the header "
            f"{by_position[name]!r}. Give the columns headers that are not numbers."
        )
    return by_position


def mapped_source(
    table: Table, given: str | Sequence[str], numbered: Mapping[str, str], *, is_list: bool
) -> Source:
    """Several columns make a list where the field is one, and otherwise one text."""
    names = _names(given)
    places = tuple(_place(table, numbered.get(name, name)) for name in names)
    if isinstance(given, str) and _PLACEHOLDER.search(given):
        return Source(places, given)
    if len(places) == 1 or is_list:
        return Source(places)
    # Joined columns keep their headers, or a premise could not be told from a conclusion.
    labels = ["" if name.isdigit() else f"{name}: " for name in names]
    return Source(places, "\n".join(f"{label}{{_}}" for label in labels))


def _names(given: str | Sequence[str]) -> list[str]:
    if isinstance(given, str):
        given = _PLACEHOLDER.findall(given) or given.split("+")
    return [name.strip() for name in given]


def _place(table: Table, name: str) -> Place:
    if column := next((one for one in (name, header_key(name)) if one in table.columns), None):
        return (column,)
    path = tuple(map(header_key, name.split(".")))
    if path[0] not in table.columns:
        raise unknown(f"column of {table.source}", name, table.columns)
    if not is_filled(table, *path):
        sample = str(table.rows[0].cells.get(path[0]))[:120]
        raise InputError(f"No row of {table.source} has {name!r}. Its first {path[0]}: {sample}")
    return path
