"""What each arm of a study does to the input."""

from dataclasses import dataclass

import pandas as pd

from wordtrial.analysis.arms import rewritten_arms, treatments
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.conditions.condition import builtin_condition, builtin_names
from wordtrial.records import CONTROL, Depth, Register

REGISTERS: tuple[Register, ...] = ("germanic", "latinate")


@dataclass(frozen=True)
class Rewriting:
    part: str  # the condition that rewrites, which in a stacked arm is one of several
    register: Register | None = None
    depth: Depth | None = None
    alone: bool = True  # False if the arm also instructs the model


@dataclass(frozen=True)
class Arms:
    baseline: str
    treatments: list[str]
    rewriting: dict[str, Rewriting]  # by arm, the baseline included if it rewrites

    @property
    def rewritten(self) -> list[str]:
        """The treatments that rewrite, stacked or not."""
        return [arm for arm in self.treatments if arm in self.rewriting]

    @property
    def translations(self) -> list[str]:
        """The treatments that only shift the register: the paper's four."""
        shifting = [arm for register in REGISTERS for arm in self.with_factors(register)]
        return sorted(set(shifting) - {self.baseline})

    def with_factors(self, register: Register, depth: Depth | None = None) -> list[str]:
        """The arms that do nothing but rewrite into this register."""
        return [
            arm
            for arm, how in self.rewriting.items()
            if how.alone and how.register == register and depth in (None, how.depth)
        ]


def rewrite_arms(trials: pd.DataFrame, design: Design) -> Arms:
    """The arms of a study of rewriting. Any other study is unsupported."""
    translated = rewritten_arms(trials, design)
    rewriting = {}
    for arm in sorted(trials["condition"].unique()):
        if how := _recorded(arm, design) or _built_in(arm):
            rewriting[arm] = how
        elif arm in translated:
            rewriting[arm] = Rewriting(arm, alone="+" not in arm)
    if not rewriting:
        raise UnsupportedError("no arm with trials rewrites the input")
    return Arms(design.baseline, treatments(trials, design), rewriting)


def _recorded(arm: str, design: Design) -> Rewriting | None:
    control_prompts = {record.system_prompt for record in design.arms.get(CONTROL, ())}
    for record in design.arms.get(arm, ()):
        if record.rewrite or record.rewrite_register:
            instructs = bool(control_prompts) and record.system_prompt not in control_prompts
            alone = len(record.parts) == 1 and not record.bans and not instructs
            part = record.rewrite or arm
            return Rewriting(part, record.rewrite_register, record.rewrite_depth, alone)
    return None


def _built_in(arm: str) -> Rewriting | None:
    parts = arm.split("+")
    for part in parts:
        if part in builtin_names() and (how := builtin_condition(part).rewrite):
            return Rewriting(part, how.target_register, how.depth, alone=len(parts) == 1)
    return None
