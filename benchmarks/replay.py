"""Real answers, dealt into arms that differ by nothing, or by a planted amount."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.traps import table


@dataclass(frozen=True)
class Replay:
    """Two hosted models' answers to 1,000 items, by prompt, model, item and sample."""

    right: np.ndarray
    read: np.ndarray
    task: np.ndarray
    key: np.ndarray

    @classmethod
    def load(cls):
        """None without the reference data."""
        path = Path(os.environ.get("WORDTRIAL_REFERENCE_DATA", ""), "replay", "concise_cot.csv")
        if not path.is_file():
            print("The real answers are left out: set WORDTRIAL_REFERENCE_DATA to have them.")
            return None
        rows = pd.read_csv(path, dtype=str).sort_values(["condition", "model", "task", "item"])
        shape = (rows["condition"].nunique(), rows["model"].nunique(), -1, 10)
        answers = rows.filter(like="answer_")
        right, read = answers.eq(rows["target"], axis=0), answers.isin(set(rows["target"]))
        right, read = (one.to_numpy().reshape(shape) for one in (right, read))
        first = rows.head(right.shape[2])
        return cls(right, read, pd.factorize(first["task"])[0], first["target"].to_numpy("str"))

    def deal(self, rng, items, *, models=2, trials=1, arms=1):
        """One prompt's samples of these items, dealt to the arms: if right, and if read."""
        prompt, chosen = rng.integers(len(self.right)), rng.permutation(2)[:models]
        samples = rng.random((models, len(items), 10)).argsort()[..., : (arms + 1) * trials]
        return (
            np.take_along_axis(values[prompt][chosen][:, items], samples, axis=2)
            .reshape(models, len(items), arms + 1, trials)
            .transpose(2, 0, 1, 3)
            for values in (self.right, self.read)
        )

    def study(self, rng, items, *, loss_pp=0, cut_off=0, **size):
        """A loss turns some of the arm's right answers wrong. `cut_off` is the control's share."""
        chosen = rng.permutation(len(self.task))[:items]
        right, read = self.deal(rng, chosen, **size)
        right[1:] &= rng.random(right[1:].shape) >= loss_pp / 100 / right[0].mean()
        read[0] &= rng.random(read[0].shape) >= cut_off
        columns = {"task": self.task[chosen, None], "target": self.key[chosen, None]}
        return table(right & read, answered=read * 1.0, **columns)
