"""Running one part of a report so that its failure is shown, and costs no other part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from wordtrial.analysis.design import UnsupportedError

Value = TypeVar("Value", covariant=True)


@dataclass(frozen=True)
class Result(Generic[Value]):
    """A part of the report, or the one-line reason that it is missing."""

    title: str
    value: Value | None = None
    reason: str = ""
    failed: bool = False  # a fault of this program, and not a limit of the data


def attempt(title: str, build: Callable[[], Value]) -> Result[Value]:
    try:
        return Result(title, build())
    except UnsupportedError as error:
        return Result(title, reason=_one_line(error))
    except Exception as error:
        return Result(title, reason=f"{type(error).__name__}: {_one_line(error)}", failed=True)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).removesuffix(".")
