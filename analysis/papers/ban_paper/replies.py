"""The replies: compliance (§1.4, §3.6), retries (§3.8), length and style (§3.7, §3.10)."""

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, require
from wordtrial.analysis.papers.ban_paper.accuracy import spearman
from wordtrial.analysis.papers.ban_paper.sample import (
    first_attempts,
    numbers,
    paper_sample,
    tally,
    treated_rows,
)

MAX_UNCLEAN_SHARE = 0.1
ALL_MODELS = "(all models)"
DIFFICULTIES = ["never wrong", "wrong up to half the time", "mostly wrong"]
PLANNED = ("words", "sentences", "steps", "grounded_assertions", "bare_assertions")
CODED = (
    "words",
    "frameworks",
    "mechanisms",
    "hedges",
    "dialectical",
    "counterarguments",
    "structural_markers",
)
CODED_TASK = "ethical_dilemmas"


def _checked_attempts(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    attempts = first_attempts(trials, design)
    attempts = attempts[attempts["scoreable"]]
    if not attempts["checked"].any():
        raise UnsupportedError("no scoreable trial was checked against a ban")
    return attempts


def _at_thresholds(attempts: pd.DataFrame, design: Design) -> pd.DataFrame:
    samples = {"all trials": attempts}
    if attempts["unclean_share"].notna().all():  # another tool's table may lack sentence counts
        samples["over 90% clean"] = attempts[attempts["unclean_share"] < MAX_UNCLEAN_SHARE]
    samples["100% clean"] = attempts[attempts["compliant"]]
    tables = {name: tally(sample, design) for name, sample in samples.items()}
    return pd.concat(tables, names=["threshold"]).reset_index("threshold")


def thresholds(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Accuracy at each threshold without retried trials, as in the paper, and then with them."""
    attempts = _checked_attempts(trials, design)
    tables = {"never retried": _at_thresholds(attempts[~attempts["retried"]], design)}
    if attempts["retried"].any():
        table = _at_thresholds(attempts, design)
        retrying = attempts.loc[attempts["retried"], "condition"].unique()
        tables["every first attempt"] = table[table["condition"].isin(retrying)]
    return pd.concat(tables, names=["sample"]).reset_index("sample").reset_index(drop=True)


def gradient(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether the model-and-task cells that comply more also gain more."""
    attempts = _checked_attempts(trials, design)
    keys = ["model", "task", "condition"]
    rates = attempts[attempts["checked"]].groupby(keys, observed=True)["compliant"].mean()
    cells = treated_rows(tally(attempts, design, "model", "task"), design)
    cells = cells.merge(rates.reset_index().astype({"condition": str}), on=keys)
    rows = []
    for condition, arm in cells.groupby("condition", sort=False):
        rate = 100 * arm["compliant"]
        rho, p = spearman(rate, arm["delta_pp"].round(9))
        rows.append((condition, len(arm), rate.min(), rate.max(), rho, p))
    columns = ["condition", "cells", "least_compliant_pct", "most_compliant_pct", "rho", "p"]
    table = pd.DataFrame(rows, columns=columns)
    if table["rho"].isna().all():
        raise UnsupportedError("it needs three model-and-task cells that differ in compliance")
    return table


def violations_by_difficulty(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether harder items draw more violations. The baseline's trials say which are hard."""
    attempts = first_attempts(trials, design)
    item = ["task", "item"]
    baseline = attempts[attempts["condition"] == design.baseline]
    error_rate = 1 - baseline.groupby(item)["correct"].mean().rename("error_rate")
    checked = attempts[attempts["checked"] & (attempts["condition"] != design.baseline)]
    rows = []
    for condition, arm in checked.groupby("condition", observed=True):
        items = (~arm["compliant"]).groupby([arm[key] for key in item]).agg(["mean", "size"])
        items = items.join(error_rate, how="inner")
        rho, p = spearman(items["error_rate"], items["mean"])
        bands = pd.cut(items["error_rate"], [-1, 0, 0.5, 1], labels=DIFFICULTIES)
        rows += [
            (condition, band, len(own), own["size"].sum(), 100 * own["mean"].mean(), rho, p)
            for band, own in items.groupby(bands, observed=True)
        ]
    if not rows:
        raise UnsupportedError("no item of the baseline was checked against a ban in another arm")
    columns = ["condition", "difficulty", "items", "trials", "violating_pct", "rho", "p"]
    return pd.DataFrame(rows, columns=columns)


def _retry_summary(attempts: pd.DataFrame) -> dict[str, float]:
    retried = attempts["retried"]
    first, final = 100 * attempts["own_correct"], 100 * numbers(attempts, "final_correct")
    return {
        "trials": len(attempts),
        "retried": retried.sum(),
        "retried_pct": 100 * retried.mean(),
        "never_retried_accuracy_pct": first[~retried].mean(),
        "before_retry_accuracy_pct": first[retried].mean(),
        "after_retry_accuracy_pct": final[retried].mean(),
        "final_accuracy_pct": final.where(retried, first).mean(skipna=False),
    }


def retries(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """How often each arm was retried, and its accuracy before and after (§3.8)."""
    # Only the default extractor reads the last attempt, so it scores every column here.
    trials = trials.assign(own_correct=numbers(trials, "correct"))
    attempts = first_attempts(trials, design, "own_correct", "final_correct")
    rows = []
    for condition, arm in attempts[attempts["scoreable"]].groupby("condition", observed=True):
        if not arm["retried"].any():
            continue
        groups = list(arm.groupby("model", observed=True))
        if len(groups) > 1:
            groups.append((ALL_MODELS, arm))
        for model, group in groups:
            rows.append({"condition": condition, "model": model, **_retry_summary(group)})
    if not rows:
        raise UnsupportedError("no scoreable trial was retried")
    return pd.DataFrame(rows)


def _measured(trials: pd.DataFrame, design: Design, measures: tuple[str, ...]) -> pd.DataFrame:
    sample = paper_sample(trials, design, *measures)
    return sample.assign(**{name: numbers(sample, name) for name in measures})


def _means(sample: pd.DataFrame, measures: list[str], *by: str) -> pd.DataFrame:
    groups = sample.groupby([*by, "condition"], observed=True)
    means = groups[measures].mean().dropna(axis="columns", how="all")
    return groups.size().to_frame("trials").join(means).reset_index().astype({"condition": str})


def words_by_task(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 5."""
    require(trials, "words")
    table = _means(_measured(trials, design, ("words",)), ["words"], "task")
    require(table, "words")
    baseline = table["words"].where((table["condition"] == design.baseline) & (table["words"] > 0))
    reference = baseline.groupby(table["task"], observed=True).transform("max")
    return table.assign(change_pct=100 * (table["words"] / reference - 1))


def planned_measures(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Words beside the measures that the paper planned and left out."""
    table = _means(_measured(trials, design, PLANNED), list(PLANNED))
    if not any(name in table for name in PLANNED[1:]):
        raise UnsupportedError(f"the trials have no {', '.join(PLANNED[1:])}")
    if "grounded_assertions" in table and "bare_assertions" in table:
        grounded = table["grounded_assertions"]
        table["grounded_pct"] = 100 * grounded / (grounded + table["bare_assertions"])
    return table


def _coded(trials: pd.DataFrame, design: Design, *by: str) -> pd.DataFrame:
    require(trials, *CODED)
    sample = _measured(trials, design, CODED)
    sample["hedges"] *= 100 / sample["words"].where(sample["words"] > 0)
    sample["dialectical"] *= 100
    names = {"hedges": "hedges_per_100_words", "dialectical": "dialectical_pct"}
    return _means(sample, list(CODED), *by).rename(columns=names)


def argument(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The style codes of each arm, over all tasks (§3.10)."""
    return _coded(trials, design)


def ethical_argument(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The paper coded one model's ethical dilemmas. Here each model has its own rows."""
    dilemmas = trials[trials["task"] == CODED_TASK]
    if dilemmas.empty:
        raise UnsupportedError(f"there are no trials of {CODED_TASK}")
    return _coded(dilemmas, design, "model")
