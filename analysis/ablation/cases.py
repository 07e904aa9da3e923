"""The search for the cases that need each rule, and for those that a rule harms.

Half prompts only raise a suspicion, since a rule can matter there and not in the whole prompt. Each
suspicion is then tested on fresh trials, of the whole prompt against the whole without that rule.

What is asked next depends on the results so far. So each step is a generator, which yields a
`Batch` and is sent its scores. The same scores always lead to the same batches, which is how an
ablation resumes, and a simulation can stand in for the model.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from math import ceil
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wordtrial.analysis.ablation.screen import foldover
from wordtrial.analysis.cases.procedure import (
    BROKEN_DROP,
    ONE_SIDED_ALPHA,
    Dropped,
    Scores,
    dropped_on_recheck,
)
from wordtrial.analysis.cases.scope import RECHECKS
from wordtrial.analysis.effects.interval import Flags, Floats, Integers
from wordtrial.store.workflow import SCREEN

FIRST_PAIRS = 3  # of half prompts, for every case
QUIET_PAIRS = 6  # for a case whose halves mostly agree, if calls are left
MOST_PAIRS = 24
TELLING_SHARE = 0.3  # of a case's pairs. If fewer differ, that is taken for noise
SUSPECT_LEVEL = 0.2  # about the chance that a case which answers at random makes a rule suspect
USUAL_RECHECKS = RECHECKS[1]  # the pairs that are set aside for a suspicion
SWEEPS = 8  # each is a wait for the slowest call, so there is a limit


@dataclass(frozen=True)
class Batch:
    """Pairs of prompts to ask, each for one case. A name that comes again asks for more trials."""

    name: str
    cases: Integers
    signs: Integers  # by pair and rule: 1 if only the first prompt has it, -1 the second, 0 both
    trials: Integers  # by pair, under each prompt

    @property
    def labels(self) -> list[str]:
        """What follows an item's id and a `#` in each pair's trials, to tell its pairs apart."""
        if self.name == SCREEN:
            return [str(n + 1) for n in pd.Series(self.cases).groupby(self.cases).cumcount()]
        return [f"{self.name}.{row}" for row in range(len(self.cases))]


Value = TypeVar("Value")
Steps: TypeAlias = Generator[Batch, Scores, Value]
"""In the scores that it is sent, `old` are the first prompt's, and `new` the second's."""


class CallBudget:
    """Makes batches, and keeps count of the calls that are left."""

    def __init__(self, costs: Integers, left: float) -> None:
        self.costs, self.left = costs, left  # `costs` has the calls for one pair, by case
        self._names = chain([SCREEN], (f"round-{number}" for number in count(2)))

    def affordable(self, cases: Integers, pairs: Integers | int) -> Flags:
        """The first of these cases, as many as can have so many pairs."""
        return np.asarray(np.cumsum(self.costs[cases] * pairs) <= self.left)

    def batch(self, cases: Integers, signs: Integers, trials: int = 1) -> Batch:
        """A new batch, whose calls now count as spent."""
        self.left -= trials * self.costs[cases].sum()
        return Batch(next(self._names), cases, signs, np.full(len(cases), trials))

    def extended(self, batch: Batch, trials: Integers) -> Batch | None:
        """The batch with as many of these trials as can be paid for. None if it gains none."""
        added = np.maximum(trials - batch.trials, 0)
        added *= self.affordable(batch.cases, added)
        self.left -= added @ self.costs[batch.cases]
        return replace(batch, trials=batch.trials + added) if added.any() else None


class Suspicions:
    """Suspicions that a case does better under one prompt than another, tested as they come.

    The chance that any false one is confirmed is at most `alpha`, however many are tested.
    """

    def __init__(self, calls: CallBudget, rules: int, alpha: float) -> None:
        self._calls, self._alpha = calls, alpha
        self.cases, self.signs = np.zeros(0, "int64"), np.zeros((0, rules), "int64")
        self.labels: list[str] = []  # of each one's pair, or "" if it was never asked
        self.fresh = Scores(np.zeros((0, RECHECKS[-1])), np.zeros((0, RECHECKS[-1])))

    @property
    def found(self) -> Dropped:
        """By suspicion, whether it is confirmed, or still open."""
        return dropped_on_recheck(list(range(len(self.cases))), self.fresh, self._alpha)

    def test(self, cases: Integers, signs: Integers) -> Steps[None]:
        """Ask until each is confirmed or cleared. One that cannot be paid for stays open."""
        earlier, start = self.fresh, len(self.cases)
        self.cases, self.signs = np.r_[self.cases, cases], np.r_[self.signs, signs]
        unasked = np.full((len(cases), RECHECKS[-1]), np.nan)
        self.fresh = replace(
            earlier, new=np.r_[earlier.new, unasked], old=np.r_[earlier.old, unasked]
        )
        taken = self._calls.affordable(cases, USUAL_RECHECKS)
        taken[:1] = self._calls.affordable(cases[:1], RECHECKS[0])
        batch = self._calls.batch(cases[taken], signs[taken], RECHECKS[0]) if taken.any() else None
        self.labels += (batch.labels if batch else []) + [""] * int(np.sum(~taken))
        while batch:
            scores = yield batch
            rows, width = range(start, start + len(batch.cases)), scores.new.shape[1]
            new, old = self.fresh.new.copy(), self.fresh.old.copy()
            new[rows, :width], old[rows, :width] = scores.new, scores.old
            self.fresh = replace(scores, new=new, old=old)
            due = self.found.due
            batch = self._calls.extended(batch, np.array([due.get(row, 0) for row in rows]))

    def test_those_that_repeat(self, cases: Integers, signs: Integers) -> Steps[None]:
        """For suspicions from a single pair, most of which a quick second look clears."""
        for pairs in (2, 1):
            if len(cases) and self._calls.affordable(cases, 2 * pairs).all():
                drops = (yield self._calls.batch(cases, signs, pairs)).drops
                kept = np.argsort(-drops, kind="stable")[: np.sum(drops >= BROKEN_DROP)]
                cases, signs = cases[kept], signs[kept]
                break
        yield from self.test(cases, signs)


class CaseSearch:
    """Finds which rule each case needs, or is harmed by."""

    def __init__(self, calls: CallBudget, rules: int, seed: int, reserve: float = 0) -> None:
        """`reserve` calls are left unspent once a rule may be harmful, to test a pruned prompt."""
        self.calls, self._rules, self._seed, self._reserve = calls, rules, seed, reserve
        self.suspicions = Suspicions(calls, rules, 2 * ONE_SIDED_ALPHA)
        self.reserved = 0.0
        self.unsettled: set[int] = set()  # the cases whose search the calls did not allow
        cases = len(calls.costs)
        self.pairs, self.answered = np.zeros(cases, "int64"), np.zeros(cases, "int64")
        self.differing = np.zeros(cases, "int64")
        self._agreement, self._squares = np.zeros((cases, rules)), np.zeros(cases)
        self._halves: list[tuple[Integers, Flags, Floats]] = []  # cases, their rules, their scores
        self._bar = _suspect_bar(rules)

    def halves(self, cases: Integers, pairs: Integers) -> Batch:
        """So many more pairs of half prompts for each of these cases."""
        rows = [
            foldover(self.pairs[case] + more, self._rules, (self._seed, int(case)))[-more:]
            for case, more in zip(cases, pairs, strict=True)
        ]
        return self.calls.batch(np.repeat(cases, pairs), np.concatenate(rows))

    def note(self, batch: Batch, scores: Scores) -> None:
        """Take in the results of a batch of half prompts."""
        change = np.nan_to_num(scores.drops)
        np.add.at(self.pairs, batch.cases, 1)
        np.add.at(self.answered, batch.cases, ~np.isnan(scores.drops))
        np.add.at(self.differing, batch.cases, abs(change) >= BROKEN_DROP)
        np.add.at(self._agreement, batch.cases, change[:, None] * batch.signs)
        np.add.at(self._squares, batch.cases, change**2)
        if not scores.opposed:  # losing to the other half is no failure
            self._halves.append((batch.cases, batch.signs > 0, scores.old[:, 0]))
            self._halves.append((batch.cases, batch.signs < 0, scores.new[:, 0]))

    def run(self, cases: Integers) -> Steps[None]:
        """Search these cases, the most promising first, as far as the calls go."""
        for _ in range(SWEEPS):
            yield from self._test_suspects(cases)
            chosen, pairs = self._next_pairs(cases)
            if not len(chosen):
                break
            batch = self.halves(chosen, pairs)
            self.note(batch, (yield batch))
        yield from self._test_suspects(cases)
        is_barely_asked = (self.answered[cases] == 1) & (self.pairs[cases] == 1)
        self.unsettled |= set(cases[self._is_telling(cases) | is_barely_asked].tolist())
        yield from self._leave_one_out(self._unexplained(cases))

    def links(self) -> pd.DataFrame:
        """A row for each suspicion that was not cleared, with the fresh trials' mean scores."""
        own, found = self.suspicions, self.suspicions.found
        is_needed = own.signs.sum(axis=1) > 0
        better, worse = (pd.DataFrame(arm).mean(axis=1) for arm in (own.fresh.old, own.fresh.new))
        columns = {
            "case": own.cases,
            "place": abs(own.signs).argmax(axis=1),  # of the rule
            "label": pd.Series(own.labels, dtype="str"),
            "is_needed": is_needed,
            "is_shown": found.shown,
            "with_rule": np.where(is_needed, better, worse),
            "without_rule": np.where(is_needed, worse, better),
            "trials": (~np.isnan(own.fresh.new)).sum(axis=1),
        }
        return pd.DataFrame(columns)[found.shown | found.suspect]

    def _test_suspects(self, cases: Integers) -> Steps[None]:
        """A rule is suspect if, where a case's halves differ, it is nearly always on one side."""
        z = self._agreement[cases] / np.sqrt(np.maximum(self._squares[cases], 1e-9))[:, None]
        z[self._tested()[cases] | (self.differing[cases] == 0)[:, None]] = 0
        rows, rules = np.nonzero(abs(z) >= self._bar)
        strongest = np.argsort(-abs(z[rows, rules]), kind="stable")
        rows, rules = rows[strongest], rules[strongest]
        # Every rule gets one case before any gets a second, in case the calls run out.
        named = np.asarray(self.suspicions.signs[self.suspicions.found.shown].any(axis=0))
        turns = pd.Series(rules).groupby(rules).cumcount().to_numpy() + named[rules]
        order = np.argsort(turns, kind="stable")
        rows, rules = rows[order], rules[order]
        signs = self._only(rules) * np.sign(z[rows, rules]).astype("int64")[:, None]
        if (signs < 0).any() and not self.reserved:
            self.reserved = min(self._reserve, self.calls.left / 2)
            self.calls.left -= self.reserved
        yield from self.suspicions.test(cases[rows], signs)

    def _is_telling(self, cases: Integers) -> Flags:
        """Whether a case's halves often differ, and more of them could show why."""
        has_link = np.isin(cases, self.links()["case"])
        is_frequent = self.differing[cases] >= TELLING_SHARE * self.pairs[cases]
        return np.asarray(is_frequent & ~has_link & (self.pairs[cases] < MOST_PAIRS))

    def _next_pairs(self, cases: Integers) -> tuple[Integers, Integers]:
        """Some cases are searched to the end, which names more rules than starting on all would."""
        had, differing = self.pairs[cases], self.differing[cases]
        share = np.where(had > 0, differing / np.maximum(had, 1), TELLING_SHARE)
        is_telling = self._is_telling(cases)
        lacking = np.ceil(np.maximum(np.ceil(self._bar**2) - differing, 2) / np.maximum(share, 0.5))
        lacking = np.where(share > 0.5, lacking, np.minimum(lacking, np.maximum(had, FIRST_PAIRS)))
        is_quiet = ~np.isin(cases, self.links()["case"]) & (self.answered[cases] > 0)
        more = np.where(is_telling, lacking, is_quiet * (QUIET_PAIRS - had))
        more = np.minimum(more, MOST_PAIRS - had).astype("int64")
        order = np.argsort(-share, kind="stable")
        order = order[more[order] > 0]
        confirming = is_telling[order] * USUAL_RECHECKS
        confirming[:1] = np.minimum(confirming[:1], RECHECKS[0])  # the last calls are worth a try
        order = order[self.calls.affordable(cases[order], more[order] + confirming)]
        return cases[order], more[order]

    def _unexplained(self, cases: Integers) -> Integers:
        """Those that often fail under a half prompt with every rule they are shown to need."""
        links = self.links().query("is_shown")
        needs = np.zeros(self._agreement.shape, bool)
        needs[links["case"], links["place"]] = True
        asked, failed = np.zeros((2, len(needs)))
        for own, has, scores in self._halves:
            counts = (has | ~needs[own]).all(axis=1) & ~np.isnan(scores)
            np.add.at(asked, own, counts)
            np.add.at(failed, own, counts & (scores < BROKEN_DROP))
        often = cases[(failed > np.maximum(TELLING_SHARE * asked, 1))[cases]]
        return np.setdiff1d(
            often, [*links.loc[~links["is_needed"], "case"], *self.unsettled]
        ).astype("int64")

    def _leave_one_out(self, cases: Integers) -> Steps[None]:
        """A case that needs several rules passes under hardly any half, so try each rule alone."""
        cases = self._within_means(cases, 2)
        if not len(cases):
            return
        whole = yield self.calls.batch(cases, np.zeros((len(cases), self._rules), "int64"), 2)
        passing = cases[pd.DataFrame(whole.both).mean(axis=1).to_numpy() > BROKEN_DROP]
        passing = self._within_means(passing, self._rules + 3 * USUAL_RECHECKS)
        rows, rules = np.nonzero(~self._tested()[passing])
        if len(rows):
            batch = self.calls.batch(passing[rows], self._only(rules))
            fell = (yield batch).drops >= BROKEN_DROP
            yield from self.suspicions.test_those_that_repeat(batch.cases[fell], batch.signs[fell])

    def _within_means(self, cases: Integers, pairs: int) -> Integers:
        taken = self.calls.affordable(cases, pairs)
        self.unsettled |= set(cases[~taken].tolist())
        return cases[taken]

    def _tested(self) -> Flags:
        """By case and rule, whether it has been a suspect."""
        tested = np.zeros(self._agreement.shape, bool)
        tested[self.suspicions.cases, abs(self.suspicions.signs).argmax(axis=1)] = True
        return tested

    def _only(self, rules: Sequence[int] | Integers) -> Integers:
        """The signs of the whole prompt against the whole without each of these rules."""
        return np.eye(self._rules, dtype="int64")[rules]


def _suspect_bar(rules: int) -> float:
    """The z of a sign test at which a rule becomes a suspect."""
    return float(ndtri(1 - SUSPECT_LEVEL / 2 / rules))


def pairs_to_follow_up(rules: int) -> int:
    """About how many pairs it takes to find the rule that a case needs, and to confirm it."""
    return ceil(_suspect_bar(rules) ** 2) + USUAL_RECHECKS
