"""The columns that no field uses, and whether the items seem to need one of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wordtrial.datasets.item import Item
from wordtrial.datasets.own.columns import Place, Source, cell_at
from wordtrial.errors import InputError
from wordtrial.tables import Table, header_key

LONG_WORDS = 5  # in an average cell
SAMPLE_ROWS = 200

_OPTIONS = re.compile(
    r"option|choice|candidate|alternative|distractor|ending\d|^sol\d|ans(?:wer)?_?\d$|^ans\w*\d$"
)
_CONTENT = re.compile(r"image|figure|table|context|hypothesis|instruction|^input$|^prompt$")
_BOOKKEEPING = re.compile(
    r"(?:^|[._])(?:u{0,2}id|qid|idx|ind|i?index|no|(?:sub)?(?:topic|subject|category|domain)|type"
    r"|level|difficulty|grade|source|split|dataset|tag|lang|language|author|date|year|version|url"
    r"|link|required|license|meta|metadata|answer|truth|gold|expected)s?(?:$|[._])"
)
_GIVES_KEY_AWAY = re.compile(
    r"solution|rationale|explanation|reason|proof|formula|equation|answer|correct|target|label"
    r"|truth|expected|reference|ideal|golden|response|completion"
    r"|(?:^|[._])(?:exp|cot|gold|steps|output|code)(?:$|[._])"
)
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|\S+")


class Unused(NamedTuple):
    """A column that no field or prompt uses."""

    name: str
    matters: bool  # it holds long text, or its header is not one of those that only file an item
    words: int  # that were not sent


def unused_columns(
    table: Table, sources: Mapping[str, Source], items: Sequence[Item], variables: Iterable[str]
) -> list[Unused]:
    """Those with something in them. It is an error if the items make no sense without one."""
    used = {place for source in sources.values() for place in source.places}
    used |= {(name,) for name in variables}
    columns = {}
    unused = []
    for place in _unused_places(table, used):
        name = ".".join(place)
        columns[name] = cells = [cell_at(row.cells, place) for row in table.rows]
        filled = [(c, item) for c, item in zip(cells, items, strict=True) if c not in (None, [])]
        if filled:
            unsent = [cell for cell, item in filled[:SAMPLE_ROWS] if not _is_sent(cell, item)]
            words = sum(len(_WORD.findall(text)) for cell in unsent for text in _texts(cell))
            is_long = words >= LONG_WORDS * min(len(filled), SAMPLE_ROWS)
            is_named = _OPTIONS.search(name) or _CONTENT.search(name)
            matters = is_long or is_named or not _BOOKKEEPING.search(name)
            unused.append(Unused(name, bool(unsent and matters), words))
    _check_keys_are_no_positions(table, columns, items)
    _check_questions_are_whole(table, columns, unused, items)
    return unused


def likeliest_context(columns: Iterable[Unused]) -> str | None:
    """The column to propose for sending. It is never one that may hold the working or the key."""
    safe = [column for column in columns if not _GIVES_KEY_AWAY.search(column.name)]
    return max(safe, key=lambda column: (column.matters, column.words)).name if safe else None


def _unused_places(table: Table, used: set[Place]) -> Iterator[Place]:
    for column in table.columns:
        steps = {place[1:2] for place in used if place[0] == column}
        if not steps:
            yield (column,)
        elif () not in steps and isinstance(cell := table.rows[0].cells.get(column), Mapping):
            yield from ((column, key) for key in map(header_key, cell) if (key,) not in steps)


def _texts(cell: Any) -> Iterator[str]:
    pending = [cell]
    while pending:
        value = pending.pop()
        if isinstance(value, Mapping | list):
            pending += value.values() if isinstance(value, Mapping) else value
        elif value is not None:
            yield str(value)


def _is_sent(cell: Any, item: Item) -> bool:
    sent = " ".join([item.context, item.question, *item.choices]).casefold()
    return isinstance(cell, str) and cell.strip().casefold() in sent


def _check_keys_are_no_positions(
    table: Table, columns: Mapping[str, list[Any]], items: Sequence[Item]
) -> None:
    """Small whole numbers beside options that were not recognised count those options."""
    names = [name for name in columns if _OPTIONS.search(name)]
    if not names or "kind" in table.columns:
        return
    for place, item in enumerate(items):
        texts = [text for name in names for text in _texts(columns[name][place])]
        count = sum(len(re.split(r"[|;,\n]", text)) for text in texts)
        if not (
            item.answer.isdecimal() and len(item.answer) < 3 and max(int(item.answer), 2) <= count
        ):
            return
    raise InputError(
        f"{table.source}: every answer could be a position in {', '.join(names)}, which no field "
        f"uses. Map the options with `columns` (choices={'+'.join(names)}), or add a column `kind` "
        "that says `number`."
    )


def _check_questions_are_whole(
    table: Table, columns: Mapping[str, list[Any]], unused: Sequence[Unused], items: Sequence[Item]
) -> None:
    """If most items are one question with different keys, what tells them apart was not sent."""
    alike = defaultdict(list)
    for place, item in enumerate(items):
        inputs = repr([item.later_turns, *map(item.variables.get, item.inputs)])
        asked = (item.turns, item.context, item.question, frozenset(item.choices), inputs)
        alike[asked].append(place)
    clashes = [places for places in alike.values() if len({items[p].key_texts for p in places}) > 1]
    if sum(map(len, clashes)) <= len(items) / 2:
        return
    first = clashes[0]
    telling = [name for name, cells in columns.items() if len({str(cells[p]) for p in first}) > 1]
    if telling:
        likeliest = likeliest_context(column for column in unused if column.name in telling)
        other = next(p for p in first if items[p].key_texts != items[first[0]].key_texts)
        raise table.fault(
            table.rows[other],
            f"it asks just what row {table.rows[first[0]].number} asks, but has another answer, "
            f"and so do most rows. They differ in {', '.join(telling)}, which no field uses. "
            f"Map what belongs to the item with `columns`, as in context={likeliest or 'HEADER'}.",
        )
