"""What each arm does to the input, and the default paired estimator fitted to such arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import pandas as pd

from wordtrial.analysis.arm import Rewriting
from wordtrial.analysis.arms import rewritten_arms, translators, treatments
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.interval import Estimate
from wordtrial.analysis.effects.paired import adjusted, cell_means, contrast
from wordtrial.analysis.layout.tables import natural
from wordtrial.records import Depth, Register

REGISTERS: tuple[Register, ...] = ("germanic", "latinate")
Row = dict[str, Any]
ITEM = ["task", "item"]
CELL = ["model", *ITEM]
ALL_TRANSLATIONS = "all translations"
NOTHING_PAIRED = "no model answered the same item in the arms to compare"
ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Arms:
    """A study's arms, and how each rewrites the input."""

    baseline: str
    treatments: list[str]
    rewriting: dict[str, Rewriting]  # by arm, the baseline included if it rewrites

    @property
    def rewritten(self) -> list[str]:
        """The treatments that rewrite, stacked or not."""
        return [arm for arm in self.treatments if arm in self.rewriting]

    @property
    def translations(self) -> list[str]:
        """The treatments that only shift the register: the paper's four."""
        shifting = [arm for register in REGISTERS for arm in self.with_factors(register)]
        return sorted(set(shifting) - {self.baseline}, key=natural)

    def with_factors(self, register: Register, depth: Depth | None = None) -> list[str]:
        """The arms that do nothing but rewrite into this register, and may be pooled.

        Word swaps are a treatment of another kind, so they count only where no model translates,
        and then only at their largest share.
        """
        shifting = [how for how in self.rewriting.values() if how.target_register in REGISTERS]
        if register in REGISTERS and all(how.table for how in shifting if how.alone):
            return self.fullest_swaps(register) if depth != "full" else []
        return [
            arm
            for arm, how in self._alone(register).items()
            if not how.table and depth in (None, how.depth)
        ]

    def swaps(self, register: Register) -> list[str]:
        """The arms that do nothing but swap words into this register, at any share."""
        return [arm for arm, how in self._alone(register).items() if how.table]

    def fullest_swaps(self, register: Register) -> list[str]:
        """Those of `swaps` that have the largest share."""
        shares = {arm: self.rewriting[arm].share or 1 for arm in self.swaps(register)}
        return [arm for arm, share in shares.items() if share == max(shares.values())]

    def _alone(self, register: Register) -> dict[str, Rewriting]:
        arms = self.rewriting.items()
        return {arm: how for arm, how in arms if how.alone and how.target_register == register}


def rewrite_arms(trials: pd.DataFrame, design: Design) -> Arms:
    """The arms of a study of rewriting. Any other study is unsupported."""
    translated = rewritten_arms(trials, design)
    rewriting = {}
    for arm in sorted(trials["condition"].unique(), key=natural):
        if how := design.arm(arm).rewrite:
            rewriting[arm] = how
        elif arm in translated:
            rewriting[arm] = Rewriting(part=arm, alone=len(design.arm(arm).parts) == 1)
    if not rewriting:
        raise UnsupportedError("no arm with trials rewrites the input")
    return Arms(design.baseline, treatments(trials, design), rewriting)


def narrow(trials: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The columns that pairing needs, filled in if a table lacks them, and those named."""
    cluster = trials["cluster"].fillna(trials["item"]) if "cluster" in trials else trials["item"]
    table = trials[[*CELL, "condition", *columns]].assign(
        cluster=cluster, translator=translators(trials), correct=trials["correct"].astype(float)
    )
    return table[table["correct"].notna()].reset_index(drop=True)


def mean_weights(arms: Sequence[str], total: float = 1) -> dict[str, float]:
    """The weights that give these arms' mean, times `total`."""
    return {arm: total / len(arms) for arm in arms}


def mean_of(table: pd.DataFrame, column: str, *, padded: bool = False) -> Estimate:
    """A column's mean, clustered. Pad it if it is a difference of two accuracies."""
    if not table[column].notna().any():
        return Estimate()
    # Set against an arm of zeros, the column is a contrast like any other.
    cells = cell_means(table.assign(condition="value"), column).assign(zero=0.0)
    return contrast(cells, {"value": 1, "zero": -1}, padded=padded)


def changes(trials: pd.DataFrame, arms: Sequence[str], baseline: str) -> pd.DataFrame:
    """A row per arm, model and item that the baseline has too, with its `change` in accuracy."""
    cells = cell_means(trials).reindex(columns=[baseline, *arms])
    differences = cells[list(arms)].sub(cells[baseline], axis=0).rename_axis(columns=None)
    long = differences.melt(var_name="condition", value_name="change", ignore_index=False)
    return long.dropna().reset_index()


def estimate_columns(estimate: Estimate, name: str = "effect_pp") -> Row:
    """An estimate's columns. Values that never vary support no interval."""
    known = 1 if estimate.se > ROUNDING_ERROR else nan
    return {
        name: 100 * estimate.value,
        "low_pp": 100 * estimate.low * known,
        "high_pp": 100 * estimate.high * known,
        "p": estimate.p * known,
        "items": estimate.items,
    }


def family(rows: Sequence[Row], *, allow_empty: bool = False) -> pd.DataFrame:
    """The rows as one family of tests, with Holm's correction."""
    if not allow_empty and not any(row["items"] for row in rows):
        raise UnsupportedError(NOTHING_PAIRED)
    table = pd.DataFrame(rows)
    table.insert(list(table).index("p") + 1, "p_adjusted", adjusted(table["p"], "holm"))
    return table
