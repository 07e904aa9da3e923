"""The first screen in words: what was studied, each arm's verdict, and what was planned."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wordtrial.analysis.default.planned import contrast_status
from wordtrial.analysis.design import DEFAULT_MARGIN_PP, Design
from wordtrial.analysis.layout.cells import decimal, interval, p_value, points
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
    return Verdict(
        subject, row.verdict, _claim(row), _evidence(row) + _rejections(row, design), status
    )


def _claim(row: Any) -> str:
    if row.verdict == "no effect":
        return f"has no effect beyond ±{row.margin_pp:g} points"
    if row.verdict == "inconclusive":
        return "is inconclusive"
    return f"{row.verdict}, by {decimal(abs(row.effect_pp), 1)} points"


def _evidence(row: Any) -> str:
    if pd.isna(row.effect_pp):
        return f"No model answered the same item in this arm and in {row.reference}."
    accuracy = f"{row.accuracy_pct:.1f}% correct against {row.reference_pct:.1f}%"
    if pd.isna(row.p):
        return f"{accuracy}, on too few items for an interval."
    p = p_value(row.p_adjusted)
    evidence = (
        f"{accuracy}: {points(row.effect_pp)} points (95% interval "
        f"{interval(row.low_pp, row.high_pp)}, adjusted p {'< 0.001' if '<' in p else '= ' + p})."
    )
    if pd.notna(row.items_needed):
        evidence += f" A new study of about {row.items_needed:,.0f} items would settle it."
    return evidence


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
