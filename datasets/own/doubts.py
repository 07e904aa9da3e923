"""Warnings of keys that may have been meant otherwise than they were read."""

import re
from collections.abc import Sequence

from wordtrial.datasets.item import Item
from wordtrial.datasets.own.cells import Draft
from wordtrial.datasets.own.numbers import without_unit
from wordtrial.errors import warn
from wordtrial.tables import Table

# Not the bar of P(A|B) or |x|, nor the slash of AC/DC.
_ALTERNATIVES = re.compile(r"[^|(]+(?:\|+|;| / | or |<OR>)[^|].*", re.DOTALL)
_CLASS_HEADER = re.compile("label|class|category")
_MANY_DECIMALS = re.compile(r"-?\d*\.\d{7,}")


def warn_of_doubtful_keys(
    table: Table, drafts: Sequence[Draft], items: Sequence[Item], header: str
) -> None:
    """One warning for each doubt, about the rows whose kind the user has left open."""
    are_classes = bool(_CLASS_HEADER.search(header)) and all(len(i.answer) == 1 for i in items)
    rows: dict[str, list[Draft]] = {}
    for draft, item in zip(drafts, items, strict=True):
        if not draft.kind and (doubt := _doubt(draft.item.answer, item, are_classes)):
            rows.setdefault(doubt, []).append(draft)
    for doubt, (first, *others) in rows.items():
        alike = f" (and {len(others)} more like it)" if others else ""
        answer = first.item.answer[:60]
        warn(f"{table.source}, row {first.row.number}: the answer {answer!r}{alike} {doubt}")


def _doubt(typed: str, item: Item, are_classes: bool) -> str | None:
    if item.kind == "number" and are_classes:
        return (
            "is asked for as a number, but may stand for a class that the model is never told of. "
            "Name the classes with `answers`, as in 0=No,1=Yes, or set `kind` to `number`."
        )
    if item.kind == "number" and _is_unrounded(item.answer):
        return (
            "has so many decimals that a reply which rounds it is wrong. Round it, and ask for "
            "that in the question, or set `kind` to `number`."
        )
    if item.kind == "text" and not item.aliases and _ALTERNATIVES.fullmatch(typed):
        return (
            "is read as one text, which a reply must give whole. If any one part is right, put "
            "the others in a column `aliases`. If not, set `kind` to `text`."
        )
    if item.kind == "number" and without_unit(typed, any_word=True) != typed:
        return (
            "is read as a number, so a reply's unit is not compared. "
            "Set `kind` to `number` to agree, or to `text` to require these words."
        )
    if item.kind in ("number", "math") and re.fullmatch(r"[A-Za-z] ?=[^=]+", typed):
        return (
            "is compared by its value, not as text. "
            f"Set `kind` to `{item.kind}` to agree, or to `text` to require these signs."
        )
    return None


def _is_unrounded(number: str) -> bool:
    """3244047.0999999996 is not: scoring allows for the error of a program's arithmetic."""
    return "/" not in number and bool(_MANY_DECIMALS.fullmatch(f"{float(number):.15g}"))
