"""Prices, what has been spent, and the cap on it."""

from dataclasses import dataclass

from inspect_ai.model import ModelUsage

from wordtrial.providers import Price, Prices, read_prices

__all__ = ["Cap", "Price", "Prices", "Spend", "read_prices"]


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
