"""Finding narratives that tell the same story, and so are not independent items."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

RUN_LENGTH = 8
MIN_OVERLAP = 0.05


def story_clusters(narratives: Sequence[str]) -> list[int]:
    """For each narrative, the position of the first one that tells its story.

    Two narratives are linked if they open with the same line, or if the Jaccard overlap of their
    eight-word runs is above 0.05.
    """
    first = list(range(len(narratives)))
    for a, b in {*_same_opening(narratives), *_overlapping(narratives)}:
        kept, merged = sorted((first[a], first[b]))
        first = [kept if cluster == merged else cluster for cluster in first]
    return first


def _same_opening(narratives: Sequence[str]) -> Iterator[tuple[int, int]]:
    seen: dict[str, int] = {}
    for index, narrative in enumerate(narratives):
        opening = narrative.strip().partition("\n")[0].strip()
        yield seen.setdefault(opening, index), index


def _overlapping(narratives: Sequence[str]) -> Iterator[tuple[int, int]]:
    runs = [_runs(narrative) for narrative in narratives]
    holders = defaultdict(list)
    for index, own in enumerate(runs):
        for run in own:
            holders[run].append(index)
    shared = Counter(pair for indices in holders.values() for pair in combinations(indices, 2))
    for (a, b), count in shared.items():
        if count / (len(runs[a]) + len(runs[b]) - count) > MIN_OVERLAP:
            yield a, b


def _runs(narrative: str) -> set[str]:
    tokens = narrative.lower().split()
    starts = range(len(tokens) - RUN_LENGTH + 1)
    return {" ".join(tokens[start : start + RUN_LENGTH]) for start in starts}
