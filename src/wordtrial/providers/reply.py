"""A reply with what the guard found in it: its state, and which model and endpoint answered.

The same can be had for a call that was logged without the guard.
"""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessageAssistant, GenerateConfig, ModelCall, ModelOutput

from wordtrial.errors import printable
from wordtrial.providers.outcome import CallOutcome, has_own_turn, sort_output
from wordtrial.providers.settings import unsent_settings
from wordtrial.records import CallState

_NOTE_KEY = "wordtrial"  # in an output's metadata, where it also survives Inspect's cache

# These say how to reach a model, or how it is stored, and not which it is.
_ROUTE = re.compile(r"([-:@]latest|:(free|nitro|floor|online|exacto)|\.gguf)$")
# 2024-08-06, 20250514, 09-2025, 05-20, 0613, 2411 or 002.
_SNAPSHOT = re.compile(r"[-@_](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|[01]\d-[0-3]\d|\d{4}|00\d)$")


class Reply(NamedTuple):
    """A model's output, and the facts of the call that brought it."""

    output: ModelOutput
    state: CallState
    stop_reason: str | None  # in the provider's words
    fault: str | None  # why it failed
    rejected: bool  # the completion is the provider's complaint, and no model wrote it
    served_model: str | None
    omitted: Sequence[str]  # settings that were left out of the request
    unconfirmed: Sequence[str]  # settings that may have been ignored
    estimated: bool = False  # its usage is judged by its text
    endpoint: str | None = None  # the server's URL, without credentials
    host: str | None = None  # who ran the model, where a router says
    price_source: str | None = None

    @classmethod
    def of(
        cls,
        output: ModelOutput,
        call: ModelCall | None,
        outcome: CallOutcome,
        provider: str,
        config: GenerateConfig,
    ) -> "Reply":
        """From what the provider returned, and the `outcome` that it was sorted into."""
        host = call.response.get("provider") if call and call.response else None
        reason = outcome.stop_reason and printable(outcome.stop_reason)
        served = None if outcome.rejected else printable(output.model) or None
        omitted, unconfirmed = unsent_settings(provider, config, call)
        return cls(
            output,
            outcome.state,
            reason,
            outcome.fault,
            outcome.rejected,
            served,
            omitted,
            unconfirmed,
            host=printable(host) if isinstance(host, str) else None,
        )

    @property
    def text(self) -> str:
        """What the model wrote."""
        return "" if self.rejected else self.output.completion

    @property
    def message(self) -> ChatMessageAssistant:
        """The whole reply, with any reasoning and tool calls."""
        is_none = self.rejected or self.output.empty
        return ChatMessageAssistant(content="") if is_none else self.output.message

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        """The `name` and `arguments` of each tool that the model called."""
        return tool_calls_in(self.message)

    def note(self) -> None:
        """Keep what was found with the output, for `reply_of` and `reply_in`."""
        found = {name: value for name, value in self._asdict().items() if name != "output"}
        self.output.metadata = {**(self.output.metadata or {}), _NOTE_KEY: found}


def tool_calls_in(message: ChatMessageAssistant) -> list[dict[str, Any]]:
    """A message's tool calls as plain values. Arguments that could not be parsed are None."""
    return [
        {"name": call.function, "arguments": None if call.parse_error else call.arguments}
        for call in message.tool_calls or []
    ]


def reply_of(output: ModelOutput) -> Reply:
    """The reply that a guarded `generate` returned."""
    return _noted(output) or _sorted(output, None, "", GenerateConfig())


def reply_in(event: ModelEvent) -> Reply:
    """The reply of a call in a transcript."""
    provider = event.model.partition("/")[0]
    return _noted(event.output) or _sorted(event.output, event.call, provider, event.config)


def has_failed(event: ModelEvent) -> bool:
    """Whether a call brought no reply. An agent that fills its own window has not failed."""
    if event.error:
        return True
    reply = reply_in(event)
    return bool(reply.fault) and not (reply.rejected and has_own_turn(event.input))


def failure_in(sample: EvalSample, *, in_any_call: bool = False) -> str | None:
    """Why a sample whose calls were never sorted was really a failure; None if it was not.

    A trial rests on its first call, and a sample of another package's task on any of its calls.
    """
    calls = [event for event in sample.events if isinstance(event, ModelEvent) and not event.error]
    for call in calls if in_any_call else calls[:1]:
        if not is_sorted(call.output) and has_failed(call):  # the guard has dealt with its own
            return printable(reply_in(call).fault or "")
    return None


def is_sorted(output: ModelOutput) -> bool:
    """Whether the guard has seen it."""
    return _NOTE_KEY in (output.metadata or {})


def _noted(output: ModelOutput) -> Reply | None:
    found = (output.metadata or {}).get(_NOTE_KEY)
    return Reply(output, **found) if found else None


def _sorted(
    output: ModelOutput, call: ModelCall | None, provider: str, config: GenerateConfig
) -> Reply:
    outcome = sort_output(output, call, provider, config.max_tokens)
    return Reply.of(output, call, outcome, provider, config)


def endpoint_of(api: object, model: str) -> str:
    """The URL that a provider sends to, without credentials. With no URL, the provider's name."""
    provider = model.partition("/")[0]
    url = (
        getattr(getattr(api, "client", None), "base_url", None)  # as its SDK resolved it
        or getattr(api, "base_url", None)
        or os.environ.get(f"{provider.upper()}_BASE_URL")
    )
    if not url:
        return provider
    parts = urlsplit(str(url))
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="", fragment="").geturl().rstrip("/")


@lru_cache(maxsize=256)
def is_same_model(asked: str, served: str) -> bool:
    """True also for a dated snapshot of `asked`, unless `asked` names another date."""
    (name, date), (served_name, served_date) = _parts(asked), _parts(served)
    return name == served_name and (not date or not served_date or date == served_date)


def _parts(model: str) -> tuple[object, str]:
    name = _ROUTE.sub("", re.split(r"[/\\]", model.lower())[-1])
    date = _SNAPSHOT.search(name)
    name = name[: date.start()] if date else name
    # Routers reorder and respell: claude-sonnet-4-5 is also claude-4.5-sonnet, and 4-0 is 4.
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[-.]0(?!\d)", "", name))
    return (sorted(re.findall(r"[^\W\d_]+", name)), numbers), re.sub(
        r"\D", "", date[0] if date else ""
    )
