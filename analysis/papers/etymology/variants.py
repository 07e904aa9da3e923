"""The validation stage's targets: whether their effects hold on fresh variants of each rewrite."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot, nan

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.interval import Estimate, t_estimate
from wordtrial.analysis.layout.tables import natural
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.papers.etymology.accuracy import wilson
from wordtrial.analysis.papers.etymology.arms import (
    ALL_TRANSLATIONS,
    CELL,
    ITEM,
    Arms,
    Row,
    estimate_columns,
    family,
    mean_of,
    narrow,
    rewrite_arms,
)

ARM = ["condition", "translator"]
TARGET = [*ARM, *ITEM]
PAPER_SETS = ("hurt", "helped")
_DIGITS = 9  # an effect that is zero but for rounding has no direction
CONTROL_SETS = ("random", "split_hurt", "split_helped")
SPLIT_GAP = "split_hurt − split_helped"


@dataclass(frozen=True)
class Variants:
    """The validation stage's trials, beside the main trials of the same targets."""

    arms: Arms
    cells: pd.DataFrame
    """A row per target, model and variant: `correct`, `change`, `selection` and `held_out`."""
    wanted: int
    """The number of variants that a complete target has, counting the main stage's."""

    @property
    def validated(self) -> list[str]:
        """The arms that have variants."""
        return sorted(self.cells["condition"].unique(), key=natural)

    @property
    def pooled(self) -> list[str]:
        """The arms that the paper's totals cover: its translations, and never `paraphrase`."""
        translations = [arm for arm in self.validated if arm in self.arms.translations]
        others = [arm for arm in self.validated if arm not in self.arms.with_factors("same")]
        return translations or others

    def chosen(self, *sets: str) -> pd.DataFrame:
        """These sets' cells. A split set has only the models that did not choose it."""
        labels = self.cells["selection"]
        keep = pd.Series(False, index=self.cells.index)
        for name in sets:
            holding = [label for label in labels.unique() if name in label.split(",")]
            keep |= labels.isin(holding) & (
                self.cells["held_out"] | (not name.startswith("split_"))
            )
        return self.cells[keep]

    def targets(self, *sets: str) -> pd.DataFrame:
        """A row per target with every variant: its `lowest` and `highest` effect, and `fragility`.

        Only models that have every variant count, or a lost trial would look like a wording effect.
        """
        cells = self.chosen(*sets)
        complete = cells[
            cells.groupby([*TARGET, "model"])["variant"].transform("size") == self.wanted
        ]
        keys = [*TARGET, "cluster"]
        by_variant = complete.groupby([*keys, "variant"])[["correct", "change"]].mean()
        table = by_variant.groupby(keys).agg(
            lowest=("change", "min"), highest=("change", "max"), fragility=("correct", "std")
        )
        return table.round(_DIGITS).reset_index()


def read_variants(trials: pd.DataFrame, design: Design) -> Variants:
    """The variants of a study with a validation stage. Any other study is unsupported."""
    main = main_stage(trials)
    arms = rewrite_arms(main, design)
    if len(main) == len(trials) or not has(trials, "selection") or "variant" not in trials:
        raise UnsupportedError("the study has no validation stage")
    table = narrow(trials, "stage", "variant", "selection")
    fresh = table[(table["stage"] == "validation") & (table["condition"] != arms.baseline)]
    first = main_stage(table)

    selections = fresh.dropna(subset="selection").drop_duplicates(TARGET)[[*TARGET, "selection"]]
    baseline = first[first["condition"] == arms.baseline].groupby(CELL)["correct"].mean()
    cells = (
        pd.concat([first, fresh])
        .groupby([*TARGET, "cluster", "model", "variant"], as_index=False)[["correct"]]
        .mean()
        .merge(selections, on=TARGET)
        .merge(baseline.rename("baseline").reset_index(), on=CELL)
    )
    if not (cells["variant"] > 0).any():
        raise UnsupportedError(
            "no validation trial has a baseline trial of the same model and item"
        )
    cells["change"] = cells["correct"] - cells["baseline"]
    cells["held_out"] = _held_out(cells, first, arms.baseline)
    return Variants(arms, cells, wanted=1 + int(cells["variant"].max()))


def _held_out(cells: pd.DataFrame, main: pd.DataFrame, baseline: str) -> pd.Series:
    """Split targets were chosen on the models at even positions in the sorted labels."""
    held_out = pd.Series(False, index=cells.index)
    for (arm, translator, task), own in cells.groupby([*ARM, "task"]):
        in_arm = (main["condition"] == arm) & (main["translator"] == translator)
        compared = (main["task"] == task) & (in_arm | (main["condition"] == baseline))
        held_out[own.index] = own["model"].isin(sorted(main.loc[compared, "model"].unique())[1::2])
    return held_out


def consistency(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 7."""
    variants = read_variants(trials, design)
    judged = {name: _judged(variants, name, direction=name) for name in PAPER_SETS}
    judged["overall"] = pd.concat(judged.values())
    return _with_targets([{"targets": name} | _rates(own) for name, own in judged.items()])


def consistency_controls(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 7 on targets whose results did not choose them."""
    variants = read_variants(trials, design)
    return _with_targets(
        [
            {"targets": name, "direction": direction} | _rates(_judged(variants, name, direction))
            for direction in PAPER_SETS
            for name in ("random", f"split_{direction}")
            if len(variants.chosen(name))
        ]
    )


def _judged(variants: Variants, name: str, direction: str) -> pd.DataFrame:
    """Every target of a set. One that lacks a variant is not `complete`, and has no verdict."""
    every = variants.chosen(name)[TARGET].drop_duplicates()
    every = every[every["condition"].isin(variants.pooled)]
    targets = every.merge(variants.targets(name), on=TARGET, how="left")
    least_in_direction = -targets["highest"] if direction == "hurt" else targets["lowest"]
    return targets.assign(
        complete=least_in_direction.notna(),
        consistent=least_in_direction > 0,
        flipped=least_in_direction < 0,
    )


def _rates(targets: pd.DataFrame) -> Row:
    size = int(targets["complete"].sum())
    # Arms that chose the same item share its baseline run, so their verdicts are not independent.
    independent = len(targets.loc[targets["complete"], ["task", "cluster"]].drop_duplicates())
    row: Row = {"n": size}
    for name in ("consistent", "flipped"):
        count = int(targets[name].sum())
        rate = count / size if size else nan
        ends = wilson(rate * independent, independent)
        row |= {name: count, f"{name}_pct": 100 * rate}
        row |= {f"{name}_{end}": value for end, value in ends.items()}
    return row | {"incomplete": len(targets) - size}


def _with_targets(rows: Sequence[Row]) -> pd.DataFrame:
    if not any(row["n"] for row in rows):
        raise UnsupportedError("no such target has an accepted rewrite for every variant")
    return pd.DataFrame(rows)


def selection_controls(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The effect on fresh variants, for each way of choosing targets."""
    variants = read_variants(trials, design)
    groups = {ALL_TRANSLATIONS: variants.pooled} if len(variants.pooled) > 1 else {}
    groups |= {arm: [arm] for arm in variants.validated}
    sets = {name: variants.chosen(name) for name in (*PAPER_SETS, *CONTROL_SETS)}
    rows = [
        {"condition": label} | row for label, arms in groups.items() for row in _by_set(sets, arms)
    ]
    if not rows:
        raise UnsupportedError("no validation trial belongs to a known set of targets")
    # A set that was chosen on its own baseline tests nothing.
    return family([row | {"p": nan} if row["biased"] else row for row in rows])


def _by_set(sets: dict[str, pd.DataFrame], arms: list[str]) -> list[Row]:
    rows, estimates = [], {}
    for name, cells in sets.items():
        own = cells[cells["condition"].isin(arms)]
        fresh = mean_of(own[own["variant"] > 0], "change", padded=True)
        if fresh.items:
            estimates[name] = fresh
            rows.append(_row(name, fresh))
    if "split_hurt" in estimates and "split_helped" in estimates:
        rows.append(_row(SPLIT_GAP, _gap(estimates["split_hurt"], estimates["split_helped"])))
    return rows


def _row(name: str, estimate: Estimate) -> Row:
    labels = {"targets": name, "biased": name in PAPER_SETS}
    return labels | estimate_columns(estimate) | {"models": estimate.models}


def _gap(first: Estimate, second: Estimate) -> Estimate:
    """Welch's difference between two sets of items."""
    value, se = first.value - second.value, hypot(first.se, second.se)
    df = se**4 / (first.se**4 / first.df + second.se**4 / second.df)
    items, models = first.items + second.items, max(first.models, second.models)
    return replace(t_estimate(value, se, df), items=items, models=models)
