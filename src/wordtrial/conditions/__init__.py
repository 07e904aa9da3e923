"""Conditions: the instructions, bans and rewrites that a trial compares."""

from wordtrial.conditions.arm import Arm, load_arm
from wordtrial.conditions.condition import Condition

__all__ = ["Arm", "Condition", "load_arm"]
