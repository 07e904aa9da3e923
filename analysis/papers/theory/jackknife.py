"""Statistics that carry their own leave-one-cluster-out error, so any contrast of them has one."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from wordtrial.analysis.effects.interval import ALPHA, Estimate, Floats, t_estimate

_HALF = 0.5  # Haldane's correction, which keeps the log of a small count finite


@dataclass(frozen=True)
class Statistic:
    """A value, and how far it moves when each cluster is left out."""

    value: float
    shifts: pd.Series  # by cluster
    padding: float = 0.0  # variance for what few events cannot show of their own spread

    def __sub__(self, other: "Statistic") -> "Statistic":
        return combined([self, other], [1, -1])

    @property
    def variance(self) -> float:
        """The jackknife's, with the padding."""
        return float(np.sum(self.shifts.to_numpy() ** 2)) + self.padding

    @property
    def df(self) -> int:
        """One less than the number of clusters that move the value."""
        return int(np.count_nonzero(self.shifts)) - 1

    def estimate(self) -> Estimate:
        """The value with its 95% interval."""
        if len(self.shifts) < 2:
            return Estimate(self.value)
        return t_estimate(self.value, sqrt(self.variance), max(self.df, 1))


def combined(parts: Sequence[Statistic], weights: Sequence[float]) -> Statistic:
    """The weighted sum of statistics, which may share clusters."""
    value, padding, shifts = 0.0, 0.0, pd.Series(dtype="float64")
    for part, weight in zip(parts, weights, strict=True):
        value += weight * part.value
        padding += weight**2 * part.padding
        shifts = shifts.add(weight * part.shifts, fill_value=0)
    return Statistic(value, shifts, padding)


def average(parts: Sequence[Statistic]) -> Statistic:
    """The mean of statistics, which may share clusters."""
    return combined(parts, [1 / len(parts)] * len(parts))


def log_ratio(above: pd.Series, below: pd.Series) -> Statistic:
    """The log of one count's total over another's. Both have an index level `cluster`."""
    clusters, tops, bottoms = _by_cluster(above, below)
    if not (tops.any() or bottoms.any()):  # the correction alone would claim a ratio of 1
        return Statistic(nan, pd.Series(0.0, clusters), padding=nan)
    top, bottom = tops.sum() + _HALF, bottoms.sum() + _HALF
    shifts = np.log1p(-tops / top) - np.log1p(-bottoms / bottom)
    padding = _HALF / top**2 + _HALF / bottom**2
    return Statistic(float(np.log(top / bottom)), pd.Series(shifts, clusters), float(padding))


def ratio(above: pd.Series, below: pd.Series) -> Statistic:
    """One total over another, which is unknown unless that stays positive without any cluster."""
    clusters, tops, bottoms = _by_cluster(above, below)
    top, bottom = tops.sum(), bottoms.sum()
    if len(clusters) < 2 or min(bottom, bottom - bottoms.max()) <= 0:
        return Statistic(nan, pd.Series(0.0, clusters), padding=nan)
    shifts = (top - tops) / (bottom - bottoms) - top / bottom
    return Statistic(float(top / bottom), pd.Series(shifts, clusters), float(bottom**-2))


def rate(amounts: pd.Series, sizes: pd.Series, *, padded: bool = True) -> Statistic:
    """The total amount over the total size within each model, with models weighing the same.

    Both have the index levels `model` and `cluster`. Set `padded=False` unless it is a share.
    """
    kept = (amounts.notna() & (sizes > 0)).to_numpy()
    amounts, sizes = amounts[kept], sizes[kept]
    totals = totals_by(sizes, "model")
    clusters, tops, bottoms = _by_cluster(amounts / totals, sizes / totals)
    if len(clusters) < 2:
        value = float(tops[0] / bottoms[0]) if len(clusters) else nan
        return Statistic(value, pd.Series(0.0, clusters), padding=nan)
    value = float(tops.sum() / bottoms.sum())
    shifts = (tops.sum() - tops) / (bottoms.sum() - bottoms) - value
    return Statistic(value, pd.Series(shifts, clusters), float(sizes.sum()) ** -2 if padded else 0)


def mean(values: pd.Series, *, padded: bool = True) -> Statistic:
    """The mean of a column of `cell_means`, with models weighing the same."""
    return rate(values, pd.Series(1.0, values.index), padded=padded)


def quotient(above: Statistic, below: Statistic) -> Estimate:
    """With Fieller's interval, and empty unless the interval of `below` lies above zero."""
    denominator = below.estimate()
    if not denominator.low > 0:
        return Estimate()
    t_squared = float(stdtrit(denominator.df, 1 - ALPHA / 2)) ** 2
    covariance = float((above.shifts * below.shifts).sum())
    a = below.value**2 - t_squared * below.variance
    b = above.value * below.value - t_squared * covariance
    c = above.value**2 - t_squared * above.variance
    reach = sqrt(max(b**2 - a * c, 0))
    return Estimate(above.value / below.value, low=(b - reach) / a, high=(b + reach) / a)


def totals_by(values: pd.Series, *levels: str) -> pd.Series:
    """Each row's total over the rows that share these levels. Far faster than `groupby`."""
    index = values.index
    assert isinstance(index, pd.MultiIndex)
    keys = np.zeros(len(index), dtype="int64")
    for place in map(index.names.index, levels):
        keys = keys * len(index.levels[place]) + index.codes[place]
    groups, _ = pd.factorize(keys)
    return pd.Series(np.bincount(groups, values.to_numpy(dtype="float64"))[groups], index)


def _by_cluster(first: pd.Series, second: pd.Series) -> tuple[pd.Index, Floats, Floats]:
    positions, clusters = pd.factorize(first.index.get_level_values("cluster"))
    sums = [np.bincount(positions, one.to_numpy(dtype="float64")) for one in (first, second)]
    return pd.Index(clusters), sums[0].astype("float64"), sums[1].astype("float64")
