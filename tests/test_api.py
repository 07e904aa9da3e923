"""wordtrial from Python."""

import asyncio
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import wordtrial
from tests.support.studies import number_in, run_study, without_report, write_study
from wordtrial.analysis import read_trials
from wordtrial.cli import app

MODEL, SUCCESSOR = "openai/gpt-4o", "openai/gpt-4o-mini"
SUMS = [{"question": f"What is {n} plus 1?", "answer": n + 1} for n in range(16)]
HEADERLESS = pd.DataFrame([(row["question"], row["answer"], "easy") for row in SUMS])


@pytest.fixture(autouse=True)
def project(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"old": "Think.", "new": "Ponder.", "bad": "Guess."}.items():
        Path(f"{name}.txt").write_text(text)
    server.script = lambda request: f"ANSWER: {number_in(request) + (request.system != 'Guess.')}"


def compare(new, **given):
    return wordtrial.compare(
        "old.txt", new, **{"items": SUMS, "model": MODEL, "scope": "general"} | given
    )


def test_a_comparison_is_silent_and_its_result_outlasts_the_next(capfd, server):
    worse = compare("bad.txt", margin=50)
    same = compare(Path("new.txt"), items=pd.DataFrame(SUMS), margin=50)
    assert len([request for request in server.requests if request.system]) == 3 * 16
    assert worse.effects[["condition", "effect_pp", "verdict"]].to_numpy().tolist() == [
        ["bad", -100, "hurts"]
    ]
    assert worse.trials.groupby("condition")["correct"].sum().to_dict() == {"bad": 0, "old": 16}
    assert "hurts" in worse._repr_markdown_() and "hurts" in repr(worse)
    assert wordtrial.gate(same).passed is True
    assert wordtrial.gate(same, margin=1).exit_code == 3
    assert wordtrial.gate(same.folder).passed
    assert wordtrial.gate(worse.trials).exit_code == 1
    with pytest.raises(AssertionError, match=r"bad is worse than old.*-100\.0 points"):
        assert wordtrial.gate(worse).passed
    assert capfd.readouterr() == ("", "")


def test_a_dataframes_gaps_and_numpy_values_are_read_as_a_files_would_be():
    table = pd.DataFrame(SUMS[:2]).assign(context=["Be careful.", None], answer=[1.0, 2.0])
    result = compare("new.txt", items=table.set_axis(pd.Index(["a", "b"], name="id")))
    assert set(result.trials["item"]) == {"a", "b"} and result.trials["correct"].all()


def test_an_unfinished_run_says_why_and_does_not_pass():
    result = compare("new.txt", cap_tokens=1, max_connections=1, margin=90)
    assert not result.complete and "missing" in repr(result)
    assert wordtrial.gate(result).exit_code == 3


def test_it_runs_inside_a_running_event_loop(tmp_path):
    async def cell():
        return wordtrial.run(write_study(tmp_path), items=SUMS[:2], temperature=0)

    assert len(asyncio.run(cell()).trials) == 4


@pytest.mark.parametrize("is_notebook", [True, False])
def test_an_interrupt_inside_an_event_loop_stops_the_calls(server, is_notebook):
    def script(request):
        if len(server.requests) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return "ANSWER: 1"

    async def cell():
        if is_notebook:  # it has the usual handler, where `asyncio.run` sets its own
            signal.signal(signal.SIGINT, signal.default_int_handler)
        compare("new.txt", max_connections=1)

    server.script, usual = script, signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            asyncio.run(cell())
    finally:
        signal.signal(signal.SIGINT, usual)
    assert len(server.requests) < 16
    with without_report():
        assert compare("new.txt").complete


def test_an_ablation_gives_each_rules_effect():
    Path("rules.md").write_text("- Add carefully.\n- Be kind.\n")
    result = wordtrial.ablate("rules.md", items=SUMS, model=MODEL, calls=32)
    assert list(result.effects["text"]) == ["Add carefully.", "Be kind."]
    assert result.complete and len(result.trials) and result._repr_markdown_()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"mragin": 5}, "Did you mean 'margin'"),
        ({"items": []}, "no items"),
        ({"items": ["What is 1 plus 1?"]}, "list of dicts"),
        ({"items": [{"question": object()}]}, "only text"),
        ({"items": pd.DataFrame(SUMS)[["question", "answer", "answer"]]}, "2 columns named"),
        ({"items": HEADERLESS.assign(note="x"), "columns": {"question": 1, "answer": 2}}, "ambig"),
        ({"log_dir": "old.txt"}, "a file is in the way"),
        ({"log_dir": None}, "must be a path"),
        ({"max_connections": 0}, "max_connections"),
        ({"model": "gpt-4o"}, "provider/name"),
        ({"reasoning_effort": "utmost"}, "reasoning_effort"),
        ({"model": [MODEL, "openai/o3"], "new_model": SUCCESSOR}, "exactly one"),
    ],
)
def test_bad_input_raises_before_any_call(server, given, cause):
    with pytest.raises(wordtrial.InputError, match=cause):
        compare("new.txt", **given)
    assert not server.requests


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_items_in_another_order_are_the_same_study(server, has_ids):
    items = [
        ({"id": n} if has_ids else {}) | {"question": row["question"], "answer": row["answer"]}
        for n, row in enumerate(SUMS)
    ]
    first = compare("new.txt", items=items)
    server.requests.clear()
    second = compare("new.txt", items=items[::-1])
    assert not server.requests and not second.loaded.design.study.changes
    assert str(wordtrial.gate(second)) == str(wordtrial.gate(first))


@pytest.mark.parametrize("drop", [True, False])
def test_each_named_level_of_an_index_is_a_column(drop):
    rows = pd.DataFrame({"item": [1, 1, 2, 2], "condition": ["control", "new"] * 2, "correct": 1})
    indexed = rows.set_index("item", append=True).set_index("condition", append=True, drop=drop)
    assert str(wordtrial.gate(indexed)) == str(wordtrial.gate(rows))


@pytest.mark.parametrize("first", [0, 1])
def test_numbers_in_a_mapping_are_all_headers_or_all_positions(server, first):
    items = pd.DataFrame([(row["question"], n, n + 1, "B") for n, row in enumerate(SUMS)])
    question, one, other, answer = range(first, first + 4)
    server.script = lambda request: "ANSWER: B"
    columns = {"question": question, "choices": f"{one}+{other}", "answer": answer}
    assert compare("new.txt", items=items, columns=columns).trials["correct"].mean() == 1
    assert any("What is 7 plus 1?\n\nA) 7\nB) 8" in request.user for request in server.requests)


def test_the_gate_takes_arrays_in_a_frame_and_names_what_it_cannot_take():
    trials = pd.DataFrame({"condition": ["control", "new"] * 200})
    trials = trials.assign(item=trials.index // 2, correct=1, embedding=[np.zeros(2)] * 400)
    assert wordtrial.gate(trials).passed
    with pytest.raises(wordtrial.InputError, match="margin is in points"):
        wordtrial.gate(trials, margin="5")
    with pytest.raises(wordtrial.InputError, match="not from None"):
        wordtrial.gate(None)


def test_the_reasoning_effort_reaches_both_arms_and_lasts_one_command(server):
    def efforts(**given):
        server.requests.clear()
        with without_report():
            compare(
                "old.txt", items=SUMS[:1], model="openai/o3", new_model="openai/o4-mini", **given
            )
        bodies = [request.body for request in server.requests if request.system]
        return [
            body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
            for body in bodies
        ]

    assert efforts(reasoning_effort="low") == ["low", "low"]
    assert efforts() == [None, None]


def test_another_model_is_an_arm_that_pairs_by_item(server):
    server.script = lambda r: f"ANSWER: {number_in(r) + (r.model != 'gpt-4o' or number_in(r) < 4)}"
    result = compare("old.txt", new_model=SUCCESSOR)
    calls = Counter((request.model, request.system) for request in server.requests)
    assert calls == {("gpt-4o", "Think."): 16, ("gpt-4o-mini", "Think."): 16}
    (effect,) = result.effects.itertuples()
    assert (effect.effect_pp, effect.verdict, effect.caveats) == (75, "helps", "")
    assert wordtrial.gate(result).passed and wordtrial.gate(result.folder).passed
    assert "Cost" in result.summary and "Time" in result.summary
    with pytest.raises(wordtrial.InputError, match="nothing to compare"):
        compare("old.txt", new_model=MODEL)


def test_a_condition_can_name_a_listed_model_and_gets_its_settings(server, tmp_path):
    Path("successor.yaml").write_text("model: next")
    models = [MODEL, {"model": SUCCESSOR, "label": "next", "settings": {"top_p": 0.5}}]
    arms = ["control", "successor.yaml"]
    study = write_study(tmp_path, models=models, conditions=arms, temperatures=[0])
    assert "Trials: 6." in CliRunner().invoke(app, ["plan", str(study)]).output
    assert "---- successor, item" in CliRunner().invoke(app, ["preview", str(study)]).output
    assert run_study(study).code == 0
    calls = Counter((request.model, request.body.get("top_p")) for request in server.requests)
    assert calls == {("gpt-4o", None): 3, ("gpt-4o-mini", 0.5): 3}


def test_control_characters_in_names_never_reach_the_terminal(tmp_path):
    name = "a\x1b[2J\x07\x9b\u202eb"
    study = write_study(tmp_path, name=name, models=[{"model": MODEL, "label": name}])
    outputs = [
        run_study(study, "--cap-tokens", 1, "--max-connections", 1).output,
        run_study(study, report=True).output,
        CliRunner().invoke(app, ["plan", str(study)]).output,
        CliRunner().invoke(app, ["gate", str(tmp_path / "out")]).output,
    ]
    assert all("[2J" in output for output in outputs[:3])
    assert not set("".join(outputs)) & set("\x1b\x07\x9b\u202e")


def test_importing_is_cheap_and_gating_a_table_needs_neither_inspect_nor_statsmodels():
    rows = "".join(f"{n},{arm},{n % 5 > 0}\n" for arm in ("control", "new") for n in range(400))
    Path("trials.csv").write_text(f"item,condition,correct\n{rows}")
    program = (
        "import sys, wordtrial\n"
        "assert 'pandas' not in sys.modules and 'pydantic' not in sys.modules\n"
        "from wordtrial.cli import app\n"
        "assert app(['gate', 'trials.csv'], standalone_mode=False) == 0\n"
        "heavy = {'inspect_ai', 'statsmodels', 'matplotlib', 'nltk'} & sys.modules.keys()\n"
        "assert not heavy, heavy"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_editing_a_check_repeats_no_trial(server):
    def mean_score(word):
        rows = [
            {"question": row["question"], "assert": [{"type": "contains", "value": word}]}
            for row in SUMS[:4]
        ]
        with without_report():
            folder = compare("new.txt", items=rows).folder
        return read_trials(folder)["correct"].mean()

    assert mean_score("ANSWER") == 1
    server.requests.clear()
    assert (mean_score("ANSWER: 2"), mean_score("ANSWER"), server.requests) == (0.25, 1, [])
