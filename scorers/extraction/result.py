"""The result of an extraction, and the two things found on the way to it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from wordtrial.records import AnswerBasis


@dataclass(frozen=True)
class Extraction:
    """What a reply answers, the rule that read it (or why none did), and where it stands."""

    answer: str | None
    rule: str
    span: tuple[int, int] | None = None
    basis: AnswerBasis | None = None


class Rank(IntEnum):
    """How firmly a reply commits to something it names."""

    REJECTED = 0  # "not B"
    PASSING = 1  # an entry in a list, a question, an echo of the prompt
    MENTIONED = 2
    IMPLIED = 3  # "the evidence points to B"
    CONCLUDED = 4  # "therefore B"
    STATED = 5  # "B fits best"
    DECLARED = 6  # "ANSWER: B"


class Mention(NamedTuple):
    """A stretch of a reply that names possible answers. Several make a hedge or a list."""

    start: int
    end: int
    answers: tuple[str, ...]
    labelled: bool = False  # written as an answer is: "(B)", "option B", "VALID"


class Candidate(NamedTuple):
    """A possible reading. One without an answer is a refusal or a hedge, and can win too."""

    rank: Rank
    start: int
    end: int
    answer: str | None
    rule: str
