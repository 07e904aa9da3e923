"""What a call costs. The user's file comes first, then the provider's bill, then genai-prices.

genai-prices ships its table inside the package, and nothing here fetches a newer one.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ContentReasoning,
    Model,
    ModelCall,
    ModelCost,
    ModelInfo,
    ModelOutput,
    ModelUsage,
    ServedModelUsage,
    compute_model_cost,
    get_model_info,
    set_model_info,
)
from pydantic import Field

from wordtrial.files import UserModel, read_yaml, validated
from wordtrial.providers.reply import is_same_model
from wordtrial.providers.settings import SELF_HOSTED

CACHE_WRITE_PREMIUM = 1.25  # Anthropic's, whose prompts Inspect marks for caching by default
_MILLION = 1_000_000
_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4
# These treat a name that Inspect does not know as their newest model, so listing one to give
# it a price would change the requests.
_PROVIDERS_THAT_GUESS = ("anthropic", "google", "grok", "meta")
# Who sends the bill, where genai-prices has another name for them than Inspect has.
_SELLERS = {"grok": "x-ai", "azureai": "azure", "bedrock": "aws", "vertex": "google"}


class Price(UserModel):
    """Dollars per million tokens. Unless priced, reading the cache costs as much as other input,
    and writing it a quarter more."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    input_cache_write: float | None = Field(default=None, ge=0)
    input_cache_read: float | None = Field(default=None, ge=0)

    @property
    def source(self) -> str:
        """Where the price comes from, in words."""
        return "your price file"

    @property
    def rates(self) -> ModelCost:
        """The price as Inspect takes it."""
        write, read = self.input_cache_write, self.input_cache_read
        return ModelCost(
            input=self.input,
            output=self.output,
            input_cache_write=self.input * CACHE_WRITE_PREMIUM if write is None else write,
            input_cache_read=self.input if read is None else read,
        )

    def cost(self, usage: ModelUsage, cache_ttl: str | None = None) -> float:
        """In dollars."""
        return compute_model_cost(self.rates, usage, cache_ttl)


class _ListedPrice(Price):
    """A price from genai-prices. Its fields are the rates for a short prompt."""

    listing: Any

    @property
    def source(self) -> str:
        from genai_prices import __version__

        return f"genai-prices {__version__}"

    def cost(self, usage: ModelUsage, cache_ttl: str | None = None) -> float:
        from genai_prices import Usage

        if cache_ttl == "1h":  # Inspect knows what this dearer cache costs
            return super().cost(usage, cache_ttl)
        counted = Usage(
            input_tokens=input_tokens(usage),
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.input_tokens_cache_read or 0,
            cache_write_tokens=usage.input_tokens_cache_write or 0,
        )
        return float(self.listing.calc_price(counted)["total_price"])  # long prompts may cost more


Prices = Mapping[str, Price]
"""The user's own prices, by model name. Look one up with `price_of`."""


def read_prices(path: Path) -> dict[str, Price]:
    """Prices by model name, from a YAML or JSON file in Inspect's model-cost format."""
    return {
        str(model): validated(Price, price, f"{path}: {model}")
        for model, price in read_yaml(path).items()
    }


def price_of(prices: Prices, model: str, served: str | None = None) -> Price | None:
    """The user's price for a model, or else the listed one. `served` is who answered for it."""
    if not served or is_same_model(model, served):
        return prices.get(model) or _listed_price(model)
    provider = model.partition("/")[0]
    own = (
        p for n, p in prices.items() if n.startswith(f"{provider}/") and is_same_model(n, served)
    )
    return (
        next(own, None)
        or prices.get(model)
        or _listed_price(f"{provider}/{served}")
        or _listed_price(model)
    )


@cache
def _listed_price(model: str) -> Price | None:
    provider, _, name = model.partition("/")
    service, _, rest = name.partition("/")
    # As in openai-api/deepseek/NAME and anthropic/bedrock/NAME.
    if rest and (provider == "openai-api" or service in ("azure", "bedrock", "vertex")):
        provider, name = service, rest
    if provider in SELF_HOSTED:
        return None
    from genai_prices import Usage, calc_price

    try:
        listing = calc_price(
            Usage(), name, provider_id=_SELLERS.get(provider, provider)
        ).model_price
    except LookupError:
        return None

    def rate(kind: str) -> float | None:
        listed = getattr(listing, f"{kind}_mtok")
        return None if listed is None else float(getattr(listed, "base", listed))

    return _ListedPrice(
        input=rate("input") or 0.0,
        output=rate("output") or 0.0,
        input_cache_read=rate("cache_read"),
        input_cache_write=rate("cache_write"),
        listing=listing,
    )


def call_cost(
    model: Model,
    name: str,
    served: str | None,
    usage: ModelUsage,
    call: ModelCall | None,
    prices: Prices | None,
) -> tuple[float | None, str | None]:
    """What a call to the model `name` cost, and where that figure comes from."""
    cache_ttl = model.api.cache_write_ttl()
    if prices is None and (info := get_model_info(model)) and info.cost:
        return compute_model_cost(info.cost, usage, cache_ttl), "Inspect's model costs"
    price = price_of(prices or {}, name, served)
    is_users = price is not None and not isinstance(price, _ListedPrice)
    if name.startswith("openrouter/") and not is_users and (billed := _billed(call)) is not None:
        return billed, "OpenRouter's own figure"
    return (price.cost(usage, cache_ttl), price.source) if price else (None, None)


def _billed(call: ModelCall | None) -> float | None:
    usage: Any = call and call.response and call.response.get("usage")
    if not (isinstance(usage, dict) and isinstance(usage.get("cost"), int | float)):
        return None
    # With the user's own key at the host, `cost` is only OpenRouter's fee.
    details = (usage.get("cost_details") or {}) if usage.get("is_byok") else {}
    return float(usage["cost"] + (details.get("upstream_inference_cost") or 0))


def as_served_usage(model: str, cost: float) -> ServedModelUsage:
    """A known cost in the only form that Inspect logs: a count of tokens, and their rates."""
    rates = ModelCost(input=0, output=cost, input_cache_write=0, input_cache_read=0)
    return ServedModelUsage(model, ModelUsage(output_tokens=_MILLION), rates)


def announce_price(model: Model, name: str, prices: Prices) -> None:
    """Tell Inspect, which needs a price for a task that has a `cost_limit`."""
    if not (price := price_of(prices, name)):
        return
    known = get_model_info(model)
    if known or name.partition("/")[0] not in _PROVIDERS_THAT_GUESS:
        set_model_info(name, (known or ModelInfo()).model_copy(update={"cost": price.rates}))


def with_hidden_tokens(usage: ModelUsage) -> ModelUsage:
    """Some servers count reasoning only in the total. It is billed as output."""
    hidden = max(0, usage.total_tokens - input_tokens(usage) - usage.output_tokens)
    output = usage.output_tokens + hidden
    counts = {"output_tokens": output, "total_tokens": input_tokens(usage) + output}
    return usage.model_copy(
        update=counts | {"reasoning_tokens": usage.reasoning_tokens or hidden or None}
    )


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
