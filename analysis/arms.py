"""Which arms of a study play which part."""

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.layout.tables import natural


def treatments(trials: pd.DataFrame, design: Design) -> list[str]:
    """The arms to compare with the baseline."""
    arms = sorted(trials["condition"].unique(), key=natural)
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
    arms = (arm for arm in trials["condition"].unique() if design.arm(arm).role == "control")
    return next(arms, design.baseline if design.arm(design.baseline).role == "unknown" else None)


def rewritten_arms(trials: pd.DataFrame, design: Design) -> set[str]:
    """The arms whose logs record a rewrite, or whose trials name a translator."""
    recorded = {name for name, arm in design.arms.items() if arm.records and arm.rewrite}
    return recorded.union(trials["condition"][translators(trials) != ""].unique())


def translators(trials: pd.DataFrame) -> pd.Series:
    """Each trial's translator, which is empty where the input was not rewritten."""
    if "translator" not in trials:
        return pd.Series("", index=trials.index, dtype="str")
    return trials["translator"].astype("str").fillna("")


def subjects(trials: pd.DataFrame) -> pd.Series:
    """Each trial's own model. Where the model is what the arms differ in, they share a `model`."""
    if "arm_model" not in trials:
        return trials["model"]
    return trials["arm_model"].fillna(trials["model"])


def served_models(trials: pd.DataFrame) -> dict[str, list[str]]:
    """By label, the names that the provider gave in its replies."""
    pairs = (
        trials.reindex(columns=["served_model"]).assign(model=subjects(trials)).drop_duplicates()
    )
    served = {str(label): names.dropna() for label, names in pairs.groupby("model")["served_model"]}
    return {label: sorted(served[label]) for label in sorted(served, key=natural)}
