"""Files whose records are not yet one item each: nested questions, and chat transcripts."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordtrial.datasets.own.columns import ColumnMap, cell_text, mapped_names
from wordtrial.datasets.own.headers import HEADERS
from wordtrial.errors import InputError
from wordtrial.messages import Turn, messages_in, turns_of
from wordtrial.scorers.checks import looks_like_check
from wordtrial.tables import Row, Table, header_key, table_of_records

EXPECTED = "__expected"
LONGEST_KEY = 6  # words. A longer last reply is prose, which only a grader can compare with


def unnested(table: Table, mapping: ColumnMap) -> tuple[Table, ColumnMap]:
    """A row for each question in lists such as SQuAD's, with the fields that stand above it."""
    is_indexed = any(re.search(r"\.\d+(?:\.|$)", name) for name in mapped_names(mapping))
    steps = None if is_indexed else _steps_to_questions(table.rows[0].cells)
    if not steps or re.fullmatch(
        r"[^.]+", str(mapping.get("question", "")).replace("question", "")
    ):
        return table, mapping
    records: list[tuple[int, Any]] = [(row.number, row.cells) for row in table.rows]
    for step in steps:
        records = [
            (number, {k: v for k, v in record.items() if k not in (step, "id")} | _flat(inner))
            for number, record in records
            for inner in record.get(step) or ()
            if isinstance(inner, Mapping)
        ]
    path = re.compile(rf"(?<![\w.])(?:data\.)?(?:(?:{'|'.join(map(re.escape, steps))})\.)+")
    shorter = {
        name: path.sub("", given) if isinstance(given, str) else [path.sub("", x) for x in given]
        for name, given in mapping.items()
    }
    return replace(table_of_records(table.source, records), encoding=table.encoding), shorter


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with SQuAD's list of answers, each a `text` and its place, as their texts."""
    answers = record.get("answers")
    is_listed = isinstance(answers, list) and all(isinstance(one, Mapping) for one in answers)
    if answers and is_listed and all("text" in one for one in answers):
        return {**record, "answers": {"text": [one["text"] for one in answers]}}
    return dict(record)


def with_expected_as_key(
    table: Table, mapping: ColumnMap, grade: str | None
) -> tuple[Table, ColumnMap]:
    """The table with `__expected` as an ordinary column, where it is meant as the key.

    It is if the user maps it so, or asks for grading by reference and no cell names a check.
    """
    if EXPECTED not in table.columns:
        return table, mapping
    cells = (cell_text(row.cells.get(EXPECTED, "")) for row in table.rows)
    has_key = "answer" in mapping or not set(table.columns).isdisjoint(HEADERS["answer"].split())
    is_reference = grade == "reference" and not has_key and not any(map(looks_like_check, cells))
    if not (is_reference or mapping.get("answer") == EXPECTED):
        return table, mapping

    def renamed(name: str) -> str:
        return "expected_key" if name == EXPECTED else name

    rows = [Row(row.number, {renamed(k): v for k, v in row.cells.items()}) for row in table.rows]
    headers = {renamed(key): renamed(typed) for key, typed in table.headers.items()}
    table = replace(table, rows=rows, columns=list(map(renamed, table.columns)), headers=headers)
    return table, {**mapping, "answer": renamed(EXPECTED)}


def _steps_to_questions(record: Mapping[str, Any]) -> list[str] | None:
    if any(header_key(name) in HEADERS["question"].split() for name in record):
        return []
    for name, cell in record.items():
        is_nested = isinstance(cell, list) and cell and isinstance(cell[0], Mapping)
        if is_nested and (steps := _steps_to_questions(cell[0])) is not None:
            return [name, *steps]
    return None


def with_last_reply(table: Table, mapping: ColumnMap, *, is_judged: bool) -> Table:
    """Transcripts that end with the assistant's reply, with that reply as what is expected.

    A short reply is the key, and tool calls become checks. Prose is a reference for the grader,
    unless the user `is_judged` replies in another way.
    """
    mapped = {header_key(name): header_key(given) for name, given in mapping.items()}
    asking = [mapped["question"]] if "question" in mapped else HEADERS["question"].split()
    column = next((name for name in asking if name in table.columns), None)
    if not column or "answer" in mapped or set(table.columns) & set(HEADERS["answer"].split()):
        return table
    rows = [_split(table, row, column) for row in table.rows]
    replies = [row.cells["answer"] for row in rows if "answer" in row.cells]
    if any(map(_is_prose, replies)):
        for cells in (row.cells for row in rows if "answer" in row.cells):
            cells["reference"] = reply = cells.pop("answer")
            if not (is_judged or cells.get("assert")):
                cells["assert"] = (
                    [{"type": "factuality", "value": "{{ reference }}"}] if reply else []
                )
    added = [
        key for key in ("answer", "reference", "assert") if any(key in row.cells for row in rows)
    ]
    headers = {key: key for key in added} | dict(table.headers)
    return replace(
        table, rows=rows, columns=list(dict.fromkeys([*table.columns, *added])), headers=headers
    )


def _split(table: Table, row: Row, column: str) -> Row:
    messages = messages_in(row.cells.get(column))
    try:
        reply = turns_of(messages[-1:]) if messages and _is_reply(messages[-1]) else []
    except InputError as error:
        raise table.fault(row, error.message) from error
    if not (messages and reply):
        return row
    cells = row.cells | {column: messages[:-1]}
    calls = [json.loads(turn.text) for turn in reply if turn.role == "tool_call"]
    if not calls:
        return Row(row.number, cells | {"answer": reply[0].text})
    values = ({"name": call["name"], "arguments": call["arguments"]} for call in calls)
    checks = [{"type": "tool-call", "value": value, "is_literal": True} for value in values]
    return Row(row.number, cells | {"assert": [*(cells.get("assert") or ()), *checks]})


def _is_reply(message: Mapping[str, Any]) -> bool:
    return str(message.get("role", message.get("from"))).lower() in ("assistant", "gpt", "model")


def _is_prose(reply: str) -> bool:
    return len(reply.split()) > LONGEST_KEY and not reply.startswith(("{", "["))


def read_question(cell: Any, system: str) -> tuple[tuple[Turn, ...], str, tuple[Turn, ...]]:
    """The turns before the question, the question, and the tool calls and results after it.

    All system text is joined into one first turn, since many chat templates refuse a second.
    """
    messages = messages_in(cell)
    if messages is None:
        return ((Turn("system", system),) if system else ()), cell_text(cell), ()
    turns = turns_of(messages)
    systems = [turn.text for turn in turns if turn.role == "system"]
    spoken = [turn for turn in turns if turn.role != "system"]
    if spoken and spoken[-1].role in ("assistant", "tool_call"):
        raise InputError(
            "its messages end with the assistant's, and another column holds the key. "
            "Remove that message, or that column."
        )
    places = [place for place, turn in enumerate(spoken) if turn.role == "user"]
    if places:
        before, question, after = (
            spoken[: places[-1]],
            spoken[places[-1]].text,
            spoken[places[-1] + 1 :],
        )
    else:  # many of OpenAI's evals put the whole question in a system message, and have no other
        before, question, after = [], systems.pop() if systems else "", spoken
    joined = "\n\n".join(filter(None, [system, *systems]))
    return (*([Turn("system", joined)] if joined else []), *before), question, tuple(after)
