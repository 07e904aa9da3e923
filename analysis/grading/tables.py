"""The report's tables on replies that were checked, or graded by a model."""

import json
from math import nan
from typing import Any

import pandas as pd

from wordtrial.analysis.design import Analysis, Design, UnsupportedError, has
from wordtrial.analysis.effects.comparison import Comparison, against_baseline, comparisons
from wordtrial.analysis.effects.effects import effects_by
from wordtrial.analysis.effects.interval import Estimate
from wordtrial.analysis.grading.length import at_equal_length
from wordtrial.analysis.grading.people import agreement, corrected
from wordtrial.analysis.layout.tables import first_rows, natural, only
from wordtrial.records import CHECK_PREFIX, UNGRADED

MOST_CHECKS = 100  # those on the most trials
FAILURES_SHOWN = 15  # for each arm. The CSV file has them all

MOST_CRITERIA = 100


def _check_columns(trials: pd.DataFrame) -> list[str]:
    return [name for name in trials.columns if name.startswith(CHECK_PREFIX)]


def effects_by_check(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's effect on each named score, over the items that have it."""
    columns = _check_columns(trials)
    counts = trials[columns].count().nlargest(MOST_CHECKS)
    # People's labels are about the whole reply, so they cannot correct one check.
    rest = trials.drop(columns=[*columns, "human_score"], errors="ignore")
    parts = [
        rest.assign(check=name.removeprefix(CHECK_PREFIX), correct=trials[name])[
            trials[name].notna()
        ]
        for name in counts.index[counts > 0]
    ]
    if not parts:
        raise UnsupportedError("no reply has a check's score")
    table = effects_by(pd.concat(parts, ignore_index=True), design, ["check"])
    return table.sort_values(["condition", "effect_pp"], ignore_index=True)


def failed_checks(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each item that failed under an arm, with its commonest reason. The worst changes lead."""
    if not has(trials, "failed_check"):
        raise UnsupportedError("no reply failed a check")
    item = ["model", "task", "item"]
    table = trials.groupby(["condition", *item], as_index=False).agg(
        failed=("failed_check", "count"), trials=("failed_check", "size")
    )
    baseline = table[table["condition"] == design.baseline].set_index(item)[["failed", "trials"]]
    table = table.join(baseline.add_prefix("baseline_"), on=item)
    reasons = trials[["condition", *item, "failed_check"]].value_counts().reset_index()
    commonest = reasons.drop_duplicates(["condition", *item]).drop(columns="count")
    table = table.merge(commonest.rename(columns={"failed_check": "why"}))
    change = table["failed"] / table["trials"] - table["baseline_failed"] / table["baseline_trials"]
    order = table.assign(is_baseline=table["condition"] == design.baseline, change=-change)
    order = order.sort_values(["is_baseline", "condition", "change"], kind="stable")
    return table.loc[order.index].reset_index(drop=True)


CHECK_ANALYSES = (
    Analysis(
        "effects_by_check",
        effects_by_check,
        "Effects by check",
        "The mean score of each check, over the items that have it. Exploratory: p is adjusted "
        "over all cells by Benjamini and Hochberg's method.",
        layout=only(
            *("condition", "check", "verdict", "accuracy_pct", "reference_pct"),
            *("effect_pp", "low_pp", "high_pp", "items"),
        ),
    ),
    Analysis(
        "failed_checks",
        failed_checks,
        "Why replies failed",
        "The items on which a reply failed, with the commonest reason. Those that got worse than "
        "under the baseline come first.",
        layout=first_rows(
            FAILURES_SHOWN,
            "condition",
            only("condition", "item", "failed", "trials", "baseline_failed", "why"),
        ),
    ),
)


def _graded(trials: pd.DataFrame) -> pd.DataFrame:
    if not has(trials, "grade"):
        raise UnsupportedError("no reply was graded by a model")
    return trials[trials["grade"].notna()]


def effects_by_criterion(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's effect on each criterion that several items share."""
    if not has(_graded(trials), "criterion_scores"):
        raise UnsupportedError("no reply was graded by a rubric")
    rows = trials[trials["criterion_scores"].notna()].drop(columns="human_score", errors="ignore")
    scores = rows["criterion_scores"].map(lambda text: list(json.loads(text).items()))
    rows = rows.assign(criterion=scores).explode("criterion", ignore_index=True)
    rows = rows.assign(correct=rows["criterion"].str[1].astype("float64"))
    rows = rows.assign(criterion=rows["criterion"].str[0])
    items = rows.drop_duplicates(["criterion", "task", "item"])["criterion"].value_counts()
    shared = items[items > 1].head(MOST_CRITERIA).index
    if shared.empty:
        raise UnsupportedError("no two items share a criterion")
    return effects_by(rows[rows["criterion"].isin(shared)], design, ["criterion"])


def grader_checks(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm, how many replies were graded, and how far the labels agree."""
    graded = _graded(trials)
    graded = graded.assign(
        **{n: nan for n in ("orders_disagree", "human_score") if n not in graded}
    )
    arms = {*graded["condition"].unique(), *(arm for arm, _ in design.grades)}
    rows = []
    for arm in sorted(arms, key=lambda name: (name != design.baseline, natural(name))):
        own = graded[graded["condition"] == arm]
        rows.append(
            {
                "condition": arm,
                "grader": ", ".join(own["grader"].dropna().unique()),
                "graded": len(own),
                "ungraded": sum(design.grades[arm, state] for state in UNGRADED),
                "unreadable": design.grades[arm, "unreadable"] + design.grades[arm, "given_up"],
                "failed": design.grades[arm, "failed"],
                "orders_disagree_pct": 100 * own["orders_disagree"].mean(),
                "labels": own["human_score"].count(),
                "agreement_pct": 100 * agreement(own),
            }
        )
    return pd.DataFrame(rows)


def _row(comparison: Comparison, reading: Estimate) -> dict[str, Any]:
    return {
        "condition": comparison.condition,
        "effect_pp": 100 * reading.value,
        "low_pp": 100 * reading.low,
        "high_pp": 100 * reading.high,
        "as_graded_pp": 100 * comparison.effect.value,
    }


def effects_at_equal_length(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each effect with the difference in the replies' length weighted away."""
    graded = _graded(trials)
    family = comparisons(graded, against_baseline(graded, design))
    return pd.DataFrame(_row(one, at_equal_length(one)) for one in family)


def corrected_effects(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each effect as the labels correct it."""
    _graded(trials)
    rows = [
        _row(one, found.effect)
        for one in comparisons(trials, against_baseline(trials, design))
        if (found := corrected(one))
    ]
    if not rows:
        raise UnsupportedError("it needs people's labels in both arms: see `wordtrial label`")
    return pd.DataFrame(rows)


ANALYSES = (
    Analysis(
        "effects_by_criterion",
        effects_by_criterion,
        "Effects by criterion",
        "Each criterion is judged by itself, and a reply's score is their mean. Exploratory: p is "
        "adjusted over all cells by Benjamini and Hochberg's method.",
        layout=only(
            "condition", "criterion", "verdict", "effect_pp", "low_pp", "high_pp", "caveats"
        ),
    ),
    Analysis(
        "grader_checks",
        grader_checks,
        "Checks on the grader",
        "A model scored these replies, and an arm's score is their mean. In pairs, an effect is "
        "wins less losses, and orders that disagree are a tie. Ungraded replies are left out. "
        "Agreement is with the labels from `wordtrial label`, and a near miss such as a tie for a "
        "win counts half. Without labels, nobody has checked the grader.",
    ),
    Analysis(
        "effects_at_equal_length",
        effects_at_equal_length,
        "Effects at equal length",
        "Items on which the arm wrote more count as much as those on which it wrote as much less. "
        "If it is always the longer or the shorter, wording and length cannot be told apart.",
    ),
    Analysis(
        "corrected_effects",
        corrected_effects,
        "Effects corrected by labels",
        "The grader's effect, less its errors on a labelled random sample of each arm, by "
        "prediction-powered inference (Angelopoulos et al., 2023), with a 95% interval.",
    ),
)
