import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.support.studies import number_in, run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.cli import app
from wordtrial.datasets.rewrites import read_rows

ITEMS = "question,answer\n" + "".join(
    f"Ann often buys {n} deadly snakes. How many is that?,{n}\n" for n in range(2, 6)
)


def test_swaps_need_no_translator_in_a_study_or_alone(server, tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS + "What is 2 + 2?,4\n")
    (tmp_path / "half.yaml").write_text("rewrite: {table: classical, share: 50%}")
    study = tmp_path / "study.yaml"
    study.write_text(
        "models: openai/gpt-4o\nconditions: [control, classical_swap, half.yaml]\n"
        "tasks: [{task: custom, items: items.csv}]\ntemperatures: [0]\n"
    )
    assert CliRunner().invoke(app, ["plan", str(study)]).exit_code == 0
    assert run_study(study).code == 0
    assert len(server.requests) == 5 + 4 + 4
    swapped = "Ann frequently purchases 2 lethal serpents. How many is that?"
    assert any(request.user.startswith(swapped) for request in server.requests)
    assert set(read_trials(tmp_path / "out")["translator"]) == {"", "swap"}

    out = tmp_path / "alone.jsonl"
    command = ["rewrite", "custom", "--items", str(tmp_path / "items.csv"), "--out", str(out)]
    assert CliRunner().invoke(app, [*command, "--condition", "classical_swap"]).exit_code == 0
    assert read_rows(out)[0].text == swapped
    assert [row.accepted for row in read_rows(out)] == [True] * 4 + [False]
    assert len(server.requests) == 13


def test_a_cost_planted_on_each_swap_comes_out_as_the_slope(server, tmp_path):
    """Each of the four swaps loses a tenth of the items, so all of them cost 40 points."""
    swaps = {"often": "frequently", "buy": "purchase", "deadly": "lethal", "snake": "serpent"}
    rows = (f"Ann often buys {n} deadly snakes. How many is that?,{n}\n" for n in range(10, 50))
    (tmp_path / "items.csv").write_text("question,answer\n" + "".join(rows))
    doses = {f"dose{share}.yaml": share for share in (25, 50, 100)}
    for name, share in doses.items():
        (tmp_path / name).write_text(f"rewrite: {{table: {swaps}, share: {share}%}}")

    def answer(request):
        number, swapped = number_in(request), sum(word in request.user for word in swaps.values())
        return f"ANSWER: {number + (number % 10 < swapped)}"

    server.script = answer
    tasks = [{"task": "custom", "items": "items.csv"}]
    study = write_study(
        tmp_path, items=0, conditions=["control", *doses], tasks=tasks, temperatures=[0]
    )
    assert run_study(study, report=True).code == 0
    tables = tmp_path / "out" / "report" / "tables"
    effects = pd.read_csv(tables / "dose_effects.csv")
    assert list(effects["effect_pp"]) == pytest.approx([-10, -20, -40])
    (trend,) = pd.read_csv(tables / "dose_trend.csv").itertuples()
    assert (trend.finding, trend.slope_pp) == ("the cost grows", pytest.approx(-40))
