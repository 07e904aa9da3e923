"""Folders that release 0.1.0 left when it was killed. Never edit the samples.

`own/` has 7 of its 16 trials, and `theirs/`, of another package's task, 4 of its 6.
`stop-arg/` and `stop-body/` have 5 of 8, from a model with a `stop_token`.
"""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.studies import answer_sum, run_study, write_items
from wordtrial.analysis import read_trials

KEY = ["item", "condition", "trial", "started"]


@pytest.fixture
def folder(tmp_path, server):
    server.script = answer_sum
    return shutil.copytree(Path(__file__).parent / "1-killed", tmp_path / "killed")


def trials_in(folder):
    return set(read_trials(folder)[KEY].itertuples(index=False))


@pytest.mark.parametrize(("name", "stored", "planned"), [("own", 7, 16), ("theirs", 4, 6)])
def test_it_resumes_with_only_its_missing_calls(folder, server, name, stored, planned):
    before = trials_in(folder / name)
    result = run_study(folder / f"{name}.yaml", log_dir=folder / name)
    assert result.code == 0 and "changed" not in result.output
    assert (len(before), len(server.requests)) == (stored, planned - stored)
    assert before < trials_in(folder / name) and len(trials_in(folder / name)) == planned
    assert len(list(folder.rglob("*.set-aside"))) == 2, "the logs as they were are kept"


def test_its_own_items_and_temperatures_grow_without_repaying(folder, server):
    write_items(folder / "sums.jsonl", 5)
    study = folder / "own.yaml"
    study.write_text(study.read_text().replace("- 0.7\n", "- 0.7\n- 1\n"))
    assert run_study(study, log_dir=folder / "own").code == 0
    assert (len(trials_in(folder / "own")), len(server.requests)) == (30, 30 - 7)


def test_another_packages_task_grows_without_repaying(folder, server):
    result = run_study(folder / "theirs.yaml", "--count", 5, log_dir=folder / "theirs")
    assert result.code == 0
    assert (len(trials_in(folder / "theirs")), len(server.requests)) == (10, 10 - 4)


def test_an_edit_to_another_packages_task_is_not_mistaken_for_growth(folder, server):
    code = folder / "mine.py"
    code.write_text(code.read_text().replace("numeric=True", "numeric=False"))
    assert run_study(folder / "theirs.yaml", log_dir=folder / "theirs").code == 0
    assert len(server.requests) == 6


@pytest.mark.parametrize("name", ["stop-arg", "stop-body"])
@pytest.mark.parametrize(("token", "calls"), [("END", 8 - 5), ("STOP", 8)])
def test_a_stop_token_repays_nothing_unless_it_has_changed(folder, server, name, token, calls):
    study = folder / f"{name}.yaml"
    content = yaml.safe_load(study.read_text().replace("END", token))
    content["models"][0]["base_url"] = server.environment["OPENAI_BASE_URL"]
    study.write_text(yaml.safe_dump(content))
    result = run_study(study, log_dir=folder / name)
    assert (result.code, len(server.requests)) == (0, calls), result.output
    assert ("The plan has changed" in result.output) == (token != "END")
    assert len(trials_in(folder / name)) == 8
