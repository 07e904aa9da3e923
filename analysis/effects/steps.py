"""Where a chain of reasoning fails, by the intermediate values that an item's solution gives."""

import pandas as pd

from wordtrial.analysis.arms import treatments
from wordtrial.analysis.design import Analysis, Design, UnsupportedError, require
from wordtrial.analysis.effects.paired import LEVELS
from wordtrial.analysis.layout.tables import first_rows
from wordtrial.records import STEPS_REACHED_KEY, YES_LETTER

STEPS_SHOWN = 5  # few items have more
AFTER_THE_STEPS = "after the last"


def steps(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm and step, the share of the replies that state the step's value."""
    require(trials, STEPS_REACHED_KEY)
    known = trials[trials[STEPS_REACHED_KEY].notna()].reset_index(drop=True)
    marks = known[STEPS_REACHED_KEY].map(list).explode()
    rows = known.loc[marks.index, ["condition", "correct"]]
    rows = rows.assign(
        step=marks.groupby(level=0).cumcount() + 1, reached=100.0 * (marks == YES_LETTER)
    )
    rows = rows.assign(if_right=rows["reached"].where(rows["correct"] == 1))
    return rows.groupby(["condition", "step"], as_index=False).agg(
        reached_pct=("reached", "mean"),
        right_replies_reached_pct=("if_right", "mean"),
        trials=("reached", "size"),
    )


def first_wrong_steps(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Of each arm's wrong replies to the items that it lost, the first step that they miss."""
    require(trials, STEPS_REACHED_KEY)
    known, key = trials[trials[STEPS_REACHED_KEY].notna()], list(LEVELS)
    before = known[known["condition"] == design.baseline].groupby(key)["correct"].mean()
    known = known.join(before.rename("before"), on=key)
    now = known.groupby([*key, "condition"])["correct"].transform("mean")
    is_treated = known["condition"].isin(treatments(trials, design))
    lost = known[is_treated & (now < known["before"]) & (known["correct"] == 0)]
    if lost.empty:
        raise UnsupportedError("no arm lost an item that has steps")
    reached = (
        lost[STEPS_REACHED_KEY].str.len() - lost[STEPS_REACHED_KEY].str.lstrip(YES_LETTER).str.len()
    )
    step = (
        (reached + 1)
        .astype("str")
        .where(reached < lost[STEPS_REACHED_KEY].str.len(), AFTER_THE_STEPS)
    )
    table = lost.groupby(["condition", step.rename("step")]).size().reset_index(name="replies")
    total = table.groupby("condition")["replies"].transform("sum")
    return table.assign(share_pct=100 * table["replies"] / total)


ANALYSES = (
    Analysis(
        "steps",
        steps,
        "Steps reached",
        "The share of replies that state the value of each step in the item's own solution. A "
        "reply that takes another route misses steps though it is sound: the share among the "
        "right replies shows how often.",
        layout=first_rows(STEPS_SHOWN, "condition"),
    ),
    Analysis(
        "first_wrong_steps",
        first_wrong_steps,
        "Where the lost items go wrong",
        "Among the wrong replies to items on which the arm did worse than the baseline, the first "
        "step whose value is missing.",
    ),
)
