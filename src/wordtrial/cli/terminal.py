"""Wording for the terminal."""

import sys
from typing import TYPE_CHECKING

import typer

from wordtrial.errors import printable

if TYPE_CHECKING:
    from rich.console import Console


def how_many(count: int, noun: str) -> str:
    """The start of a sentence, such as "No findings" or "1 finding"."""
    return f"{count or 'No'} {noun}{'' if count == 1 else 's'}"


def for_terminal(text: str) -> str:
    """The text with its control characters written out, in what the terminal can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "replace").decode(encoding)


def one_line(text: str) -> str:
    """With a space for whatever cannot be seen, so that a name cannot start a line of its own."""
    return for_terminal("".join(c if c.isprintable() else " " for c in text))


def result_line(text: str) -> str:
    """A line of ours, with the hyphen for a minus sign, as a script that reads it expects."""
    return one_line(text.replace("−", "-"))


def say(*lines: str) -> None:
    for line in lines:
        typer.echo(result_line(line))


def plain_console(*, soft_wrap: bool = False) -> "Console":
    """One that takes nothing in a text for markup."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=soft_wrap)
