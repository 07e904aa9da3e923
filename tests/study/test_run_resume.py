import json
import shutil
import signal
from collections import Counter

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.support.studies import (
    Hold,
    answer_sum,
    number_in,
    repeated_calls,
    run_study,
    running,
    stored_trials,
    trial_of,
    wait_until,
    write_items,
    write_study,
)
from wordtrial.analysis import read_trials


def record_in(folder):
    return json.loads((folder / "study.json").read_text())


def test_only_new_cells_run_and_removing_one_or_moving_the_folder_breaks_nothing(server, tmp_path):
    server.script = answer_sum
    assert run_study(write_study(tmp_path)).code == 0
    assert len(server.requests) == 12
    logs = list_eval_logs(str(tmp_path / "out/trials/openai--gpt-4o/custom"))
    assert len(logs) == 2

    (tmp_path / "out").rename(moved := tmp_path / "moved")
    study = write_study(
        tmp_path, conditions=["control", "no_have"], models=["openai/gpt-4o", "openai/gpt-4o-mini"]
    )
    assert run_study(study, log_dir=moved).code == 0
    assert len(server.requests) == 12 + 3 * 6
    assert repeated_calls(server) == 0
    assert Counter(read_trials(moved)["condition"]) == {"control": 12, "no_have": 12}

    record = record_in(moved)
    assert [change.partition(": ")[2] for change in record["changes"]] == [
        "Added the model openai/gpt-4o-mini.",
        "Added the condition no_have.",
        "Removed the condition neutral_ban.",
    ]
    assert record["extended_after_report"]
    assert len(record["first"]["cells"]) == 2

    assert run_study(write_study(tmp_path), log_dir=moved).code == 0
    assert len(server.requests) == 30, "what was removed is still there"


def test_an_edited_item_prompt_or_setting_is_never_mixed_with_old_results(server, tmp_path):
    server.script = answer_sum
    rule = tmp_path / "rule.yaml"
    rule.write_text("instruction: Be brief.\n")
    keys = {"conditions": ["control", "rule.yaml"], "temperatures": [0], "items": 0}
    write_items(items := tmp_path / "sums.jsonl", 2)
    study = write_study(tmp_path, **keys)
    run_study(study)

    rule.write_text("instruction: Be very brief.\n")
    assert "Changed the prompt of rule." in run_study(study).output
    assert len(server.requests) == 4 + 2

    items.write_text(items.read_text().replace("What is 0", "What is 50"))
    assert "Changed the items of custom." in run_study(study).output
    trials = read_trials(tmp_path / "out")
    assert sorted(trials["answer"]) == ["2", "2", "51", "51"]

    model = {"model": "openai/gpt-4o", "settings": {"top_p": 0.5}}
    output = run_study(write_study(tmp_path, models=[model], margin_pp=2, **keys)).output
    assert "Changed the name or settings of openai/gpt-4o." in output
    assert "Changed the equivalence margin from none to 2.0." in output
    assert [request.body.get("top_p") for request in server.requests[8:]] == [0.5] * 4
    assert len(read_trials(tmp_path / "out")) == 4


def test_one_model_under_two_labels_is_two_models(server, tmp_path):
    models = [
        {"model": "openai/o3", "label": name, "tier": "big", "settings": {"reasoning_effort": name}}
        for name in ("low", "high")
    ]
    assert run_study(write_study(tmp_path, items=1, models=models)).code == 0
    efforts = Counter(r.body["reasoning"]["effort"] for r in server.requests if "What is" in str(r))
    assert efforts == {"low": 4, "high": 4}
    assert Counter(read_trials(tmp_path / "out")["model"]) == {"low": 4, "high": 4}
    assert record_in(tmp_path / "out")["current"]["tiers"] == {"low": "big", "high": "big"}


def test_arms_stay_side_by_side_even_when_one_retries(server, tmp_path):
    server.script = lambda request: "It is so.\nANSWER: 1"
    keys = {"conditions": ["control", "e_prime"], "retries": 3, "temperatures": [0]}
    assert run_study(write_study(tmp_path, 16, **keys), "--max-connections", 2).code == 0
    first_attempts = [request for request in server.requests if request.attempt == 1]
    lead = [1 if request.system == first_attempts[0].system else -1 for request in first_attempts]
    assert len(first_attempts) == 32 and len(server.requests) == 80
    assert max(abs(sum(lead[:end])) for end in range(32)) <= 5


def test_the_order_of_items_is_set_by_the_seed(server, tmp_path):
    def order(seed, folder):
        server.requests.clear()
        study = write_study(tmp_path, 6, conditions=["control"], temperatures=[0], seed=seed)
        run_study(study, "--max-connections", 1, log_dir=tmp_path / folder)
        return [number_in(request) for request in server.requests]

    assert order(1, "a") == order(1, "b") != order(2, "c")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_from_a_copy_and_pays_again_only_for_calls_in_flight(
    server, tmp_path, stop
):
    server.script = hold = Hold(free=13)
    study = write_study(tmp_path, items=8)
    with running(study, "--max-connections", 2) as process:
        wait_until(lambda: len(hold.held) == 2)
        second = run_study(study)
        assert second.code == 2 and "Another run is using" in second.output
        wait_until(lambda: stored_trials(tmp_path / "out") == 13)
        process.send_signal(stop)
        output = process.communicate(timeout=120)[0]
    hold.released.set()
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "the same command resumes" in output and "Traceback" not in output

    shutil.copytree(tmp_path / "out", copy := tmp_path / "copy")
    assert run_study(study, log_dir=copy).code == 0
    paid_twice = {t for t, calls in Counter(map(trial_of, server.requests)).items() if calls > 1}
    assert paid_twice == set(map(trial_of, hold.held))
    assert len(read_trials(copy)) == 32
    assert not list(copy.rglob("*.journal"))
    assert sum(len(read_eval_log(log).samples) for log in list_eval_logs(str(copy))) == 32


def test_a_folder_above_another_study_or_of_no_known_kind_is_refused(server, tmp_path):
    (tmp_path / "out" / "earlier").mkdir(parents=True)
    (tmp_path / "out" / "earlier" / "study.json").write_text("{}")
    for folder, cause in [(None, "holds another study, in earlier"), ("s4://logs", "Cannot use")]:
        result = run_study(write_study(tmp_path), log_dir=folder)
        assert result.code == 2 and cause in result.output
    assert not server.requests


def test_a_damaged_log_is_named_before_any_call(server, tmp_path):
    study = write_study(tmp_path, items=1)
    run_study(study)
    log = next((tmp_path / "out").rglob("*.eval"))
    log.write_bytes(log.read_bytes()[:200])
    result = run_study(study)
    assert result.code == 2 and log.name in result.output
    assert len(server.requests) == 4
