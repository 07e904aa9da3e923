"""What each arm of a study does to the input."""

from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from wordtrial.analysis.default.effects import treatments
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.loading.names import arm_name
from wordtrial.conditions import load_arm
from wordtrial.conditions.condition import builtin_names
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


def compared_arms(trials: pd.DataFrame, design: Design) -> tuple[str, list[str]]:
    """The baseline as the trials spell it, and the other arms."""
    names = list(trials["condition"].unique())
    if design.baseline not in names:
        spellings = {arm_name(name): name for name in names}
        design = replace(design, baseline=spellings.get(arm_name(design.baseline), design.baseline))
    return design.baseline, treatments(trials, design)


def rewrite_arms(trials: pd.DataFrame, design: Design) -> Arms:
    """The arms of a study of rewriting. Any other study is unsupported."""
    translated = trials["condition"][translators(trials) != ""].unique()
    rewriting = {}
    for arm in sorted(trials["condition"].unique()):
        if how := _recorded(arm, design) or _built_in(arm):
            rewriting[arm] = how
        elif arm in translated:
            rewriting[arm] = Rewriting(arm, alone="+" not in arm)
    if not rewriting:
        raise UnsupportedError("no arm with trials rewrites the input")
    return Arms(*compared_arms(trials, design), rewriting)


def translators(trials: pd.DataFrame) -> pd.Series:
    """Each trial's translator, which is empty where the input was not rewritten."""
    if "translator" not in trials:
        return pd.Series("", index=trials.index, dtype="str")
    return trials["translator"].astype("str").fillna("")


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
        if how := _built_in_part(part):
            return replace(how, alone=len(parts) == 1)
    return None


@cache
def _built_in_part(name: str) -> Rewriting | None:
    if name not in builtin_names():
        return None
    condition = load_arm(name).rewriting
    if condition is None or condition.rewrite is None:
        return None
    return Rewriting(name, condition.rewrite.target_register, condition.rewrite.depth)
