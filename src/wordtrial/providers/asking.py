"""Making one call, from any solver or scorer."""

from typing import Unpack

from inspect_ai.model import ChatMessage, GenerateConfig, GenerateConfigArgs, Model

from wordtrial.providers.faults import CallFailedError
from wordtrial.providers.guard import guard_calls
from wordtrial.providers.reply import Reply, reply_of
from wordtrial.providers.watch import Watch, current_watch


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
