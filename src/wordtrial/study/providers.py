"""The old driver's view of `wordtrial.providers`."""

from collections.abc import Callable
from typing import cast

from inspect_ai.model import ModelUsage

from wordtrial import providers
from wordtrial.providers import Prices, default_connections
from wordtrial.providers.watch import Watch, current_watch
from wordtrial.study.spec.models import ModelEntry

__all__ = ["OpenModels", "WatchedModel", "default_connections"]


class WatchedModel(providers.WatchedModel):
    @property
    def refusal(self) -> str | None:
        return self.set_aside

    def watch(
        self,
        on_usage: Callable[[ModelUsage], None],
        prices: Prices,
        veto: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._status.last_failure = None
        current_watch.set(Watch(lambda call: on_usage(call.usage), lambda _: veto(), prices))


class OpenModels(providers.OpenModels):
    def open(self, entry: ModelEntry) -> WatchedModel:  # type: ignore[override]
        watched = super().open(entry)
        watched.__class__ = WatchedModel
        return cast(WatchedModel, watched)
