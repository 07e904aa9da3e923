from tests.support.theory import search_confirms, simulate
from wordtrial.analysis.design import Design
from wordtrial.analysis.screening import screen_winner


def test_the_search_finds_a_planted_gain():
    assert all(search_confirms(seed=seed, best_gain=1.0) for seed in range(2))


def test_the_search_confirms_no_winner_of_a_null():
    assert not any(search_confirms(seed=seed, items=130) for seed in range(8))


def test_a_gain_that_any_list_gives_is_not_the_winners():
    assert not any(search_confirms(seed=seed, gain=1, placebo_gain=1) for seed in range(2))


def test_harmful_candidates_give_no_winner():
    assert screen_winner(simulate({"a": -1, "b": -2}, seed=0), Design()) is None
