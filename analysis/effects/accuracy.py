"""Accuracy in detail: beside the answer rate, and item by item."""

import pandas as pd

from wordtrial.analysis.arms import treatments
from wordtrial.analysis.design import Design, UnsupportedError, has, require
from wordtrial.analysis.effects.paired import (
    cell_means,
    contrast,
    model_mean,
    paired_cells,
    weights_of_models,
)
from wordtrial.analysis.layout.tables import natural

MOST_CHANGED = 10  # per arm and direction


def accuracy(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm on all of its own trials, with models weighed as in an effect."""
    shares = {"accuracy_pct": _arm_means(trials, "correct")}
    if has(trials, "answered"):
        shares["answered_pct"] = _arm_means(trials, "answered")
        known = trials[trials["answered"].notna()]
        shares["accuracy_answered_pct"] = _arm_means(known, "correct") / shares["answered_pct"]
    if has(trials, "cut_off"):
        shares["cut_off_pct"] = _arm_means(trials, "cut_off")
    items = trials[["condition", "task", "item"]].drop_duplicates()
    table = (100 * pd.DataFrame(shares)).assign(
        models=trials.groupby("condition")["model"].nunique(),
        items=items.groupby("condition").size(),
        trials=trials.groupby("condition").size(),
    )
    baseline_first = sorted(table.index, key=lambda arm: (arm != design.baseline, natural(arm)))
    return table.loc[baseline_first].rename_axis("condition").reset_index()


def _arm_means(trials: pd.DataFrame, measure: str) -> pd.Series:
    return cell_means(trials, measure).apply(model_mean)


def decomposition(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each effect as the sum of a part from answering at all and a part from answering right.

    Accuracy is the answer rate times the accuracy among answers. Within each model, a change in
    either factor is weighted by the two arms' mean of the other, so the parts add up exactly.
    """
    require(trials, "answered")
    arms = treatments(trials, design)
    known = trials[trials["answered"].notna()]
    correct, answered = cell_means(known), cell_means(known, "answered")
    rows = []
    for arm in arms:
        rates = paired_cells(answered, arm, design.baseline)
        if rates.empty:
            continue
        scores = paired_cells(correct, arm, design.baseline)
        rate = rates.groupby(level="model").mean()
        # An arm that never answers has no accuracy among answers, and takes the other arm's.
        among_answers = (scores.groupby(level="model").mean() / rate.where(rate > 0)).mean(axis=1)
        by_model = (rate[arm] - rate[design.baseline]) * among_answers.fillna(0)
        answering = (by_model * weights_of_models(rates[arm])).sum()
        effect = model_mean(scores[arm] - scores[design.baseline])
        change = contrast(answered, {arm: 1, design.baseline: -1})
        rows.append(
            {
                "condition": arm,
                "effect_pp": 100 * effect,
                "from_answering_pp": 100 * answering,
                "from_answering_right_pp": 100 * (effect - answering),
                "answer_rate_change_pp": 100 * change.value,
                "answer_rate_low_pp": 100 * change.low,
                "answer_rate_high_pp": 100 * change.high,
            }
        )
    if not rows:
        raise UnsupportedError("no item with a recorded answer ran in two arms")
    return pd.DataFrame(rows)


def item_changes(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm, the items that it hurt most and helped most, the largest change first."""
    cells = cell_means(trials)
    tables = []
    for arm in treatments(trials, design):
        by_item = paired_cells(cells, arm, design.baseline).groupby(level=["task", "item"])
        means = 100 * by_item.mean()
        changes = pd.DataFrame(
            {
                "change_pp": (means[arm] - means[design.baseline]).round(9),
                "accuracy_pct": means[arm],
                "reference_pct": means[design.baseline],
                "models": by_item.size(),
            }
        ).reset_index()
        changed = changes[changes["change_pp"] != 0]
        ranked = changed.sort_values("change_pp", key=abs, ascending=False, kind="stable")
        most = ranked.groupby(ranked["change_pp"] > 0).head(MOST_CHANGED)
        tables.append(most.assign(condition=arm)[["condition", *most]])
    table = pd.concat(tables, ignore_index=True)
    if table.empty:
        raise UnsupportedError("no item's accuracy differs from the baseline's")
    return table


def rejected_rewrites(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The items that an arm could not run, because no rewrite of them was accepted."""
    arms = [arm for arm in design.records if arm.stage == "main"]
    rows = [
        (arm.condition, arm.task, arm.translator, item, reason)
        for arm in arms
        for item, reason in arm.rejected.items()
    ]
    if rows:
        return pd.DataFrame(rows, columns=["condition", "task", "translator", "item", "reason"])
    if any(arm.rewrite for arm in arms):
        raise UnsupportedError("every item has an accepted rewrite")
    raise UnsupportedError("the trials record no rewriting")
