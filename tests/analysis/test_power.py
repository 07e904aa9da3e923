from dataclasses import replace
from math import inf

import pytest

from benchmarks.power import WORLD, real_power
from tests.support.trials import simulate_outcomes
from wordtrial.analysis.power import Size, clusters_needed, detectable_effect, pilot_variance, power
from wordtrial.errors import InputError

SIZE = Size(clusters=60, items=120, models=3, trials=4, contrasts=2)


@pytest.mark.parametrize(("models", "trials", "items"), [(6, 4, 140), (1, 4, 500), (1, 1, 1500)])
def test_items_needed_for_three_points(models, trials, items):
    size = Size(clusters=1, items=1, models=models, trials=trials)
    assert clusters_needed(3, size) == pytest.approx(items, rel=0.05)


def test_the_three_questions_agree():
    effect = detectable_effect(SIZE)
    assert power(effect, SIZE) == pytest.approx(0.8)
    assert clusters_needed(effect * 1.001, SIZE) == SIZE.clusters
    assert detectable_effect(replace(SIZE, contrasts=1)) < effect
    assert detectable_effect(Size(clusters=1, items=1)) == inf


@pytest.fixture(scope="module")
def real():
    return real_power(5, {"items": 120, "models": 3, "trials": 4, "cluster_size": 2}, 2, 2000)


@pytest.mark.parametrize(
    "pilot",
    [
        {"models": 3, "trials": 4},
        {"models": 6, "trials": 2},
        {"models": 2, "trials": 1, "items": 12000},
        {"models": 1, "trials": 4},
        {"models": 1, "trials": 4, "effects_pp": None},
    ],
    ids=["same design", "more models", "one trial", "one model", "control only"],
)
def test_a_large_pilot_predicts_the_real_power(real, pilot):
    options = {"conditions": ["control"], "effects_pp": {"ban": 5}, "items": 3000} | pilot
    variance = pilot_variance(simulate_outcomes(tasks=1, cluster_size=2, **WORLD, **options))
    assert power(5, SIZE, variance) == pytest.approx(real, abs=0.05)


def test_a_pilot_without_a_mistake_still_needs_items():
    variance = pilot_variance(simulate_outcomes().assign(correct=1.0))
    assert clusters_needed(3, Size(clusters=1, items=1), variance) > 60


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pilot_variance(simulate_outcomes(items=2)), "4 independent items"),
        (lambda: clusters_needed(0, SIZE), "above 0"),
        (lambda: detectable_effect(SIZE, target=80), "between"),
        (lambda: Size(clusters=5, items=4), "each cluster"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
