"""Noting what loading left out or found doubtful."""

import pandas as pd

from wordtrial.analysis.loading.columns import arm_name
from wordtrial.errors import InputError
from wordtrial.findings import NOTHING, PASS_AND_NO_EFFECT, Finding, note
from wordtrial.phrasing import counted, shortened

ADJUSTED, MIXED_VERSIONS = "adjusted", "mixed_versions"
# Missing trials could hide a loss if an arm lacks this share, or this much more than another.
MANY_MISSING, MORE_MISSING = 0.1, 0.01


def note_adjustment(message: str) -> None:
    """Note something that was left out or read in a certain way, and that hides no loss."""
    note(Finding(ADJUSTED, message, withholds=NOTHING))


def note_conflict(clause: str) -> None:
    """Note that one name stands for different items, prompts or models."""
    advice = "Report on the logs of one version, or give each version a name of its own."
    note(Finding(MIXED_VERSIONS, f"One name stands for several things: {clause}.", advice=advice))


def note_missing(arms: pd.Series, missing: pd.Series, reasons: pd.Series) -> None:
    """Note another tool's trials that have no score. Each series has a row for every trial."""
    shares = missing.groupby(arms.to_numpy(), sort=False).mean()
    for arm, share in shares[shares > 0].items():
        why = reasons[(missing & (arms == arm)).to_numpy()]
        commonest = f"The commonest cause: {why.map(shortened).mode()[0]!r}."
        if share == 1 and (shares < 1).sum() < 2:
            raise InputError(f"No trial of {arm} has a score. {commonest}")
        could_hide = share > MANY_MISSING or share - shares.min() > MORE_MISSING
        note(
            Finding(
                "missing_trials",
                f"Left out {counted(len(why), 'trial')} of {arm} with no score, as missing and "
                f"not as wrong. {commonest}",
                advice="Run them again. If a check crashes on a bad reply, make it fail instead.",
                withholds=PASS_AND_NO_EFFECT if could_hide else NOTHING,
                condition=arm_name(str(arm)) if share < 1 else "",
            )
        )


def file_name(location: str) -> str:
    """The last part of a path or a URL."""
    return location.replace("\\", "/").rsplit("/", 1)[-1]
