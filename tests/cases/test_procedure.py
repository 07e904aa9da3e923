"""The tests behind a verdict on fixed cases, against SciPy, statsmodels and simulation."""

import numpy as np
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.contingency_tables import StratifiedTable

from wordtrial.analysis.cases.procedure import (
    CaseDesign,
    MeanChange,
    Scores,
    dropped_in_place,
    dropped_on_recheck,
    judge,
)
from wordtrial.analysis.cases.scope import ROUNDS, default_margin_pp, default_scope
from wordtrial.analysis.effects.sequential import round_boundaries


def passing(counts, trials):
    return (np.arange(trials) < np.array(counts)[:, None]) * 1.0


def test_the_mean_is_tested_as_cochran_mantel_and_haenszel_do():
    new, old = [9, 3, 5, 10, 0], [10, 7, 4, 10, 2]
    change = MeanChange.of(Scores(passing(new, 10), passing(old, 10)), np.ones(5))
    tables = [[[a, 10 - a], [b, 10 - b]] for a, b in zip(new, old, strict=True)]
    assert change.value == pytest.approx(-0.12)
    assert change.z**2 == pytest.approx(StratifiedTable(tables).test_null_odds().statistic)


def test_a_case_is_tested_as_fisher_does():
    p, _ = Scores(passing([1, 4], 8), passing([7, 5], 8)).p_of_drops()
    tables = [[1, 7], [7, 1]], [[4, 4], [5, 3]]
    assert list(p) == pytest.approx([fisher_exact(t, alternative="less").pvalue for t in tables])


def test_the_rounds_together_spend_the_stated_error():
    steps = np.sqrt(np.diff([0, *ROUNDS]))
    paths = (np.random.default_rng(0).standard_normal((200_000, len(ROUNDS))) * steps).cumsum(1)
    crossed = (paths / np.sqrt(ROUNDS) > round_boundaries(ROUNDS, 0.025)).any(axis=1)
    assert crossed.mean() == pytest.approx(0.025, abs=0.0015)


@pytest.mark.parametrize(("trials", "is_shown"), [(1, False), (3, False), (5, True)])
def test_a_case_that_cannot_be_asked_again_is_broken_or_stays_a_suspect(trials, is_shown):
    found = dropped_in_place(Scores(passing([0, 9], trials), passing([9, 9], trials)), 0.025)
    assert (list(found.shown), list(found.suspect)) == ([is_shown, False], [not is_shown, False])


def test_a_suspect_is_judged_on_fresh_trials_alone():
    new, old = np.full((2, 3, 20), np.nan)
    new[0, :5], old[0, :5], new[1, :5], old[1, :5] = 0, 1, 1, 1
    found = dropped_on_recheck([0, 1, 2], Scores(new, old), 0.025)
    assert (list(found.shown), found.due) == ([True, False, False], {2: 5})


@pytest.mark.parametrize(("repeats", "passes"), [(1, False), (3, False), (4, True)])
def test_identical_results_pass_only_once_a_loss_would_have_shown(repeats, passes):
    same = np.ones((7, repeats))
    rules = CaseDesign(margin=1 / 7, weights=np.ones(7), rounds=(repeats,))
    assert judge(Scores(same, same), None, rules).no_worse is passes


def test_the_defaults_follow_from_the_number_of_items():
    assert [default_scope(n, None) for n in (7, 121, 122)] == ["cases", "cases", "general"]
    assert [default_scope(n, 10) for n in (35, 36)] == ["cases", "general"]
    assert [default_margin_pp("cases", n) for n in (1, 7, 100)] == [50, 14.2, 5]
