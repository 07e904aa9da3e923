"""The effect as people would have found it, from their labels on a random sample of replies.

This is prediction-powered inference (Angelopoulos et al., 2023): the grader's effect on all items,
plus its mean error on the labelled replies of the arm, less that on the baseline's. Unlike in
`ppi-python`, the labelled replies are among the graded ones, and both come in clusters.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordtrial.analysis.design import has
from wordtrial.analysis.effects.comparison import Comparison
from wordtrial.analysis.effects.interval import Estimate, Floats, mean_difference, t_estimate
from wordtrial.analysis.effects.paired import Cells

FEWEST_LABELS = 5  # in each arm


class Corrected(NamedTuple):
    """An effect after the labels' correction, and that correction by itself."""

    effect: Estimate
    correction: Estimate


def agreement(trials: pd.DataFrame) -> float:
    """One less the mean distance of the grader's scores from people's."""
    return float(1 - (trials["human_score"] - trials["correct"]).abs().mean())


def _errors(cells: Cells) -> Floats:
    return cells.means(cells.trials["human_score"] - cells.trials["correct"])


def corrected(comparison: Comparison) -> Corrected | None:
    """None without enough labels in both arms."""
    trials, effect = comparison.cells.trials, comparison.effect
    if not has(trials, "human_score") or np.isnan(effect.se):
        return None
    graded = comparison.paired
    if has(trials, "grade"):  # another tool's table may not say which rows a model graded
        graded = graded & comparison.cells.column("grade").notna().to_numpy()
    in_pairs = comparison.cells.column("grade").isin(["pairwise"]).to_numpy()
    ours, theirs = comparison.arms(_errors)
    # A pair has one label, and what it adds to one arm it takes from the other.
    strata = [
        (~in_pairs, ours, 1),
        (~in_pairs, theirs, -1),
        (in_pairs, np.where(np.isnan(ours), -theirs, ours), 2),
    ]
    influence = np.zeros(comparison.cells.cluster.max() + 1)
    shift, unseen, df = 0.0, 0.0, 0.0
    for rows, errors, factor in strata:
        if not (graded & rows).any():
            continue
        kept = graded & rows & ~np.isnan(errors)
        clusters = comparison.cells.cluster[kept]
        if len(set(clusters)) < FEWEST_LABELS:
            return None
        error = mean_difference(errors[kept], np.zeros_like(clusters), clusters, 0)
        weight = factor * comparison.mean((graded & rows).astype("float64")).value
        shift += weight * error.value
        influence[: len(error.influence)] += weight * error.influence
        # A sample may hold no error where some exist, so one more is imagined.
        unseen += (weight / error.clusters) ** 2
        df = min(df or error.df, error.df)
    if not df:
        return None
    correction = t_estimate(shift, sqrt(influence @ influence + unseen), df)
    influence[: len(effect.influence)] += effect.influence
    padding = max(effect.se**2 - float(effect.influence @ effect.influence), 0)
    se = sqrt(influence @ influence + unseen + padding)
    return Corrected(t_estimate(effect.value + shift, se, min(df, effect.test_df)), correction)
