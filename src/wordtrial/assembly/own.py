"""A user's own items: read, tried on the scorer, and with a warning of what was left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from wordtrial.assembly.options import ItemOptions
from wordtrial.assembly.sources import HUB_PREFIX, TASKS, allow_only, user_path
from wordtrial.datasets.item import Item
from wordtrial.datasets.own.cases import read_checks_file
from wordtrial.datasets.own.graded import read_rubric
from wordtrial.datasets.own.sources import (
    ItemTable,
    Layout,
    file_source,
    hub_source,
    read_items,
    rows_where,
)
from wordtrial.datasets.own.unused import likeliest_context
from wordtrial.errors import InputError
from wordtrial.findings import NOTHING, Finding, note
from wordtrial.scorers.answers import kind_of
from wordtrial.scorers.reading import Question, score_reply
from wordtrial.tables import Table, header_key

_READING = ("columns", "answers", "kind", "split", "grade", "rubric", "own_system", "where")
# Beside one of these, `answer` is often what a model said in an earlier run.
_RIVAL_KEY = re.compile(r"(?:expected|gold|ground_truth|correct|reference)_?(?:answer|output)?s?")

_LONGEST_LABEL = 12  # an option this short, such as "B" or "option A", may pass for a letter
# Only 0 and 1 are special to the reader, so one key stands for all that differ in other digits.
_ORDINARY_DIGITS = str.maketrans("3456789", "2222222")


def own_items(task: str, options: ItemOptions, base: Path) -> list[Item]:
    """The items of the user's file or data set that belong to the task."""
    items = own_table(options, base).items
    if not options.own_system:
        items = [replace(i, turns=tuple(t for t in i.turns if t.role != "system")) for i in items]
    if task == "custom":
        return items
    # Without this, each of the seven tasks would run every row of a file that names its tasks.
    if any(item.task in TASKS and item.task != "custom" for item in items):
        items = [item for item in items if item.task == task]
        if not items:
            raise InputError(f"{options.items} has no row whose task is {task!r}.")
    return [replace(item, task=task) for item in items]


def own_table(options: ItemOptions, base: Path) -> ItemTable:
    """The user's file or data set as read, with each key tried on the scorer."""
    source = str(options.items)
    if source.startswith(HUB_PREFIX):
        allow_only(options, "a data set", *_READING, "subset", "revision")
        found = hub_source(
            source.removeprefix(HUB_PREFIX),
            subset=options.subset,
            split=options.split,
            revision=options.revision,
        )
    else:
        allow_only(options, "a file of items", *_READING, "encoding")
        found = file_source(
            user_path(base, source), options.columns, sheet=options.split, encoding=options.encoding
        )
    found = rows_where(found, options.where)
    read = read_items(found, _layout(options, found.table, base))
    for place, fault in key_faults(read.items):
        raise read.table.fault(read.table.rows[place], fault)
    _warn_of_doubts(read)
    if "answer" not in map(header_key, options.columns):
        _warn_of_rival_key(read)
    return read


def _layout(options: ItemOptions, table: Table, base: Path) -> Layout:
    if options.rubric and options.grade in (None, "reference"):
        raise InputError("The option `rubric` needs `grade: rubric` or `grade: pairwise`.")
    if options.kind not in (None, "free") and options.grade:
        raise InputError("The option `kind` does not apply to replies that a model grades.")
    layout = Layout(
        columns=options.columns,
        answers=options.answers,
        kind=options.kind or "",
        seed=options.seed,
        grade=options.grade,
        checks=read_checks_file(user_path(base, options.checks)) if options.checks else None,
        has_scorer=bool(options.scorer),
        allow_code=options.allow_code,
        prompts=options.prompts,
    )
    if not options.rubric:
        return layout
    file = user_path(base, options.rubric)
    if not file.is_file() and header_key(options.rubric) in table.columns:
        return replace(layout, columns={**options.columns, "rubric": options.rubric})
    return replace(layout, rubric=read_rubric(file))


def _warn_of_rival_key(read: ItemTable) -> None:
    rivals = [column.name for column in read.unused if _RIVAL_KEY.fullmatch(column.name)]
    if rivals and read.fields.get("answer") == "answer":
        message = f"{read.table.source}: the keys were taken from answer, and not from {rivals[0]}."
        advice = f"Say which is meant with `columns`: answer=answer, or answer={rivals[0]}."
        note(Finding("rival_key", message, advice=advice))


def _warn_of_doubts(read: ItemTable) -> None:
    source = read.table.source
    if unused := [column for column in read.unused if column.matters]:
        names = [column.name for column in unused]
        advice = "That is as it should be for a solution or a key."
        if likeliest := likeliest_context(unused):
            advice = (
                "If it belongs to the question, and holds no solution, map it with `columns`, "
                f"as in {'system' if likeliest == 'system' else 'context'}={likeliest}."
            )
        message = (
            f"{source}: no field uses {', '.join(names)}, so the model will not see that text."
        )
        note(Finding("unused_columns", message, advice=advice, withholds=NOTHING))


def key_faults(items: Sequence[Item]) -> Iterator[tuple[int, str]]:
    """Where a key scores wrong, or a wrong answer scores right. Like keys are tried once."""
    tried = set()
    for place, item in enumerate(items):
        labels = tuple(
            bool(len(text) <= _LONGEST_LABEL and re.search(r"\b[A-Za-z]\b", text)) and text
            for text in item.choices
        )
        shapes = tuple(key.translate(_ORDINARY_DIGITS) for key in item.keys)
        if item.kind != "free" and (case := (item.kind, shapes, labels)) not in tried:
            tried.add(case)
            if fault := _fault(item):
                yield place, fault


def _fault(item: Item) -> str | None:
    question = Question(item.kind, item.choices, item.keys)
    if not any(score_reply(f"ANSWER: {key}", question).correct for key in item.keys):
        read = score_reply(f"ANSWER: {item.answer}", question).answer
        outcome = "giving no answer" if read is None else repr(read[:60])
        return (
            f"no reply could match the answer {item.answer[:60]!r}: one that gave just that would "
            f"be read as {outcome}. Shorten the key, set `kind` to `literal` if it fits on a line "
            "and every character counts, or have a model judge replies with `grade`."
        )
    wrong = kind_of(item.kind).wrong_answer(item.keys, item.choices)
    if wrong and wrong not in item.keys and score_reply(f"ANSWER: {wrong}", question).correct:
        return (
            f"the wrong answer {wrong[:60]!r} would score as right against {item.answer[:60]!r}. "
            "Set `kind` to `literal`, so that every character counts."
        )
    return None
