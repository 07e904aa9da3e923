"""What a seed decides: the order of items and options, their wordings, and a held-out half."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.errors import InputError
from wordtrial.records import content_hash

FEWEST_CLUSTERS = 4  # a half needs two for an interval
ClusterName = tuple[str, str]  # its task, and its own name

_ABOUT_THE_REST = re.compile(
    r"(?:all|none|both|neither|any)(?: of (?:these|them)| .{0,30}(?:above|preceding).{0,20})?\W*",
    re.IGNORECASE,
)
_BY_LETTER = re.compile(
    r"\b(?:[Oo]ptions?|[Cc]hoices?|[Aa]nswers?) \(?[A-Z]\b"
    r"|^(?i:both |neither |either |only )?"
    r"\(?[A-Ha-h]\)?(?:(?:, ?| and | n?or | ?& ?|, and )\(?[A-Ha-h]\)?)+"
    r"(?: only| are \w+)?\.?$"
)


class Place(NamedTuple):
    """A cluster's place in the study's order, which is the same for all models and arms."""

    position: float  # the share of its task's items that comes before its middle
    name: str
    rank: int  # among its task's clusters


def places(seed: int, of_each_item: Iterable[ClusterName]) -> dict[ClusterName, Place]:
    """Where each cluster stands. More items leave the earlier ones in the same order."""
    by_task: dict[str, Counter[str]] = defaultdict(Counter)
    for task, cluster in of_each_item:
        by_task[task][cluster] += 1
    found = {}
    for task, sizes in by_task.items():
        names = {content_hash(seed, task, cluster): cluster for cluster in sizes}
        before, total = 0, sizes.total()
        for rank, name in enumerate(sorted(names)):
            size = sizes[names[name]]
            found[task, names[name]] = Place((before + size / 2) / total, name, rank)
            before += size
    return found


def dealt(seed: int, of_each_item: Sequence[ClusterName], count: int, first: int = 0) -> list[int]:
    """For each item, the number of its wording, from 0. A cluster's items share one.

    The wordings take turns in the order in which each task runs, so that a run which stops at any
    point has tried them equally. Each task begins where the one before it left off.
    """
    found = places(seed, of_each_item)
    turns = sorted(found, key=lambda name: (name[0], found[name].rank))
    numbers = {name: turn % count for turn, name in enumerate(turns, first)}
    return [numbers[name] for name in of_each_item]


def cluster_of(item: Item) -> str:
    """What an item shares with those that it is not independent of."""
    return item.cluster or f"{item.task}/{item.id}"


def halves(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item]]:
    """The items to screen on and those to confirm on. Each task is halved, and no cluster is."""
    clusters = defaultdict(list)
    for item in sorted(items, key=lambda item: (item.task, item.id)):
        clusters[cluster_of(item)].append(item)
    if len(clusters) < FEWEST_CLUSTERS:
        raise InputError(
            f"Two stages need at least {FEWEST_CLUSTERS} independent items, and far more to find "
            f"an effect. These items have {len(clusters)}."
        )
    mixed = sorted(clusters.values(), key=lambda one: (one[0].task, content_hash(seed, one[0].id)))
    to_screen = {cluster_of(cluster[0]) for cluster in mixed[1::2]}
    return (
        [item for item in items if cluster_of(item) in to_screen],
        [item for item in items if cluster_of(item) not in to_screen],
    )


def shuffled(item: Item, seed: int, *, was_lettered: bool = True) -> Item:
    """The item with its options in an order that depends on the seed and its id alone.

    "None of the above" and its like go last. Where an option names others by letter, as
    "Both A and B" does, all keep their places, unless their source gave them no letters.
    """
    if not item.choices or (was_lettered and any(map(_BY_LETTER.search, item.choices))):
        return item

    def rank(place: int) -> tuple[int, str]:
        is_last = _ABOUT_THE_REST.fullmatch(item.choices[place])
        return (place + 1, "") if is_last else (0, content_hash(seed, item.id, place))

    order = sorted(range(len(item.choices)), key=rank)

    def moved(key: str) -> str:
        return ",".join(sorted(LETTERS[order.index(LETTERS.index(old))] for old in key.split(",")))

    return replace(
        item,
        choices=tuple(item.choices[place] for place in order),
        answer=moved(item.answer),
        aliases=tuple(map(moved, item.aliases)),
        is_shuffled=True,
    )
