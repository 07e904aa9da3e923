import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from tests.support.trials import simulate_outcomes
from wordtrial.analysis import compare
from wordtrial.errors import InputError


@pytest.fixture(scope="module")
def trials():
    effects = {"gain": 8, "loss": -8, "null": 0}
    return simulate_outcomes(conditions=["control"], effects_pp=effects, models=6, items=250)


def test_planted_effects_get_their_verdicts(trials):
    table = compare(trials).set_index("condition")
    assert table["verdict"].to_dict() == {"gain": "helps", "loss": "hurts", "null": "no effect"}
    assert list(table["effect_pp"]) == pytest.approx([8, -8, 0], abs=1.5)
    assert list(table["p_adjusted"]) == pytest.approx(multipletests(table["p"], method="holm")[1])
    assert table["items_needed"].isna().all()
    assert set(table["trials"]) == {2 * 6 * 500 * 4}


def test_no_effect_needs_the_interval_inside_the_margin(trials):
    row = compare(trials, margin_pp=0.5).set_index("condition").loc["null"]
    assert row["verdict"] == "inconclusive"
    assert row["items_needed"] > row["items"]


def test_a_study_of_the_size_needed_settles_the_hardest_case():
    world = {"effects_pp": {"neutral_ban": 1.5}, "tasks": 1, "models": 2}
    needed = int(compare(simulate_outcomes(items=150, **world))["items_needed"][0])
    row = compare(simulate_outcomes(items=needed, seed=1, **world)).iloc[0]
    assert row["high_pp"] - row["low_pp"] == pytest.approx(3, rel=0.15)


def test_groups_are_corrected_as_one_exploratory_family(trials):
    table = compare(trials, by="task")
    alone = compare(trials[trials["task"] == "task-2"])
    assert list(table["effect_pp"][3:]) == list(alone["effect_pp"])
    assert list(table["p_adjusted"]) == pytest.approx(multipletests(table["p"], method="fdr_bh")[1])


def test_any_arm_can_be_the_baseline(trials):
    table = compare(trials, baseline="loss").set_index("condition")
    assert table.loc["gain", "effect_pp"] == pytest.approx(16, abs=1.5)


def test_validation_trials_stay_out():
    main = simulate_outcomes().assign(stage="main")
    selected = main[main["condition"] == "neutral_ban"].assign(stage="validation", correct=0.0)
    pd.testing.assert_frame_equal(compare(pd.concat([main, selected])), compare(main))


def test_two_rewrites_are_compared_within_translator():
    arms = simulate_outcomes(conditions=["anglish", "paraphrase"], items=5, trials=1)
    good = arms.assign(translator="good", correct=1.0)
    poor = arms.assign(translator="poor", correct=0.0)
    failed = (poor["condition"] == "anglish") & (poor["task"] == "task-1")
    trials = pd.concat([good, poor[~failed]])
    row = compare(trials, baseline="paraphrase").iloc[0]
    assert row[["effect_pp", "accuracy_pct", "trials"]].tolist() == [0, 75, 90]
    assert compare(trials, baseline="paraphrase", by="model")["effect_pp"].eq(0).all()


def test_joined_tables_do_not_pair_different_items_under_one_id():
    trials = simulate_outcomes(tasks=1, items=5).assign(item_hash="first")
    edited = (trials["condition"] == "neutral_ban") & (trials["item"] == "task-1-000")
    joined = pd.concat([trials[~edited], trials[edited].assign(item_hash="second")])
    with pytest.warns(UserWarning, match="different content"):
        assert compare(joined)["items"][0] == 4


def test_one_item_is_inconclusive_and_has_no_interval():
    row = compare(simulate_outcomes(tasks=1, items=1)).iloc[0]
    assert row["verdict"] == "inconclusive"
    assert row[["low_pp", "high_pp", "p", "p_adjusted"]].isna().all()


def test_all_answers_right_keeps_an_open_interval():
    row = compare(simulate_outcomes(models=1, tasks=1, items=15).assign(correct=True)).iloc[0]
    assert row["verdict"] == "inconclusive"
    assert row["low_pp"] < -10 < 10 < row["high_pp"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t[t["condition"] == "control"], {}, "only one arm"),
        (lambda t: t.replace("control", "plain"), {}, "no baseline 'control'"),
        (lambda t: t.assign(item=t["item"] + t["condition"]), {}, "none can be paired"),
        (lambda t: t.assign(correct=t["correct"].where(t.index > 0)), {}, "blank in 1"),
        (lambda t: t.assign(correct=t["correct"] * 100), {}, "from 0 to 1"),
        (lambda t: t.drop(columns="item"), {}, "no column 'item'"),
        (lambda t: t, {"baseline": "contrl"}, "Did you mean 'control'"),
        (lambda t: t, {"by": "modle"}, "Did you mean 'model'"),
        (lambda t: t, {"margin_pp": 0}, "above 0"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        compare(change(simulate_outcomes(items=4)), **options)
