"""Drawings of tables of effects."""

from typing import Any

import numpy as np
import pandas as pd

from wordtrial.analysis.design import UnsupportedError
from wordtrial.analysis.layout.drawing import AXIS, BAND, COLOURS, INK, Plot, label
from wordtrial.analysis.layout.tables import BLANK, interval, points

MAX_TASKS = 60


def draw_forest(figure: Any, effects: pd.DataFrame, names: str = "condition") -> None:
    """Each row's `effect_pp`, `low_pp` and `high_pp`, in the colour of its `verdict`.

    The column `names` stands above the lines, so that the figure suits a phone. The margin and the
    reference are drawn if the table has them.
    """
    rows: list[Any] = effects.dropna(subset="effect_pp").to_dict("records")
    if not rows:
        raise UnsupportedError("no effect could be estimated")
    axis_height, height = 0.55, 0.55 + 0.52 * len(rows) + 0.1
    figure.set_size_inches(5.0, height)
    axes = figure.add_axes((0.03, axis_height / height, 0.62, 1 - axis_height / height))
    if margin := rows[0].get("margin_pp"):
        axes.axvspan(-margin, margin, color=BAND, linewidth=0)
    axes.axvline(0, color=AXIS, linewidth=0.8, zorder=1)
    for place, row in enumerate(rows):
        _forest_row(axes, place, row[names], row)
    axes.set(ylim=(len(rows) - 0.6, -0.7), yticks=[])
    reference = rows[0].get("reference")
    axes.set_xlabel(f"Points against {label(reference, 28)}" if reference else "Points")
    axes.spines[["left", "right", "top"]].set_visible(False)


def _forest_row(axes: Any, place: int, name: object, row: dict[str, Any]) -> None:
    effect, low, high = row["effect_pp"], row["low_pp"], row["high_pp"]
    colour = COLOURS.get(row["verdict"], INK)
    fill = "white" if row["verdict"] == "inconclusive" else colour
    axes.plot([low, high], [place, place], color=colour, linewidth=2)
    axes.plot(effect, place, "o", color=colour, markerfacecolor=fill, markeredgewidth=1.5)
    across, mark = axes.get_yaxis_transform(), " †" if row.get("caveats") else ""
    axes.text(0, place - 0.27, label(name, 48) + mark, fontweight="bold", transform=across)
    estimate = f"{points(effect)} ({interval(low, high)})"
    axes.text(1.55, place, estimate, ha="right", va="center", transform=across)


def draw_heat_map(figure: Any, effects: pd.DataFrame) -> None:
    """Effects with a row per task and a column per arm."""
    from matplotlib.colors import LinearSegmentedColormap

    order = {"index": effects["task"].unique(), "columns": effects["condition"].unique()}
    values, verdicts = (
        effects.pivot(index="task", columns="condition", values=name).reindex(**order)
        for name in ("effect_pp", "verdict")
    )
    tasks, arms = values.shape
    if tasks > MAX_TASKS:
        raise UnsupportedError(f"over {MAX_TASKS} tasks do not fit, so see the table")
    # Small effects stay pale, however small the largest is.
    reach = max(effects["effect_pp"].abs().max(), 3 * effects["margin_pp"].max(), 1)
    colours = LinearSegmentedColormap.from_list("", [COLOURS["hurts"], "#f8f8f6", COLOURS["helps"]])
    names = [label(name, 32) for name in values.columns]
    slanted = {"rotation": 30, "ha": "left"} if max(map(len, names)) > 12 else {}

    figure.set_size_inches(0.95 * arms, 0.36 * tasks)
    axes = figure.add_axes((0, 0, 1, 1), frameon=False)
    axes.pcolormesh(values, cmap=colours, vmin=-reach, vmax=reach, edgecolors="white")
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        mark = "*" if verdicts.iat[row, column] in ("helps", "hurts") else ""
        text = BLANK if np.isnan(value) else points(value) + mark
        colour = "white" if abs(value) > 0.75 * reach else INK
        axes.text(column + 0.5, row + 0.5, text, color=colour, ha="center", va="center")
    axes.xaxis.tick_top()
    axes.invert_yaxis()
    axes.tick_params(length=0, labelcolor=INK)
    axes.set_xticks(np.arange(arms) + 0.5, names, rotation_mode="anchor", **slanted)
    axes.set_yticks(np.arange(tasks) + 0.5, [label(name, 32) for name in values.index])


FOREST = Plot(
    "forest",
    draw_forest,
    "Forest plot of each arm's effect",
    "Change in accuracy, with 95% intervals. The band is the margin for “no effect”. An open "
    "circle is inconclusive, and † has a caveat. Only the verdicts allow for the number of arms.",
)
HEAT_MAP = Plot(
    "heat_map",
    draw_heat_map,
    "Heat map of tasks and arms",
    "Change in accuracy against the baseline, in points. A star marks an adjusted p below 0.05.",
    overhangs=True,
)
