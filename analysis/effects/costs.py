"""What an arm costs, and how it changes the length of replies."""

from math import nan

import numpy as np
import pandas as pd
from scipy.special import bdtr

from wordtrial.analysis.arms import treatments
from wordtrial.analysis.design import Design, UnsupportedError, has, require
from wordtrial.analysis.effects.interval import Estimate
from wordtrial.analysis.effects.paired import (
    REPEATS,
    cell_means,
    contrast,
    model_mean,
    paired_cells,
)
from wordtrial.analysis.layout.tables import Grid, plain

SPENT = ("input_tokens", "output_tokens", "seconds", "cost")


def costs(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Tokens, time and money per trial with its retries, and the accuracy after them."""
    arms = [design.baseline, *treatments(trials, design)]
    columns: dict[str, list[float]] = {}
    for name in SPENT:
        measure = f"total_{name}" if has(trials, f"total_{name}") else name
        if has(trials, measure):
            # A few slow calls, such as the first ones to a model, would rule a mean of times.
            is_time = name == "seconds"
            cells = cell_medians(trials, measure) if is_time else cell_means(trials, measure)
            centre = _paired_medians if is_time else _paired_means
            means = [centre(cells, arm, design.baseline) for arm in arms]
            columns[name] = [own for own, _ in means]
            columns[f"{name}_ratio"] = [own / other if other else nan for own, other in means]
            if name == "cost":
                priced = cells.groupby(level="model").count() > 0
                columns["models_priced"] = [priced[arm].sum() for arm in arms]
    if has(trials, "retries"):
        retried = cell_means(trials.assign(retried=trials["retries"].clip(upper=1)), "retried")
        columns["retried_pct"] = [100 * model_mean(retried[arm]) for arm in arms]
    if has(trials, "final_correct") or (columns and has(trials, "retries")):
        columns |= _after_retries(trials, arms, design.baseline)
    if not columns:
        raise UnsupportedError("the trials record no tokens, time or cost")
    return pd.DataFrame({"condition": arms, **columns})


def costs_layout(table: pd.DataFrame) -> Grid:
    """What came after retries is shown only where there were some."""
    if "retried_pct" in table and not table["retried_pct"].any():
        return plain(table.filter(regex="^(?!final_|retried_)"))
    return plain(table)


def _paired_means(cells: pd.DataFrame, arm: str, baseline: str) -> tuple[float, float]:
    paired = cells[cells[arm].notna() & cells[baseline].notna()]
    return model_mean(paired[arm]), model_mean(paired[baseline])


def cell_medians(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    """As `cell_means`, with the median over repeats."""
    medians = trials.groupby(REPEATS, observed=True)[measure].transform("median")
    return cell_means(trials.assign(**{measure: medians}), measure)


def _paired_medians(cells: pd.DataFrame, arm: str, baseline: str) -> tuple[float, float]:
    paired = cells[cells[arm].notna() & cells[baseline].notna()]
    own, other = (paired[name].groupby(level="model").median().mean() for name in (arm, baseline))
    return float(own), float(other)


def median_change(cells: pd.DataFrame, arm: str, baseline: str) -> Estimate:
    """The median of the clusters' median differences, with the sign test's 95% interval."""
    changes = (cells[arm] - cells[baseline]).dropna().groupby(level="cluster").median()
    if changes.empty:
        return Estimate()
    # As `scipy.stats.quantile_test`, whose import would take a tenth of a small comparison's time.
    rising, count = np.sort(changes), len(changes)
    rank = int((bdtr(np.arange(count), count, 0.5) <= 0.025).sum())
    low, high = (rising[rank - 1], rising[-rank]) if rank else (nan, nan)
    return Estimate(float(changes.median()), low=float(low), high=float(high))


def _after_retries(trials: pd.DataFrame, arms: list[str], baseline: str) -> dict[str, list[float]]:
    recorded = trials.reindex(columns=["final_correct", "retries"])
    first_is_final = trials["correct"].mask(recorded["retries"] > 0)
    final = recorded["final_correct"].fillna(first_is_final)
    cells = cell_means(trials.assign(final_correct=final), "final_correct")
    effects = [contrast(cells, {arm: 1, baseline: -1}) for arm in arms[1:]]
    return {
        "final_accuracy_pct": [100 * _paired_means(cells, arm, baseline)[0] for arm in arms],
        "final_effect_pp": [nan, *(100 * effect.value for effect in effects)],
        "final_low_pp": [nan, *(100 * effect.low for effect in effects)],
        "final_high_pp": [nan, *(100 * effect.high for effect in effects)],
    }


def length(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Words in the first reply, against the baseline's on the same items."""
    require(trials, "words")
    cells = cell_means(trials, "words")
    rows = []
    for arm in treatments(trials, design):
        paired = paired_cells(cells, arm, design.baseline)
        change = contrast(cells, {arm: 1, design.baseline: -1}, padded=False)
        reference = model_mean(paired[design.baseline])
        rows.append(
            {
                "condition": arm,
                "words": model_mean(paired[arm]),
                "reference_words": reference,
                "change_words": change.value,
                "low_words": change.low,
                "high_words": change.high,
                "change_pct": 100 * change.value / reference if reference else nan,
            }
        )
    return pd.DataFrame(rows)
