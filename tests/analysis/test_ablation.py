import numpy as np
import pandas as pd
import pytest
from statsmodels.api import OLS

from wordtrial.analysis.ablation.screen import HALVES, estimates, foldover, rule_effects

PAIRS = 1600
SIGNS = foldover(PAIRS, 3, seed=0)


def screened(chance, cut_off=lambda has: 0.0):
    """Both take which rules each prompt has, and give a probability."""
    rng, arms = np.random.default_rng(0), []
    luck = rng.random(PAIRS)
    for arm, has in zip(HALVES, (SIGNS > 0, SIGNS < 0), strict=True):
        lost = rng.random(PAIRS) < cut_off(has)
        columns = {"correct": 1.0 * ((luck < chance(has)) & ~lost), "cut_off": 1.0 * lost}
        arms.append(pd.DataFrame(columns).assign(condition=arm, task="t", item=range(PAIRS)))
    trials = pd.concat(arms).assign(cluster=lambda table: table["item"])
    rules = pd.DataFrame({"rule": range(3), "text": "", "tokens": 1})
    return rule_effects(trials, pd.DataFrame(SIGNS), rules, 3).set_index("rule").sort_index()


def test_the_estimates_are_those_of_a_robust_regression():
    signs, values = SIGNS[:50], np.random.default_rng(1).normal(size=50)
    expected = OLS(values, signs).fit(cov_type="HC2")
    found = estimates(values, signs, np.arange(50), is_score=False)
    assert [one.value for one in found] == pytest.approx(expected.params)
    assert [one.se for one in found] == pytest.approx(expected.bse)


def test_rules_that_hurt_or_do_nothing_are_dropped():
    table = screened(lambda has: 0.6 + has @ [0.1, -0.1, 0])
    assert list(table["verdict"]) == ["helps", "hurts", "no effect"]
    assert list(table["dropped"]) == [False, True, True]


def test_a_rule_that_only_runs_replies_into_the_cap_stays():
    rule = screened(lambda has: 0.6, cut_off=lambda has: 0.2 * has[:, 0]).loc[0]
    assert rule["high_pp"] < 0
    assert (rule["verdict"], rule["caveats"]) == ("inconclusive", "rests_on_lost_replies")


@pytest.mark.parametrize(("chance", "caveat"), [(0.01, "at_floor"), (0.99, "at_ceiling")])
def test_no_rule_is_dropped_where_there_was_no_room(chance, caveat):
    table = screened(lambda has: chance)
    assert set(table["caveats"]) == {caveat}
    assert not table["dropped"].any()


def graded(score, kept=lambda has: 1.0, **columns):
    """Rule 0 lengthens the replies. `score` takes the rules and the words, and gives a chance."""
    rng, arms = np.random.default_rng(0), []
    luck = rng.random(PAIRS)
    for arm, has in zip(HALVES, (SIGNS > 0, SIGNS < 0), strict=True):
        words = np.ceil(rng.lognormal(4 + 0.5 * has[:, 0], 0.4))
        own = {"correct": 1.0 * (luck < score(has, words)), "words": words, "item": range(PAIRS)}
        arms.append(pd.DataFrame(own).assign(condition=arm)[rng.random(PAIRS) < kept(has)])
    trials = pd.concat(arms, ignore_index=True).assign(model="m", task="t", grade="reference")
    trials = trials.assign(cluster=trials["item"], reply_chars=6 * trials["words"], **columns)
    rules = pd.DataFrame({"rule": range(3), "text": "", "tokens": 1})
    return rule_effects(trials, pd.DataFrame(SIGNS), rules, 5).set_index("rule").sort_index()


def fairly(has, words):
    return 0.6 + has @ [0.1, -0.1, 0]


def test_a_fair_grader_raises_no_caveat_though_a_helpful_rule_lengthens_the_replies():
    table = graded(fairly)
    assert list(table["verdict"]) == ["helps", "hurts", "no effect"]
    assert set(table["caveats"]) == {""}


@pytest.mark.parametrize(
    ("screen", "caveat"),
    [
        ({"score": lambda has, words: words > 70}, "rests_on_length"),
        ({"score": fairly, "correct": 0.5, "orders_disagree": 1.0}, "grader_order"),
        ({"score": fairly, "correct": 0.5}, "grades_all_alike"),
        ({"score": fairly, "kept": lambda has: 1 - 0.2 * has[:, 2]}, "ungraded_replies"),
    ],
)
def test_a_poor_grader_drops_no_rule(screen, caveat):
    table = graded(**screen)
    assert set(table["caveats"]) == {caveat}
    assert set(table["verdict"]) == {"inconclusive"} and not table["dropped"].any()


def test_a_taste_for_length_qualifies_only_the_rule_that_lengthens():
    table = graded(lambda has, words: 0.4 + 0.2 * (np.log(words) - 4) + 0.3 * has[:, 1])
    assert list(table["caveats"]) == ["rests_on_length", "", ""]
    assert list(table["verdict"]) == ["inconclusive", "helps", "no effect"]


def test_a_grader_under_test_is_named_and_withholds_nothing():
    table = graded(fairly, self_graded=1.0)
    assert set(table["caveats"]) == {"grader_under_test"}
    assert list(table["dropped"]) == [False, True, True]
