"""The generation settings that a user gives a model or a condition."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.model import GenerateConfig
from pydantic import ValidationError

from wordtrial.conditions import Arm
from wordtrial.errors import InputError, invalid, unknown

TRANSPORT_SETTINGS = frozenset(
    {
        "attempt_timeout",
        "batch",
        "cache",
        "cache_prompt",
        "max_connections",
        "max_retries",
        "stream_idle_timeout",
        "timeout",
    }
)
"""Settings that change how a call travels, never what the model replies."""

_NOT_FOR_A_CONDITION = {
    **dict.fromkeys([*TRANSPORT_SETTINGS, "adaptive_connections"], "it does not shape a reply"),
    "extra_headers": "they may hold a key, so give them to the model",
    "num_choices": "each trial is one reply: list more `temperatures`",
    "seed": "arms share their seeds, so give it to the model",
    "system_message": "give it as `system_prompt`, or as a .txt file",
}


def checked_settings(
    settings: Mapping[str, Any], owner: str, refused: Mapping[str, str]
) -> dict[str, Any]:
    """The settings as JSON values. `refused` says why the `owner` cannot have certain ones."""
    for name in settings:
        if name in refused:
            raise InputError(f"{name} cannot be a {owner}'s setting; {refused[name]}")
        if name not in GenerateConfig.model_fields:
            raise unknown("setting", name, GenerateConfig.model_fields.keys() - refused.keys())
    try:
        return GenerateConfig(**settings).model_dump(mode="json", exclude_none=True)
    except ValidationError as error:
        raise invalid("settings", error) from error


def arm_settings(arm: Arm) -> dict[str, Any]:
    """What the arm sets in each of its calls."""
    try:
        return checked_settings(arm.settings, "condition", _NOT_FOR_A_CONDITION)
    except InputError as error:
        raise InputError(f"{arm.name}: {error.message}") from error
