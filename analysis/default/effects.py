"""Each arm's effect on accuracy, and the verdict on it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import ceil, isnan, nan
from typing import Any, Literal

import pandas as pd
from scipy.special import ndtri  # the normal distribution's inverse

from wordtrial.analysis.arms import translators, treatments
from wordtrial.analysis.default.paired import (
    ALPHA,
    adjusted,
    cell_counts,
    cell_means,
    contrast,
    model_mean,
    paired_cells,
    within_translators,
)
from wordtrial.analysis.design import Design, UnsupportedError

Verdict = Literal["helps", "hurts", "no effect", "inconclusive"]


def effects(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The headline: every arm against the baseline, with Holm's correction."""
    pairs = [(arm, design.baseline) for arm in treatments(trials, design)]
    return judged(effect_rows(trials, pairs), "holm", design.margin_pp)


def effects_by(trials: pd.DataFrame, design: Design, by: Sequence[str]) -> pd.DataFrame:
    """The same within each group, with Benjamini-Hochberg over all the cells."""
    pairs = [(arm, design.baseline) for arm in treatments(trials, design)]
    needed = ["model", "task", "item", "cluster", "condition", "translator", "correct", *by]
    narrow = trials[[name for name in dict.fromkeys(needed) if name in trials]]
    rows = [
        dict(zip(by, values, strict=True)) | row
        for values, group in narrow.groupby(list(by), dropna=False, observed=True)
        for row in effect_rows(group, pairs)
        if row["items"]
    ]
    return judged(rows, "fdr_bh", design.margin_pp)


def pairwise(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Every arm against every other, as one Holm family."""
    arms = [design.baseline, *treatments(trials, design)]
    pairs = [(condition, reference) for reference, condition in combinations(arms, 2)]
    return judged(effect_rows(trials, pairs), "holm", design.margin_pp)


def effect_rows(trials: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> list[dict[str, Any]]:
    """A row for each (condition, reference), still without correction or verdict."""
    if len(set(translators(trials).unique()) - {""}) > 1:
        return [row for pair in pairs for row in _rows(within_translators(trials, pair), [pair])]
    return list(_rows(trials, pairs))


def _rows(trials: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    cells = cell_means(trials)
    counts = cell_counts(trials, cells)
    for condition, reference in pairs:
        estimate = contrast(cells, {condition: 1, reference: -1})
        paired = paired_cells(cells, condition, reference)
        yield {
            "condition": condition,
            "reference": reference,
            "effect_pp": 100 * estimate.value,
            "low_pp": 100 * estimate.low,
            "high_pp": 100 * estimate.high,
            "p": estimate.p,
            "se_pp": 100 * estimate.se,
            "accuracy_pct": 100 * model_mean(paired[condition]),
            "reference_pct": 100 * model_mean(paired[reference]),
            "models": estimate.models,
            "items": estimate.items,
            "clusters": estimate.clusters,
            "trials": int(paired_cells(counts, condition, reference).to_numpy().sum()),
        }


def judged(
    rows: list[dict[str, Any]],
    method: Literal["holm", "fdr_bh"],
    margin_pp: float,
    *,
    count_untested: bool = False,
) -> pd.DataFrame:
    """The rows as one family, with adjusted p, verdict and the size of a study that settles it."""
    if not any(row["items"] for row in rows):
        raise UnsupportedError("no model answered the same item in two arms, so none can be paired")
    table = pd.DataFrame(rows)
    after_p = list(table).index("p") + 1
    family = table["p"].fillna(1) if count_untested else table["p"]
    table.insert(after_p, "p_adjusted", adjusted(family, method).where(table["p"].notna()))
    records: list[Any] = table.to_dict("records")
    table.insert(after_p + 1, "verdict", [_verdict(row, margin_pp) for row in records])
    table.insert(after_p + 2, "margin_pp", float(margin_pp))
    needed = pd.Series([_items_needed(row, margin_pp, len(rows)) for row in records], dtype=float)
    table.insert(after_p + 3, "items_needed", needed.where(table["verdict"] == "inconclusive"))
    return table


def _verdict(row: dict[str, float], margin_pp: float) -> Verdict:
    if row["p_adjusted"] < ALPHA:
        return "helps" if row["effect_pp"] > 0 else "hurts"
    # Two one-sided tests at 2.5%, so that the claim agrees with the interval printed beside it.
    if -margin_pp < row["low_pp"] and row["high_pp"] < margin_pp:
        return "no effect"
    return "inconclusive"


def _items_needed(row: dict[str, float], margin_pp: float, family: int) -> float:
    """The size at which any estimate is either significant or inside the margin."""
    if isnan(row["se_pp"]):
        return nan
    clusters = row["clusters"]
    padding = 1 / row["models"]
    variance = max((row["se_pp"] / 100) ** 2 * clusters - padding / clusters, 0)
    allowed = (margin_pp / 100 / ndtri([1 - ALPHA / 2, 1 - ALPHA / 2 / family]).sum()) ** 2
    # The n at which variance/n + padding/n² is the allowed squared error.
    needed = (variance + (variance**2 + 4 * allowed * padding) ** 0.5) / (2 * allowed)
    return float(ceil(max(needed, clusters + 1) * row["items"] / clusters))
