import json
import shutil
from unittest.mock import patch

import pytest
import yaml
from typer.testing import CliRunner

from tests.support.commands import ROOT
from tests.support.server import Reply, ScriptedServer
from tests.support.studies import number_in, run_study, without_report, write_study
from wordtrial.analysis.loading import load
from wordtrial.analysis.screening import is_screen
from wordtrial.assembly import ItemOptions
from wordtrial.cli import app
from wordtrial.conditions import load_arm
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import task_items
from wordtrial.spec.building import load_study
from wordtrial.workflows.suggest.search import SearchFolder
from wordtrial.workflows.suggest.source import read_source

ITEMS = 12
CHATTER = "This is very easy. It really adds up. However, we check. Thus it holds."


def helped_by(*banned):
    """Right only where the system prompt holds one of these, and on the first sum."""

    def script(request):
        number = number_in(request)
        right = number == 0 or any(text in request.system for text in banned)
        return f"{CHATTER}\nANSWER: {number + 1 + (not right)}"

    return script


def suggest(*arguments):
    with without_report():
        return CliRunner().invoke(app, ["suggest", *map(str, arguments)], catch_exceptions=False)


def fault(*arguments):
    with pytest.raises(InputError) as caught:
        suggest(*arguments)
    return caught.value.message


@pytest.fixture(scope="module")
def control(tmp_path_factory):
    """The folder of a control run, and its requests."""
    folder = tmp_path_factory.mktemp("control")
    (folder / "house.txt").write_text("You do sums.")
    model = {"model": "openai/gpt-4o", "label": "mine", "settings": {"top_p": 0.9}}
    keys = {"system_prompt": "house.txt", "max_tokens": 99, "temperatures": [0.3]}
    study = write_study(folder, ITEMS, conditions=["control"], models=[model], **keys)
    with ScriptedServer(helped_by()) as server, patch.dict("os.environ", server.environment):
        assert run_study(study).code == 0
    return folder / "out", server.requests


@pytest.fixture(scope="module")
def written(control, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search") / "suggested"
    return folder, suggest(control[0], "--out", folder).output


@pytest.fixture
def search(written, tmp_path):
    """A moved copy, with the two candidates that share no word."""
    folder = shutil.copytree(written[0], tmp_path / "moved")
    screen = folder / "screen.yaml"
    screen.write_text(screen.read_text().replace("- conditions/most_frequent.yaml\n", ""))
    return folder


def test_candidates_are_condition_files_with_placebos(written):
    folder, output = written
    bans = {path.stem: load_arm(str(path)).bans[0].words for path in folder.glob("conditions/*")}
    assert bans == {
        "intensifiers": ("really", "very"),
        "connectives": ("however", "thus"),
        "most_frequent": ("however", "really", "thus", "very"),
    }
    placebo = load_arm("placebo:conditions/intensifiers.yaml", folder)
    assert placebo.placebo and len(placebo.bans[0].words) == 2
    assert "intensifiers (in 40.0% of sentences): really, very" in output
    assert f"wordtrial suggest {folder} --run" in output


def test_a_real_gain_is_confirmed_on_other_items(control, search, server):
    server.script = helped_by('"very"')
    output = suggest(search, "--run").output
    assert "Confirmed: intensifiers beats both the control and its placebo" in output

    screen, confirm = load(search / "screen"), load(search / "confirm")
    assert set(screen.trials["item"]).isdisjoint(confirm.trials["item"])
    assert set(confirm.design.arms) == {"control", "intensifiers", "intensifiers_placebo"}
    assert set(confirm.trials["model"]) == {"mine"}
    assert is_screen(screen.design) and not is_screen(confirm.design)
    assert "points" not in output.partition("Stage 2")[0]
    gain = 100 * (1 - confirm.trials.query("condition == 'control'")["correct"].mean())
    assert f"against control: +{gain:.1f} points" in output

    def bodies(requests):
        return sorted(json.dumps(r.body, sort_keys=True) for r in requests if '"' not in r.system)

    assert bodies(server.requests) == bodies(control[1])

    calls = len(server.requests)
    assert "Confirmed" in suggest(search, "--run").output
    assert len(server.requests) == calls

    study = yaml.safe_load((search / "confirm.yaml").read_text())
    (search / "confirm.yaml").write_text(yaml.safe_dump(study | {"margin_pp": 10}))
    assert "confirms nothing" in fault(search, "--run")


def test_a_gain_that_the_placebo_shares_is_not_confirmed(search, server):
    server.script = helped_by("Do not use")
    assert "was not shown to beat both" in suggest(search, "--run").output


def test_an_incomplete_screen_chooses_nothing_and_resumes(search, server):
    working = helped_by()
    server.script = lambda r: Reply("no", status=400) if number_in(r) % 3 == 1 else working(r)
    result = suggest(search, "--run")
    assert result.exit_code == 1 and "The screen is incomplete" in result.output

    server.script = working
    assert "no candidate was ahead" in suggest(search, "--run").output
    assert not (search / "confirm.yaml").exists()


def test_an_earlier_search_and_other_files_are_kept(control, search, tmp_path):
    edited = (search / "screen.yaml").read_text()
    assert "already holds this search" in suggest(control[0], "--out", search).output
    assert "other logs or options" in fault(control[0], "--out", search, "--seed", 1)
    assert "only --run applies" in fault(search, "--seed", 1)
    assert (search / "screen.yaml").read_text() == edited

    (tmp_path / "screen.yaml").write_text("mine")
    assert "is in the way" in fault(control[0], "--out", tmp_path)
    assert not (tmp_path / "conditions").exists()


def test_unusable_sources_are_named(control, tmp_path):
    assert "Unknown model 'yours'" in fault(control[0], "--out", tmp_path, "--model", "yours")
    table = tmp_path / "trials.csv"
    table.write_text("model,task,item,condition,correct\nm,t,1,control,1\n")
    assert "does not hold the questions" in fault(table, "--out", tmp_path)


@pytest.mark.parametrize("request_", [None, False, "End with ANSWER: and the number."])
def test_the_items_are_the_studys_own_even_once_their_file_is_gone(server, tmp_path, request_):
    rows = [{"id": f"q{n}", "question": f"What is {n} plus 1?", "answer": n + 1} for n in range(5)]
    rows[0]["context"] = "There are 0 eggs.\n\nA) is no option. " * 50 + "Count them."
    rows[1]["system_prompt"] = "Be calm."
    turns = [("user", "2 plus 0?"), ("assistant", "2"), ("user", "And 1 more?")]
    rows[2]["question"] = [{"role": role, "content": text} for role, text in turns]
    rows[3] |= {"choices": ["4", "5"], "answer": "A"}
    file = tmp_path / "sums.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    study = write_study(tmp_path, 0, conditions=["control"], answer_request=request_)
    server.script = helped_by()
    assert run_study(study).code == 0
    given = load_study(study)
    file.unlink()

    suggest(tmp_path / "out", "--out", search := tmp_path / "search")
    SearchFolder(search).write_confirmation("neutral_ban")
    halves = [load_study(search / f"{half}.yaml") for half in ("screen", "confirm")]
    stored = [item for half in halves for item in half.tasks[0].items]
    assert {i.id: i.hash for i in stored} == {i.id: i.hash for i in given.tasks[0].items}
    assert {half.file.answer_request for half in halves} == {given.file.answer_request}


def test_the_items_of_a_log_of_the_first_release_are_found():
    source = read_source([str(ROOT / "tests/formats/1/out")], None, seed=0)
    given = task_items("custom", ItemOptions(items="items.csv"), ROOT / "tests/formats/1")
    assert [item.hash for item in source.items] == [item.hash for item in given]
