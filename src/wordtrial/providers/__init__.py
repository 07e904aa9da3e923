"""Opening a model, and sorting what comes back.

Every call ends in one state: answered, cut off, refused or failed. `outcome` reads a response and
`faults` an error. `calls` applies both to each request, and reports it to the `watch` in force.
`guard` puts a model's calls through that. `internals` holds what Inspect has no public API for.
"""

from wordtrial.providers import application  # noqa: F401 (it registers the provider `python`)
from wordtrial.providers.enforcing import decoder_of
from wordtrial.providers.faults import CallFailedError, CallNotMadeError
from wordtrial.providers.guard import (
    ask,
    guard_calls,
    guarding_other_models,
    with_guarded_graders,
)
from wordtrial.providers.internals import without_result_panels
from wordtrial.providers.opening import (
    OpenModels,
    WatchedModel,
    check_batches,
    default_connections,
    settle_batches,
)
from wordtrial.providers.prices import Price, Prices, price_of, read_prices
from wordtrial.providers.redaction import is_credential
from wordtrial.providers.reply import (
    Reply,
    failure_in,
    has_failed,
    is_same_model,
    reply_in,
    reply_of,
)
from wordtrial.providers.settings import room_to_think
from wordtrial.providers.watch import Call, Trial, watching

__all__ = [
    "Call",
    "CallFailedError",
    "CallNotMadeError",
    "OpenModels",
    "Price",
    "Prices",
    "Reply",
    "Trial",
    "WatchedModel",
    "ask",
    "check_batches",
    "decoder_of",
    "default_connections",
    "failure_in",
    "guard_calls",
    "guarding_other_models",
    "has_failed",
    "is_credential",
    "is_same_model",
    "price_of",
    "read_prices",
    "reply_in",
    "reply_of",
    "room_to_think",
    "settle_batches",
    "watching",
    "with_guarded_graders",
    "without_result_panels",
]
