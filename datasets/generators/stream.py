"""Turns each task's drafts into a reproducible stream of distinct items with balanced keys."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice

from wordtrial.datasets.generators import (
    analogies,
    arithmetic,
    calibration,
    causal,
    classification,
    dilemmas,
    syllogisms,
)
from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.draft import Draft
from wordtrial.datasets.item import LETTERS, Item
from wordtrial.errors import InputError, unknown
from wordtrial.records import content_hash

LEVELS = (1, 2, 3)
MOST_PER_LEVEL = 10_000

# Each takes the dice, the level and a turn. Turns run evenly through 0 to 3, so that a generator
# can balance a property of its own, such as validity or the key's rank among four numbers.
GENERATORS: dict[str, Callable[[Dice, int, int], Draft]] = {
    "syllogisms": syllogisms.draft,
    "causal_reasoning": causal.draft,
    "analogical_reasoning": analogies.draft,
    "classification": classification.draft,
    "epistemic_calibration": calibration.draft,
    "ethical_dilemmas": dilemmas.draft,
    "math_word_problems": arithmetic.draft,
}


def generated_items(task: str, *, count: int, seed: int, difficulty: int | None) -> list[Item]:
    """`count` distinct items at one level, or at all three in turn if `difficulty` is None.

    A seed gives the same items on every machine, and a smaller count is a prefix of a larger one.
    """
    if task not in GENERATORS:
        raise unknown("task for generated items", task, GENERATORS)
    if difficulty is not None and not (_is_whole(difficulty) and difficulty in LEVELS):
        raise InputError(
            f"difficulty must be 1, 2 or 3, not {difficulty!r}. Leave it out for an even mix."
        )
    if not _is_whole(seed):
        raise InputError(f"seed must be a whole number, not {seed!r}.")
    levels = LEVELS if difficulty is None else (difficulty,)
    most = MOST_PER_LEVEL * len(levels)
    if not (_is_whole(count) and 1 <= count <= most):
        raise InputError(
            f"count must be a whole number from 1 to {most:,}, not {count!r}: "
            f"a generator gives up to {MOST_PER_LEVEL:,} items at each difficulty."
        )
    streams = [_stream(task, seed, level) for level in levels]
    return [next(stream) for stream in islice(cycle(streams), count)]


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _stream(task: str, seed: int, level: int) -> Iterator[Item]:
    name = f"{task}-s{seed}-d{level}"
    dice = Dice(name)
    asked: set[str] = set()
    for turn, position in zip(dice.deal(range(4)), dice.deal(range(4)), strict=True):
        draft = GENERATORS[task](dice, level, turn)
        while draft.question in asked:
            draft = GENERATORS[task](dice, level, turn)
        asked.add(draft.question)
        choices = dice.shuffled(draft.distractors)
        if choices:
            choices.insert(position, draft.answer)
        yield Item(
            id=f"{name}-{len(asked):05}",
            task=task,
            kind="choice" if choices else "validity",
            question=draft.question,
            choices=tuple(choices),
            answer=LETTERS[position] if choices else draft.answer,
            cluster=f"{task}-{content_hash(draft.structure)}",
            difficulty=level,
            why=draft.why,
            facts=draft.facts,
        )
