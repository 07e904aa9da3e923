"""A pilot chooses each model's level once, and stays out of the result."""

import pytest
from typer.testing import CliRunner

from tests.support.studies import run_study, write_study
from wordtrial.analysis.loading import load
from wordtrial.analysis.report.summary import summarise
from wordtrial.assembly import ItemOptions
from wordtrial.cli import app
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import task_items
from wordtrial.stages import pilot
from wordtrial.stages.pilot import best_level, next_level

TASK = "ethical_dilemmas"
AUTO = {"task": TASK, "items": "generated", "count": 4, "difficulty": "auto"}


@pytest.mark.parametrize(
    ("accuracy", "level"),
    [
        ([1, 1, 1, 1, 1, 0.9, 0.7, 0.4, 0.2], 6),
        ([0.7, 0.4, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2], 0),
        ([1, 1, 1, 0.9, 0.84, 0.66, 0.3, 0.2, 0.2], 5),
        ([1] * 9, 8),
        ([0.1] * 9, 0),
    ],
)
def test_the_search_finds_the_best_level_in_four_tries(accuracy, level):
    tried = {}
    while (one := next_level(range(9), tried)) is not None:
        tried[one] = accuracy[one]
    assert best_level(tried) == level and len(tried) <= 4


def test_each_model_gets_its_own_level_which_is_never_chosen_again(server, tmp_path, monkeypatch):
    monkeypatch.setattr(pilot, "PILOT_ITEMS", 10)
    pilot._pilot_items.cache_clear()
    piloted = {n: pilot._pilot_items(TASK, 42, n) for n in (1, 2, 3)}

    def answer(request):
        """gpt-4o gets 70% at level 3 and all of the rest. The other model gets none."""
        for level, items in piloted.items():
            for place, item in enumerate(items):
                if item.question in request.user:
                    right = request.model == "gpt-4o" and (level < 3 or place < 7)
                    return f"ANSWER: {item.answer if right else 'AB'[item.answer == 'A']}"
        return "ANSWER: A"

    server.script = answer
    models = ["openai/gpt-4o", "openai/gpt-4o-mini"]
    path = write_study(tmp_path, 0, models=models, tasks=[AUTO], temperatures=[0])
    result = run_study(path)
    assert result.code == 0 and "No level fits openai/gpt-4o-mini" in result.output, result.output
    assert len(server.requests) == 2 * 2 * 10 + 2 * 2 * 4

    loaded = load(tmp_path / "out")
    assert len(loaded.trials) == 16 and set(loaded.trials["task"]) == {TASK}
    chosen = loaded.trials.groupby("model")["difficulty"].unique().map(list).to_dict()
    assert chosen == {models[0]: [3], models[1]: [1]}
    summary = summarise(loaded)
    assert not (summary.left_out or loaded.design.findings or loaded.design.interim)
    assert "no_level_fits" in set(summary.warnings["code"])
    assert "level 3, with 70% right" in summary.markdown()

    (tmp_path / "shared.txt").write_text("Be brief.")
    keys = {"models": models, "tasks": [AUTO], "temperatures": [0], "system_prompt": "shared.txt"}
    assert run_study(write_study(tmp_path, 0, **keys)).code == 0
    assert len(server.requests) == 56 + 16
    pilot._pilot_items.cache_clear()


def test_plan_and_preview_need_no_pilot_and_a_lone_task_is_refused(tmp_path):
    path = str(write_study(tmp_path, 0, tasks=[AUTO]))
    planned = CliRunner().invoke(app, ["plan", path, "--stop-early", "--count", "30"])
    assert "40 to 80" in planned.output and "Expected calls" in planned.output, planned.output
    assert "A pilot will choose" in CliRunner().invoke(app, ["preview", path]).output
    with pytest.raises(InputError, match="only a study runs"):
        task_items(TASK, ItemOptions(items="generated", difficulty="auto"), tmp_path)


def test_a_model_that_guesses_between_two_options_fits_no_level(server, tmp_path, monkeypatch):
    monkeypatch.setattr(pilot, "PILOT_ITEMS", 4)
    pilot._pilot_items.cache_clear()
    server.script = lambda request: "ANSWER: VALID"
    path = write_study(tmp_path, 0, tasks=[AUTO | {"task": "syllogisms"}], temperatures=[0])
    output = " ".join(run_study(path, report=True).output.split())
    pilot._pilot_items.cache_clear()
    assert "looked for 60% to 85% right, and found 50% at level 1" in output
    assert "Warning (no_level_fits)" in output


def test_a_pilot_that_the_cap_stops_does_not_deny_its_stored_trials(server, tmp_path):
    server.script = lambda request: "ANSWER: A"
    path = write_study(tmp_path, 0, tasks=[AUTO], temperatures=[0])
    result = run_study(path, "--cap-tokens", 1)
    assert result.code == 1 and server.requests and "before the pilot is done" in result.output
    assert "0 trials are stored" not in result.output
