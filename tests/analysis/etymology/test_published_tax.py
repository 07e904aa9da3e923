"""The paper's published counts, expanded to trials, give the statistics that follow from them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.analysis.etymology.studies import table
from tests.support.plans import plan_record, study_record
from wordtrial.analysis import read_trials

PUBLISHED = Path(__file__).parent / "published"
RECOMPUTED = pd.read_csv(PUBLISHED / "statistics.csv", index_col="statistic")["recomputed"]


def recomputed(name):
    return pytest.approx(json.loads(RECOMPUTED[name]), rel=1e-6)


def expand(name):
    """Only the required columns, with the control spelt `baseline`."""
    counts = pd.read_csv(PUBLISHED / f"{name}_counts.csv")
    trials = counts.loc[counts.index.repeat(counts["n"])]
    position = trials.groupby(level=0).cumcount()
    trials = trials.assign(task=name, item=position.astype(str))
    trials["correct"] = position < trials["correct"]
    return trials.drop(columns="n").sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.fixture(scope="module")
def musr():
    return expand("musr")


def test_model_t_tests(musr):
    tests = table("model_t_tests", musr, "condition")
    for arm in ("anglish_minimal", "classical_minimal", "clarified_baseline"):
        assert tests.loc[arm, "delta_pp"] == recomputed(f"{arm}_delta")
        assert tests.loc[arm, "t"] == recomputed(f"{arm}_t")
        assert tests.loc[arm, "p"] == recomputed(f"{arm}_p")
    for arm in ("anglish_minimal", "classical_minimal"):
        assert tests.loc[arm, "d"] == recomputed(f"{arm}_d")
    assert tests.loc["clarified_baseline", "sd_pp"] == recomputed("clarified_sd")


def test_a_table_read_from_a_file_gives_the_same(musr, tmp_path):
    musr.to_csv(tmp_path / "trials.csv", index=False)
    tests = table("model_t_tests", read_trials(tmp_path / "trials.csv"), "condition")
    assert tests.loc["classical_minimal", "t"] == recomputed("classical_minimal_t")


@pytest.mark.parametrize("prefix", [["model"], ["model", "condition"]])
def test_counts_give_the_same_whatever_ids_they_were_expanded_with(musr, prefix):
    def renamed(trials):
        return trials.assign(item=trials["item"].str.cat(trials[prefix]))

    for name in ("model_t_tests", "etymology_tiers", "etymology_chi_square"):
        pd.testing.assert_frame_equal(
            table(name, renamed(musr)).drop(columns="items", errors="ignore"),
            table(name, musr).drop(columns="items", errors="ignore"),
        )


def test_wilson_intervals(musr):
    intervals = table("wilson_intervals", musr, "condition")
    assert intervals["trials"].sum() == recomputed("n_valid")
    for arm, row in intervals.iterrows():
        assert row["accuracy_pct"] == recomputed(f"pooled_accuracy_{arm}")
        assert [row["low_pct"], row["high_pct"]] == recomputed(f"wilson_{arm}")


def test_pilot():
    pilot = expand("gsm8k")
    assert table("etymology_chi_square", pilot).loc[0, "p"] == recomputed("pilot_chi2_p")
    accuracy = table("etymology_accuracy", pilot, "model", "condition")
    assert accuracy.loc[("llama_3_3_70b", "anglish"), "accuracy_pct"] == pytest.approx(88)
    for arm in ("anglish", "classical"):
        assert accuracy.loc[("mean of models", arm), "delta_pp"] == recomputed(f"pilot_{arm}_delta")


def test_declared_tiers(musr):
    makers = {"grok": "top", "gemini": "mid", "deepseek": "mid"}
    makers |= dict.fromkeys(["claude", "haiku", "llama", "nova"], "lower")
    tiers = {m: makers[m.split("_")[0]] for m in musr["model"].unique() if "mistral" not in m}
    result = table("etymology_tiers", musr, "tier", study=study_record(plan_record(tiers=tiers)))
    assert list(result.index) == ["top", "mid", "no tier", "lower"]
    for tier in ("top", "mid", "lower"):
        assert result.loc[tier, "baseline_pct"] == recomputed(f"tier_{tier}_baseline")
        assert result.loc[tier, "translation_pp"] == recomputed(f"tier_{tier}_drop")
    assert result.loc["top", "clarification_pp"] == pytest.approx(-3)


def test_undeclared_tiers_are_thirds_by_baseline(musr):
    result = table("etymology_tiers", musr, "tier")
    assert result.loc["top", "baseline_pct"] == pytest.approx((74.8 + 73.2 + 68) / 3)
    assert not result["declared"].any()
