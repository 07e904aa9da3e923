"""Counts, lists and quotations, as messages word them."""

from collections.abc import Iterable


def shortened(text: str, limit: int = 80) -> str:
    """The start of the text, on one line."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def some(names: Iterable[object], limit: int = 5, separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return separator.join(listed[:limit]) + more


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 item" and "1,200 items"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
