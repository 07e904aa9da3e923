"""One guarded call: each request is sorted into its state, counted, priced and redacted."""

from collections.abc import Awaitable, Callable
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
    ModelUsage,
    RetryDecision,
    active_model_event_id,
)
from inspect_ai.util import LimitExceededError
from tenacity import AsyncRetrying, RetryCallState, RetryError, retry_if_exception_type
from tenacity.wait import WaitBaseT

from wordtrial.errors import InputError
from wordtrial.providers import batches
from wordtrial.providers.enforcing import decoder_of, with_blocked_words
from wordtrial.providers.faults import (
    PARSING_ERRORS,
    BatchTooLargeError,
    CallFailedError,
    CallNotMadeError,
    Fault,
    PassingError,
    sort_error,
)
from wordtrial.providers.outcome import (
    APPLICATION,
    IN_PROCESS,
    CallOutcome,
    has_own_turn,
    sort_output,
)
from wordtrial.providers.prices import call_cost, estimated_usage, input_tokens, with_hidden_tokens
from wordtrial.providers.redaction import with_secrets, without_secrets
from wordtrial.providers.reply import Reply, endpoint_of, is_sorted, reply_of
from wordtrial.providers.settings import room_to_think, sendable_temperature
from wordtrial.providers.watch import Call, Watch, status_of, trial_of
from wordtrial.records import CallState

Response = ModelOutput | tuple[ModelOutput | Exception, ModelCall]
Send = Callable[..., Awaitable[Response]]  # takes `config`
Generate = Callable[..., Awaitable[ModelOutput]]

DEFAULT_RETRIES = 5  # where the user has set no limit
_SENT_UNASKED = ("seed", "temperature")  # every trial has these, whether or not its arm tests them


class GuardedCall:
    """One `Model.generate`, over all its tries.

    `run` stands above Inspect and `request` below it. A failure that was billed goes up through
    Inspect as an output, so that the log counts its tokens, and `run` then raises it.
    """

    def __init__(self, model: Model, watch: Watch) -> None:
        self.model, self.watch = model, watch
        self.status, self.trial = status_of(model), trial_of(model.api)
        bans = self.trial.prevented
        self.decoder = decoder_of(self.status.name, bans) if bans else None
        self._config = GenerateConfig()  # as Inspect resolved it
        self._was_sent = False  # unlike an output from Inspect's cache
        self._billed_failure: CallFailedError | None = None
        self._failures = 0

    async def run(self, generate: Generate, given: dict[str, Any], wait: WaitBaseT) -> ModelOutput:
        """Call `generate` with the `given` arguments, and again while its failure may pass."""
        config = given.get("config") or GenerateConfig()
        is_default = config.max_tokens == self.trial.default_cap is not None
        if is_default and (room := room_to_think(self.model, config)):
            given["config"] = config.merge(GenerateConfig(max_tokens=room))
        # The key of Inspect's cache holds neither an application's code nor an enforced ban.
        if self.status.provider == APPLICATION or self.decoder:
            given["cache"] = False
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(PassingError), wait=wait, stop=self._stop, reraise=True
        )
        return await retrying(self._try, generate, given)

    async def _try(self, generate: Generate, given: dict[str, Any]) -> ModelOutput:
        self._was_sent, self._billed_failure = False, None
        try:
            output = await generate(**given)
            if not self._was_sent and self._may_be_a_failure(output):
                given["cache"] = False
                output = await generate(**given)
        except RetryError as error:  # Inspect gave up, and its message lacks the provider's words
            words = self.status.redactor.line(error.last_attempt.exception() or error)
            raise CallFailedError(words) from None
        if self._billed_failure:
            given["cache"] = False  # which now holds the failure
            raise self._billed_failure
        return output

    def _may_be_a_failure(self, cached: ModelOutput) -> bool:
        """Without the provider's body, a failure that was cached unguarded looks like a reply."""
        if is_sorted(cached):
            return bool(reply_of(cached).fault)
        is_odd = cached.empty or cached.stop_reason in ("unknown", "model_length")
        return is_odd and self.status.provider not in IN_PROCESS

    def _stop(self, state: RetryCallState) -> bool:
        if state.outcome and isinstance(state.outcome.exception(), BatchTooLargeError):
            return False  # the batches halve each time, so this ends
        self._failures += 1
        retries, timeout = self._config.max_retries, self._config.timeout
        if retries is None and timeout is None:
            retries = DEFAULT_RETRIES
        is_late = timeout is not None and (state.seconds_since_start or 0) >= timeout
        return is_late or (retries is not None and self._failures > retries)

    async def request(
        self, send: Send, messages: list[ChatMessage], config: GenerateConfig
    ) -> Response:
        """Send one request. Raises for a failure, unless it was billed."""
        status = self.status
        if reason := status.set_aside or self.watch.veto(status.label):
            status.last_failure = f"{reason.rstrip('.')}."
            raise CallNotMadeError(reason)
        self._config, self._was_sent = config, True
        if config.batch:
            batches.track(self.watch.batch_folder, status.name, status.label)
        output, call = await self._send(send, self._sendable(config))
        if isinstance(output, Exception):
            output, outcome = self._sort_error(output, call)
        else:
            outcome = sort_output(output, call, status.provider, config.max_tokens)
        output = self._finish(output, call, outcome, messages)
        return (output, call) if call else output

    def _sendable(self, config: GenerateConfig) -> GenerateConfig:
        changes: dict[str, Any] = {}
        if config.temperature == 0:
            changes["temperature"] = sendable_temperature(self.status.provider, 0.0)
        if config.extra_body:
            changes["extra_body"] = with_secrets(config.extra_body, self.status.extra_body)
        return config.model_copy(update=changes) if changes else config

    async def _send(
        self, send: Send, config: GenerateConfig
    ) -> tuple[ModelOutput | Exception, ModelCall | None]:
        output: ModelOutput | Exception
        call = None
        try:
            response = await send(config=await self._enforcing(config))
            output, call = response if isinstance(response, tuple) else (response, None)
        except LimitExceededError:
            raise
        except Exception as error:
            output = error
        finally:  # also when cancelled, since the request is logged even then
            self._redact(call or _pending_call(), has_failed=call is None)
        if isinstance(output, Exception) and sort_error(output) is Fault.NO_HOST:
            # OpenRouter requires all of a request's settings or none, so give up an untested one.
            for name in _SENT_UNASKED:
                if name not in self.trial.tested and getattr(config, name) is not None:
                    return await self._send(send, config.model_copy(update={name: None}))
        return output, call

    async def _enforcing(self, config: GenerateConfig) -> GenerateConfig:
        if self.decoder is None or self.decoder == "hf":
            return config
        return await with_blocked_words(self.model.api, self.decoder, self.trial.prevented, config)

    def _redact(self, call: ModelCall | None, *, has_failed: bool) -> None:
        if call is None:
            return
        redactor = self.status.redactor
        if self._config.extra_body or "extra_body" in self.model.model_args:
            call.request = without_secrets(call.request)  # some providers merge it into the rest
        if has_failed:
            call.response = redactor.value(call.response)

    def _sort_error(
        self, error: Exception, call: ModelCall | None
    ) -> tuple[ModelOutput, CallOutcome]:
        """Raises, unless the error is an outcome of this one trial."""
        status = self.status
        status.redactor.error(error)
        self._redact(call, has_failed=True)
        words = status.redactor.line(error)
        if isinstance(error, CallFailedError):  # from a batch, or the user's application
            raise self._failed(type(error)(words))
        if isinstance(error, InputError):  # no trial of this arm can run
            status.set_aside = f"{status.label}: {words}"
            raise self._failed(CallFailedError(status.set_aside))
        if isinstance(error, PARSING_ERRORS) and status.provider not in IN_PROCESS:
            raise self._failed(PassingError(f"The response could not be read: {words}"))
        fault = sort_error(error, has_answered=status.has_answered)
        if fault is Fault.MODERATED:
            output = ModelOutput.from_content(self.model.name, words, "content_filter")
            return output, CallOutcome("refused", "moderation", rejected=True)
        if fault is Fault.PASSING:
            raise self._failed(PassingError(words))
        if fault is Fault.HOPELESS or self.model.api.is_auth_failure(error):
            status.set_aside = f"{status.label} refused the call: {words}"
            raise self._failed(CallFailedError(status.set_aside))
        decision = self.model.api.should_retry(error)
        if isinstance(decision, RetryDecision) and decision and decision.kind == "rate_limit":
            raise self._failed(error, words)  # as it is, so that Inspect slows down
        raise self._failed(PassingError(words) if decision else CallFailedError(words))

    def _failed(self, error: Exception, words: str | None = None) -> Exception:
        self.status.last_failure = words or str(error)
        self._report("failed", ModelUsage(), fault=self.status.last_failure)
        return error

    def _finish(
        self,
        output: ModelOutput,
        call: ModelCall | None,
        outcome: CallOutcome,
        messages: list[ChatMessage],
    ) -> ModelOutput:
        """Count a response, and note on it what was found."""
        status, redactor = self.status, self.status.redactor
        fault = redactor.line(outcome.fault) if outcome.fault else None
        if call and (fault or call.error or outcome.state == "refused"):
            self._redact(call, has_failed=True)
            call.error = bool(fault) or call.error
        is_billed = not (outcome.rejected or output.empty or (fault and not output.completion))
        estimated = is_billed and not (output.usage and input_tokens(output.usage))
        if estimated:
            output.usage = estimated_usage(messages, output)
        price_source = self._price(output, call, outcome)
        if fault:
            status.last_failure = fault
        else:
            status.has_answered = True
        self._report(outcome.state, output.usage or ModelUsage(), estimated=estimated, fault=fault)
        # An agent that has filled its window deals with that itself.
        if fault and not (outcome.rejected and has_own_turn(messages)):
            failure = CallFailedError(fault) if outcome.rejected else PassingError(fault)
            if not (output.usage and output.usage.total_tokens):
                raise failure
            self._billed_failure, usage = failure, output.usage
            output = ModelOutput.from_content(output.model, output.completion, "unknown", fault)
            output.usage = usage
        if outcome.rejected:
            output.error = redactor.value(output.error)
            output.completion = output.message.content = redactor.value(output.completion)
        reply = Reply.of(output, call, outcome._replace(fault=fault), status.provider, self._config)
        endpoint = endpoint_of(self.model.api, status.name)
        reply._replace(estimated=estimated, endpoint=endpoint, price_source=price_source).note()
        return output

    def _price(
        self, output: ModelOutput, call: ModelCall | None, outcome: CallOutcome
    ) -> str | None:
        """Complete the output's usage and cost. Returns where the price comes from."""
        if output.usage is None:
            return None
        output.usage = usage = with_hidden_tokens(output.usage)
        served = None if outcome.rejected else output.model or None
        usage.total_cost, source = call_cost(
            self.model, self.status.name, served, usage, call, self.watch.prices
        )
        return source

    def _report(
        self, state: CallState, usage: ModelUsage, *, fault: str | None, estimated: bool = False
    ) -> None:
        status = self.status
        call = Call(
            model=status.name,
            label=status.label,
            role=self.model.role,
            state=state,
            usage=usage,
            cost=usage.total_cost if usage.total_tokens else usage.total_cost or 0.0,
            estimated=estimated,
            fault=fault,
            set_aside=status.set_aside,
        )
        self.watch.on_call(call)


def _pending_call() -> ModelCall | None:
    """The request and response that Inspect is about to log, where the provider gave none."""
    wanted = active_model_event_id()
    events = (e for e in reversed(transcript().events) if isinstance(e, ModelEvent))
    return next((event.call for event in events if event.uuid == wanted), None)
