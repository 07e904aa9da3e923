"""Do some kinds of item lose while the mean holds, and are the items as many as they seem?"""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import log

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import fdtrc, logsumexp  # fdtrc is the upper tail of F

from wordtrial.analysis.design import has
from wordtrial.analysis.effects.comparison import Comparison
from wordtrial.analysis.effects.interval import Floats, Integers, mean_difference
from wordtrial.analysis.effects.paired import Cells
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.findings.parts import FEWEST_CLUSTERS, REALLY_DIFFER
from wordtrial.analysis.findings.readings import CLEAR, SUGGESTIVE, unless_it_holds
from wordtrial.analysis.layout.tables import points
from wordtrial.analysis.loading.columns import is_ours
from wordtrial.analysis.loading.patterns import groups_items
from wordtrial.findings import Finding
from wordtrial.phrasing import counted, some
from wordtrial.records import TAG_PREFIX

CLEAR_LOSS = 2.2  # the sign-flip z of five losses and no gain
_TILTS = np.geomspace(0.05, 200, 60)  # Chernoff's bound holds at any, so the best of these is taken
SIMILARITIES = (0.7, 0.5, 0.3)  # cosines of TF-IDF vectors, at each of which items are grouped
MOST_COMPARED = 2000  # items, with which each of the others is compared
FEWEST_GROUPS = 8
WIDER = 1.1  # a smaller rise in the standard error is not what a verdict rests on
_TEXT_COLUMN = re.compile(r"(item_text|question|input|query|problem|context|passage|text)(_text)?")
_COPY_NUMBER = re.compile(r"[-_.:#/ ][^-_.:#/ ]+$")


def _kinds_of_item(cells: Cells) -> dict[str, pd.Series]:
    """By name, each way of sorting the rows: task, key, tags, and a table's columns on items."""
    trials, found = cells.trials, {}
    for column in map(str, trials):
        name = "key" if column == "target" else column.removeprefix(TAG_PREFIX)
        is_label = column in ("task", "target", "difficulty") or column.startswith(TAG_PREFIX)
        if not is_label and is_ours(column):
            continue
        is_split = 1 < trials[column].astype("str").nunique() < cells.shape[0]
        if is_split and (is_label or groups_items(trials, column)):
            found[name] = cells.column(column).astype("str")
    return found


def some_items_lose(tested: Tested, skip: frozenset[str] = frozenset()) -> Finding | None:
    """The items with one tag, key or task lose the margin, and more than chance would explain."""
    comparison = tested.comparison
    if tested.direction < 0 and not tested.no_worse:
        return None  # the verdict already says that there is a loss
    kinds = {
        n: kind for n, kind in comparison.cells.shared(_kinds_of_item).items() if n not in skip
    }
    losing = [
        f"{name} {value!r} ({points(100 * change)} points on {counted(items, 'item')})"
        for name, kind in kinds.items()
        for value, change, items in _losers(tested, kind, tested.family * len(kinds))
    ]
    text = f"The mean hides a loss on some kinds of item: {some(losing, 3)}."
    return Finding("some_items_lose", text) if losing else None


def _losers(tested: Tested, kind: pd.Series, tests: int) -> Iterator[tuple[str, float, int]]:
    """Each value that loses, with its change and its number of items, the worst first.

    A small group has too few items for a t test of its own to survive the correction. So its mean
    is set against those of random groups of its size. It must also lose clearly by itself, or a
    group whose answers merely waver more would stand out.
    """
    comparison = tested.comparison
    rows = pd.DataFrame({"kind": kind, "cluster": comparison.cells.cluster})
    rows = rows.assign(change=comparison.differences)[comparison.paired]
    changes = rows.groupby(["kind", "cluster"], dropna=False)["change"].mean()
    by_kind = changes.groupby(level="kind")
    groups = by_kind.agg(["mean", "size", "sum"]).assign(
        squares=(changes**2).groupby(level="kind").sum()
    )
    groups = groups[groups["size"].between(FEWEST_CLUSTERS, len(changes) - FEWEST_CLUSTERS)]
    loses = groups["sum"] <= -CLEAR_LOSS * np.sqrt(groups["squares"])
    suspects = groups[loses & (groups["mean"] <= -tested.margin)].sort_values("mean")
    for value, mean, size in suspects[["mean", "size"]].itertuples():
        if _log_chance(changes.to_numpy(), size, mean) < log(REALLY_DIFFER / tests / len(groups)):
            own = comparison.paired & (kind == value).to_numpy()
            yield str(value), mean, comparison.items(own)


def _log_chance(changes: Floats, size: int, mean: float) -> float:
    """About the log of the chance that so many of the changes, drawn at random, have a mean as low.

    This is Chernoff's bound, with the finite population correction. Unlike a normal approximation,
    it holds where nearly all changes are zero.
    """
    values, counts = np.unique(changes.round(3), return_counts=True)
    per_draw = logsumexp(np.outer(_TILTS, mean - values), b=counts / len(changes), axis=1)
    return float(size * min(per_draw.min(), 0) / (1 - size / len(changes)))


def rests_on_similar_items(tested: Tested) -> Finding | None:
    """Near copies move together, so they are less evidence than as many unrelated items."""
    comparison, effect = tested.comparison, tested.comparison.effect
    if not (tested.direction or tested.no_worse):
        return None
    groupings = comparison.cells.shared(_groupings)
    tests = [(_p_independent(comparison, groups), place) for place, groups in enumerate(groupings)]
    p, best = min(tests, default=(1.0, 0))
    if (
        p * len(tests) * tested.family >= (SUGGESTIVE / 4 if tested.direction else CLEAR)
        or not tests
    ):
        return None
    paired, groups = comparison.paired, groupings[best][comparison.cells.cluster]
    reading = mean_difference(
        comparison.differences[paired],
        comparison.cells.model[paired],
        groups[paired],
        graded=not effect.rare_step,
    )
    if reading.se < WIDER * effect.se:
        return None
    how = (
        f"counting similar items apart, though they move together: with the "
        f"{comparison.items(paired):,} items as {reading.clusters:,} groups of near copies"
    )
    advice = "Add items that differ more, or give near copies one `cluster`."
    return unless_it_holds(tested, "similar_items", how, [reading], advice)


def _p_independent(comparison: Comparison, groups: Integers) -> float:
    """The p of a one-way analysis of variance of the clusters' changes, by group."""
    changes = pd.Series(comparison.differences).groupby(comparison.cells.cluster).mean().dropna()
    by_group = changes.groupby(groups[changes.index])
    count, left = by_group.ngroups, len(changes) - by_group.ngroups
    if count < FEWEST_GROUPS or left < FEWEST_GROUPS:
        return 1.0
    fitted = by_group.transform("mean")
    between = ((fitted - changes.mean()) ** 2).sum() / (count - 1)
    within = ((changes - fitted) ** 2).sum() / left
    return float(fdtrc(count - 1, left, between / max(within, 1e-12)))


def _groupings(cells: Cells) -> list[Integers]:
    """Ways in which clusters may be near copies: by their wording, and by ids such as `q7-2`."""
    first = np.unique(cells.cluster, return_index=True)[1]
    ids = cells.column("item").iloc[first].astype("str")
    found = [pd.factorize(ids.str.replace(_COPY_NUMBER, "", regex=True))[0]]
    names = [
        n for n in map(str, cells.trials) if _TEXT_COLUMN.fullmatch(n) and has(cells.trials, n)
    ]
    if names:
        columns = (cells.column(name).iloc[first].astype("str").fillna("") for name in names)
        found += _groups_by_wording(tuple(map(" ".join, zip(*columns, strict=True))))
    return [
        groups
        for groups in found
        if FEWEST_GROUPS <= groups.max() + 1 <= len(first) - FEWEST_GROUPS
    ]


@lru_cache(maxsize=4)  # several tables of one report ask about the same items
def _groups_by_wording(texts: tuple[str, ...]) -> list[Integers]:
    """For each level of similarity, the groups of texts that chains of similar ones connect."""
    from scipy.sparse.csgraph import connected_components

    vectors, count = _tf_idf(texts), len(texts)
    compared = np.sort(np.random.default_rng(0).permutation(count)[:MOST_COMPARED])
    blocks = []
    for start in range(0, count, MOST_COMPARED):
        cosines = (vectors[start : start + MOST_COMPARED] @ vectors[compared].T).toarray()
        blocks.append(sparse.csr_array(np.where(cosines >= min(SIMILARITIES), cosines, 0)))
    near = sparse.vstack(blocks, format="csr")
    links = sparse.csr_array((near.data, compared[near.indices], near.indptr), (count, count))
    return [connected_components(links >= least, directed=False)[1] for least in SIMILARITIES]


def _tf_idf(texts: tuple[str, ...]) -> sparse.csr_array:
    """A row of unit length for each text. All numbers are one word, as copies differ in them."""
    words = pd.Series(texts).str.casefold().str.replace(r"\d+", "0", regex=True).str.findall(r"\w+")
    pairs = words.explode().dropna().reset_index(name="word").drop_duplicates()
    column, vocabulary = pd.factorize(pairs["word"])
    row, weights = pairs["index"].to_numpy(), np.log(len(texts) / np.bincount(column))[column]
    lengths = np.sqrt(np.bincount(row, weights**2, len(texts)))
    shape = len(texts), len(vocabulary)
    return sparse.csr_array((weights / np.maximum(lengths[row], 1e-12), (row, column)), shape)
