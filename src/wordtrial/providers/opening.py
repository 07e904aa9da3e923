"""Opening a study's models."""

from typing import Any, Protocol

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import GenerateConfig, ModelInfo, get_model, get_model_info, set_model_info

from wordtrial.errors import InputError
from wordtrial.providers import internals
from wordtrial.providers.dtype import with_fast_dtype
from wordtrial.providers.guard import guard_calls
from wordtrial.providers.prices import announce_price
from wordtrial.providers.redaction import Redactor
from wordtrial.providers.status import ModelStatus, opened
from wordtrial.providers.watch import current_watch


class Entry(Protocol):
    """A model as a study names it."""

    @property
    def model(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def base_url(self) -> str | None: ...
    @property
    def args(self) -> dict[str, Any]: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def reply_settings(self) -> dict[str, Any]: ...
    @property
    def is_local(self) -> bool: ...
    @property
    def hash(self) -> str: ...


class WatchedModel:
    """An open model, all of whose calls are guarded."""

    def __init__(self, entry: Entry) -> None:
        load_dotenv(find_dotenv(usecwd=True))  # as `inspect eval` does
        self.entry = entry
        self.redactor = Redactor(entry.args, entry.settings)
        self._status = ModelStatus(entry.model, entry.label, self.redactor)
        try:
            self.model = get_model(
                entry.model,
                config=GenerateConfig(**entry.reply_settings),
                base_url=entry.base_url,
                memoize=False,
                **(with_fast_dtype(entry.args) if self._status.provider == "hf" else entry.args),
            )
        except Exception as error:  # each provider has its own errors for a missing key or package
            raise InputError(f"Cannot use {entry.model}: {self.describe(error)}") from None
        if entry.is_local and get_model_info(self.model) is None:
            # Or else Inspect loads the weights a second time, to look the name up.
            set_model_info(str(self.model), ModelInfo())
        opened[self.model.api] = self._status
        guard_calls()
        if watch := current_watch.get():
            announce_price(entry.model, watch.prices)

    @property
    def set_aside(self) -> str | None:
        """Why no further call can succeed, as with a bad key, a retired name or no credit."""
        return self._status.set_aside

    @property
    def last_failure(self) -> str | None:
        return self._status.last_failure

    @property
    def endpoint(self) -> str:
        """Equal for models that are reached through the same server."""
        return (internals.endpoint(self.model.api) or self._status.provider).rstrip("/")

    def describe(self, error: BaseException) -> str:
        """An error as one plain line, without keys."""
        return self.redactor.line(error)

    async def aclose(self) -> None:
        """Close its sockets, which is possible only while their event loop runs."""
        if not self.entry.is_local:
            await self.model.api.aclose()


class OpenModels:
    """Opens models for one process, and keeps the last local one so that it loads only once."""

    def __init__(self) -> None:
        self._local: WatchedModel | None = None

    def open(self, entry: Entry) -> WatchedModel:
        if not entry.is_local:
            # A client's connections belong to one event loop, and each job has its own.
            return WatchedModel(entry)
        if self._local is None or self._local.entry.hash != entry.hash:
            self._local = None  # free its memory first
            self._local = WatchedModel(entry)
        self._local._status.label = entry.label
        return self._local


def default_connections(entry: Entry) -> int:
    """The provider's own limit on calls at once. Also checks its key and package."""
    if entry.is_local:  # asking would load the weights
        return int(entry.args.get("batch_size", 32))
    return WatchedModel(entry).model.api.max_connections()
