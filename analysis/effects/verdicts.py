"""The tests behind a verdict: is there an effect, is there none, and is there no loss?

For an inconclusive verdict, the last functions give the size that a new study would need.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, isnan, log, nan, sqrt
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit  # the inverses of the normal and of Student's t

from wordtrial.analysis.cases.results import CaseResults
from wordtrial.analysis.design import INTERIM_ALPHA, Design, attempt_factor
from wordtrial.analysis.effects.comparison import Comparison, scores, trial_counts
from wordtrial.analysis.effects.interval import ALPHA, Estimate, Verdict, p_of_bound
from wordtrial.analysis.effects.paired import adjusted
from wordtrial.analysis.effects.sequential import LOOKS, look_level, repeated_p

_ANY_LOSS = -1e-12  # a bound just below zero
Correction = Literal["holm", "fdr_bh"]
POWER = 0.8
MOST_CLUSTERS = 10**7


@dataclass(frozen=True, kw_only=True)
class Tested:
    """A comparison with its verdict, before the caveats have had their say."""

    comparison: Comparison
    effect: Estimate  # the comparison's own, or that corrected by labels
    design: Design
    verdict: Verdict
    no_worse: bool
    rare_harm: bool  # it helps, but a rare, large harm that no item showed could undo the gain
    p_adjusted: float
    alpha: float  # of the interval: 5%, or the look's level
    family: int  # the number of comparisons that are tested together
    look: int | None  # in a study that may stop early
    cases: CaseResults | None = None  # where single cases were judged too

    @property
    def is_on_cases(self) -> bool:
        """Whether the verdict is about these very cases, and not about items like them."""
        return self.cases is not None and self.cases.design.scope == "cases"

    @property
    def margin(self) -> float:
        """The margin, as a share."""
        return self.design.margin_pp / 100

    @property
    def direction(self) -> int:
        """1 where the arm helps, -1 where it hurts, and otherwise 0."""
        return {"helps": 1, "hurts": -1}.get(self.verdict, 0)


def tested_together(
    comparisons: Sequence[Comparison],
    design: Design,
    correction: Correction,
    count_untested: bool,
    estimates: Sequence[Estimate] = (),
) -> list[Tested]:
    """The comparisons as one family. Each of the three claims is corrected for its size.

    `estimates`, if given, are tested in place of the comparisons' own effects.
    """
    margin, effects = design.margin_pp / 100, estimates or [one.effect for one in comparisons]
    looks = [_look(design, one) for one in comparisons]
    for_earlier_looks = attempt_factor(design.times_judged)

    def corrected(values: list[float]) -> list[float]:
        values = [repeated_p(p, look) if look else p for p, look in zip(values, looks, strict=True)]
        values = [min(p * for_earlier_looks, 1.0) for p in values]
        if len(values) == 1:
            return values
        p = pd.Series(values, dtype="float64")
        if design.looks and correction == "holm":
            # Bonferroni's, so that an arm that has stopped keeps its verdict while others go on.
            return list((p * len(p)).clip(upper=1))
        return list(adjusted(p.fillna(1) if count_untested else p, correction).where(p.notna()))

    loss, gain = ([p_of_bound(one, bound) for one in effects] for bound in (-margin, margin))
    p_values = zip(
        corrected([one.p for one in effects]),
        corrected(list(map(max, loss, gain))),
        corrected(loss),
        strict=True,
    )
    level = INTERIM_ALPHA if design.interim else ALPHA
    family = []
    for one, effect, look, (p_zero, p_margin, p_loss) in zip(
        comparisons, effects, looks, p_values, strict=True
    ):
        if effect.value > 0:  # people go on trying prompts until one helps, not until one hurts
            p_zero = min(p_zero * attempt_factor(design.tries), 1.0)
        verdict: Verdict = "no effect" if p_margin < level else "inconclusive"
        if p_zero < level:
            verdict = "helps" if effect.value > 0 else "hurts"
        no_worse = bool(p_loss < level)
        is_firm = no_worse and p_of_bound(effect, _ANY_LOSS) < ALPHA
        family.append(
            Tested(
                comparison=one,
                effect=effect,
                design=design,
                verdict=verdict,
                no_worse=no_worse,
                rare_harm=verdict == "helps" and not is_firm,
                p_adjusted=p_zero,
                alpha=(look_level(look) if look else ALPHA) / for_earlier_looks,
                family=len(comparisons),
                look=look,
            )
        )
    return family


def with_cases(tested: Tested, cases: CaseResults) -> Tested:
    """The same with each case judged. In the cases scope, that gives the verdict."""
    tested = replace(tested, cases=cases, no_worse=tested.no_worse and not cases.fails_gate)
    if not tested.is_on_cases:
        return tested
    found = cases.judgement
    level = 2 * float(ndtr(-cases.rules.critical))  # of a single test at this round
    p = 2 * float(ndtr(-abs(found.change.z)))
    more_tries = cases.rules.tries_factor if found.change.value > 0 else 1
    return replace(
        tested,
        effect=Estimate(
            found.change.value, sqrt(found.change.variance), nan, found.low, found.high, p
        ),
        verdict=found.verdict,
        no_worse=found.no_worse and not cases.fails_gate,
        rare_harm=False,
        p_adjusted=min(p * more_tries * ALPHA / level, 1.0),
        look=None,
    )


def repeats_to_settle(tested: Tested) -> float:
    """The repeats after which these very cases would pass, if the arms are alike."""
    comparison, design = tested.comparison, tested.design
    (new, old), counts = (
        [arm[comparison.paired] for arm in comparison.arms(measure)]
        for measure in (scores, trial_counts)
    )
    repeats = np.minimum(*counts)
    within = (new * (1 - new) + old * (1 - old)) * repeats / np.maximum(repeats - 1, 1)
    variance = np.where(repeats > 1, within, (new - old) ** 2).mean()
    margin = design.in_scope("cases", comparison.items(comparison.paired)).margin_pp / 100
    z = ndtri(1 - ALPHA / 2 / tested.family) + ndtri(POWER)
    return float(max(ceil(z**2 * (variance + margin) / (len(new) * margin**2)), 2))


def _look(design: Design, comparison: Comparison) -> int | None:
    if not design.looks:
        return None
    return min(design.looks.get(arm, LOOKS) for arm in (comparison.condition, comparison.reference))


def items_to_settle(tested: Tested) -> float:
    """The worst case: the size at which any estimate is significant, or else inside the margin."""
    tail = ALPHA / 2 / tested.family
    to_meet_rare_harm = log(tail) / log(1 - tested.margin)
    clusters = _clusters(tested, tested.margin, float(ndtri(1 - tail)))
    return _items(tested, max(clusters, _growth(tested) * to_meet_rare_harm))


def items_for_effect(tested: Tested) -> float:
    """The size with 80% power for the observed effect. NaN if that is next to nothing."""
    return _items(tested, _clusters(tested, abs(tested.comparison.effect.value), ndtri(POWER)))


def _growth(tested: Tested) -> float:
    """Unequal clusters count for fewer than they are."""
    effect = tested.comparison.effect
    return effect.clusters / (effect.df + 1)


def _clusters(tested: Tested, distance: float, z_beyond: float) -> float:
    """The number at which the distance is the critical value plus `z_beyond` standard errors."""
    effect = tested.comparison.effect
    if isnan(effect.se) or distance < 1e-9:
        return nan
    seen = float(effect.influence @ effect.influence)
    variance = seen * effect.clusters
    padding = max(effect.se**2 - seen - effect.wording_variance, 0) * effect.clusters**2
    needed = float(MOST_CLUSTERS)
    for _ in range(3):  # the critical value depends on the answer
        df = min(max(needed / _growth(tested) - 1, effect.df), effect.wording_df)
        allowed = (distance / (stdtrit(df, 1 - ALPHA / 2 / tested.family) + z_beyond)) ** 2
        allowed -= effect.wording_variance  # more items leave this part as it is
        if allowed <= 0:
            return MOST_CLUSTERS
        # The n at which variance/n + padding/n² is the allowed squared error.
        needed = (variance + sqrt(variance**2 + 4 * allowed * padding)) / (2 * allowed)
    return needed


def _items(tested: Tested, clusters: float) -> float:
    comparison = tested.comparison
    if not clusters < MOST_CLUSTERS:
        return nan
    each = comparison.items(comparison.paired) / comparison.effect.clusters
    return float(ceil(max(ceil(clusters), comparison.effect.clusters + 1) * each))
