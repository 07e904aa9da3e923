"""The one error that means "fix your input", and helpers that word it."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

from click import ClickException

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ClickException, ValueError):
    """A fault in what the user supplied. The message names the cause and the fix.

    It is a ClickException so that `inspect eval` prints one line and no traceback.
    """


def unknown(what: str, given: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    choices = sorted(valid)
    close = get_close_matches(str(given), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {given!r}.{hint} Valid choices: {', '.join(choices)}.")


def invalid(source: str, error: "ValidationError") -> InputError:
    """The error for a file or set of options that failed validation."""
    faults = []
    for fault in error.errors():
        place = ".".join(str(part) for part in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {message}" if place else message)
    return InputError(f"{source}: {'; '.join(faults)}")
