"""The temperature and seed of each trial."""

from collections.abc import Sequence

from inspect_ai.model import Model, ModelName

from wordtrial.providers import settings
from wordtrial.records import Protocol

FIRST_SEED = 42


def trial_temperature(model: Model, trial: int, temperatures: Sequence[float]) -> float:
    """The user's `--temperature`, or else the trial's own. Later trials repeat the last one."""
    if model.config.temperature is not None:
        return model.config.temperature
    return temperatures[min(trial, len(temperatures)) - 1]


def first_seed(model: Model) -> int:
    """The user's `--seed`, or else ours."""
    return FIRST_SEED if model.config.seed is None else model.config.seed


def trial_seed(model: Model, trial: int, protocol: Protocol) -> int:
    """One seed for each trial, from the first upwards. The paper used one for all."""
    return first_seed(model) + (0 if protocol == "paper" else trial - 1)


def sendable_temperature(model: Model | str, temperature: float) -> float:
    """`temperature` as the provider accepts it: `hf/` samples, and so refuses exactly zero."""
    provider = model.partition("/")[0] if isinstance(model, str) else ModelName(model).api
    return settings.sendable_temperature(provider, temperature)
