"""A study that stops by design is complete, and nothing done midway buys it a verdict."""

import json
import re

import pandas as pd
import pytest
import yaml

import wordtrial
from tests.support.server import Reply
from tests.support.studies import (
    Hold,
    number_in,
    repeated_calls,
    run_study,
    running,
    stored_trials,
    wait_until,
    write_items,
    write_study,
)
from tests.support.warnings import find_warnings
from wordtrial.analysis import compare, read_trials
from wordtrial.analysis.gate import Outcome, decide
from wordtrial.analysis.loading import load
from wordtrial.workflows.sensitivity import expected_lines, one_trial_advice

ITEMS = 60
PROMPTS = {"old": "Be brief.", "good": "Be careful.", "same": "Be short."}


def answer(request):
    """Right on every fifth sum, and on nearly all if told to be careful."""
    number = number_in(request)
    right = number % 20 != 7 if "careful" in request.system else number % 5 == 0
    return f"ANSWER: {number + 1 + (not right)}"


@pytest.fixture
def study(server, tmp_path):
    server.script = answer

    def written(*arms, items=ITEMS, **keys):
        for name, text in PROMPTS.items():
            (tmp_path / f"{name}.txt").write_text(text)
        conditions = [f"{arm}.txt" for arm in ("old", *arms)]
        keys = {"baseline": "old", "temperatures": [0], "stop_early": True} | keys
        return write_study(tmp_path, items, conditions=conditions, **keys)

    return written


def effects(path):
    return compare(read_trials(path.parent / "out")).set_index("condition")


def test_an_arm_stops_while_the_others_go_on_and_the_study_is_complete(server, study, tmp_path):
    path = study("good", "same")
    result = run_study(path, report=True)
    assert result.code == 0, result.output
    report = tmp_path / "out" / "report"
    table = pd.read_csv(report / "tables" / "effects.csv").set_index("condition")
    look = table.look["good"]
    assert (table.verdict["good"], table.look["same"]) == ("helps", 10) and look < 8
    assert table["items"].to_dict() == {"good": 6 * look, "same": ITEMS}
    assert len(server.requests) == 2 * ITEMS + 6 * look
    assert f"saved {ITEMS - 6 * look} of 180 calls" in (report / "report.html").read_text()
    assert (report / "figures" / "looks.svg").exists()
    by_look = pd.read_csv(report / "tables" / "looks.csv").query("condition == 'good'")
    assert list(by_look["items"]) == list(range(6, 6 * look + 1, 6))

    assert run_study(study("good", "same", stop_early=None)).code == 0
    assert len(server.requests) == 2 * ITEMS + 6 * look
    for source in (tmp_path / "out", report / "trials.csv"):
        loaded = load(source)
        assert not loaded.design.interim and not loaded.left_out
        assert "missing_cells" not in set(find_warnings(loaded.trials, loaded.design)["code"])
        again = compare(loaded.trials).set_index("condition")
        assert again.low_pp["good"] == pytest.approx(table.low_pp["good"])
        assert again.caveats["good"] == ""


def test_a_failed_trial_adds_no_look_and_later_edits_keep_the_looks_honest(server, study, tmp_path):
    def fails_in_the_second_look(request):
        return Reply("odd", status=400) if len(server.requests) == 15 else answer(request)

    server.script, path = fails_in_the_second_look, study("good")
    result = run_study(path, "--max-connections", 1)
    assert result.code == 1 and "no look is taken" in result.output
    assert "--no-stop-early" in result.output
    loaded = load(tmp_path / "out")
    row = compare(loaded.trials).iloc[0]
    assert (row.look, row["items"], row.verdict) == (1, 6, "inconclusive")
    assert decide(loaded.trials, loaded.design).outcome == Outcome.NOT_SHOWN

    assert run_study(path).code == 0
    loaded, look = load(tmp_path / "out"), effects(path).look["good"]
    assert look < 10 and len(loaded.trials) == 12 * look and repeated_calls(server) == 1
    assert decide(loaded.trials, loaded.design).outcome == Outcome.NO_WORSE

    assert run_study(study("good", items=ITEMS + 4)).code == 0
    assert effects(path).loc["good", ["look", "items"]].tolist() == [10, ITEMS + 4]
    record = json.loads((tmp_path / "out" / "study.json").read_text())
    assert record["extended_after_report"] and "after a look" in " ".join(record["changes"])


def test_a_cap_and_a_kill_end_in_the_result_of_an_unbroken_run(server, study, tmp_path):
    path = study("good")
    assert run_study(path, log_dir=tmp_path / "unbroken").code == 0
    unbroken, calls = compare(read_trials(tmp_path / "unbroken")), len(server.requests)

    server.requests.clear()
    assert run_study(path, "--cap-tokens", 1).code == 1
    hold = Hold(free=15 - stored_trials(tmp_path / "out"))

    def held(request):
        hold(request)
        return answer(request)

    server.script = held
    with running(path, "--max-connections", 1) as process:
        wait_until(lambda: hold.held and stored_trials(tmp_path / "out") == 15)
        process.kill()
    hold.released.set()
    loaded = load(tmp_path / "out")
    assert decide(loaded.trials, loaded.design).outcome == Outcome.NOT_SHOWN

    server.script = answer
    assert run_study(path).code == 0
    pd.testing.assert_frame_equal(compare(read_trials(tmp_path / "out")), unbroken)
    assert len(server.requests) == calls + len(hold.held)


def test_an_arm_added_later_takes_its_own_looks_and_repays_nothing(server, study):
    assert run_study(study("good")).code == 0
    path = study("good", "same")
    assert run_study(path).code == 0
    table = effects(path)
    assert (table.verdict["good"], table["items"]["same"]) == ("helps", ITEMS)
    assert repeated_calls(server) == 0


def test_an_unreadable_verdict_does_not_end_the_run_at_its_look(server, study, tmp_path):
    def script(request):
        text = json.dumps(request.body["messages"])
        if "GRADE" not in text:
            return f"Sum {number_in(request)} is {'fine' if 'careful' in text else 'poor'}."
        if re.search(r"Sum \d*[05] is", text):
            return "Hard to say."
        return f"GRADE: {'C' if ' is fine.' in text else 'I'}"

    server.script = script
    (tmp_path / "rubric.txt").write_text("It helps.")
    path = study("good", items=30)
    content = yaml.safe_load(path.read_text())
    content["tasks"][0] |= {"grade": "rubric", "rubric": "rubric.txt"}
    path.write_text(yaml.safe_dump(content | {"grader": content["models"][0]}))
    result = run_study(path, report=True)
    assert result.code == 0, result.output
    page = (tmp_path / "out" / "report" / "report.md").read_text("utf-8")
    assert "Score (%)" in page and "Accuracy (%)" not in page and "Accuracy" not in result.output
    loaded, calls = load(tmp_path / "out"), len(server.requests)
    advice = find_warnings(loaded.trials, loaded.design).set_index("code").advice["missing_cells"]
    assert not loaded.design.interim and "no run repeats" in advice
    assert run_study(path).code == 0 and len(server.requests) == calls


def test_looks_cannot_be_chosen_after_the_trials_were_seen(server, study, tmp_path):
    path = study("good", items=10, stop_early=None)
    assert run_study(path).code == 0
    refused = run_study(path, "--stop-early")
    assert refused.code == 2 and "began without stopping early" in refused.output
    (tmp_path / "out" / "study.json").unlink()
    result = run_study(path, "--stop-early")
    assert "before the looks were fixed" in result.output and len(server.requests) == 20
    assert effects(path).look["good"] == 10


def test_a_caveat_keeps_an_arm_running(server, study):
    def loses_replies(request):
        if "careful" in request.system or number_in(request) % 5 == 0:
            return f"ANSWER: {number_in(request) + 1}"
        return "Let me think about it."

    server.script, path = loses_replies, study("good", items=30)
    assert run_study(path).code == 0
    row = effects(path).loc["good"]
    assert (row.verdict, row.look) == ("helps", 10) and row.caveats


def test_the_plan_advises_one_trial_only_where_there_are_repeats():
    from wordtrial.analysis.power import ASSUMED, Size

    assert one_trial_advice(Size(clusters=500, items=500, trials=4), ASSUMED, 3, 0.8)
    assert not one_trial_advice(Size(clusters=500, items=500), ASSUMED, 3, 0.8)
    lines = expected_lines(Size(clusters=1600, items=1600), ASSUMED, 4, None)[1:-1]
    calls = [int(line.split()[2].replace(",", "")) for line in lines]
    assert len(calls) == 5 and calls[1:] == sorted(calls[1:], reverse=True) and max(calls) <= 3200


def test_a_comparison_stops_once_it_is_no_worse_and_then_passes(server, tmp_path, monkeypatch):
    def slightly_better(request):
        number = number_in(request)
        right = number % 2 or (number % 10 == 0 and "careful" in request.system)
        return f"ANSWER: {number + 1 + (not right)}"

    server.script = slightly_better
    monkeypatch.chdir(tmp_path)
    for name, text in PROMPTS.items():
        (tmp_path / f"{name}.txt").write_text(text)
    write_items(tmp_path / "sums.jsonl", 80)
    options = {"items": "sums.jsonl", "model": "openai/gpt-4o", "margin": 22, "stop_early": True}
    result = wordtrial.compare("old.txt", "good.txt", **options)
    (row,) = result.effects.itertuples()
    assert (row.verdict, row.no_worse, row.caveats) == ("inconclusive", True, "")
    assert len(result.trials) == 16 * row.look < 100
    assert wordtrial.gate(result).passed
