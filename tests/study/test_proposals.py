"""What the papers propose: the steps of a solution, translation, domains and other traditions."""

import json

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import wordtrial
from tests.study.test_shipped_plans import offline_copy
from tests.support.studies import number_in, write_study
from wordtrial.analysis.power import ASSUMED, Size, detectable_effect
from wordtrial.cli import app
from wordtrial.conditions import load_arm
from wordtrial.datasets.generators import generated_items
from wordtrial.datasets.gsm8k import step_values
from wordtrial.language.swaps.replace import Swapper
from wordtrial.scorers.reading import steps_reached


def table(folder, name):
    return pd.read_csv(folder / f"out/report/tables/{name}.csv")


def test_a_solution_gives_its_steps_and_a_reply_reaches_them_in_any_form():
    values = step_values("2*600 = <<2*600=1,200>>1,200, so <<1200/4800=.25>>.25 and <<3-10=-7>>-7")
    assert values == ("1200", ".25", "-7")
    assert steps_reached("$1,200.00, or 1/4, leaves seven short.", " ".join(values)) == "YYY"
    assert steps_reached("12000 and 0.255 and 17", " ".join(values)) == "NNN"
    numbered = "Step 1: half is\n5.\n**2.** Then 3.5\n(3) As in step four\n6) So"
    assert steps_reached(numbered, "1 2 3 4 6 5 3.5") == "NNNNNYY"
    for item in generated_items("math_word_problems", count=20, seed=1, difficulty=0):
        assert item.steps[-1] == item.answer and len(item.steps) == item.why.count("=")


def test_the_report_shows_where_an_arms_chain_breaks(server, tmp_path):
    rows = [
        {
            "question": f"Double {n}, add 1, and double.",
            "answer": f"<<a={2 * n}>> <<b={2 * n + 1}>> <<c={4 * n + 2}>>\n#### {4 * n + 2}",
        }
        for n in range(10, 30)
    ]
    (tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def script(request):
        n = number_in(request)
        second = 2 * n + 1 + ("basically" in request.system and n % 4 == 0)
        return f"{2 * n}, then {second}.\nANSWER: {2 * second}"

    server.script = script
    wordtrial.run(write_study(tmp_path, 0, temperatures=[0]), log_dir=tmp_path / "out")
    reached = table(tmp_path, "steps").groupby("condition")["reached_pct"].agg(list)
    assert dict(reached) == {"control": [100, 100, 100], "neutral_ban": [100, 75, 75]}
    assert table(tmp_path, "first_wrong_steps").to_numpy().tolist() == [["neutral_ban", 2, 5, 100]]


@pytest.fixture
def shipped(server, tmp_path):
    """Run a shipped study on scripted models, with two of its tasks."""

    def run(name, count):
        study = offline_copy(name, tmp_path, None)
        content = yaml.safe_load(study.read_text())
        content |= {"tasks": content["tasks"][:2], "temperatures": [0]}
        study.write_text(yaml.safe_dump(content, sort_keys=False))
        return wordtrial.run(study, model="openai/gpt-4o", count=count, log_dir=tmp_path / "out")

    return run


def test_translation_is_scored_by_chrf_and_stands_where_recall_does(shipped, server, tmp_path):
    def script(request):
        if "Translate" not in request.user:
            return "ANSWER: VALID" if "basically" in request.system else "ANSWER: INVALID"
        is_poor = "basically" in request.system and number_in(request) % 2
        return "No." if is_poor else request.user.partition("alone. ")[2]

    server.script = script
    result = shipped("theory-translation.yaml", 12)
    scores = result.trials[result.trials["task"] == "translation"].groupby("condition")[
        "check:chrf"
    ]
    assert scores.mean()["control"] > 0.9 > scores.mean()["neutral_ban"]
    assert list(table(tmp_path, "theory_recall")["condition"]) == ["neutral_ban"]


def test_the_traditions_compliance_is_measured_and_fails_no_reply(shipped, server, tmp_path):
    def script(request):
        if "[given]" in request.system:
            return "It rains [given]. Therefore 2.5 fell [inferred].\nANSWER: A"
        return (
            "It rains.\nANSWER: A"
            if "Toki" in request.system
            else "Therefore [given]. So.\nANSWER: A"
        )

    server.script = script
    trials = shipped("traditions.yaml", 4).trials
    kept = trials.groupby("condition")[
        ["check:marks its evidence", "check:uses only short words"]
    ].mean()
    assert [list(kept.index[kept[name] == 1]) for name in kept] == [
        ["evidentiality"],
        ["toki_pona"],
    ]
    assert (trials["correct"] == (trials["target"] == "A")).all()


def test_where_keeps_the_rows_of_one_domain_and_names_a_value_that_none_has(tmp_path):
    study = offline_copy("etymology-domains.yaml", tmp_path, None)
    shown = CliRunner().invoke(app, ["preview", str(study), "--show", "0"]).output
    law = shown.partition("Task medicine")[0]
    assert "Keys: 600" in law and "\n0\tchoice\tA" in law and "\n1\tchoice" not in law
    study.write_text(study.read_text().replace("category: law", "category: laws"))
    with pytest.raises(wordtrial.InputError, match="Did you mean 'law'"):
        wordtrial.run(study, log_dir=tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "is_swapped"),
    [
        ("He is most likely responsible.", False),
        ("She most likely killed him.", False),
        ("They most likely work here.", False),
        ("He is the most likely suspect.", True),
        ("It is likely that he left.", True),
    ],
)
def test_an_adverb_is_not_swapped_for_an_adjective(text, is_swapped):
    swapper = Swapper(load_arm("classical_swap").rewriting.rewrite.swaps)
    assert ("probable" in swapper.swapped(text)) == is_swapped


def test_plan_shows_a_tables_dose_and_a_failing_table_is_told_of_no_translator(server, tmp_path):
    study = write_study(tmp_path, 5, conditions=["control", "classical_swap"])
    output = " ".join(CliRunner().invoke(app, ["plan", str(study)]).output.split())
    assert "a median of 0.0% of the words of custom, and 5 of its 5 items will drop out" in output
    assert output.index("classical_swap cannot be tested") < output.index("Smallest detectable")
    output = " ".join(
        CliRunner()
        .invoke(app, ["run", str(study), "--log-dir", str(tmp_path / "out")])
        .output.split()
    )
    assert "finds too little to swap" in output and "stronger" not in output


def test_plan_counts_the_clusters_that_a_swap_arm_loses(tmp_path):
    study = write_study(tmp_path, 5, conditions=["control", "classical_swap"])
    swappable = "They begin to buy food and ask for help, and then they need {} more. How many?"
    rows = [
        {"id": n, "cluster": n // 10, "question": text.format(n), "answer": n}
        for n, text in enumerate([swappable] * 300 + ["{} + 0?"] * 300)
    ]
    (tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = " ".join(CliRunner().invoke(app, ["plan", str(study)]).output.split())
    kept = Size(clusters=30, items=300, models=1, trials=2, contrasts=1)
    assert f"on the other 300: {detectable_effect(kept, ASSUMED, 0.8):.1f} points" in output
