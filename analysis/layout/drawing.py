"""What an analysis needs to draw its table. The report makes, styles and saves the figure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

INK, MUTED, BAND, AXIS = "#1d232a", "#5b6672", "#eceff3", "#aab2bb"
# Blue and orange stay apart under the common kinds of colour blindness.
COLOURS = {"helps": "#1b63a8", "hurts": "#b8480f", "no effect": INK, "inconclusive": "#78828d"}


@dataclass(frozen=True)
class Plot:
    """A drawing of an analysis's table, saved as `figures/<name>.svg` and `.pdf`."""

    name: str
    draw: Callable[[Any, pd.DataFrame], None]
    """Draws the table on an empty matplotlib figure, and sets the figure's size."""
    title: str
    caption: str
    overhangs: bool = False  # whether its labels lie outside the size that it sets


def label(name: object, width: int) -> str:
    """A name on one line, without the control characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) <= width:
        return text
    end = (width - 1) // 2
    return f"{text[: width - 1 - end]}…{text[-end:]}"
