"""What a report holds, in order. A new analysis, plot or section is one line here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from wordtrial.analysis import ban_paper, default, etymology, theory
from wordtrial.analysis.design import Analysis, Design
from wordtrial.analysis.report import figures
from wordtrial.analysis.report.grids import Layout, crossed, without


@dataclass(frozen=True)
class Plot:
    """A drawing of one analysis's table, saved as `figures/<name>.svg`."""

    name: str
    table: str
    draw: Callable[[pd.DataFrame, Design], str]
    title: str
    caption: str


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    analyses: Sequence[Analysis]
    plots: Sequence[Plot] = ()
    tags: Sequence[str] = ()
    introduction: str = ""


def _default(*names: str) -> list[Analysis]:
    by_name = {analysis.name: analysis for analysis in default.ANALYSES}
    return [by_name[name] for name in names]


FOREST = Plot(
    "forest",
    "effects",
    figures.forest,
    "Forest plot of each arm's effect",
    "Change in accuracy, with 95% intervals. The grey band is the margin for “no effect”. An open "
    "circle is inconclusive. Verdicts allow for the number of arms, and intervals do not.",
)
HEAT_MAP = Plot(
    "heat_map",
    "effects_by_task",
    figures.heat_map,
    "Heat map of tasks and arms",
    "Change in accuracy against the baseline, in points. A star marks an adjusted p below 0.05.",
)
GAINS = Plot(
    "gains",
    "monitoring_ratio",
    figures.gains,
    "Gain against monitoring load and disruption",
    "Each ban's change in accuracy, with 95% intervals. Disruption needs --responses.",
)
EXPLORATORY = ("exploratory",)
PAPERS_METHOD = ("the paper's method",)

SECTIONS = (
    Section(
        "effects",
        "Effects in detail",
        _default("effects", "planned_contrasts", "accuracy", "decomposition", "rejected_rewrites"),
    ),
    Section(
        "breakdown",
        "By task, model, pair and item",
        _default("effects_by_task", "effects_by_model", "pairwise", "item_changes"),
        plots=[HEAT_MAP],
        tags=EXPLORATORY,
    ),
    Section("compliance", "Keeping the bans", _default("compliance", "violation_words")),
    Section("costs", "Length and cost", _default("length", "costs")),
    Section("rewriting", "Rewriting the input", etymology.REWRITE_ANALYSES, tags=EXPLORATORY),
    Section("theory", "The regularizer theory", theory.ANALYSES, plots=[GAINS], tags=EXPLORATORY),
    Section(
        "ban-paper",
        "The vocabulary-ban paper's tables",
        ban_paper.ANALYSES,
        tags=PAPERS_METHOD,
        introduction="These follow “Trivial Vocabulary Bans Improve LLM Reasoning More Than Deep "
        "Linguistic Constraints”, for comparison with it. They drop unreadable, retried and "
        "noncompliant trials, which can create an effect, and most take repeats of an item as "
        "independent, which overstates it. The verdicts do not rest on them. Arms that rewrite "
        "the input are not included.",
    ),
    Section(
        "etymology-paper",
        "The etymology paper's tables",
        etymology.PAPER_ANALYSES,
        tags=PAPERS_METHOD,
        introduction="These follow “The Etymology Tax: Etymological Register Effects on LLM "
        "Multi-Step Reasoning”, for comparison with it. The verdicts do not rest on them.",
    ),
)

_CELL_DETAILS = ("reference", "se_pp", "margin_pp", "models", "clusters", "trials", "items_needed")

# By analysis. A table that is not listed is shown whole.
LAYOUTS: dict[str, Layout] = {
    "effects": without("reference", "se_pp", "margin_pp", "models", "clusters"),
    "planned_contrasts": without(*_CELL_DETAILS[1:], "accuracy_pct", "reference_pct"),
    "effects_by_task": without(*_CELL_DETAILS),
    "effects_by_model": without(*_CELL_DETAILS),
    "pairwise": without(*_CELL_DETAILS[1:]),
    "paper_accuracy_by_task": crossed(["task"], "condition", "accuracy_pct", "trials"),
    "paper_accuracy_by_model": crossed(["model"], "condition", "accuracy_pct", "trials"),
    "paper_ranks": crossed(["model"], "condition", "rank", "accuracy_pct"),
    "paper_thresholds": crossed(["condition", "sample"], "threshold", "accuracy_pct", "trials"),
    "paper_temperature": crossed(["temperature"], "condition", "accuracy_pct", "trials"),
    "paper_words": crossed(["task"], "condition", "words", "change_pct"),
    "etymology_accuracy": crossed(["model"], "condition", "accuracy_pct", "delta_pp"),
    "fisher": lambda table: without("trials_a", "trials_b")(table.sort_values("p", kind="stable")),
}
