"""Opening a model, and sorting what comes back.

Every call ends in one state: answered, cut off, refused or failed. `outcome` reads a response and
`faults` an error. `guard` applies both to each request, and reports it to the `watch` in force.
`internals` alone reaches into Inspect.
"""

from wordtrial.providers.asking import ask
from wordtrial.providers.batches import check_batches, settle_batches
from wordtrial.providers.faults import CallFailedError, CallNotMadeError
from wordtrial.providers.guard import guard_calls, watching
from wordtrial.providers.internals import without_result_panels
from wordtrial.providers.opening import OpenModels, WatchedModel, default_connections
from wordtrial.providers.prices import Price, Prices, read_prices
from wordtrial.providers.redaction import is_credential
from wordtrial.providers.reply import Reply, failure_in, reply_in, reply_of
from wordtrial.providers.served import is_same_model
from wordtrial.providers.watch import Call

__all__ = [
    "Call",
    "CallFailedError",
    "CallNotMadeError",
    "OpenModels",
    "Price",
    "Prices",
    "Reply",
    "WatchedModel",
    "ask",
    "check_batches",
    "default_connections",
    "failure_in",
    "guard_calls",
    "is_credential",
    "is_same_model",
    "read_prices",
    "reply_in",
    "reply_of",
    "settle_batches",
    "watching",
    "without_result_panels",
]
