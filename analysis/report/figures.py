"""The report's plots, as SVG in which labels stay text."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.report.cells import BLANK, interval, points
from wordtrial.analysis.theory.plot import draw_gains

INK, MUTED, BAND = "#1d232a", "#5b6672", "#eceff3"
# Blue and orange stay apart under the common kinds of colour blindness.
COLOURS = {"helps": "#1b63a8", "hurts": "#b8480f", "no effect": INK, "inconclusive": "#78828d"}
MAX_TASKS = 60
_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "wordtrial",  # the same data gives the same file
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "xtick.color": MUTED,
}


@contextmanager
def _drawing(width: float, height: float) -> Iterator[Any]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer has the fonts
        yield Figure(figsize=(width, height))


def _svg(figure: Any, **options: object) -> str:
    text = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=metadata, **options)
    # Laid out in matplotlib's own font, which is the widest, and shown in the page's.
    return text.getvalue().replace("'DejaVu Sans', sans-serif", "Helvetica, Arial, sans-serif")


def _label(name: object, width: int) -> str:
    """A name on one line, without the control characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) <= width:
        return text
    end = (width - 1) // 2
    return f"{text[: width - 1 - end]}…{text[-end:]}"


def forest(effects: pd.DataFrame, design: Design) -> str:
    """Each arm's effect and interval. Names stand above their lines, so it suits a phone."""
    arms: list[Any] = list(effects.dropna(subset="effect_pp").itertuples())
    axis_height, height = 0.55, 0.55 + 0.52 * len(arms) + 0.1
    with _drawing(5.0, height) as figure:
        axes = figure.add_axes((0.03, axis_height / height, 0.62, 1 - axis_height / height))
        axes.axvspan(-design.margin_pp, design.margin_pp, color=BAND, linewidth=0)
        axes.axvline(0, color="#aab2bb", linewidth=0.8, zorder=1)
        for row, arm in enumerate(arms):
            _forest_row(axes, row, arm)
        axes.set(ylim=(len(arms) - 0.6, -0.7), yticks=[])
        axes.set_xlabel(f"Points against {_label(design.baseline, 28)}")
        axes.spines[["left", "right", "top"]].set_visible(False)
        return _svg(figure)


def _forest_row(axes: Any, row: int, arm: Any) -> None:
    colour = COLOURS[arm.verdict]
    fill = "white" if arm.verdict == "inconclusive" else colour
    axes.plot([arm.low_pp, arm.high_pp], [row, row], color=colour, linewidth=2)
    axes.plot(arm.effect_pp, row, "o", color=colour, markerfacecolor=fill, markeredgewidth=1.5)
    across = axes.get_yaxis_transform()
    axes.text(0, row - 0.27, _label(arm.condition, 48), fontweight="bold", transform=across)
    estimate = f"{points(arm.effect_pp)} ({interval(arm.low_pp, arm.high_pp)})"
    axes.text(1.55, row, estimate, ha="right", va="center", transform=across)


def gains(ratios: pd.DataFrame, design: Design) -> str:
    """Each ban's gain against its monitoring load and its disruption."""
    with _drawing(1, 1) as figure:  # `draw_gains` sets the size
        draw_gains(figure, ratios, [_label(name, 36) for name in ratios["condition"]])
        return _svg(figure)


def heat_map(effects: pd.DataFrame, design: Design) -> str:
    """Effects with a row per task and a column per arm."""
    values = effects.pivot(index="task", columns="condition", values="effect_pp")
    verdicts = effects.pivot(index="task", columns="condition", values="verdict")
    tasks, arms = values.shape
    if tasks > MAX_TASKS:
        raise UnsupportedError(f"over {MAX_TASKS} tasks do not fit, so see the table")
    # Small effects stay pale, however small the largest is.
    reach = max(effects["effect_pp"].abs().max(), 3 * design.margin_pp, 1)
    colours = LinearSegmentedColormap.from_list("", [COLOURS["hurts"], "#f8f8f6", COLOURS["helps"]])
    names = [_label(name, 32) for name in values.columns]
    slanted = {"rotation": 30, "ha": "left"} if max(map(len, names)) > 12 else {}

    with _drawing(0.95 * arms, 0.36 * tasks) as figure:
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
        axes.set_yticks(np.arange(tasks) + 0.5, [_label(name, 32) for name in values.index])
        return _svg(figure, bbox_inches="tight", pad_inches=0.05)
