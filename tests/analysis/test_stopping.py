import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.stopping import run
from tests.support import traps
from wordtrial.analysis import compare
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.effects import effects
from wordtrial.analysis.effects.sentence import sentence
from wordtrial.analysis.effects.sequential import (
    look_boundaries,
    look_level,
    look_sizes,
    repeated_p,
)
from wordtrial.analysis.effects.stopping import effects_by_look, may_stop
from wordtrial.analysis.power import Size, Variance, expected_calls
from wordtrial.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_random_walks_cross_the_boundaries_as_the_spending_function_says(rng):
    looks = np.arange(1, 11)
    z = rng.normal(size=(200_000, 10)).cumsum(axis=1) / np.sqrt(looks)
    crossed = np.maximum.accumulate(abs(z) > look_boundaries(), axis=1).mean(axis=0)
    assert crossed == pytest.approx(0.05 * (looks / 10) ** 2, abs=0.0012)


@pytest.mark.parametrize("alpha", [0.05, 0.05 / 3, 0.001])
def test_a_repeated_p_is_the_level_whose_boundary_it_touches(alpha):
    assert repeated_p(look_level(4, alpha), 4) == pytest.approx(alpha, rel=0.002)


def test_a_look_widens_the_interval_and_leaves_the_verdict_open():
    trials = traps.counted(60, 35, 300)
    fixed, early, last = (
        next(compare(trials, margin_pp=1, planned_items=items).itertuples())
        for items in (None, 3000, 300)
    )
    assert (fixed.verdict, early.verdict, early.caveats) == ("helps", "inconclusive", "interim")
    assert not early.no_worse
    for row, z in ((early, 3.48), (last, 2.17)):
        t = stats.t.isf(stats.norm.sf(z), 299)
        assert (row.effect_pp - row.low_pp) / row.se_pp == pytest.approx(t, abs=0.015)
    assert "interim" not in last.caveats


def test_a_clear_verdict_stops_its_arm_unless_it_has_a_caveat(rng):
    clear = compare(traps.plain(rng, 15), planned_items=2000)
    assert may_stop(clear) == {"arm1": True}
    assert "look 2 of 10, and an effect that stops early runs high" in sentence(clear.iloc[0])
    truncated = traps.cut_off(rng, (0.2, 0))
    assert compare(truncated, planned_items=2000)["verdict"][0] == "helps"
    assert may_stop(compare(truncated, planned_items=2000)) == {"arm1": False}
    assert may_stop(compare(truncated, planned_items=400)) == {"arm1": True}


@pytest.mark.parametrize(
    ("gained", "lost", "items", "in_a_study", "gated"),
    [
        (30, 20, 1000, True, True),  # no effect
        (30, 15, 600, False, True),  # no worse, though it may help
        (20, 30, 600, False, False),
        (10, 60, 600, True, True),  # it hurts
    ],
)
def test_a_gated_run_stops_once_the_gate_can_answer(gained, lost, items, in_a_study, gated):
    table = compare(traps.counted(gained, lost, items), planned_items=2 * items)
    assert (may_stop(table)["arm1"], may_stop(table, gated=True)["arm1"]) == (in_a_study, gated)
    assert table["no_worse"][0] == (gated and gained > lost)


def test_a_gated_run_goes_on_after_a_gain_that_could_hide_a_rare_harm(rng):
    table = compare(traps.rare_wrecks(rng, gain=0.05, effect=0.05), planned_items=300)
    assert (table["verdict"][0], may_stop(table, gated=True)) == ("helps", {"arm1": False})


def test_an_arm_that_stopped_keeps_its_verdict_while_the_baseline_goes_on(rng):
    trials = traps.plain(rng, 15, items=1000, arms=2)
    first_look = trials["item"] // 100 + 1
    kept = (trials["condition"] != "arm1") | (first_look <= 2)
    design = Design(looks={"arm1": 2, "arm2": 10})
    by_look = effects_by_look(trials[kept], design, first_look[kept])
    final = effects(trials[kept], design)
    assert list(by_look["items"]) == [100, 100, 200, 200, *range(300, 1001, 100)]
    assert by_look.iloc[2].equals(final.iloc[0])
    pd.testing.assert_frame_equal(final, compare(trials[kept], planned_items=1000))
    assert final["caveats"][0] == ""


@pytest.mark.parametrize(("planned", "message"), [(0, "above 0"), (399, "more than the 399")])
def test_a_plan_that_cannot_be_right_is_refused(rng, planned, message):
    with pytest.raises(InputError, match=message):
        compare(traps.plain(rng), planned_items=planned)


def test_the_last_look_has_every_cluster():
    assert look_sizes(25) == [3, 5, 8, 10, 13, 15, 18, 20, 23, 25]


def test_expected_calls_are_those_of_studies_that_really_stop(rng):
    studies = [traps.outcomes(rng, 6, items=2000, trials=1) for _ in range(40)]
    variance = np.mean([np.var(arm * 1.0 - control) for control, arm in studies])
    calls = 2 * np.mean([run(right, np.arange(2000))[0] for right in studies])
    size = Size(clusters=2000, items=2000)
    expected = expected_calls(6, size, Variance(cluster=0, model=0, trial=variance))
    assert expected.calls == pytest.approx(calls, rel=0.15)
    assert expected.power > 0.99
