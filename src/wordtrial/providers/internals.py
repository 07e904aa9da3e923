"""Every reach into Inspect's internals. tests/providers/test_internals.py fails if one has moved.

No public route does this work: Inspect logs a provider's error, key and all, before any hook sees
it; a hook can neither reject a reply nor have it retried; and a batch's id is told to nobody.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import Any, Protocol

from inspect_ai._display.rich import display as rich_display
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelAPI,
    ModelCall,
    ModelCost,
    ModelInfo,
    ModelOutput,
    ModelUsage,
    ServedModelUsage,
)
from inspect_ai.model._model import record_and_check_model_usage
from inspect_ai.model._model_info import _get_model_info_direct
from inspect_ai.model._providers.util.batch import Batcher
from tenacity import RetryCallState, RetryError

Response = ModelOutput | tuple[ModelOutput | Exception, ModelCall]
Send = Callable[..., Awaitable[Response]]  # takes `config`

# The providers for which `batch` has any effect. The others ignore it without a word.
BATCHING_PROVIDERS = ("anthropic", "google", "grok", "openai", "together")


class Interceptor(Protocol):
    """Stands between one `Model.generate` and the provider, over all its retries."""

    rates: ModelCost | None  # of the model that last answered

    async def request(
        self, send: Send, messages: list[ChatMessage], config: GenerateConfig
    ) -> Response: ...

    def should_retry(self, error: Exception) -> bool | None:
        """None leaves it to the provider."""

    def doubts(self, output: ModelOutput) -> bool:
        """Whether an output from Inspect's cache should be asked for afresh."""

    def seconds_to_wait(self, tries: int) -> float: ...

    def given_up(self, error: BaseException) -> Exception: ...

    def batch_opened(self, batch_id: str, requests: int) -> None: ...

    def batch_collected(self, batch_id: str) -> None: ...


_current: ContextVar[Interceptor | None] = ContextVar("wordtrial_interceptor", default=None)


@cache
def intercept_calls(interceptor_for: Callable[[Model], Interceptor | None]) -> None:
    """From now on, put each call that has an interceptor through it. Others run as they did.

    It takes the class, since another package's scorer opens its grader by itself.
    """
    generate = Model.generate

    @wraps(generate)
    async def intercepted(model: Model, *args: Any, **kwargs: Any) -> ModelOutput:
        if interceptor := interceptor_for(model):
            _intercept_api(model.api)
        token = _current.set(interceptor)
        try:
            output = await generate(model, *args, **kwargs)
            if interceptor and interceptor.doubts(output):
                kwargs["cache"] = False
                return await generate(model, *args[:4], **kwargs)
            return output
        except RetryError as error:  # its own message lacks the provider's words
            if interceptor is None:
                raise
            raise interceptor.given_up(error.last_attempt.exception() or error) from None
        finally:
            _current.reset(token)

    Model.generate = intercepted  # type: ignore[method-assign, assignment]
    _intercept_batches()


def _intercept_api(api: Any) -> None:
    if vars(api).get("_is_intercepted"):
        return
    generate, should_retry, retry_wait = api.generate, api.should_retry, api.retry_wait
    served_model_usage = api.served_model_usage

    async def request(input: Any, tools: Any, tool_choice: Any, config: GenerateConfig) -> Any:
        send = partial(generate, input=input, tools=tools, tool_choice=tool_choice)
        current = _current.get()
        return await (current.request(send, input, config) if current else send(config=config))

    def retry(error: Exception) -> Any:
        current = _current.get()
        decision = current.should_retry(error) if current else None
        return should_retry(error) if decision is None else decision

    def wait() -> Any:
        if not (current := _current.get()):
            return retry_wait()

        def seconds(state: RetryCallState) -> float:
            return current.seconds_to_wait(state.attempt_number)

        return seconds

    def priced_parts(output: ModelOutput) -> Any:
        current = _current.get()
        if current and current.rates and output.usage:
            return [ServedModelUsage(output.model, output.usage, current.rates)]
        return served_model_usage(output)

    api.generate, api.should_retry, api.retry_wait = request, retry, wait
    api.served_model_usage = priced_parts
    api._is_intercepted = True


def _intercept_batches() -> None:
    """A batcher's worker runs in the context of the call that started it."""
    batcher: Any = Batcher
    create, resolve = batcher._wrapped_create_batch, batcher._resolve_inflight_batch

    @wraps(create)
    async def created(self: Any, requests: list[Any]) -> Any:
        batch_id = await create(self, requests)
        if current := _current.get():
            current.batch_opened(batch_id, len(requests))
        return batch_id

    @wraps(resolve)
    async def resolved(self: Any, batch: Any, results: Any) -> None:
        await resolve(self, batch, results)
        if current := _current.get():
            current.batch_collected(batch.id)

    batcher._wrapped_create_batch, batcher._resolve_inflight_batch = created, resolved


@contextmanager
def without_result_panels() -> Iterator[None]:
    """Even with `display="none"`, Inspect lays out a panel for each task, and then drops it."""
    display: Any = rich_display
    usual, display.tasks_results = display.tasks_results, lambda tasks: ""
    try:
        yield
    finally:
        display.tasks_results = usual


def count_usage(model: Model, usage: ModelUsage) -> None:
    """Add a failed call's tokens to the sample's and the log's, which hold only replies'."""
    record_and_check_model_usage(model, usage, role=model.role)


def known_model(name: str) -> ModelInfo | None:
    """What Inspect knows of a model. `get_model_info` would open it, and load its weights."""
    return _get_model_info_direct(name)


def endpoint(api: ModelAPI) -> str | None:
    """The URL that the provider's client resolved, from an argument or the environment."""
    return api._client_endpoint() or api.base_url


async def cancel_batch(provider: str, api: Any, batch_id: str) -> None:
    """Through the provider's own client. Raises where that fails, or there is no way to."""
    match provider:
        case "openai" | "together":
            await api.client.batches.cancel(batch_id)
        case "anthropic":
            await api.client.messages.batches.cancel(batch_id)
        case "google":
            async with api.model_client().aio as client:
                await client.batches.cancel(name=batch_id)
        case _:
            raise NotImplementedError(f"wordtrial cannot cancel a batch at {provider}")
