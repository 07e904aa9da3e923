"""Ranges of calls and tokens: how long replies will be, and how retries add them up."""

from dataclasses import dataclass
from math import ceil, floor
from typing import TYPE_CHECKING, NamedTuple

from wordtrial.providers import Price

if TYPE_CHECKING:
    import pandas as pd

CHARACTERS_PER_TOKEN = (5.5, 3.0)  # English under common tokenizers, sparest first
MESSAGE_TOKENS = 5  # a chat template's, around each message
FEEDBACK_TOKENS = 70
SHORT_REPLY_TOKENS = 50
MIN_PILOT_TRIALS = 5
LIKE_PILOT = 1.25  # the factor around a pilot's mean, for the same model, task and condition
UNLIKE_PILOT = 2.0  # and for another


@dataclass(frozen=True)
class Range:
    """An amount that is known only to lie between two bounds."""

    low: float = 0
    high: float = 0

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, other: "Range | float") -> "Range":
        other = other if isinstance(other, Range) else exactly(other)
        return Range(self.low * other.low, self.high * other.high)

    def at_most(self, limit: float) -> "Range":
        """The range with both bounds capped."""
        return Range(min(self.low, limit), min(self.high, limit))

    def rounded(self) -> tuple[int, int]:
        """The bounds as whole numbers, rounded outwards."""
        return floor(round(self.low, 6)), ceil(round(self.high, 6))


def exactly(value: float) -> Range:
    """The range of an amount that is known."""
    return Range(value, value)


def text_tokens(characters: float, messages: int = 0) -> Range:
    """How many tokens a text of this length takes, in so many chat messages."""
    low, high = (characters / rate + messages * MESSAGE_TOKENS for rate in CHARACTERS_PER_TOKEN)
    return Range(low, high)


class Load(NamedTuple):
    """Some calls, and their tokens."""

    calls: Range = Range()
    input_tokens: Range = Range()
    output_tokens: Range = Range()

    def plus(self, other: "Load") -> "Load":
        """Both loads together."""
        return Load(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def cost(self, price: Price) -> Range:
        """In dollars."""
        return (self.input_tokens * price.input + self.output_tokens * price.output) * 1e-6


def conversations(count: Range, prompt: Range, reply: Range, retries: Range, cap: int = 0) -> Load:
    """The load of `count` conversations with a mean of `retries`, each of at most `cap`.

    The k-th retry resends k replies with their feedback. For a given mean that is least when all
    conversations retry once at most, and most when a few go all the way to the cap.
    """
    calls = exactly(1) + retries
    resent = Range(retries.low, retries.high * (cap + 1) / 2)
    sent = calls * prompt + resent * (reply + exactly(FEEDBACK_TOKENS))
    return Load(count * calls, count * sent, count * calls * reply)


@dataclass(frozen=True)
class PilotReplies:
    """Expectations from a pilot's trials. Without one, the range runs up to the caps."""

    pilot: "pd.DataFrame | None" = None

    def tokens(self, model: str, tasks: set[str], condition: str, max_tokens: int) -> Range:
        """The length of a reply, from the pilot's most similar trials."""
        candidates = [
            (self._mean("output_tokens", model, tasks, condition), LIKE_PILOT),
            (self._mean("output_tokens", model, tasks), UNLIKE_PILOT),
            (self._mean("output_tokens", model), UNLIKE_PILOT),
            (self._mean("output_tokens"), UNLIKE_PILOT),
        ]
        for mean, factor in candidates:
            if mean is not None:
                return Range(mean / factor, mean * factor).at_most(max_tokens)
        return Range(SHORT_REPLY_TOKENS, max_tokens).at_most(max_tokens)

    def retries(self, model: str, condition: str, cap: int) -> Range:
        """The mean number of retries in a trial."""
        violations = self._mean("violations", model, None, condition)
        mean = self._mean("retries", model, None, condition)
        if cap == 0:
            return exactly(0)
        if mean is None or (violations and not mean):  # a pilot with retries off shows no rate
            return Range(0, cap)
        return Range(mean / LIKE_PILOT, mean * LIKE_PILOT).at_most(cap)

    def _mean(
        self,
        measure: str,
        model: str | None = None,
        tasks: set[str] | None = None,
        condition: str | None = None,
    ) -> float | None:
        if self.pilot is None or measure not in self.pilot:
            return None
        chosen = self.pilot[measure].notna()
        if model:
            chosen &= self.pilot["model"] == model
        if tasks:
            chosen &= self.pilot["task"].isin(tasks)
        if condition:
            chosen &= self.pilot["condition"] == condition
        return (
            float(self.pilot[measure][chosen].mean()) if chosen.sum() >= MIN_PILOT_TRIALS else None
        )
