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


def warn_of_doubtful_keys(table: Table, drafts: Sequence[Draft], items: Sequence[Item]) -> None:
    """One warning for each doubt, about the rows whose kind the user has left open."""
    rows: dict[str, list[Draft]] = {}
    for draft, item in zip(drafts, items, strict=True):
        if not draft.kind and (doubt := _doubt(draft.item.answer, item)):
            rows.setdefault(doubt, []).append(draft)
    for doubt, (first, *others) in rows.items():
        alike = f" (and {len(others)} more like it)" if others else ""
        answer = first.item.answer[:60]
        warn(f"{table.source}, row {first.row.number}: the answer {answer!r}{alike} {doubt}")


def _doubt(typed: str, item: Item) -> str | None:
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
