"""What a design can detect, how large it has to be, and what stopping early would save."""

from dataclasses import astuple, dataclass, replace
from math import ceil, inf, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP
from wordtrial.analysis.design import is_graded
from wordtrial.analysis.effects.interval import ALPHA, RULE_OF_THREE
from wordtrial.analysis.effects.paired import REPEATS, cell_means, paired_cells
from wordtrial.analysis.effects.sequential import LOOKS, look_level, look_sizes
from wordtrial.analysis.effects.wordings import FEWEST_WORDINGS
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.loading.loaded import chosen_design
from wordtrial.errors import InputError

TARGET_POWER = 0.8
MIN_PILOT_CLUSTERS = 10
MAX_CLUSTERS = 1e12
# Items differ in how much they waver, so T trials tie as often as T to this power would if alike.
TIE_EXPONENT = 0.6
ASSUMED_WORDING_SD = 0.02  # the median between plain paraphrases, on small models

_STUDIES = 10_000


@dataclass(frozen=True, kw_only=True)
class Size:
    """How large a study is."""

    clusters: int
    items: int  # in all clusters together
    models: int = 1
    trials: float = 1  # per item, model and arm
    contrasts: int = 1  # in the Holm family; the power is that of its strictest step
    wordings: int = 1  # of an arm, dealt over the clusters

    def __post_init__(self) -> None:
        if min(astuple(self)) < 1 or self.items < self.clusters:
            raise InputError(
                f"Each count must be at least 1, and each cluster hold an item: {self}."
            )


@dataclass(frozen=True, kw_only=True)
class Variance:
    """The variance of the difference between two arms, by what would shrink it."""

    cluster: float  # the effect differs between clusters: only more clusters help
    model: float  # on one item it differs between models: more models help too
    trial: float  # one reply differs from the next: more trials help too
    graded: bool = False  # such scores seldom tie
    wording: float = ASSUMED_WORDING_SD**2  # between wordings: only more wordings help

    def of_cluster(self, size: Size) -> float:
        """The variance of one cluster's mean difference, in a study of this size."""
        cells = size.models * size.items / size.clusters
        return self.cluster + (self.model + self.trial / size.trials) / cells

    def pooled(self, squared_weights: float) -> "Variance":
        """That of a contrast of more arms, from the sum of its squared weights. Two arms' is 2."""
        share = squared_weights / 2  # an effect varies between clusters however it is measured
        return replace(
            self,
            model=self.model * share,
            trial=self.trial * share,
            cluster=self.cluster * max(share, 1),
        )

    def padding(self, size: Size) -> float:
        """What the interval adds for ties. Over the square of the clusters, it is a variance."""
        ties = max(1 - self.cluster - self.model - self.trial, 0) ** size.trials**TIE_EXPONENT
        moved = (1 - ties) * size.items / size.clusters
        return 0.0 if self.graded else float(RULE_OF_THREE * ties**2 / max(moved, 1)) ** 2


# Items of mixed difficulty at about 80% accuracy, on which an effect varies a little.
ASSUMED = Variance(cluster=0.006, model=0.011, trial=0.155)
ASSUMED_NOISE_SHARE = 0.5  # of an outcome's variance, the part that a repeat would show


def power(effect_pp: float, size: Size, variance: Variance = ASSUMED) -> float:
    """The chance that the default analysis finds an effect of this size, in its direction."""
    return _power(effect_pp, size.clusters, size, variance)


def detectable_effect(
    size: Size, variance: Variance = ASSUMED, target: float = TARGET_POWER
) -> float:
    """The smallest effect, in points, found with the target's chance. Infinite if none is."""
    _check_target(target)
    if power(100, size, variance) < target:
        return inf
    return float(optimize.brentq(lambda effect: power(effect, size, variance) - target, 0, 100))


def clusters_needed(
    effect_pp: float, size: Size, variance: Variance = ASSUMED, target: float = TARGET_POWER
) -> int:
    """How many clusters like those of `size` find this effect with the target's chance."""
    _check_target(target)

    def surplus(clusters: float) -> float:
        return _power(effect_pp, clusters, size, variance) - target

    if not 0 < abs(effect_pp) <= 100 or surplus(MAX_CLUSTERS) < 0:
        raise InputError(f"The effect must be above 0 and at most 100 points, not {effect_pp}.")
    if surplus(2) >= 0:
        return 2
    return ceil(float(optimize.brentq(surplus, 2, MAX_CLUSTERS, maxiter=500)))


def _check_target(target: float) -> None:
    if not ALPHA < target < 1:
        raise InputError(f"The power must lie between {ALPHA} and 1, not {target}.")


def _power(effect_pp: float, clusters: float, size: Size, variance: Variance) -> float:
    if clusters < 2:
        return 0.0
    spread = max(variance.of_cluster(size), 1e-12)
    padding, df = variance.padding(size) / clusters, clusters - 1
    if size.wordings >= FEWEST_WORDINGS:  # then it is a t test on the wordings' means
        spread, df = (
            spread + variance.wording * clusters / size.wordings,
            min(df, size.wordings - 1),
        )
    # The padding is a constant, so only the rest of the squared error varies between studies.
    estimated = spread * stats.chi2.ppf((np.arange(64) + 0.5) / 64, df) / df
    needed = stats.t.isf(ALPHA / 2 / size.contrasts, df) * np.sqrt((estimated + padding) / clusters)
    return float(stats.norm.sf(needed, abs(effect_pp) / 100, sqrt(spread / clusters)).mean())


def pilot_variance(trials: pd.DataFrame, baseline: str | None = None) -> Variance:
    """The variance that a pilot shows, averaged over its arms' contrasts with the baseline.

    What the pilot cannot tell apart, having one model, one trial or one arm, is taken from
    `ASSUMED`.
    """
    trials = main_stage(trials)
    cells = cell_means(trials)
    baseline = chosen_design(trials, baseline, None).baseline
    reference = baseline if baseline in cells else str(cells.columns[0])
    _check_pilot(cells)
    pairs = [paired_cells(cells, arm, reference) for arm in cells.columns if arm != reference]
    parts = [
        _contrast_variance(trials, pair) for pair in pairs if _clusters(pair) >= MIN_PILOT_CLUSTERS
    ]
    if not parts:
        noise = _repeat_variance(trials)
        if noise is None:
            noise = ASSUMED_NOISE_SHARE * trials.groupby("model")["correct"].var().mean()
        return replace(ASSUMED, trial=2 * float(noise), graded=is_graded(trials))
    cluster, model, trial, *_ = np.mean([astuple(part) for part in parts], axis=0).tolist()
    return Variance(cluster=cluster, model=model, trial=trial, graded=is_graded(trials))


def _clusters(cells: pd.DataFrame) -> int:
    return int(cells.index.get_level_values("cluster").nunique())


def _check_pilot(cells: pd.DataFrame) -> None:
    if _clusters(cells) < MIN_PILOT_CLUSTERS:
        raise InputError(
            f"The pilot has {_clusters(cells)} independent items, too few to show a variance. "
            f"It needs at least {MIN_PILOT_CLUSTERS}."
        )


def _repeat_variance(trials: pd.DataFrame) -> float | None:
    """The variance of one trial about its cell's mean, or None without repeats."""
    within = trials.groupby(REPEATS)["correct"].var().dropna()
    return float(within.mean()) if len(within) else None


def _contrast_variance(trials: pd.DataFrame, pair: pd.DataFrame) -> Variance:
    trials = trials[trials["condition"].isin(pair.columns)]
    by_cluster = (pair.iloc[:, 0] - pair.iloc[:, 1]).groupby(level=["cluster", "model"])
    per_cell = float((1 / by_cluster.size()).mean())
    per_trial = float((1 / trials.groupby(REPEATS).size()).mean())
    covariance = by_cluster.mean().unstack("model").cov().to_numpy()
    total = float(np.nanmean(np.diag(covariance)))
    between_models = covariance[~np.eye(len(covariance), dtype=bool) & ~np.isnan(covariance)]
    noise = _repeat_variance(trials)

    # Each part is taken out of the total, so that the pilot's own design is predicted exactly.
    if between_models.size:
        cluster = float(np.clip(between_models.mean(), 0, total))
    elif noise is None:
        assumed = ASSUMED.cluster + (ASSUMED.model + ASSUMED.trial) * per_cell
        cluster = total * ASSUMED.cluster / assumed
    else:
        lasting = max(total - 2 * noise * per_trial * per_cell, 0)
        cluster = lasting * ASSUMED.cluster / (ASSUMED.cluster + ASSUMED.model * per_cell)
    within = (total - cluster) / per_cell
    if noise is None:
        trial = within * ASSUMED.trial / (ASSUMED.trial + ASSUMED.model)
    else:
        trial = min(2 * noise, within / per_trial)
    return Variance(cluster=cluster, model=max(within - trial * per_trial, 0), trial=trial)


class Expected(NamedTuple):
    """What a study that may stop early is expected to take, and to find."""

    calls: float
    share: float  # of the calls of running to the end
    power: float  # an arm's chance of "helps" or "hurts", whichever is true


def expected_calls(
    effect_pp: float, size: Size, variance: Variance = ASSUMED, margin_pp: float = DEFAULT_MARGIN_PP
) -> Expected:
    """The mean calls if each of `size.contrasts` arms has this effect, and no caveat arises.

    An arm stops at its verdict, and the baseline goes on while any arm does. The figures come from
    a seeded simulation of the estimates look by look.
    """
    arms, margin = size.contrasts, margin_pp / 100
    clusters = np.array(look_sizes(size.clusters))
    spread = variance.of_cluster(size)
    steps = np.random.default_rng(0).normal(size=(arms + 1, _STUDIES, LOOKS))
    sums = np.cumsum(steps * np.sqrt(np.diff(clusters, prepend=0) * spread / 2), axis=-1)
    effects = abs(effect_pp) / 100 + (sums[1:] - sums[0]) / clusters

    levels = np.array([look_level(look, ALPHA / arms) for look in range(1, LOOKS + 1)])
    errors = np.sqrt((spread + variance.padding(size) / clusters) / clusters)
    reach = stats.t.isf(levels / 2, clusters - 1) * errors  # NaN, and no stop, with one cluster
    could_meet_rare_harm = 2 * (1 - margin) ** clusters < levels
    stops = (abs(effects) > reach) | ((abs(effects) + reach < margin) & could_meet_rare_harm)
    stops[..., -1] = True
    last = stops.argmax(axis=-1)

    found = np.take_along_axis(effects > reach, last[..., None], axis=-1)
    asked = clusters[last].sum(axis=0) + clusters[last.max(axis=0)]
    share = float(asked.mean()) / (size.clusters * (arms + 1))
    calls = share * size.items * size.models * size.trials * (arms + 1)
    return Expected(calls, share, float(found.mean()))
