"""A reply with what the guard found in it, also for a call that was logged without the guard."""

from collections.abc import Sequence
from typing import NamedTuple

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import GenerateConfig, ModelCall, ModelOutput

from wordtrial.errors import printable
from wordtrial.providers.outcome import Outcome, has_own_turn, sort_output
from wordtrial.providers.settings import unsent_settings
from wordtrial.records import CallState

_NOTE_KEY = "wordtrial"  # in an output's metadata, where it also survives Inspect's cache


class Reply(NamedTuple):
    output: ModelOutput
    state: CallState
    stop_reason: str | None  # in the provider's words
    fault: str | None  # why it failed
    rejected: bool  # the completion is the provider's complaint, and no model wrote it
    served_model: str | None
    omitted: Sequence[str]  # settings that were left out of the request
    unconfirmed: Sequence[str]  # settings that may have been ignored
    estimated: bool = False  # its usage is judged by its text

    @classmethod
    def of(
        cls,
        output: ModelOutput,
        call: ModelCall | None,
        outcome: Outcome,
        provider: str,
        config: GenerateConfig,
    ) -> "Reply":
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
        )

    @property
    def text(self) -> str:
        """What the model wrote."""
        return "" if self.rejected else self.output.completion

    def note(self) -> None:
        """Keep what was found with the output, for `reply_of` and `reply_in`."""
        found = {name: value for name, value in self._asdict().items() if name != "output"}
        self.output.metadata = {**(self.output.metadata or {}), _NOTE_KEY: found}


def reply_of(output: ModelOutput) -> Reply:
    """The reply that a guarded `generate` returned."""
    return _noted(output) or _sorted(output, None, "", GenerateConfig())


def reply_in(event: ModelEvent) -> Reply:
    """The reply of a call in a transcript."""
    provider = event.model.partition("/")[0]
    return _noted(event.output) or _sorted(event.output, event.call, provider, event.config)


def failure_in(sample: EvalSample, *, in_any_call: bool = False) -> str | None:
    """Why a sample that release 0.1.0 scored was really a failure; None if it was not.

    A trial rests on its first call, and a sample of another package's task on any of its calls.
    """
    calls = [event for event in sample.events if isinstance(event, ModelEvent) and not event.error]
    for call in calls if in_any_call else calls[:1]:
        reply = reply_in(call)
        if reply.fault and not (reply.rejected and has_own_turn(call.input)):
            return printable(reply.fault)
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
