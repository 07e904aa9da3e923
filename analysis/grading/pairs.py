"""Pairwise grades, in which the baseline's score depends on the arm that it met."""

import pandas as pd

from wordtrial.analysis.design import has

_ITEM = ["model", "task", "item"]


def as_judged(trials: pd.DataFrame, one: str, other: str) -> pd.DataFrame:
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
    key = [*_ITEM, "trial"]
    left = 1 - arm.groupby(key, observed=True)["correct"].mean()
    rows = baseline.drop(columns="correct").join(left, on=key)
    is_met = rows.groupby(_ITEM, observed=True)["correct"].transform("count") > 0
    return rows[rows["correct"].notna() | ~is_met].fillna({"correct": 0.5})
