"""The paper's tests: Fisher's (§2.7), its design contrasts, and a logistic GEE (§5)."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.genmod.cov_struct import Exchangeable
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.stats.proportion import proportion_effectsize

from wordtrial.analysis.arms import control_arm
from wordtrial.analysis.design import Design, UnsupportedError, require_binary
from wordtrial.analysis.effects.interval import ALPHA
from wordtrial.analysis.effects.paired import adjusted
from wordtrial.analysis.papers.ban_paper.sample import paper_sample, tally, treated_rows

POWER = 0.8
RESAMPLES = 10_000
SEED = 42
H_BANDS = ((0.2, "negligible"), (0.5, "small"), (0.8, "medium"), (np.inf, "large"))

Count = tuple[int, int]  # right answers, trials
MIN_ITEMS = 5  # the robust standard error is estimated from the spread between items
MIN_STANDARD_ERROR = 1e-6  # below it, the arms agree on every item and z is rounding noise
ESTIMATES = ["log_odds", "se", "z", "p"]


def _bootstrap_interval(a: Count, b: Count) -> tuple[float, float]:
    # The right answers in a resample of 0/1 outcomes are binomial, so no trial need be drawn.
    random = np.random.default_rng(SEED)
    first, second = (random.binomial(n, right / n, RESAMPLES) / n for right, n in (a, b))
    low, high = np.percentile(100 * (second - first), [50 * ALPHA, 100 - 50 * ALPHA])
    return float(low), float(high)


def _test(a: Count, b: Count) -> dict[str, float | str]:
    """B against a, with every trial taken as independent."""
    (right_a, trials_a), (right_b, trials_b) = a, b
    h = float(proportion_effectsize(right_b / trials_b, right_a / trials_a))
    low, high = _bootstrap_interval(a, b)
    outcomes = [[right_a, trials_a - right_a], [right_b, trials_b - right_b]]
    return {
        "trials_a": trials_a,
        "trials_b": trials_b,
        "delta_pp": 100 * (right_b / trials_b - right_a / trials_a),
        "low_pp": low,
        "high_pp": high,
        "h": h,
        "band": next(band for limit, band in H_BANDS if abs(h) < limit),
        "p": float(stats.fisher_exact(outcomes).pvalue),
    }


def _binary_tally(trials: pd.DataFrame, design: Design, *by: str) -> pd.DataFrame:
    sample = paper_sample(trials, design)
    require_binary(sample)
    return tally(sample, design, *by)


def _counts(table: pd.DataFrame) -> dict[str, Count]:
    rows = zip(table["condition"], table["correct"], table["trials"], strict=True)
    return {condition: (int(right), int(n)) for condition, right, n in rows}


def pairwise(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Two-sided Fisher tests for every pair of arms within each task, as one BH family."""
    rows = []
    for task, cells in _binary_tally(trials, design, "task").groupby("task", observed=True):
        counts = _counts(cells)
        for a, b in combinations(counts, 2):
            rows.append({"task": task, "a": a, "b": b, **_test(counts[a], counts[b])})
    if not rows:
        raise UnsupportedError("no task has trials of two arms")
    table = pd.DataFrame(rows)
    table["q"] = adjusted(table["p"], "fdr_bh")
    table["significant"] = table["q"] < ALPHA
    return table


def design_contrasts(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The contrasts of §1.3 whose arms were run, pooled over tasks and models."""
    counts = _counts(_binary_tally(trials, design))
    untreated = control_arm(trials, design)
    control = [untreated] if untreated else []

    def named(*builtins: str) -> list[str]:
        arms = {design.arm(arm).builtin: arm for arm in counts}
        return [arms[name] for name in builtins] if arms.keys() >= set(builtins) else []

    contrasts = {
        "constraint presence": (control, [arm for arm in counts if arm != untreated]),
        "prompt complexity": (control, named("elaborated")),
        "monitoring load": (control, named("neutral_ban")),
        "semantic content": (named("no_have"), named("e_prime")),
        "inference relevance": (named("neutral_ban"), named("e_prime", "no_have")),
    }

    def total(arms: list[str]) -> Count:
        return sum(counts[arm][0] for arm in arms), sum(counts[arm][1] for arm in arms)

    rows = [
        {"contrast": name, "a": ", ".join(a), "b": ", ".join(b), **_test(total(a), total(b))}
        for name, (a, b) in contrasts.items()
        if a and b
    ]
    if not rows:
        raise UnsupportedError("it needs the control, or both e_prime and no_have")
    return pd.DataFrame(rows)


def power(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The smallest gain and loss that each test against the baseline would find 80% of the time."""
    cells = _binary_tally(trials, design, "task")
    baseline = cells[cells["condition"] == design.baseline]
    table = treated_rows(cells, design).merge(baseline, on="task", suffixes=("", "_baseline"))
    if table.empty:
        raise UnsupportedError("no task has trials of both the baseline and a treatment")
    z = stats.norm.ppf(1 - ALPHA / 2) + stats.norm.ppf(POWER)
    h = z * np.sqrt(1 / table["trials"] + 1 / table["trials_baseline"])
    start = table["accuracy_pct_baseline"]
    angle = 2 * np.arcsin(np.sqrt(start / 100))  # Cohen's h is a difference of these

    def change_to(end: pd.Series) -> pd.Series:
        reached: pd.Series = 100 * np.sin(end / 2) ** 2
        return (reached - start).where(end.between(0, np.pi))

    return table[["task", "condition", "trials"]].assign(
        baseline_trials=table["trials_baseline"],
        baseline_pct=start,
        h=h,
        detectable_gain_pp=change_to(angle + h),
        detectable_loss_pp=change_to(angle - h),
    )


def _estimate(sample: pd.DataFrame, arms: list[str]) -> pd.DataFrame:
    """Each arm's log odds ratio against the sample's one other arm. Empty if the fit fails."""
    indicators = [(sample["condition"] == arm).to_numpy(float) for arm in arms]
    predictors = np.column_stack([np.ones(len(sample)), *indicators])
    items = sample.groupby(["task", "item"], observed=True).ngroup().to_numpy()
    outcome = sample["correct"].to_numpy()
    # At the arms' own log odds, the fit starts next to its solution.
    accuracy = sample.groupby("condition", observed=True)["correct"].mean().to_numpy()
    start = np.log(accuracy / (1 - accuracy))
    start[1:] -= start[0]

    with warnings.catch_warnings(action="ignore"):  # a failed fit is reported in the table
        model = GEE(outcome, predictors, items, family=Binomial(), cov_struct=Exchangeable())
        try:
            fit = model.fit(start_params=start)
        except (ValueError, ZeroDivisionError):  # singular, as when all arms agree on every item
            fit = None
        if fit is None or not fit.converged:
            return pd.DataFrame(columns=ESTIMATES, dtype=float)
        values = np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues])
    table = pd.DataFrame(values[1:], index=arms, columns=ESTIMATES)
    return table[table["se"] > MIN_STANDARD_ERROR]


def _fit(sample: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row per treatment, with a note in place of an estimate that does not exist."""
    outcomes = sample.groupby("condition", observed=True)["correct"].nunique()
    arms = [str(arm) for arm in outcomes.index if arm != design.baseline]
    items = sample.groupby(["task", "item"], observed=True).ngroups
    table = pd.DataFrame({"condition": arms, "items": items}, index=arms)
    varied = [arm for arm in arms if outcomes[arm] == 2]

    estimates = pd.DataFrame(columns=ESTIMATES, dtype=float)
    if items < MIN_ITEMS:
        reasons = dict.fromkeys(arms, f"fewer than {MIN_ITEMS} items")
    elif outcomes.get(design.baseline) != 2:
        reasons = dict.fromkeys(arms, "the baseline lacks right or wrong answers")
    else:
        reasons = dict.fromkeys(arms, "all answers are right, or all are wrong")
        reasons |= dict.fromkeys(varied, "the fit has no stable solution")
        if varied:
            fitted = sample[sample["condition"].isin([design.baseline, *varied])]
            estimates = _estimate(fitted, varied)
    notes = ["" if arm in estimates.index else reasons[arm] for arm in arms]
    return table.join(estimates).assign(note=notes).reset_index(drop=True)


def _supported(table: pd.DataFrame) -> pd.DataFrame:
    if table["z"].isna().all():
        raise UnsupportedError("; ".join(table["note"].unique()))
    return table


def pooled(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The GEE over all tasks."""
    sample = paper_sample(trials, design)
    require_binary(sample)
    return _supported(_fit(sample, design))


def by_task(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The GEE within each task."""
    sample = paper_sample(trials, design)
    require_binary(sample)
    if sample["task"].nunique() < 2:
        raise UnsupportedError("there is one task")
    fits = {task: _fit(rows, design) for task, rows in sample.groupby("task", observed=True)}
    table = pd.concat(fits, names=["task"]).reset_index("task")
    return _supported(table.reset_index(drop=True))
