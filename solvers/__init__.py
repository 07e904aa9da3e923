"""Solvers that put a condition to a model."""

from wordtrial.solvers.foreign import under_condition
from wordtrial.solvers.prompt import condition_prompt
from wordtrial.solvers.trial import trial_attempts

__all__ = ["condition_prompt", "trial_attempts", "under_condition"]
