"""The guard on every request: its state is sorted, its usage reported, its errors redacted."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelCall,
    ModelCost,
    ModelOutput,
    ModelUsage,
    RetryDecision,
)
from inspect_ai.util import LimitExceededError, store
from upath import UPath

from wordtrial.providers import batch_files, internals
from wordtrial.providers.faults import (
    PARSING_ERRORS,
    CallFailedError,
    CallNotMadeError,
    Fault,
    PassingError,
    sort_error,
)
from wordtrial.providers.outcome import IN_PROCESS, Outcome, has_own_turn, sort_output
from wordtrial.providers.prices import (
    Prices,
    announce_price,
    estimated_usage,
    input_tokens,
    price_of,
)
from wordtrial.providers.reply import Reply, is_sorted
from wordtrial.providers.settings import sendable_temperature
from wordtrial.providers.status import opened, status_of
from wordtrial.providers.watch import Call, Watch, current_watch
from wordtrial.records import RULES_KEY, CallState

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0
DEFAULT_RETRIES = 5  # where no limit is set, Inspect would try a failing call for ever


def guard_calls() -> None:
    """Guard the calls of wordtrial's trials, of the models it opened, and all under a watch."""
    internals.intercept_calls(_guard_for)


@contextmanager
def watching(
    on_call: Callable[[Call], None],
    *,
    veto: Callable[[str], str | None] = lambda label: None,
    prices: Prices | None = None,
    batch_folder: UPath | None = None,
) -> Iterator[None]:
    """Guard every call made within, whoever opened its model.

    Args:
        on_call: Told of each request as it ends, in the context of the sample that made it.
        veto: Asked before each request, with the model's label. A reason holds it back.
        prices: By model name.
        batch_folder: Where to note each submitted batch, until it is collected.
    """
    guard_calls()
    for status in list(opened.values()):
        announce_price(status.name, prices or {})
    token = current_watch.set(Watch(on_call, veto, prices or {}, batch_folder))
    try:
        yield
    finally:
        current_watch.reset(token)


def _guard_for(model: Model) -> "_Guard | None":
    watch = current_watch.get()
    if watch or model.api in opened or RULES_KEY in store():
        return _Guard(model, watch or Watch())
    return None


class _Guard:
    """One call, over all its tries."""

    def __init__(self, model: Model, watch: Watch) -> None:
        self.model, self.watch, self.status = model, watch, status_of(model)
        self.rates: ModelCost | None = None
        self.failures = 0
        self.has_retry_limit = False

    async def request(
        self, send: internals.Send, messages: list[ChatMessage], config: GenerateConfig
    ) -> internals.Response:
        status = self.status
        if reason := status.set_aside or self.watch.veto(status.label):
            status.last_failure = f"{reason.rstrip('.')}."
            raise CallNotMadeError(reason)
        self.has_retry_limit = config.max_retries is not None or config.timeout is not None
        if config.temperature == 0:
            temperature = sendable_temperature(status.provider, 0.0)
            config = config.model_copy(update={"temperature": temperature})
        output: ModelOutput | Exception
        try:
            response = await send(config=config)
            output, call = response if isinstance(response, tuple) else (response, None)
        except LimitExceededError:
            raise
        except Exception as error:
            output, call = error, None
        if isinstance(output, Exception):
            output, outcome = self._sort_error(output, call)
        else:
            outcome = sort_output(output, call, status.provider, config.max_tokens)
        self._finish(output, call, outcome, messages, config)
        return (output, call) if call else output

    def _sort_error(self, error: Exception, call: ModelCall | None) -> tuple[ModelOutput, Outcome]:
        """Raises, unless the error is an outcome of this one trial."""
        status = self.status
        status.redactor.error(error)
        if call:
            call.response = status.redactor.value(call.response)
        words = status.redactor.line(error)
        if isinstance(error, PARSING_ERRORS) and status.provider not in IN_PROCESS:
            raise self._failed(self._passing(f"The response could not be read: {words}"))
        fault = sort_error(error, has_answered=status.has_answered)
        if fault is Fault.MODERATED:
            output = ModelOutput.from_content(self.model.name, words, "content_filter")
            return output, Outcome("refused", "moderation", rejected=True)
        if fault is Fault.PASSING:
            raise self._failed(self._passing(words))
        if fault is Fault.HOPELESS or self.model.api.is_auth_failure(error):
            status.set_aside = f"{status.label} refused the call: {words}"
            raise self._failed(CallFailedError(status.set_aside))
        decision = self.model.api.should_retry(error)
        if isinstance(decision, RetryDecision) and decision and decision.kind == "rate_limit":
            raise self._failed(error, words)  # as it is, so that Inspect slows down
        raise self._failed(self._passing(words) if decision else CallFailedError(words))

    def _passing(self, words: str) -> CallFailedError:
        self.failures += 1
        may_retry = self.has_retry_limit or self.failures <= DEFAULT_RETRIES
        return PassingError(words) if may_retry else CallFailedError(words)

    def _failed(self, error: Exception, words: str | None = None) -> Exception:
        self.status.last_failure = words or str(error)
        self._report("failed", ModelUsage(), fault=self.status.last_failure)
        return error

    def _finish(
        self,
        output: ModelOutput,
        call: ModelCall | None,
        outcome: Outcome,
        messages: list[ChatMessage],
        config: GenerateConfig,
    ) -> None:
        """Count a response, and note on it what was found. Raises if it is a failure."""
        status, redactor = self.status, self.status.redactor
        failed = outcome.state == "failed"
        fault = redactor.line(outcome.fault) if outcome.fault else None
        if call and (failed or call.error):
            call.response, call.error = redactor.value(call.response), True
        served = None if outcome.rejected else output.model or None
        is_billed = not (outcome.rejected or output.empty or (failed and not output.completion))
        estimated = is_billed and not (output.usage and input_tokens(output.usage))
        if estimated:
            output.usage = estimated_usage(messages, output)
        usage = self._priced(output.usage, served) if output.usage else ModelUsage()
        if fault:
            status.last_failure = fault
        else:
            status.has_answered = True
        self._report(outcome.state, usage, estimated=estimated, fault=fault)
        # An agent that has filled its window deals with that itself.
        if fault and not (outcome.rejected and has_own_turn(messages)):
            if output.usage:
                internals.count_usage(self.model, usage)
            raise CallFailedError(fault) if outcome.rejected else self._passing(fault)
        if outcome.rejected:
            output.error = redactor.value(output.error)
            output.completion = output.message.content = redactor.value(output.completion)
        reply = Reply.of(output, call, outcome._replace(fault=fault), status.provider, config)
        reply._replace(estimated=estimated).note()

    def _priced(self, usage: ModelUsage, served: str | None) -> ModelUsage:
        usage.total_tokens = max(usage.total_tokens, input_tokens(usage) + usage.output_tokens)
        if price := price_of(self.watch.prices, self.status.name, served):
            self.rates = price.rates
            usage.total_cost = price.cost(usage, self.model.api.cache_write_ttl())
        return usage

    def _report(
        self, state: CallState, usage: ModelUsage, *, fault: str | None, estimated: bool = False
    ) -> None:
        status = self.status
        is_free = not usage.total_tokens and status.name in self.watch.prices
        call = Call(
            model=status.name,
            label=status.label,
            role=self.model.role,
            state=state,
            usage=usage,
            cost=0.0 if is_free else usage.total_cost,
            estimated=estimated,
            fault=fault,
            set_aside=status.set_aside,
        )
        self.watch.on_call(call)

    def should_retry(self, error: Exception) -> bool | None:
        return isinstance(error, PassingError) if isinstance(error, CallFailedError) else None

    def doubts(self, output: ModelOutput) -> bool:
        """Without the provider's body, a failure that was cached unguarded looks like a reply."""
        if is_sorted(output) or self.status.provider in IN_PROCESS:
            return False
        return output.empty or output.stop_reason in ("unknown", "model_length")

    def seconds_to_wait(self, tries: int) -> float:
        doubled = FIRST_WAIT_SECONDS * 2.0 ** min(tries - 1, 16)
        return min(doubled, LONGEST_WAIT_SECONDS) * random.uniform(0.75, 1.25)

    def given_up(self, error: BaseException) -> Exception:
        return CallFailedError(self.status.redactor.line(error))

    def batch_opened(self, batch_id: str, requests: int) -> None:
        if self.watch.batch_folder is not None:
            batch = batch_files.OpenBatch(
                id=batch_id, model=self.status.name, label=self.status.label, requests=requests
            )
            batch_files.note(self.watch.batch_folder, batch)

    def batch_collected(self, batch_id: str) -> None:
        if self.watch.batch_folder is not None:
            batch_files.forget(self.watch.batch_folder, batch_id)
