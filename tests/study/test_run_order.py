"""Any prefix of a study is a fair sample, and every endpoint keeps to its limit."""

import json
import threading
import time
from collections import Counter
from dataclasses import replace

from tests.support.server import Reply, ScriptedServer
from tests.support.studies import answer_sum, number_in, run_study, wait_until, write_study
from wordtrial import stages
from wordtrial.analysis import read_trials
from wordtrial.analysis.loading import load
from wordtrial.datasets.order import places
from wordtrial.findings import Finding
from wordtrial.running.driver import RunOptions
from wordtrial.running.subset import Subset
from wordtrial.spec.building import load_study
from wordtrial.stages import Stage
from wordtrial.store.plan import read_record


def on(server, name):
    return {"model": f"openai/{name}", "base_url": server.environment["OPENAI_BASE_URL"]}


def test_each_share_of_the_order_holds_that_share_of_each_task():
    items = [("small", f"c{n}") for n in range(10)] + [("big", f"c{n // 3}") for n in range(300)]
    found = places(1, items)
    for share in (0.1, 0.3, 0.8):
        before = Counter(task for task, cluster in items if found[task, cluster].position < share)
        assert before == {"small": round(10 * share), "big": round(300 * share)}
    fewer = places(1, items[:6])
    assert sorted(fewer, key=fewer.get) == sorted(fewer, key=found.get)


def test_a_cap_leaves_every_model_task_and_arm_level_in_whole_clusters(server, tmp_path):
    rows = [
        {"id": f"q{n}", "question": f"What is {n} plus 1?", "answer": n + 1, "cluster": n // 2}
        for n in range(40)
    ]
    (tmp_path / "sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tasks = [{"task": "custom", "items": "sums.jsonl", "name": name} for name in "ab"]
    with ScriptedServer(lambda request: time.sleep(0.05) or answer_sum(request)) as slow:
        models = [on(server, "gpt-4o"), on(slow, "gpt-4o-mini")]
        study = write_study(tmp_path, 0, tasks=tasks, models=models, temperatures=[0])
        result = run_study(study, "--cap-tokens", 10_000, "--max-connections", 2)
    assert result.code == 1
    trials = read_trials(tmp_path / "out")
    assert 10_000 <= (trials["input_tokens"] + trials["output_tokens"]).sum() < 11_000
    assert set(trials.groupby(["task", "item"]).size()) == {4}
    by_task = trials.groupby("task")["item"].nunique()
    assert by_task.max() - by_task.min() <= 2
    assert (trials.groupby(["task", "cluster"])["item"].nunique() < 2).sum() <= 1


class Gauge:
    """A script that keeps calls waiting after the first, and counts how many."""

    def __init__(self):
        self.calls, self.open = 0, threading.Event()

    def __call__(self, request):
        self.calls += 1
        if self.calls > 1:
            self.open.wait(60)
        return answer_sum(request)


def test_endpoints_run_at_once_and_each_has_its_own_limit(server, tmp_path):
    server.script, other = Gauge(), ScriptedServer(Gauge())
    seen = []

    def release():
        wait_until(lambda: min(server.script.calls, other.script.calls) >= 1 + 3, 50)
        time.sleep(0.3)
        seen.extend([server.script.calls, other.script.calls])
        server.script.open.set()
        other.script.open.set()

    with other:
        threading.Thread(target=release).start()
        study = write_study(tmp_path, models=[on(server, "gpt-4o"), on(other, "gpt-4o-mini")])
        assert run_study(study, "--max-connections", 3).code == 0
    assert seen == [1 + 3, 1 + 3]


def test_one_slow_call_holds_up_no_other(server, tmp_path):
    def slow_second(request):
        if len(server.requests) > 1 and request is server.requests[1]:
            wait_until(lambda: len(server.requests) == 40, 60)
        return answer_sum(request)

    server.script = slow_second
    assert (
        run_study(write_study(tmp_path, 10), "--max-connections", 2, "--max-retries", 0).code == 0
    )


def test_an_endpoint_that_is_down_is_not_waited_for(server, tmp_path):
    def down(request):
        if len(other.requests) > 1:
            wait_until(lambda: len(server.requests) == 20, 60)
            waited.append(len(other.requests))
        return Reply("odd", status=400)

    waited = []
    with ScriptedServer(down) as other:
        study = write_study(tmp_path, 5, models=[on(server, "gpt-4o"), on(other, "gpt-4o-mini")])
        assert run_study(study, "--max-connections", 1).code == 1
    assert waited[0] == 2


def test_a_stage_can_run_a_prefix_of_chosen_arms_and_go_on_from_there(server, tmp_path):
    class Pilot(Stage):
        def run(self, plan, runner):
            control = [cell for cell in plan.cells if cell.arm.name == "control"]
            assert runner.run_trials(plan, Subset(upto=0.2), control) == 0
            piloted.extend(map(number_in, server.requests))
            assert runner.run_trials(plan, Subset(upto=0.5)) == 0
            return plan

    piloted = []
    study = load_study(write_study(tmp_path, 10, temperatures=[0]))
    options = RunOptions(log_dir=str(tmp_path / "out"))
    assert stages.run_study(study, options, stages=[Pilot()]).finished == 10
    asked = Counter(map(number_in, server.requests))
    assert len(piloted) == 2 and set(piloted) < set(asked) and list(asked.values()) == [2] * 5


def test_a_stage_can_add_trials_of_some_items_round_by_round(server, tmp_path, capsys):
    class Rounds(Stage):
        def run(self, plan, runner):
            for counts in ({"q0": 2, "q1": 2}, {"q0": 5, "q1": 2}):
                cells = tuple(replace(cell, trial_counts=counts) for cell in plan.cells)
                plan = replace(plan, cells=cells, state={"rounds": counts})
                runner.store_plan(plan)
                assert runner.run_trials(plan, Subset(samples={"q0"}, trial_numbers={2})) == 0
                sent.append(len(server.requests))
                assert runner.run_trials(plan) == 0
            return plan

    sent, finding = [], Finding("odd_items", "The items are odd.")
    study = load_study(write_study(tmp_path, 3, temperatures=[0.7]))
    options = RunOptions(log_dir=str(tmp_path / "out"))
    for _ in range(2):
        result = stages.run_study(study, options, stages=[Rounds()], findings=[finding])
    assert (sent[0], len(server.requests), result.finished) == (2, 16, 16)
    assert Counter(read_trials(tmp_path / "out")["item"]) == {"q0": 10, "q1": 4, "q2": 2}
    record = read_record(result.folder)
    assert record.state == {"rounds": {"q0": 5, "q1": 2}} and not record.changes
    assert finding in load(tmp_path / "out").design.findings
    assert capsys.readouterr().out == ""
