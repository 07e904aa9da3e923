"""A study's first screen, which needs none of the report's figures or further tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import pandas as pd

from wordtrial.analysis.arms import served_models, subjects
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects.factors import factors_of
from wordtrial.analysis.findings import study_findings
from wordtrial.analysis.gate import Decision, decide
from wordtrial.analysis.layout.tables import BLANK, interval, points
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.loading.notes import ADJUSTED
from wordtrial.analysis.report.cards import ANALYSES, Card, cards, factor_cards
from wordtrial.analysis.report.cases import CASES, in_the_other_scope, opening_lines
from wordtrial.analysis.report.contents import Work
from wordtrial.analysis.report.markup import for_posting, json_text
from wordtrial.analysis.report.methods import adaptations_made, plan_changes, plan_summary, untested
from wordtrial.analysis.report.warnings import warning_table
from wordtrial.errors import InputError
from wordtrial.findings import Finding
from wordtrial.phrasing import counted

SUMMARY_FORMAT = 1
MAX_LINES = 20
_OPENING_LINES = 6
_LISTS_OF_CODES = ("caveats", "pass_withheld_by", "no_effect_withheld_by", "accepted")
_URGENCY = ("hurts", "helps", "inconclusive", "no effect")


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A study's first screen. The terminal, both summary files and the page all render it."""

    title: str
    scope: str
    models: str
    baseline: str
    margin_pp: float
    plan: str
    changes: tuple[str, ...]  # to the plan
    adaptations: tuple[str, ...]
    decision: Decision | None  # the gate's, unless there is nothing to judge
    is_comparison: bool  # of two arms, so that the decision comes first
    compares_models: bool  # whether the model is what the arms differ in
    is_on_cases: bool  # whether the verdicts are about these very cases
    cases: tuple[str, ...]  # the pass rates and changed cases, or a crossed design's worst arm
    other_scope: tuple[str, ...]  # each arm's verdict in the scope that does not decide
    effects: pd.DataFrame | None
    arms: tuple[Card, ...]
    factors: tuple[Card, ...]  # in a crossed design, the main effects and any interaction
    gaps: tuple[str, ...]  # a sentence for each verdict that is missing
    findings: tuple[Finding, ...]  # on the study as a whole. A verdict's caveats are in its card
    accepted: frozenset[str]
    warnings: pd.DataFrame  # `tables/warnings.csv`: both of those
    failures: tuple[str, ...]

    @property
    def headline(self) -> str:
        """The gate's decision on a comparison, and otherwise empty."""
        leads = self.is_comparison or self.is_on_cases
        return self.decision.reason if self.decision and leads else ""

    @property
    def verdicts(self) -> tuple[Card, ...]:
        """The verdicts to lead with. In a crossed design, the single arms are only details."""
        if not self.factors:
            return self.arms
        return (*self.factors, *(arm for arm in self.arms if arm.is_primary))

    @property
    def further_warnings(self) -> list[Finding]:
        """The findings that are more than a note on how the input was read."""
        return [finding for finding in self.findings if finding.code != ADJUSTED]

    @property
    def left_out(self) -> tuple[str, ...]:
        """The notes on what was left out, or read in a certain way."""
        return tuple(finding.message for finding in self.findings if finding.code == ADJUSTED)

    def consequence(self, finding: Finding) -> str:
        """A sentence on what the finding withholds. Empty if that is nothing."""
        if not finding.withholds:
            return ""
        if finding.code in self.accepted:
            return "It was accepted on request."
        claims = {"no_worse": "the pass", "no_effect": "a verdict of no effect"}
        return f"It withholds {' and '.join(claims[claim] for claim in finding.withholds)}."

    @property
    def overview(self) -> dict[str, list[str]]:
        """By verdict, the arms that got it. Those that hurt or help come first."""
        groups: dict[str, list[str]] = {}
        for arm in sorted(self.verdicts, key=_urgency):
            groups.setdefault(_kind(arm), []).append(arm.subject)
        return groups

    def warning_lines(self) -> list[str]:
        """Each further warning, with what it withholds and its advice."""
        parts = (
            [f"Warning ({one.code}):", one.message, self.consequence(one), one.advice]
            for one in self.further_warnings
        )
        return [" ".join(filter(None, words)) for words in parts]

    def lines(self) -> list[str]:
        """In plain sentences for a terminal, without the decision."""
        verdicts = (arm.sentence for arm in (*self.factors, *self.arms))
        failures = (f"This part failed: {failure}" for failure in self.failures)
        return [
            *self.cases,
            self.scope,
            *verdicts,
            *self.other_scope,
            *self.gaps,
            *self.adaptations,
            *self.warning_lines(),
            *self.left_out,
            *failures,
        ]

    def markdown(self) -> str:
        """`summary.md`. A warning that a verdict has among its caveats is not said again."""
        said = {caveat for arm in self.verdicts for caveat in arm.statement.caveats}
        warnings = [one for one in self.further_warnings if one.message not in said]
        notes = [
            *(f"This part of the report failed: {failure}." for failure in self.failures),
            *self.gaps,
            *(f"Warning: {one.message} {self.consequence(one)}" for one in warnings),
            *(f"{arm.subject}: {note}" for arm in self.verdicts for note in arm.notes),
            *self.changes,
            *(self.other_scope if self.is_comparison else ()),
            *self.adaptations,
            *self.left_out,
        ]
        subtitle, table = f"{self.scope} · {self.models}", self._table if self.verdicts else None
        return posting(self.title, subtitle, self.headline, notes, table, self.cases)

    def _table(self, room: int) -> list[str]:
        """Where the arms do not fit, those that hurt or help come before the others."""
        shown, rest = list(self.verdicts), []
        if len(shown) > room:
            shown.sort(key=_urgency)
            shown, rest = shown[: room - 1], shown[room - 1 :]
        labels = [fact.label for arm in shown for fact in arm.facts]
        wanted = ["Compliance", "Length", "Cost", "Output tokens"] + ["Time"] * self.compares_models
        labels = [name for name in wanted if name in labels]
        against = "the reference level" if self.factors else self.baseline
        first = "Level" if self.factors else "Arm"
        header = [first, for_posting(f"Against {against}"), "Points (95% interval)", *labels]
        rows = [header, ["---"] * len(header), *(_cells(arm, labels) for arm in shown)]
        if rest:
            kinds = Counter(_kind(arm) for arm in rest)
            tally = "; ".join(f"{kind}: {count}" for kind, count in kinds.items())
            rows.append([counted(len(rest), "more arm"), tally, *[""] * (len(header) - 2)])
        return [f"| {' | '.join(row)} |" for row in rows]

    def json(self) -> str:
        """`summary.json`."""
        return json_text(self.data())

    def data(self) -> dict[str, object]:
        """What `summary.json` holds."""
        decision = self.decision and {
            "passed": self.decision.passed,
            "exit_code": int(self.decision.outcome),
            "reason": self.decision.reason,
        }
        return {
            "format": SUMMARY_FORMAT,
            "decision": decision,
            "study": self.title,
            "scope": self.scope,
            "models": self.models,
            "baseline": self.baseline,
            "margin_pp": self.margin_pp,
            "factors": [_record(term) for term in self.factors],
            "arms": [_record(arm) for arm in self.arms if not arm.is_primary],
            "primary_contrasts": [_record(arm) for arm in self.arms if arm.is_primary],
            "other_scope": self.other_scope,
            "missing_verdicts": self.gaps,
            "warnings": [
                row | {"withholds": row["withholds"].split()}
                for row in self.warnings.to_dict("records")
            ],
            "accepted": sorted(self.accepted),
            "plan_changes": self.changes,
            "adaptations": self.adaptations,
            "left_out": self.left_out,
            "failures": self.failures,
        }


def posting(
    title: str,
    subtitle: str,
    headline: str,
    notes: Sequence[str],
    table: Callable[[int], list[str]] | None = None,
    opening: Sequence[str] = (),
) -> str:
    """At most 20 lines of Markdown that link to nothing, so that they can be posted as they are.

    `table` gives the lines of a table with at most so many rows below its header. `opening`
    is listed right under the headline.
    """
    lines = [f"**{for_posting(headline)}**", ""] if headline else []
    if opening:
        rest = (line.removesuffix(".") + "." for line in opening[_OPENING_LINES - 1 :])
        opening = [*opening[: _OPENING_LINES - 1], " ".join(rest)]
        lines += [*(f"- {for_posting(line)}" for line in opening if line), ""]
    lines += [f"### {for_posting(title)}", for_posting(subtitle)]
    if table:
        for_notes = 1 + min(len(notes), 3) if notes else 0
        lines += ["", *table(MAX_LINES - len(lines) - 3 - for_notes)]
    if notes:
        room = MAX_LINES - len(lines) - 1
        notes = [*notes[: room - 1], " ".join(notes[room - 1 :])]  # none is dropped
        lines += ["", *(f"- {for_posting(note)}" for note in notes if note)]
    return "\n".join(lines) + "\n"


def summarise(source: Loaded | Work) -> Summary:
    """The decision, each arm's verdict with its caveats and changes, and the warnings."""
    work = source if isinstance(source, Work) else Work(source)
    trials, design = work.trials, work.design
    effects = work.table(ANALYSES["effects"])
    table = effects.value
    arms = None if table is None else work.attempt("Verdicts", lambda: cards(work, table))
    reason = (arms or effects).reason
    no_verdict = [f"There is no verdict: {reason}."] if reason else []
    found = work.attempt("Warnings", lambda: study_findings(trials, design)).value
    findings = design.findings if found is None else tuple(found)
    cases, other_scope = _opening(work, table)
    return Summary(
        title=design.study.name if design.study else "Wording trial",
        scope=_size(trials, design),
        models=_models(trials),
        baseline=design.baseline,
        margin_pp=design.margin_pp,
        plan=plan_summary(design),
        changes=tuple(plan_changes(design)),
        adaptations=tuple(adaptations_made(work.loaded.trials, design)),
        decision=work.attempt("Decision", lambda: _decision(work, table)).value,
        is_comparison=work.is_comparison,
        compares_models=has(trials, "arm_model"),
        is_on_cases=design.scope == "cases",
        cases=cases,
        other_scope=other_scope,
        effects=table,
        arms=tuple(arms.value or ()) if arms else (),
        factors=tuple(work.attempt("Factors", lambda: factor_cards(work)).value or ()),
        gaps=(*no_verdict, *untested(trials, design)),
        findings=findings,
        accepted=design.accepted,
        warnings=warning_table(
            findings, design, work.table(ANALYSES["factor_effects"]).value, table
        ),
        failures=tuple(work.failures),
    )


def _opening(work: Work, effects: pd.DataFrame | None) -> tuple[tuple[str, ...], ...]:
    """The opening lines, and the verdicts in the other scope."""
    if effects is None:
        return (), ()
    if factors_of(work.trials):
        return _worst_combination(effects), ()
    if (cases := work.table(CASES).value) is None:
        return (), ()
    other = work.attempt("Scopes", lambda: tuple(in_the_other_scope(work.trials, work.design)))
    return tuple(opening_lines(cases, effects, work.design)), other.value or ()


def _worst_combination(effects: pd.DataFrame) -> tuple[str, ...]:
    """A crossed design leads with means over its arms, and those can hide one that collapses."""
    worst = effects[effects["verdict"] == "hurts"].nsmallest(1, "effect_pp")
    return tuple(
        f"The combination that hurts most is {row['condition']}: {points(row['effect_pp'])} points "
        f"({interval(row['low_pp'], row['high_pp'])}) against {row['reference']}."
        for row in worst.to_dict("records")
    )


def _decision(work: Work, effects: pd.DataFrame | None) -> Decision | None:
    try:
        return decide(work.trials, work.design, headline=effects)
    except InputError:  # there is nothing to judge, and the summary's gaps say why
        return None


def _urgency(arm: Card) -> int:
    return _URGENCY.index(arm.row["verdict"])


def _kind(arm: Card) -> str:
    return str(arm.row["verdict"]) + (", with a caveat" if arm.statement.caveats else "")


def _cells(arm: Card, labels: list[str]) -> list[str]:
    said, row = arm.statement, arm.row
    status = f" ({arm.status})" if arm.status else ""
    beside = for_posting(" ".join(said.caveats + said.limits))
    verdict = f"**{for_posting(said.claim)}**{status}. {beside}".strip()
    estimate = f"{points(row['effect_pp'])} ({interval(row['low_pp'], row['high_pp'])})"
    facts = {fact.label: fact.value for fact in arm.facts}
    return [for_posting(arm.subject), verdict, estimate, *(facts.get(one, BLANK) for one in labels)]


def _record(arm: Card) -> dict[str, object]:
    row = {name: _json_value(value) for name, value in arm.row.items()}
    return {
        **row,
        "caveat_text": arm.statement.caveats,
        **{name: arm.row[name].split() for name in _LISTS_OF_CODES},
        **{name: str(row[name] or "").splitlines() for name in ("broke", "fixed") if name in row},
        "sentence": arm.sentence,
        "status": arm.status or None,
        "rule": "\n\n".join(map(str, arm.rules)) or None,
        "changes": arm.changes,
        "risen_words": arm.replaced_by,
        "notes": arm.notes,
    }


def _json_value(value: Any) -> object:
    plain = value.item() if hasattr(value, "item") else value
    return None if pd.isna(plain) or (isinstance(plain, float) and not isfinite(plain)) else plain


def _size(trials: pd.DataFrame, design: Design) -> str:
    sizes = {
        "trial": len(trials),
        "item": trials.groupby(["task", "item"]).ngroups,
        "task": trials["task"].nunique(),
        "model": subjects(trials).nunique(),
        "arm": trials["condition"].nunique(),
    }
    parts = [counted(size, noun) for noun, size in sizes.items()]
    if design.repeats and len(design.repeats.rechecks):
        parts.append(f"{counted(len(design.repeats.rechecks), 'more trial')} to recheck cases")
    return " · ".join(parts)


def _models(trials: pd.DataFrame) -> str:
    """The models by label, each with whoever answered in its name if that reads differently."""
    names = []
    for label, served in served_models(trials).items():
        others = [name for name in served if name not in (label, label.partition("/")[2])]
        names.append(f"{label} (answered by {', '.join(served)})" if others else label)
    return ", ".join(names)
