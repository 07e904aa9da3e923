"""An arm's gain in log-odds, within each model and item, and the rule that judges a prediction.

The log-odds of pooled accuracy shrink towards zero the more the items differ, and by more in the
middle of the scale than near the ceiling. Mantel and Haenszel's estimator conditions on the item,
so a shift that is the same for every item gives the same figure on easy and on hard ones.

A model that guesses is right on some items that it cannot solve, so an equal gain in what it can
solve looks smaller on hard items. `Pairs.lead` takes the guesses out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from wordtrial.analysis.answers import chance_levels
from wordtrial.analysis.arms import rewritten_arms, treatments
from wordtrial.analysis.design import Design, UnsupportedError, require_binary
from wordtrial.analysis.effects.interval import ALPHA, Estimate
from wordtrial.analysis.effects.paired import Cells, adjusted
from wordtrial.analysis.papers.theory.jackknife import Statistic, log_ratio, mean, ratio

Guessing = Literal["none", "partly", "fully"]
Verdict = Literal["confirmed", "contradicted", "no gain to explain", "inconclusive"]


def ban_arms(trials: pd.DataFrame, design: Design, *, placebos: bool = False) -> list[str]:
    """The arms with a ban and the original input. One that is not described counts as a ban."""
    rewritten = rewritten_arms(trials, design)

    def is_ban(name: str) -> bool:
        arm = design.arm(name)
        if name in rewritten or (arm.role == "placebo" and not placebos):
            return False
        return bool(arm.bans) or arm.role == "unknown"

    arms = [arm for arm in treatments(trials, design) if is_ban(arm)]
    if not arms:
        raise UnsupportedError("no arm has a ban")
    return arms


@dataclass(frozen=True)
class Pairs:
    """Two arms, with a row for each model and item that both have."""

    arm: pd.Series  # the share of trials that were right
    reference: pd.Series
    arm_trials: pd.Series
    reference_trials: pd.Series
    chance: pd.Series  # of being right by a guess

    @cached_property
    def gained(self) -> pd.Series:
        """The weight of the pairs of trials in which only the arm was right."""
        return self.arm * (1 - self.reference) * self._weight

    @cached_property
    def lost(self) -> pd.Series:
        """The weight of the pairs of trials in which only the reference was right."""
        return (1 - self.arm) * self.reference * self._weight

    @cached_property
    def lucky(self) -> pd.Series:
        """How much of `gained`, and as much of `lost`, is a guess on an unsolved item."""
        both_wrong = (1 - self.arm) * (1 - self.reference) * self._weight
        return both_wrong * self.chance / (1 - self.chance)

    @cached_property
    def _weight(self) -> pd.Series:
        """Twice Mantel and Haenszel's, so that one stray trial counts as one event."""
        return 2 / (1 / self.arm_trials + 1 / self.reference_trials)

    def log_odds(self) -> Statistic:
        """The arm's gain, as Mantel and Haenszel's log odds ratio."""
        return log_ratio(self.gained, self.lost)

    def lead(self) -> Statistic:
        """The arm's gain without the lucky guesses. See the function `lead`."""
        return lead(self.gained, self.lost, self.lucky)

    def points(self) -> Statistic:
        """The arm's gain as a plain difference in accuracy."""
        return mean(self.arm - self.reference)


def lead(gained: pd.Series, lost: pd.Series, lucky: pd.Series) -> Statistic:
    """Yule's Q of solving an item: the tanh of half the log odds ratio, without the guesses.

    Unlike the log, it stays finite where guesses account for nearly all that was lost.
    """
    return ratio(gained - lost, gained + lost - 2 * lucky)


@dataclass(frozen=True)
class Outcomes:
    """Accuracy and the number of trials, both shaped like the result of `cell_means`."""

    accuracy: pd.DataFrame
    trials: pd.DataFrame
    chance: pd.Series

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "Outcomes":
        """The outcomes in a trial table."""
        require_binary(trials)  # a graded score has no odds
        cells = Cells(trials)
        accuracy = cells.frame(cells.means(trials["correct"]))
        counts = cells.frame(cells.counts(trials["correct"])).where(accuracy.notna())
        return cls(accuracy, counts, pd.Series(chance_levels(trials)[cells.first], accuracy.index))

    def where(self, rows: pd.Series) -> "Outcomes":
        """Only these rows."""
        if rows.all():
            return self
        kept = rows.to_numpy()
        return Outcomes(self.accuracy[kept], self.trials[kept], self.chance[kept])

    def shared_by(self, *arms: str) -> "Outcomes":
        """The rows that every one of these arms has."""
        present = np.logical_and.reduce([self.accuracy[arm].notna() for arm in arms])
        return self.where(pd.Series(present))

    def pairs(self, arm: str, reference: str) -> Pairs:
        """The two arms, on the rows that both have."""
        both = self.shared_by(arm, reference)
        accuracy, trials = both.accuracy, both.trials
        return Pairs(
            accuracy[arm], accuracy[reference], trials[arm], trials[reference], both.chance
        )

    def guessing(self, *arms: str) -> Guessing:
        """Whether guesses keep every item at chance or above, as far as these arms' trials show.

        If so, an item is at least chance / (1 - chance) times as likely to have one given trial
        right as to have none. A model that falls for distractors breaks that bound.
        """
        if not self.chance.any():
            return "none"
        trials = self.trials[list(arms)].sum(axis=1)
        right = (self.accuracy * self.trials)[list(arms)].sum(axis=1).round()
        surplus = (right == 1) / trials * (1 - self.chance) - (right == 0) * self.chance
        return "fully" if surplus[self.chance > 0].sum() >= 0 else "partly"

    @cached_property
    def items(self) -> int:
        """The number of items."""
        return len(self.accuracy.droplevel(["model", "cluster"]).index.unique())


@dataclass(frozen=True, kw_only=True)
class TestedPrediction:
    """One test of a prediction."""

    labels: Mapping[str, str]
    log_odds: Estimate
    points: Estimate  # the paper's version, as a share; never judged
    gain: Estimate
    """The gain that the prediction takes for granted, in log-odds."""
    checks: Sequence[Estimate] = ()
    """The same contrast, measured in other ways. A verdict needs them all."""
    guessing: Guessing = "none"
    without_guesses: Sequence[Estimate] = ()
    """The contrast and its checks, as differences of `Pairs.lead`."""
    details: Mapping[str, float] = field(default_factory=dict)

    @property
    def tests(self) -> Sequence[Estimate]:
        """The estimates that all have to agree for a verdict."""
        plain = [self.log_odds, *self.checks]
        if self.guessing == "none":
            return plain
        return [*self.without_guesses, *(plain if self.guessing == "partly" else ())]

    @property
    def p(self) -> float:
        """The largest p of those tests, or 1 if their signs differ."""
        first, *others = self.tests
        agree = all(first.value * other.value > 0 for other in others)
        return max(one.p for one in self.tests) if agree else 1.0


def judged(
    findings: Sequence[TestedPrediction], *, predicted: Literal[1, -1], reason: str
) -> pd.DataFrame:
    """The findings as one Holm family. `reason` says why there may be none."""
    if not findings:
        raise UnsupportedError(reason)
    corrected = adjusted(pd.Series([finding.p for finding in findings]), "holm")
    return pd.DataFrame(
        {
            **finding.labels,
            "verdict": _verdict(finding, p_adjusted, predicted),
            "log_odds": finding.log_odds.value,
            "low": finding.log_odds.low,
            "high": finding.log_odds.high,
            "p": finding.p,
            "p_adjusted": p_adjusted,
            "paper_version_pp": 100 * finding.points.value,
            "low_pp": 100 * finding.points.low,
            "high_pp": 100 * finding.points.high,
            **finding.details,
            **_guessing_columns(finding),
        }
        for finding, p_adjusted in zip(findings, corrected, strict=True)
    )


def _guessing_columns(finding: TestedPrediction) -> dict[str, object]:
    if finding.guessing == "none":
        return {}
    return {"guessing": finding.guessing, "without_guesses": finding.without_guesses[0].value}


def _verdict(finding: TestedPrediction, p_adjusted: float, predicted: int) -> Verdict:
    if not p_adjusted < ALPHA:
        return "inconclusive"
    if finding.tests[0].value * predicted < 0:
        return "contradicted"
    # A ban that only harms, and harms some items less, is not what the theory predicts.
    return "confirmed" if finding.gain.low > 0 else "no gain to explain"
