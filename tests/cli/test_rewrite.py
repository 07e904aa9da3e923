import json

import inspect_ai
from inspect_ai.model import get_model
from typer.testing import CliRunner

from tests.support.translator import source_of, with_translator
from wordtrial.cli import app
from wordtrial.datasets.rewrites import read_rows

ITEMS = "id,question,answer\nx,Nora purchased 5 pears and sold 3 of them. How many are left?,2\n"
REWRITE = "rewrite custom --items mine.csv --condition anglish --out anglish.jsonl"
TRANSLATOR = "--model openai/gpt-4o-translator"


def test_a_rewrite_and_a_ban_go_from_the_command_to_a_trial(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INSPECT_DISPLAY", "none")
    (tmp_path / "mine.csv").write_text(ITEMS)
    server.script = with_translator(lambda request: "ANSWER: 2")
    done = CliRunner().invoke(app, f"{REWRITE} {TRANSLATOR}".split())
    assert done.exit_code == 0 and "1 of 1 rewrites passed" in done.output, done.output

    files = {"items": str(tmp_path / "mine.csv"), "rewrites": str(tmp_path / "anglish.jsonl")}
    arguments = files | {"condition": "anglish+neutral_ban", "temperatures": 0}
    (log,) = inspect_ai.eval(
        "wordtrial/custom",
        task_args=arguments,
        model=get_model("openai/gpt-4o", memoize=False),
        log_dir=str(tmp_path / "trials"),
        display="none",
    )
    (row,) = read_rows(tmp_path / "anglish.jsonl")
    assert server.requests[-1].user.startswith(row.text) and "purchased" not in row.text
    assert "actually" in server.requests[-1].system
    (sample,) = log.samples
    assert sample.metadata["translator"] == "openai/gpt-4o-translator"


def test_a_translator_that_fails_is_plainly_reported(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INSPECT_DISPLAY", "none")
    (tmp_path / "mine.csv").write_text(ITEMS)
    server.script = source_of
    result = CliRunner().invoke(app, f"{REWRITE} {TRANSLATOR} --attempts 1 --max-tokens 99".split())
    assert result.exit_code == 1
    for words in ("0 of 1 rewrites passed", "Failed checks: changed 1", "All rewrites failed"):
        assert words in result.output
    assert server.requests[0].body["max_tokens"] == 99
    assert json.loads((tmp_path / "anglish.jsonl").read_text())["accepted"] is False


def test_the_translator_has_no_default(monkeypatch):
    monkeypatch.setenv("INSPECT_EVAL_MODEL", "mockllm/model")
    result = CliRunner().invoke(app, REWRITE.split())
    assert result.exit_code == 2 and "model" in result.output
