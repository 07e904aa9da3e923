import json
from collections import Counter

import anyio
import pytest
from inspect_ai.model import GenerateConfig, ModelAPI, ModelOutput, get_model, modelapi

from tests.support.server import Reply
from tests.support.studies import answer_sum, number_in, run_study, write_study
from tests.support.translator import is_judge_request, is_rewrite_request, with_translator
from wordtrial.analysis import read_trials
from wordtrial.providers import opening
from wordtrial.spec import models

STORY = (
    "A farmer buys {} eggs for her house and often asked her folk to help carry them home. "
    "She gets one more egg from the hen that lately began to lay. How many eggs does she own now?"
)
FOREIGN = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match

@task
def sums(count=2, shuffled=False):
    import random
    numbers = random.sample(range(10**6), count) if shuffled else range(count)
    samples = [Sample(f"What is {n} plus 1?", target=str(n + 1)) for n in numbers]
    return Task(samples, scorer=match(numeric=True), model="mockllm/its-own")
"""


def rewriting_study(folder, stories=3, **keys):
    rows = [{"id": f"q{n}", "question": STORY.format(n), "answer": n + 1} for n in range(stories)]
    (folder / "sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    defaults = {"conditions": ["control", "classical_v2"], "translator": "openai/gpt-4.1"}
    return write_study(folder, items=0, temperatures=[0], **defaults | keys)


def hurt_by_latin(request):
    is_hurt = number_in(request) == 0 and "purchases" in request.user
    return "ANSWER: 99" if is_hurt else answer_sum(request)


def test_a_study_rewrites_runs_and_validates_and_then_has_nothing_left_to_do(server, tmp_path):
    server.script = with_translator(hurt_by_latin)
    study = rewriting_study(
        tmp_path,
        conditions=["control", "classical_v2", "classical_v2+neutral_ban"],
        translator={"model": "openai/gpt-4.1", "settings": {"temperature": 0.2, "seed": 7}},
        judge={"model": "openai/gpt-4o-mini", "settings": {"temperature": 0.1}},
        validation={"targets": 1, "random": 0},
    )
    result = run_study(study)
    assert result.code == 0, result.output
    assert sum(map(is_rewrite_request, server.requests)) == 3 + 3, "stacked arms share rewrites"
    sent = {
        role: {(r.body["temperature"], r.body["seed"]) for r in filter(role, server.requests)}
        for role in (is_rewrite_request, is_judge_request)
    }
    assert sent[is_rewrite_request] == {(0.2, 7), (0.7, 8), (0.7, 9), (0.7, 10)}
    assert sent[is_judge_request] == {(0.1, 42)}
    trials = read_trials(tmp_path / "out")
    assert Counter(trials["stage"]) == {"main": 9, "validation": 3}
    variants = trials[trials["stage"] == "validation"]
    assert set(variants["item"]) == {"q0"} and sorted(variants["variant"]) == [1, 2, 3]

    calls = len(server.requests)
    (tmp_path / "out").rename(tmp_path / "moved")
    assert run_study(study, log_dir=tmp_path / "moved").code == 0
    assert len(server.requests) == calls
    record = json.loads((tmp_path / "moved/study.json").read_text())
    assert not record["changes"] and not record["extended_after_report"]


def test_a_translator_with_no_accepted_rewrite_is_named_and_the_rest_runs(server, tmp_path):
    able = with_translator(answer_sum)
    server.script = lambda request: "No." if request.model == "gpt-4" else able(request)
    translators = ["openai/gpt-4.1", "openai/gpt-4"]
    result = run_study(rewriting_study(tmp_path, 2, translator=translators, rewrite_attempts=1))
    assert result.code == 1
    assert "classical_v2 does not run on custom, since no rewrite by openai/gpt-4 " in result.output
    assert Counter(read_trials(tmp_path / "out")["translator"]) == {"": 2, "openai/gpt-4.1": 2}


def test_a_translator_whose_first_thirty_rewrites_all_fail_is_paid_no_more(server, tmp_path):
    able = with_translator(answer_sum)
    server.script = lambda request: "No." if request.model == "gpt-4" else able(request)
    translators = ["openai/gpt-4.1", "openai/gpt-4"]
    study = rewriting_study(tmp_path, 36, translator=translators, rewrite_attempts=1)
    for _ in range(2):
        result = run_study(study)
        assert result.code == 1 and "the other 6 were not paid for" in result.output
        assert "no rewrite by openai/gpt-4 was accepted" in result.output
        calls = Counter(request.model for request in server.requests)
        assert calls == {"gpt-4": 30, "gpt-4.1": 36, "gpt-4o": 72}


@pytest.mark.parametrize("gone", ["gpt-4", "gpt-4o-mini", "gpt-4o"])
def test_each_model_is_tried_first_and_one_that_is_gone_is_set_aside(server, tmp_path, gone):
    able = with_translator(answer_sum)
    server.script = lambda request: Reply(status=404) if request.model == gone else able(request)
    keys = {"translator": ["openai/gpt-4.1", "openai/gpt-4"], "judge": "openai/gpt-4o-mini"}
    study = rewriting_study(tmp_path, **keys)
    result = run_study(study)
    assert result.code == 1 and f"openai/{gone} refused the call" in result.output
    called = [request.model for request in server.requests]
    assert len(set(called[:4])) == 4 and gone not in called[4:]
    by_translator = Counter(read_trials(tmp_path / "out")["translator"]) if called[4:] else {}
    assert sum(by_translator.values()) == {"gpt-4": 6, "gpt-4o-mini": 9, "gpt-4o": 0}[gone]

    server.script = able
    result = run_study(study)
    assert result.code == 0 and len(server.requests) == 1 + 6 + 6 + 9
    assert len(read_trials(tmp_path / "out")) == 9
    if gone == "gpt-4":
        assert "The plan has changed" not in result.output


def test_a_cap_covers_the_rewrites_and_no_arm_runs_before_all_can(server, tmp_path):
    server.script = with_translator(answer_sum)
    study = rewriting_study(tmp_path)
    result = run_study(study, "--cap-tokens", 1, "--max-connections", 1)
    assert result.code == 1 and "The cap of 1 tokens was reached" in result.output
    assert len(server.requests) == 1
    assert run_study(study).code == 0
    assert len(server.requests) == 3 + 6


def test_a_ready_file_needs_no_translator_and_an_edit_to_it_is_noticed(server, tmp_path):
    ready = tmp_path / "ready.jsonl"
    keys = {"conditions": ["control", "anglish"], "rewrites": {"anglish": ready.name}}
    study = write_study(tmp_path, 1, temperatures=[0], **keys)
    for text in ("Put 1 to 0.", "Add 1 to 0."):
        ready.write_text(json.dumps({"item": "q0", "text": text, "accepted": True}))
        result = run_study(study)
        assert result.code == 0 and any(r.user.startswith(text) for r in server.requests)
    assert "Changed the rewrites" in result.output and len(server.requests) == 3


def test_a_users_items_are_audited_first(server, tmp_path):
    rows = [{"question": f"Pick {n}.", "choices": ["x", "y"], "answer": "A"} for n in range(30)]
    (tmp_path / "sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    study = write_study(tmp_path, 0, conditions=["control"], temperatures=[0])
    output = run_study(study, "--cap-tokens", 1, "--max-connections", 1).output
    assert output.index("Warning (key_imbalance) in custom") < output.index("trials to run")
    assert server.requests, "a warning does not stop the run"


def test_another_packages_task_resumes_from_a_moved_folder(server, tmp_path, monkeypatch):
    server.script = answer_sum
    (first := tmp_path / "first").mkdir()
    (first / "mine.py").write_text(FOREIGN)
    tasks = [{"task": "mine.py@sums", "args": {"count": 6}}]
    study = write_study(first, 0, tasks=tasks, temperatures=None)
    assert run_study(study, "--cap-tokens", 1, "--max-connections", 1).code == 1
    assert 0 < len(server.requests) < 12

    first.rename(second := tmp_path / "second")
    monkeypatch.chdir(second)
    assert run_study(second / study.name).code == 0
    assert len(server.requests) == 12
    accuracy = read_trials(second / "out").groupby("condition")["correct"].sum()
    assert accuracy.to_dict() == {"control": 6, "neutral_ban": 4}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"temperatures": [0, 0.7]}, "cannot mix temperatures"),
        ({"conditions": ["control", "e_prime"]}, "retries: 0"),
        ({"tasks": [{"task": "mine.py@sums", "args": {"shuffled": True}}]}, "cannot be paired"),
    ],
)
def test_what_cannot_apply_to_another_packages_task_is_refused(server, tmp_path, keys, message):
    (tmp_path / "mine.py").write_text(FOREIGN)
    result = run_study(
        write_study(tmp_path, **{"tasks": ["mine.py@sums"], "temperatures": None} | keys)
    )
    assert result.code == 2 and message in result.output
    assert not server.requests


def test_no_solver_can_send_the_local_provider_a_temperature_of_zero(server, monkeypatch):
    hosted = get_model("openai/gpt-4o", memoize=False)
    monkeypatch.setattr(opening, "get_model", lambda *name, **options: hosted)
    model = opening.WatchedModel(models.ModelEntry(model="hf/some/model")).model

    async def ask():
        await model.generate("Well?", config=GenerateConfig(temperature=0))
        await model.api.aclose()

    anyio.run(ask)
    assert server.requests[0].body["temperature"] == 1e-5


def test_a_local_model_loads_once_and_small_tasks_share_its_batches(tmp_path, monkeypatch):
    loads, waiting, full = [], [], []

    @modelapi("batching")
    class Batching(ModelAPI):
        """After the first, answers only once 7 calls wait, which no one task could supply."""

        def __init__(self, model_name, batch_size, **options):
            super().__init__(model_name)
            loads.append(model_name)

        async def generate(self, input, tools, tool_choice, config):
            waiting.append(input)
            with anyio.move_on_after(20) as patience:
                while 1 < len(waiting) < 8:
                    await anyio.sleep(0.01)
            full.append(not patience.cancelled_caught)
            return ModelOutput.from_content(self.model_name, "ANSWER: 1")

    monkeypatch.setattr(models, "LOCAL_PROVIDERS", ("batching",))
    tasks = [{"task": "custom", "items": "sums.jsonl", "name": name} for name in "abcd"]
    model = {"model": "batching/small", "args": {"batch_size": 8}}
    study = write_study(tmp_path, 1, models=[model], tasks=tasks, temperatures=[0])
    assert run_study(study).code == 0
    assert len(full) == 8 and all(full)
    folders = {log.parent.name for log in (tmp_path / "out").rglob("*.eval")}
    assert folders == set("abcd")

    assert run_study(study, "--cap-tokens", 10**6, log_dir=tmp_path / "one-by-one").code == 0
    assert loads == ["small"] * 2
