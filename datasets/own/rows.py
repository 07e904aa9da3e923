"""A table's rows as items."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.datasets.own.answers import Answers, ChoiceRow, choice_keys, open_key, translate
from wordtrial.datasets.own.columns import (
    OPTION_FIELDS,
    ColumnMap,
    Source,
    cell_text,
    find_sources,
)
from wordtrial.datasets.own.numbers import Comma, shows_decimal_comma
from wordtrial.datasets.own.options import options_in_question, read_options
from wordtrial.errors import InputError
from wordtrial.tables import Row, Table

DEFAULT_TASK = "custom"


def table_items(table: Table, columns: ColumnMap, answers: Answers) -> list[Item]:
    """Every row as an item, or an error that names the first broken row."""
    if not table.rows:
        raise InputError(
            f"{table.source} holds no items. If it has no header, map `columns` by number."
        )
    sources = find_sources(table, columns)
    comma = _comma(table, sources["answer"])
    items = []
    for place, row in enumerate(table.rows, 1):
        try:
            items.append(_item(row, sources, str(place), answers, comma))
        except InputError as error:
            raise table.fault(row, error.message) from error
    _check_options_were_found(table, items, sources)
    return _with_unique_ids(table, _with_one_spelling(_with_letter_keys(table, items, answers)))


def _comma(table: Table, answer: Source) -> Comma:
    if table.delimiter != ";":
        return "groups"
    cells = (str(row.cells.get(answer.columns[0], "")).strip() for row in table.rows)
    return "decimal" if any(map(shows_decimal_comma, cells)) else "either"


def _item(
    row: Row, sources: Mapping[str, Source], default_id: str, answers: Answers, comma: Comma
) -> Item:
    """The row's item. Where it has options, its answer is still as typed."""

    def text(field: str) -> str:
        return cell_text(sources[field].value(row)) if field in sources else ""

    def name(field: str) -> str:
        return " ".join(unicodedata.normalize("NFC", text(field)).split())

    for field in ("question", "answer", "id"):
        if field in sources and not text(field):
            raise InputError(f"its {field} is empty.")
    question, answer = text("question"), translate(text("answer"), answers)
    options = read_options(sources["choices"].value(row)) if "choices" in sources else ()
    options = options or read_options([text(letter) for letter in OPTION_FIELDS])
    if not options and answer.strip("().").upper() in set(LETTERS) and text("kind") != "text":
        question, options = options_in_question(question)
    item = Item(
        id=name("id") or default_id,
        task=name("task") or DEFAULT_TASK,
        cluster=name("cluster"),
        context=text("context"),
        question=question,
        kind="choice",
        choices=options,
        answer=answer,
    )
    if options:
        return item
    kind, key = open_key(answer, text("kind").lower(), comma)
    return replace(item, kind=kind, answer=key)


def _check_options_were_found(
    table: Table, items: list[Item], sources: Mapping[str, Source]
) -> None:
    """A letter with no options would be scored as a short text, and always be wrong."""
    lettered = [
        (row, item)
        for row, item in zip(table.rows, items, strict=True)
        if item.kind == "text" and item.answer.upper() in set(LETTERS) and "kind" not in row.cells
    ]
    if lettered and (len(lettered) > len(items) / 2 or sources.keys() & {"choices", "a"}):
        row, item = lettered[0]
        raise table.fault(
            row,
            f"the answer is the letter {item.answer!r}, but there are no options. Fill them in, "
            "map them with `columns` (choices=HEADER), or add a column `kind` that says `text`.",
        )


def _with_letter_keys(table: Table, items: list[Item], answers: Answers) -> list[Item]:
    pairs = zip(table.rows, items, strict=True)
    rows = [ChoiceRow(row, item.answer, item.choices) for row, item in pairs if item.choices]
    if isinstance(answers, str) and not rows:
        raise InputError(f"answers={answers} picks among options, but {table.source} has none.")
    keys = iter(choice_keys(table, rows, answers))
    return [replace(item, answer=next(keys)) if item.choices else item for item in items]


def _with_one_spelling(items: list[Item]) -> list[Item]:
    """A task typed as both "Sums" and "sums" is one task, named by its commonest spelling."""
    names: dict[str, str] = {}
    renamed = {}
    for task, _ in Counter(item.task for item in items).most_common():
        name = names.setdefault(unicodedata.normalize("NFKC", task).casefold().rstrip("."), task)
        if name != task:
            renamed[task] = name
    return [replace(i, task=renamed[i.task]) if i.task in renamed else i for i in items]


def _with_unique_ids(table: Table, items: list[Item]) -> list[Item]:
    """Tasks may each number their items from 1. Such ids get the task's name in front."""
    first_rows: dict[tuple[str, str], int] = {}
    for row, item in zip(table.rows, items, strict=True):
        first = first_rows.setdefault((item.task, item.id), row.number)
        if first != row.number:
            raise table.fault(row, f"the id {item.id!r} repeats that of row {first}.")
    uses = Counter(item.id for item in items)
    return [replace(i, id=f"{i.task}/{i.id}") if uses[i.id] > 1 else i for i in items]
