"""Random choices that are the same under every Python version."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        source = Random()
        source.seed(seed, version=2)
        self._random = source.random

    def chance(self, probability: float = 0.5) -> bool:
        return self._random() < probability

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(int(self._random() * len(left))) for _ in range(count)]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        return sorted(options, key=lambda _: self._random())

    def deal(self, options: Sequence[T]) -> Iterator[T]:
        """The options without end, each once before any comes again."""
        while True:
            yield from self.shuffled(options)
