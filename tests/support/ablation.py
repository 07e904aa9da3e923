"""An ablation's own plan and steps, with a chance of passing in place of a model."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np
import pandas as pd

from wordtrial.analysis.ablation.screen import HALVES
from wordtrial.analysis.cases.procedure import Scores
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.effects import named_effects
from wordtrial.datasets.item import Item
from wordtrial.workflows.ablate.ablation import Ablation
from wordtrial.workflows.ablate.prompt import split_prompt


@dataclass(frozen=True, kw_only=True)
class _Simulated(Ablation):
    cases: int

    @cached_property
    def items(self):
        return [
            Item(id=str(n), task="t", kind="number", question=f"{n}?", answer="1")
            for n in range(self.cases)
        ]


class _Model:
    """Answers each batch, and keeps the screen's table of trials."""

    def __init__(self, rng, chance):
        self.rng, self.chance, self.calls = rng, chance, 0
        self.trials, self._drawn = None, {}

    def answers(self, cases, has, trials=1):
        return 1.0 * (self.rng.random((len(cases), trials)) < self.chance(cases, has)[:, None])

    def follow(self, steps):
        scores = None
        try:
            while True:
                scores = self._scores(steps.send(scores))
        except StopIteration as end:
            return end.value

    def _scores(self, batch):
        if batch.name not in self._drawn:
            arms = [self.answers(batch.cases, batch.signs != side, 20) for side in (-1, 1)]
            self._drawn[batch.name] = arms, 0
        arms, paid = self._drawn[batch.name]
        self._drawn[batch.name] = arms, 2 * batch.trials.sum()
        self.calls += 2 * batch.trials.sum() - paid
        if self.trials is None:
            items = [f"{case}#{n}" for case, n in zip(batch.cases, batch.labels, strict=True)]
            self.trials = _table(HALVES, arms, items, batch.cases)
        is_due = np.arange(batch.trials.max()) < batch.trials[:, None]
        first, second = (np.where(is_due, arm[:, : is_due.shape[1]], np.nan) for arm in arms)
        return Scores(second, first)


def _table(names, arms, items, clusters):
    shared = {"model": "m", "task": "t", "item": items, "cluster": clusters}
    parts = (
        pd.DataFrame(shared | {"condition": name, "correct": arm[:, 0]})
        for name, arm in zip(names, arms, strict=True)
    )
    return pd.concat(parts, ignore_index=True)


def ablated(rng, chance, cases, rules, calls, scope, margin=None):
    """`chance` takes some cases and, for each, which rules its prompt has.

    A pruned prompt is tested in the general scope only, since in the other that is a comparison.
    """
    keys = {
        "tasks": ["custom"],
        "scope": scope,
        "margin_pp": margin,
        "seed": int(rng.integers(2**31)),
    }
    prompt = split_prompt("".join(f"- Rule {n}.\n" for n in range(rules)))
    ablation, model = (
        _Simulated(prompt=prompt, calls=calls, keys=keys, cases=cases),
        _Model(rng, chance),
    )
    procedure = ablation.procedure(lambda: model.trials)
    table = model.follow(procedure.on_these_cases() if scope == "cases" else procedure.in_general())
    table = table.sort_values("place", ignore_index=True)
    dropped, recommended, breakage = table["dropped"].to_numpy(bool), False, None
    if scope == "general" and dropped.any():
        held_out = ablation.shares.confirm
        arms = [
            model.answers(held_out, np.tile(has, (len(held_out), 1)))
            for has in (dropped | True, ~dropped)
        ]
        model.calls += 2 * len(held_out)
        trials = _table(("whole", "pruned"), arms, held_out, held_out)
        design = Design(baseline="whole", margin_pp=ablation.margin_pp)
        effect = named_effects(trials, design, [("pruned", "whole")]).iloc[0]
        drops = pd.Series((arms[0] - arms[1])[:, 0], held_out)
        breakage = model.follow(procedure.check_pruned(dropped, drops))
        recommended = bool(effect["no_worse"]) and breakage.is_clear
    return SimpleNamespace(
        rules=table,
        links=procedure.search.links(),
        unsettled=procedure.search.unsettled,
        calls=model.calls,
        breakage=breakage,
        recommended=recommended,
    )
