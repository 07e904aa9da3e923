"""Choosing the items whose rewrites are made again, to test whether their effects hold."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from wordtrial.errors import InputError
from wordtrial.files import UserModel
from wordtrial.records import content_hash

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 9  # equal sums of fractions must tie


class ValidationSettings(UserModel):
    """A study's `validation:` value. `true` takes the defaults."""

    conditions: tuple[str, ...] = ()
    """The conditions to validate; by default, each that rewrites."""
    targets: int = Field(default=10, ge=1)
    """How many of the most hurt items, and of the most helped, for each condition."""
    random: int = Field(default=10, ge=0)
    """How many items drawn without regard to their results."""
    split_models: bool = True
    """Whether to choose targets on half the models too, so that the rest can test them."""
    variants: int = Field(default=3, ge=1)
    temperature: float = Field(default=0.7, gt=0, le=2)
    seed: int = 42

    def covers(self, condition: str) -> bool:
        """Whether the condition is to be validated."""
        return not self.conditions or condition in self.conditions

    @property
    def variant_numbers(self) -> tuple[int, ...]:
        """From 1, since the main rewrite is 0."""
        return tuple(range(1, self.variants + 1))


def choose_targets(
    trials: "pd.DataFrame",
    settings: ValidationSettings,
    *,
    conditions: Sequence[str],
    baseline: str,
) -> dict[str, dict[str, str]]:
    """For each condition, its target items and the comma-separated sets that hold each.

    `hurt` and `helped` are the paper's: the items with the most flips from right to wrong across
    models, and the reverse. They regress to the mean, so two controls go with them. `random`
    ignores results. `split_hurt` and `split_helped` are chosen on the models at even positions in
    the sorted labels, which leaves the others as an independent test.

    An item is a target only if its net change has that direction, so a set can fall short.
    """
    if "stage" in trials:
        trials = trials[trials["stage"] != "validation"]
    trials = trials[trials["condition"].isin([baseline, *conditions])]
    if "task" in trials and (trials.groupby("item", observed=True)["task"].nunique() > 1).any():
        raise InputError("Validation needs item ids that differ from task to task.")
    selecting = sorted(trials["model"].unique())[::2]
    can_split = settings.split_models and trials["model"].nunique() > 1
    targets: dict[str, dict[str, str]] = {condition: {} for condition in conditions}
    for condition in filter(settings.covers, conditions):
        changes = _changes(trials, condition, baseline)
        sets = _extremes(changes, settings, condition)
        # One order for all conditions, so that their random targets are the same items.
        drawn = sorted(set(changes["item"]), key=lambda item: content_hash(settings.seed, item))
        sets["random"] = drawn[: settings.random]
        if can_split:
            half = _extremes(changes[changes["model"].isin(selecting)], settings, condition)
            sets |= {f"split_{name}": items for name, items in half.items()}
        targets[condition] = {
            item: ",".join(name for name, items in sets.items() if item in items)
            for item in sorted(set().union(*sets.values()))
        }
    return targets


def _changes(trials: "pd.DataFrame", condition: str, baseline: str) -> "pd.DataFrame":
    """The change in accuracy for each model and item that both arms have."""
    labelled = trials.astype({"model": str, "item": str, "correct": float})
    treated, reference = (
        labelled[labelled["condition"] == arm].groupby(["model", "item"])["correct"].mean()
        for arm in (condition, baseline)
    )
    return (treated - reference).dropna().rename("change").reset_index()


def _extremes(
    changes: "pd.DataFrame", settings: ValidationSettings, condition: str
) -> dict[str, list[str]]:
    return {
        name: _most_flipped(changes["change"] * sign, changes["item"], settings, condition)
        for name, sign in (("hurt", -1), ("helped", 1))
    }


def _most_flipped(
    change: "pd.Series[float]",
    items: "pd.Series[str]",
    settings: ValidationSettings,
    condition: str,
) -> list[str]:
    """Ranked by flips in the positive direction, then by net change, then by seeded chance."""
    flips = change.clip(lower=0).groupby(items).sum().round(_ROUNDING).to_dict()
    net = change.groupby(items).sum().round(_ROUNDING).to_dict()
    ranked = sorted(
        (str(item) for item in net if net[item] > 0),
        key=lambda item: (-flips[item], -net[item], content_hash(settings.seed, condition, item)),
    )
    return ranked[: settings.targets]
