"""Sorting a response into its state.

Inspect maps a stop reason that it does not know to "unknown", and some failures to "stop", so
the provider's own body is read wherever there is one.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from inspect_ai.model import ChatMessage, ModelCall, ModelOutput

from wordtrial.providers.faults import BLOCKED
from wordtrial.records import LOCAL_PROVIDERS, CallState

APPLICATION = "python"  # the provider that calls the user's own function
IN_PROCESS = (*LOCAL_PROVIDERS, "mockllm", APPLICATION)  # these have no server

# Stop reasons that Inspect does not know. Any other is a failure: `error`, `abort`,
# `insufficient_system_resource`, Gemini's `OTHER`, and whatever comes next.
_FURTHER_REASONS: dict[str, CallState] = {
    **dict.fromkeys(("eos_token", "end", "end_turn", "stop_sequence", "stopped"), "answered"),
    **dict.fromkeys(("stop", "complete", "completed", "finished", "normal"), "answered"),
    **dict.fromkeys(("tool_use", "pause_turn", "malformed_function_call"), "answered"),
    **dict.fromkeys(("length", "max_tokens", "max_length", "repetition"), "cut_off"),
    **dict.fromkeys(("refusal", "safety", "sensitive", "language"), "refused"),
}
_BROKE_OFF = "The reply broke off with no stop reason."
# The last line that a trial, a grader or a judge is asked for.
_CLOSING_LINE = re.compile(r"\b(ANSWER|GRADE|WINNER|VERDICT)\W{0,3}:[^\w\n]*\w.*\s*\Z")


class CallOutcome(NamedTuple):
    """How a call ended."""

    state: CallState
    stop_reason: str | None  # in the provider's words
    fault: str | None = None  # why it failed
    rejected: bool = False  # the completion is the provider's complaint, and no model wrote it


class _Stop(NamedTuple):
    """What a body says of how the reply ended."""

    reason: str | None = None
    fault: str | None = None
    refused: bool = False
    cut_off: bool = False
    rejected: bool = False
    lacks_reason: bool = False  # where its format has one for every finished reply


def sort_output(
    output: ModelOutput, call: ModelCall | None, provider: str, max_tokens: int | None
) -> CallOutcome:
    """The state of a response that Inspect took for a reply."""
    stop = _stop(call)
    if stop.fault or output.empty:
        return CallOutcome("failed", stop.reason, stop.fault or "The response holds no reply.")
    reason = stop.reason or (None if output.stop_reason == "unknown" else output.stop_reason)
    wrote = output.usage is not None and output.usage.output_tokens > 0
    rejected = stop.rejected or not (wrote or stop.reason)
    if output.stop_reason == "content_filter" or stop.refused:
        return CallOutcome("refused", reason, rejected=rejected)
    if output.stop_reason == "model_length" and rejected:
        fault = f"The prompt and max_tokens do not fit the model's window: {output.completion}"
        return CallOutcome("failed", reason, fault, rejected=True)
    if output.stop_reason in ("max_tokens", "model_length") or stop.cut_off:
        return CallOutcome("cut_off", reason)
    if output.stop_reason != "unknown":
        return CallOutcome("answered", reason)
    if reason:
        state = _FURTHER_REASONS.get(reason.lower(), "failed")
        fault = f"The reply broke off with the stop reason {reason!r}."
        return CallOutcome(state, reason, fault if state == "failed" else None)
    return _without_reason(output, stop, max_tokens, is_hosted=provider not in IN_PROCESS)


def _without_reason(
    output: ModelOutput, stop: _Stop, max_tokens: int | None, is_hosted: bool
) -> CallOutcome:
    """`hf/` never gives a stop reason. A server gives none while a model warms up, or when it
    loses a reply halfway, so there only the closing line shows that the text is whole."""
    if output.usage and max_tokens and output.usage.output_tokens >= max_tokens:
        return CallOutcome("cut_off", None)
    if is_hosted and not (output.completion.strip() or output.message.tool_calls):
        return CallOutcome("failed", None, "The response has neither text nor a stop reason.")
    if stop.lacks_reason and not (
        output.message.tool_calls or _CLOSING_LINE.search(output.completion)
    ):
        return CallOutcome("failed", None, _BROKE_OFF)
    return CallOutcome("answered", None)


def _stop(call: ModelCall | None) -> _Stop:
    body: Any = call.response if call and call.response else {}
    if call and call.error:
        error = body["error"] if isinstance(body.get("error"), dict) else body
        code = error.get("code")
        return _Stop(code if isinstance(code, str) else None, rejected=True)
    if body.get("responses"):  # Gemini continued, and the last part says how it ended
        body = body["responses"][-1]
    if body.get("choices"):
        return _chat_stop(body["choices"][0], body.get("error"))
    if "incomplete_details" in body:
        return _responses_stop(body)
    if "candidates" in body or "promptFeedback" in body or "sdkHttpResponse" in body:
        return _gemini_stop(body)
    if "stopReason" in body:  # Bedrock
        return _Stop(body["stopReason"])
    if "stop_reason" in body or body.get("type") == "message":
        reason = body.get("stop_reason")
        return _Stop(reason, None if reason else _BROKE_OFF)
    return _Stop()


def _chat_stop(choice: Mapping[str, Any], outer_error: object) -> _Stop:
    reason = choice.get("finish_reason") or None
    if error := choice.get("error") or outer_error:
        message = error.get("message", error) if isinstance(error, dict) else error
        if BLOCKED.search(str(error)):
            return _Stop("moderation", refused=True)
        return _Stop(reason, f"The provider failed during the reply: {message}")
    if (choice.get("message") or {}).get("refusal"):
        return _Stop("refusal", refused=True)
    return _Stop(reason and str(reason), lacks_reason=not reason)


def _responses_stop(body: Mapping[str, Any]) -> _Stop:
    """OpenAI's Responses API."""
    status, items = body.get("status"), body.get("output") or []
    reason = (body.get("incomplete_details") or {}).get("reason") or status
    if reason == "reasoning_deadline_exceeded":
        return _Stop(reason, cut_off=True)
    if BLOCKED.search(str(reason)):
        return _Stop(reason, refused=True)
    if reason not in ("completed", "max_output_tokens") and (reason or not items):
        return _Stop(reason, f"The response was never completed (status: {reason}).")
    if any(part.get("type") == "refusal" for item in items for part in item.get("content") or []):
        return _Stop("refusal", refused=True)
    return _Stop(reason)


def _gemini_stop(body: Mapping[str, Any]) -> _Stop:
    if candidates := body.get("candidates"):
        reason = candidates[0].get("finishReason")
        return _Stop(reason, None if reason else _BROKE_OFF)
    if reason := (body.get("promptFeedback") or {}).get("blockReason"):
        return _Stop(reason, refused=True, rejected=True)
    return _Stop(fault="The response has no candidate and no block reason.")


def has_own_turn(messages: list[ChatMessage]) -> bool:
    """Whether the model has spoken in this conversation, and so helped to fill its window."""
    return any(m.role == "assistant" and m.source == "generate" for m in messages)
