"""The one shape that every question takes, whatever its source."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wordtrial.records import AnswerKind, content_hash

LETTERS = "ABCDEFGHIJ"


@dataclass(frozen=True, kw_only=True)
class Item:
    """A question and its key."""

    id: str
    task: str
    kind: AnswerKind
    question: str
    answer: str  # "B", "INVALID", "14400" or a short text
    choices: tuple[str, ...] = ()
    context: str = ""  # a narrative that precedes the question
    cluster: str = ""  # shared by items that are not independent; empty: the item stands alone
    difficulty: int | None = None
    why: str = ""  # the reason for the key; never shown to a model
    facts: Mapping[str, object] = field(default_factory=dict, compare=False)  # a generator's inputs

    @property
    def rewritable(self) -> str:
        """The text that a rewrite replaces: the narrative, or else the question."""
        return self.context or self.question

    @property
    def hash(self) -> str:
        return content_hash(self.context, self.question, self.choices, self.answer)
