import pandas as pd
import pytest

from tests.support.trial_logs import plan_record
from tests.support.trials import arm_record, design_of, simulate_design, simulate_trials
from tests.support.warnings import find_warnings
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.effects import contrast_status
from wordtrial.analysis.effects.tables import ANALYSES
from wordtrial.analysis.loading.columns import ALWAYS_FILLED
from wordtrial.records import StudyRecord

ARMS = ["control", "e_prime", "neutral_ban"]


@pytest.fixture(scope="module")
def trials():
    return simulate_trials(conditions=ARMS, unanswered={"e_prime": 0.2})


def table(name, trials, design=None):
    analysis = next(analysis for analysis in ANALYSES if analysis.name == name)
    return analysis.compute(trials, design or Design()).set_index("condition")


def test_accuracy_shows_the_answer_rate_beside_it(trials):
    row = table("accuracy", trials).loc["e_prime"]
    arm = trials[trials["condition"] == "e_prime"]
    assert row["accuracy_pct"] == pytest.approx(100 * arm["correct"].mean())
    assert row["answered_pct"] == pytest.approx(80, abs=3)
    answered = arm[arm["answered"] == 1]
    assert row["accuracy_answered_pct"] == pytest.approx(100 * answered["correct"].mean())


def test_a_format_effect_is_put_down_to_answering(trials):
    parts = table("decomposition", trials)
    total = parts["from_answering_pp"] + parts["from_answering_right_pp"]
    assert list(total) == pytest.approx(list(table("effects", trials)["effect_pp"]))
    assert parts.loc["e_prime", "from_answering_pp"] == pytest.approx(-0.2 * 75, abs=2)
    assert parts.loc["neutral_ban", "from_answering_pp"] == 0


def test_an_arm_that_never_answers_loses_everything_to_answering():
    row = table("decomposition", simulate_trials(unanswered={"neutral_ban": 1})).iloc[0]
    assert row["from_answering_pp"] == pytest.approx(row["effect_pp"])


def test_pairwise_has_each_pair_once(trials):
    pairs = table("pairwise", trials)
    assert list(pairs["reference"].items()) == [
        ("e_prime", "control"),
        ("neutral_ban", "control"),
        ("neutral_ban", "e_prime"),
    ]
    first, second, between = pairs["effect_pp"]
    assert between == pytest.approx(second - first)


def test_costs_include_retries_and_the_accuracy_after_them(trials):
    retried = trials["condition"] == "e_prime"
    changed = trials.assign(
        retries=retried * 1.0,
        total_output_tokens=100.0 + 150 * retried,
        final_correct=trials["correct"].mask(retried, 1.0),
    )
    costs = table("costs", changed)
    shown = ["output_tokens", "output_tokens_ratio", "retried_pct", "final_accuracy_pct"]
    assert list(costs.loc["e_prime", shown]) == [250, 2.5, 100, 100]
    baseline = costs.loc["control", "final_accuracy_pct"]
    assert costs.loc["e_prime", "final_effect_pp"] == pytest.approx(100 - baseline)


def test_compliance_shows_what_the_baseline_had_to_remove(trials):
    rates = table("compliance", trials, simulate_design(trials))
    baseline = trials[trials["condition"] == "control"]
    assert list(rates.index) == ["e_prime", "neutral_ban"]
    assert list(rates["compliant_pct"]) == pytest.approx([90, 90], abs=3)
    clean = 100 * (baseline["neutral_ban_hits"] == 0).mean()
    assert rates.loc["neutral_ban", "baseline_compliant_pct"] == pytest.approx(clean)


def test_one_of_a_stacks_bans_does_not_stand_for_all_in_the_baseline(trials):
    stacked = trials.replace({"condition": {"e_prime": "e_prime+mine"}})
    known = table("compliance", stacked)["baseline_compliant_pct"].notna()
    assert known.to_dict() == {"e_prime+mine": False, "neutral_ban": True}


def test_hits_are_counted_per_word():
    tallies = ['{"very": 2, "just": 1}', '{"very": 2, "just": 1}', '{"just": 3}', "{}"]
    counted = table("violation_words", pd.DataFrame({"condition": "a", "violation_words": tallies}))
    assert counted.to_numpy().tolist() == [["just", 5, 3, 75], ["very", 4, 2, 50]]


def test_length_is_paired_against_the_baseline(trials):
    shorter = trials.assign(words=200.0 - 50 * (trials["condition"] == "e_prime"))
    assert table("length", shorter)["change_pct"].to_dict() == {"e_prime": -25, "neutral_ban": 0}


def test_the_most_changed_item_comes_first(trials):
    planted = trials["item"] == "task-2-007"
    correct = trials["correct"].mask(planted, (trials["condition"] == "control") * 1.0)
    changes = table("item_changes", trials.assign(correct=correct)).loc["neutral_ban"]
    assert list(changes.iloc[0][["item", "change_pp"]]) == ["task-2-007", -100]
    assert len(changes) == 20


def test_a_rejected_rewrite_drops_its_item_from_both_arms_and_is_not_missing():
    trials = simulate_trials(conditions=["control", "anglish"], tasks=1)
    trials = trials[(trials["condition"] == "control") | (trials["item"] != "task-1-003")]
    design = simulate_design(trials)
    assert list(find_warnings(trials, design)["code"]) == ["missing_cells"]

    record = arm_record("task-1", "anglish", rejected={"task-1-003": "too long"})
    design = design_of(record, *design.records)
    assert find_warnings(trials, design).empty
    assert list(table("rejected_rewrites", trials, design)["reason"]) == ["too long"]
    without = trials[trials["item"] != "task-1-003"]
    pd.testing.assert_frame_equal(table("effects", trials), table("effects", without))


PRIMARY = [("e_prime", "control")]


def study_design(trials, *, first=None, primary=PRIMARY, extended=False, **design):
    study = StudyRecord(
        name="s",
        first=plan_record(trials if first is None else first, primary=PRIMARY),
        current=plan_record(trials, primary=primary),
        extended_after_report=extended,
    )
    return Design(study=study, **design)


def test_planned_contrasts_are_a_family_of_their_own(trials):
    planned = table("planned_contrasts", trials, study_design(trials))
    assert planned["status"].to_dict() == {"e_prime": "planned", "neutral_ban": "exploratory"}
    assert planned.loc["e_prime", "p_adjusted"] == planned.loc["e_prime", "p"]


def test_swapping_the_primary_contrast_is_marked_and_does_not_ease_the_correction(trials):
    design = study_design(trials, primary=[("neutral_ban", "control")])
    planned = table("planned_contrasts", trials, design)
    assert set(planned["status"]) == {"changed afterwards"}
    assert planned.loc["e_prime", "p_adjusted"] == 2 * planned.loc["e_prime", "p"]


def test_status_follows_changes_to_the_contrasts_own_arms(trials):
    def status(**options):
        return contrast_status(study_design(trials, **options), "e_prime", "control")

    assert status(first=trials[trials["condition"] != "neutral_ban"]) == "planned"
    assert status(first=trials[trials["model"] != "model-3"]) == "changed afterwards"
    assert status(margin_pp=10) == "changed afterwards"
    assert status(extended=True) == "exploratory"


@pytest.mark.parametrize("change", [{"score": "kinder_judge"}, {"score_range": (0, 5)}])
def test_choosing_another_score_afterwards_is_marked(trials, change):
    design = study_design(trials)
    cells = design.study.current.cells
    cells[:] = [cell.model_copy(update=change) for cell in cells]
    assert contrast_status(design, "e_prime", "control") == "changed afterwards"


@pytest.mark.parametrize(
    ("odd", "gives"),
    [
        (lambda t: t[t["condition"] == "e_prime"], "compliance"),
        (lambda t: t[t["item"] == "task-1-000"], "effects"),
        (lambda t: t.assign(correct=1.0), "decomposition"),
        (lambda t: t[list(ALWAYS_FILLED)], "pairwise"),
        (lambda t: t.assign(item=t["item"] + t["condition"]), "accuracy"),
        (
            lambda t: t.assign(cost=t["cost"].where(t["condition"] == "e_prime"), total_cost=None),
            "costs",
        ),
    ],
    ids=["one arm", "one item", "all right", "few columns", "no pairs", "one arm priced"],
)
def test_odd_data_gives_a_table_or_a_reason(trials, odd, gives):
    trials, computed = odd(trials.query("trial == 1 and condition != 'neutral_ban'")), []
    for analysis in ANALYSES:
        try:
            assert not analysis.compute(trials, Design()).empty
            computed.append(analysis.name)
        except UnsupportedError as reason:
            assert str(reason)
    assert gives in computed
    assert list(find_warnings(trials, Design()))[:4] == ["code", "message", "evidence", "advice"]
