"""The paired estimator behind every interval of the default analysis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import isfinite, nan, sqrt
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit  # Student's t: its distribution and the inverse

from wordtrial.analysis.arms import translators

ALPHA = 0.05
REPEATS = ["model", "task", "item", "condition"]  # trials that share these are repeats
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    """A contrast in the measure's own units. One cluster gives a value, but no interval."""

    value: float = nan
    se: float = nan
    df: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    items: int = 0
    clusters: int = 0
    models: int = 0


def t_estimate(value: float, se: float, df: float) -> Estimate:
    """The value with its 95% interval and two-sided p, if it has an error."""
    if not (isfinite(value) and isfinite(se)):
        return Estimate(value)
    reach = float(stdtrit(df, 1 - ALPHA / 2)) * se
    p = float(2 * stdtr(df, -abs(value) / se)) if se else float(value == 0)
    return Estimate(value, se, df, value - reach, value + reach, p)


def paired_estimate(
    trials: pd.DataFrame,
    weights: Mapping[str, float],
    measure: str = "correct",
    *,
    padded: bool = True,
) -> Estimate:
    """A linear contrast of arms, such as `{"e_prime": 1, "control": -1}`, with its 95% interval.

    Repeats are averaged, arms are paired within item and model, models weigh the same, and the
    error is clustered. An item counts for a model only if every arm of the contrast has it.
    Set `padded=False` for a measure that is not a share, such as words or seconds.
    For many contrasts of one measure, call `cell_means` once and then `contrast`.
    """
    chosen = trials[trials["condition"].isin(list(weights))]
    if chosen.empty:
        return Estimate()
    cells = cell_means(within_translators(chosen, weights, measure), measure)
    return contrast(cells, weights, padded=padded)


def within_translators(
    trials: pd.DataFrame, arms: Iterable[str], measure: str = "correct"
) -> pd.DataFrame:
    """The trials, with the measure blank for a rewrite that another of these arms lacks.

    Otherwise a translator who failed more often in one arm would pass for an effect of that arm.
    """
    texts = trials[REPEATS].assign(translator=translators(trials))
    rewritten = (texts["condition"].isin(list(arms)) & (texts["translator"] != "")).to_numpy()
    texts = texts[rewritten]
    if not (texts.groupby("condition", observed=True)["translator"].nunique() > 1).any():
        return trials
    by_text = texts.groupby(["model", "task", "item", "translator"], observed=True)
    unmatched = np.zeros(len(trials), dtype=bool)
    unmatched[rewritten] = by_text["condition"].transform("nunique") < texts["condition"].nunique()
    return trials.assign(**{measure: trials[measure].astype("float64").mask(unmatched)})


def cell_means(trials: pd.DataFrame, measure: str = "correct") -> pd.DataFrame:
    """The measure's mean over repeats: a row per model, task and item, and a column per arm."""
    keys = [trials[name] for name in REPEATS]
    values = trials[measure].astype("float64")
    cells = values.groupby(keys, observed=True).mean().unstack("condition")
    clusters = _cluster_numbers(trials).reindex(cells.droplevel("model").index)
    return cells.set_index(pd.Index(clusters.to_numpy(), name="cluster"), append=True)


def cell_counts(trials: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The number of trials behind each of `cells`, which is `cell_means(trials)`."""
    counts = trials.groupby(REPEATS, observed=True)["correct"].count().unstack("condition")
    counts = counts.reindex(cells.droplevel("cluster").index).set_axis(cells.index)
    return counts.where(cells.notna())


def _cluster_numbers(trials: pd.DataFrame) -> pd.Series:
    """By task and item. A cluster may span tasks, unless its name is just an item's id."""
    names = trials["cluster"].fillna(trials["item"]) if "cluster" in trials else trials["item"]
    items = trials[["task", "item"]].assign(cluster=names).drop_duplicates(["task", "item"])
    index = pd.MultiIndex.from_frame(items[["task", "item"]])
    is_id = pd.MultiIndex.from_frame(items[["task", "cluster"]]).isin(index)
    scoped = items.assign(task=items["task"].astype("str").where(is_id, ""))
    return scoped.groupby(["task", "cluster"], observed=True).ngroup().set_axis(index)


def paired_cells(cells: pd.DataFrame, *arms: str) -> pd.DataFrame:
    """The rows of `cell_means` that every one of these arms has."""
    return cells.reindex(columns=list(arms)).dropna()


def model_mean(values: pd.Series) -> float:
    """The mean of a column of `cell_means`, with every model weighing the same."""
    return float(values.groupby(level="model").mean().mean())


def contrast(cells: pd.DataFrame, weights: Mapping[str, float], *, padded: bool = True) -> Estimate:
    """`paired_estimate` on the result of `cell_means`, or on some of its rows."""
    coefficients = np.array(list(weights.values()), dtype="float64")
    means = cells.reindex(columns=list(weights)).to_numpy(dtype="float64")
    paired = ~np.isnan(means).any(axis=1)  # an arm whose weight is zero must have the item too
    if not paired.any():
        return Estimate()
    assert isinstance(cells.index, pd.MultiIndex)
    model, task, item, cluster = (codes[paired].astype("int64") for codes in cells.index.codes)
    padding = float(np.sum(coefficients**2)) / 2 if padded else 0.0
    estimate = mean_difference(means[paired] @ coefficients, model, cluster, padding)
    return replace(estimate, items=len(np.unique(task * (item.max() + 1) + item)))


def mean_difference(
    differences: Floats, model: Integers, cluster: Integers, padding: float = 1.0
) -> Estimate:
    """The estimate from one difference per model and item.

    For n equal clusters and M models, the squared error is (s² + padding/(M·n)) / n, where s² is
    the variance of the clusters' differences. The padding is this project's own adjustment: it
    keeps the interval open when few items near the ceiling happen to agree.
    """
    sums, counts = _by_model_and_cluster(differences, model, cluster)
    models, clusters = counts.shape
    value = float(np.mean(sums.sum(axis=1) / counts.sum(axis=1)))
    if clusters < 2:
        return Estimate(value, clusters=clusters, models=models)
    variance, df = _clustered_variance(sums, counts)
    se = sqrt(variance + padding * np.sum((models * np.count_nonzero(counts, axis=1)) ** -2.0))
    return replace(t_estimate(value, se, df), clusters=clusters, models=models)


def _by_model_and_cluster(
    values: Floats, model: Integers, cluster: Integers
) -> tuple[Floats, Floats]:
    """Sums and counts, with a row per model and a column per cluster."""
    rows, columns = (np.unique(codes, return_inverse=True)[1] for codes in (model, cluster))
    sums, counts = np.zeros((2, rows.max() + 1, columns.max() + 1))
    np.add.at(sums, (rows, columns), values)
    np.add.at(counts, (rows, columns), 1)
    return sums, counts


def _clustered_variance(sums: Floats, counts: Floats) -> tuple[float, float]:
    """The variance of the mean of the models' means, and its degrees of freedom.

    Residuals are scaled by their leverage and the degrees of freedom follow Satterthwaite, so
    unequal clusters and missing cells cost what they should. With neither, this is a paired t.
    """
    totals = counts.sum(axis=1, keepdims=True)
    leverage = counts / totals
    residuals = sums / totals - leverage * sums.sum(axis=1, keepdims=True) / totals
    scaled = residuals / np.sqrt(np.where(leverage < 1, 1 - leverage, 1))
    influence = np.sum(leverage**2, axis=0)
    df = influence.sum() ** 2 / np.sum(influence**2) - 1
    return float(np.sum(scaled.mean(axis=0) ** 2)), max(float(df), 1.0)


def adjusted(p: pd.Series, method: Literal["holm", "fdr_bh"]) -> pd.Series:
    """The p-values corrected as one family. A contrast without a p is not part of it."""
    known = p.dropna()
    if len(known) < 2:
        return p.astype("float64")
    if method == "holm":  # statsmodels' own runs a full garbage collection on every call
        rising = known.astype("float64").sort_values()
        return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)
    # Imported here because statsmodels takes a while to load.
    from statsmodels.stats.multitest import multipletests

    corrected = multipletests(known, method=method)[1]
    return pd.Series(corrected, index=known.index, dtype="float64").reindex(p.index)
