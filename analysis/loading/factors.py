"""`--factor`: a table's own columns as the factors of a crossed design."""

from collections.abc import Sequence
from functools import reduce

import pandas as pd

from wordtrial.errors import InputError
from wordtrial.phrasing import some
from wordtrial.records import FACTOR_PREFIX

# Of a factor's levels, the first with one of these names is the reference, and else the first.
REFERENCES = (
    *("control", "baseline", "base", "none", "no", "off", "without", "false", "0", "0.0"),
    *("neutral", "plain", "default", "original", "standard", "zero-shot", "zero_shot"),
)


def with_factor_arms(cells: pd.DataFrame, factors: Sequence[str], source: str) -> pd.DataFrame:
    """With an arm for each combination of the factors' levels.

    The table's own `condition` stays where it names those combinations. Where it cuts across them,
    it is one more factor.
    """
    levels = cells[[FACTOR_PREFIX + name for name in factors]].apply(lambda one: one.str.strip())
    levels = levels.fillna("none").replace("", "none")  # a blank cell: that part was left out
    for name, values in levels.items():
        if values.nunique() < 2:
            factor = str(name).removeprefix(FACTOR_PREFIX)
            raise InputError(
                f"{source}: the factor {factor} has one level, {some(values.unique())}."
            )
    combinations = levels.drop_duplicates()
    for name in levels if len(factors) > 1 else ():
        if not combinations.drop(columns=name).duplicated().any():
            raise InputError(
                f"{source}: {str(name).removeprefix(FACTOR_PREFIX)} never changes while the other "
                "factors stay the same, so its effect cannot be told from theirs."
            )
    arms = _joined(levels)
    if "condition" in cells and cells["condition"].nunique() > 1:
        if arms.groupby(cells["condition"]).nunique().max() == 1:
            arms = cells["condition"]
        elif cells["condition"].groupby(arms).nunique().max() > 1:
            levels[FACTOR_PREFIX + "condition"] = cells["condition"].str.strip()
            arms = _joined(levels)
    return cells.assign(**{str(name): values for name, values in levels.items()}, condition=arms)


def _joined(levels: pd.DataFrame) -> "pd.Series[str]":
    return reduce(lambda one, other: one + "/" + other, (values for _, values in levels.items()))


def reference_arm(trials: pd.DataFrame) -> str | None:
    """The arm that has most factors at their reference levels. None without factors."""
    columns = [name for name in map(str, trials) if name.startswith(FACTOR_PREFIX)]
    arms = trials.drop_duplicates("condition").set_index("condition")[columns].dropna()
    if not columns or arms.empty:
        return None

    def reference(levels: "pd.Series[str]") -> str:
        usual = (level for name in REFERENCES for level in levels if level.casefold() == name)
        return next(usual, levels.iloc[0])

    at_reference = pd.DataFrame({name: own == reference(own) for name, own in arms.items()})
    return str(at_reference.sum(axis="columns").idxmax())
