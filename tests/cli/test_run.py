import pandas as pd

from tests.support.commands import run
from tests.support.studies import answer_sum, write_study


def test_run_takes_a_study_to_its_report_in_the_default_folder(server, tmp_path):
    server.script = answer_sum
    (elsewhere := tmp_path / "studies").mkdir()
    study = write_study(elsewhere, items=12, models=["openai/unused"], temperatures=[0])
    done = run("wordtrial", "run", study, "--model", "openai/gpt-4o", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "of 24 trials" in done.stdout and "report.html" in done.stdout
    assert {request.model for request in server.requests} == {"gpt-4o"}
    effects = pd.read_csv(tmp_path / "logs/sums/report/tables/effects.csv")
    assert effects.set_index("condition")["effect_pp"].round(1).to_dict() == {"neutral_ban": -33.3}
