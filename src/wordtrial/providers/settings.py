"""The generation settings that a model needs, and those that a request really carried."""

from collections.abc import Iterator, Mapping
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelCall, ModelInfo, ModelName, get_model_info

from wordtrial.providers.outcome import APPLICATION, IN_PROCESS

NEAR_ZERO = 1e-5
THINKING_ROOM = 25_000  # tokens, as OpenAI's guide to reasoning advises
SELF_HOSTED = (*IN_PROCESS, "vllm", "sglang", "ollama", "llama-cpp-python", "openai-api")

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


def sendable_temperature(model: Model | str, temperature: float) -> float:
    """`temperature` as the provider accepts it: `hf/` samples, and so refuses exactly zero."""
    provider = model.partition("/")[0] if isinstance(model, str) else ModelName(model).api
    return NEAR_ZERO if provider == "hf" and temperature == 0 else temperature


def known_model(model: Model | str) -> ModelInfo | None:
    """What Inspect knows of a hosted model. Asking about a local one could load its weights."""
    return None if _is_self_hosted(model) else get_model_info(model)


def _is_self_hosted(model: Model | str) -> bool:
    return str(model).partition("/")[0] in SELF_HOSTED


def room_to_think(model: Model | str, config: GenerateConfig) -> int | None:
    """A `max_tokens` for a hosted model that will think; None if it won't.

    A server of the user's own gets none, since its window may be smaller than that.
    """
    if isinstance(model, Model):
        config = model.config.merge(config)
    if config.reasoning_effort == "none" or _is_self_hosted(model):
        return None
    info = known_model(model) or ModelInfo()
    # Claude thinks only when asked, unless the model has a fixed default effort.
    default = info.reasoning_effort_default
    waits_to_be_asked = "claude" in str(model) and default in (None, "adaptive")
    is_asked = config.reasoning_effort or config.reasoning_tokens
    if not (is_asked or (info.reasoning and not waits_to_be_asked)):
        return None
    room = THINKING_ROOM + (config.reasoning_tokens or 0)
    return min(room, info.output_tokens or room)


def unsent_settings(
    provider: str, config: GenerateConfig, call: ModelCall | None
) -> tuple[list[str], list[str]]:
    """The settings that were left out of the request, and those not known to have been used."""
    asked = [name for name in _WIRE_NAMES if getattr(config, name) is not None]
    if provider == "hf":
        return [name for name in asked if name not in _LOCAL_SETTINGS], []
    if provider == APPLICATION:  # it gets no settings, and a cap is only ever our default
        return [name for name in asked if name != "max_tokens"], []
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
