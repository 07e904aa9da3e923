"""The tests behind a verdict on a fixed set of cases.

The cases are strata (Cochran 1977), so the only error is that of asking the same case again. The
mean change is tested by Cochran, Mantel and Haenszel's method, and each case by Fisher's.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan, sqrt

import numpy as np

from wordtrial.analysis.cases.scope import RECHECKS
from wordtrial.analysis.effects.interval import Flags, Floats, Verdict
from wordtrial.analysis.effects.sequential import round_boundaries

ONE_SIDED_ALPHA = 0.025
SUSPECT_DROP = 0.75  # a case that has dropped this far is asked again at once
BROKEN_DROP = 0.5  # the least that counts as broken, and as a suspect when a run is about to end
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Scores:
    """Scores from 0 to 1, with a row for each case and a column for each trial. NaN is missing."""

    new: Floats
    old: Floats
    opposed: bool = False
    """Whether one arm's win is the other's loss, as when a grader judges the two as a pair."""
    picked_from: Floats | None = None
    """By case, how many scores this one was picked from as the worst. Its p allows for that."""

    def first(self, trials: int) -> "Scores":
        """The first so many trials of every case."""
        return replace(self, new=self.new[:, :trials], old=self.old[:, :trials])

    def of(self, cases: Flags | list[int]) -> "Scores":
        """The rows of these cases."""
        picked_from = None if self.picked_from is None else self.picked_from[cases]
        return replace(self, new=self.new[cases], old=self.old[cases], picked_from=picked_from)

    def swapped(self) -> "Scores":
        """With the arms changed over, so that a gain reads as a drop."""
        return replace(self, new=self.old, old=self.new)

    @cached_property
    def both(self) -> Floats:
        """Each case's trials under both arms."""
        return np.hstack([self.new, self.old])

    @cached_property
    def means(self) -> tuple[Floats, Floats]:
        """By case, the mean score under the new arm and under the old one."""
        return _means(self.new), _means(self.old)

    @cached_property
    def drops(self) -> Floats:
        """By case, how far the mean score fell."""
        return self.means[1] - self.means[0]

    def p_of_drops(self) -> tuple[Floats, Floats]:
        """By case, the exact one-sided p of its drop, and the least p that it could have had.

        Graded scores count as high or low, about the middle of the case's range.
        """
        from scipy.stats import binom, hypergeom

        middle = (np.fmax.reduce(self.both, axis=1) + np.fmin.reduce(self.both, axis=1)) / 2
        new, old = ((arm > middle[:, None]).sum(axis=1) for arm in (self.new, self.old))
        tests = 1 if self.picked_from is None else self.picked_from
        if self.opposed:
            return tests * binom.cdf(new, new + old, 0.5), tests * 0.5 ** (new + old)
        urn = _counts(self.both), new + old, _counts(self.new)
        fewest = np.maximum(new + old - _counts(self.old), 0)
        return tests * hypergeom.cdf(new, *urn), tests * hypergeom.cdf(fewest, *urn)


def _counts(scores: Floats) -> Floats:
    return np.asarray((~np.isnan(scores)).sum(axis=1), "float64")


def _means(scores: Floats) -> Floats:
    counts = _counts(scores)
    return np.asarray(np.nansum(scores, axis=1) / np.where(counts > 0, counts, nan))


def _variances(scores: Floats) -> Floats:
    squares = np.nansum((scores - _means(scores)[:, None]) ** 2, axis=1)
    return np.asarray(squares / np.maximum(_counts(scores) - 1, 1))


@dataclass(frozen=True)
class MeanChange:
    """The change in the mean score of these cases, and the variances that its tests need."""

    value: float
    variance: float
    null_variance: float  # if the arms were alike in every case
    loss_variance: float  # what each unit of a loss that no trial has shown would add

    @classmethod
    def of(cls, scores: Scores, weights: Floats) -> "MeanChange":
        """`weights` are those of the cases, each of which has a trial under both arms."""
        weights = weights / weights.sum()
        new, old = _counts(scores.new), _counts(scores.old)
        within = _variances(scores.new) / new + _variances(scores.old) / old
        if scores.opposed:
            within = 2 * within
        # One trial shows no variance. The squared change is at least as large, on average.
        within = np.where(np.minimum(new, old) > 1, within, scores.drops**2)
        pooled = _variances(scores.both) * (1 / new + 1 / old) * (2 if scores.opposed else 1)
        return cls(
            value=float(-(weights @ scores.drops)) + 0.0,
            variance=float(weights**2 @ within),
            null_variance=float(weights**2 @ pooled),
            loss_variance=float(weights**2 @ (1 / np.minimum(new, old))),
        )

    @property
    def z(self) -> float:
        """Cochran, Mantel and Haenszel's statistic, which is positive for a gain."""
        return self.value / sqrt(self.null_variance) if self.null_variance > _ROUNDING**2 else 0.0

    def reach(self, critical: float) -> float:
        """The distance to the furthest change that a score test does not reject.

        It allows for the variance that such a change would have. Without that, a suite that has
        not failed yet would have an interval of no width.
        """
        lean = critical**2 * self.loss_variance / 2
        return lean + sqrt(lean**2 + critical**2 * self.variance)


@dataclass(frozen=True, kw_only=True)
class CaseDesign:
    """What was fixed before the trials were seen."""

    margin: float
    weights: Floats  # by case
    rounds: tuple[int, ...]  # a single entry where the number of repeats is fixed
    reached: int = 0  # the place among them of the round to judge
    alpha: float = ONE_SIDED_ALPHA
    allow_broken: int = 0
    required: Flags | None = None  # by case, whether any drop that is shown counts as broken
    tries_factor: int = 1  # "helps" is this much stricter, where several prompts were tried

    @property
    def critical(self) -> float:
        """For "helps" and "hurts"."""
        return round_boundaries(self.rounds, self.alpha)[self.reached]

    @property
    def critical_for_no_worse(self) -> float:
        """A round that could not pass even identical results spends nothing on this test."""
        share = float(np.sum((self.weights / self.weights.sum()) ** 2))
        for useful_from, repeats in enumerate(self.rounds):
            values = round_boundaries(self.rounds, self.alpha, useful_from)
            if values[useful_from] ** 2 * share / repeats < self.margin:
                break
        return values[self.reached]


@dataclass
class Dropped:
    """Which cases are shown to have dropped, and which may have."""

    shown: Flags
    suspect: Flags
    due: dict[int, int] = field(default_factory=dict)
    """By case, how many fresh trials it should have in each arm, where it lacks some."""


def dropped_in_place(scores: Scores, alpha: float) -> Dropped:
    """Judge each case on the trials that it has, where it cannot be asked again.

    Bonferroni's correction counts only the cases that could have reached its level (Tarone 1990).
    """
    shown = scores.drops >= BROKEN_DROP - _ROUNDING
    if shown.any():
        p, least = scores.p_of_drops()
        tested = next(k for k in range(1, len(p) + 2) if np.sum(least < alpha / k) <= k)
        shown &= p < alpha / tested
    return Dropped(shown, (scores.drops >= SUSPECT_DROP - _ROUNDING) & ~shown)


def dropped_on_recheck(suspects: list[int], fresh: Scores, alpha: float) -> Dropped:
    """Judge each suspect on fresh trials alone, since its first ones were picked for being bad.

    The j-th suspect gets alpha / (j·(j+1)), and these add up to alpha. One that is confirmed hands
    its share on to the next (Wiens 2003), so that any number of broken cases can be named.
    """
    found = Dropped(np.zeros(len(fresh.new), bool), np.zeros(len(fresh.new), bool))
    steps = [fresh.of(suspects).first(trials) for trials in RECHECKS] if suspects else []
    p_values = [step.p_of_drops()[0] for step in steps]
    place = 1
    for row, case in enumerate(suspects):
        level = alpha / (place * (place + 1)) / len(RECHECKS)
        for trials, step, p in zip(RECHECKS, steps, p_values, strict=True):
            if _counts(step.both)[row] < 2 * trials:
                found.due[case], found.suspect[case] = trials, True
                break
            is_large = step.drops[row] >= BROKEN_DROP - _ROUNDING
            found.shown[case] = is_large and p[row] < level
            found.suspect[case] = is_large and not found.shown[case]
            if not found.suspect[case]:
                break
        place += not found.shown[case]
    return found


def dropped(
    scores: Scores,
    fresh: Scores | None,
    rules: CaseDesign,
    is_ending: bool = True,
    may_ask: Flags | None = None,
) -> Dropped:
    """Judge each case. `may_ask` marks those that can be asked again, if not all can."""
    found = _dropped_by_half(scores, fresh, rules, is_ending, may_ask)
    if not (is_ending and rules.required is not None and rules.required.any()):
        return found
    is_lower = rules.required & (scores.p_of_drops()[0] < rules.alpha / 2 / rules.required.sum())
    return replace(found, shown=found.shown | is_lower, suspect=found.suspect & ~is_lower)


def _dropped_by_half(
    scores: Scores, fresh: Scores | None, rules: CaseDesign, is_ending: bool, may_ask: Flags | None
) -> Dropped:
    if fresh is None:
        return dropped_in_place(scores, rules.alpha)
    suspects = _suspects(scores, rules, is_ending)
    if len(rules.rounds) > 1 and may_ask is None:
        return dropped_on_recheck(suspects, fresh, rules.alpha)
    # A fixed number of repeats may already settle a case. The two tests share the error rate.
    shown = dropped_in_place(scores, rules.alpha / 2).shown
    left = [case for case in suspects if not shown[case] and (may_ask is None or may_ask[case])]
    found = dropped_on_recheck(left, fresh, rules.alpha / 2)
    return replace(found, shown=found.shown | shown)


def _suspects(scores: Scores, rules: CaseDesign, is_ending: bool) -> list[int]:
    """The cases that have looked broken after any round, in the order in which they first did."""
    looks = [(repeats, SUSPECT_DROP) for repeats in rules.rounds[: rules.reached + 1]]
    if is_ending:
        looks.append((rules.rounds[rules.reached], BROKEN_DROP))
    found: dict[int, None] = {}
    for repeats, least in looks:
        drops = scores.first(repeats).drops
        order = np.argsort(-drops, kind="stable")
        found |= dict.fromkeys(order[drops[order] >= least - _ROUNDING].tolist())
    return list(found)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """The verdict on these cases, at one round."""

    change: MeanChange
    low: float
    high: float
    verdict: Verdict
    no_worse: bool  # of the mean, leaving out the broken cases if they are all tolerated
    is_worse: bool  # likewise
    losses: Dropped
    gains: Dropped
    is_final: bool  # no later round is needed, though a suspect may still be due

    @property
    def due(self) -> dict[int, int]:
        """By case, the fresh trials that it should have in each arm."""
        return self.gains.due | self.losses.due


Watched = tuple[Scores, Scores | None]  # the ordinary trials and the fresh ones


def judge(
    scores: Scores, fresh: Scores | None, rules: CaseDesign, watched: Watched | None = None
) -> Judgement:
    """Judge the cases at the round that `rules` has reached.

    Args:
        scores: The ordinary trials. Every case has at least one under each arm.
        fresh: The trials of suspects that were asked again, or None if none can be. They stay out
            of the mean, where they would weigh against the cases that were picked.
        rules: The margin, the rounds and the level.
        watched: The scores in which to look for broken cases, if they are not these.
    """
    scores = scores.first(rules.rounds[rules.reached])
    watched = watched or (scores, fresh)
    judgement = _judge(scores, fresh, rules, watched, is_ending=fresh is None)
    if judgement.is_final and fresh is not None:
        return replace(_judge(scores, fresh, rules, watched, is_ending=True), is_final=True)
    return judgement


def _judge(
    scores: Scores, fresh: Scores | None, rules: CaseDesign, watched: Watched, is_ending: bool
) -> Judgement:
    losses = dropped(*watched, rules, is_ending)
    gains = dropped(scores.swapped(), fresh and fresh.swapped(), rules, is_ending)
    broken, fixed = int(losses.shown.sum()), int(gains.shown.sum())
    change = rest = MeanChange.of(scores, rules.weights)
    if 0 < broken <= rules.allow_broken and not losses.shown.all():
        rest = MeanChange.of(scores.of(~losses.shown), rules.weights[~losses.shown])

    critical, strict = rules.critical, rules.critical_for_no_worse
    no_worse = strict < np.inf and rest.value - rest.reach(strict) > -rules.margin
    reach = change.reach(critical if strict == np.inf else strict)
    low, high = max(change.value - reach, -1), min(change.value + reach, 1)
    verdict: Verdict = "inconclusive"
    if change.z > replace(rules, alpha=rules.alpha / rules.tries_factor).critical:
        verdict, low = "helps", max(low, change.value - critical * sqrt(change.null_variance))
    elif change.z < -critical:
        verdict, high = "hurts", min(high, change.value + critical * sqrt(change.null_variance))
    elif broken and not fixed and change.value <= 0:
        verdict = "hurts"
    elif no_worse and high < rules.margin and not (broken or fixed or losses.suspect.any()):
        verdict = "no effect"

    is_worse = rest.z < -critical
    is_decided = no_worse or is_worse or broken > rules.allow_broken
    return Judgement(
        change=change,
        low=low,
        high=high,
        verdict=verdict,
        no_worse=bool(no_worse),
        is_worse=bool(is_worse),
        losses=losses,
        gains=gains,
        is_final=bool(is_decided or rules.reached == len(rules.rounds) - 1),
    )
