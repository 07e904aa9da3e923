"""What a generator hands over, and the tools for making it: dice, English lists and shapes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from wordtrial.files import read_yaml

T = TypeVar("T")
Fact = tuple[str, tuple[int, ...]]  # a label, and the things that it relates


class Dice:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        source = Random()
        source.seed(seed, version=2)
        self._random = source.random

    def chance(self, probability: float = 0.5) -> bool:
        """True with this probability."""
        return self._random() < probability

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        """One of the options."""
        return options[int(self._random() * len(options))]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        """So many of the options, none twice."""
        left = list(options)
        return [left.pop(int(self._random() * len(left))) for _ in range(count)]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        """The options in a random order."""
        return sorted(options, key=lambda _: self._random())

    def deal(self, options: Sequence[T]) -> Iterator[T]:
        """The options without end, each once before any comes again."""
        while True:
            yield from self.shuffled(options)


def listed(parts: Iterable[str], joiner: str = "and") -> str:
    """The parts as "a", "a and b" or "a, b and c"."""
    *others, last = parts
    return f"{', '.join(others)} {joiner} {last}" if others else last


def capital(text: str) -> str:
    """The text with a capital first letter."""
    return text[0].upper() + text[1:]


def sentences(clauses: Iterable[str], separator: str = " ") -> str:
    """Each clause as a sentence."""
    return separator.join(f"{capital(clause)}." for clause in clauses)


def paragraphs(*parts: str) -> str:
    """The parts that are not empty, with a blank line between them."""
    return "\n\n".join(part for part in parts if part)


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


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A question whose options have no order yet."""

    question: str
    answer: str
    kind: str = "choice"
    distractors: Sequence[str] = ()  # for a choice
    why: str
    steps: Sequence[int] = ()  # the value after each step of the solution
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
