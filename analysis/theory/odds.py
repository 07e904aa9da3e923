"""An arm's gain in log-odds, measured within each model and item.

The log-odds of pooled accuracy shrink towards zero the more the items differ, and by more in the
middle of the scale than near the ceiling. Mantel and Haenszel's estimator conditions on the item,
so a shift that is the same for every item gives the same figure on easy and on hard ones.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wordtrial.analysis.default.paired import cell_counts, cell_means
from wordtrial.analysis.design import require_binary
from wordtrial.analysis.theory.jackknife import Statistic, log_ratio, mean


@dataclass(frozen=True)
class Pairs:
    """Two arms, with a row for each model and item that both have."""

    arm: pd.Series  # the share of trials that were right
    reference: pd.Series
    arm_trials: pd.Series
    reference_trials: pd.Series

    @cached_property
    def gained(self) -> pd.Series:
        """The weight of the pairs of trials in which only the arm was right."""
        return self.arm * (1 - self.reference) * self._weight

    @cached_property
    def lost(self) -> pd.Series:
        return (1 - self.arm) * self.reference * self._weight

    @cached_property
    def _weight(self) -> pd.Series:
        """Twice Mantel and Haenszel's, so that one stray trial counts as one event."""
        return 2 / (1 / self.arm_trials + 1 / self.reference_trials)

    def log_odds(self) -> Statistic:
        return log_ratio(self.gained, self.lost)

    def points(self) -> Statistic:
        return mean(self.arm - self.reference)


@dataclass(frozen=True)
class Outcomes:
    """Accuracy and the number of trials, both shaped like the result of `cell_means`."""

    accuracy: pd.DataFrame
    trials: pd.DataFrame

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "Outcomes":
        require_binary(trials)  # a graded score has no odds
        accuracy = cell_means(trials)
        return cls(accuracy, cell_counts(trials, accuracy))

    def where(self, rows: pd.Series) -> "Outcomes":
        if rows.all():
            return self
        return Outcomes(self.accuracy[rows.to_numpy()], self.trials[rows.to_numpy()])

    def shared_by(self, *arms: str) -> "Outcomes":
        """The rows that every one of these arms has."""
        present = np.logical_and.reduce([self.accuracy[arm].notna() for arm in arms])
        return self.where(pd.Series(present))

    def pairs(self, arm: str, reference: str) -> Pairs:
        both = self.shared_by(arm, reference)
        accuracy, trials = both.accuracy, both.trials
        return Pairs(accuracy[arm], accuracy[reference], trials[arm], trials[reference])

    @cached_property
    def items(self) -> int:
        return len(self.accuracy.droplevel(["model", "cluster"]).index.unique())
