"""Causal questions: half about mechanisms with two states, half about graphs of influence.

Levels 4 to 8 have only mechanisms.
"""

from wordtrial.datasets.generators import influences, mechanisms
from wordtrial.datasets.generators.dice import Dice
from wordtrial.datasets.generators.draft import Draft


def draft(dice: Dice, level: int, turn: int) -> Draft:
    if turn % 2 or level in mechanisms.DEEP_SIZES:
        return mechanisms.draft(dice, level)
    return influences.draft(dice, level)
