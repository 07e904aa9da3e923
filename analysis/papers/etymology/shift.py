"""How far the wording moved, and whether accuracy and the replies moved with it."""

from collections import defaultdict
from dataclasses import replace
from math import nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has, require
from wordtrial.analysis.effects.interval import ALPHA, Estimate, t_estimate
from wordtrial.analysis.effects.paired import (
    cell_means,
    contrast,
    model_mean,
    paired_cells,
    paired_estimate,
)
from wordtrial.analysis.layout.drawing import AXIS, Plot, label
from wordtrial.analysis.layout.tables import natural_ranks
from wordtrial.analysis.papers.etymology.arms import (
    ALL_TRANSLATIONS,
    ITEM,
    NOTHING_PAIRED,
    ROUNDING_ERROR,
    changes,
    estimate_columns,
    family,
    mean_of,
    narrow,
    rewrite_arms,
)
from wordtrial.language.etymology import register_shares

# By measure: its value in the original (a column or a constant), and its column for the rewrite.
MEASURES: dict[str, tuple[str | float, str]] = {
    "Germanic share": ("source_germanic", "rewrite_germanic"),
    "Latinate share": ("source_latinate", "rewrite_latinate"),
    "words changed": (0.0, "words_changed"),
    "length": (1.0, "length_ratio"),
}
SIZES = ("Latinate share", "words changed")
SLOPE_STEP = 0.1  # a slope is given per ten points of shift
MIN_SLOPE_CLUSTERS = 10
TEXT = ["condition", "translator", *ITEM]
Shares = dict[str, float]  # by arm


def _texts(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row per item and translator, however many models read it. Variants are averaged."""
    source, column = MEASURES[measure]
    original = trials.get(source, nan) if isinstance(source, str) else source
    measured = trials.assign(original=original, rewrite=trials.get(column, nan))
    texts = narrow(measured, "original", "rewrite").dropna(subset=["original", "rewrite"])
    texts = texts.groupby([*TEXT, "cluster"], as_index=False)[["original", "rewrite"]].mean()
    return texts.assign(model="", shift=texts["rewrite"] - texts["original"])


def _require_measures(trials: pd.DataFrame) -> None:
    if not any(has(trials, column) for _, column in MEASURES.values()):
        raise UnsupportedError("the trials have no measures of the rewrites")


def manipulation_check(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """How far each arm's rewrites moved from their originals, by each measure."""
    arms = rewrite_arms(trials, design)
    _require_measures(trials)
    # A stacked arm reads the texts of its rewriting part.
    own = [
        a for a, how in arms.rewriting.items() if a == how.part or how.part not in arms.rewriting
    ]
    rewritten = trials[trials["condition"].isin(own)]
    rows = [
        {"condition": arm, "translator": translator, "measure": measure}
        | {f"{side}_pct": 100 * texts[side].mean() for side in ("original", "rewrite")}
        | estimate_columns(mean_of(texts, "shift"), "shift_pp")
        for measure in MEASURES
        for (arm, translator), texts in _texts(rewritten, measure).groupby(TEXT[:2])
    ]
    if not rows:
        raise UnsupportedError("the trials have no measures of the rewrites")
    table = pd.DataFrame(rows).drop(columns="p")
    return table.sort_values(TEXT[:2], key=natural_ranks, kind="stable", ignore_index=True)


def loss_by_shift(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The slope of a rewrite's change in accuracy on how far it moved."""
    arms = rewrite_arms(trials, design)
    _require_measures(trials)
    if arms.baseline in arms.rewriting:
        raise UnsupportedError("the baseline is itself a rewrite")
    alone = [arm for arm in arms.rewritten if arms.rewriting[arm].alone]
    if not alone:
        raise UnsupportedError("every arm that rewrites also instructs the model")
    outcomes = _text_changes(narrow(trials), alone, arms.baseline)
    rows = []
    for measure in SIZES:
        texts = outcomes.merge(_texts(trials, measure)[[*TEXT, "shift"]], on=TEXT)
        texts["size"] = texts["shift"].abs()
        fits = [(arm, "within arm", texts[texts["condition"] == arm]) for arm in alone]
        if len(arms.translations) > 1:
            pooled = texts[texts["condition"].isin(arms.translations)]
            fits.append((ALL_TRANSLATIONS, "within arm", pooled))
            fits.append((ALL_TRANSLATIONS, "across arms", pooled.assign(condition="")))
        rows += [
            {"condition": name, "shift_in": measure, "compared": compared}
            | {"mean_size_pct": 100 * fitted["size"].mean()}
            | estimate_columns(_slope(fitted), "slope_pp")
            for name, compared, fitted in fits
        ]
    if all(pd.isna(row["slope_pp"]) for row in rows):
        raise UnsupportedError(
            f"it needs shifts that vary over at least {MIN_SLOPE_CLUSTERS} independent items"
        )
    return family(rows)


def _text_changes(trials: pd.DataFrame, arms: list[str], baseline: str) -> pd.DataFrame:
    """Each rewrite's change in accuracy, averaged over models."""
    is_baseline = trials["condition"] == baseline
    parts = [
        changes(trials[is_baseline | (trials["translator"] == name)], arms, baseline).assign(
            translator=name
        )
        for name in trials.loc[trials["condition"].isin(arms), "translator"].unique()
    ]
    if not any(len(part) for part in parts):
        raise UnsupportedError(NOTHING_PAIRED)
    means = pd.concat(parts).groupby(TEXT, as_index=False)[["change"]].mean()
    # Numbered on the whole table, so that a story is one cluster whoever translated it.
    numbered = cell_means(trials).index.to_frame(index=False).drop_duplicates(ITEM)
    return means.merge(numbered[[*ITEM, "cluster"]], on=ITEM)


def _slope(texts: pd.DataFrame) -> Estimate:
    """Least squares with an intercept per arm and translator, and a jackknife over clusters.

    The usual sandwich is too narrow when a few items have much the largest shifts.
    """
    items = len(texts[ITEM].drop_duplicates())
    values = texts[["size", "change"]]
    centred = values - texts.groupby(TEXT[:2])[["size", "change"]].transform("mean")
    sums = centred.mul(centred["size"], axis=0).groupby(texts["cluster"]).sum()
    others, clusters = sums.sum() - sums, len(sums)
    if clusters < MIN_SLOPE_CLUSTERS or others["size"].min() < ROUNDING_ERROR:
        return Estimate(items=items)
    slope = SLOPE_STEP * sums["change"].sum() / sums["size"].sum()
    without_one = SLOPE_STEP * others["change"] / others["size"]
    se = sqrt(((without_one - slope) ** 2).sum() * (clusters - 1) / clusters)
    return replace(t_estimate(slope, se, clusters - 1), items=items, clusters=clusters)


def reply_register(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether the model takes up the input's register, or goes back to its own."""
    arms = rewrite_arms(trials, design)
    require(trials, "response")
    moved = trials.reindex(columns=["rewrite_latinate", "source_latinate"]).astype(float)
    trials = trials.assign(input_shift=moved["rewrite_latinate"] - moved["source_latinate"])
    table = narrow(trials, "response", "input_shift")
    table["share"] = table["response"].map(_latinate_share, na_action="ignore").astype(float)
    table.loc[~table["condition"].isin(list(arms.rewriting)), "input_shift"] = 0.0
    shares, inputs = cell_means(table, "share"), cell_means(table, "input_shift")
    rows = []
    for arm in arms.treatments:
        weights = {arm: 1, arms.baseline: -1}
        paired = paired_cells(shares, *weights)
        rows.append(
            {
                "condition": arm,
                "reply_latinate_pct": 100 * model_mean(paired[arm]),
                "baseline_pct": 100 * model_mean(paired[arms.baseline]),
                **estimate_columns(contrast(shares, weights, padded=False), "reply_shift_pp"),
                "input_shift_pp": 100 * contrast(inputs.reindex(paired.index), weights).value,
            }
        )
    return family(rows)


def _latinate_share(reply: str) -> float:
    shares = register_shares(reply)
    return shares.latinate if shares.coverage else nan


def _series(trials: pd.DataFrame, design: Design) -> dict[str, Shares]:
    """The arms of each table that ran at several shares, under the name of its largest dose."""
    tables: dict[str, Shares] = defaultdict(dict)
    for arm, how in rewrite_arms(trials, design).rewriting.items():
        if how.alone and how.table and how.share is not None:
            tables[how.table][arm] = how.share
    rising = [dict(sorted(arms.items(), key=lambda arm: arm[1])) for arms in tables.values()]
    series = {list(arms)[-1]: arms for arms in rising if len(set(arms.values())) > 1}
    if not series:
        raise UnsupportedError("it needs word swaps from one table at two shares or more")
    return series


def dose_trend(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each table's least-squares slope of accuracy on the share swapped, paired within item.

    The unswapped arm is left out, since with it a fixed cost of any swapping would pass for a
    growing one.
    """
    table, rows = narrow(trials), []
    for name, shares in _series(trials, design).items():
        centred = np.array(list(shares.values())) - np.mean(list(shares.values()))
        weights = dict(zip(shares, centred / (centred @ centred), strict=True))
        listed = ", ".join(f"{100 * share:g}%" for share in shares.values())
        slope = estimate_columns(paired_estimate(table, weights), "slope_pp")
        rows.append({"swaps": name, "shares": listed} | slope)
    trends = family(rows)
    direction = np.where(trends["slope_pp"] < 0, "the cost grows", "the cost shrinks")
    trends.insert(1, "finding", np.where(trends["p_adjusted"] < ALPHA, direction, "no trend shown"))
    return trends


def dose_effects(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each dose against the baseline."""
    table = narrow(trials)
    return family(
        [
            {"swaps": name, "condition": arm, "share_pct": 100 * share}
            | estimate_columns(paired_estimate(table, {arm: 1, design.baseline: -1}))
            for name, shares in _series(trials, design).items()
            for arm, share in shares.items()
            if arm != design.baseline
        ]
    )


def _draw(figure: Any, effects: pd.DataFrame) -> None:
    figure.set_size_inches(5, 2.8)
    axes = figure.add_axes((0.13, 0.18, 0.84, 0.78))
    axes.axhline(0, color=AXIS, linewidth=0.8)
    lines, names = [], []
    for place, (name, doses) in enumerate(effects.groupby("swaps", sort=False)):
        across, effect = doses["share_pct"] + place, doses["effect_pp"]  # apart, to be seen
        reach = effect - doses["low_pp"], doses["high_pp"] - effect
        lines.append(axes.errorbar(across, effect, reach, marker="os^D"[place % 4]))
        names.append(label(name, 32))
    axes.set(xlim=(0, 105), xlabel="Share of the possible swaps (%)", ylabel="Change (points)")
    axes.legend(lines, names, frameon=False)
    axes.spines[["right", "top"]].set_visible(False)


DOSES = Plot(
    "doses", _draw, "Effect by dose", "Change in accuracy against the baseline, with 95% intervals."
)
