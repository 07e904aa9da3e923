"""What an answer cell means. Where it could mean two things, the user has to say which."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from wordtrial.datasets.item import LETTERS
from wordtrial.datasets.own.numbers import Comma, read_number
from wordtrial.errors import InputError, unknown
from wordtrial.records import AnswerKind
from wordtrial.tables import Row, Table

Answers = str | Mapping[str, str] | None  # a style, or the meaning of each value

_LETTER = re.compile(r"(?:option |choice )?\(?([a-j])(?:[).:]\s*(.*))?", re.DOTALL)
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE|SPILL)!)|#{3,}")


class ChoiceRow(NamedTuple):
    row: Row
    answer: str
    options: Sequence[str]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def _by_letter(answer: str, options: Sequence[str]) -> int | None:
    match = _LETTER.fullmatch(_plain(answer))
    place = LETTERS.index(match[1].upper()) if match else len(options)
    if not match or place >= len(options):
        return None
    return place if not match[2] or match[2] == _plain(options[place]) else None


def _by_text(answer: str, options: Sequence[str]) -> int | None:
    exact = [place for place, option in enumerate(options) if option == answer]
    places = exact or [p for p, option in enumerate(options) if _plain(option) == _plain(answer)]
    return places[0] if len(places) == 1 else None


def _by_index(first: int) -> Callable[[str, Sequence[str]], int | None]:
    def read(answer: str, options: Sequence[str]) -> int | None:
        match = re.fullmatch(r"(\d{1,2})(?:\.0+)?", answer)
        return (
            int(match[1]) - first if match and 0 <= int(match[1]) - first < len(options) else None
        )

    return read


STYLES = {"letter": _by_letter, "text": _by_text, "index0": _by_index(0), "index1": _by_index(1)}


def translate(answer: str, answers: Answers) -> str:
    """The answer as the user's mapping gives it, if there is one."""
    if not isinstance(answers, Mapping):
        return answer
    for value, meaning in answers.items():
        if _plain(value) == _plain(answer):
            return meaning
    raise InputError(f"`answers` does not map {answer!r}; it maps {', '.join(answers)}.")


def choice_keys(table: Table, rows: Sequence[ChoiceRow], answers: Answers) -> list[str]:
    """Each row's key as a letter. A style that fits every row settles what one row cannot."""
    if isinstance(answers, str) and answers not in STYLES:
        raise unknown("style of `answers`", answers, STYLES)
    styles = [answers] if isinstance(answers, str) else list(STYLES)
    readings = [{style: STYLES[style](r.answer, r.options) for style in styles} for r in rows]
    fitting = [style for style in styles if all(found[style] is not None for found in readings)]
    for row, found in zip(rows, readings, strict=True):
        if set(found.values()) == {None}:
            raise table.fault(row.row, _no_match(row, styles))

    keys = []
    for row, found in zip(rows, readings, strict=True):
        places = {s: place for s in fitting or styles if (place := found[s]) is not None}
        is_stray_index = not fitting and not places.keys() & {"letter", "text"}
        if len(set(places.values())) > 1 or is_stray_index:
            raise table.fault(row.row, _ambiguity(row, places))
        keys.append(LETTERS[next(iter(places.values()))])
    return keys


def _no_match(row: ChoiceRow, styles: Sequence[str]) -> str:
    read_as = f", read as {styles[0]}," if len(styles) == 1 else ""
    return (
        f"the answer {row.answer!r}{read_as} does not name exactly one of its "
        f"{len(row.options)} options (A to {LETTERS[len(row.options) - 1]})."
    )


def _ambiguity(row: ChoiceRow, places: Mapping[str, int]) -> str:
    meanings = " or ".join(f"option {LETTERS[p]} (answers={s})" for s, p in places.items())
    return (
        f"the answer {row.answer!r} is ambiguous: it may mean {meanings}. "
        "Set `answers` for the whole file, or write the option's letter."
    )


def open_key(answer: str, kind: str, comma: Comma) -> tuple[AnswerKind, str]:
    """The kind and key of an item without options. `kind` is the user's own, or empty."""
    if kind == "text":
        return "text", answer
    if _SPREADSHEET_ERROR.fullmatch(answer):
        raise InputError(
            f"the answer {answer!r} is a spreadsheet's error. "
            "Correct it, or add a column `kind` that says `text`."
        )
    found: tuple[AnswerKind, str] = ("text", answer)
    if _plain(answer) in ("valid", "invalid"):
        found = ("validity", _plain(answer).upper())
    elif number := read_number(answer, comma):
        found = ("number", number)
    if kind and kind != found[0]:
        raise InputError(f"its kind is {kind!r}, but its answer {answer!r} reads as {found[0]}.")
    return found
