"""The options of a multiple-choice item, however they are written."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from wordtrial.datasets.item import LETTERS
from wordtrial.datasets.own.columns import cell_text
from wordtrial.errors import InputError

_SEPARATORS = ("\n", "|", ";")


def read_options(cell: Any) -> tuple[str, ...]:
    """The options in a list, a mapping by letter or one text, without their labels."""
    if isinstance(cell, str):
        cell = _split(cell.strip())
    if isinstance(cell, Mapping):
        cell = _listed(cell)
    if not isinstance(cell, list | tuple | None):
        raise InputError(f"the choices {cell!r} are not a list.")
    options = [cell_text(option) for option in cell or ()]
    while options and not options[-1]:
        options.pop()
    if "" in options:
        raise InputError(f"option {options.index('') + 1} is empty, but a later one is not.")
    if len(options) == 1 or len(options) > len(LETTERS):
        raise InputError(f"an item needs 2 to {len(LETTERS)} options, not {len(options)}.")
    return tuple(_without_labels(options))


def options_in_question(question: str) -> tuple[str, tuple[str, ...]]:
    """The question and the options that end it, if they are written "A) ... B) ..."."""
    stem, options = _labelled_parts(question)
    return (stem, tuple(options)) if stem and len(options) > 1 else (question, ())


def _label(letter: str) -> str:
    return rf"(?i:\({letter}\)|{letter}\)|{letter}[.:](?=\s))\s*"


def _labelled_parts(text: str) -> tuple[str, list[str]]:
    """The text before "A)", and each labelled option after it."""
    parts = []
    for letter in LETTERS:
        label = re.search(rf"(?<![^\s,;|]){_label(letter)}", text)
        if label is None:
            break
        parts.append(text[: label.start()])
        text = text[label.end() :]
    stem, *options = [*parts, text]
    return stem.strip(), [option.strip().rstrip(",;| ") for option in options]


def _split(text: str) -> Any:
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(text, parse_int=str, parse_float=str)
        with suppress(ValueError, SyntaxError):
            listed = ast.literal_eval(text)
            if isinstance(listed, dict) or len(listed) > 1:
                return listed
        raise InputError(f"the choices {text[:60]!r} are not a well-formed list.")
    stem, options = _labelled_parts(text)
    if not stem and len(options) > 1:
        return options
    for separator in _SEPARATORS:
        if separator in text:
            return text.split(separator)
    raise InputError(
        f"cannot tell the options apart in {text[:60]!r}. "
        'Write them as ["one", "two"], as "A) one B) two", or with | between them.'
    )


def _listed(cell: Mapping[str, Any]) -> Sequence[Any]:
    if isinstance(cell.get("text"), list):  # {"label": [...], "text": [...]}, common on the Hub
        return list(cell["text"])
    by_letter = {str(label).strip().upper(): text for label, text in cell.items()}
    letters = list(LETTERS[: len(cell)])
    if sorted(by_letter) != letters:
        raise InputError(f"the options are labelled {', '.join(by_letter)}, not A, B, C and so on.")
    return [by_letter[letter] for letter in letters]


def _without_labels(options: list[str]) -> list[str]:
    """Labels go only if every option has its own, so "A. Lincoln" beside "J. Adams" stays."""
    labels = [
        re.match(_label(letter), text) for letter, text in zip(LETTERS, options, strict=False)
    ]
    bare = [text[label.end() :] for label, text in zip(labels, options, strict=True) if label]
    return bare if len(bare) == len(options) and all(bare) else options
