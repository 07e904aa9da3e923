from typer.testing import CliRunner

from tests.support.studies import run_study
from wordtrial.analysis import read_trials
from wordtrial.cli import app
from wordtrial.datasets.rewrite_file import read_rows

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
