"""The one shape that every question takes, whatever its source."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from wordtrial.messages import Turn
from wordtrial.records import Grade, content_hash
from wordtrial.scorers.answers import KINDS

LETTERS = ascii_uppercase
DEFAULT_SEED = 42


@dataclass(frozen=True, kw_only=True)
class Item:
    """A question and its key."""

    id: str
    task: str
    kind: str  # the name of a kind of answer, or "free" for a reply that is checked or graded
    question: str
    answer: str  # "B", "INVALID", "14400", "Yes", "A,C", an expression or a short text
    aliases: tuple[str, ...] = ()  # other answers that are right as well
    scored_keys: tuple[str, ...] = ()  # where they say more than `answer`, as "5 km" does than "5"
    asked_as: str = ""  # the kind whose request is sent, if the task's keys needed a stricter one
    labels: tuple[str, ...] = ()  # the task's possible answers, which the model is shown
    choices: tuple[str, ...] = ()
    context: str = ""  # a narrative that precedes the question
    turns: tuple[Turn, ...] = ()  # the item's own messages, sent before its question in every arm
    later_turns: tuple[Turn, ...] = ()  # tool calls and their results, after the question
    tools: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)  # offered in every arm
    cluster: str = ""  # shared by items that are not independent; empty: the item stands alone
    difficulty: int | None = None
    is_shuffled: bool = False  # the seed has ordered its options
    grade: Grade | None = None  # of the kind `free`, whose `answer` is a reference or empty
    criteria: tuple[str, ...] = ()  # outside the hash, since they shape no trial
    variables: Mapping[str, Any] = field(default_factory=dict, hash=False)  # its row's columns
    # The variables that hold its `question`, its `context` and its `options`.
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    inputs: tuple[str, ...] = ()  # the other variables that make up what it asks
    checks: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)  # as promptfoo has them
    threshold: float | None = None  # the weighted score that passes; None: every check has to
    required: bool = False  # if this case breaks, the gate fails in either scope
    tags: Mapping[str, str] = field(default_factory=dict, hash=False)  # groups, such as a category
    steps: tuple[str, ...] = ()  # the value of each step of its solution, where that is known
    why: str = ""  # the reason for the key; never shown to a model
    facts: Mapping[str, object] = field(default_factory=dict, compare=False)  # a generator's inputs

    @property
    def rewritable(self) -> str:
        """The text that a rewrite replaces: the narrative, or else the question."""
        return self.context or self.question

    @property
    def task_and_cluster(self) -> tuple[str, str]:
        """The cluster that it runs with. An item that has none is a cluster by itself."""
        return self.task, self.cluster or self.id

    @property
    def accepted(self) -> tuple[str, ...]:
        """The answer and its aliases."""
        return (self.answer, *self.aliases)

    @property
    def keys(self) -> tuple[str, ...]:
        """What a reply's answer is compared with. Any one of them is right."""
        return self.scored_keys or self.accepted

    @property
    def options(self) -> int:
        """How many answers there are to guess among, or 0 for an open question."""
        return len(self.choices) or (KINDS[self.kind].options if self.kind in KINDS else 0)

    @property
    def key_texts(self) -> tuple[str, ...]:
        """The texts of the right options, or else the answer itself."""
        if not self.choices:
            return (self.answer,)
        return tuple(self.choices[LETTERS.index(letter)] for letter in self.answer.split(","))

    @cached_property
    def hash(self) -> str:
        """Stored trials and rewrites name an item by this, so an unused field must not alter it."""
        extras: list[object] = [self.aliases, self.turns] if self.aliases or self.turns else []
        inputs = {name: self.variables.get(name) for name in self.inputs}
        extras += filter(None, [inputs, self.later_turns, self.tools])
        return content_hash(self.context, self.question, self.choices, self.answer, *extras)
