"""The tasks through the real `inspect` command."""

from collections import Counter

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.support.commands import ROOT, run
from wordtrial.conditions import load_arm
from wordtrial.evals.reasoning import REASONING


def inspect_eval(task, log_dir, *options, cwd=ROOT):
    common = ["--model", "openai/gpt-4o", "--log-dir", log_dir, "--display", "plain"]
    return run("inspect", "eval", task, *options, *common, cwd=cwd)


def test_the_reasoning_file_runs_all_130_items_four_times(server, tmp_path):
    done = inspect_eval("evals/reasoning.py", tmp_path, "-T", "condition=neutral_ban")
    assert done.returncode == 0, done.stdout
    assert Counter(Counter(r.user for r in server.requests).values()) == {4: 130}
    assert Counter(r.body["temperature"] for r in server.requests) == {0: 130, 0.7: 390}
    assert {r.system for r in server.requests} == {load_arm("neutral_ban").system_prompt()}
    assert all("ANSWER: X" in r.user.splitlines()[-1] for r in server.requests)
    names = {
        read_eval_log(log, header_only=True).eval.task for log in list_eval_logs(str(tmp_path))
    }
    assert names == {f"wordtrial/{task}" for task in REASONING}
    assert all(name in done.stdout for name in ("accuracy", "stderr", "answer_rate", "compliance"))


@pytest.mark.parametrize("task", ["wordtrial/custom", ROOT / "evals" / "custom.py"])
def test_a_users_files_are_found_where_the_command_was_typed(server, tmp_path, task):
    (tmp_path / "mine,v2.csv").write_text("Prompt,Label\n2 + 2?,4\n3 + 3?,6\n")
    (tmp_path / "rule.yaml").write_text("ban: [delve]")
    options = ["items=mine,v2.csv", "condition=rule.yaml", "columns=question=Prompt,answer=Label"]
    flags = ["--limit", 1, "--epochs", 2, "--max-tokens", 99, "--temperature", 0.2]
    done = inspect_eval(task, "logs", *(f"-T{o}" for o in options), *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert [(r.body["temperature"], r.body["max_tokens"]) for r in server.requests] == [
        (0.2, 99)
    ] * 2
    assert '"delve"' in server.requests[0].system


def test_a_misspelt_option_stops_with_one_message_before_any_call(server, tmp_path):
    done = inspect_eval("evals/reasoning.py", tmp_path, "-T", "conditon=e_prime")
    assert done.returncode != 0
    assert done.stdout.count("Did you mean 'condition'") == 1
    assert "Traceback" not in done.stdout
    assert not server.requests
