"""Which generation settings a request really carried. Its config shows those never sent, too."""

from collections.abc import Iterator, Mapping
from typing import Any

from inspect_ai.model import GenerateConfig, ModelCall

NEAR_ZERO = 1e-5

# Each setting's names in the providers' requests, in lower case and without underscores.
_THINKING = ("thinkingbudget", "budgettokens")
_WIRE_NAMES = {
    "temperature": ("temperature",),
    "seed": ("seed", "randomseed"),
    "max_tokens": ("maxtokens", "maxcompletiontokens", "maxoutputtokens", "maxnewtokens"),
    "top_p": ("topp",),
    "top_k": ("topk",),
    "stop_seqs": ("stop", "stopsequences"),
    "best_of": ("bestof",),
    "frequency_penalty": ("frequencypenalty",),
    "presence_penalty": ("presencepenalty",),
    "logit_bias": ("logitbias",),
    "verbosity": ("verbosity",),
    "effort": ("effort", "reasoningeffort"),
    "reasoning_effort": ("reasoningeffort", "effort", "thinkinglevel", "thinking", *_THINKING),
    "reasoning_tokens": ("reasoning.maxtokens", *_THINKING),
    "reasoning_mode": ("reasoning.mode",),
    "response_schema": ("responseformat", "format", "outputformat", "responsejsonschema"),
}
_LOCAL_SETTINGS = ("temperature", "max_tokens", "top_p", "top_k", "stop_seqs")  # `hf/` reads these


def sendable_temperature(provider: str, temperature: float) -> float:
    """`temperature` as the provider accepts it: `hf/` samples, and so refuses exactly zero."""
    return NEAR_ZERO if provider == "hf" and temperature == 0 else temperature


def unsent_settings(
    provider: str, config: GenerateConfig, call: ModelCall | None
) -> tuple[list[str], list[str]]:
    """The settings that were left out of the request, and those not known to have been used."""
    asked = [name for name in _WIRE_NAMES if getattr(config, name) is not None]
    if provider == "hf":
        return [name for name in asked if name not in _LOCAL_SETTINGS], []
    if call is None or not call.request:
        return [], asked
    sent = set(_names(call.request))
    omitted = [name for name in asked if sent.isdisjoint(_WIRE_NAMES[name])]
    if omitted == asked and "max_tokens" in asked:  # this provider logs no settings at all
        return [], asked
    # Unless told otherwise, OpenRouter drops a setting that the model lacks, without a word.
    if provider == "openrouter" and "provider.requireparameters" not in sent:
        return omitted, [name for name in asked if name not in omitted]
    return omitted, []


def _names(request: Mapping[str, Any], parent: str = "") -> Iterator[str]:
    for key, value in request.items():
        if value is None or value is False:
            continue
        name = key.replace("_", "").lower()
        yield from (name, f"{parent}.{name}")
        if isinstance(value, Mapping):
            yield from _names(value, name)
