import json

import pytest
from inspect_ai.log import read_eval_log_sample_summaries
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from tests.support.evaluate import evaluate, records
from tests.support.server import Reply
from wordtrial.evals import syllogisms
from wordtrial.providers.settings import sendable_temperature
from wordtrial.records import ATTEMPTS_KEY, TrialRecord


def sent(server):
    return sorted((r.body.get("seed"), r.body.get("temperature")) for r in server.requests)


@pytest.mark.parametrize(
    ("arguments", "options", "expected"),
    [
        ({}, {}, [(42, 0), (43, 0.7), (44, 0.7), (45, 0.7)]),
        ({"protocol": "paper"}, {}, [(42, 0), (42, 0.7), (42, 0.7), (42, 0.7)]),
        ({}, {"epochs": 1}, [(42, 0)]),
        ({"temperatures": [0, 1]}, {"epochs": 3}, [(42, 0), (43, 1), (44, 1)]),
        ({}, {"epochs": 2, "temperature": 0.3, "seed": 7}, [(7, 0.3), (8, 0.3)]),
    ],
)
def test_each_trial_gets_its_temperature_and_seed(server, tmp_path, arguments, options, expected):
    log = evaluate(syllogisms(**arguments), tmp_path, limit=1, **options)
    assert sent(server) == expected
    assert sorted((r["seed"], r["temperature"]) for r in records(log)) == expected
    assert {r["temperature_status"] for r in records(log)} == {"sent"}


def test_a_temperature_that_the_provider_drops_is_recorded_as_omitted(server, tmp_path):
    log = evaluate(syllogisms(), tmp_path, "openai/o3-mini", limit=1, epochs=1)
    assert "temperature" not in server.requests[0].body
    assert records(log)[0]["temperature_status"] == "omitted"


def test_a_provider_without_requests_or_stop_reasons_is_unknown_and_cut_off_by_count(tmp_path):
    output = ModelOutput.from_content("mock", "So far the premises", stop_reason="unknown")
    output.usage = ModelUsage(input_tokens=5, output_tokens=4, total_tokens=9)
    model = get_model("mockllm/model", custom_outputs=[output])
    log = evaluate(
        syllogisms(), tmp_path, model, limit=1, epochs=1, max_tokens=4, log_model_api=False
    )
    assert (records(log)[0]["temperature_status"], records(log)[0]["cut_off"]) == ("unknown", True)


def test_only_the_local_provider_gets_a_temperature_just_above_zero():
    assert sendable_temperature("hf/some/model", 0) == 1e-5
    assert sendable_temperature("hf/some/model", 0.7) == 0.7
    assert sendable_temperature("openai/gpt-4o", 0) == 0


def test_a_retry_names_the_violations_and_the_first_attempt_is_scored(server, tmp_path):
    task = syllogisms("e_prime", temperatures=0.5)
    key = task.dataset[0].target
    other = "INVALID" if key == "VALID" else "VALID"
    replies = [f"It is so, as they were.\nANSWER: {other}", f"It follows.\nANSWER: {key}"]
    server.script = lambda request: replies[request.attempt - 1]
    log = evaluate(task, tmp_path, limit=1)

    assert sent(server) == [(42, 0.5), (42, 0.5)]
    assert '"is", "were"' in server.requests[1].texts("user")[1]
    assert [attempt["text"] for attempt in log.samples[0].store[ATTEMPTS_KEY]] == replies
    (record,) = records(log)
    assert (record["correct"], record["final_correct"], record["retries"]) == (False, True, 1)
    assert (record["violations"], record["final_violations"]) == (2, 0)
    assert json.loads(record["violation_words"]) == {"is": 1, "were": 1}
    assert (record["output_tokens"], record["total_output_tokens"]) == (8, 12)
    explanation = log.samples[0].scores["trial_scorer"].explanation
    assert all(part in explanation for part in (f"`{other}`", record["answer_rule"], "`were` ×1"))


@pytest.mark.parametrize(
    ("arguments", "calls"),
    [
        ({"condition": "e_prime"}, 4),
        ({"condition": "e_prime", "retries": 0}, 1),
        ({"condition": "neutral_ban"}, 1),
        ({"condition": "neutral_ban", "retries": 2, "protocol": "paper"}, 3),
        ({"condition": "neutral_ban", "retries": 2}, 1),  # our checker lets "a just law" pass
    ],
)
def test_retries_stop_at_their_cap(server, tmp_path, arguments, calls):
    server.script = lambda request: "It is a just law.\nANSWER: VALID"
    evaluate(syllogisms(**arguments), tmp_path, limit=1, epochs=1)
    assert len(server.requests) == calls


def test_unreadable_cut_off_and_empty_replies_count_as_wrong(server, tmp_path):
    task = syllogisms("neutral_ban")
    replies = {
        42: f"A very plain case.\nANSWER: {task.dataset[0].target}",
        43: Reply("The first premise says", cut_off=True),
        44: "",
        45: "I cannot say.",
    }
    server.script = lambda request: replies[request.body["seed"]]
    log = evaluate(task, tmp_path, limit=1)
    metrics = {n: m.value for score in log.results.scores for n, m in score.metrics.items()}
    assert (metrics["accuracy"], metrics["answer_rate"]) == (0.25, 0.25)
    assert metrics["compliance_rate"] == 0.75
    assert [record["cut_off"] for record in records(log)] == [False, True, False, False]


def test_a_context_overflows_error_text_is_not_taken_for_a_reply(server, tmp_path):
    error = {
        "error": {"message": "This is too long. ANSWER: VALID", "code": "context_length_exceeded"}
    }
    server.script = lambda request: Reply(status=400, raw=json.dumps(error).encode())
    (sample,) = evaluate(syllogisms("e_prime"), tmp_path, limit=1, epochs=1).samples
    assert not sample.scores and "do not fit" in sample.error.message


def test_the_record_is_flat_and_survives_inspects_summaries(server, tmp_path):
    server.script = lambda request: "It is very long. " * 500 + "\nANSWER: VALID"
    log = evaluate(syllogisms("e_prime+neutral_ban", retries=0), tmp_path, limit=1, epochs=1)
    (summary,) = read_eval_log_sample_summaries(log.location)
    assert summary.scores["trial_scorer"].metadata == records(log)[0]
    assert records(log)[0].keys() == TrialRecord.__annotations__.keys()
    assert records(log)[0]["violations"] == 1000
