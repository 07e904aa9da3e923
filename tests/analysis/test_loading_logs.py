import os
import shutil

import pandas as pd
import pytest
from inspect_ai.log import EvalError
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score

from tests.support.trial_logs import make_logs, save_log, write_logs, write_study_record
from tests.support.trials import START, simulate_trials
from tests.support.warnings import find_warnings
from wordtrial.analysis import compare, read_trials
from wordtrial.analysis.effects.effects import effects
from wordtrial.analysis.loading import load, read_replies
from wordtrial.analysis.loading.columns import TRIAL_KEY
from wordtrial.analysis.loading.saved import guarded
from wordtrial.errors import InputError
from wordtrial.records import ARM_KEY, FOREIGN_SCORER_NAME, SCORER_NAME

LATER = START + pd.Timedelta(minutes=5)


@pytest.fixture(scope="module")
def trials():
    return simulate_trials(models=1, tasks=1, items=4, trials=2)


@pytest.fixture
def folder(tmp_path, trials):
    write_logs(trials, tmp_path)
    return tmp_path


def arm(trials, condition="neutral_ban"):
    return trials[trials["condition"] == condition]


def warned(loaded):
    return list(find_warnings(loaded.trials, loaded.design)["code"])


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_logs_give_back_every_column(tmp_path, trials, suffix):
    write_logs(trials, tmp_path / "deep", suffix=suffix, words=2)
    steps = []
    loaded = load(tmp_path.as_uri(), responses=True, progress=lambda *step: steps.append(step))

    expected = trials.sort_values(list(TRIAL_KEY), ignore_index=True).drop(columns="log")
    pd.testing.assert_frame_equal(loaded.trials.drop(columns=["log", "response"]), expected)
    assert list(loaded.trials["response"].str[-1]) == list(expected["answer"])
    assert (loaded.left_out, loaded.versions["wordtrial"]) == ((), ("0.1.0",))
    assert steps == [(done, 7) for done in range(1, 8)]


def test_replies_follow_the_index_of_the_chosen_trials(folder):
    chosen = read_trials(folder).iloc[[13, 2, 2]]
    replies = read_replies(chosen)
    assert list(replies.index) == [13, 2, 2]
    assert list(replies["user_message"]) == [f"Question {item}?" for item in chosen["item"]]


def test_a_log_named_twice_is_read_once(folder, monkeypatch):
    monkeypatch.chdir(folder)
    loaded = load([folder, ".", next(folder.iterdir()).name])
    assert (len(loaded.trials), loaded.left_out) == (16, ())


def test_a_duplicate_run_is_left_out_and_said(folder, trials):
    write_logs(arm(trials).assign(correct=0.0), folder, run="second", created=LATER)
    with pytest.warns(UserWarning, match="Left out 8 trials .* duplicates"):
        read = read_trials(folder)
    assert (len(read), arm(read)["correct"].sum()) == (16, 0)


def test_a_rescored_copy_replaces_its_original(folder, trials):
    (copy,) = write_logs(arm(trials).assign(correct=0.0), folder / "rescored")
    os.utime(copy, (copy.stat().st_mtime + 60,) * 2)
    loaded = load(folder)
    assert (len(loaded.trials), arm(loaded.trials)["correct"].sum()) == (16, 0)
    assert "rescored" in loaded.left_out[0]


def test_a_killed_log_and_its_resumption_lose_and_repeat_nothing(tmp_path, trials):
    (killed,), (resumed,) = make_logs(arm(trials)), make_logs(arm(trials), created=LATER)
    killed.status, killed.samples = "started", killed.samples[:5]
    killed.samples[4].error = EvalError(message="503", traceback="", traceback_ansi="")
    save_log(killed, tmp_path)
    loaded = load(tmp_path)
    assert len(loaded.trials) == 4
    assert "did not finish" in loaded.left_out[0]
    assert "1 trial that ended in an error" in loaded.left_out[1]

    resumed.eval.eval_id, resumed.samples = "resumed", resumed.samples[2:]
    save_log(resumed, tmp_path)
    loaded = load(tmp_path)
    assert (len(loaded.trials), loaded.left_out) == (8, ())


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_log_is_named(folder, kept):
    log = next(folder.iterdir())
    log.write_bytes(log.read_bytes()[: int(log.stat().st_size * kept)])
    loaded = load(folder)
    assert len(loaded.trials) == 8
    assert log.name in loaded.left_out[0]
    with pytest.raises(InputError, match="corrupt"):
        load(log)


def test_a_foreign_log_is_named_and_a_newer_format_refused(folder, trials):
    (log,) = make_logs(arm(trials), run="other")
    record = log.eval.metadata.pop(ARM_KEY)
    name = save_log(log, folder).name
    assert load(folder).left_out == (f"Left out 1 log that no wordtrial task wrote: {name}.",)

    log.eval.metadata[ARM_KEY] = record | {"format": 99}
    save_log(log, folder)
    with pytest.raises(InputError, match="upgrade wordtrial"):
        load(folder)


@pytest.mark.parametrize(("name", "message"), [("", "no Inspect logs"), ("x", "does not exist")])
def test_an_empty_or_absent_folder_is_an_error(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path / name)


def test_an_edited_item_is_not_paired_with_its_old_self(tmp_path, trials):
    edited = (trials["condition"] == "neutral_ban") & (trials["item"] == "task-1-000")
    write_logs(trials.assign(item_hash=trials["item_hash"].mask(edited, "edited")), tmp_path)
    with pytest.warns(UserWarning, match="different content"):
        assert compare(read_trials(tmp_path))["items"][0] == 3
    assert "mixed_versions" in warned(load(tmp_path))


def test_an_earlier_prompt_is_not_pooled_with_the_newest(folder, trials):
    other_model = arm(trials).assign(model="model-2")
    write_logs(other_model, folder, prompt_hash="edited", created=LATER)
    loaded = load(folder)
    assert set(arm(loaded.trials)["model"]) == {"model-2"}
    assert "different prompt" in loaded.left_out[0]
    assert "mixed_versions" in warned(loaded)


@pytest.fixture
def study(tmp_path, trials):
    write_logs(trials, tmp_path / "study" / "trials" / "model-1")
    plan = {"baseline": "neutral_ban", "margin_pp": 10, "tiers": {"model-1": "small"}}
    write_study_record(trials, tmp_path / "study", **plan)
    return tmp_path / "study"


@pytest.mark.parametrize("source", [".", "trials", "study.json", ".."])
def test_a_study_is_read_with_its_own_plan(study, trials, source):
    write_logs(trials.assign(model="translator"), study / "rewrites")
    write_logs(arm(trials), study / "trials", fingerprint="old", created=LATER)
    loaded = load(study / source)

    assert (len(loaded.trials), set(loaded.trials["tier"])) == (16, {"small"})
    (note,) = loaded.left_out
    assert "neutral_ban on task-1 with model-1" in note
    headline = effects(loaded.trials, loaded.design)
    assert list(headline.loc[0, ["reference", "margin_pp"]]) == ["neutral_ban", 10]
    pd.testing.assert_frame_equal(compare(loaded.trials), headline)


def test_a_moved_studys_saved_table_gives_the_same_effects(study, tmp_path):
    read = read_trials(shutil.move(study, tmp_path / "moved [1]"))
    guarded(read).to_csv(tmp_path / "trials.csv", index=False)
    pd.testing.assert_frame_equal(compare(read_trials(tmp_path / "trials.csv")), compare(read))


def test_a_studys_plan_shows_a_model_that_never_ran(study, trials):
    write_study_record(pd.concat([trials, trials.assign(model="model-2")]), study)
    loaded = load(study)
    assert [(gap.cell.model, gap.finished) for gap in loaded.design.unfinished] == [
        ("model-2", 0)
    ] * 2
    assert "missing_cells" in warned(loaded)


def save_foreign(trials, folder, values, score):
    (log,) = make_logs(arm(trials), score=score)
    for number, (sample, value) in enumerate(zip(log.samples, values, strict=True)):
        sample.id, sample.epoch, sample.metadata = number, 1, {"difficulty": "hard", "task": "x"}
        ours = sample.scores[SCORER_NAME]
        sample.scores = {"judge": Score(value=value), FOREIGN_SCORER_NAME: ours}
    save_log(log, folder)


def test_another_packages_score_gives_correct(tmp_path, trials):
    values = ["C", "I", "P", "N", True, False, 0.25, float("nan")]
    save_foreign(trials, tmp_path, [{"right": value} for value in values], "judge.right")
    loaded = load(tmp_path, responses=True)
    assert list(loaded.trials["correct"]) == [1, 0, 0.5, 0, 1, 0, 0.25]
    assert set(loaded.trials["task"]) == {"task-1"}
    assert "1 trial that the task's own scorer left unscored" in loaded.left_out[0]


@pytest.mark.parametrize(
    ("value", "score", "message"),
    [
        (7, "judge", "from 0 to 1"),
        ("good", "judge", "'good'"),
        ({"a": 1}, "judge", "Name one: judge.a"),
        (1, "judge.right", "It has: judge"),
    ],
)
def test_a_score_that_is_no_accuracy_is_an_error(tmp_path, trials, value, score, message):
    save_foreign(trials, tmp_path, [value] * 8, score)
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_arms_that_ran_with_different_token_caps_are_not_compared_silently(tmp_path, trials):
    for log in make_logs(trials):
        is_control = log.eval.metadata[ARM_KEY]["condition"] == "control"
        log.plan.config = GenerateConfig(max_tokens=2048 if is_control else 64)
        save_log(log, tmp_path)
    loaded = load(tmp_path)
    assert "mixed_versions" in warned(loaded)
    assert list(loaded.settings.values()) == [("max_tokens 2048", "max_tokens 64")]


def test_a_study_without_a_finished_trial_is_an_error(tmp_path, trials):
    logs = make_logs(trials)
    for log in logs:
        save_log(log.model_copy(update={"samples": [], "status": "started"}), tmp_path / "trials")
    write_study_record(trials, tmp_path)
    with pytest.raises(InputError, match="did not finish"):
        load(tmp_path)


def test_a_run_with_fewer_epochs_than_the_task_lists_lacks_nothing(tmp_path, trials):
    for log in make_logs(trials):
        log.eval.metadata[ARM_KEY]["temperatures"] = [0, 0.7, 0.7, 0.7]
        log.eval.config.epochs = 2
        save_log(log, tmp_path)
    loaded = load(tmp_path)
    assert loaded.design.arms["control"].records[0].temperatures == [0, 0.7]
    assert "missing_cells" not in warned(loaded)
