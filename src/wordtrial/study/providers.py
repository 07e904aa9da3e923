"""Opening a study's models, and watching each call that they make."""

import random
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import (
    GenerateConfig,
    ModelCall,
    ModelCost,
    ModelInfo,
    ModelOutput,
    ModelUsage,
    RetryDecision,
    get_model,
    get_model_info,
    set_model_info,
)
from rich.errors import MarkupError
from rich.text import Text

from wordtrial.errors import InputError
from wordtrial.solvers import sendable_temperature
from wordtrial.store.spend import Price, Prices
from wordtrial.study.redaction import Redactor
from wordtrial.study.spec.models import ModelEntry

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0

# What a provider's client raises when it parses a body that is not what the API promises.
_PARSING_ERRORS = (AttributeError, LookupError, TypeError, ValueError)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_BAD_KEY_OR_NAME = re.compile(
    r"api.key|(invalid|unknown|not a valid) model|model.{0,80}(not exist|not found)", re.IGNORECASE
)
# These treat a name that Inspect does not know as their newest model, so listing one to give
# it a price would change the requests.
_PROVIDERS_THAT_GUESS = ("anthropic", "google", "grok", "meta")


class MalformedResponseError(RuntimeError):
    """The provider's response could not be read as a reply."""


class CallNotMadeError(RuntimeError):
    """The call was held back, so it cost nothing."""


def _status(error: BaseException) -> int | None:
    codes = (getattr(error, name, None) for name in ("status_code", "code"))
    return next((code for code in codes if isinstance(code, int)), None)


def _never_completed(call: ModelCall | None) -> bool:
    """A body of OpenAI's Responses API with neither output nor status. Inspect calls it a reply."""
    body = call.response if call and call.response else {}
    return body.get("output") == [] and not body.get("status")


def _backoff(attempt: Any) -> float:
    doubled = FIRST_WAIT_SECONDS * 2.0 ** min(attempt.attempt_number - 1, 16)
    return float(min(doubled, LONGEST_WAIT_SECONDS) * random.uniform(0.75, 1.25))


class WatchedModel:
    """An Inspect model whose calls are metered, and whose errors are redacted and sorted.

    Inspect logs a provider's error before any hook or solver sees it, so the watch has to sit
    on the provider's own `generate`.
    """

    def __init__(self, entry: ModelEntry) -> None:
        load_dotenv(find_dotenv(usecwd=True))  # as `inspect eval` does
        self.entry = entry
        self.redactor = Redactor(entry.args, entry.settings)
        self.refusal: str | None = None  # why no further call can succeed
        self.last_failure: str | None = None
        self._on_usage: Callable[[ModelUsage], None] = lambda usage: None
        self._veto: Callable[[], str | None] = lambda: None
        self._has_answered = False
        try:
            self.model = get_model(
                entry.model,
                config=GenerateConfig(**entry.reply_settings),
                base_url=entry.base_url,
                memoize=False,
                **entry.args,
            )
        except Exception as error:  # each provider has its own errors for a missing key or package
            raise InputError(f"Cannot use {entry.model}: {self.describe(error)}") from None
        if entry.is_local and get_model_info(self.model) is None:
            # Or else Inspect loads the weights a second time, to look the name up.
            set_model_info(str(self.model), ModelInfo())
        api: Any = self.model.api
        self._generate, self._should_retry = api.generate, api.should_retry
        api.generate, api.should_retry = self._watched_generate, self._retry_decision
        api.retry_wait = lambda: _backoff

    def describe(self, error: BaseException) -> str:
        """An error as one plain line."""
        message = str(getattr(error, "message", error))
        if "[/" in message:
            with suppress(MarkupError):  # Inspect's own messages have markup; a provider's are text
                message = Text.from_markup(message, emoji=False).plain
        return self.redactor.text(" ".join(message.removeprefix("ERROR:").split()))

    def watch(
        self,
        on_usage: Callable[[ModelUsage], None],
        prices: Prices,
        veto: Callable[[], str | None] = lambda: None,
    ) -> None:
        """From now on report each call's usage, and make no call while `veto` gives a reason."""
        self._on_usage, self._veto, self.last_failure = on_usage, veto, None
        if self.entry.model in prices:
            self._set_price(prices[self.entry.model])

    def _set_price(self, price: Price) -> None:
        """Have Inspect record each call's cost, also for a model that it does not know."""
        known = get_model_info(self.model)
        if known or self.entry.provider not in _PROVIDERS_THAT_GUESS:
            priced = (known or ModelInfo()).model_copy(update={"cost": ModelCost(**price.rates)})
            set_model_info(str(self.model), priced)

    async def _watched_generate(self, *, config: GenerateConfig, **request: Any) -> Any:
        if reason := self.refusal or self._veto():
            self.last_failure = f"{reason.rstrip('.')}."
            raise CallNotMadeError(reason)
        if config.temperature == 0:  # another package's solver does not know what `hf/` refuses
            temperature = sendable_temperature(self.entry.model, 0.0)
            config = config.model_copy(update={"temperature": temperature})
        try:
            result = await self._generate(config=config, **request)
        except Exception as error:
            self._note_failure(error)
            if isinstance(error, _PARSING_ERRORS) and not self.entry.is_local:
                raise self._malformed(self.describe(error)) from None
            raise
        output, call = result if isinstance(result, tuple) else (result, None)
        if call and call.error:
            call.response = self.redactor.value(call.response)
        if isinstance(output, ModelOutput):
            self._note_output(output, call)
        else:
            self._note_failure(output)
        return result

    def _note_output(self, output: ModelOutput, call: ModelCall | None) -> None:
        if output.usage:
            self._on_usage(output.usage)
        if output.empty or _never_completed(call):  # unlike a reply with no text: a wrong answer
            if call:
                call.response = self.redactor.value(call.response)
            raise self._malformed("it holds no reply")
        self._has_answered = True
        if output.error or (call and call.error):  # the provider's complaint is the completion
            output.error = self.redactor.value(output.error)
            output.completion = self.redactor.text(output.completion)
            output.message.content = self.redactor.text(output.message.text)

    def _malformed(self, fault: str) -> MalformedResponseError:
        self.last_failure = f"The response could not be read: {fault}"
        return MalformedResponseError(self.last_failure)

    def _note_failure(self, error: Exception) -> None:
        self.redactor.error(error)
        self.last_failure = self.describe(error)
        if self._is_hopeless(error):
            self.refusal = f"{self.entry.model} refused the call: {self.last_failure}"

    def _is_hopeless(self, error: Exception) -> bool:
        status, message = _status(error), str(error)
        if status in (401, 402) or self.model.api.is_auth_failure(error):
            return True
        if _NO_CREDIT.search(message):
            return True
        # Once the model has answered, these are about one request and not the key or name.
        about_key_or_name = status == 400 and _BAD_KEY_OR_NAME.search(message) is not None
        return not self._has_answered and (status in (403, 404) or about_key_or_name)

    def _retry_decision(self, error: Exception) -> bool | RetryDecision:
        if self.refusal or isinstance(error, CallNotMadeError):
            return False
        if isinstance(error, MalformedResponseError):
            return True
        decision: bool | RetryDecision = self._should_retry(error)
        return decision


class OpenModels:
    """Opens models for one process, and keeps the last local one so that it loads only once."""

    def __init__(self) -> None:
        self._local: WatchedModel | None = None

    def open(self, entry: ModelEntry) -> WatchedModel:
        if not entry.is_local:
            # A client's connections belong to one event loop, and each job has its own.
            return WatchedModel(entry)
        if self._local is None or self._local.entry.hash != entry.hash:
            self._local = None  # free its memory first
            self._local = WatchedModel(entry)
        return self._local


def default_connections(entry: ModelEntry) -> int:
    """The provider's own limit on calls at once. Also checks its key and package."""
    if entry.is_local:  # asking would load the weights
        return int(entry.args.get("batch_size", 32))
    return WatchedModel(entry).model.api.max_connections()
