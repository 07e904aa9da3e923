import re

import pytest
from typer.testing import CliRunner

from tests.support.commands import ROOT, run
from tests.support.studies import run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.cli import app
from wordtrial.spec.building import load_study
from wordtrial.workflows.forecast import forecast
from wordtrial.workflows.tokens import Range, conversations, exactly


def plan(*arguments):
    result = CliRunner(env={"COLUMNS": "200"}).invoke(app, ["plan", *map(str, arguments)])
    assert result.exit_code == 0, result.exception
    return result.output


def detectable(output):
    return float(re.search(r"power: ([\d.]+) points", output)[1])


def test_the_ban_paper_is_planned_without_a_key_or_a_call(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    done = run("wordtrial", "plan", ROOT / "studies" / "vocabulary-bans.yaml")
    assert "Items: 130. Cells: 210. Trials: 15,600." in done.stdout
    assert "15,600 to 24,960" in done.stdout  # 3,120 E-Prime trials may each retry three times
    assert 3 < detectable(done.stdout) < 5
    assert "$" in done.stdout and "genai-prices" in done.stdout
    assert not server.requests


def test_cost_is_tokens_times_the_users_prices_and_never_a_partial_sum(tmp_path):
    study = write_study(tmp_path, items=50, max_tokens=1000)
    (tmp_path / "prices.yaml").write_text("openai/gpt-4o: {input: 0, output: 10}")
    assert "$0.10 to $2.00" in plan(study, "--prices", tmp_path / "prices.yaml")
    models = ["--model", "openai/gpt-4o", "--model", "openai/unpriced"]
    output = plan(study, "--prices", tmp_path / "prices.yaml", *models)
    assert re.search("total.*no price", output)


def test_the_items_said_to_be_needed_do_detect_the_effect(tmp_path):
    output = plan(write_study(tmp_path, items=20), "--effect", 8)
    needed = int(re.search(r"8 points: ([\d,]+)", output)[1].replace(",", ""))
    assert detectable(plan(write_study(tmp_path, items=needed))) == pytest.approx(8, abs=0.05)


def test_retries_resend_the_conversation():
    load = conversations(exactly(1), exactly(100), exactly(30), Range(0, 2), cap=2)
    assert load == (Range(1, 3), Range(100, 100 + 200 + 300), Range(30, 90))


def test_a_pilot_narrows_the_ranges_and_they_hold_what_a_run_uses(server, tmp_path):
    def reply(request):
        breaks_ban = request.attempt == 1 and request.body["seed"] == 42
        return ("It is " if breaks_ban else "It seems ") + "so " * 96 + "\nANSWER: 1"

    server.script = reply
    path = write_study(tmp_path, items=10, conditions=["control", "e_prime"])
    assert run_study(path).code == 0
    trials = read_trials(tmp_path / "out")
    (blind,), (informed,) = (forecast(load_study(path), p).loads.values() for p in (None, trials))
    used = trials["total_output_tokens"].sum()
    for load in (blind, informed):
        assert load.calls.low < len(server.requests) < load.calls.high
        assert load.output_tokens.low < used < load.output_tokens.high
    assert informed.output_tokens.high < 1.5 * used < blind.output_tokens.high
    assert detectable(plan(path, "--pilot", tmp_path / "out")) < detectable(plan(path))


def test_rewriting_judging_and_validation_are_counted(tmp_path):
    keys = {"translator": "openai/gpt-4o-mini", "judge": "openai/gpt-4o", "temperatures": [0]}
    validation = {"targets": 2, "random": 1}
    path = write_study(
        tmp_path, 10, conditions=["control", "anglish"], validation=validation, **keys
    )
    calls = {line.stage: load.calls for line, load in forecast(load_study(path)).loads.items()}
    assert calls == {
        "rewriting": Range(10, 30),
        "judging": Range(13, 25),
        "trials": Range(20, 20),
        "validation rewriting": Range(3, 45),
        "validation trials": Range(3, 15),
    }


def test_one_file_under_several_tasks_adds_no_clusters(tmp_path):
    (tmp_path / "mine.csv").write_text("question,answer\nWhat is 1 + 1?,2\nWhat is 1 + 2?,3\n")
    study = load_study(ROOT / "studies" / "vocabulary-bans.yaml", items=str(tmp_path / "mine.csv"))
    size = forecast(study).size
    assert (size.items, size.clusters) == (14, 2)
