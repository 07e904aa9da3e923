"""Prices, what has been spent, and the cap on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.model import ModelUsage
from pydantic import Field

from wordtrial.files import UserModel, read_yaml, validated

_MILLION = 1_000_000


class Price(UserModel):
    """Dollars per million tokens. Cached input costs as much as other input unless priced."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    input_cache_write: float | None = Field(default=None, ge=0)
    input_cache_read: float | None = Field(default=None, ge=0)

    @property
    def rates(self) -> dict[str, float]:
        """All four prices, by the names that Inspect gives them."""
        return {name: self.input if rate is None else rate for name, rate in self}

    def cost(self, usage: ModelUsage) -> float:
        tokens = {
            "input": usage.input_tokens,
            "output": usage.output_tokens,
            "input_cache_write": usage.input_tokens_cache_write or 0,
            "input_cache_read": usage.input_tokens_cache_read or 0,
        }
        return sum(tokens[name] * rate for name, rate in self.rates.items()) / _MILLION


Prices = Mapping[str, Price]


def read_prices(path: Path) -> dict[str, Price]:
    """Prices by model name, from a YAML or JSON file in Inspect's model-cost format."""
    return {
        str(model): validated(Price, price, f"{path}: {model}")
        for model, price in read_yaml(path).items()
    }


@dataclass(frozen=True)
class Spend:
    """Tokens used, and the cost of those that have a price."""

    tokens: int = 0
    cost: float = 0.0

    @classmethod
    def of(cls, model: str, usage: ModelUsage, prices: Prices) -> "Spend":
        cost = prices[model].cost(usage) if model in prices else usage.total_cost
        return cls(usage.total_tokens, cost or 0.0)

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens" + (f", ${self.cost:,.2f}" if self.cost else "")


@dataclass(frozen=True)
class Cap:
    """A limit on all that a study's folder has spent, over every run."""

    tokens: int | None = None
    cost: float | None = None

    def __bool__(self) -> bool:
        return self.tokens is not None or self.cost is not None

    def reached_by(self, spend: Spend) -> str | None:
        """In words, the limit that `spend` has reached."""
        if self.tokens is not None and spend.tokens >= self.tokens:
            return f"The cap of {self.tokens:,} tokens was reached"
        if self.cost is not None and spend.cost >= self.cost:
            return f"The cap of ${self.cost:g} was reached"
        return None
