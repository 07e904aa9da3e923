import numpy as np
import pytest

from tests.analysis.etymology.studies import TRANSLATIONS, answered, finds, grid, table
from tests.support.trials import arm_record
from wordtrial.analysis.arm import resolve_arms
from wordtrial.analysis.design import UnsupportedError

SHARES = {"a_little": 0.25, "half": 0.5, "fully": 1.0}


def swap(name, share, register="germanic"):
    factors = {"rewrite_register": register, "rewrite_depth": "minimal", "rewrite_share": share}
    return arm_record("musr", name, rewrite=name, rewrite_table=register, **factors)


ARMS = resolve_arms(swap(name, share) for name, share in SHARES.items())


def swapped(effects, *translated):
    trials = grid([*SHARES, *translated])
    trials.loc[trials["condition"].isin(list(SHARES)), "translator"] = "swap"
    return answered(trials, effects)


def test_a_cost_that_grows_is_found_with_the_slope_of_a_line_through_the_means():
    trials = swapped({arm: -0.16 * share for arm, share in SHARES.items()})
    row = table("dose_trend", trials, arms=ARMS).iloc[0]
    means = trials.groupby("condition")["correct"].mean()[list(SHARES)]
    assert row["slope_pp"] == pytest.approx(100 * np.polyfit(list(SHARES.values()), means, 1)[0])
    assert finds(row, -16) and row["finding"] == "the cost grows"
    assert table("dose_effects", trials, arms=ARMS)["share_pct"].tolist() == [25, 50, 100]


def test_a_fixed_cost_of_swapping_is_no_trend():
    trials = swapped(dict.fromkeys(SHARES, -0.2))
    assert table("dose_trend", trials, arms=ARMS)["finding"].tolist() == ["no trend shown"]


def test_different_tables_are_not_doses_of_one():
    arms = resolve_arms([swap("half", 0.5), swap("fully", 1.0, "latinate")])
    with pytest.raises(UnsupportedError, match="one table"):
        table("dose_trend", swapped({}), arms=arms)


def test_swaps_are_not_pooled_with_translations():
    trials = swapped({"fully": -0.2}, *TRANSLATIONS)
    beside = table("register_depth", trials, "contrast", arms=ARMS)
    alone = table("register_depth", trials[trials["translator"] != "swap"], "contrast")
    assert beside["effect_pp"][alone.index].equals(alone["effect_pp"])
    assert finds(beside.loc["Germanic: swaps − minimal translation"], -20)
