"""What a generator hands over, and the tools for making it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from wordtrial.files import read_yaml

T = TypeVar("T")
Fact = tuple[str, tuple[int, ...]]  # a label, and the things that it relates


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A question whose options have no order yet."""

    question: str
    answer: str
    distractors: Sequence[str] = ()  # none for a VALID/INVALID question
    why: str
    structure: object  # JSON-like, and blind to names and numbers: it becomes the cluster
    facts: Mapping[str, object] = field(default_factory=dict)


@cache
def settings(name: str) -> dict[str, Any]:
    """A generator's settings and vocabulary."""
    return read_yaml(Path(__file__).parent / "settings" / f"{name}.yaml")


def first_success(attempt: Callable[[], T | None]) -> T:
    """Repeat a random attempt until it meets its own conditions."""
    while (result := attempt()) is None:
        pass
    return result


def shape(facts: Sequence[Fact]) -> list[Fact]:
    """The facts with each thing replaced by its role, so that renaming or reordering is unseen.

    Roles come from three rounds of colour refinement (Weisfeiler-Leman). Two different structures
    may now and then get one shape, which only merges their clusters.
    """
    described = [(label, (0,) * len(things)) for label, things in facts]
    for _ in range(3):
        uses: dict[int, list[tuple[int, Fact]]] = {}
        for (_, things), description in zip(facts, described, strict=True):
            for place, thing in enumerate(things):
                uses.setdefault(thing, []).append((place, description))
        roles = sorted(sorted(use) for use in uses.values())
        role = {thing: roles.index(sorted(use)) for thing, use in uses.items()}
        described = [(label, tuple([role[thing] for thing in things])) for label, things in facts]
    return sorted(described)
