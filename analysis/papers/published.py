"""The papers' own figures, set beside ours where a study replicates one of them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from wordtrial.analysis.design import Analysis, Design, UnsupportedError, has
from wordtrial.analysis.layout.tables import crossed
from wordtrial.analysis.papers.ban_paper.sample import paper_sample, tally
from wordtrial.analysis.papers.etymology.accuracy import MEAN_OF_MODELS, accuracy_by_model
from wordtrial.records import CONTROL

FIGURES = Path(__file__).with_name("published.csv")
ALL_TASKS = "all seven tasks"
COLUMNS = ["task", "condition", "accuracy_pct", "published_pct", "effect_pp", "published_effect_pp"]


def beside_ban_paper(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Its Table 2."""
    published, shared, arms = _replicated("vocabulary-bans", trials, design)
    sample = paper_sample(shared, design)
    ours = [tally(sample, design, "task")]
    if set(sample["task"].unique()) == set(published["task"]) - {ALL_TASKS}:
        ours.append(tally(sample, design).assign(task=ALL_TASKS))
    return _beside(published, pd.concat(ours), arms)


def beside_etymology_paper(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The means over models in its Tables 3 to 6."""
    published, shared, arms = _replicated("etymology-tax", trials, design)
    tasks = shared.groupby("task")
    ours = pd.concat(accuracy_by_model(own, design).assign(task=task) for task, own in tasks)
    return _beside(published, ours[ours["model"] == MEAN_OF_MODELS], arms)


def _replicated(
    paper: str, trials: pd.DataFrame, design: Design
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, str]]:
    """The paper's figures, the trials that repeat them, and our arms by the paper's names.

    A task of the paper's is repeated if it ran under all of the paper's conditions, or under
    some of them by the paper's protocol.
    """
    published = pd.read_csv(FIGURES).query("paper == @paper")
    if design.arm(design.baseline).role != "control":
        raise UnsupportedError("the paper's baseline is the control")
    arms = {design.arm(arm).builtin or "": arm for arm in trials["condition"].unique()}
    arms[CONTROL] = design.baseline
    declared = has(trials, "protocol") and bool((trials["protocol"] == "paper").all())
    ran = trials.groupby("task")["condition"].unique()
    tasks = []
    for task, conditions in published.groupby("task")["condition"]:
        found = {name for name in conditions if arms.get(name) in set(ran.get(task, ()))}
        if len(found) == len(conditions) or (declared and found > {CONTROL}):
            tasks.append(task)
    if not tasks:
        raise UnsupportedError("the study does not repeat the paper's")
    return published, trials[trials["task"].isin(tasks)], arms


def _beside(published: pd.DataFrame, ours: pd.DataFrame, arms: Mapping[str, str]) -> pd.DataFrame:
    table = published.assign(condition=published["condition"].map(arms)).merge(ours)
    effects = table["delta_pp"].mask(table["condition"] == arms[CONTROL])
    return table.assign(effect_pp=effects)[COLUMNS]


BAN_PAPER = Analysis(
    "paper_published",
    beside_ban_paper,
    "Beside the published figures (Table 2)",
    "Our percent correct, with the paper's in brackets, both on its sample. The items, and often "
    "the models, are not its own.",
    layout=crossed(["task"], "condition", "accuracy_pct", "published_pct"),
)
ETYMOLOGY_PAPER = Analysis(
    "etymology_published",
    beside_etymology_paper,
    "Beside the published figures (Tables 3 to 6)",
    "Ours and the paper's means over models. The rewrites, and often the models, are not its own.",
)
