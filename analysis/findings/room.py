"""Was there room to see an effect? A verdict of "helps" or "hurts" shows that there was."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wordtrial.analysis.answers import chance_levels, is_lost
from wordtrial.analysis.effects.comparison import Comparison, scores
from wordtrial.analysis.effects.interval import HANDFUL, Flags, Floats
from wordtrial.analysis.effects.paired import Cells
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.findings import NO_EFFECT, Finding, withheld
from wordtrial.phrasing import some

ROOM = 0.05  # or the margin, if that is wider
ROOM_OF_PART = 0.02  # below the ceiling: one model or task among several matters less
NEAR_CHANCE = 0.10  # less of a lead than this must be clear
MUCH_OF_STUDY = 1 / 3  # of the items
MANY_LOST = 0.15  # of a model's replies
CLEARLY_OVER = 0.10


def lost_shares(cells: Cells) -> Floats:
    """In each cell, the share of replies that were cut off, refused or unread."""
    return cells.means(is_lost(cells.trials))


def _chance(cells: Cells) -> Floats:
    return chance_levels(cells.trials)[cells.first]


def at_floor_or_chance(tested: Tested) -> Finding | None:
    """The baseline is too near zero, or too near guessing, to show a loss."""
    if tested.direction:
        return None
    comparison = tested.comparison
    accuracy, chance = comparison.arms(scores)[1], comparison.cells.shared(_chance)

    def cannot_fall(rows: Flags) -> bool:
        lead = comparison.mean(accuracy - chance, rows)
        unclear = chance[rows].any() and lead.value < NEAR_CHANCE and lead.low < tested.margin
        return bool(lead.value < max(tested.margin, ROOM) or unclear)

    if not (found := _where(comparison, cannot_fall)):
        return None
    place, rows = found
    right, guessing = (comparison.mean(values, rows).value for values in (accuracy, chance))
    text = f"There was no room to show a loss{place}: {comparison.reference} gets {right:.1%} right"
    if guessing:
        return Finding("at_chance", f"{text}, where guessing gives {guessing:.0%}.")
    return Finding("at_floor", f"{text}.")


def at_ceiling(tested: Tested) -> Finding | None:
    """The baseline is too near 100% to show a gain."""
    if tested.direction:
        return None
    comparison = tested.comparison
    accuracy = comparison.arms(scores)[1]

    def cannot_rise(rows: Flags) -> bool:
        needed = max(tested.margin, ROOM if rows is comparison.paired else ROOM_OF_PART)
        return round(1 - comparison.mean(accuracy, rows).value, 9) <= needed

    if not (found := _where(comparison, cannot_rise)):
        return None
    place, rows = found
    right = comparison.mean(accuracy, rows).value
    gain = "a gain" if round(1 - right, 9) <= ROOM else "a gain larger than the margin"
    text = (
        f"There was no room to show {gain}{place}: {comparison.reference} is at the ceiling, with "
        f"{right:.1%} right."
    )
    return Finding("at_ceiling", text, withholds=NO_EFFECT)


def _where(comparison: Comparison, lacks_room: Callable[[Flags], bool]) -> tuple[str, Flags] | None:
    """The whole study, or else any of its models, or else tasks that make up much of it."""
    if lacks_room(comparison.paired):
        return "", comparison.paired
    for word, parts, least in (
        ("for", comparison.parts("model"), 0),
        ("on", comparison.parts("task"), MUCH_OF_STUDY * comparison.paired.sum()),
    ):
        found = {
            name: rows
            for name, rows in parts.items()
            if len(parts) > 1 and comparison.items(rows) >= HANDFUL and lacks_room(rows)
        }
        if found and (rows := np.logical_or.reduce(list(found.values()))).sum() >= least:
            return f" {word} {some(found, 3)}", rows
    return None


def lost_replies(tested: Tested) -> Finding | None:
    """Many of a model's replies were cut off, refused or unread."""
    comparison = tested.comparison
    ours, theirs = comparison.arms(lost_shares)
    if not (np.fmax(ours, theirs) > 0).any():
        return None
    found = {}
    for model, rows in comparison.parts("model").items():
        shares = [comparison.mean(values, rows) for values in (ours, theirs)]
        if any(share.value >= MANY_LOST and share.low > CLEARLY_OVER for share in shares):
            found[model] = [share.value for share in shares]
    if not found:
        return None
    mine, usual = pd.DataFrame(found).mean(axis=1)
    text = (
        f"Many replies of {some(found, 3)} were cut off, refused or unread, and could show no "
        f"skill: {mine:.0%} under {comparison.condition} and {usual:.0%} under "
        f"{comparison.reference}."
    )
    # An arm that helps by losing fewer replies is judged by `rests_on_lost_replies`.
    hides_loss = tested.verdict != "helps" or mine >= MANY_LOST
    return Finding("lost_replies", text, withholds=withheld(loss=hides_loss))
