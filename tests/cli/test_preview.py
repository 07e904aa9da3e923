import json

import pytest
from typer.testing import CliRunner

from tests.support.studies import run_study, write_study
from wordtrial.cli import app
from wordtrial.errors import InputError


def preview(*arguments):
    return CliRunner().invoke(app, ["preview", *map(str, arguments)], catch_exceptions=False).output


def test_a_study_sends_just_what_its_preview_showed(server, tmp_path):
    messages = [{"role": "system", "content": "Be a baker."}, {"role": "user", "content": "Rye?"}]
    row = {"input": messages, "choices": ["oak", "grain", "tin"], "ideal": "grain"}
    (tmp_path / "chat.jsonl").write_text(json.dumps(row))
    (tmp_path / "polite.yaml").write_text("template: 'Please: {input}'")
    study = write_study(
        tmp_path,
        tasks=[{"task": "custom", "items": "chat.jsonl", "shuffle": True, "name": "题" * 90}],
        conditions=["control", "e_prime+polite.yaml"],
        temperatures=[0],
    )
    shown = preview(study)
    assert not server.requests
    assert run_study(study).code == 0
    assert len(server.requests) == 2
    for request in server.requests:
        assert request.system.endswith("Be a baker.")
        assert f"[system]\n{request.system}\n[user]\n{request.user}\n[key] " in shown


def test_items_show_their_encoding_columns_and_keys(tmp_path):
    path = tmp_path / "mine.csv"
    rows = "prompt,answer,topic\nHow long?,13 m,paths\nWho will purchase the café?,Al,shops\n"
    path.write_bytes(rows.encode("cp1252"))
    shown = preview(path, "--column", "question=prompt", "--condition", "anglish_swap", "--item", 2)
    for line in ("Encoding: cp1252", "Unused columns: topic", "1\tnumber\t13\tHow long?"):
        assert line in shown.splitlines()
    assert "[user]\nWho will purchase the café?" in shown
    assert "[user]\nWho will buy the café?" in shown
    assert "[user]\nHow long?" not in shown
    with pytest.raises(InputError, match="no item '3'"):
        preview(path, "--column", "question=prompt", "--item", 3)


def test_a_study_needs_no_model_to_be_previewed(tmp_path):
    assert "What is 0 plus 1?" in preview(write_study(tmp_path, models=None))


def test_a_run_shows_one_prompt_and_takes_a_cap_with_commas(server, tmp_path):
    result = run_study(write_study(tmp_path, items=1), "--cap-tokens", "2,000,000")
    assert (result.code, result.output.count("[user]\nWhat is 0 plus 1?")) == (0, 1)
