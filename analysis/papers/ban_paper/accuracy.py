"""Accuracy in the paper's sample: Tables 2 to 4, depth, predictions and correlations."""

from dataclasses import replace
from itertools import combinations
from math import nan

import pandas as pd
from scipy import stats

from wordtrial.analysis.design import Design, UnsupportedError, require
from wordtrial.analysis.papers.ban_paper.sample import PAPER_ARMS, paper_sample, tally, treated_rows
from wordtrial.records import Direction

MIN_POINTS = 3  # two points always lie on a line
PAPER_DEPTH_ORDER = PAPER_ARMS  # §3.2 ranks them from deepest to shallowest in the same order
TIE_DECIMALS = 9  # equal accuracies can differ in a float's last digits
FLAT_PP = 1.0


def _can_correlate(first: pd.Series, second: pd.Series) -> bool:
    varies = all(values.round(9).nunique() > 1 for values in (first, second))
    return varies and len(first) >= MIN_POINTS


def spearman(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Spearman's rho and its p, both missing where they are undefined."""
    if not _can_correlate(first, second):
        return nan, nan
    result = stats.spearmanr(first, second)
    return float(result.statistic), float(result.pvalue)


def model_pairs(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Pearson's r between two models' per-task differences, for each arm and pair of models."""
    cells = treated_rows(tally(paper_sample(trials, design), design, "model", "task"), design)
    rows = []
    for condition, arm in cells.groupby("condition", sort=False):
        deltas = arm.pivot_table(index="task", columns="model", values="delta_pp", observed=True)
        for a, b in combinations(deltas.columns, 2):
            shared = deltas[a].notna() & deltas[b].notna()
            first, second = deltas[a][shared], deltas[b][shared]
            r = first.corr(second) if _can_correlate(first, second) else nan
            rows.append((condition, a, b, len(first), r))
    table = pd.DataFrame(rows, columns=["condition", "model_a", "model_b", "tasks", "r"])
    if table["r"].isna().all():
        raise UnsupportedError("it needs two models whose differences vary over three tasks")
    return table


def model_agreement(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm, the mean and the range of `model_pairs` (§3.5)."""
    correlations = model_pairs(trials, design).groupby("condition", sort=False)["r"]
    return correlations.agg(pairs="count", mean_r="mean", min_r="min", max_r="max").reset_index()


def drift(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Spearman's rho of correctness on execution order, within each model and arm."""
    require(trials, "started")
    sample = paper_sample(trials, design, "started").dropna(subset="started")
    rows = []
    for (model, condition), arm in sample.groupby(["model", "condition"], observed=True):
        rho, p = spearman(arm["started"].rank(), arm["correct"])
        rows.append((model, condition, len(arm), 100 * arm["correct"].mean(), rho, p))
    table = pd.DataFrame(rows, columns=["model", "condition", "trials", "accuracy_pct", "rho", "p"])
    if table["rho"].isna().all():
        raise UnsupportedError("no arm varies in both correctness and starting time")
    return table


def pooled(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's accuracy over all tasks and models (§3.1)."""
    return tally(paper_sample(trials, design), design)


def by_task(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 2."""
    return tally(paper_sample(trials, design), design, "task")


def by_model(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 3."""
    return tally(paper_sample(trials, design), design, "model")


def by_temperature(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's accuracy at each temperature (§3.6)."""
    require(trials, "temperature")
    sample = paper_sample(trials, design, "temperature")
    if sample["temperature"].nunique() < 2:
        raise UnsupportedError("the trials ran at one temperature")
    return tally(sample, design, "temperature")


def ranks(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each treatment's rank within each model. Ties share the better rank."""
    table = by_model(trials, design)
    table = table[table["condition"] != design.baseline]
    if table["condition"].nunique() < 2:
        raise UnsupportedError("a ranking needs two treatments")
    accuracy = table["accuracy_pct"].round(TIE_DECIMALS).groupby(table["model"], observed=True)
    table = table.assign(rank=accuracy.rank(method="min", ascending=False).astype(int))
    return table[["model", "condition", "rank", "accuracy_pct", "delta_pp"]].reset_index(drop=True)


def _ordered_by_depth(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The rows of the arms that have a depth, deepest first. The shallowest has depth 1."""
    declared = design.study.current.depth_order if design.study else []
    table = treated_rows(table, design)
    present = set(table["condition"])
    order = [arm for arm in declared or PAPER_DEPTH_ORDER if arm in present]
    if len(order) < 2:
        raise UnsupportedError("it needs two of the paper's arms, or a study's depth order")
    depth = table["condition"].map({arm: len(order) - place for place, arm in enumerate(order)})
    table = table.assign(depth=depth).dropna(subset="depth").astype({"depth": int})
    return table.sort_values("depth", ascending=False, kind="stable")


def depth(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The arms from the deepest constraint to the shallowest, with their gains (§3.2)."""
    table = _ordered_by_depth(pooled(trials, design), design)
    rho, _ = spearman(table["depth"], table["delta_pp"].round(TIE_DECIMALS))
    columns = ["condition", "depth", "accuracy_pct", "delta_pp"]
    return table[columns].assign(rho=rho).reset_index(drop=True)


def depth_by_model(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether the shallowest arm beats the deepest within each model: Table 4's last column."""
    table = _ordered_by_depth(by_model(trials, design), design)
    deepest, shallowest = table["condition"].iloc[[0, -1]]
    rows = []
    for model, arms in table.groupby("model", observed=True):
        deltas = arms.set_index("condition")["delta_pp"].round(TIE_DECIMALS)
        if deepest in deltas and shallowest in deltas:
            rows.append(
                {
                    "model": model,
                    "deepest": deepest,
                    "shallowest": shallowest,
                    "delta_pp": deltas[shallowest] - deltas[deepest],
                    "inverted": deltas[shallowest] > deltas[deepest],
                    "rho": spearman(arms["depth"], deltas)[0],
                }
            )
    if not rows:
        raise UnsupportedError("no model has trials of both the deepest and the shallowest arm")
    return pd.DataFrame(rows)


def item_deltas(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """How each arm's difference from the baseline is spread over the items."""
    items = treated_rows(tally(paper_sample(trials, design), design, "task", "item"), design)
    if items.empty:
        raise UnsupportedError("no item is left in both the baseline and a treatment")
    deltas = items["delta_pp"].round(TIE_DECIMALS)
    items = items.assign(up=deltas > 0, tied=deltas == 0, down=deltas < 0)
    summary = items.groupby("condition", sort=False).agg(
        items=("delta_pp", "size"),
        up=("up", "sum"),
        tied=("tied", "sum"),
        down=("down", "sum"),
        mean_pp=("delta_pp", "mean"),
        median_pp=("delta_pp", "median"),
        sd_pp=("delta_pp", "std"),
        min_pp=("delta_pp", "min"),
        max_pp=("delta_pp", "max"),
    )
    return summary.reset_index()


def _direction(delta_pp: float) -> Direction:
    if round(abs(delta_pp), 9) <= FLAT_PP:
        return "neutral"
    return "improves" if delta_pp > 0 else "degrades"


def directions(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row per prediction. One that no trial tests has no observed direction."""
    study = design.study
    if not study or not study.current.predictions:
        raise UnsupportedError("no study file states predictions")
    # The predictions were made against the study's baseline, whichever this report has.
    design = replace(design, baseline=study.current.baseline)
    cells = treated_rows(tally(paper_sample(trials, design), design, "task"), design)
    deltas = cells.set_index(["condition", "task"])["delta_pp"].to_dict()
    rows = []
    for condition, predictions in study.current.predictions.items():
        first = study.first.predictions.get(condition, {})
        for task, predicted in predictions.items():
            delta = deltas.get((condition, task))
            observed = None if delta is None else _direction(delta)
            rows.append(
                {
                    "condition": condition,
                    "task": task,
                    "predicted": predicted,
                    "stated_in_advance": first.get(task) == predicted,
                    "delta_pp": delta,
                    "observed": observed,
                    "match": None if observed is None else observed == predicted,
                }
            )
    if not any(row["observed"] for row in rows):
        raise UnsupportedError("the paper's sample has no trials of the predicted arms and tasks")
    return pd.DataFrame(rows).astype({"match": "boolean"})


def binomial_test(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether more than half of each arm's predictions held, one-sided."""
    matches = directions(trials, design).dropna(subset="match").groupby("condition", sort=False)
    table = matches["match"].agg(predictions="size", matches="sum").astype(int).reset_index()
    table["p"] = [
        stats.binomtest(held, made, alternative="greater").pvalue
        for held, made in zip(table["matches"], table["predictions"], strict=True)
    ]
    return table
