"""An ablation's plan: its scope, how it shares out the items and calls, and its studies."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordtrial.analysis.ablation.cases import CallBudget, CaseSearch, pairs_to_follow_up
from wordtrial.analysis.ablation.procedure import FIRST_ROUND_SHARE, Procedure, first_round
from wordtrial.analysis.ablation.screen import HALVES, detectable_pp, foldover
from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP, RECHECKS, default_scope
from wordtrial.analysis.effects.interval import Integers
from wordtrial.analysis.screening import SCREEN_NAME
from wordtrial.assembly import TrialSettings
from wordtrial.assembly.graded import calls_per_trial
from wordtrial.assembly.requests import Framing
from wordtrial.conditions import Arm, Condition
from wordtrial.datasets.item import Item
from wordtrial.datasets.order import cluster_of, halves
from wordtrial.datasets.own.task_keys import unless_named
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import task_items
from wordtrial.files import validated
from wordtrial.providers import Price
from wordtrial.records import Scope, content_hash
from wordtrial.spec.building import models_of, with_shared_checks
from wordtrial.spec.file import StudyFile
from wordtrial.spec.study import Study, StudyTask
from wordtrial.workflows.ablate.prompt import Prompt

WHOLE, PRUNED = "whole", "pruned"
CONFIRMATION_SHARE = 1 / 3  # of the calls, at most
FOLLOW_UP_SHARE = 1 / 4  # in the general scope, for checking the screen against the whole prompt
PAIRS_PER_RULE = 3  # with fewer, little is left to judge the error by
FEWEST_PAIRS = 8
DISAGREEMENTS = (0.1, 0.3)  # shares of items whose score differs between two prompts
_SCREEN_KEYS = {"screening": True, "scope": None, "repeats": None}  # it sets its own trials
USUAL_REPEATS, USUAL_PAIRS = range(2, 11), 200  # enough to show "no worse" on the cases


@dataclass(frozen=True)
class Shares:
    """In the general scope, the items of each stage, by their places. Each is asked twice."""

    screen: Integers  # where items are few, they come again
    confirm: Integers


def share_out(
    items: Sequence[Item],
    costs: Integers,
    calls: int,
    seed: int,
    follow_up: float,
    repeats: int = 1,
) -> Shares:
    """Hold out up to half of the items. `costs` has the calls for a pair of replies to each."""
    places = {id(item): place for place, item in enumerate(items)}

    def shuffled(some: Iterable[Item]) -> list[Item]:
        return sorted(some, key=lambda item: content_hash(seed, "order", cluster_of(item)))

    def affordable(some: Iterable[Item], left: float) -> Integers:
        taken = []
        for place in (places[id(item)] for item in some):
            if (left := left - costs[place]) < 0:
                break
            taken.append(place)
        return np.array(taken, "int64")

    confirm = affordable(shuffled(halves(items, seed)[1]), calls * CONFIRMATION_SHARE / repeats)
    held_out = {cluster_of(items[place]) for place in confirm}
    rest = _spread(shuffled(item for item in items if cluster_of(item) not in held_out))
    left = calls * (1 - follow_up) - repeats * costs[confirm].sum()
    return Shares(affordable(cycle(rest), left), confirm)


def _spread(items: Sequence[Item]) -> list[Item]:
    """One of each cluster before a second of any, since clusters are what narrows an interval."""
    seen: Counter[str] = Counter()

    def turn(item: Item) -> int:
        seen[cluster_of(item)] += 1
        return seen[cluster_of(item)]

    return sorted(items, key=turn)


@dataclass(frozen=True, kw_only=True)
class Ablation:
    """All that is fixed before the first call."""

    prompt: Prompt
    calls: int
    keys: Mapping[str, Any]  # of a study file, for every stage
    prices: dict[str, Price] = field(default_factory=dict)
    stored_scope: Scope | None = None  # of the ablation that this one resumes
    follow_up: float = FOLLOW_UP_SHARE

    @cached_property
    def file(self) -> StudyFile:
        """The keys that the stages share."""
        shared = {"name": SCREEN_NAME, "conditions": HALVES, "temperatures": [0]}
        return validated(StudyFile, shared | dict(self.keys), "The ablation")

    @property
    def margin_pp(self) -> float:
        """In the general scope, the loss that would matter."""
        return self.file.margin_pp or DEFAULT_MARGIN_PP

    @cached_property
    def items(self) -> Sequence[Item]:
        """No half prompt is offered the labels if the whole one names them."""
        (entry,) = self.file.tasks
        entry = with_shared_checks(entry, self.file).for_prompts([self.prompt.text])
        items = task_items(entry.task, entry, Path.cwd())
        return unless_named(items, [self.prompt.text])

    @cached_property
    def costs(self) -> Integers:
        """By item, the calls for a pair of replies, a grader's included."""
        graders = (
            calls_per_trial(one) * (1 if one.grade == "pairwise" else 2) for one in self.items
        )
        return np.array([2 + calls for calls in graders], "int64")

    @cached_property
    def scope(self) -> Scope:
        """The user's, or else "cases" where the items are too few for a general "no effect"."""
        chosen = self.file.scope or self.stored_scope
        return chosen or default_scope(len(set(map(cluster_of, self.items))), self.file.margin_pp)

    @property
    def is_general(self) -> bool:
        """Whether the verdicts are about items like these, so that some must be held out."""
        return self.scope == "general"

    @cached_property
    def shares(self) -> Shares:
        """The items of the screen and of the confirmation, in the general scope."""
        seed, repeats = self.file.seed, self.file.repeats or 1
        shares = share_out(self.items, self.costs, self.calls, seed, self.follow_up, repeats)
        fewest = max(PAIRS_PER_RULE * len(self.prompt.rules), FEWEST_PAIRS)
        if len(shares.screen) < fewest:
            raise self._too_few(fewest / (1 - CONFIRMATION_SHARE - self.follow_up))
        return shares

    def _too_few(self, pairs: float) -> InputError:
        return InputError(
            f"--calls {self.calls:,} is too few for {len(self.prompt.rules)} rules. It takes "
            f"{ceil(pairs * self.costs.max()):,} to test them at all, and more to detect much: "
            "--dry-run shows what a budget can detect."
        )

    def procedure(self, trials: Callable[[], pd.DataFrame]) -> Procedure:
        """The steps, none of which has been taken. `trials` gives the table of their trials."""
        rules, seed, calls = self.prompt.rules, self.file.seed, CallBudget(self.costs, self.calls)
        if self.scope == "cases":
            fewest = (pairs_to_follow_up(len(rules)) - RECHECKS[0]) / (1 - FIRST_ROUND_SHARE)
            if self.calls < fewest * self.costs.max():
                raise self._too_few(fewest)
            reserve = self._wanted_repeats * self.costs.sum() + 2 * self._recheck_calls
            search = CaseSearch(calls, len(rules), seed, reserve)
            screen = first_round(search)
        else:
            search, cases = CaseSearch(calls, len(rules), seed), self.shares.screen
            screen = calls.batch(cases, foldover(len(cases), len(rules), seed))
            calls.left -= (self.file.repeats or 1) * self.costs[self.shares.confirm].sum()
        return Procedure(
            search=search,
            screen=screen,
            names=[item.id for item in self.items],
            clusters=pd.factorize(pd.Series(map(cluster_of, self.items)))[0],
            rules=pd.DataFrame(
                {"rule": one.name, "text": one.text, "tokens": one.estimated_tokens}
                for one in rules
            ),
            margin_pp=self.margin_pp,
            trials=trials,
        )

    @property
    def _wanted_repeats(self) -> int:
        usual = np.clip(ceil(USUAL_PAIRS / len(self.items)), USUAL_REPEATS[0], USUAL_REPEATS[-1])
        return self.file.repeats or int(usual)

    @property
    def _recheck_calls(self) -> int:
        return RECHECKS[1] * int(self.costs.max())

    def screen(self) -> Study:
        """The study of two arms whose prompts `rounds.HalfCell` fills in, item by item."""
        places = pd.unique(self.shares.screen) if self.is_general else range(len(self.items))
        # A prompt with variables is part of each sample, and the whole one shows which they are.
        stand_in = as_sent(self.prompt.text) if self.has_variables else ""
        return self._study(dict.fromkeys(HALVES, stand_in), places, **_SCREEN_KEYS)

    @property
    def has_variables(self) -> bool:
        """Whether the prompt is filled in for each item, or is itself the user's message."""
        arm = Arm((Condition(name=WHOLE, system_prompt=as_sent(self.prompt.text)),))
        return Framing.of(arm, TrialSettings(), self.items).has_prompt

    def confirmation(self, pruned: str, search: CaseSearch) -> Study | None:
        """The pruned prompt against the whole. None if the calls that are left cannot test it."""
        keys: dict[str, Any] = {"scope": self.scope}
        if self.is_general:
            places = self.shares.confirm
        else:
            places = np.flatnonzero((search.answered > 0) | (search.pairs == 0))
            # The cases that it fixes will be asked again, and so may one that it seems to break.
            again = (1 + len(search.links().query("not is_needed"))) * self._recheck_calls
            affordable = (search.calls.left + search.reserved - again) // self.costs[places].sum()
            keys["repeats"] = int(min(self._wanted_repeats, affordable))
            if keys["repeats"] < 1:
                return None
        prompts = {WHOLE: self.prompt.text, PRUNED: pruned}
        name = "The pruned prompt against the whole"
        return self._study(prompts, places, name=name, primary=(PRUNED,), **keys)

    def _study(self, prompts: Mapping[str, str], places: Iterable[int], **keys: Any) -> Study:
        arms = {"conditions": tuple(prompts), "baseline": next(iter(prompts))}
        return Study(
            file=self.file.model_copy(update=arms | keys),
            has_default_temperatures="temperatures" not in self.keys,
            base=Path.cwd(),
            models=models_of(self.file, (), Path.cwd()),
            arms=tuple(
                Arm((Condition(name=name, system_prompt=as_sent(text)),))
                for name, text in prompts.items()
            ),
            tasks=(StudyTask(self.file.tasks[0], tuple(self.items[place] for place in places)),),
            shared_prompt=None,
            prices=self.prices,
            ready_rewrites={},
        )

    def forecast(self) -> list[str]:
        """In words: the scope, how the calls are shared out, and what they can detect."""
        procedure, rules = self.procedure(pd.DataFrame), len(self.prompt.rules)
        screen_calls, items = self.costs[procedure.screen.cases].sum(), len(self.items)
        if self.scope == "cases":
            why = "" if self.file.scope else ", which are too few for a general “no effect”"
            each = pairs_to_follow_up(rules) * int(self.costs.max())
            followed = min(int(procedure.search.calls.left // each), items)
            return [
                f"The verdicts will be on these {items:,} cases{why}. For items like them, pass "
                "--scope general.",
                f"The first round takes {screen_calls:,} calls. Finding and confirming the rule "
                f"that a case needs takes about {each} more, so --calls {self.calls:,} can do that "
                f"for about {followed:,} of the cases. Calls that are not needed are not made.",
            ]
        shares = self.shares
        confirm_calls = (self.file.repeats or 1) * self.costs[shares.confirm].sum()
        screen, confirm = (
            " to ".join(
                f"{min(detectable_pp(pairs, tests, one), 100):.1f}" for one in DISAGREEMENTS
            )
            for pairs, tests in ((len(shares.screen), rules), (len(shares.confirm), 1))
        )
        return [
            "The verdicts will be on items like these. For these very cases, pass --scope cases.",
            f"The screen takes {screen_calls:,} calls on {len(set(shares.screen)):,} items, and "
            f"the confirmation up to {confirm_calls:,} on {len(shares.confirm):,} others. Up to "
            f"{int(procedure.search.calls.left):,} more check single rules and single cases in the "
            "whole prompt.",
            f"The smallest effect that it can detect is {screen} points (80% power, if "
            f"{DISAGREEMENTS[0]:.0%} to {DISAGREEMENTS[1]:.0%} of answers change with the prompt). "
            f"The confirmation can likely show an equal prompt no worse to within {confirm} "
            f"points; --margin is {self.margin_pp:g}.",
        ]


def as_sent(text: str) -> str:
    """As any prompt file is read."""
    return text.replace("\r\n", "\n").strip()
