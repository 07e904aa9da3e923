"""What every check has in common: what it is shown, what it finds, and how it is kept in time."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from wordtrial.errors import InputError
from wordtrial.scorers.process import HelperProcess

QUOTE_LENGTH = 80
MOST_HANGS = 5  # in a row, after which a check is not tried on further replies

# What a grader is asked: whether the reply meets a criterion, or agrees with a reference.
GraderQuestion = tuple[Literal["criterion", "facts"], str]


class UnsupportedCheckError(InputError):
    """A check that promptfoo can run, and we cannot."""


class CheckError(Exception):
    """A check crashed or hung. That says nothing about the reply, so the trial is missing."""


@dataclass(frozen=True, kw_only=True)
class Checked:
    """A reply, with all that a check may want to know about it and its item."""

    text: str
    tool_calls: Sequence[Mapping[str, Any]] = ()  # each has a `name` and `arguments`
    seconds: float | None = None
    cost: float | None = None
    prompt: str = ""
    key: Sequence[str] = ()  # the item's accepted answers, if it has any
    choices: Sequence[str] = ()
    variables: Mapping[str, Any] = field(default_factory=dict)
    verdicts: Mapping[GraderQuestion, float] = field(default_factory=dict)


class CheckResult(NamedTuple):
    """What one check found."""

    passed: bool
    score: float  # its share in the weighted score that a threshold is held against
    reason: str = ""  # why it failed
    parts: "Sequence[tuple[Check, CheckResult]]" = ()  # of a set, what each member found


class Check(BaseModel):
    """One test of a reply. The fields are those of a promptfoo assertion.

    A new check is a subclass that defines `holds` and `expectation`, and a line in `CHECKS`.
    """

    # promptfoo ignores keys that it does not know, such as `description`.
    model_config = ConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)
    is_code: ClassVar[bool] = False

    type: str
    weight: float = Field(default=1, ge=0, allow_inf_nan=False)
    metric: str | None = None

    @property
    def name(self) -> str:
        """What the report calls it."""
        return self.metric or self.type

    @property
    def is_negated(self) -> bool:
        """Whether the type starts with `not-`."""
        return self.type.startswith("not-")

    @property
    def runs_code(self) -> bool:
        """Whether it runs Python that the user supplied."""
        return any(check.is_code for check in self.flattened())

    @property
    def needs_grader(self) -> bool:
        """Whether a model has to judge the reply."""
        return any(check.question() for check in self.flattened())

    def flattened(self) -> "list[Check]":
        """This check, and any that it groups."""
        return [self]

    def question(self) -> GraderQuestion | None:
        """What the grader has to answer before this check can run."""
        return None

    def code_hash(self) -> str:
        """A hash of the file that the check runs, if it runs one."""
        return ""

    def holds(self, reply: Checked) -> bool:
        """Whether the reply passes, leaving `not-` aside."""
        raise NotImplementedError

    def expectation(self, reply: Checked) -> str:
        """What a reply has to do, in words that follow "should"."""
        raise NotImplementedError

    def run(self, reply: Checked) -> CheckResult:
        """Check the reply. Raises `CheckError` if that cannot be done."""
        if self.holds(reply) != self.is_negated:
            return CheckResult(True, 1.0)
        return CheckResult(False, 0.0, self.unmet(self.expectation(reply)))

    def unmet(self, expectation: str) -> str:
        """The reason for a failure."""
        return f"should {'not ' if self.is_negated else ''}{expectation}"


def quoted(value: object) -> str:
    """A value as it stands in a reason, cut short if it is long."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= QUOTE_LENGTH else text[: QUOTE_LENGTH - 1] + "…"


_WORKER = HelperProcess(Path(__file__).with_name("worker.py"))
_hangs_in_a_row: Counter[str] = Counter()


def in_worker(job: str, check: object, *arguments: object, seconds: float) -> Any:
    """Call a function of worker.py in another process, with a time limit.

    Nothing within a process can interrupt a regular expression, or code that never returns.
    `check` is the function's first argument, and the one that is the same for every reply.
    """
    name = json.dumps([job, check])
    if _hangs_in_a_row[name] >= MOST_HANGS:
        raise CheckError(f"was not run, since it had just hung on {MOST_HANGS} replies in a row")
    answer = _WORKER.ask([seconds, job, check, *arguments])
    _hangs_in_a_row[name] = _hangs_in_a_row[name] + 1 if answer is None else 0
    if answer is None:
        raise CheckError(f"did not finish within {seconds:g} seconds, or ended its process")
    if "error" in answer:
        raise CheckError(answer["error"])
    return answer["value"]
