"""The baseline and the margin: the caller's, or else the study's, or else the defaults."""

from typing import Any

import pandas as pd

from wordtrial.analysis.design import DEFAULT_MARGIN_PP, Design
from wordtrial.analysis.loading.looks import stored_looks
from wordtrial.analysis.loading.names import arm_name
from wordtrial.errors import InputError, unknown
from wordtrial.records import CONTROL


def chosen_design(trials: pd.DataFrame, baseline: str | None, margin_pp: float | None) -> Design:
    arms = set(trials["condition"].unique())
    if baseline is None:
        baseline = _stored(trials, "study_baseline", "baseline") or CONTROL
    elif baseline not in arms and arm_name(baseline) not in arms:
        raise unknown("baseline", baseline, arms)
    if margin_pp is None:
        margin_pp = _stored(trials, "study_margin_pp", "margin") or DEFAULT_MARGIN_PP
    if not 0 < margin_pp < 100:
        raise InputError(f"The margin is in points, above 0 and below 100, but is {margin_pp}.")
    if baseline not in arms:
        # A table that was not loaded by us may spell the same arm another way.
        spellings = {arm_name(arm): arm for arm in sorted(arms)}
        baseline = spellings.get(arm_name(baseline), baseline)
    interim = "study_unfinished" in trials and bool((trials["study_unfinished"] == 1).any())
    looks = stored_looks(trials)
    return Design(baseline=baseline, margin_pp=float(margin_pp), interim=interim, looks=looks)


def with_choices(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The trials with the choices that `chosen_design` could not otherwise find again."""
    if design.baseline != CONTROL or "study_baseline" in trials:
        trials = trials.assign(study_baseline=design.baseline)
    if design.margin_pp != DEFAULT_MARGIN_PP or "study_margin_pp" in trials:
        trials = trials.assign(study_margin_pp=design.margin_pp)
    return trials.assign(study_unfinished=1.0) if design.interim else trials


def _stored(trials: pd.DataFrame, column: str, what: str) -> Any:
    values = list(trials[column].dropna().unique()) if column in trials else []
    if len(values) > 1:
        listed = ", ".join(map(str, values))
        raise InputError(f"These studies differ in their {what} ({listed}). Say which to use.")
    return values[0] if values else None
