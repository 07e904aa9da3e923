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
_LABEL_STYLES = (r"\({}\)", r"{}\)", r"{}\.(?=\s)", r"{}:(?=\s)")
_ANY_LABEL = re.compile(rf"(?:{'|'.join(_LABEL_STYLES).replace('{}', '[A-J]')})\s*", re.IGNORECASE)
_LINE_START = r"(?m:^)[ \t]*"
_WORD_START = r"(?<![^\s,;|])"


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


def _labelled_parts(text: str) -> tuple[str, list[str]]:
    """The text before "A)", and each labelled option after it.

    Labels share one style, and those that start lines come first, so that "vitamin A." in a
    question or an option is not taken for one.
    """
    for start in (_LINE_START, _WORD_START):
        runs = [_label_run(text, start + style) for style in _LABEL_STYLES]
        labels = max(runs, key=lambda run: (len(run), run[0].start() if run else 0))
        if len(labels) > 1:
            ends = [*(label.start() for label in labels[1:]), len(text)]
            options = [text[label.end() : end] for label, end in zip(labels, ends, strict=True)]
            return text[: labels[0].start()].strip(), [o.strip().rstrip(",;| ") for o in options]
    return text.strip(), []


def _label_run(text: str, pattern: str) -> list[re.Match[str]]:
    """The longest run of labels from A, and the last of equals: options end a question."""
    best: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    for label in re.finditer(pattern.format("([A-J])"), text, re.IGNORECASE):
        place = LETTERS.find(label[1].upper())
        if place == 0:
            best, run = max(run, best, key=len), [label]
        elif place == len(run):
            run.append(label)
    return max(run, best, key=len)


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
        labels = [str(label) for label in cell.get("label") or ()]
        if len(labels) != len(cell["text"]) or sorted(labels) != list(LETTERS[: len(labels)]):
            return list(cell["text"])
        cell = dict(zip(labels, cell["text"], strict=True))
    by_letter = {str(label).strip().upper(): text for label, text in cell.items()}
    letters = list(LETTERS[: len(cell)])
    if sorted(by_letter) != letters:
        raise InputError(f"the options are labelled {', '.join(by_letter)}, not A, B, C and so on.")
    return [by_letter[letter] for letter in letters]


def _without_labels(options: list[str]) -> list[str]:
    """Labels go only if every option has its own, so "A. Lincoln" beside "J. Adams" stays."""
    labels = [label for label in map(_ANY_LABEL.match, options) if label]
    letters = "".join(label[0].lstrip("(")[0].upper() for label in labels)
    if "".join(sorted(letters)) != LETTERS[: len(options)]:
        return options
    if letters != LETTERS[: len(options)]:
        raise InputError(f"the options are labelled {', '.join(letters)}. Put them in order.")
    bare = [text[label.end() :] for label, text in zip(labels, options, strict=True)]
    return bare if all(bare) else options
