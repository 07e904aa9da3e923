"""A table's rows as items."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from wordtrial.datasets.gsm8k import step_values
from wordtrial.datasets.item import Item
from wordtrial.datasets.order import shuffled
from wordtrial.datasets.own.cells import AS_TYPED, LETTER_KEY, RowItem, RowReader
from wordtrial.datasets.own.columns import Source
from wordtrial.datasets.own.graded import criteria_in, graded_item
from wordtrial.datasets.own.headers import has_question
from wordtrial.datasets.own.keys import Neighbours, check_kind, open_key
from wordtrial.datasets.own.numbers import Comma, shows_decimal_comma
from wordtrial.datasets.own.options import (
    Answers,
    ChoiceRow,
    Options,
    choice_keys,
    options_in_question,
)
from wordtrial.datasets.own.task_keys import Keyed, note_doubts, settled
from wordtrial.errors import InputError
from wordtrial.records import Grade
from wordtrial.tables import Row, Table


def table_items(
    table: Table, sources: Mapping[str, Source], answers: Answers, kind: str, seed: int
) -> list[Item]:
    """Every row as an item, or an error that names a broken row."""
    check_kind(kind)
    reader = RowReader(table, sources, answers, kind)
    drafts = []
    for place, row in enumerate(table.rows, 1):
        with _blaming(table, row):
            drafts.append(reader.draft(row, str(place)))
    drafts = _with_letter_keys(table, _with_one_spelling(drafts), answers)
    comma = _comma(table, drafts)
    by_task = defaultdict(list)
    for draft in drafts:
        by_task[draft.item.task].append(draft)
    items: dict[int, Item] = {}
    for group in by_task.values():
        _check_options_were_found(table, group, bool(sources.keys() & {"choices", "a"}))
        open_drafts = [draft for draft in group if not draft.item.choices]
        items |= _open_items(table, open_drafts, comma, sources)
        items |= _choice_items([draft for draft in group if draft.item.choices])
    unique = _with_unique_ids(table, [items[id(row)] for row in table.rows])
    if any(draft.is_keyed and draft.item.answer != "A" for draft in drafts):
        return unique
    return [  # or the first option would always be right
        shuffled(item, seed, was_lettered=False) if draft.is_keyed else item
        for item, draft in zip(unique, drafts, strict=True)
    ]


def free_items(
    table: Table,
    sources: Mapping[str, Source],
    answers: Answers,
    grade: Grade | None,
    rubric: tuple[str, ...],
) -> list[Item]:
    """Every row as an item with no key. A `grade` goes by the shared criteria and the row's own."""
    reader, drafts = RowReader(table, sources, answers, "free"), []
    for place, row in enumerate(table.rows, 1):
        with _blaming(table, row):
            draft = reader.draft(row, str(place))
            if grade:
                if has_question(sources) and not draft.item.question:
                    raise InputError("its question is empty.")
                own = criteria_in(sources["rubric"].value(row)) if "rubric" in sources else ()
                draft = draft._replace(item=graded_item(draft.item, grade, rubric + own))
            drafts.append(draft)
    return _with_unique_ids(table, [draft.item for draft in _with_one_spelling(drafts)])


@contextmanager
def _blaming(table: Table, row: Row) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise table.fault(row, error.message) from error


def _comma(table: Table, drafts: Sequence[RowItem]) -> Comma:
    if table.delimiter != ";":
        return "groups"
    answers = (draft.item.answer for draft in drafts)
    return "decimal" if any(map(shows_decimal_comma, answers)) else "either"


def _open_items(
    table: Table, drafts: Sequence[RowItem], comma: Comma, sources: Mapping[str, Source]
) -> dict[int, Item]:
    if not drafts:
        return {}
    neighbours = Neighbours.of([d.item.answer for d in drafts if d.kind not in AS_TYPED], comma)
    keyed = []
    for row, item, kind, *_ in drafts:
        with _blaming(table, row):
            key = open_key(item.accepted, kind, f"{item.context} {item.question}", neighbours)
        worked = replace(key.given_to(item), steps=step_values(item.answer))
        keyed.append(Keyed(worked, row.number, item.answer, bool(kind)))
    header, cell = sources["answer"].column, sources["answer"].value(drafts[0].row)
    # In the formats that these headers and SQuAD's mapping come from, a list holds alternatives.
    are_aliases = "aliases" in sources or header in ("target", "ideal") or isinstance(cell, Mapping)
    items = settled(keyed, lists_are_aliases=are_aliases)
    keyed = [one._replace(item=item) for one, item in zip(keyed, items, strict=True)]
    note_doubts(keyed, table.source, header, are_aliases)
    return {id(draft.row): item for draft, item in zip(drafts, items, strict=True)}


def _choice_items(drafts: Sequence[RowItem]) -> dict[int, Item]:
    """If one key is a set, all are asked as sets, or the request would give the count away."""
    are_sets = any("," in draft.item.answer or draft.kind == "set" for draft in drafts)
    items = {}
    for row, item, *_ in drafts:
        key = ",".join(item.accepted)
        items[id(row)] = replace(item, kind="set", answer=key, aliases=()) if are_sets else item
    return items


def _check_options_were_found(table: Table, drafts: Sequence[RowItem], has_columns: bool) -> None:
    """An item that has lost its options would be scored as a short text, and always be wrong."""
    inline = sum(draft.is_inline for draft in drafts)
    bare = [draft for draft in drafts if not draft.item.choices and not draft.kind]
    lettered = [(row, item) for row, item, *_ in bare if LETTER_KEY.fullmatch(item.answer)]
    if lettered and (has_columns or inline or len(lettered) > len(drafts) / 2):
        row, item = lettered[0]
        raise table.fault(
            row,
            f"the answer is the letter {item.answer!r}, but there are no options. Fill them in, "
            "map them with `columns` (choices=HEADER), or set `kind` to `text`.",
        )
    for row, item, *_ in bare if inline >= len(bare) else ():
        options = options_in_question(item.question)[1]
        if options and item.answer not in options:
            raise table.fault(
                row,
                f"the answer {item.answer[:60]!r} is none of the options in its question, as "
                "the other rows' answers are. Write its letter, or set `kind` to `text`.",
            )


def _with_letter_keys(table: Table, drafts: list[RowItem], answers: Answers) -> list[RowItem]:
    def is_typed(draft: RowItem) -> bool:
        return bool(draft.item.choices) and not draft.is_keyed

    rows = [
        ChoiceRow(draft.row, draft.item.accepted, Options(draft.item.choices, draft.labels))
        for draft in filter(is_typed, drafts)
    ]
    if isinstance(answers, str) and not any(draft.item.choices for draft in drafts):
        raise InputError(
            f"answers={answers} picks among options, but {table.source} has none. "
            "To give each value a meaning, write answers=0=No,1=Yes."
        )
    keys = iter(choice_keys(table, rows, answers))
    return [
        d._replace(item=replace(d.item, answer=next(keys), aliases=())) if is_typed(d) else d
        for d in drafts
    ]


def _with_one_spelling(drafts: list[RowItem]) -> list[RowItem]:
    """A task typed as both "Sums" and "sums" is one task, named by its commonest spelling."""
    names: dict[str, str] = {}
    renamed = {}
    for task, _ in Counter(draft.item.task for draft in drafts).most_common():
        name = names.setdefault(unicodedata.normalize("NFKC", task).casefold().rstrip("."), task)
        if name != task:
            renamed[task] = name
    return [
        d._replace(item=replace(d.item, task=renamed[d.item.task])) if d.item.task in renamed else d
        for d in drafts
    ]


def _with_unique_ids(table: Table, items: list[Item]) -> list[Item]:
    """Tasks may each number their items from 1. Such ids get the task's name in front."""
    first_rows: dict[tuple[str, str], Row] = {}
    for row, item in zip(table.rows, items, strict=True):
        first = first_rows.setdefault((item.task, item.id), row)
        if first is not row:
            raise table.fault(row, f"the id {item.id!r} repeats that of row {first.number}.")
    uses = Counter(item.id for item in items)
    return [replace(i, id=f"{i.task}/{i.id}") if uses[i.id] > 1 else i for i in items]
