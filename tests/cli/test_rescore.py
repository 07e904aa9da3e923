import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.support.commands import run
from tests.support.evaluate import evaluate, records
from wordtrial.errors import InputError
from wordtrial.evals import syllogisms
from wordtrial.scorers import reading
from wordtrial.study.rescore import Rescoring


def test_rescoring_mends_an_old_instruments_reading_and_keeps_the_original(
    server, tmp_path, monkeypatch
):
    task = syllogisms("no_have")
    server.script = lambda request: f"We have it.\nANSWER: {task.dataset[0].target}"
    extract = reading.extract_answer
    with monkeypatch.context() as old:
        old.setattr(reading, "extract_answer", lambda text, *a, **k: extract("", *a, **k))
        before = evaluate(task, tmp_path / "logs" / "nested", limit=1)
    (original,) = (tmp_path / "logs" / "nested").glob("*.eval")
    stored = original.read_bytes()
    (tmp_path / "logs" / "2026-01-01T00-00-00_broken_x.eval").write_bytes(stored[:100])
    monkeypatch.delenv("OPENAI_API_KEY")

    done = run("wordtrial", "rescore", tmp_path / "logs", "--out", tmp_path / "new")

    assert "changed in 4" in done.stdout
    assert "broken_x.eval cannot be read" in done.stdout
    (after,) = map(read_eval_log, list_eval_logs(str(tmp_path / "new")))
    assert [log.results.scores[0].metrics["accuracy"].value for log in (before, after)] == [0, 1]
    assert {(r["correct"], r["violations"], r["condition"]) for r in records(after)} == {
        (True, 1, "no_have")
    }
    assert (len(server.requests), original.read_bytes()) == (4, stored)
    for out, cause in [("new", "already holds"), ("logs", "outside"), ("logs/sub", "outside")]:
        with pytest.raises(InputError, match=cause):
            Rescoring(str(tmp_path / "logs"), str(tmp_path / out))


def test_a_source_without_logs_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no Inspect logs"):
        Rescoring(str(tmp_path), "elsewhere")
