"""What is kept of a model call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput, ModelUsage

from wordtrial.records import Attempt, TemperatureStatus

Number = TypeVar("Number", int, float)

NO_REPLY = Attempt(
    text="",
    cut_off=True,
    temperature=None,
    temperature_status="unknown",
    seed=None,
    input_tokens=0,
    output_tokens=0,
    cost=None,
    seconds=None,
)


def model_calls() -> list[ModelEvent]:
    """The calls that the running sample has completed so far."""
    return [e for e in transcript().events if isinstance(e, ModelEvent) and not e.error]


def attempt_record(
    output: ModelOutput, calls: Sequence[ModelEvent], temperature: float | None
) -> Attempt:
    """The record of a reply. `calls` are those it took, the one that gave it last."""
    config = calls[-1].config
    usages = [call.output.usage for call in calls if call.output.usage]
    return Attempt(
        text="" if _was_rejected(output) else output.completion,
        cut_off=_was_cut_off(output, config.max_tokens),
        temperature=temperature,
        temperature_status=_temperature_status(calls[-1]),
        seed=config.seed,
        input_tokens=_sum(map(_input_tokens, usages)),
        output_tokens=_sum(usage.output_tokens for usage in usages),
        cost=_sum(usage.total_cost for usage in usages),
        seconds=_sum(call.output.time or call.working_time for call in calls),
    )


def _was_rejected(output: ModelOutput) -> bool:
    """Whether the completion is a provider's error text, which the model did not write."""
    if not output.choices:
        return True
    wrote = output.usage is not None and output.usage.output_tokens > 0
    return output.stop_reason in ("model_length", "content_filter") and not wrote


def _was_cut_off(output: ModelOutput, max_tokens: int | None) -> bool:
    if not output.choices:
        return False
    if output.stop_reason == "unknown" and output.usage and max_tokens:  # hf/ gives no reason
        return output.usage.output_tokens >= max_tokens
    return output.stop_reason in ("max_tokens", "model_length")


def _temperature_status(call: ModelEvent) -> TemperatureStatus:
    """Read from the request itself, since the config shows a value that was never sent."""
    if call.call is None or not call.call.request:
        return "unknown"
    return "sent" if _has_temperature(call.call.request) else "omitted"


def _has_temperature(request: Mapping[str, object]) -> bool:
    nested = (value for value in request.values() if isinstance(value, Mapping))
    return isinstance(request.get("temperature"), int | float) or any(map(_has_temperature, nested))


def _input_tokens(usage: ModelUsage) -> int:
    """Cached tokens count, or an arm would look shorter for having been cached."""
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached


def _sum(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
