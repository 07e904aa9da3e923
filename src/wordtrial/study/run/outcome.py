"""How a run ended, and what it left to do."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten

from inspect_ai.event import ModelEvent
from inspect_ai.log import read_eval_log_sample

from wordtrial.store.stored import CellKey, StoredLog, TrialKey
from wordtrial.study.run.evaluation import FAILURES_IN_A_ROW
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.cells import Cell

_MOST_GROUPS_LISTED = 12
_MOST_ERRORS_LISTED = 3
_LONGEST_ERROR = 300
_MOST_ERRORS_READ = 12


@dataclass(frozen=True, kw_only=True)
class Outcome:
    finished: int
    problems: list[str]  # lines that say what is missing and why; none if the study is complete


def outcome_of(
    cells: Sequence[Cell],
    stored: Mapping[CellKey, StoredLog],
    tally: Tally,
    not_begun: Sequence[str] = (),
) -> Outcome:
    """`not_begun` says, in words, which stages the run did not reach."""
    gaps = {cell.key: len(cell.missing(stored)) for cell in cells}
    missing, total = sum(gaps.values()), sum(len(cell.trials) for cell in cells)
    problems = []
    if missing:
        problems.append(f"{missing:,} of {total:,} trials are missing:")
        problems += _gap_lines(cells, gaps)
        if not tally.stopped_by:
            problems += _error_lines([stored[cell.key] for cell in cells if cell.key in stored])
    problems += not_begun
    problems += [
        f"Gave up on {model} after {FAILURES_IN_A_ROW} trials in a row had failed."
        for model in sorted(tally.given_up)
        if missing
    ]
    if tally.stopped_by:
        problems.append(tally.stopped_by)
    elif problems and tally.stop_reason:
        problems.append(f"{tally.stop_reason}. Raise it to go on.")
    return Outcome(finished=total - missing, problems=problems)


def _gap_lines(cells: Sequence[Cell], gaps: Mapping[CellKey, int]) -> list[str]:
    groups: dict[str, Counter[str]] = {}
    for cell in cells:
        if gaps[cell.key]:
            arms = groups.setdefault(f"{cell.model.label}, {cell.task.name}", Counter())
            arms[cell.arm.name] += gaps[cell.key]
    lines = [
        f"  {group}: " + ", ".join(f"{arm} {count:,}" for arm, count in arms.items())
        for group, arms in groups.items()
    ]
    if len(lines) > _MOST_GROUPS_LISTED + 1:
        rest = len(lines) - _MOST_GROUPS_LISTED
        return [*lines[:_MOST_GROUPS_LISTED], f"  and {rest} more pairs of model and task"]
    return lines


def _error_lines(logs: Sequence[StoredLog]) -> list[str]:
    failures = [(log, trial) for log in logs for trial in log.failed]
    if not failures:
        return []
    spread = failures[:: math.ceil(len(failures) / _MOST_ERRORS_READ)]
    causes = Counter(_cause(log, trial) for log, trial in spread)
    commonest = [f"  {cause}" for cause, _ in causes.most_common(_MOST_ERRORS_LISTED)]
    return [f"{len(failures):,} failed, with errors such as:", *commonest]


def _cause(log: StoredLog, trial: TrialKey) -> str:
    """The provider's own words, where the trial's error says only that its retries ran out."""
    events = read_eval_log_sample(log.location.url, *trial).events
    calls = [event for event in events if isinstance(event, ModelEvent)]
    cause = (calls[-1].error if calls else None) or log.failed[trial]
    return shorten(cause, _LONGEST_ERROR, placeholder=" ...")
