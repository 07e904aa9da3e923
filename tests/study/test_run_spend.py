import json
from collections import Counter

import pytest
from inspect_ai.model import ModelUsage

from tests.support.studies import answer_sum, repeated_calls, run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.providers import Price
from wordtrial.study.run import evaluation

PRICES = "openai-api/house/unlisted: {input: 1000, output: 2000}\n"


def trials_by_arm(folder):
    trials = read_trials(folder)
    return {
        arm: set(zip(t["item"], t["trial"], strict=True)) for arm, t in trials.groupby("condition")
    }


def test_a_cap_stops_with_level_arms_within_its_stated_overshoot_and_resumes(server, tmp_path):
    server.script = lambda request: "It is so.\nANSWER: 1"  # so that E-Prime lags
    keys = {"conditions": ["control", "e_prime"], "retries": 1, "cap": {"tokens": 2500}}
    study = write_study(tmp_path, 12, **keys)
    result = run_study(study, "--max-connections", 2)
    assert result.code == 1 and "The cap of 2,500 tokens was reached" in result.output
    arms = trials_by_arm(tmp_path / "out")
    assert arms["control"] == arms["e_prime"] and len(arms["control"]) < 24

    trials = read_trials(tmp_path / "out").sort_values("started")
    spent = (trials["total_input_tokens"] + trials["total_output_tokens"]).cumsum()
    assert f"{spent.iloc[-1]:,.0f} tokens" in result.output
    assert 0 < (spent >= 2500).sum() <= 4 * (2 + 2)

    calls = len(server.requests)
    assert run_study(study).code == 1
    assert len(server.requests) == calls, "the cap covers earlier runs"

    assert run_study(study, "--cap-tokens", 10**6).code == 0
    assert Counter(request.attempt for request in server.requests) == {1: 48, 2: 24}
    assert not json.loads((tmp_path / "out/study.json").read_text())["extended_after_report"]


def test_a_cost_cap_works_for_a_model_that_inspect_does_not_know(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HOUSE_API_KEY", "dummy")
    url = server.environment["OPENAI_BASE_URL"]
    study = write_study(
        tmp_path, 8, models=[{"model": "openai-api/house/unlisted", "base_url": url}]
    )
    result = run_study(study, "--cap-cost", 0.3)
    assert result.code == 2 and "needs a price for openai-api/house/unlisted" in result.output
    assert not server.requests

    (prices := tmp_path / "prices.yaml").write_text(PRICES)
    result = run_study(study, "--cap-cost", 0.3, "--prices", prices, "--max-connections", 1)
    assert "The cap of $0.3 was reached" in result.output
    trials = read_trials(tmp_path / "out")
    expected = (trials["input_tokens"] + 2 * trials["output_tokens"]).sum() / 1000
    assert trials["cost"].sum() == pytest.approx(expected)
    assert 0.3 <= expected < 1 and f"${expected:.2f}" in result.output


def test_cached_input_is_priced_as_given_or_else_as_other_input():
    usage = ModelUsage(input_tokens=10**6, output_tokens=10**6, input_tokens_cache_read=10**6)
    assert Price(input=2, output=10).cost(usage) == 14
    assert Price(input=2, output=10, input_cache_read=0).cost(usage) == 12


@pytest.mark.parametrize("setting", [True, {"per_epoch": False}])
def test_the_cache_saves_calls_and_keeps_warm_trials_distinct(
    server, tmp_path, monkeypatch, setting
):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    server.script = lambda request: f"ANSWER: {len(server.requests)}"
    model = {"model": "openai/gpt-4o", "settings": {"cache": setting, "max_connections": 1}}
    # The paper's protocol sends one seed, so these three requests are identical.
    keys = {"protocol": "paper", "temperatures": [0.7] * 3, "conditions": ["control"]}
    study = write_study(tmp_path, 1, models=[model], **keys)
    for folder in ("first", "second"):
        assert run_study(study, log_dir=tmp_path / folder).code == 0
        assert sorted(read_trials(tmp_path / folder)["answer"]) == ["1", "2", "3"]
    assert len(server.requests) == 3


def test_batch_mode_reaches_inspect_with_every_trial_in_flight(server, tmp_path, monkeypatch):
    asked, eval_set = {}, evaluation.eval_set

    def without_batches(tasks, **options):  # the scripted server has no batch API
        asked.update(options)
        return eval_set(tasks, **options | {"batch": None})

    monkeypatch.setattr(evaluation, "eval_set", without_batches)
    server.script = answer_sum
    study = write_study(tmp_path)
    assert run_study(study, "--batch").code == 0
    assert asked["batch"] is True and asked["max_samples"] >= 6
    assert "attempt_timeout" not in asked, "a batch may take a day"

    assert run_study(study).code == 0
    assert repeated_calls(server) == 0
