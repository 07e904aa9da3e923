"""What a generator hands over, and the tools for making it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from wordtrial.files import read_yaml
from wordtrial.records import AnswerKind

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A question whose options have no order yet."""

    question: str
    answer: str
    kind: AnswerKind = "choice"
    distractors: Sequence[str] = ()  # for a choice
    why: str
    structure: object  # JSON-like, and blind to names and numbers: it becomes the cluster
    facts: Mapping[str, object] = field(default_factory=dict)


@cache
def settings(name: str) -> dict[str, Any]:
    """A generator's settings and vocabulary."""
    return read_yaml(Path(__file__).parent / "settings" / f"{name}.yaml", is_ours=True)


def first_success(attempt: Callable[[], T | None]) -> T:
    """Repeat a random attempt until it meets its own conditions."""
    while (result := attempt()) is None:
        pass
    return result
