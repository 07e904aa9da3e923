import re
from pathlib import Path

import pytest

from tests.support.theory import simulate
from tests.support.trials import arm_record, design_of
from wordtrial.analysis.papers.theory import ANALYSES
from wordtrial.spec.building import load_study

STUDIES = Path(__file__).parents[2] / "studies"


@pytest.mark.parametrize("name", ["difficulty", "stacking", "recall", "frequency"])
def test_each_study_has_its_stated_size_and_supports_its_analysis(name):
    path = STUDIES / f"theory-{name}.yaml"
    study = load_study(path)
    repeats = len(study.file.temperatures)
    size = len(study.arms) * sum(len(task.items) for task in study.tasks) * repeats
    assert re.search(r"= ([\d,]+) trials", path.read_text())[1] == f"{size:,}"

    arms = {
        arm.name: arm_record("t", arm.name, bans=list(arm.bans), tags=arm.parts[0].tags)
        for arm in study.arms
        if arm.parts
    }
    tasks = {task.name: 1.0 for task in study.tasks}
    trials = simulate(
        dict.fromkeys(arms, 0), seed=0, tasks=tasks, items=8, models=1, trials=repeats
    )
    analysis = next(analysis for analysis in ANALYSES if analysis.name == f"theory_{name}")
    assert analysis.compute(trials, design_of(*arms.values()))["log_odds"].notna().all()


def test_no_word_is_in_two_lists():
    lists = [
        re.search(r"ban: \[(.*)\]", p.read_text())[1] for p in STUDIES.glob("conditions/*_?.yaml")
    ]
    words = ", ".join(lists).split(", ")
    assert len(lists) == 16 and len(words) == len(set(words))
