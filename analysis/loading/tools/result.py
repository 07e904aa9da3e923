"""One scored reply from another tool, as each format's reader gives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True, kw_only=True)
class Result:
    model: str | None
    task: str
    id: str  # the tool's own, which is often only a position
    content: str  # a hash of what was asked, apart from the prompt around it
    condition: str | None = None
    scores: Mapping[str, object] = field(default_factory=dict)  # empty if the call failed
    overall: str | None = None  # the score that needs no choosing
    lower_is_better: frozenset[str] = frozenset()
    settings: str = ""  # whatever else tells this run from another
    columns: Mapping[str, object] = field(default_factory=dict)  # of the trial table
    by_score: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # the same


class Results(NamedTuple):
    rows: list[Result]
    unfinished: bool = False
