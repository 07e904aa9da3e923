"""Which of a table's columns hold which part of an item, going by their headers."""

import re
from collections.abc import Collection, Iterable, Mapping

from wordtrial.datasets.item import LETTERS
from wordtrial.datasets.own.columns import (
    ColumnMap,
    Source,
    is_by_number,
    is_filled,
    mapped_names,
    mapped_source,
    numbered_columns,
)
from wordtrial.errors import InputError, unknown
from wordtrial.messages import messages_in
from wordtrial.tables import Table, header_key

OPTION_FIELDS = tuple(LETTERS.lower())
# The first that a table has is taken. One more for `id`, `task` or `cluster` would rename the
# items of studies that have been run.
HEADERS = {
    "question": "question.stem question question_text question_stem problem input query squestion "
    "messages conversations conversation",
    "answer": "answer correct_answer answer_key answerkey target ideal final_answer best_answer "
    "gold_answer expected expected_answer expected_output ground_truth answers golden_answers "
    "lsolutions solution",
    "choices": "choices options question.choices answer_choices answer_options endings "
    "multiple_choice_targets",
    "scores": "target_scores mc1_targets",
    "incorrect": "best_incorrect_answer",
    "aliases": "aliases answer_aliases accepted_answers",
    "context": "context passage body article story narrative paragraph premise",
    "instruction": "",
    "system": "system_prompt",
    "id": "id",
    "task": "task",
    "cluster": "cluster",
    "kind": "kind",
    "rubric": "",
}
HEADERS_IF_FREE = {
    "question": "prompt user_input user_message user_query user_prompt message",
    "answer": "reference reference_answer",
    "rubric": "rubric rubrics criteria criterion",
}
# Without options these could mean anything: a class that the model is never told of, or a score.
HEADERS_BESIDE_OPTIONS = {
    "question": "ctx sentence goal",
    "answer": "answer_idx answer_index correct_option correct label gold cop",
}
_LIST_FIELDS = ("choices", "incorrect", "aliases")
_OPTION_STEMS = ("option_", "option", "choice_", "choice", "answer_", "answer")
_RARE_OPTION_STEMS = ("op", "sol", "ending")  # beside a plain answer, operands and solutions
_SURE_OPTIONS = 10  # a column x or y is an option only if every letter before it is one
_CODE = re.compile(r"(?:[a-zA-Z]+ )?[!-~]*")
_INCORRECT = re.compile(
    r"(?:incorrect|wrong)(?:_?(?:answer|option|choice)s?(?:_?\d+)?|_?\d+)|distractors?(?:_?\d+)?"
)


def expected_headers(mapping: ColumnMap) -> list[str]:
    """The headers by which a header row is known."""
    options = [
        name for place in range(_SURE_OPTIONS) for name in _option_headers(place, _OPTION_STEMS, 1)
    ]
    known = " ".join([*HEADERS.values(), *HEADERS_BESIDE_OPTIONS.values()]).split()
    if is_by_number(mapping):  # the first row may be an item, with "body" or "target" as an option
        known = [name for name in known if name in HEADERS or "_" in name] + ["options", "passage"]
    named = [name for name in mapped_names(mapping) if not name.isdigit()]
    return [*known, *options, *named, *(name.split(".")[0] for name in named)]


def _mapped_sources(table: Table, mapping: ColumnMap) -> dict[str, Source]:
    sources, numbered = {}, numbered_columns(table, mapping)
    for name, given in mapping.items():
        field = header_key(name)
        if field not in HEADERS and field not in OPTION_FIELDS:
            raise unknown("item field in `columns`", name, [*HEADERS, *LETTERS])
        sources[field] = mapped_source(table, given, numbered, is_list=field in _LIST_FIELDS)
    return sources


def suite_sources(
    table: Table, mapping: ColumnMap, used: Collection[str], *, needs_key: bool
) -> dict[str, Source]:
    """The fields among a suite's variables, where a name such as `answer` or `task` means nothing.

    `used` are the columns that the prompts take. If they take none, a lone one is the question.
    """
    sources = _mapped_sources(table, mapping)
    texts = [name for name in table.columns if not name.startswith("__") and _is_text(table, name)]
    lone = texts if len(texts) == 1 and not used else []
    asking = [*HEADERS["question"].split(), *HEADERS_IF_FREE["question"].split(), *lone]
    _take_first(table, sources, "question", (name for name in asking if name in texts))
    if "question" in sources and "context" in texts:
        _take_first(table, sources, "context", ["context"])
    if needs_key:
        keys = f"{HEADERS['answer']} {HEADERS_IF_FREE['answer']}"
        _take_first(table, sources, "answer", keys.split())
    return sources


def _is_text(table: Table, column: str) -> bool:
    cells = (row.cells.get(column) for row in table.rows)
    return all(not isinstance(cell, list | dict) or messages_in(cell) for cell in cells)


def find_sources(
    table: Table, mapping: ColumnMap, used: Collection[str], *, is_free: bool
) -> dict[str, Source]:
    """The source of each field that the table has: the user's mapping, or else its header.

    `used` are the columns that the prompts take. If `is_free`, replies need no key.
    """
    sources = _mapped_sources(table, mapping)
    mapped = dict(sources)
    for field, headers in HEADERS.items():
        is_taken = field in ("system", "task", "kind") and headers in used  # as in "Do {{task}}"
        _take_first(table, sources, field, [] if is_taken else headers.split())
    for field, headers in HEADERS_IF_FREE.items() if is_free else ():
        _take_first(table, sources, field, headers.split())
    if (context := sources.get("context")) and context.is_guess and not _has_words(table, context):
        del sources["context"]  # a `story` or an `article` may be the number of one
    stems = _OPTION_STEMS + (() if "answer" in sources else _RARE_OPTION_STEMS)
    if "question" in sources or not used:  # in "Add {{a}} and {{b}}", these are no options
        _take_options(table, sources, stems)
    if sources.keys() & {"choices", "a"}:
        _prefer_key_to_options(table, sources, mapped)
    elif "scores" in sources and "answer" not in mapped:
        sources.pop("answer", None)  # BIG-bench's `target` is for asking without the options
    else:
        _take_incorrect(table, sources)
    _drop_rival_options(sources, mapped)
    is_alpaca = "question" not in mapped and _column(sources, "question") in (None, "input")
    if is_alpaca and "instruction" not in used:
        _take_first(table, sources, "instruction", ["instruction"])
    return sources


def _has_words(table: Table, source: Source) -> bool:
    return not all(_CODE.fullmatch(str(source.value(row) or "")) for row in table.rows)


def _column(sources: Mapping[str, Source], field: str) -> str | None:
    return sources[field].column if field in sources else None


def _take_first(
    table: Table, sources: dict[str, Source], field: str, headers: Iterable[str]
) -> None:
    if field in sources:
        return
    taken = {place[:end] for s in sources.values() for place in s.places for end in (1, 2)}
    places = [tuple(header.split(".")) for header in headers]
    free = [place for place in places if place[0] in table.columns and place not in taken]
    filled = next((place for place in free if is_filled(table, *place)), None)
    # A blank column still counts under the field's own name: its rows are then found wanting.
    if place := filled or next((p for p in free if p == (field,) or field in OPTION_FIELDS), None):
        sources[field] = Source((place,), is_guess=place[0] not in (field, "passage"))


def _option_headers(place: int, stems: Iterable[str], first: int) -> list[str]:
    letter = OPTION_FIELDS[place]
    return [letter, *(f"{stem}{label}" for stem in stems for label in (letter, place + first))]


def _take_options(table: Table, sources: dict[str, Source], stems: tuple[str, ...]) -> None:
    from_zero = tuple(stem for stem in stems if f"{stem}0" in table.columns)
    stems, first = (from_zero, 0) if from_zero else (stems, 1)
    for place, field in enumerate(OPTION_FIELDS):
        if place < _SURE_OPTIONS or OPTION_FIELDS[place - 1] in sources:
            _take_first(table, sources, field, _option_headers(place, stems, first))
    letters = [letter for letter in OPTION_FIELDS if letter in sources]
    if letters and (gaps := sorted(set(OPTION_FIELDS[: len(letters)]) - set(letters))):
        raise InputError(
            f"{table.source} has the option column {letters[-1].upper()} but no {gaps[0].upper()}. "
            "If it has no header, map `columns` by number, as in question=1 and choices=2+3+4+5."
        )
    beyond = {"aa", *(f"{stem}{len(LETTERS) + first}" for stem in stems)}
    if "z" in sources and beyond & set(table.columns):
        raise InputError(f"{table.source} has options past Z, the last one supported.")


def _prefer_key_to_options(
    table: Table, sources: dict[str, Source], mapped: Mapping[str, Source]
) -> None:
    """Beside options, `label` is the key, and a `solution` or an empty `answer` is not."""
    answer = sources.get("answer")
    is_doubtful = (
        answer
        and "answer" not in mapped
        and (answer.column == "solution" or not is_filled(table, answer.column))
    )
    if is_doubtful:
        del sources["answer"]
    for field, headers in HEADERS_BESIDE_OPTIONS.items():
        _take_first(table, sources, field, headers.split())
    if answer:
        sources.setdefault("answer", answer)


def _take_incorrect(table: Table, sources: dict[str, Source]) -> None:
    if places := tuple((name,) for name in table.columns if _INCORRECT.fullmatch(name)):
        sources.setdefault("incorrect", Source(places))
    elif (
        _column(sources, "answer") == "answers"
        and sources["answer"].is_guess
        and is_filled(table, "label")
    ):
        raise InputError(
            f"{table.source} has both `answers` and `label`. Say which is the key with `columns`: "
            "both choices=answers and answer=label if those are options, or else answer=answers."
        )
    labels = (row.cells.get("label") for row in table.rows)
    if "answer" not in sources and all(isinstance(label, bool) for label in labels):
        sources["answer"] = Source((("label",),))


def _drop_rival_options(sources: dict[str, Source], mapped: Mapping[str, Source]) -> None:
    """A table gives its options in one way."""
    if sources.keys() & {"choices", "a"} or "answer" in mapped:
        sources.pop("scores", None)
    if sources.keys() & {"choices", "a", "scores"}:
        sources.pop("incorrect", None)
        sources.pop("aliases", None)


def has_question(sources: Mapping[str, Source]) -> bool:
    """Whether a column holds the question. If none does, the prompt has to ask it."""
    return bool(sources.keys() & {"question", "instruction"})


def check_required(
    table: Table, sources: Mapping[str, Source], *, needs_question: bool, needs_answer: bool
) -> None:
    """Refuse a table that lacks the column of its questions, or of its keys."""
    lacking = {
        "question": needs_question and not has_question(sources),
        "answer": needs_answer and not sources.keys() & {"answer", "scores"},
    }
    for field, is_lacking in lacking.items():
        if is_lacking:
            keyless = " Questions without keys need checks, `grade: rubric` or `pairwise`."
            raise InputError(
                f"{table.source} has no column {field!r}; its first row has: "
                f"{', '.join(name[:30] for name in table.columns[:40])}. Say which to use with "
                f"`columns`: {field}=HEADER, or {field}=NUMBER for a file with no header."
                + (keyless if field == "answer" else "")
            )
