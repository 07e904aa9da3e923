"""From one difference per model and item to an effect, its interval and its tests.

SciPy's `stdtr` is Student's t and `stdtrit` its inverse, `ndtri` the inverse of the normal, and
`fdtrc` the upper tail of F. They load far faster than `scipy.stats`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf, isfinite, nan, sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

ALPHA = 0.05
HANDFUL = 20  # clusters
RULE_OF_THREE = 3 / float(ndtri(1 - ALPHA / 2))  # an error of this over n gives an interval of 3/n
UNSEEN_ITEMS = 1.25  # times 1.96 is 2.5, and one sample in twelve has none where 2.5 are due
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Verdict = Literal["helps", "hurts", "no effect", "inconclusive"]
FEWEST_MODELS = 4  # for a prediction interval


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
    influence: Floats = field(default_factory=lambda: np.zeros(0), compare=False, repr=False)
    """Each cluster's part in the error, by its number. Their squares sum to the variance."""
    rare_step: float = 0.0
    """How far one more item going from right to wrong would move the value. 0 if graded."""
    wording_sd: float = nan  # between the wordings' effects, beyond what sampling explains
    wording_variance: float = 0.0  # the part of the squared error that comes from the wordings
    wording_df: float = inf

    @property
    def test_df(self) -> float:
        """The degrees of freedom of tests and intervals. `df` is that of the clusters alone."""
        return min(self.df, self.wording_df)

    @property
    def growth(self) -> float:
        """The variance's rise per unit of effect, which a rare, large change makes steep."""
        seen = float(self.influence @ self.influence)
        return float(np.sum(self.influence**3)) / seen if seen else 0.0

    def interval(self, alpha: float) -> tuple[float, float]:
        """The interval of a difference of two shares.

        Where it allows a loss or a gain, it also allows one that falls on a few items. That end
        reaches along the long tail, as Wilson's (1927) interval does, and past what the items may
        have missed. An end never moves across zero, or to more than three times its distance from
        zero, so that the interval agrees with p.
        """
        t = float(stdtrit(self.test_df, 1 - alpha / 2))
        seen, ends = float(self.influence @ self.influence) + self.wording_variance, []
        for side in (-1, 1):
            lean = t * min(side * self.growth, self.rare_step) / 2
            rare = max(lean + sqrt(lean**2 + seen), UNSEEN_ITEMS * self.rare_step)
            plain, far = (side * self.value + t * error for error in (self.se, rare))
            ends.append(side * min(max(plain, min(far, 3 * plain)), 1.0))
        return ends[0], ends[1]


def t_estimate(value: float, se: float, df: float) -> Estimate:
    """The value with its 95% interval and two-sided p, if it has an error."""
    if not (isfinite(value) and isfinite(se)):
        return Estimate(value)
    reach = float(stdtrit(df, 1 - ALPHA / 2)) * se
    p = float(2 * stdtr(df, -abs(value) / se)) if se else float(value == 0)
    return Estimate(value, se, df, value - reach, value + reach, p)


def model_weights(clusters: Integers) -> Floats:
    """Equal weights, but a model with a handful of the others' clusters weighs by their number."""
    share = clusters / clusters.max()
    weights = np.where((clusters < HANDFUL) & (share < 0.5), share, 1.0)
    return weights / float(weights.sum())


def mean_difference(
    differences: Floats,
    model: Integers,
    cluster: Integers,
    padding: float = 1.0,
    *,
    graded: bool = False,
    weights: Floats | None = None,
) -> Estimate:
    """The mean of the models' mean differences, with its error clustered.

    Residuals are scaled by their leverage and the degrees of freedom follow Satterthwaite (after
    Bell and McCaffrey, 2002), so unequal clusters and missing cells cost what they should. With
    neither, and no ties, this is a paired t. `padding` is 1 for a difference of two shares, and 0
    for a measure without bounds. `weights` are those of the items within their model.
    """
    if not len(differences):
        return Estimate()
    _, row = np.unique(model, return_inverse=True)
    numbers, column = np.unique(cluster, return_inverse=True)
    models, clusters = int(row.max()) + 1, len(numbers)
    cell, weights = row * clusters + column, np.ones(len(row)) if weights is None else weights
    sums, counts = (
        np.bincount(cell, values, models * clusters).reshape(models, clusters)
        for values in (weights * differences, weights)
    )
    sizes, totals = np.count_nonzero(counts, axis=1), counts.sum(axis=1, keepdims=True)
    share, means = model_weights(sizes), sums.sum(axis=1, keepdims=True) / totals
    value = float(np.average(means[:, 0], weights=share / share.max()))
    if clusters < 2:
        return Estimate(value, clusters=clusters, models=models)

    leverage = counts / totals
    residuals = (sums / totals - leverage * means) / np.sqrt(
        np.where(leverage < 1, 1 - leverage, 1)
    )
    influence = np.bincount(numbers, share @ residuals).astype("float64")
    mass = share**2 @ leverage**2
    df = max(float(mass.sum() ** 2 / np.sum(mass**2)) - 1, 1.0)
    step = float(share @ (1 / np.maximum(sizes, np.bincount(row, abs(differences) > 1e-9))))
    unseen = RULE_OF_THREE * _hidden_by_ties(differences, graded) * step if padding else 0.0
    estimate = replace(
        t_estimate(value, sqrt(influence @ influence + padding * unseen**2), df),
        clusters=clusters,
        models=models,
        influence=influence,
    )
    if padding != 1:
        return estimate
    estimate = replace(estimate, rare_step=0.0 if graded else step)
    low, high = estimate.interval(ALPHA)
    return replace(estimate, low=low, high=high)


def _hidden_by_ties(differences: Floats, graded: bool) -> float:
    """The chance that two differences are both the commonest one, times the size of a move.

    Items that agree exactly add nothing to the variance, though the next one might differ. So one
    more item is imagined to move each way (after Bonett and Price, 2012), as far as ties prevail.
    Where nothing moved, that gives Hanley and Lippman-Hand's (1983) rule of three.
    """
    values, counts = np.unique(differences.round(9), return_counts=True)
    moved = differences[abs(differences) > 1e-9]
    step = sqrt(np.mean(moved**2)) if graded and len(moved) else 1.0
    shares = counts / len(differences)
    return float(np.max(shares**2 * np.where(values == 0, step, abs(values))))


def p_of_bound(estimate: Estimate, bound: float) -> float:
    """Twice the one-sided p of an effect as far from zero as this bound, or further.

    A rare, large change skews the differences, and a t test then clears the bound too often. So the
    variance grows towards the long tail, as in `Estimate.interval`. And p is never less than the
    chance of having missed every cluster with such a change.
    """
    if not isfinite(estimate.p):
        return nan
    gap = (bound - estimate.value) * np.sign(bound)
    if gap <= 0:
        return 1.0
    skewed = float(np.sum(estimate.influence**2)) + estimate.growth * (bound - estimate.value)
    skewed += estimate.wording_variance
    variance = max(estimate.se**2, skewed, (UNSEEN_ITEMS * estimate.rare_step) ** 2, 1e-24)
    missed = max(1 - max(gap, abs(bound)), 0) ** (estimate.df + 1)
    return float(min(2 * max(stdtr(estimate.test_df, -gap / sqrt(variance)), missed), 1))


def covariance(estimates: Iterable[Estimate]) -> Floats:
    """Of estimates from one table, which may share clusters. Their wordings count as fixed."""
    listed = list(estimates)
    influence = np.zeros((len(listed), max(len(one.influence) for one in listed)))
    for row, one in zip(influence, listed, strict=True):
        row[: len(one.influence)] = one.influence
    matrix = influence @ influence.T
    np.fill_diagonal(matrix, [one.se**2 - one.wording_variance for one in listed])
    return matrix


def difference(first: Estimate, second: Estimate) -> Estimate:
    """The first less the second, where both come from one table."""
    signs = np.array([1.0, -1.0])
    se = sqrt(max(signs @ covariance([first, second]) @ signs, 0))
    return t_estimate(round(first.value - second.value, 12), se, min(first.df, second.df))


def p_alike(parts: Sequence[Estimate], clusters: int) -> float:
    """The smaller p of two tests that the parts share one effect.

    One is Welch's (1951) F, scaled as Hotelling's T² is, since parts may share their `clusters`.
    The other is Bonferroni's test of the part that lies furthest out, which finds a lone one best.
    """
    count = len(parts)
    values, df = np.array([(one.value, one.df) for one in parts]).T
    spread = covariance(parts) + 1e-12 * np.eye(count)
    precision = np.linalg.inv(spread)
    weights = precision.sum(axis=1) / precision.sum()
    residuals = values - weights @ values

    welch_df = (count**2 - 1) / (3 * np.sum((1 - weights) ** 2 / df))
    left = max(clusters - count + 1, 1)
    scale = left / (clusters - 1) / (1 + 2 * (count - 2) / (3 * welch_df))
    f = scale * (residuals @ precision @ residuals) / (count - 1)
    p_all = fdtrc(count - 1, min(welch_df, left), f)

    errors = np.sqrt(np.maximum(np.diag(spread) - 1 / precision.sum(), 1e-24))
    p_each = 2 * stdtr(np.minimum(df, min(welch_df, left)), -abs(residuals) / errors)
    return float(min(p_all, count * p_each.min()))


def on_another_model(effect: Estimate, by_model: Sequence[Estimate]) -> tuple[float, float]:
    """The 95% prediction interval of Higgins, Thompson and Spiegelhalter (2009).

    The variance between models is what their effects show beyond their own errors.
    """
    weights = model_weights(np.array([one.clusters for one in by_model] or [1]))
    full = [one for one, weight in zip(by_model, weights, strict=False) if weight == weights.max()]
    if (count := len(full)) < FEWEST_MODELS or effect.clusters < 2:
        return nan, nan
    errors = covariance(full)
    noise = (np.trace(errors) - errors.sum() / count) / (count - 1)
    between = max(np.var([one.value for one in full], ddof=1) - noise, 0)
    expected = t_estimate(effect.value, sqrt(between * (1 + 1 / count) + effect.se**2), count - 2)
    return max(expected.low, -1.0), min(expected.high, 1.0)
