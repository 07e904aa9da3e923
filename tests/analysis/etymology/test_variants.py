"""The validation stage: the paper's tables on known variants, and the controls for selection."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.analysis.etymology.studies import TRANSLATIONS, covers, finds, grid, table, validated
from wordtrial.analysis.design import UnsupportedError

POOLED = "all translations"


def scripted(targets):
    """Ten models, of which five get each original right. A target lists the right per variant."""
    cells = grid([], models=10, items=len(targets)).assign(rank=lambda t: t["model"].str[-1])
    parts = [cells.assign(correct=cells["rank"].astype(int) < 5)]
    for number, (arm, selection, counts) in enumerate(targets):
        own = cells[cells["number"] == number].assign(condition=arm, translator="writer")
        for variant, count in enumerate(counts):
            stage = {"stage": "validation", "selection": selection} if variant else {}
            right = own["rank"].astype(int) < count
            parts.append(own.assign(variant=variant, correct=right, **stage))
    trials = pd.concat(parts, ignore_index=True)
    return trials.assign(source_pronouns=(trials["number"] ** 2).where(trials["translator"] != ""))


TARGETS = [
    ("anglish_minimal", "hurt", [2, 2, 2, 2]),
    ("anglish_minimal", "hurt,split_hurt", [4, 4, 4, 5]),  # a tie, and an SD of exactly 0.05
    ("anglish_minimal", "helped", [7, 7, 7, 7]),
    ("classical_v2", "hurt,random", [1, 3, 6, 2]),
    ("classical_v2", "helped", [9, 4, 8, 9]),
    ("classical_v2", "helped", [8, 6, 7, 8]),
    ("classical_v2", "hurt", [1, 1, 1]),  # a variant was rejected
    ("classical_v2", "split_hurt", [0, 9, 0, 9]),  # not one of the paper's targets
    ("paraphrase", "hurt", [1, 9, 1, 9]),  # not one of its arms
]


@pytest.fixture(scope="module")
def known():
    return scripted(TARGETS)


def test_consistency(known):
    result = table("etymology_consistency", known, "targets")
    counts = result[["n", "consistent", "flipped", "incomplete"]].to_numpy().tolist()
    assert counts == [[3, 1, 1, 1], [3, 2, 1, 0], [6, 3, 2, 1]]


def test_an_item_chosen_in_two_arms_is_no_more_evidence(known):
    one = known[known["condition"].isin(["control", "classical_v2"])]
    two = pd.concat([one, one[one["condition"] != "control"].assign(condition="anglish")])
    once, twice = (table("etymology_consistency", trials) for trials in (one, two))
    assert twice["n"].tolist() == (2 * once["n"]).tolist()
    assert twice["flipped_high_pct"].tolist() == pytest.approx(once["flipped_high_pct"].tolist())


def test_fragility_and_its_tests(known):
    minimal, full = (
        [np.std(counts, ddof=1) / 10 for *_, counts in part] for part in (TARGETS[:3], TARGETS[3:6])
    )
    by_arm = table("etymology_fragility", known, "condition")
    assert by_arm["mean_sd"].tolist()[:2] == pytest.approx([np.mean(minimal), np.mean(full)])
    counts = by_arm[["n", "fragile", "robust", "incomplete"]].to_numpy().tolist()
    assert counts == [[3, 0, 2, 0], [3, 2, 0, 1], [1, 1, 0, 0]]
    tests = table("etymology_fragility_tests", known, "test")
    expected = stats.ttest_ind(minimal, full)
    assert tests.loc["one-way ANOVA", "f"] == pytest.approx(expected.statistic**2)
    assert tests.loc["minimal − full", ["t", "p"]].tolist() == pytest.approx(list(expected))


def test_predictors(known):
    pronouns = table("etymology_predictors", known, "feature").loc["pronouns"]
    expected = stats.ttest_ind([9, 16], [0, 4])
    assert pronouns[["t", "p"]].tolist() == pytest.approx(list(expected))
    assert pronouns["d"] == pytest.approx(10.5 / np.sqrt((24.5 + 8) / 2))


def test_a_lost_trial_is_not_fragility(known):
    lost = (known["number"] == 0) & (known["variant"] == 2) & (known["model"] < "model-2")
    by_arm = table("etymology_fragility", known[~lost], "condition")
    assert by_arm.loc["anglish_minimal", "robust"] == 2


def test_without_a_validation_stage_the_reason_says_so(known):
    with pytest.raises(UnsupportedError, match="no validation stage"):
        table("selection_controls", known[known["stage"] == "main"])


def controls(trials):
    return table("selection_controls", trials, "condition", "targets").loc[POOLED]


def test_under_no_effect_the_papers_selection_shows_a_loss_and_the_controls_do_not():
    trials = validated(TRANSLATIONS, targets=20, random=40)
    result = controls(trials)
    assert result.loc["hurt", "high_pp"] < -5
    assert result.loc["helped", "low_pp"] > 5
    assert result.loc[["hurt", "helped"], "p"].isna().all()
    unbiased = result[~result["biased"]]
    assert len(unbiased) == 4
    assert all(covers(row, 0) for _, row in unbiased.iterrows())
    assert result.loc["split_hurt", "models"] == 4

    papers = table("etymology_consistency", trials, "targets").loc["hurt"]
    ours = table("consistency_controls", trials, "targets", "direction")
    for name in ("random", "split_hurt"):
        assert ours.loc[(name, "hurt"), "consistent_high_pct"] < papers["consistent_low_pct"]


def test_the_controls_find_a_general_loss_and_no_difference_between_items():
    trials = validated(TRANSLATIONS[:2], lambda t: -0.25 * (t["translator"] != ""), random=40)
    result = controls(trials)
    assert finds(result.loc["random"], -25)
    assert covers(result.loc["split_hurt − split_helped"], 0)
    random = table("consistency_controls", trials, "targets", "direction").loc["random"]
    assert random.loc["hurt", "consistent_low_pct"] > random.loc["helped", "consistent_high_pct"]


def test_split_targets_find_items_that_really_lose():
    def effect(trials):
        return -0.6 * ((trials["translator"] != "") & (trials["number"] % 5 == 0))

    result = controls(validated(TRANSLATIONS[:2], effect, targets=20))
    assert result.loc["split_hurt", "high_pp"] < 0
    assert result.loc["split_hurt − split_helped", "high_pp"] < 0


def test_fragility_counts_only_above_the_paraphrases():
    def effect(trials):
        return 0.3 * (-1.0) ** trials["variant"] * (trials["condition"] == "classical_v2")

    trials = validated(["anglish", "classical_v2", "paraphrase"], effect, random=40)
    result = table("fragility_floor", trials, "condition")
    assert result.loc["anglish", "fragility_pp"] > 10  # chance alone
    assert covers(result.loc["anglish"], 0)
    assert result.loc["classical_v2", "low_pp"] > 10
