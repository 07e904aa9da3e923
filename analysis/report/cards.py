"""All that the first screen says of one arm: its rule, its verdict and what else it changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from markupsafe import Markup

from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects import tables as default
from wordtrial.analysis.effects.effects import contrast_status
from wordtrial.analysis.effects.sentence import Statement, sentence, statement
from wordtrial.analysis.layout.tables import decimal
from wordtrial.analysis.report.contents import Work
from wordtrial.analysis.report.document import Bullets, element, labels, marked, paragraphs
from wordtrial.analysis.report.markup import escape, quoted
from wordtrial.analysis.report.passages import Difference, rules
from wordtrial.phrasing import counted

ANALYSES = {analysis.name: analysis for analysis in default.ANALYSES}
REUSED_AFTER = pd.Timedelta(hours=1)
REPLACEMENTS = 5  # named on a card
BAN_MOVED_PP = 5  # a larger change in the share of compliant replies is a change to them


@dataclass(frozen=True)
class Fact:
    """Something beside accuracy that an arm changed, such as its cost."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class Card:
    """One verdict, with all that stands beside it."""

    row: dict[str, Any]  # of the table of effects, or of the planned contrasts
    subject: str
    statement: Statement
    sentence: str  # the whole statement, for a terminal
    status: str  # planned, exploratory and so on; empty without a recorded plan
    is_primary: bool = False  # a planned contrast that says more than the arm's own card
    rules: tuple[Difference, ...] = ()
    changes: dict[str, float]  # by the names that summary.json gives them
    facts: tuple[Fact, ...] = ()
    replaced_by: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def html(self) -> Markup:
        """The verdict on the left, and on the right the rule and what else it changed."""
        said = self.statement
        claim = [element("b", self.subject), " ", element("span", said.claim, css="verdict")]
        tags = labels(["primary contrast" * self.is_primary, self.status])
        left = [
            element("p", *claim, tags, css="claim"),
            *(element("p", text, css="caveats") for text in said.caveats),
            *(element("p", text, css="remark") for text in said.limits),
            element("p", f"{said.evidence} {said.scope}", css="note"),
            *(element("p", note, css="remark") for note in self.notes),
        ]
        right = list(self._beside())
        style = [self.row["verdict"].replace(" ", "-"), "qualified" * bool(said.caveats)]
        css = " ".join(filter(None, [*style, "" if right else "bare"]))
        return element("li", element("div", *left), element("div", *right), css=css)

    def _beside(self) -> Iterator[Markup]:
        if self.rules:
            lines = (
                element("p", rule.label and element("b", f"{rule.label}: "), marked(rule.text))
                for rule in self.rules
            )
            yield element("div", *lines, css="rule", dir="auto", tabindex="0")
        if self.facts:
            facts = (
                element("dt", fact.label)
                + element("dd", element("b", fact.value), " ", element("span", fact.detail))
                for fact in self.facts
            )
            yield element("dl", *(element("div", fact) for fact in facts), css="facts")
        if self.replaced_by:
            words = (" " + element("code", word) for word in self.replaced_by)
            yield element("p", "Rose most:", *words, css="note")

    def markdown(self) -> str:
        """The verdict as a paragraph, then the rule, then a list of the changes."""
        said, status = self.statement, f" ({self.status})" if self.status else ""
        rest = escape(" ".join([*said.caveats, *said.limits, said.evidence, said.scope]))
        lines = [
            *(f"{f.label}: {f.value}" + (f" ({f.detail})" if f.detail else "") for f in self.facts),
            *([f"Rose most: {' · '.join(self.replaced_by)}"] if self.replaced_by else []),
            *self.notes,
        ]
        return paragraphs(
            [
                f"{escape(self.subject)} **{escape(said.claim)}**{status}. {rest}",
                *(quoted([("", one.label and f"{one.label}: "), *one.text]) for one in self.rules),
                Bullets(lines).markdown(),
            ]
        )


@dataclass(frozen=True)
class Verdicts:
    """The cards, as a block of a page."""

    cards: Sequence[Card]

    def html(self) -> Markup:
        """A list of cards."""
        return element("ul", *(card.html() for card in self.cards), css="verdicts")

    def markdown(self) -> str:
        """One card after another."""
        return paragraphs(card.markdown() for card in self.cards)


def cards(work: Work, effects: pd.DataFrame) -> list[Card]:
    """One for each arm, then the study's primary contrasts that say something else."""
    rows: list[Any] = list(effects.itertuples(index=False))
    said = {(row.condition, row.reference, row.verdict) for row in rows}
    planned = work.table(ANALYSES["planned_contrasts"]).value
    primary: list[Any] = [] if planned is None else list(planned.itertuples(index=False))
    return [_arm_card(work, row) for row in rows] + [
        _card(work, row, f"{row.condition} against {row.reference}", is_primary=True, changes={})
        for row in primary
        if (row.condition, row.reference, row.verdict) not in said
    ]


def factor_cards(work: Work) -> list[Card]:
    """One for each main effect, and then one for each interaction that is shown to exist."""
    table = work.table(ANALYSES["factor_effects"]).value
    rows: list[Any] = [] if table is None else list(table.itertuples(index=False))
    return [
        _card(work, row, row.condition, changes={})
        for row in rows
        if ":" not in row.term or row.verdict in ("helps", "hurts")
    ]


def _card(work: Work, row: Any, subject: str, **details: Any) -> Card:
    design = work.design
    against = f"As a primary contrast against {row.reference}: " * details.get("is_primary", False)
    return Card(
        row=row._asdict(),
        subject=subject,
        statement=statement(row),
        sentence=against + sentence(row),
        status=contrast_status(design, row.condition, row.reference) if design.study else "",
        **details,
    )


def _arm_card(work: Work, row: Any) -> Card:
    arm = row.condition
    changes = _changes(work, arm)
    risen = _rows(work, "replacements", arm)[:REPLACEMENTS]
    notes = (
        "" if row.scope == "cases" else _unchanged(work, arm, changes),
        _rejections(work.design, arm, row.reference),
        _baseline_age(work.trials, work.design, arm),
    )
    shown = rules(work.design, arm)
    if shown and (records := work.design.arm(arm).records) and (count := len(records[0].wordings)):
        shown[0] = replace(shown[0], label=f"The first of {count} wordings")
    return _card(
        work,
        row,
        arm,
        rules=tuple(shown),
        changes=changes,
        facts=tuple(_facts(changes)),
        replaced_by=tuple(one["word"] for one in risen),
        notes=tuple(filter(None, notes)),
    )


def _rows(work: Work, name: str, arm: str) -> list[Any]:
    table = work.table(ANALYSES[name]).value
    return [] if table is None else table[table["condition"] == arm].to_dict("records")


def _row(work: Work, name: str, arm: str) -> dict[str, Any]:
    return next(iter(_rows(work, name, arm)), {})


def _changes(work: Work, arm: str) -> dict[str, float]:
    """Those that are known."""
    kept, length, costs = (_row(work, name, arm) for name in ("compliance", "length", "costs"))
    changes: dict[str, Any] = {
        "compliant_pct": kept.get("compliant_pct"),
        "baseline_compliant_pct": kept.get("baseline_compliant_pct"),
        "words": length.get("words"),
        "baseline_words": length.get("reference_words"),
        "words_change_pct": length.get("change_pct"),
    }
    for name in ("input_tokens", "output_tokens", "cost", "seconds"):
        ratio = costs.get(f"{name}_ratio")
        changes[f"{name}_change_pct"] = None if ratio is None else 100 * (ratio - 1)
    return {name: float(value) for name, value in changes.items() if pd.notna(value)}


def _facts(changes: dict[str, float]) -> Iterator[Fact]:
    def change(name: str) -> str:
        value = changes.get(f"{name}_change_pct")
        return "" if value is None else decimal(value, 0, signed=True) + "%"

    if "compliant_pct" in changes:
        before = changes.get("baseline_compliant_pct")
        detail = "" if before is None else f"from {_share(before)}"
        yield Fact("Compliance", _share(changes["compliant_pct"]), detail)
    if change("words"):
        detail = f"{changes['baseline_words']:,.0f} to {changes['words']:,.0f} words"
        yield Fact("Length", change("words"), detail)
    read = f"input {change('input_tokens')}" if change("input_tokens") else ""
    if change("cost"):
        written = f"output {change('output_tokens')}" if change("output_tokens") else ""
        yield Fact("Cost", change("cost"), ", ".join(filter(None, (read, written))))
    elif change("output_tokens"):
        yield Fact("Output tokens", change("output_tokens"), read)
    if change("seconds"):
        yield Fact("Time", change("seconds"), "median")


def _share(percent: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(percent, 1), 99) if 0 < percent < 100 else percent:.0f}%"


def _unchanged(work: Work, arm: str, changes: dict[str, float]) -> str:
    compared = _row(work, "reply_changes", arm)
    if not compared or compared["changed"]:
        return ""
    if compared["words_compared"]:
        also = ", or any word or mark."
    else:
        also = ". Pass --responses to compare their words too."
    if "compliant_pct" in changes:
        before = changes.get("baseline_compliant_pct")
        if before is None or abs(changes["compliant_pct"] - before) > BAN_MOVED_PP:
            return ""
    return f"It changed nothing measurable in the replies: not their length or structure{also}"


def _baseline_age(trials: pd.DataFrame, design: Design, arm: str) -> str:
    """A sentence if some of the baseline's trials ran well before this arm began, else empty."""
    if not has(trials, "started"):
        return ""
    own, baseline = (trials[trials["condition"] == name] for name in (arm, design.baseline))
    keys = ["model", "task", "item"]  # a study that grew has old items in both arms
    began, ran = (side.groupby(keys)["started"].min() for side in (own, baseline))
    ages = (began - ran).dropna()
    old = ages[ages >= REUSED_AFTER]
    if old.empty:
        return ""
    hours = round(old.max() / pd.Timedelta(hours=1))
    age = counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")
    share = "The" if len(old) == len(ages) else f"{len(old) / len(ages):.0%} of the"
    return (
        f"{share} trials of {design.baseline} are up to {age} older than this arm's, "
        f"from {ran[old.index].min():%Y-%m-%d}."
    )


def _rejections(design: Design, *arms: str) -> str:
    records = [one for arm in arms for one in design.arm(arm).records]
    rejected = {(one.task, item) for one in records if one.stage == "main" for item in one.rejected}
    return f"The rewrite of {counted(len(rejected), 'item')} was rejected." if rejected else ""
