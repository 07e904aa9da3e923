import csv
import json

import pytest
from inspect_ai.log import read_eval_log
from typer.testing import CliRunner

from tests.support.evaluate import evaluate
from tests.support.grading import (
    GRADER,
    RUBRIC,
    field,
    graded_study,
    grader_calls,
    honest,
    script,
)
from tests.support.server import Reply
from tests.support.studies import run_study
from tests.support.warnings import find_warnings
from wordtrial.analysis import compare, read_trials
from wordtrial.analysis.grading.labels import write_labels
from wordtrial.analysis.grading.sheet import blind_sheet, read_sheet, write_sheet
from wordtrial.analysis.loading import load
from wordtrial.cli import app
from wordtrial.datasets.own.graded import criteria_in
from wordtrial.errors import InputError
from wordtrial.evals.custom import custom
from wordtrial.spec.building import load_study
from wordtrial.store.folder import Location
from wordtrial.workflows.forecast import forecast


def effects(folder):
    return compare(read_trials(folder / "out")).set_index("condition")["effect_pp"].to_dict()


def test_a_rubric_is_graded_once_and_a_new_one_repeats_no_trial(server, tmp_path):
    server.script = script()
    study = graded_study(tmp_path, "rubric", temperatures=[0, 0.7])
    assert run_study(study, report=True).code == 0
    assert len(grader_calls(server)) == (4 + 2) * len(RUBRIC)  # of 16 replies, 6 differ
    assert not any("ANSWER" in request.user for request in server.requests)
    sent = json.dumps([request.body for request in grader_calls(server)])
    assert "basically" not in sent and "neutral_ban" not in sent
    with (tmp_path / "out/report/tables/effects_by_criterion.csv").open() as file:
        found = {row["criterion"]: float(row["effect_pp"]) for row in csv.DictReader(file)}
    assert found == {RUBRIC[0]: -50, RUBRIC[1]: 0}
    assert effects(tmp_path) == {"neutral_ban": -25}
    assert compare(read_trials(tmp_path / "out/report/trials.csv"))["effect_pp"][0] == -25
    log = read_eval_log(next((tmp_path / "out/trials").rglob("*.eval")))
    assert "My reasons." in log.samples[0].scores["grade_scorer"].explanation
    assert log.results.scores[0].name == "grade_scorer"

    server.requests.clear()
    study = graded_study(tmp_path, "rubric", rubric=[RUBRIC[0], "New."], temperatures=[0, 0.7])
    assert "Changed the grader or the grading" in run_study(study).output
    assert [field(request, "CRITERION") for request in server.requests] == ["New."] * 6
    assert effects(tmp_path) == {"neutral_ban": -50}


def test_no_verdict_is_missing_and_asked_for_again(server, tmp_path):
    def faulty(request):
        if "0 is wrong" in request.user:
            return Reply("odd", status=400)
        return "Hard to say." if "2 is wrong" in request.user else honest(request)

    server.script = script(grade=faulty)
    study = graded_study(tmp_path, "reference")
    result = run_study(study)
    assert result.code == 1 and "neutral_ban: 1 w" in result.output
    loaded = load(tmp_path / "out")
    assert list(loaded.trials["correct"]) == [1] * 6 and loaded.design.interim
    assert [loaded.design.grades["neutral_ban", s] for s in ("failed", "unreadable")] == [1, 1]
    assert "poor_grader" in set(find_warnings(loaded.trials, loaded.design)["code"])

    server.requests.clear()
    server.script = script(grade=lambda r: "Still hard." if "2 is" in r.user else honest(r))
    assert run_study(study).code == 0 and len(server.requests) == 2
    loaded = load(tmp_path / "out")
    assert len(loaded.trials) == 7 and not loaded.design.interim
    assert loaded.design.grades["neutral_ban", "given_up"] == 1


def test_each_arm_meets_the_baseline_in_both_orders_and_people_check_it(server, tmp_path):
    server.script = script()
    study = graded_study(tmp_path, "pairwise", 10, conditions=["control", "neutral_ban", "no_have"])
    assert run_study(study).code == 0
    assert effects(tmp_path) == {"neutral_ban": -50, "no_have": 0}
    assert sum(field(request, "REPLY A") is not None for request in server.requests) == 5 * 2

    trials, path = load(tmp_path / "out").trials, tmp_path / "sheet.csv"
    sheet = blind_sheet(trials, 20)
    assert not any(arm in sheet.to_csv() for arm in ("control", "neutral_ban", "no_have"))
    a, b = (sheet[f"reply_{side}"].str.contains("right") for side in "ab")
    assert (a & ~b).any() and (b & ~a).any()
    labels = ["tie" if x == y else "A" if x else "b" for x, y in zip(a, b, strict=True)]
    write_sheet(sheet.assign(label=labels), path)
    write_labels(Location.of(tmp_path / "out"), read_sheet(path, trials))
    labelled = load(tmp_path / "out").trials.dropna(subset="human_score")
    assert len(labelled) == 20 and (labelled["human_score"] == labelled["correct"]).all()


def test_a_grader_that_always_picks_the_first_shows_no_effect(server, tmp_path):
    server.script = script(grade=lambda request: "WINNER: A")
    assert run_study(graded_study(tmp_path, "pairwise")).code == 0
    (row,) = compare(read_trials(tmp_path / "out")).itertuples()
    assert row.effect_pp == 0 and "grader_order" in row.caveats and not row.no_worse


def test_a_grader_that_is_gone_is_found_before_the_trials(server, tmp_path):
    server.script = script(grade=lambda request: Reply("Incorrect API key", status=401))
    assert run_study(graded_study(tmp_path, "pairwise")).code == 1
    assert len(server.requests) - len(grader_calls(server)) == 1


def test_a_cap_holds_the_graders_calls_and_leaves_graded_replies(server, tmp_path):
    server.script = script()
    study = graded_study(tmp_path, "reference", 20)
    assert run_study(study, "--cap-tokens", 1500, "--max-connections", 1).code == 1
    assert 2 <= len(load(tmp_path / "out").trials) < 20
    assert run_study(study).code == 0
    assert len(server.requests) == 40 + 30


def test_the_plan_has_the_graders_calls(tmp_path):
    for grade, calls in (("reference", 8), ("rubric", 16), ("pairwise", 8)):
        loads = forecast(load_study(graded_study(tmp_path, grade))).loads
        (load_,) = (load_ for line, load_ in loads.items() if line.stage == "grading")
        assert load_.calls.rounded() == (calls, calls)
    with pytest.raises(InputError, match="never taken to be the model under test"):
        load_study(graded_study(tmp_path, "rubric", grader=None))


def test_inspect_eval_grades_with_the_role_and_never_without(server, tmp_path):
    server.script = script()
    items = tmp_path / "open.csv"
    items.write_text('question,criteria\nTopic 0?,"It is true.\nIt is polite."\nTopic 1?,Short.\n')
    options = {"items": str(items), "grade": "rubric", "temperatures": [0, 0.7]}
    evaluate(custom(**options), tmp_path / "none")
    assert not server.requests
    grader = f"openai/{GRADER}"
    evaluate(custom(**options), tmp_path / "out", model_roles={"grader": grader})
    log = evaluate(custom("neutral_ban", grader=grader, **options), tmp_path / "out")
    assert log.results.scores[0].metrics["accuracy"].value == 0.75
    assert len(grader_calls(server)) == 2 * 3
    assert effects(tmp_path) == {"neutral_ban": -25}


def test_compare_takes_the_same_options(server, tmp_path, monkeypatch):
    server.script = script()
    graded_study(tmp_path, "rubric")
    monkeypatch.chdir(tmp_path)
    command = "compare control neutral_ban --items open.jsonl --model openai/gpt-4o --log-dir out"
    command += f" --grade rubric --rubric rubric.md --grader openai/{GRADER}"
    assert CliRunner().invoke(app, command).exit_code == 0
    assert CliRunner().invoke(app, "label out --out sheet.csv").exit_code == 0
    rows = (tmp_path / "sheet.csv").read_text(encoding="utf-8-sig").splitlines()
    (tmp_path / "sheet.csv").write_text("\n".join([rows[0], *(f"{row}C" for row in rows[1:])]))
    assert CliRunner().invoke(app, "label out --read sheet.csv").exit_code == 0
    with (tmp_path / "out/report/tables/grader_checks.csv").open() as file:
        assert [float(row["agreement_pct"]) for row in csv.DictReader(file)] == [100, 75]


def test_an_edited_reference_or_way_of_scoring_repeats_no_trial(server, tmp_path):
    server.script = script(write=lambda request: "ANSWER: 7")
    items = tmp_path / "sum.csv"

    def run(key, **task):
        items.write_text(f"question,answer\nHow many days has a week?,{key}\n")
        tasks = [{"task": "custom", "items": items.name, **task}]
        study = graded_study(tmp_path, "reference", tasks=tasks, grader=None, answer_request=False)
        assert run_study(study).code == 0
        return list(read_trials(tmp_path / "out")["correct"])

    graded = {"grade": "reference", "grader": f"openai/{GRADER}"}
    assert [run(7, **graded), run(8), run(9, **graded)] == [[1, 1], [0, 0], [1, 1]]
    assert [field(request, "REFERENCE ANSWER") for request in grader_calls(server)] == ["7", "9"]
    assert len(server.requests) == 2 + 2


def test_labels_outlast_an_added_criterion_and_are_not_dropped_in_silence(server, tmp_path):
    def loaded_with(rubric):
        assert run_study(graded_study(tmp_path, "rubric", rubric=rubric)).code == 0
        return load(tmp_path / "out")

    server.script = script(grade=lambda request: "GRADE: C")
    trials, path = loaded_with(RUBRIC[:1]).trials, tmp_path / "sheet.csv"
    write_sheet(blind_sheet(trials, 8).assign(label="I"), path)
    write_labels(Location.of(tmp_path / "out"), read_sheet(path, trials))
    assert not load(tmp_path / "out").left_out

    longer = loaded_with(RUBRIC)
    assert list(longer.trials["human_score"]) == [0.5] * 8
    assert any("8 of the 8 labelled replies lack a label" in note for note in longer.left_out)
    other = loaded_with(RUBRIC[1:])
    assert other.trials["human_score"].isna().all()
    assert any("8 of the 8 labels are not used" in note for note in other.left_out)


def test_a_planned_pair_that_is_never_judged_is_refused(tmp_path):
    arms = ["control", "neutral_ban", "no_have"]
    with pytest.raises(InputError, match="only against the baseline, control"):
        load_study(graded_study(tmp_path, "pairwise", conditions=arms, primary=[arms[1:]]))


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("is true\nis short", ("is true", "is short")),
        ("# A\n1. Cites,\n   if it can.\n---\n2. Is kind.", ("Cites, if it can.", "Is kind.")),
        ("Never:\n\n- swears\n- lies\n\nIs kind.", ("Never: swears", "Never: lies", "Is kind.")),
        ("- It avoids:\n  - slang\n- It is kind.", ("It avoids: slang", "It is kind.")),
    ],
)  # fmt: skip
def test_a_markdown_rubric_is_read_by_its_items(text, criteria):
    assert criteria_in(text) == criteria


def wavering(request):
    """Gives two verdicts at first, and the honest one when asked for it alone."""
    return honest(request) if request.attempt == 2 else "GRADE: C\nGRADE: I\nWINNER: A\nWINNER: B"


@pytest.mark.parametrize("grade", ["reference", "pairwise"])
def test_conflicting_verdicts_are_settled_in_one_more_turn(server, tmp_path, grade):
    server.script = script(grade=wavering)
    assert run_study(graded_study(tmp_path, grade)).code == 0
    assert effects(tmp_path) == {"neutral_ban": -50}
    turns = [request.attempt for request in grader_calls(server)]
    assert turns.count(1) == turns.count(2) and set(turns) == {1, 2}


def test_inspect_eval_asks_for_the_verdict_alone_too(server, tmp_path):
    server.script = script(grade=wavering)
    graded_study(tmp_path, "reference")
    options = {"grade": "reference", "grader": f"openai/{GRADER}", "temperatures": [0]}
    log = evaluate(custom("neutral_ban", str(tmp_path / "open.jsonl"), **options), tmp_path / "out")
    assert log.results.scores[0].metrics["accuracy"].value == 0.5


def test_stored_texts_are_read_again_and_not_paid_for_again(server, tmp_path, monkeypatch):
    def first_draft(request):
        if "0 is wrong" in request.user:
            return "GRADE: C\nRevised grade: I"
        return wavering(request) if "2 is wrong" in request.user else honest(request)

    server.script = script(grade=first_draft)
    study = graded_study(tmp_path, "reference")
    with monkeypatch.context() as earlier:  # a reader that takes every text for a pass
        earlier.setattr("wordtrial.scorers.grading.asking.read_verdict", lambda *_, **__: 1.0)
        assert run_study(study).code == 0
    assert effects(tmp_path) == {"neutral_ban": 0}

    server.requests.clear()
    assert run_study(study).code == 0
    assert effects(tmp_path) == {"neutral_ban": -50}
    assert [request.attempt for request in server.requests] == [2]
