"""The trials that the vocabulary-ban paper analyses (§2.5), and what its filters leave out."""

import numpy as np
import pandas as pd

from wordtrial.analysis.arms import rewritten_arms
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.paired import REPEATS
from wordtrial.analysis.layout.tables import natural
from wordtrial.records import CONTROL

PAPER_ARMS = ("e_prime", "no_have", "elaborated", "neutral_ban")  # in the order of its tables


def numbers(trials: pd.DataFrame, column: str) -> pd.Series:
    """A column as floats, all missing where the table lacks it."""
    if column not in trials:
        return pd.Series(np.nan, index=trials.index)
    return pd.to_numeric(trials[column], errors="coerce").astype(float)


def _has_value(trials: pd.DataFrame, column: str) -> pd.Series:
    return trials[column].notna() if column in trials else pd.Series(False, index=trials.index)


def _arm_order(trials: pd.DataFrame, design: Design) -> list[str]:
    # These tables are unpaired, so an arm that lost items to rejected rewrites would bias them.
    arms = set(trials["condition"].unique()) - rewritten_arms(trials, design)
    if design.baseline not in arms:
        raise UnsupportedError("there is no baseline that leaves the input as it is")
    if len(arms) < 2:
        raise UnsupportedError("there is no treatment arm that leaves the input as it is")
    ordered = sorted(arms, key=natural)
    papers = [arm for name in PAPER_ARMS for arm in ordered if design.arm(arm).builtin == name]
    return list(dict.fromkeys([design.baseline, *papers, *ordered]))


def _by_protocol(trials: pd.DataFrame, column: str) -> pd.Series:
    """A count by the paper's checker under its protocol, and by ours otherwise."""
    ours = numbers(trials, column)
    if "protocol" not in trials:
        return ours
    under_paper = trials["protocol"].isin(["paper"])
    return numbers(trials, f"paper_{column}").where(under_paper).fillna(ours)


def _answered(trials: pd.DataFrame) -> pd.Series:
    return numbers(trials, "answered").ne(0)


def first_attempts(trials: pd.DataFrame, design: Design, *carry: str) -> pd.DataFrame:
    """Every trial's first attempt as the paper would score it, with the facts it filters on.

    `condition` is ordered as the tables are. `carry` names further columns to keep.
    """
    order = _arm_order(trials, design)
    paper_correct = numbers(trials, "paper_correct")
    violations = _by_protocol(trials, "violations").fillna(1 - numbers(trials, "compliant"))
    violations = violations.mask(trials["condition"].isin([CONTROL]))
    unclean = _by_protocol(trials, "violating_sentences") / numbers(trials, "sentences")
    compliant = ~violations.gt(0)

    attempts = trials[[*REPEATS, *(name for name in carry if name in trials)]].assign(
        correct=paper_correct.fillna(numbers(trials, "correct")),
        scoreable=_has_value(trials, "paper_answer").where(
            paper_correct.notna(), _answered(trials)
        ),
        retried=numbers(trials, "retries").gt(0),
        checked=violations.notna(),
        compliant=compliant,
        unclean_share=unclean.mask(compliant, 0.0),
    )
    attempts = attempts[attempts["condition"].isin(order) & attempts["correct"].notna()]
    return attempts.assign(condition=pd.Categorical(attempts["condition"].astype(str), order))


def _in_sample(attempts: pd.DataFrame) -> pd.Series:
    return attempts["scoreable"] & ~attempts["retried"] & attempts["compliant"]


def paper_sample(trials: pd.DataFrame, design: Design, *carry: str) -> pd.DataFrame:
    """The trials that are scoreable, were never retried and broke no ban."""
    attempts = first_attempts(trials, design, *carry)
    sample = attempts[_in_sample(attempts)]
    remaining = set(sample["condition"].unique())
    if design.baseline not in remaining:
        raise UnsupportedError("the paper's filters leave no trial of the baseline")
    if len(remaining) < 2:
        raise UnsupportedError("the paper's filters leave no trial of any treatment")
    return sample


def tally(sample: pd.DataFrame, design: Design, *by: str) -> pd.DataFrame:
    """Trials, accuracy and the difference from the baseline, per arm within the groups `by`."""
    cells = sample.groupby([*by, "condition"], observed=True)["correct"]
    table = cells.agg(trials="size", correct="sum").reset_index()
    table["accuracy_pct"] = 100 * table["correct"] / table["trials"]
    baseline = table["accuracy_pct"].where(table["condition"] == design.baseline)
    if by:
        reference = baseline.groupby([table[key] for key in by], observed=True).transform("max")
        table["delta_pp"] = table["accuracy_pct"] - reference
    else:
        table["delta_pp"] = table["accuracy_pct"] - baseline.max()
    return table.astype({"condition": str})


def treated_rows(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The rows of a tally that have a difference from the baseline."""
    return table[(table["condition"] != design.baseline) & table["delta_pp"].notna()]


def flow(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """How many trials of each arm each filter removes, in the paper's order."""
    attempts = first_attempts(trials, design)
    scoreable, retried, kept = attempts["scoreable"], attempts["retried"], _in_sample(attempts)
    steps = pd.DataFrame(
        {
            "trials": 1,
            "unscoreable": ~scoreable,
            "retried": scoreable & retried,
            "noncompliant": scoreable & ~retried & ~attempts["compliant"],
            "kept": kept,
        }
    )
    table = steps.groupby(attempts["condition"], observed=True).sum()
    table["kept_pct"] = 100 * table["kept"] / table["trials"]
    return table.reset_index().astype({"condition": str})
