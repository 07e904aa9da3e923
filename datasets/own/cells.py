"""One row as an item whose key is still as typed."""

import ast
import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.datasets.own.columns import Source, cell_at, cell_text, passage_text
from wordtrial.datasets.own.headers import OPTION_FIELDS, has_question
from wordtrial.datasets.own.layouts import read_question
from wordtrial.datasets.own.numbers import is_number
from wordtrial.datasets.own.options import (
    Answers,
    Options,
    by_label,
    by_text,
    options_in_question,
    read_options,
    right_and_wrong_options,
    scored_options,
    translate,
    usual_separators,
)
from wordtrial.errors import InputError
from wordtrial.files import plain_json
from wordtrial.tables import Row, Table

DEFAULT_TASK = "custom"
AS_TYPED = ("text", "phrase", "literal", "json")

# Alone, a later letter such as N, T or Y is more often an answer in its own right.
LETTER_KEY = re.compile(r"[A-J]\.?|\(?[A-Z]\)\.?", re.IGNORECASE)
_LETTER_SET = re.compile(r"\(?[A-Z]\)?(?:(?:, ?| and )\(?[A-Z]\)?)+")
_TEXT_LIST = re.compile(r"""\[\s*["'].*["']\s*\]""", re.DOTALL)
_PLAIN_CUE = re.compile(r"\s*(?:Q|A|Question|Answer|Input|Output):\s*")


class RowItem(NamedTuple):
    """A row's item, before its key has been read."""

    row: Row
    item: Item  # its `answer` and `aliases` are as typed, unless `is_keyed`
    kind: str  # the user's own, or empty
    labels: tuple[str, ...] = ()
    is_keyed: bool = False
    is_inline: bool = False  # its options were part of its question


class RowReader:
    """Reads the rows of one table."""

    def __init__(
        self, table: Table, sources: Mapping[str, Source], answers: Answers, kind: str
    ) -> None:
        self._sources, self._answers, self._kind = sources, answers, kind
        self._separators = usual_separators(self._cell(row, "choices") for row in table.rows)
        answer = sources.get("answer")
        # In a CSV file a list is text. One such key among others is more likely meant as it is.
        self._has_lists_as_text = (
            answer
            and not answer.template
            and all(
                isinstance(cell := answer.value(row), str) and _TEXT_LIST.fullmatch(cell.strip())
                for row in table.rows
            )
        )
        self._opening, self._closing = _big_bench_frame(table.preamble)

    def draft(self, row: Row, default_id: str) -> RowItem:
        """The row's item, or an `InputError` that says what the row lacks."""
        asked, system = self._cell(row, "question"), self._text(row, "system")
        turns, question, later_turns = read_question(asked, system)
        question = "\n\n".join(filter(None, [self._text(row, "instruction"), question]))
        if not question and self._kind != "free" and has_question(self._sources):
            raise InputError("its question is empty.")
        if "id" in self._sources and not self._text(row, "id"):
            raise InputError("its id is empty.")
        item = Item(
            id=self._name(row, "id") or default_id,
            task=self._name(row, "task") or DEFAULT_TASK,
            cluster=self._name(row, "cluster"),
            context=self._context(row, question),
            turns=turns,
            later_turns=later_turns,
            question=f"{self._opening}{question}{self._closing}".strip(),
            kind="choice",
            answer="",
        )
        kind = "free" if self._kind == "free" else self._text(row, "kind").lower() or self._kind
        if kind == "free":
            return RowItem(row, self._free(row, item), kind)
        if "scores" in self._sources:
            return RowItem(row, _with_scores(item, self._cell(row, "scores")), kind, is_keyed=True)
        answer, *aliases = self._typed_answers(row, kind)
        item = replace(item, answer=answer, aliases=tuple(aliases))
        if "incorrect" in self._sources and kind in ("", "choice"):
            is_plural = self._sources["incorrect"].column.endswith("s")
            texts = right_and_wrong_options(
                answer, self._cell(row, "incorrect"), is_plural=is_plural
            )
            return RowItem(
                row, replace(item, choices=texts, answer="A", aliases=()), kind, is_keyed=True
            )
        options = read_options(self._cell(row, "choices"), self._separators)
        if not options.texts:
            options = read_options(
                [self._text(row, f) for f in OPTION_FIELDS if f in self._sources]
            )
        if options.texts:
            return RowItem(row, replace(item, choices=options.texts), kind, options.labels)
        if kind not in AS_TYPED and (inline := _with_inline_options(item)):
            return RowItem(row, inline, kind, is_inline=True)
        is_flag = isinstance(self._cell(row, "answer"), bool) and not self._answers
        return RowItem(row, item, kind or ("yes_no" if is_flag else ""))

    def _free(self, row: Row, item: Item) -> Item:
        """Options stay in the question, and references as they were typed."""
        options = read_options(self._cell(row, "choices"), self._separators).texts
        cells = [self._text(row, f) for f in OPTION_FIELDS if f in self._sources]
        lines = zip(LETTERS, options or read_options(cells).texts, strict=False)
        question = "\n\n".join([item.question, "\n".join(f"{a}) {text}" for a, text in lines)])
        has_answer = self._cell(row, "answer") not in (None, "", [])
        answer, *aliases = self._typed_answers(row, "text") if has_answer else [""]
        return replace(
            item, kind="free", question=question.strip(), answer=answer, aliases=tuple(aliases)
        )

    def _cell(self, row: Row, field: str) -> Any:
        return self._sources[field].value(row) if field in self._sources else None

    def _text(self, row: Row, field: str) -> str:
        return cell_text(self._cell(row, field))

    def _name(self, row: Row, field: str) -> str:
        return " ".join(unicodedata.normalize("NFC", self._text(row, field)).split())

    def _context(self, row: Row, question: str) -> str:
        """Some files have a `body`, and also a column that joins it to the question."""
        context = passage_text(self._cell(row, "context"))
        if context and self._sources["context"].is_guess and context in question:
            return ""
        return context

    def _typed_answers(self, row: Row, kind: str) -> list[str]:
        cell = self._cell(row, "answer")
        if self._has_lists_as_text and kind not in AS_TYPED:
            cell = listed(cell)
        if _is_json(cell):
            cell = json.dumps(plain_json(cell), ensure_ascii=False)
        elif isinstance(cell, Mapping):  # as in SQuAD and TriviaQA
            parts = [cell_at(cell, [name]) for name in ("value", "text", "aliases")]
            cell = [entry for part in parts for entry in _entries(part)] if any(parts) else cell
        answers = list(filter(None, map(cell_text, _entries(cell))))
        if not answers:
            raise InputError("its answer is empty. If another column has it, say so in `columns`.")
        more = listed(self._cell(row, "aliases"))
        answers += filter(
            None,
            map(cell_text, re.split("[|;\n]", more) if isinstance(more, str) else _entries(more)),
        )
        return [translate(answer, self._answers) for answer in answers]


def _is_json(cell: Any) -> bool:
    """Whether an answer is an object or a list of them, and no record that holds the answer."""
    if not isinstance(cell, Mapping):
        return any(isinstance(entry, Mapping) for entry in _entries(cell))
    others = [name for name in cell if name not in ("value", "text")]
    is_record = not others or any(re.search("alias|start|normalized", str(n)) for n in others)
    return not (is_record and cell.keys() & {"value", "text", "aliases"})


def _entries(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def listed(cell: Any) -> Any:
    """The list that a cell's text spells out, as in a CSV file, or else the cell as it is."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(cell.strip())
    return cell


def _big_bench_frame(preamble: Mapping[str, Any]) -> tuple[str, str]:
    """What a BIG-bench task puts before and after each input. It often holds the real question."""

    def text(name: str) -> str:
        value = str(preamble.get(name) or "")
        return "" if _PLAIN_CUE.fullmatch(value) else value

    task = text("task_prefix").strip()
    opening = (f"{task}\n\n" if task else "") + text("example_input_prefix").lstrip()
    return opening, text("example_output_prefix")


def _with_scores(item: Item, cell: Any) -> Item:
    options, (answer, *aliases) = scored_options(cell)
    question, inline = options_in_question(item.question)
    letters = "".join(option.strip("().").upper() for option in options)
    if len(inline) == len(options) and letters == LETTERS[: len(options)]:
        item, options = replace(item, question=question), inline
    return replace(item, choices=options, answer=answer, aliases=tuple(aliases))


def _with_inline_options(item: Item) -> Item | None:
    """The item with the options that end its question, if its key points to them."""
    if is_number(item.answer):  # asked for as a number, so it needs no letter
        return None
    question, texts = options_in_question(item.question)
    options = Options(texts)
    is_lettered = LETTER_KEY.fullmatch(item.answer) or _LETTER_SET.fullmatch(item.answer)
    if texts and (
        is_lettered or {by_label(item.answer, options), by_text(item.answer, options)} != {None}
    ):
        return replace(item, question=question, choices=texts)
    return None
