"""One arm against another: their paired cells, and estimates from them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from wordtrial.analysis.arms import translators, treatments
from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.interval import Estimate, Flags, Floats, mean_difference
from wordtrial.analysis.effects.paired import LEVELS, Cells, within_translators
from wordtrial.analysis.effects.wordings import across_wordings, count_wordings
from wordtrial.records import POOL_MARK

Pairs = Iterable[tuple[str, str]]  # a condition and its reference


def scores(cells: Cells) -> Floats:
    """The mean score in each cell."""
    return cells.means(cells.trials["correct"])


def trial_counts(cells: Cells) -> Floats:
    """The number of scored trials in each cell."""
    return cells.counts(cells.trials["correct"])


def _is_graded(cells: Cells) -> bool:
    values = cells.trials["correct"].to_numpy("float64", na_value=np.nan)
    return bool(((values > 0) & (values < 1)).any())


@dataclass(frozen=True)
class Comparison:
    """Arrays have a value for each row of the cells, and NaN where an arm lacks the item."""

    cells: Cells
    condition: str
    reference: str

    def arms(self, measure: Callable[[Cells], Floats]) -> tuple[Floats, Floats]:
        """The condition's column of a measure, and the reference's."""
        return self.columns(self.cells.shared(measure))

    def columns(self, values: Floats) -> tuple[Floats, Floats]:
        """The two arms' columns of any values by cell."""
        names = self.cells.names["condition"]
        ours, theirs = (
            values[:, names.get_loc(arm)] if arm in names else np.full(len(values), np.nan)
            for arm in (self.condition, self.reference)
        )
        return ours, theirs

    def change(self, measure: Callable[[Cells], Floats]) -> Floats:
        """By row, the condition's value of a measure less the reference's."""
        ours, theirs = self.arms(measure)
        return ours - theirs

    @cached_property
    def differences(self) -> Floats:
        """By row, the change in score."""
        return self.change(scores)

    @cached_property
    def paired(self) -> Flags:
        """The rows that both arms have."""
        return ~np.isnan(self.differences)

    @cached_property
    def effect(self) -> Estimate:
        """The mean change in score."""
        return self.estimate(self.differences)

    def estimate(
        self, differences: Floats, rows: Flags | None = None, weights: Floats | None = None
    ) -> Estimate:
        """The effect on any differences, in all the rows that have one or in some of them."""
        differences = differences if rows is None else np.where(rows, differences, np.nan)
        by_items = self.on_these_wordings(differences, weights)
        return across_wordings(by_items, self.cells_by_arm, self.coefficients, differences, weights)

    def on_these_wordings(self, differences: Floats, weights: Floats | None = None) -> Estimate:
        """The effect with the items' error alone, which says nothing of other wordings."""
        kept = ~np.isnan(differences)
        return mean_difference(
            differences[kept],
            self.cells.model[kept],
            self.cells.cluster[kept],
            graded=self.cells.shared(_is_graded),
            weights=None if weights is None else weights[kept],
        )

    @property
    def coefficients(self) -> dict[str, float]:
        """Each arm's weight in the differences."""
        return {self.condition: 1, self.reference: -1}

    @property
    def cells_by_arm(self) -> Cells:
        """The cells with a column for each arm that `coefficients` names."""
        return self.cells

    @property
    def sides(self) -> dict[str, str]:
        """By arm, the name of the side that it is on."""
        return {arm: arm for arm in (self.condition, self.reference)}

    @cached_property
    def wordings(self) -> tuple[int, int]:
        """How many wordings the condition has in the paired rows, and how many the reference."""
        arms = self.condition, self.reference
        ours, theirs = (count_wordings(self.cells, arm, self.paired) for arm in arms)
        return ours, theirs

    def mean(self, values: Floats, rows: Flags | None = None) -> Estimate:
        """A mean over the paired rows, or some of them, with models weighed as in the effect."""
        kept = self.paired & ~np.isnan(values) & (True if rows is None else rows)
        return mean_difference(values[kept], self.cells.model[kept], self.cells.cluster[kept], 0)

    def items(self, rows: Flags) -> int:
        """The number of items in these rows."""
        return len(np.unique(self.cells.item[rows]))

    def parts(self, level: Literal["model", "task"]) -> dict[str, Flags]:
        """By model or by task, its paired rows."""
        codes, names = getattr(self.cells, level), self.cells.names[level]
        present = np.unique(codes[self.paired])
        return {str(names[code]): self.paired & (codes == code) for code in present}

    @cached_property
    def by_model(self) -> dict[str, Estimate]:
        """Each model's own effect."""
        parts = self.parts("model")
        return {name: self.estimate(self.differences, rows) for name, rows in parts.items()}


@dataclass(frozen=True)
class Pooled(Comparison):
    """Several arms against several others. In `cells`, each side's arms count as one."""

    apart: Cells  # the same rows, with a column for each arm
    weights: Mapping[str, float]  # by arm: positive on the condition's side, and else negative

    @property
    def coefficients(self) -> dict[str, float]:
        """Each arm's weight in the differences."""
        return dict(self.weights)

    @property
    def sides(self) -> dict[str, str]:
        """By arm, the name of the side that it is on."""
        return {arm: self.condition if w > 0 else self.reference for arm, w in self.weights.items()}

    def change(self, measure: Callable[[Cells], Floats]) -> Floats:
        """By row, the weighted sum of the arms' values, however many repeats each has."""
        by_arm = self.apart.frame(self.apart.shared(measure)).reindex(columns=list(self.weights))
        return np.asarray(by_arm.to_numpy("float64") @ [*self.weights.values()]).round(12)

    @property
    def cells_by_arm(self) -> Cells:
        """The cells with a column for each arm that `coefficients` names."""
        return self.apart

    @cached_property
    def wordings(self) -> tuple[int, int]:
        """The most wordings that an arm has on the condition's side, and on the other."""
        counts = {arm: count_wordings(self.apart, arm, self.paired) for arm in self.weights}
        ours, theirs = (
            max(counts[arm] for arm in counts if self.sides[arm] == side)
            for side in (self.condition, self.reference)
        )
        return ours, theirs


def pooled(
    trials: pd.DataFrame, weights: Mapping[str, float], condition: str, reference: str
) -> Pooled:
    """The contrast with these weights. A side has an item only if each of its arms has."""
    if has(trials, "rival"):
        raise UnsupportedError("arms that were graded in pairs cannot be pooled")
    sides = {arm: condition if weight > 0 else reference for arm, weight in weights.items()}
    chosen = trials[trials["condition"].isin(list(weights)) & trials["correct"].notna()]
    side = chosen["condition"].map(sides).astype("str")
    present = chosen.groupby([side, *LEVELS], observed=True)["condition"].transform("nunique")
    is_whole = present == side.map(Counter(sides.values()))
    chosen = chosen[is_whole]
    merged = Cells(chosen.assign(condition=side[is_whole]))
    return Pooled(merged, condition, reference, Cells(chosen), weights)


def against_baseline(trials: pd.DataFrame, design: Design) -> list[tuple[str, str]]:
    """Each other arm, paired with the baseline."""
    return [(arm, design.baseline) for arm in treatments(trials, design)]


def comparisons(trials: pd.DataFrame, pairs: Pairs) -> list[Comparison]:
    """A comparison for each pair. They share one set of cells where they can.

    Either side may be a pool, which lists its arms with a mark between them.
    """
    pairs, arms = list(pairs), set(trials["condition"].unique())
    if any(POOL_MARK in side and side not in arms for pair in pairs for side in pair):
        return [pooled(trials, _equal_weights(*pair), *pair) for pair in pairs]
    if has(trials, "rival") or len(set(translators(trials).unique()) - {""}) > 1:
        tables = ((within_translators(_as_judged(trials, *pair), pair), pair) for pair in pairs)
        return [Comparison(Cells(table), *pair) for table, pair in tables]
    cells = Cells(trials)
    return [Comparison(cells, *pair) for pair in pairs]


def _equal_weights(condition: str, reference: str) -> dict[str, float]:
    pools = ((condition.split(POOL_MARK), 1), (reference.split(POOL_MARK), -1))
    return {arm: sign / len(arms) for arms, sign in pools for arm in arms}


def _as_judged(trials: pd.DataFrame, one: str, other: str) -> pd.DataFrame:
    """The trials for comparing two arms: in a pair, the baseline has what the other arm left.

    Two arms that each met only the baseline have no pairwise rows in common.
    """
    if not has(trials, "rival"):
        return trials
    in_pairs = trials["grade"].isin(["pairwise"])
    for arm, baseline in ((one, other), (other, one)):
        ours = trials[(trials["condition"] == arm) & trials["rival"].isin([baseline])]
        if len(ours):
            theirs = trials[in_pairs & (trials["condition"] == baseline)]
            return pd.concat([trials[~in_pairs], ours, _left(theirs, ours)], ignore_index=True)
    return trials.assign(correct=trials["correct"].astype("float64").mask(in_pairs))


def _left(baseline: pd.DataFrame, arm: pd.DataFrame) -> pd.DataFrame:
    """An item that the arm lacks stays in as a tie, so that it is seen to be missing."""
    key = [*LEVELS, "trial"]
    left = 1 - arm.groupby(key, observed=True)["correct"].mean()
    rows = baseline.drop(columns="correct").join(left, on=key)
    is_met = rows.groupby(list(LEVELS), observed=True)["correct"].transform("count") > 0
    return rows[rows["correct"].notna() | ~is_met].fillna({"correct": 0.5})
