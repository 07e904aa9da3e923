"""Wording shared by the notes on what was left out."""

from collections.abc import Iterable


def some(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_name(location: str) -> str:
    return location.replace("\\", "/").rsplit("/", 1)[-1]
