"""Which options an answer cell names. Where it could mean two things, the user has to say which."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from wordtrial.datasets.item import LETTERS
from wordtrial.datasets.own.options import Options
from wordtrial.errors import InputError, unknown
from wordtrial.tables import Row, Table

Answers = str | Mapping[str, str] | None  # a style, or the meaning of each value
Places = tuple[int, ...]

_LETTER = re.compile(r"(?:option |choice )?\(?([a-z])(?:[).:]\s*(.*))?", re.DOTALL)
_BETWEEN_PARTS = re.compile(r"(?:[\s,;|&+]|\band\b)+")


class ChoiceRow(NamedTuple):
    row: Row
    answers: tuple[str, ...]  # as typed; several where the cell is a list
    options: Options


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def by_label(answer: str, options: Options) -> int | None:
    if answer in options.labels:
        return options.labels.index(answer)
    match = _LETTER.fullmatch(plain(answer))
    if not match or (place := LETTERS.index(match[1].upper())) >= len(options.texts):
        return None
    return place if not match[2] or match[2] == plain(options.texts[place]) else None


def by_text(answer: str, options: Options) -> int | None:
    exact = [place for place, text in enumerate(options.texts) if text == answer]
    places = exact or [p for p, text in enumerate(options.texts) if plain(text) == plain(answer)]
    return places[0] if len(places) == 1 else None


def _by_index(first: int) -> Callable[[str, Options], int | None]:
    def read(answer: str, options: Options) -> int | None:
        match = re.fullmatch(r"(\d{1,2})(?:\.0+)?", answer)
        place = int(match[1]) - first if match else -1
        return place if 0 <= place < len(options.texts) else None

    return read


STYLES = {"letter": by_label, "text": by_text, "index0": _by_index(0), "index1": _by_index(1)}


def translate(answer: str, answers: Answers) -> str:
    """The answer as the user's mapping gives it, if there is one."""
    if not isinstance(answers, Mapping):
        return answer
    for value, meaning in answers.items():
        if plain(value) == plain(answer):
            return meaning
    raise InputError(f"`answers` does not map {answer!r}; it maps {', '.join(answers)}.")


def choice_keys(table: Table, rows: Sequence[ChoiceRow], answers: Answers) -> list[str]:
    """Each row's key, as "B" or "A,C". A style that fits every row settles what one row cannot."""
    if isinstance(answers, str) and answers not in STYLES:
        raise unknown("style of `answers`", answers, STYLES)
    styles = [answers] if isinstance(answers, str) else list(STYLES)
    readings = [_readings(row, styles) for row in rows]
    fitting = [style for style in styles if all(style in found for found in readings)]
    for row, found in zip(rows, readings, strict=True):
        if not found:
            raise table.fault(row.row, _no_match(row, styles))

    keys = []
    for row, found in zip(rows, readings, strict=True):
        places = {style: found[style] for style in fitting or found}
        if row.options.labels and "letter" in places:
            places = {"letter": places["letter"]}
        is_stray_index = not fitting and not places.keys() & {"letter", "text"}
        if len(set(places.values())) > 1 or is_stray_index:
            raise table.fault(row.row, _ambiguity(row, places))
        keys.append(_letters(next(iter(places.values()))))
    return keys


def _readings(row: ChoiceRow, styles: Sequence[str]) -> dict[str, Places]:
    """What each style makes of the cell: as it stands, or failing that as a list of labels."""
    whole = {style: found for style in styles if (found := _places(row.answers, row, style))}
    if whole or len(row.answers) > 1:
        return whole
    listed = re.sub(r"""[][{}'"]""", "", row.answers[0])
    parts = list(filter(None, _BETWEEN_PARTS.split(listed)))
    if re.fullmatch("[A-Z]+", listed) and list(listed) == sorted(listed):
        parts = list(listed)
    by_part = [style for style in styles if style != "text"]  # a comma may be part of a text
    return {style: found for style in by_part if (found := _places(parts, row, style))}


def _places(parts: Sequence[str], row: ChoiceRow, style: str) -> Places:
    found = {place for part in parts if (place := STYLES[style](part, row.options)) is not None}
    may_be_flags = style.startswith("index") and len(parts) == len(row.options.texts)  # as [1, 0]
    return tuple(sorted(found)) if len(found) == len(parts) and not may_be_flags else ()


def _letters(places: Places) -> str:
    return ",".join(LETTERS[place] for place in places)


def _no_match(row: ChoiceRow, styles: Sequence[str]) -> str:
    read_as = f", read as {styles[0]}," if len(styles) == 1 else ""
    count = len(row.options.texts)
    return (
        f"the answer {', '.join(row.answers)[:80]!r}{read_as} does not name exactly one of its "
        f"{count} options (A to {LETTERS[count - 1]}), or a set of them. Write its letter."
    )


def _ambiguity(row: ChoiceRow, places: Mapping[str, Places]) -> str:
    meanings = " or ".join(f"option {_letters(p)} (answers={s})" for s, p in places.items())
    return (
        f"the answer {', '.join(row.answers)!r} is ambiguous: it may mean {meanings}. "
        "Set `answers` for the whole file, or write the option's letter."
    )
