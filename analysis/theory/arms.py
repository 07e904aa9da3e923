"""The arms that the theory speaks of."""

import pandas as pd

from wordtrial.analysis.arms import bans_of, is_described, is_placebo, rewritten_arms, treatments
from wordtrial.analysis.design import Design, UnsupportedError


def ban_arms(trials: pd.DataFrame, design: Design, *, placebos: bool = False) -> list[str]:
    """The arms with a ban and the original input. One that is not described counts as a ban."""
    rewritten = rewritten_arms(trials, design)

    def is_ban(arm: str) -> bool:
        if arm in rewritten or (is_placebo(design, arm) and not placebos):
            return False
        return bool(bans_of(design, arm)) or not is_described(design, arm)

    arms = [arm for arm in treatments(trials, design) if is_ban(arm)]
    if not arms:
        raise UnsupportedError("no arm has a ban")
    return arms
