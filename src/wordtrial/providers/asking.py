"""Making one call, from any solver or scorer."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from inspect_ai.model import ChatMessage, GenerateConfig, GenerateConfigArgs, Model, ModelOutput

from wordtrial.providers.faults import CallFailedError
from wordtrial.providers.guard import FACTS_KEY, guard_calls
from wordtrial.providers.outcome import sort_output
from wordtrial.providers.watch import Watch, current_watch
from wordtrial.records import CallState


class Reply(NamedTuple):
    text: str  # empty where the provider wrote the completion, and not the model
    state: CallState
    stop_reason: str | None  # in the provider's words
    served_model: str | None
    estimated: bool  # its usage is judged by its text
    omitted: Sequence[str]  # settings that were left out of the request
    unconfirmed: Sequence[str]  # settings that may have been ignored
    fault: str | None
    output: ModelOutput


async def ask(
    model: Model, messages: str | list[ChatMessage], **config: Unpack[GenerateConfigArgs]
) -> Reply:
    """The model's reply: answered, cut off or refused.

    Raises:
        CallFailedError: It failed, also when tried again. Let this end the sample, which is then
            missing and not wrong.
    """
    guard_calls()
    token = current_watch.set(current_watch.get() or Watch())
    try:
        reply = reply_of(await model.generate(messages, config=GenerateConfig(**config)))
    finally:
        current_watch.reset(token)
    if reply.fault:
        raise CallFailedError(reply.fault)
    return reply


def reply_of(output: ModelOutput) -> Reply:
    """What the guard found in an output."""
    facts = (output.metadata or {}).get(FACTS_KEY) or {
        # It was cached without a guard, or a solver made it up.
        **sort_output(output, None, None)._asdict(),
        "served_model": output.model or None,
    }
    return Reply(
        text="" if facts["rejected"] else output.completion,
        state=facts["state"],
        stop_reason=facts["stop_reason"],
        served_model=facts["served_model"],
        estimated=facts.get("estimated", False),
        omitted=facts.get("omitted", []),
        unconfirmed=facts.get("unconfirmed", ["temperature"]),
        fault=facts["fault"],
        output=output,
    )
