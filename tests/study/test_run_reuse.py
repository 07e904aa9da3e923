"""A trial is paid once, and no stale score or label is reported."""

import json
import re
from dataclasses import replace

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log, write_eval_log

from tests.support.studies import answer_sum, repeated_calls, run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.analysis.loading import load
from wordtrial.analysis.loading.replies import stored_samples
from wordtrial.running.rescore import Rescoring
from wordtrial.spec import building
from wordtrial.spec.models import ModelEntry


@pytest.fixture
def calls_for(server, tmp_path):
    """Runs the study of these rows, and gives the number of calls that it took."""
    server.script = answer_sum

    def run(rows, **keys):
        (tmp_path / "sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        before = len(server.requests)
        result = run_study(write_study(tmp_path, 0, **keys))
        assert result.code == 0, result.output
        tokens = sum(len(json.dumps(r.messages).split()) + 4 for r in server.requests)
        assert f"Spent so far: {tokens:,} tokens" in result.output, "a copy is not spent again"
        return len(server.requests) - before

    return run


def sums(count):
    return [
        {"id": f"q{n}", "question": f"What is {n} plus 1?", "answer": n + 1} for n in range(count)
    ]


def test_more_items_a_temperature_or_an_edit_cost_only_the_new_trials(calls_for, tmp_path):
    assert calls_for(sums(4), temperatures=[0]) == 8
    rows = sums(6)
    assert calls_for(rows, temperatures=[0]) == 4
    assert calls_for(rows) == 12
    rows[0] |= {"question": "What is 50 plus 1?", "answer": 51}
    assert calls_for(rows) == 4
    loaded = load(tmp_path / "out")
    assert len(loaded.trials) == 24 and not any(one.withholds for one in loaded.design.findings)
    assert set(loaded.trials.query("item == 'q0'")["answer"]) == {"51"}

    assert calls_for(sums(3), temperatures=[0]) == 0
    assert len(read_trials(tmp_path / "out")) == 6
    assert calls_for(rows) == 0
    assert calls_for(rows, temperatures=[0, 1]) == 12
    assert calls_for(rows[:1], max_tokens=99) == 4


def test_an_edited_key_cluster_or_id_counts_at_once_and_costs_nothing(calls_for, tmp_path):
    calls_for(rows := sums(3), conditions=["control"])
    logs = {log: log.read_bytes() for log in tmp_path.rglob("*.eval")}
    rows[0]["answer"], rows[1]["id"] = 7, "renamed"
    assert calls_for([row | {"cluster": "one"} for row in rows], conditions=["control"]) == 0
    trials = read_trials(tmp_path / "out")
    assert trials.groupby("item")["correct"].mean().to_dict() == {"q0": 0, "renamed": 1, "q2": 1}
    assert set(trials["cluster"]) == {"one"}
    assert logs == {log: log.read_bytes() for log in tmp_path.rglob("*.eval")}, "none is copied"
    replies = dict(stored_samples(trials[trials["trial"] == 1]))
    assert {(one.id, one.target) for one in replies.values()} == {
        ("q0", "7"),
        ("renamed", "2"),
        ("q2", "3"),
    }
    list(Rescoring(str(tmp_path / "out"), str(tmp_path / "again")).run())
    assert read_trials(tmp_path / "again")["correct"].tolist() == trials["correct"].tolist()


def test_an_edited_kind_counts_at_once_where_it_leaves_the_prompt_alone(calls_for, tmp_path):
    rows = [{"id": "q0", "question": "What is 0 plus 1?"}]
    keys = {"conditions": ["control"], "answer_request": "End with ANSWER: X."}
    for kind, calls, correct in [("number", 2, 1), ("literal", 0, 0), ("number", 0, 1)]:
        rows[0] |= {"kind": kind, "answer": "1.0"}
        assert calls_for(rows, **keys) == calls
        trials = read_trials(tmp_path / "out")
        assert trials[["kind", "correct"]].to_numpy().tolist() == [[kind, correct]] * 2


def test_an_edited_difficulty_relabels_stored_trials(calls_for, tmp_path, monkeypatch):
    assert calls_for(sums(2)) == 8
    load_items = building.load_items
    monkeypatch.setattr(
        building,
        "load_items",
        lambda *given: tuple(replace(i, difficulty=3) for i in load_items(*given)),
    )
    for _ in range(2):
        assert calls_for(sums(2)) == 0
        assert read_trials(tmp_path / "out")["difficulty"].tolist() == [3] * 8
        assert len(list_eval_logs(str(tmp_path / "out"))) == 2


def test_two_items_with_one_text_never_share_a_reply(calls_for):
    calls_for(rows := sums(1))
    assert calls_for([*rows, rows[0] | {"id": "twin"}]) == 4


def test_an_items_own_system_message_is_part_of_its_call(calls_for, server):
    rows = [row | {"system_prompt": "Be calm."} for row in sums(2)]
    calls_for(rows)
    assert "Be calm." in server.requests[0].system
    rows[0]["system_prompt"] = "Be bold."
    assert calls_for(rows) == 4


def test_another_version_of_inspect_repays_nothing(server, tmp_path):
    server.script = answer_sum
    study = write_study(tmp_path)
    assert run_study(study, "--cap-tokens", 500).code == 1
    for info in list_eval_logs(str(tmp_path / "out")):
        log = read_eval_log(info)
        log.eval.packages, log.eval.task_id = {"inspect_ai": "0.3.1"}, "other"
        log.eval.task_args, log.plan.steps = {"new": 1}, []
        write_eval_log(log, info.name)
    assert run_study(study).code == 0
    assert (len(server.requests), repeated_calls(server)) == (12, 0)


FOREIGN = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.solver import generate, system_message

@task
def sums(tone="calm"):
    samples = [Sample(f"What is {n} plus 1?", target=str(n + 1)) for n in range(5)]
    return Task(samples, solver=[system_message(f"Be {tone}."), generate()], scorer=match())
"""


def test_another_packages_task_grows_but_a_changed_argument_runs_again(calls_for, tmp_path):
    (tmp_path / "mine.py").write_text(FOREIGN)
    task = {"task": "mine.py@sums", "count": 2}
    assert calls_for([], tasks=[task], temperatures=[1]) == 4
    assert calls_for([], tasks=[task | {"count": 3}], temperatures=[1, 1]) == 8
    assert len(read_trials(tmp_path / "out")) == 12
    assert calls_for([], tasks=[task | {"args": {"tone": "bold"}}], temperatures=[1]) == 4


def test_an_arm_that_is_reused_beside_a_new_one_is_named(server, tmp_path):
    run_study(write_study(tmp_path, conditions=["control"]))
    output = run_study(write_study(tmp_path)).output
    assert re.findall("Reusing.*", output) == ["Reusing 6 trials of control, from today."]


@pytest.mark.parametrize(
    ("args", "is_same"),
    [({"stop_token": "</s>"}, False), ({"dtype": "float16"}, False), ({"api_key": "k"}, True)],
)
def test_a_models_hash_has_every_argument_but_its_credentials(args, is_same):
    plain, changed = ModelEntry(model="hf/a/b"), ModelEntry(model="hf/a/b", args=args)
    assert (plain.hash == changed.hash) == is_same
