"""Whoever runs a study hears of every call as it is made, and may hold the next one back."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from inspect_ai.model import ModelUsage
from upath import UPath

from wordtrial.providers.prices import Prices
from wordtrial.records import CallState


@dataclass(frozen=True, kw_only=True)
class Call:
    """One request to a provider. Each retry is a request of its own."""

    model: str  # provider/name, as asked for
    label: str  # the study's name for it
    role: str | None
    state: CallState
    usage: ModelUsage  # zero for an error
    cost: float | None  # None: it has no price
    estimated: bool  # the server reported no usage, so it is judged by the text
    fault: str | None  # why it failed
    set_aside: str | None  # why no further call to this model can succeed


@dataclass(frozen=True)
class Watch:
    on_call: Callable[[Call], None] = lambda call: None
    veto: Callable[[str], str | None] = lambda label: None  # a reason not to call that model
    prices: Prices = field(default_factory=dict)
    batch_folder: UPath | None = None


current_watch: ContextVar[Watch | None] = ContextVar("wordtrial_watch", default=None)
