"""From a file or a data set to items: the steps in order, and how many items there may be."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wordtrial.datasets.hub import load_split
from wordtrial.datasets.item import DEFAULT_SEED, Item
from wordtrial.datasets.own.cases import Case, flag, read_case, tags_in
from wordtrial.datasets.own.columns import ColumnMap, Source, cell_text, is_by_number
from wordtrial.datasets.own.headers import (
    check_required,
    expected_headers,
    find_sources,
    has_question,
    suite_sources,
)
from wordtrial.datasets.own.layouts import unnested, with_expected_as_key, with_last_reply
from wordtrial.datasets.own.options import Answers
from wordtrial.datasets.own.references import References
from wordtrial.datasets.own.rows import free_items, table_items
from wordtrial.datasets.own.suites import Test, read_suite, row_test
from wordtrial.datasets.own.unused import Unused, unused_columns
from wordtrial.errors import InputError, unknown
from wordtrial.findings import NOTHING, Finding, note
from wordtrial.messages import prompt_columns
from wordtrial.records import Grade
from wordtrial.tables import Row, Table, header_key, read_table, table_of_records

MAX_MEGABYTES = 100
MAX_ITEMS = 200_000
LONGEST_ID = 80  # characters of a test's description
LONGEST_SHARED_INPUT = 2000  # characters. A longer value that all items share is part of the prompt

_GROUPING = re.compile(
    r"(?:^|_)(?:(?:sub)?(?:topic|subject|category|domain|group)|type|level|difficulty|tag|lang"
    r"|language|locale|source|segment|slice)s?$"
)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What the user says of how a table holds its items, and of how they will be used."""

    columns: ColumnMap = field(default_factory=dict)
    answers: Answers = None
    kind: str = ""  # of every row that names none
    seed: int = DEFAULT_SEED  # orders options that the table gives as right and wrong
    grade: Grade | None = None
    rubric: tuple[str, ...] = ()  # the criteria of every row
    checks: Test | None = None  # of every row
    has_scorer: bool = False
    allow_code: bool = False
    prompts: Sequence[str] | None = ()  # the arms' texts. None: unknown, so any column may be used


@dataclass(frozen=True)
class ItemSource:
    """A table as it was read. A suite's tests are its rows, with their variables as columns."""

    table: Table
    files: References | None = None
    tests: list[Test] | None = None  # None for an ordinary table


@dataclass(frozen=True)
class ItemTable:
    """A table, and the item that each of its rows makes."""

    table: Table
    items: list[Item]
    fields: dict[str, str]  # each field that was found -> its columns
    variables: list[str]  # the columns that the prompts use
    unused: list[Unused]


def file_items(
    path: Path, *, sheet: str | None = None, columns: ColumnMap, answers: Answers = None
) -> list[Item]:
    """The items in a CSV, TSV, JSON, JSONL, YAML, Excel or Parquet file."""
    source = file_source(path, columns, sheet=sheet)
    return read_items(source, Layout(columns=columns, answers=answers)).items


def hub_items(
    name: str,
    *,
    subset: str | None,
    split: str | None,
    revision: str | None,
    columns: ColumnMap,
    answers: Answers = None,
) -> list[Item]:
    """The items in one split of a data set on the Hub, or in a folder of that layout."""
    source = hub_source(name, subset=subset, split=split, revision=revision)
    return read_items(source, Layout(columns=columns, answers=answers)).items


def file_source(
    path: Path, columns: ColumnMap, *, sheet: str | None = None, encoding: str | None = None
) -> ItemSource:
    """The table or the suite in a file."""
    is_readable = path.is_file() and path.stat().st_size <= MAX_MEGABYTES * 1e6 and not sheet
    if is_readable and (tests := read_suite(path, encoding)) is not None:
        headers = {header_key(name): name for test in tests for name in test.content["vars"]}
        rows = [Row(number, {}) for number in range(1, len(tests) + 1)]
        table = Table(str(path), list(headers), rows, headers=headers)
    else:
        tests = None
        table = read_table(
            path,
            expected_headers(columns),
            sheet=sheet,
            may_lack_header=is_by_number(columns),
            max_megabytes=MAX_MEGABYTES,
            encoding=encoding,
        )
    _check_count(table.source, len(table.rows))
    return ItemSource(table, References.of(path), tests)


def hub_source(
    name: str, *, subset: str | None, split: str | None, revision: str | None
) -> ItemSource:
    """The table in one split of a data set."""
    try:
        data = load_split(name, subset, split=split, revision=revision)
    except Exception as error:  # its failures share no base class
        raise InputError(
            f"Cannot load the data set {name}: {error} "
            "If you are offline, download its file and give that as `items`."
        ) from error
    if isinstance(data, dict):
        if len(data) > 1:
            raise InputError(
                f"{name} has several splits. Pick one with `split`: {', '.join(data)}."
            )
        (data,) = data.values()
    _check_count(name, len(data))
    return ItemSource(table_of_records(name, enumerate(data, 1)))


def rows_where(source: ItemSource, wanted: Mapping[str, str | Sequence[str]]) -> ItemSource:
    """The source with only the rows that have one of these values in each of these columns."""
    table = source.table
    if wanted and source.tests is not None:
        raise InputError(
            f"`where` chooses rows of a table, and {table.source} is a suite of tests."
        )
    for name, given in wanted.items():
        if (column := header_key(name)) not in table.columns:
            raise unknown(f"column of {table.source}:", name, table.columns)
        cells = [cell_text(row.cells.get(column, "")) for row in table.rows]
        values = {given} if isinstance(given, str) else set(given)
        for value in sorted(values.difference(cells)):
            raise unknown(f"value of {name}", value, sorted(set(cells))[:50])
        rows = [row for row, cell in zip(table.rows, cells, strict=True) if cell in values]
        table = replace(table, rows=rows)
    return replace(source, table=table)


def _check_count(source: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"{source} has {count:,} rows, but the limit is {MAX_ITEMS:,}. Split it.")


def read_items(source: ItemSource, layout: Layout) -> ItemTable:
    """An item for each row, or an error that names a broken row."""
    table, mapping, tests = source.table, layout.columns, source.tests
    if not table.rows:
        raise InputError(
            f"{table.source} holds no items. If it has no header, map `columns` by number."
        )
    if tests is None:
        table, mapping = with_expected_as_key(*unnested(table, mapping), layout.grade)
        is_judged = bool(layout.grade or layout.checks or layout.has_scorer)
        table = with_last_reply(table, mapping, is_judged=is_judged)
        tests = [row_test(table, row, source.files) for row in table.rows]
    names = tuple({name: None for test in tests for name in test.content["vars"]})
    used = {name for prompt in layout.prompts or () for name in prompt_columns(prompt, names)}
    cases = [read_case(test, layout.checks, used, layout.allow_code) for test in tests]
    table = _with_values(table, tests, cases, is_suite=source.tests is not None)

    used_keys = set(map(header_key, used))
    has_checks = any(case.checks for case in cases)
    is_suite = source.tests is not None or any(
        key.startswith("__expected") for key in table.columns
    )
    is_judged = has_checks or layout.has_scorer
    if is_suite:
        needs_key = layout.grade == "reference" or not is_judged
        sources = suite_sources(table, mapping, used_keys, needs_key=needs_key)
        if layout.grade == "reference" and has_checks and "answer" not in sources:
            layout = replace(layout, grade=None)  # its checks say what is expected
    else:
        sources = find_sources(table, mapping, used_keys, is_free=is_judged or bool(layout.grade))
    _drop_key_that_is_a_variable(table, sources, mapping, used_keys, cases, is_judged)
    check_required(
        table,
        sources,
        needs_question=not (used or is_judged or is_suite or layout.prompts is None),
        needs_answer=layout.grade == "reference" or not (layout.grade or is_judged or is_suite),
    )
    items = _items(table, sources, layout, cases)
    if source.tests is not None or "__description" in table.columns:
        items = items if "id" in sources else _with_names(items, tests)
    items = _with_cases(table, sources, items, cases, used)
    if layout.prompts is None or (used and is_suite):
        used_keys = set(table.columns)
    used_keys |= {
        key for key in table.columns if key.startswith("__") or key not in map(header_key, names)
    }
    used_keys |= {header_key(name) for case in cases for name in case.checked_columns}
    unused = unused_columns(table, sources, items, used_keys)
    fields = {name: "+".join(map(".".join, one.places)) for name, one in sources.items()}
    if not layout.has_scorer:
        table, items = _without_unchecked(table, items)
    return ItemTable(table, items, fields, sorted(used), unused)


def _with_values(
    table: Table, tests: Sequence[Test], cases: Sequence[Case], *, is_suite: bool
) -> Table:
    """The table with a suite's variables, and with the text of each file that a cell names."""
    rows = []
    for row, test, case in zip(table.rows, tests, cases, strict=True):
        given = test.content["vars"]
        values = {header_key(k): v for k, v in case.variables.items() if is_suite or v != given[k]}
        rows.append(Row(row.number, row.cells | values) if values else row)
    return replace(table, rows=rows)


def _drop_key_that_is_a_variable(
    table: Table,
    sources: dict[str, Source],
    mapping: ColumnMap,
    used: Collection[str],
    cases: Sequence[Case],
    is_judged: bool,
) -> None:
    """A column that a prompt or a check takes, as in `contains: {{answer}}`, is no key itself."""
    answer = sources.get("answer")
    if answer is None or len(answer.places[0]) > 1:
        return
    checked = {header_key(name) for case in cases for name in case.checked_columns}
    if (
        is_judged
        and "answer" not in map(header_key, mapping)
        and answer.column in {*used, *checked}
    ):
        del sources["answer"]
    elif answer.column in used:
        raise InputError(
            f"A prompt uses the variable {answer.column!r}, which is the key in {table.source}, so "
            "the model would be shown the answer. To send the braces as they are, put {% raw %} "
            "and {% endraw %} around them."
        )


def _items(
    table: Table, sources: Mapping[str, Source], layout: Layout, cases: Sequence[Case]
) -> list[Item]:
    """Rows with a key are read together, since one key may show what kind another is."""
    keyed: list[Row] = []
    free: list[Row] = []
    for row, case in zip(table.rows, cases, strict=True):
        has_key = "scores" in sources or (
            "answer" in sources
            and (not case.checks or sources["answer"].value(row) not in (None, "", []))
        )
        (keyed if has_key and not (layout.grade or layout.has_scorer) else free).append(row)
    items: dict[int, Item] = {}
    if keyed:
        found = table_items(
            replace(table, rows=keyed), sources, layout.answers, layout.kind, layout.seed
        )
        items |= zip(map(id, keyed), found, strict=True)
    if free:
        found = free_items(
            replace(table, rows=free), sources, layout.answers, layout.grade, layout.rubric
        )
        items |= zip(map(id, free), found, strict=True)
    ordered = [items[id(row)] for row in table.rows]
    if keyed and free and "id" not in sources:
        return [replace(item, id=str(place)) for place, item in enumerate(ordered, 1)]
    return ordered


def _with_names(items: Sequence[Item], tests: Sequence[Test]) -> list[Item]:
    """A test goes by its id or its description, and by its position where those do not tell."""
    given = (test.content.get("id", test.content.get("description")) or "" for test in tests)
    names = [" ".join(str(name).split())[:LONGEST_ID].strip() for name in given]
    uses = Counter(name or item.id for name, item in zip(names, items, strict=True))
    return [
        replace(item, id=name if uses[name] == 1 else f"{name} #{item.id}") if name else item
        for name, item in zip(names, items, strict=True)
    ]


def _with_cases(
    table: Table,
    sources: Mapping[str, Source],
    items: Sequence[Item],
    cases: Sequence[Case],
    used: Collection[str],
) -> list[Item]:
    """Each item with its variables, checks, tools and tags."""

    def headers(*fields: str) -> tuple[str, ...]:
        found = (sources[name] for name in fields if name in sources)
        return tuple(table.headers[place[0]] for source in found for place in source.places)

    options = [name for name in sources if len(name) == 1 or name == "choices"]
    columns = {
        "question": headers("question"),
        "context": headers("context"),
        "options": headers(*options),
    }
    # An application may ask the question itself, from any of the variables.
    asking = (
        used if used or has_question(sources) else {n for case in cases for n in case.variables}
    )
    others = sorted(set(asking).difference(*columns.values()))
    inputs = tuple(name for name in others if not _is_part_of_the_prompt(name, cases))
    grouping = [key for key in table.columns if _GROUPING.search(key) and not key.startswith("__")]
    grouping = [key for key in grouping if table.headers[key] not in headers(*sources)]
    flags = [flag(row.cells.get("required", "")) for row in table.rows]
    is_flag_column = None not in flags  # `required` may also be a column of other text
    return [
        replace(
            item,
            variables=case.variables,
            columns=columns,
            inputs=inputs,
            checks=case.checks,
            threshold=case.threshold,
            tools=case.tools,
            required=case.required or (is_flag_column and bool(is_required)),
            tags=tags_in({key: row.cells.get(key) for key in grouping})
            | tags_in(row.cells.get("metadata"))
            | dict(case.tags),
        )
        for item, row, case, is_required in zip(items, table.rows, cases, flags, strict=True)
    ]


def _is_part_of_the_prompt(name: str, cases: Sequence[Case]) -> bool:
    first = cases[0].variables.get(name)
    is_shared = len(cases) > 1 and all(case.variables.get(name) == first for case in cases)
    return is_shared and len(json.dumps(first)) > LONGEST_SHARED_INPUT


def _without_unchecked(table: Table, items: list[Item]) -> tuple[Table, list[Item]]:
    """A test with no check passes whatever the reply, and so would only dilute an effect."""
    kept = [n for n, item in enumerate(items) if item.kind != "free" or item.grade or item.checks]
    if not kept:
        raise InputError(
            f"No item of {table.source} has a key or a check, so any reply would pass. "
            "Add some with --checks, --scorer or --grade."
        )
    if left := [items[n].id for n in sorted(set(range(len(items))) - set(kept))]:
        message = f"{table.source}: {len(left)} of its tests have no check, and so were not run."
        evidence = ", ".join(left[:10])
        note(Finding("tests_without_checks", message, evidence, "Give them checks.", NOTHING))
    return replace(table, rows=[table.rows[n] for n in kept]), [items[n] for n in kept]
