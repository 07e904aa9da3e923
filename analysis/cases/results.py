"""The cases of one comparison: which broke or were fixed, and the verdict on all of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wordtrial.analysis.cases.procedure import (
    BROKEN_DROP,
    ONE_SIDED_ALPHA,
    CaseDesign,
    Dropped,
    Judgement,
    Scores,
    Watched,
    dropped,
    judge,
)
from wordtrial.analysis.cases.scope import RECHECKS
from wordtrial.analysis.design import INTERIM_ALPHA, Design, attempt_factor, has
from wordtrial.analysis.effects.comparison import Comparison
from wordtrial.analysis.effects.interval import Flags, Floats
from wordtrial.records import CHECK_PREFIX, CHECKS_PASSED_KEY, NO_LETTER, YES_LETTER

CASE = ["model", "task", "item"]
STATUSES = ("broke", "suspect", "fixed", "flaky", "failing", "holds")  # the most urgent first
CHECK_DROP = 0.1  # checks of one name share a score, so this is one of ten criteria


Part = str | int  # a column of scores, or the place of a check in `checks_passed`


class _FallenCheck(NamedTuple):
    """The check whose mean score fell furthest on one case."""

    column: Part
    new: float
    old: float

    def in_words(self) -> str:
        """Which check it is, and how far it fell."""
        part = self.column
        name = part + 1 if isinstance(part, int) else part.removeprefix(CHECK_PREFIX)
        return f"check {name}, which fell from {self.old:.0%} to {self.new:.0%}"

    def holds(self, scores: Floats) -> Floats:
        """1 for each score that is nearer to the old mean, and 0 for the others."""
        return np.where(np.isnan(scores), np.nan, scores > (self.new + self.old) / 2)


@dataclass(frozen=True)
class CaseResults:
    """Arrays have a value for each case, which is an item on a model that both arms have."""

    comparison: Comparison
    design: Design
    family: int = 1  # the number of comparisons that are tested together

    @cached_property
    def cases(self) -> pd.MultiIndex:
        """Each case's model, task and item."""
        cells, paired = self.comparison.cells, self.comparison.paired
        return pd.MultiIndex.from_frame(cells.trials[CASE].iloc[cells.first[paired]])

    @cached_property
    def required(self) -> Flags:
        """The cases that may not break in either scope."""
        marks = self.comparison.cells.column("required")[self.comparison.paired]
        return np.asarray(marks == 1, bool)

    @cached_property
    def scores(self) -> Scores:
        """The ordinary trials."""
        return self._ordinary("correct")

    @cached_property
    def fresh(self) -> Scores | None:
        """The trials of the suspects that were asked again. None where none could be."""
        return self._fresh("correct") if self.design.repeats else None

    @cached_property
    def _checks_of_failing(self) -> dict[Part, tuple[Scores, Flags]]:
        """Each check's scores, and the cases that fail under both arms and vary on it.

        Checks of one name share a column, so the columns serve only where a case has no letters.
        """
        is_failing = np.fmax(*self.scores.means) <= BROKEN_DROP
        if not is_failing.any():
            return {}
        trials = self.comparison.cells.trials
        most = trials[CHECKS_PASSED_KEY].str.len().max() if has(trials, CHECKS_PASSED_KEY) else 0
        named = (name for name in map(str, trials) if name.startswith(CHECK_PREFIX))
        parts: list[Part] = [*range(int(most)), *named]
        by_part = {part: self._ordinary(part) for part in parts}
        has_letters = 0 in by_part and ~np.isnan(by_part[0].both).all(axis=1)
        found = {}
        for part, scores in by_part.items():
            varies = np.fmax.reduce(scores.both, axis=1) > np.fmin.reduce(scores.both, axis=1)
            found[part] = scores, is_failing & varies & (has_letters == isinstance(part, int))
        return found

    @cached_property
    def fallen_checks(self) -> dict[int, _FallenCheck]:
        """For each case that mostly fails under both arms, a check on which it seems to fall."""
        found: dict[int, _FallenCheck] = {}
        for column, (scores, counts) in self._checks_of_failing.items():
            new, old = scores.means
            for case in np.flatnonzero(counts & (old - new >= CHECK_DROP)).tolist():
                if case not in found or old[case] - new[case] > found[case].old - found[case].new:
                    found[case] = _FallenCheck(column, new[case], old[case])
        return found

    @cached_property
    def watched(self) -> Watched:
        """The scores that show a broken case. One that fails anyway is judged by a fallen check.

        Otherwise a case that always fails one check could lose all its others unseen.
        """
        if not self.fallen_checks:
            return self.scores, self.fresh
        fresh = self.fresh and self._on_fallen_checks(self._fresh)
        checks = np.sum([counts for _, counts in self._checks_of_failing.values()], axis=0)
        picked_from = np.where(
            [case in self.fallen_checks for case in range(len(checks))], checks, 1
        )
        return replace(self._on_fallen_checks(self._ordinary), picked_from=picked_from), fresh

    @cached_property
    def rules(self) -> CaseDesign:
        """Models weigh the same, as in the general scope."""
        plan, models = self.design.repeats, self.cases.codes[0]
        rounds = plan.rounds if plan else (self.scores.new.shape[1],)
        alpha = INTERIM_ALPHA / 2 if self.design.interim else ONE_SIDED_ALPHA
        return CaseDesign(
            margin=self.design.margin_pp / 100,
            weights=1 / np.bincount(models)[models],
            rounds=rounds,
            reached=rounds.index(plan.judged) if plan else 0,
            alpha=alpha / self.family / attempt_factor(self.design.times_judged),
            allow_broken=self.design.allow_broken,
            required=self.required,
            tries_factor=attempt_factor(self.design.tries),
        )

    @cached_property
    def judgement(self) -> Judgement:
        """The verdict on these very cases."""
        return judge(self.scores, self.fresh, self.rules, self.watched)

    @cached_property
    def losses(self) -> Dropped:
        """In the general scope only the required cases are asked again."""
        if self.design.scope == "cases":
            return self.judgement.losses
        return dropped(*self.watched, self.rules, may_ask=self.required)

    @cached_property
    def gains(self) -> Dropped:
        """The cases that are shown to have been fixed."""
        if self.design.scope == "cases":
            return self.judgement.gains
        return dropped(self.scores.swapped(), None, self.rules)

    @property
    def fails_gate(self) -> bool:
        """Whether a case has broken that the user does not tolerate."""
        broken = self.losses.shown
        is_too_many = self.design.scope == "cases" and broken.sum() > self.design.allow_broken
        return bool(is_too_many or (broken & self.required).any())

    @property
    def open_suspects(self) -> Flags:
        """The suspects that keep the gate from passing."""
        return self.losses.suspect & (self.required | (self.design.scope == "cases"))

    @property
    def due(self) -> dict[int, int]:
        """By case, the fresh trials that it should have in each arm, where it lacks some."""
        return self.gains.due | self.losses.due

    def names(self, chosen: Flags) -> list[str]:
        """The chosen cases' ids, with the task or model where that tells them apart."""
        frame = self.cases.to_frame(index=False)
        names = frame["item"].astype("str")
        if frame["task"].nunique() > 1:
            names = frame["task"].astype("str") + "/" + names
        if frame["model"].nunique() > 1:
            names = names + " on " + frame["model"].astype("str")
        return [" ".join(name.split()) for name in names[chosen]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each case. Its counts include the trials of a suspect that was asked again."""
        new, old = self.scores.new, self.scores.old
        if self.fresh is not None:
            is_asked = ~np.isnan(self.fresh.new)  # an earlier prompt may have left the baseline's
            new = np.hstack([new, self.fresh.new])
            old = np.hstack([old, np.where(is_asked, self.fresh.old, np.nan)])
        both = np.hstack([new, old])
        highest, lowest = np.nanmax(both, axis=1), np.nanmin(both, axis=1)
        tests = [
            self.losses.shown,
            self.losses.suspect,
            self.gains.shown,
            highest - lowest >= BROKEN_DROP,
            highest < BROKEN_DROP,
        ]
        cases = self.cases.to_frame(index=False)
        columns = {
            "item": cases["item"],
            "condition": self.comparison.condition,
            "baseline_passed": _total(old),
            "baseline_trials": (~np.isnan(old)).sum(axis=1),
            "passed": _total(new),
            "trials": (~np.isnan(new)).sum(axis=1),
            "status": np.select(tests, STATUSES[:-1], STATUSES[-1]),
            "model": cases["model"],
            "task": cases["task"],
            "reference": self.comparison.reference,
            "required": self.required,
            "name": self.names(np.ones(len(cases), bool)),
        }
        table = pd.DataFrame(columns)
        was_fixed = table["status"] == "fixed"
        reasons = (self._reasons(a) for a in (self.comparison.reference, self.comparison.condition))
        table = table.assign(failed_check=np.where(was_fixed, *reasons))
        for case, check in self.fallen_checks.items():
            if self.losses.shown[case] or self.losses.suspect[case]:
                reason = f"{check.in_words()} in a case that already failed."
                table.loc[case, "failed_check"] = f"{reason} {table['failed_check'][case]}".strip()
        return table

    def columns(self) -> dict[str, object]:
        """For the comparison's row of `effects.csv`. Names are listed one to a line."""
        return {
            "repeats": self.scores.new.shape[1],
            "in_rounds": len(self.rules.rounds) > 1,
            "broke": "\n".join(self.names(self.losses.shown)),
            "fixed": "\n".join(self.names(self.gains.shown)),
            "fails_on_cases": self.fails_gate,
            "worse_on_cases": self.design.scope == "cases" and self.judgement.is_worse,
        }

    def _reasons(self, arm: str) -> list[str]:
        """By case, the commonest reason why this arm's replies failed, or "" if none is known."""
        trials = self.comparison.cells.trials
        failed = trials[(trials["condition"] == arm) & (trials["correct"] < 1)]
        reasons = pd.Series("", failed.index, dtype="str")
        if has(failed, "target") and "answer" in failed:
            given = ("answered " + failed["answer"]).fillna("gave no readable answer")
            reasons = (given + ", and the key is " + failed["target"]).where(failed["target"] != "")
        if has(failed, "failed_check"):
            reasons = failed["failed_check"].fillna(reasons)
        if has(failed, "cut_off"):
            reasons = reasons.mask(failed["cut_off"] == 1, "was cut off at the token limit")
        counts = failed[CASE].assign(reason=reasons).value_counts().reset_index()
        commonest = counts.drop_duplicates(CASE).set_index(CASE)["reason"]
        return list(commonest.reindex(self.cases).fillna(""))

    def _on_fallen_checks(self, scores_in: Callable[[Part], Scores]) -> Scores:
        columns = {"correct", *(check.column for check in self.fallen_checks.values())}
        by_column = {column: scores_in(column) for column in columns}
        scores = by_column["correct"]
        for case, check in self.fallen_checks.items():
            own = by_column[check.column]
            scores.new[case], scores.old[case] = map(check.holds, (own.new[case], own.old[case]))
        return scores

    def _ordinary(self, column: Part) -> Scores:
        plan = self.design.repeats
        first, width = (1, plan.judged) if plan else (None, None)
        return self._scores(self.comparison.cells.trials, column, first, width)

    def _fresh(self, column: Part) -> Scores:
        plan = self.design.repeats
        assert plan
        return self._scores(plan.rechecks, column, plan.rounds[-1] + 1, RECHECKS[-1])

    def _scores(
        self, trials: pd.DataFrame, column: Part, first: int | None, width: int | None
    ) -> Scores:
        """A planned trial has its number's column, from `first`. Others simply follow in order."""
        arms = []
        for arm in (self.comparison.condition, self.comparison.reference):
            own = trials[(trials["condition"] == arm) & trials["correct"].notna()]
            case = self.cases.get_indexer(pd.MultiIndex.from_frame(own[CASE]))
            place = own.groupby(case).cumcount() if first is None else own["trial"] - first
            arms.append((case, place.to_numpy("int64"), _values(own, column)))
        width = width or 1 + max(int(place.max(initial=0)) for _, place, _ in arms)
        new, old = (np.full((len(self.cases), width), np.nan) for _ in arms)
        for scores, (rows, columns, values) in zip((new, old), arms, strict=True):
            kept = (rows >= 0) & (columns < width)
            scores[rows[kept], columns[kept]] = values[kept]
        if is_paired_grade := has(self.comparison.cells.trials, "rival"):
            old = np.where(np.isnan(new), old, 1 - new)  # the baseline may have met other arms too
        return Scores(new, old, opposed=is_paired_grade)


def _values(trials: pd.DataFrame, part: Part) -> Floats:
    """A column, or 1 and 0 for the letters at a place of `checks_passed`. NaN where it lacks."""
    values = trials.reindex(columns=[CHECKS_PASSED_KEY if isinstance(part, int) else part]).iloc[
        :, 0
    ]
    if isinstance(part, int):
        values = values.astype("str").str.get(part).map({YES_LETTER: 1.0, NO_LETTER: 0.0})
    return values.to_numpy("float64")


def _total(scores: Floats) -> "pd.Series[Any]":
    """Whole numbers where the scores are, so that a count reads as one."""
    totals = pd.Series(np.nansum(scores, axis=1).round(9))
    return totals.astype("int64") if (totals % 1 == 0).all() else totals
