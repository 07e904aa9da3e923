"""Whether a change may go in: is every arm in question shown to be no worse?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.effects import effects, named_effects
from wordtrial.analysis.effects.sentence import MOST_NAMED, broken_cases, where
from wordtrial.analysis.findings import examined
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.screening import is_screen
from wordtrial.errors import InputError
from wordtrial.findings import Finding
from wordtrial.phrasing import counted, some
from wordtrial.records import POOL_MARK
from wordtrial.store.workflow import INPUT_CHANGED, LAST_RUN_INCOMPLETE

# With these, the stored result is not about the present change, so it does not fail it either.
OUTDATED = (INPUT_CHANGED, LAST_RUN_INCOMPLETE)


class Outcome(IntEnum):
    """The values are the exit codes of `wordtrial gate`, where 2 is bad input."""

    NO_WORSE = 0
    WORSE = 1
    NOT_SHOWN = 3


@dataclass(frozen=True)
class Decision:
    """The gate's outcome, and a sentence that gives the reason."""

    outcome: Outcome
    reason: str

    @property
    def passed(self) -> bool:
        """Whether every arm in question is shown to be no worse."""
        return self.outcome == Outcome.NO_WORSE


def decide(
    trials: pd.DataFrame,
    design: Design,
    accept: Iterable[str] = (),
    *,
    headline: pd.DataFrame | None = None,
) -> Decision:
    """Judge the planned contrasts, or else every arm against the baseline.

    `accept` has the codes of findings to waive, beside those that the design has. `headline` is
    the table of effects, if the caller has computed it for this design.
    """
    if is_screen(design):
        return Decision(Outcome.NOT_SHOWN, "Not shown: this is a screen. Gate its confirmation.")
    trials = main_stage(trials)
    design, pairs = examined(trials, design.accepting(accept)), _planned_pairs(design)
    against = design.withholding("no_worse", design.findings)
    if outdated := [one for one in against if one.code in OUTDATED]:
        return not_shown(outdated)
    try:
        table = named_effects(trials, design, pairs) if pairs else headline
        table = effects(trials, design) if table is None else table
    except UnsupportedError as error:
        if gaps := _gaps(design):
            return Decision(Outcome.NOT_SHOWN, f"Not shown: {'; '.join(gaps)}.")
        raise InputError(f"There is nothing to judge: {error}.") from error
    return _decision_on(table, design)


def not_shown(findings: Iterable[Finding]) -> Decision:
    """The decision where these findings leave nothing to judge."""
    reasons = (f"{one.message} {one.advice} ({one.code})" for one in findings)
    return Decision(Outcome.NOT_SHOWN, f"Not shown: {' '.join(reasons)}")


def _planned_pairs(design: Design) -> list[tuple[str, str]]:
    """The study's primary contrasts, which the gate judges in place of every arm."""
    study = design.study
    if not study or study.current.baseline != design.baseline:
        return []
    # A plan may name a pair in either order, but it is never the baseline that is on trial.
    pairs = ((b, a) if a == design.baseline else (a, b) for a, b in study.current.primary)
    return list(dict.fromkeys(pairs))


def _decision_on(table: pd.DataFrame, design: Design) -> Decision:
    """The decision on these rows of effects, for a design that has been `examined`."""
    rows: list[Any] = list(table.itertuples())
    open_rows = [row for row in rows if not row.no_worse]
    within = f"within {design.margin_pp:g} points {where(rows[0])}"
    if worse := [row for row in open_rows if _is_worse(row) or _breaks_cases(row)]:
        failed = f"Failed: {' and '.join(map(_failure, worse))}."
        return Decision(Outcome.WORSE, failed + _caveats(worse))
    gaps = _gaps(design)
    if open_rows:
        gaps.append(f"{_listed(open_rows, 'is not shown to be no worse than')}, {within}")
    if not gaps:
        passed = f"Passed: {_listed(rows, 'is no worse than')}, {within}."
        if broken := [name for row in rows for name in broken_cases(row)]:
            passed += f" Broken, but tolerated: {some(broken, MOST_NAMED)}."
        return Decision(Outcome.NO_WORSE, passed + _caveats(rows) + _accepted(design, rows))
    reason = f"Not shown: {'; '.join(gaps)}."
    if any(row.scope == "cases" and broken_cases(row) for row in open_rows):
        reason += " If the run stopped at a broken case, give --allow-broken to `compare` too."
    if codes := _codes(open_rows, "pass_withheld_by"):
        reason += f" The pass is withheld by: {', '.join(codes)}."
    return Decision(Outcome.NOT_SHOWN, reason + _accepted(design, rows))


def _is_worse(row: Any) -> bool:
    """Where broken cases are tolerated, the others alone must show the loss."""
    if row.scope == "cases" and broken_cases(row):
        return bool(row.worse_on_cases)
    return bool(row.verdict == "hurts")


def _breaks_cases(row: Any) -> bool:
    return bool(broken_cases(row) and row.fails_on_cases)


def _failure(row: Any) -> str:
    if not _breaks_cases(row):
        return f"{row.condition} is worse than {row.reference} {where(row)}"
    broken = broken_cases(row)
    return f"{row.condition} breaks {counted(len(broken), 'case')} ({some(broken, MOST_NAMED)})"


def _gaps(design: Design) -> list[str]:
    """What keeps any result from passing, including findings on an arm that has no row."""
    is_unfinished = design.interim and "interim" not in design.accepted
    findings = design.withholding("no_worse", _in_question(design))
    return [
        *(["the study is unfinished"] if is_unfinished else []),
        *(finding.message.rstrip(".") for finding in findings),
    ]


def _in_question(design: Design) -> list[Finding]:
    """The study's findings, but for those on an arm that no planned contrast names."""
    arms = {
        arm for pair in _planned_pairs(design) for side in pair for arm in side.split(POOL_MARK)
    }
    return [one for one in design.findings if not arms or one.condition in {"", *arms}]


def _listed(rows: list[Any], relation: str) -> str:
    references = {row.reference for row in rows}
    if len(rows) > MOST_NAMED and len(references) == 1:
        return f"each of {len(rows)} arms {relation} {references.pop()}"
    return " and ".join(f"{row.condition} {relation} {row.reference}" for row in rows)


def _codes(rows: list[Any], column: str) -> list[str]:
    return list(dict.fromkeys(code for row in rows for code in getattr(row, column).split()))


def _caveats(rows: list[Any]) -> str:
    """The decision may be all that is read, so it names what its verdicts rest on."""
    codes = [code for code in _codes(rows, "caveats") if code not in _codes(rows, "accepted")]
    return f" Mind the caveat{'s' * (len(codes) > 1)}: {', '.join(codes)}." if codes else ""


def _accepted(design: Design, rows: list[Any]) -> str:
    raised = {*_codes(rows, "caveats"), *(finding.code for finding in _in_question(design))}
    codes = sorted(design.accepted & raised)
    return f" Accepted on request: {', '.join(codes)}." if codes else ""
