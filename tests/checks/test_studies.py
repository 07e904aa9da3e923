"""Checks in whole runs, against the scripted server."""

import csv
import json

import pytest

from tests.support.evaluate import evaluate
from tests.support.grading import GRADER, field, grader_calls, script
from tests.support.studies import number_in, run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.analysis.loading import load
from wordtrial.errors import InputError
from wordtrial.evals.custom import custom
from wordtrial.spec.building import load_study

IS_JSON, POLITE = {"type": "is-json"}, {"type": "llm-rubric", "value": "It is polite."}


def write(request):
    """Under the ban, the replies to even topics are prose."""
    number = number_in(request)
    is_prose = number % 2 == 0 and "basically" in request.system
    return f"Topic {number}, please." if is_prose else json.dumps({"topic": number})


def study_of(folder, checks, row=lambda n: {}, task=(), **keys):
    rows = [{"id": f"q{n}", "question": f"Topic {n}?", "assert": checks} | row(n) for n in range(4)]
    rows = [{key: value for key, value in row.items() if value} for row in rows]
    (folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tasks = [{"task": "custom", "items": "cases.jsonl", **dict(task)}]
    return write_study(folder, 0, **({"tasks": tasks, "temperatures": [0]} | keys))


def by_item(folder, column="correct", arm="neutral_ban"):
    trials = read_trials(folder / "out")
    return trials[trials["condition"] == arm].sort_values("item")[column].fillna("").tolist()


def table(folder, name):
    with (folder / f"out/report/tables/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_the_report_has_each_checks_effect_and_an_edit_repeats_no_trial(server, tmp_path):
    server.script = write
    searches = [{"type": "icontains", "value": value} for value in ("topic", "please")]
    searches[1]["weight"] = 0
    assert run_study(study_of(tmp_path, [IS_JSON, *searches]), report=True).code == 0
    assert {request.user for request in server.requests} == {f"Topic {n}?" for n in range(4)}
    assert by_item(tmp_path) == [0, 1, 0, 1]
    effects = {row["check"]: float(row["effect_pp"]) for row in table(tmp_path, "effects_by_check")}
    assert effects == {"is-json": -50, "icontains topic": 0, "icontains please": 50}
    assert by_item(tmp_path, "checks_passed") == ["NY", "YY", "NY", "YY"]
    failures = [(row["item"], row["why"]) for row in table(tmp_path, "failed_checks")]
    assert failures == [(item, "is-json: should be JSON") for item in ("q0", "q2")]
    assert "should be JSON" in (tmp_path / "out/report/report.html").read_text()

    server.requests.clear()
    assert run_study(study_of(tmp_path, [{"type": "contains", "value": "2"}])).code == 0
    assert by_item(tmp_path) == [0, 0, 1, 0] and not server.requests
    assert "check:is-json" not in read_trials(tmp_path / "out")


def test_a_crash_is_missing_and_named_and_costs_nothing_once_mended(server, tmp_path):
    server.script = write
    code = tmp_path / "mine.py"
    code.write_text("import json\ndef get_assert(output, context): return bool(json.loads(output))")
    checks = [{"type": "python", "value": "file://mine.py", "metric": "parses"}]
    study = study_of(tmp_path, checks, task={"allow_code": True})
    assert "parses: raised JSONDecodeError" in run_study(study).output
    assert by_item(tmp_path, "item") == ["q1", "q3"]
    (finding,) = (f for f in load(tmp_path / "out").design.findings if f.code == "check_crashed")
    assert "parses" in finding.message and "no_worse" in finding.withholds

    server.requests.clear()
    code.write_text("def get_assert(output, context): return output.startswith('{')")
    assert run_study(study).code == 0
    assert by_item(tmp_path) == [0, 1, 0, 1] and not server.requests


def test_a_key_and_checks_both_have_to_pass(server, tmp_path):
    server.script = lambda request: f"{'Sorry. ' * (number_in(request) > 1)}ANSWER: 7"

    def row(n):
        return {"answer": 7 + n % 2} | ({"assert": None} if n == 0 else {})

    assert (
        run_study(study_of(tmp_path, [{"type": "not-contains", "value": "Sorry"}], row)).code == 0
    )
    assert by_item(tmp_path) == [1, 0, 0, 0]
    assert by_item(tmp_path, "check:key") == [1, 0, 1, 0]
    why = by_item(tmp_path, "failed_check")
    assert [text.partition(":")[0] for text in why] == ["", "key", "not-contains", "key"]


def polite(request):
    wanted = "please" if field(request, "CRITERION") else field(request, "REFERENCE ANSWER")
    return f"GRADE: {'C' if wanted in field(request, 'REPLY') else 'I'}"


def test_judged_checks_mix_with_others_and_need_only_a_grader(server, tmp_path):
    server.script = script(write, polite)
    checks = [POLITE, {"type": "factuality", "value": "Topic 0"}, {"type": "regex", "value": r"\d"}]
    with pytest.raises(InputError, match="--grader"):
        load_study(study_of(tmp_path, checks))
    assert run_study(study_of(tmp_path, checks, grader=f"openai/{GRADER}")).code == 0
    assert by_item(tmp_path) == [1, 0, 0, 0]
    assert by_item(tmp_path, "check:llm-rubric") == [1, 0, 1, 0]
    assert len(grader_calls(server)) == 2 * (4 + 2)  # equal replies are graded once

    server.requests.clear()
    study = study_of(tmp_path, checks, lambda n: {"threshold": 0.6}, grader=f"openai/{GRADER}")
    assert run_study(study).code == 0
    assert by_item(tmp_path) == [1, 0, 1, 0] and not server.requests


def test_a_scorer_takes_the_keys_place(server, tmp_path):
    server.script = write
    code = "def size(reply, item): return int(item['answer']) / 4 if '{' in reply else 0"
    (tmp_path / "mine.py").write_text(code)
    study = study_of(tmp_path, [], lambda n: {"answer": n + 1}, {"scorer": "mine.py:size"})
    assert run_study(study).code == 0
    assert by_item(tmp_path) == by_item(tmp_path, "check:size") == [0, 0.5, 0, 1]
    assert not any("ANSWER" in request.user for request in server.requests)


def test_inspect_eval_runs_checks_a_grader_and_a_scorer_without_keys(server, tmp_path):
    server.script = script(write, polite)
    (tmp_path / "mine.py").write_text("def half(reply, item): return 0.5")
    options = {"items": str(tmp_path / "cases.jsonl"), "temperatures": [0]}
    scorer, grader = f"{tmp_path}/mine.py:half", f"openai/{GRADER}"
    for checks, extra, mean in (
        ([IS_JSON], {}, 0.5),
        ([POLITE], {"grader": grader, "scorer": scorer}, 0.25),
        ([], {"scorer": scorer}, 0.5),
    ):
        study_of(tmp_path, checks)
        folder = tmp_path / str(len(extra))
        log = evaluate(custom("neutral_ban", **options, **extra), folder)
        assert log.results.scores[0].metrics["accuracy"].value == mean
        assert read_trials(folder)["correct"].mean() == mean
