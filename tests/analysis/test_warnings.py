from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support.trial_logs import plan_record, write_logs
from tests.support.trials import arm_record, design_of, simulate_design, simulate_trials
from tests.support.warnings import find_warnings
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.effects import effects
from wordtrial.analysis.loading import load
from wordtrial.language import Ban
from wordtrial.records import StudyRecord


@pytest.fixture(scope="module")
def clean():
    return simulate_trials()


@pytest.fixture(scope="module")
def banned(clean):
    return clean["condition"] == "neutral_ban"


def codes(trials, design=None):
    return list(find_warnings(trials, design or simulate_design(trials))["code"])


def only(trials, design=None):
    (finding,) = find_warnings(trials, design or simulate_design(trials)).itertuples()
    assert finding.evidence
    assert finding.advice
    return finding


@pytest.mark.parametrize("seed", range(6))
def test_a_clean_study_raises_none(seed):
    size = [{"models": 4, "tasks": 7, "items": 18}, {"models": 1, "tasks": 1, "items": 500}]
    everywhere = dict.fromkeys(["control", "neutral_ban", "e_prime"], 0.03)
    trials = simulate_trials(
        effects_pp={"e_prime": -5},
        unanswered=everywhere,
        cut_off=everywhere,
        seed=seed,
        **size[seed % 2],
    )
    assert codes(trials) == []


def test_wrong_answers_that_pile_on_an_option_that_is_never_the_key(clean):
    unbalanced = clean[clean["target"] != "D"]
    assert codes(unbalanced) == []
    misread = (unbalanced["correct"] == 0) & (unbalanced["trial"] > 1)
    finding = only(unbalanced.assign(answer=unbalanced["answer"].mask(misread, "D")))
    assert finding.code == "never_key_answers"
    assert '"D"' in finding.message


def test_the_earlier_study_raises_it(reference_data):
    columns = {"task": "task_type", "item": "item_id", "correct": "is_correct"}
    loaded = load(reference_data / "earlier-study" / "trials.csv", columns=columns)
    first = find_warnings(loaded.trials, loaded.design).iloc[0]
    assert first["code"] == "never_key_answers"
    assert first["message"].startswith("419 of")


def test_a_ban_that_one_model_ignored(clean, banned):
    usual = np.random.default_rng(0).binomial(15, 0.15, len(clean))
    ignoring = banned & (clean["model"] == "model-2")
    finding = only(clean.assign(violations=clean["violations"].mask(ignoring, usual)))
    assert finding.code == "ban_ignored"
    assert "by model-2, so" in finding.message


def test_a_ban_with_nothing_to_remove_unless_it_is_a_placebo(clean):
    trials = clean.assign(neutral_ban_hits=0.0)
    assert only(trials).code == "nothing_to_remove"
    placebo = arm_record("task-1", "neutral_ban", placebo=True)
    assert codes(trials, design_of(placebo)) == []


@pytest.mark.parametrize(
    ("word", "violations", "expected"),
    [("reasoning", 0, []), ("reasoning", 8, ["ban_ignored"]), ("delve", 0, ["nothing_to_remove"])],
)
def test_a_users_own_ban_is_measured_on_the_baselines_replies(tmp_path, word, violations, expected):
    trials = simulate_trials(conditions=["control", "mine"], models=1, tasks=1, items=20, trials=1)
    trials = trials.assign(words=10.0, correct=(trials.index % 5 > 0) * 1.0)
    mine = trials["condition"] == "mine"
    write_logs(trials[~mine], tmp_path)
    write_logs(trials[mine].assign(violations=violations), tmp_path, bans=[Ban(words=(word,))])
    loaded = load(tmp_path)
    assert codes(loaded.trials, loaded.design) == expected


def test_a_program_that_reads_only_the_warnings_hears_of_the_caveats():
    trials = simulate_trials(accuracy=0.99)
    (row,) = find_warnings(trials, Design(), effects(trials, Design())).itertuples()
    assert (row.code, row.condition) == ("at_ceiling", "neutral_ban")


def test_an_item_without_an_accepted_rewrite_is_not_a_gap_to_fill(clean, banned):
    rewritten = clean.assign(translator=banned.map({True: "writer", False: ""}))
    assert codes(rewritten[~(banned & (clean["item"] == "task-1-000"))], Design()) == []


def test_identical_replies_count_only_when_warm(clean):
    same = clean.assign(reply_hash=clean["item"])
    assert only(same).code == "identical_replies"
    assert codes(same.assign(temperature=0.0)) == []


def test_a_temperature_that_was_not_sent(clean):
    status = clean["model"].map({"model-1": "sent", "model-2": "unknown", "model-3": "omitted"})
    finding = only(clean.assign(temperature_status=status))
    assert (finding.code, "for model-3, so" in finding.message) == ("temperature_not_sent", True)


@pytest.mark.parametrize(
    ("lost", "lacking"),
    [("index == 5", 1), ("model == 'model-1' and task == 'task-2'", 320), ("index % 8 == 7", 240)],
)
def test_missing_cells(clean, lost, lacking):
    finding = only(clean.query(f"not ({lost})"), Design())
    assert finding.code == "missing_cells"
    assert f"lacks {lacking} trial" in finding.message


def test_different_items_under_one_name(clean, banned, tmp_path):
    edited = clean["item_hash"].mask(banned & (clean["item"] == "task-1-000"), "other")
    clean.assign(item_hash=edited).to_csv(tmp_path / "trials.csv", index=False)
    loaded = load(tmp_path / "trials.csv")
    assert "mixed_versions" in codes(loaded.trials, loaded.design)


def test_arms_that_ran_at_different_times(clean, banned):
    def a_day_later(rows):
        return clean.assign(started=clean["started"] + pd.to_timedelta(rows * 1, unit="D"))

    assert only(a_day_later(banned)).code == "arms_at_different_times"
    assert codes(a_day_later(clean["trial"] > 2)) == []


def test_a_study_extended_after_its_report(clean):
    plan = plan_record(clean)
    study = StudyRecord(name="s", first=plan, current=plan, extended_after_report=True)
    assert only(clean, replace(simulate_design(clean), study=study)).code == "extended_after_report"


def test_an_arm_without_any_accepted_rewrite(clean):
    plan = plan_record(clean)
    plan.cells.append(plan.cells[0].model_copy(update={"condition": "anglish", "trials": 0}))
    study = StudyRecord(name="s", first=plan, current=plan)
    finding = only(clean, replace(simulate_design(clean), study=study))
    assert (finding.code, "anglish on task-1" in finding.message) == ("no_accepted_rewrites", True)
