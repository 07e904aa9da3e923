"""Stopping a study early: which look it has reached, which arms may stop, and what that saved.

`Design.looks` holds the look at which each arm is judged, and every effect then follows it.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.comparison import against_baseline, comparisons
from wordtrial.analysis.effects.effects import effects
from wordtrial.analysis.effects.sequential import LOOKS
from wordtrial.analysis.layout.drawing import AXIS, BAND, COLOURS, Plot, label
from wordtrial.analysis.loading.columns import FIRST_LOOK
from wordtrial.analysis.loading.loaded import cells_due
from wordtrial.errors import InputError

_COLUMNS = ["look", "verdict", "effect_pp", "low_pp", "high_pp", "p_adjusted", "caveats"]


def looks_reached(trials: pd.DataFrame, design: Design, planned_items: int) -> dict[str, int]:
    """By arm, the look nearest to the share of the planned items that it has paired."""
    if not (planned_items >= 1 and planned_items % 1 == 0):
        raise InputError(f"planned_items must be a whole number above 0, but is {planned_items}.")
    looks = {}
    for comparison in comparisons(trials, against_baseline(trials, design)):
        items = comparison.items(comparison.paired)
        if items > planned_items:
            raise InputError(
                f"{comparison.condition} has {items:,} items, more than the {planned_items:,} "
                "that were planned. A study that goes on after its last look is no longer a test."
            )
        looks[comparison.condition] = max(round(LOOKS * items / planned_items), 1)
    return looks


def may_stop(table: pd.DataFrame, gated: bool = False) -> dict[str, bool]:
    """By arm, whether it has a verdict without a caveat, or has had its last look.

    `table` is `effects(trials, Design(looks=...))`, on the trials of every arm up to its look.
    Arms that have stopped stay in it, since they count towards the size of the family. A `gated`
    run asks only what the gate does: it stops once the arm is no worse, or clearly hurts.
    """
    clear = (table["verdict"] != "inconclusive") & (table["caveats"] == "")
    clear &= table["no_worse"] | (table["verdict"] != "helps")  # or the gate could never pass it
    if gated:
        clear = table["no_worse"] | (clear & (table["verdict"] == "hurts"))
    return dict(zip(table["condition"], (clear | (table["look"] == LOOKS)).tolist(), strict=True))


def effects_by_look(trials: pd.DataFrame, design: Design, first_look: pd.Series) -> pd.DataFrame:
    """Each arm's row of effects at every look that it had. `first_look` gives each trial's."""
    tables = []
    for look in range(1, max(design.looks.values()) + 1):
        looks = {arm: min(last, look) for arm, last in design.looks.items()}
        seen = first_look <= trials["condition"].map(looks).fillna(look)
        if trials["condition"][seen].nunique() > 1:
            table = effects(trials[seen], replace(design, looks=looks, interim=False))
            tables.append(table[table["look"] == look])
    return pd.concat(tables, ignore_index=True)


def looks(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's effect and repeated interval, at every look that it had."""
    if not (design.looks and has(trials, FIRST_LOOK)):
        raise UnsupportedError("the study was not one that may stop early")
    if design.baseline not in design.looks or len(design.looks) < 2:
        raise UnsupportedError("no arm has had a look")
    table = effects_by_look(trials, design, trials[FIRST_LOOK])
    table = table.sort_values(["condition", "look"], ignore_index=True)
    return table[["condition", *_COLUMNS, "items", "clusters", "margin_pp"]]


def calls_saved(trials: pd.DataFrame, design: Design) -> str:
    """A sentence, for a study that has stopped early. `trials` are all that are stored."""
    study = design.study
    if not (study and study.looks) or design.interim:
        return ""
    planned = sum(cell.trials for cell in study.current.cells)
    saved = planned - max(sum(cell.trials for cell in cells_due(study)), len(trials))
    if saved <= 0:
        return f"The study was judged at up to {LOOKS} looks, and saved no calls by them."
    return (
        f"Stopping early saved {saved:,} of {planned:,} calls ({saved / planned:.0%}), not "
        "counting retries and grading. The intervals allow for the looks, but the estimate of an "
        "arm that stopped runs high."
    )


def draw_looks(figure: Any, table: pd.DataFrame) -> None:
    """A panel for each arm, with its interval at each look."""
    arms = dict(list(table.dropna(subset="effect_pp").groupby("condition")))
    if not arms:
        raise UnsupportedError("no effect could be estimated")
    figure.set_size_inches(5.0, 0.5 + 1.6 * len(arms))
    figure.set_layout_engine("constrained")
    panels = figure.subplots(len(arms), sharex=True, squeeze=False)[:, 0]
    for axes, (arm, own) in zip(panels, arms.items(), strict=True):
        rows: list[Any] = list(own.itertuples())
        axes.axhspan(-rows[0].margin_pp, rows[0].margin_pp, color=BAND, linewidth=0)
        axes.axhline(0, color=AXIS, linewidth=0.8)
        for row in rows:
            colour = COLOURS[row.verdict]
            fill = "white" if row.verdict == "inconclusive" else colour
            axes.plot([row.look] * 2, [row.low_pp, row.high_pp], color=colour, linewidth=2)
            axes.plot(row.look, row.effect_pp, "o", color=colour, markerfacecolor=fill)
        axes.set_ylabel("Points")
        axes.set_title(label(arm, 48), loc="left", fontweight="bold", fontsize="medium")
        axes.spines[["right", "top"]].set_visible(False)
    panels[-1].set(xlim=(0.5, LOOKS + 0.5), xticks=range(1, LOOKS + 1), xlabel="Look")


BY_LOOK = Plot(
    "looks",
    draw_looks,
    "Each arm's effect, look by look",
    "Change in accuracy, with repeated 95% intervals, which hold at all looks together. The band "
    "is the margin for “no effect”, and an open circle is inconclusive.",
)
