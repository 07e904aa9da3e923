"""The trial table's columns and their types.

Text is `str`, and NaN where unknown. `trial` and `variant` are `int64`. `started` is a UTC time.
Every other number, and every yes or no (`correct` too), is `float64`: 1, 0, or NaN where unknown.
The columns of `ALWAYS_FILLED` exist in every table and have no gaps. A table read from logs has
all the others too; one from another tool has those that it came with.
"""

from typing import Any, Literal, get_args, get_type_hints

import pandas as pd

from wordtrial.conditions.arm import parts_of, stack
from wordtrial.conditions.condition import CONTROL_ALIAS
from wordtrial.records import (
    CHECK_PREFIX,
    CONTROL,
    FACTOR_PREFIX,
    TAG_PREFIX,
    GradeRecord,
    ItemRecord,
    RewriteRecord,
    TrialRecord,
)

Kind = Literal["text", "flag", "number", "time"]

REQUIRED = ("model", "task", "item", "condition", "correct")
DEFAULTS = {"model": "model", "task": "task"}  # for a table without these columns
TRIAL_KEY = ("model", "task", "item", "condition", "stage", "variant", "translator", "trial")
# In a study that may stop early: the first look that sees the trial, and its arm's last look.
FIRST_LOOK, ARM_LOOK = "study_first_look", "study_last_look"
# In a study that planned its repeats: their number after each round, and the one that it reached.
ROUNDS, REPEATS_JUDGED = "study_rounds", "study_repeats"
INDEX_COLUMN = "trial_index"  # for a reused trial, the file that gives its labels and scores
ALWAYS_FILLED = (*TRIAL_KEY, "cluster", "correct")


def _kind(annotation: Any) -> Kind:
    types = {annotation, *get_args(annotation)}
    if bool in types:
        return "flag"
    return "number" if types & {int, float} else "text"


RECORDED: dict[str, Kind] = {
    name: _kind(annotation)
    for record in (ItemRecord, TrialRecord, RewriteRecord)
    for name, annotation in get_type_hints(record).items()
}
FROM_LOG: dict[str, Kind] = {
    "model": "text",
    "stage": "text",
    "protocol": "text",
    "prompt_hash": "text",
    "tier": "text",
    "family": "text",
    "reasoning": "text",
    "started": "time",
    "log": "text",
    "sample_id": "text",
    "item_text": "text",  # the start and the end of the user's message
    "epoch": "number",
}
# Columns, so that a study's choices survive filtering, joining and saving the table.
FROM_STUDY: dict[str, Kind] = {
    FIRST_LOOK: "number",
    ARM_LOOK: "number",
    "study_baseline": "text",
    "study_margin_pp": "number",
    "study_scope": "text",
    "study_allow_broken": "number",
    ROUNDS: "text",
    REPEATS_JUDGED: "number",
    "study_unfinished": "flag",
    "study_withheld": "text",  # the codes of the study's findings that withhold this arm's pass
    "study_tries": "number",
    "study_times_judged": "number",
}
# Only where a model graded the replies.
GRADED: dict[str, Kind] = {
    **{name: _kind(annotation) for name, annotation in get_type_hints(GradeRecord).items()},
    "human_score": "flag",
    "criterion_scores": "text",  # JSON
}
OPTIONAL: dict[str, Kind] = {
    "response": "text",
    "failed_check": "text",
    "required": "flag",
    "endpoint": "text",
    "wording": "text",
    "steps_reached": "text",
    INDEX_COLUMN: "text",
    "arm_model": "text",  # where the model is the contrast, and `model` is one label for all arms
}
KINDS: dict[str, Kind] = {**RECORDED, **FROM_LOG, **FROM_STUDY, **GRADED, **OPTIONAL}


def kind_of(column: str) -> Kind | None:
    """What a column of ours holds. None for a column that only another tool's table has."""
    if column.startswith((CHECK_PREFIX, TAG_PREFIX, FACTOR_PREFIX)):
        return "flag" if column.startswith(CHECK_PREFIX) else "text"
    return KINDS.get(column)


def is_ours(column: str) -> bool:
    """Whether wordtrial gives this column a meaning."""
    return kind_of(column) is not None


def typed(trials: pd.DataFrame) -> pd.DataFrame:
    """The table with its guaranteed types, and the columns that identify a trial first."""
    order = [name for name in dict.fromkeys([*ALWAYS_FILLED, *KINDS, *trials]) if name in trials]
    return pd.DataFrame({name: _typed_column(name, trials[name]) for name in order}, copy=False)


def _typed_column(name: str, values: pd.Series) -> pd.Series:
    if name in ("trial", "variant"):
        return values.astype("int64")
    match kind_of(name):
        case "text":
            return values.astype("str")
        case "flag" | "number":
            return values.astype("float64")
        case "time":
            return pd.to_datetime(values, utc=True, format="ISO8601").dt.as_unit("us")
    return values


def main_stage(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials that count: not those that ran on selected items, or that no look or round saw."""
    left_out = after_last_look(trials)
    if "stage" in trials:
        left_out |= trials["stage"] == "validation"
    if REPEATS_JUDGED in trials:
        left_out |= trials["trial"] > trials[REPEATS_JUDGED]
    return trials[~left_out] if left_out.any() else trials


def after_last_look(trials: pd.DataFrame) -> pd.Series:
    """Whether each trial lies beyond the last look that its arm has had."""
    if FIRST_LOOK not in trials or ARM_LOOK not in trials:
        return pd.Series(False, trials.index)
    return trials[FIRST_LOOK] > trials[ARM_LOOK]


def arm_name(spelling: str) -> str:
    """`baseline` is `control`, and `b+a` is `a+b`."""
    parts = {part for part in parts_of(spelling) if part.lower() not in (CONTROL, CONTROL_ALIAS)}
    return stack(sorted(parts))
