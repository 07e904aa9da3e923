import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.support.commands import run
from tests.support.trials import simulate_outcomes
from wordtrial.cli import app
from wordtrial.errors import InputError

ARM = "[red]a[/b]:cat:\x1b"


def invoke(*arguments):
    return CliRunner().invoke(
        app, ["report", *map(str, arguments)], catch_exceptions=False, env={"COLUMNS": "120"}
    )


def test_the_command_prints_the_headline_and_where_the_report_is(tmp_path):
    trials = simulate_outcomes(conditions=["plain"], effects_pp={ARM: -30}, tasks=1)
    trials.rename(columns={"correct": "ok"}).to_csv(tmp_path / "mine.csv", index=False)
    options = ["--column", "correct=ok", "--baseline", "plain", "--margin", "5"]
    done = run("wordtrial", "report", "mine.csv", "--out", "out", *options, cwd=tmp_path)

    assert done.returncode == 0, done.stdout
    effect = pd.read_csv(tmp_path / "out/tables/effects.csv").iloc[0]
    [line] = [line for line in done.stdout.splitlines() if " hurts  " in line + "  "]
    assert line.split()[:5] == [
        ARM.removesuffix("\x1b"),
        f"{effect['effect_pp']:.1f}",
        f"{effect['low_pp']:.1f}",
        "to",
        f"{effect['high_pp']:.1f}",
    ]
    assert 'Effects against plain. "No effect" means within 5 points.' in done.stdout
    assert "Analysing" in done.stdout
    assert "Report: out/report.html" in done.stdout.replace("\\", "/")


def test_the_earlier_study_is_reported_with_its_warning(reference_data, tmp_path):
    names = {
        "task": "task_type",
        "item": "item_id",
        "correct": "is_correct",
        "answer": "extracted_answer",
        "target": "correct_answer",
    }
    columns = [f"--column={ours}={theirs}" for ours, theirs in names.items()]
    printed = invoke(
        reference_data / "earlier-study/trials.csv", "--out", tmp_path, *columns
    ).output
    assert "Warning (never_key_answers): 419 of" in printed
    assert "failed:" not in printed
    assert "never_key_answers" in pd.read_csv(tmp_path / "tables/warnings.csv")["code"].tolist()


def test_one_arm_is_reported_without_a_verdict(tmp_path):
    simulate_outcomes(conditions=["control"]).to_csv(tmp_path / "mine.csv", index=False)
    printed = invoke(tmp_path / "mine.csv", "--out", tmp_path / "out").output
    assert "There is no verdict: the trials have only one arm" in printed
    assert "Accuracy" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no Inspect logs"),
        (["--column", "item"], "OURS=THEIRS"),
        (["--column", "item=a", "--column", "item=b"], "maps item twice"),
    ],
)
def test_bad_input_is_an_error_and_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        invoke(tmp_path, "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
