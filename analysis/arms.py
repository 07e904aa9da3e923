"""What an arm is: by its logs' record, or in a trial table by its built-in name."""

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.conditions.condition import Condition, builtin_condition, builtin_names
from wordtrial.language import Ban
from wordtrial.records import CONTROL


def treatments(trials: pd.DataFrame, design: Design) -> list[str]:
    """The arms to compare with the baseline."""
    arms = sorted(trials["condition"].unique())
    if len(arms) < 2:
        found = f"only one arm, {arms[0]!r}" if arms else "no arms"
        raise UnsupportedError(f"the trials have {found}, so there is nothing to compare")
    if design.baseline not in arms:
        raise UnsupportedError(
            f"the trials have no baseline {design.baseline!r}: "
            f"name one of {', '.join(arms)} with --baseline (in Python, `baseline`)"
        )
    return [arm for arm in arms if arm != design.baseline]


def control_arm(trials: pd.DataFrame, design: Design) -> str | None:
    """The arm without a treatment, whatever the baseline. A table may have its own name for it."""
    if CONTROL in set(trials["condition"].unique()):
        return CONTROL
    return None if is_described(design, design.baseline) else design.baseline


def is_described(design: Design, arm: str) -> bool:
    """Whether anything but its name is known of the arm."""
    return arm in design.arms or bool(_builtin_parts(arm))


def bans_of(design: Design, arm: str) -> tuple[Ban, ...]:
    """All of the arm's bans. Empty if it has none, or is not described."""
    if records := design.arms.get(arm):
        return tuple(records[0].bans)
    return tuple(part.ban for part in _builtin_parts(arm) if part.ban)


def is_placebo(design: Design, arm: str) -> bool:
    records = design.arms.get(arm)
    return records[0].placebo if records else "placebo" in arm


def rewritten_arms(trials: pd.DataFrame, design: Design) -> set[str]:
    """The arms whose logs record a rewrite, or whose trials name a translator."""
    recorded = {arm for arm, records in design.arms.items() if any(one.rewrite for one in records)}
    return recorded.union(trials["condition"][translators(trials) != ""].unique())


def translators(trials: pd.DataFrame) -> pd.Series:
    """Each trial's translator, which is empty where the input was not rewritten."""
    if "translator" not in trials:
        return pd.Series("", index=trials.index, dtype="str")
    return trials["translator"].astype("str").fillna("")


def _builtin_parts(arm: str) -> list[Condition]:
    """Empty unless every part is a built-in."""
    names = arm.split("+")
    return [builtin_condition(name) for name in names] if set(names) <= set(builtin_names()) else []
