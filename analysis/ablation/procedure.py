"""An ablation's steps in each scope, and the rules that it then drops."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordtrial.analysis.ablation.cases import (
    FIRST_PAIRS,
    Batch,
    CaseSearch,
    Steps,
    Suspicions,
)
from wordtrial.analysis.ablation.screen import HALVES, rule_effects
from wordtrial.analysis.answers import is_lost
from wordtrial.analysis.cases.procedure import BROKEN_DROP, ONE_SIDED_ALPHA
from wordtrial.analysis.design import has
from wordtrial.analysis.effects.interval import ALPHA, Estimate, Flags, Integers, mean_difference

FIRST_ROUND_SHARE = 0.4  # of the calls, at most, in the cases scope
NOT_NEEDED, MIXED = "not needed", "mixed"
ONLY_IN_HALVES = "It hurt among half prompts, but that was not shown in the whole prompt."
HARM_IS_LOST_REPLIES = (
    "Where it did harm, most replies were cut off, refused or unread. If they were cut off, raise "
    "--max-tokens."
)


def first_round(search: CaseSearch) -> Batch:
    """The cases scope begins with a few pairs for every case, or for as many as the calls allow."""
    costs, calls = search.calls.costs, FIRST_ROUND_SHARE * search.calls.left
    pairs = int(np.clip(calls // costs.sum(), 1, FIRST_PAIRS))
    cases = np.flatnonzero(np.cumsum(costs) <= calls)
    return search.halves(cases, np.full(len(cases), pairs))


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """The steps of one ablation. Cases are known by their places in `names`."""

    search: CaseSearch
    screen: Batch
    names: list[str]
    clusters: Integers  # by case
    rules: pd.DataFrame  # `rule`, `text` and an estimate of `tokens`
    margin_pp: float
    trials: Callable[[], pd.DataFrame]
    """Gives the table of the trials that have been run for these steps so far."""

    def on_these_cases(self) -> Steps[pd.DataFrame]:
        """The table of rules. It drops only those that harm a case, and that no case needs."""
        self.search.note(self.screen, (yield self.screen))
        table = self._screened()
        yield from self.search.run(np.arange(len(self.names)))
        links = self.links()
        shown = links[links["is_shown"]]
        is_lost_harm = ~shown["is_needed"] & (shown["lost_replies"] > 0.5)
        helps, hurts, has_lost, is_open = (
            table["rule"].isin(some["rule"])
            for some in (
                shown[shown["is_needed"]],
                shown[~shown["is_needed"] & ~is_lost_harm],
                shown[is_lost_harm],
                links,
            )
        )
        may_help = table["rule"].isin(links.loc[links["is_needed"], "rule"])
        tests = [helps & hurts, helps, hurts, is_open | bool(self.search.unsettled)]
        changes = (shown["with_rule"] - shown["without_rule"]).groupby(shown["rule"]).sum()
        table = table.assign(
            verdict=np.select(tests, [MIXED, "helps", "hurts", "inconclusive"], NOT_NEEDED),
            effect_pp=100
            * table["rule"].map(changes).astype("float64").fillna(0)
            / len(self.names),
            dropped=hurts & ~may_help,
            caveats=np.where(has_lost, "rests_on_lost_replies", ""),
            caveat_text=np.where(has_lost, HARM_IS_LOST_REPLIES, ""),
            **dict.fromkeys(["low_pp", "high_pp", "p", "p_adjusted"], np.nan),
        )
        return table.sort_values(["effect_pp", "place"], ascending=[False, True], ignore_index=True)

    def in_general(self) -> Steps[pd.DataFrame]:
        """The table of rules. It drops those that hurt or have no effect, if no case needs them."""
        self.search.note(self.screen, (yield self.screen))
        table, calls = self._screened(), self.search.calls
        cases = pd.unique(self.screen.cases)
        cases = cases[self.search.answered[cases] > 0]
        harmful = table.index[table["verdict"] == "hurts"]
        in_whole = yield from self._in_whole(table.loc[harmful, "place"].to_numpy(), cases)
        for row, effect in zip(harmful, in_whole, strict=True):
            table.loc[row, "in_whole_pp"] = 100 * effect.value
            if not (effect.value < 0 and effect.p < ALPHA / len(harmful)):
                # Unless the whole prompt speaks against it, the cut goes on to the confirmation.
                table.loc[row, "verdict"] = "inconclusive"
                table.loc[row, "dropped"] = not effect.value >= 0
                table.loc[[row], ["caveats", "caveat_text"]] = ["only_in_halves", ONLY_IN_HALVES]
        for_pruned_prompt = calls.left / 2 * table["dropped"].any()
        calls.left -= for_pruned_prompt
        yield from self.search.run(cases)
        calls.left += for_pruned_prompt
        needed = table["rule"].isin(self.links().query("is_needed")["rule"])
        return table.assign(dropped=table["dropped"] & ~needed)

    def check_pruned(self, dropped: Flags, held_out: pd.Series) -> Steps["Breakage"]:
        """Whether the pruned prompt breaks a case, which a mean over many items would hide.

        Args:
            dropped: By rule, whether the pruned prompt lacks it.
            held_out: By case, how far its score fell in the confirmation.
        """
        calls, search, signs = self.search.calls, self.search, dropped.astype("int64")
        others = np.flatnonzero(search.answered > 0)
        others = others[np.argsort(-search.differing[others] / search.pairs[others], kind="stable")]
        others = others[calls.affordable(others, 2)]  # which leaves half for what they show
        fell = held_out.index[held_out >= BROKEN_DROP].to_numpy("int64")
        if len(others):
            drops = (yield calls.batch(others, np.tile(signs, (len(others), 1)))).drops
            fell = np.r_[fell, others[drops >= BROKEN_DROP]]
        suspicions = Suspicions(calls, len(signs), ONE_SIDED_ALPHA)
        yield from suspicions.test_those_that_repeat(fell, np.tile(signs, (len(fell), 1)))
        broken, suspect = (
            suspicions.cases[flags] for flags in (suspicions.found.shown, suspicions.found.suspect)
        )
        yield from search.run(broken)  # so that the user knows which rule to pin
        return Breakage(
            broken=[self.names[case] for case in broken],
            suspect=[self.names[case] for case in suspect],
            asked=len(held_out) + len(others),
        )

    def with_confirmed_harm(self, table: pd.DataFrame) -> pd.DataFrame:
        """For when the pruned prompt did better. If it lacks only one rule, that rule hurts."""
        is_alone = table["dropped"] & (table["dropped"].sum() == 1)
        is_now_shown = is_alone & (table["caveats"] == "only_in_halves")
        table = table.copy()
        table.loc[is_now_shown, ["verdict", "caveats", "caveat_text"]] = ["hurts", "", ""]
        return table

    def links(self) -> pd.DataFrame:
        """A row for each case that a rule helps or harms, or may do, and how the case fails."""
        links, trials = self.search.links(), self.trials()
        failed = trials[(trials["condition"] == HALVES[1]) & (trials["correct"] < 1)]
        label = failed["item"].astype("str").str.replace(r"(?s).*#", "", regex=True)
        reasons = failed["failed_check"] if has(failed, "failed_check") else label.str[:0]
        return links.assign(
            rule=self.rules["rule"].to_numpy()[links["place"]],
            text=self.rules["text"].to_numpy()[links["place"]],
            item=[self.names[case] for case in links["case"]],
            lost_replies=is_lost(failed).groupby(label).mean().reindex(links["label"]).to_numpy(),
            failed_check=list(reasons.groupby(label).first().reindex(links["label"]).fillna("")),
        )

    def _screened(self) -> pd.DataFrame:
        labels = zip(self.screen.cases, self.screen.labels, strict=True)
        signs = pd.DataFrame(self.screen.signs, [f"{self.names[c]}#{n}" for c, n in labels])
        table = rule_effects(self.trials(), signs, self.rules, self.margin_pp)
        return table.assign(in_whole_pp=np.nan)

    def _in_whole(self, rules: Integers, cases: Integers) -> Steps[list[Estimate]]:
        """Each rule's mean effect in the whole prompt, from fresh trials, on half of the calls."""
        calls = self.search.calls
        cases = cases[calls.affordable(cases, 2 * len(rules))]
        if not (len(rules) and len(cases)):
            return [Estimate()] * len(rules)
        signs = np.repeat(np.eye(len(self.rules), dtype="int64")[rules], len(cases), axis=0)
        drops = (yield calls.batch(np.tile(cases, len(rules)), signs)).drops
        estimates = []
        for own in drops.reshape(len(rules), -1):
            clusters = self.clusters[cases][~np.isnan(own)]
            estimates.append(mean_difference(own[~np.isnan(own)], 0 * clusters, clusters))
        return estimates


@dataclass(frozen=True)
class Breakage:
    """The cases that pass under the whole prompt and fail under the pruned one."""

    broken: list[str]
    suspect: list[str]  # they may have broken, and the calls ran out
    asked: int  # how many cases were tried under both

    @property
    def is_clear(self) -> bool:
        """Whether no case broke, and none is still suspected."""
        return not (self.broken or self.suspect)
