"""What a call costs."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from inspect_ai.model import (
    ChatMessage,
    ContentReasoning,
    ModelCost,
    ModelInfo,
    ModelOutput,
    ModelUsage,
    compute_model_cost,
    set_model_info,
)
from pydantic import Field

from wordtrial.files import UserModel, read_yaml, validated
from wordtrial.providers.internals import known_model
from wordtrial.providers.served import is_same_model

CACHE_WRITE_PREMIUM = 1.25  # Anthropic's, whose prompts Inspect marks for caching by default
_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4
# These treat a name that Inspect does not know as their newest model, so listing one to give
# it a price would change the requests.
_PROVIDERS_THAT_GUESS = ("anthropic", "google", "grok", "meta")


class Price(UserModel):
    """Dollars per million tokens. Unless priced, reading the cache costs as much as other input,
    and writing it a quarter more."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    input_cache_write: float | None = Field(default=None, ge=0)
    input_cache_read: float | None = Field(default=None, ge=0)

    @property
    def rates(self) -> ModelCost:
        write, read = self.input_cache_write, self.input_cache_read
        return ModelCost(
            input=self.input,
            output=self.output,
            input_cache_write=self.input * CACHE_WRITE_PREMIUM if write is None else write,
            input_cache_read=self.input if read is None else read,
        )

    def cost(self, usage: ModelUsage, cache_ttl: str | None = None) -> float:
        return compute_model_cost(self.rates, usage, cache_ttl)


Prices = Mapping[str, Price]


def read_prices(path: Path) -> dict[str, Price]:
    """Prices by model name, from a YAML or JSON file in Inspect's model-cost format."""
    return {
        str(model): validated(Price, price, f"{path}: {model}")
        for model, price in read_yaml(path).items()
    }


def announce_price(model: str, prices: Prices) -> None:
    """Tell Inspect, which needs a price for a task that has a `cost_limit`."""
    if model not in prices:
        return
    known = known_model(model)
    if known or model.partition("/")[0] not in _PROVIDERS_THAT_GUESS:
        priced = (known or ModelInfo()).model_copy(update={"cost": prices[model].rates})
        set_model_info(model, priced)


def price_of(prices: Prices, asked: str, served: str | None) -> Price | None:
    """The price of the model that answered, if it has one, or else of the one asked for."""
    if served and not is_same_model(asked, served):
        provider = asked.partition("/")[0]
        for name, price in prices.items():
            if name.startswith(f"{provider}/") and is_same_model(name, served):
                return price
    return prices.get(asked)


def input_tokens(usage: ModelUsage) -> int:
    """Cached tokens count, or an arm would look shorter for having been cached."""
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached


def estimated_usage(messages: Sequence[ChatMessage], output: ModelOutput) -> ModelUsage:
    """A call's tokens judged by its text, for a server that reports none."""
    read = sum(_tokens(message.text) + _TOKENS_PER_MESSAGE for message in messages)
    reply = output.message
    thoughts = [part.reasoning for part in reply.content_list if isinstance(part, ContentReasoning)]
    tools = [str(call.arguments) for call in reply.tool_calls or []]
    written = sum(map(_tokens, [reply.text, *thoughts, *tools]))
    return ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
