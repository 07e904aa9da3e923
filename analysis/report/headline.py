"""The first screen in words: what was studied, each arm's verdict, and what was planned."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wordtrial.analysis.default.planned import contrast_status
from wordtrial.analysis.default.sentence import statement
from wordtrial.analysis.design import DEFAULT_MARGIN_PP, Design
from wordtrial.analysis.loading.notes import counted


@dataclass(frozen=True)
class Verdict:
    subject: str
    kind: str  # as in the table of effects
    claim: str  # completes a sentence that starts with the subject
    evidence: str
    status: str  # planned, exploratory or changed afterwards; empty without a recorded plan


def scope(trials: pd.DataFrame) -> str:
    sizes = {
        "trial": len(trials),
        "item": trials.groupby(["task", "item"]).ngroups,
        "task": trials["task"].nunique(),
        "model": trials["model"].nunique(),
        "arm": trials["condition"].nunique(),
    }
    return " · ".join(counted(size, noun) for noun, size in sizes.items())


def verdicts(effects: pd.DataFrame, planned: pd.DataFrame | None, design: Design) -> list[Verdict]:
    """One for each arm, then the study's primary contrasts that say something else."""
    rows: list[Any] = list(effects.itertuples())
    said = {(row.condition, row.reference, row.verdict) for row in rows}
    primary: list[Any] = [] if planned is None else list(planned.itertuples())
    return [_verdict(row.condition, row, design) for row in rows] + [
        _verdict(f"As a primary contrast, {row.condition} against {row.reference}", row, design)
        for row in primary
        if (row.condition, row.reference, row.verdict) not in said
    ]


def untested(trials: pd.DataFrame, design: Design) -> list[str]:
    """A sentence for each arm of the study that has no trial, and so no row in any table."""
    cells = design.study.current.cells if design.study else []
    missing = {cell.condition for cell in cells if cell.stage == "main"} - set(
        trials["condition"].unique()
    )
    expected = {cell.condition for cell in cells if cell.trials}
    return [
        f"{arm} was not tested: "
        + ("none of its trials has finished." if arm in expected else "no rewrite was accepted.")
        for arm in sorted(missing)
    ]


def _verdict(subject: str, row: Any, design: Design) -> Verdict:
    status = contrast_status(design, row.condition, row.reference) if design.study else ""
    claim, caveats, evidence, scope = statement(row)
    evidence = " ".join([*caveats, evidence + _rejections(row, design), scope])
    return Verdict(subject, row.verdict, claim, evidence, status)


def _rejections(row: Any, design: Design) -> str:
    records = [one for arm in (row.condition, row.reference) for one in design.arm(arm).records]
    rejected = {(one.task, item) for one in records if one.stage == "main" for item in one.rejected}
    return f" The rewrite of {counted(len(rejected), 'item')} was rejected." if rejected else ""


def plan_summary(design: Design) -> str:
    if not design.study:
        return "No plan was recorded for these trials, so no result counts as planned in advance."
    recorded = f"The plan was recorded on {design.study.first.recorded[:10]}, at the first run."
    if design.study.extended_after_report:
        return f"{recorded} The study grew after its first report, so every result is exploratory."
    if not design.study.first.primary:
        recorded += " It named no primary contrast, so no result counts as planned."
    return recorded if plan_changes(design) else f"{recorded} It has not changed since."


def plan_changes(design: Design) -> list[str]:
    """Each departure from the first plan, in the study file or in this report's options."""
    if not design.study:
        return []
    plan, changes = design.study.current, list(design.study.changes)
    if design.baseline != plan.baseline:
        changes.append(f"This report's baseline is {design.baseline}, not {plan.baseline}.")
    margin_pp = plan.margin_pp or DEFAULT_MARGIN_PP
    if design.margin_pp != margin_pp:
        changes.append(f"This report's margin is {design.margin_pp:g} points, not {margin_pp:g}.")
    return changes
