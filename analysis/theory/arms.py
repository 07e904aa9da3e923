"""The arms that the theory speaks of."""

import pandas as pd

from wordtrial.analysis.default.effects import treatments
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.language import Ban


def bans_of(design: Design, arm: str) -> tuple[Ban, ...]:
    """Empty for an arm without a ban, and for any arm of a trial table."""
    records = design.arms.get(arm)
    return tuple(records[0].bans) if records else ()


def ban_arms(trials: pd.DataFrame, design: Design, *, placebos: bool = False) -> list[str]:
    """The arms with a ban and the original input. A trial table does not say, so all of its."""

    def is_ban(arm: str) -> bool:
        if arm not in design.arms:
            return True
        record = design.arms[arm][0]
        return bool(record.bans) and not record.rewrite and (placebos or not record.placebo)

    arms = [arm for arm in treatments(trials, design) if is_ban(arm)]
    if not arms:
        raise UnsupportedError("no arm has a ban")
    return arms
