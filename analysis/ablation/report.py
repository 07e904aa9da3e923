"""An ablation's headline, and the files of its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from wordtrial.analysis.ablation.procedure import NOT_NEEDED, Breakage
from wordtrial.analysis.effects.sentence import sentence
from wordtrial.analysis.layout.drawing import Plot, drawn
from wordtrial.analysis.layout.plots import draw_forest
from wordtrial.analysis.layout.tables import Column, Grid, decimal, interval, points
from wordtrial.analysis.report import Report
from wordtrial.analysis.report.document import Block, Exhibit, Link, Page, Paragraph, Section
from wordtrial.analysis.report.folder import Document
from wordtrial.analysis.report.summary import posting
from wordtrial.phrasing import counted, shortened, some

SUMMARY_FORMAT = 1
TITLE = "What each rule does"
ONLY_THE_SCORE = (
    "Only the score on these items was tested. Keep any rule that serves something else, such as "
    "tone, safety or a case that no item raises."
)
HOW_TO_READ = {
    "cases": "The effect is what the cases that need the rule, or that it harms, make of the score "
    "on these cases. “Tokens” is what the rule adds to each call.",
    "general": "“Reply words” is the change in a reply's length from having the rule, and “Tokens” "
    "what the rule adds to each call. “Helps” and “hurts” allow for the number of rules.",
}
HOW_LINKED = (
    "Each row was confirmed on fresh trials, of the whole prompt against the whole prompt without "
    "that rule. The chance that any row is false is at most 5%."
)
NUMERIC = ("Effect (pp)", "95% interval", "Reply words", "Tokens", "With", "Without", "Trials")
LINK_COLUMNS = ["text", "item", "rule", "with_rule", "without_rule", "trials", "failed_check"]
LABEL_WIDTH = 48  # the most that the forest plot shows whole
MOST_NAMED = 6  # cases in a sentence or a cell
FOREST = Plot(
    "forest",
    partial(draw_forest, names="label"),
    "Forest plot of each rule's effect",
    "The change in score from having the rule, averaged over half prompts, with 95% intervals. "
    "The band is the margin for “no effect”. An open circle is inconclusive, and † has a caveat. "
    "Two rules that say the same thing both look weak here, which is why a cut is confirmed.",
)


@dataclass(frozen=True, kw_only=True)
class AblationFindings:
    """What an ablation has shown, and how to say it."""

    model: str
    scope: str
    rules: pd.DataFrame
    """A row for each rule that was tested."""
    links: pd.DataFrame
    """A row for each case that needs a rule or is harmed by one, or may be."""
    pinned: Sequence[str]
    items: int  # that were searched
    trials: int
    unsettled: Sequence[str]  # the cases whose search the calls did not allow
    unanswered: Sequence[str]  # those whose calls all failed
    confirmation: Report | None  # None where no pruned prompt was tested
    breakage: Breakage | None

    @property
    def effect(self) -> Any:
        """The confirmation's row of effects, if it has one."""
        effects = self.confirmation.tables.get("effects") if self.confirmation else None
        return None if effects is None else next(effects.itertuples())

    @property
    def recommended(self) -> bool:
        """Whether the pruned prompt is shown to be no worse, and may have broken no case."""
        is_sound = self.breakage and self.breakage.is_clear
        return bool(is_sound and self.effect is not None and self.effect.no_worse)

    @property
    def tokens_saved(self) -> int:
        """By the pruned prompt, in each call."""
        return int(self.rules.loc[self.rules["dropped"], "tokens"].sum())

    @property
    def rule_cases(self) -> pd.DataFrame:
        """A row for each case that is shown to need a rule."""
        return self._shown("is_needed")

    @property
    def harmed_cases(self) -> pd.DataFrame:
        """A row for each case that is shown to do better without a rule."""
        return self._shown("not is_needed")

    def _shown(self, which: str) -> pd.DataFrame:
        shown = self.links.query(f"is_shown and {which}").sort_values(["place", "case"])
        return shown[LINK_COLUMNS].reset_index(drop=True)

    @property
    def where(self) -> str:
        """The scope, in words."""
        these = "this case" if self.items == 1 else f"these {self.items:,} cases"
        return f"on {these}" if self.scope == "cases" else "on items like these"

    @property
    def headline(self) -> str:
        """What to do with the prompt, and why."""
        if self.scope == "general":
            return self._advice
        needed = self.rule_cases["rule"].nunique()
        return (
            f"{self._advice} {needed} of {counted(len(self.rules), 'rule')} "
            f"{'is' if needed == 1 else 'are'} shown to be needed {self.where}."
        )

    @property
    def _advice(self) -> str:
        if not self.rules["dropped"].any():
            cuts = "to do only harm" if self.scope == "cases" else "to be harmful or dispensable"
            return f"Keep the whole prompt: no rule was shown {cuts} {self.where}."
        cut = (
            f"pruned.txt drops {self.rules['dropped'].sum()} of {counted(len(self.rules), 'rule')} "
            f"and saves about {counted(self.tokens_saved, 'token')} a call"
        )
        if self.effect is None or self.breakage is None:
            return f"Keep the whole prompt for now. {cut}, but it was not tested {self.where}."
        within = f"no worse {self.where}, to within {round(self.effect.margin_pp, 1):g} points"
        if self.scope == "general":
            within += f", by {counted(self.effect.items, 'item')} that the screen never saw"
        if self.recommended:
            return f"Recommended: {cut}. It is {within}."
        if self.breakage.broken:
            found = f"breaks {_cases(self.breakage.broken)}"
        elif self.effect.verdict == "hurts":
            found = f"does worse {self.where}"
        elif self.breakage.suspect:
            found = f"may break {_cases(self.breakage.suspect)}"
        else:
            found = f"was not shown to be {within}"
        return f"Not recommended: {cut}, but it {found}. Keep the whole prompt."

    @property
    def evidence(self) -> list[str]:
        """What belongs beside the headline."""
        lines = [] if self.effect is None else [sentence(self.effect)]
        if self.confirmation:
            lines += [*self.confirmation.warnings, *self.confirmation.failures]
        lines += self._about_pruning()
        lines += self._about_cases()
        caveats = self.rules.assign(text=self.rules["caveat_text"].str.split("\n")).explode("text")
        for text, rows in caveats[caveats["text"] != ""].groupby("text", sort=False):
            is_withheld = (rows["verdict"] == "inconclusive").all()
            lines.append(f"{_rules(rows)}: inconclusive. {text}" if is_withheld else str(text))
        return [*lines, *[ONLY_THE_SCORE] * self.recommended]

    def _about_pruning(self) -> Iterator[str]:
        dropped = self.rules[self.rules["dropped"]]
        if len(needed := dropped[dropped["rule"].isin(self.rule_cases["rule"])]):
            yield f"To prune safely, run again with --pin {','.join(needed['rule'])}."
        if len(dropped) and (self.breakage is None or self.breakage.suspect):
            yield "More --calls could settle whether the pruned prompt breaks a case."
        if self.recommended and self.breakage and self.scope == "general":
            yield f"None of the {self.breakage.asked:,} cases that were tried under both broke."

    def _about_cases(self) -> Iterator[str]:
        for rule, rows in self.harmed_cases.groupby("rule", sort=False):
            yield f"Rule {rule} harms {_cases(list(rows['item']))}."
        unneeded = self.rules[~self.rules["rule"].isin(self.links["rule"])].sort_values("place")
        if self.scope == "cases" and len(unneeded):
            shown = "needs" if (unneeded["verdict"] == NOT_NEEDED).all() else "was shown to need"
            yield (
                f"None of these cases {shown} {_rules(unneeded).lower()}. Such a rule may be dead, "
                "or said twice, or just untested, and these cases cannot tell which, so it stays."
            )
        if unsure := [*self.unsettled, *self.links.query("not is_shown")["item"]]:
            yield (
                f"The search is unfinished for {_cases(list(dict.fromkeys(unsure)))}"
                ", which may need a rule too. More --calls could settle that."
            )
        if self.unanswered:
            yield f"Nothing is known of {_cases(self.unanswered)}: no call worked."

    @property
    def needs(self) -> list[str]:
        """A sentence for each rule that a case needs."""
        return [
            f"{_label(str(rule), rows['text'].iloc[0])} is needed by {_cases(list(rows['item']))}."
            for rule, rows in self.rule_cases.groupby("rule", sort=False)
        ]

    @property
    def shown(self) -> list[dict[str, str]]:
        """The table of rules, for people."""
        needing = self.rule_cases.groupby("rule")["item"].agg(list)
        rows = [
            {
                "Rule": row["rule"],
                "Text": row["text"],
                "Effect (pp)": points(row["effect_pp"]),
                "95% interval": interval(row["low_pp"], row["high_pp"]),
                "Verdict": row["verdict"] + (" †" if row["caveats"] else ""),
                "Needed by": some(needing.get(row["rule"], []), MOST_NAMED),
                "Reply words": decimal(row["reply_words"], 1, signed=True),
                "Tokens": str(row["tokens"]),
                "Pruned prompt": "drops it" if row["dropped"] else "keeps it",
            }
            for row in self.rules.to_dict("records")
        ]
        hidden = ("95% interval", "Reply words") if self.scope == "cases" else ()
        return [{name: row[name] for name in row if name not in hidden} for row in rows]

    def document(self) -> Document:
        """The report."""
        rules = self.rules.drop(columns="place").assign(scope=self.scope)
        tables = {"rules": rules, "rule_cases": self.rule_cases, "harmed_cases": self.harmed_cases}
        links = [Link("pruned.txt", "../pruned.txt")]
        links += [Link(f"{name}.csv", f"tables/{name}.csv") for name in ("rules", "rule_cases")]
        if self.confirmation:
            links.append(Link("The confirmation in full", "../confirm/report/report.html"))
            if self.effect is not None:
                tables["effects"] = self.confirmation.tables["effects"]
        subtitle = (
            f"{counted(len(rules), 'rule')}, searched in {self.trials:,} trials on "
            f"{counted(self.items, 'item')} · {self.model}"
        )
        headline = Paragraph(self.headline, "headline good" if self.recommended else "headline")
        sections = [
            Section("verdicts", "", [headline, *map(Paragraph, self.evidence)]),
            Section("rules", "", [*self._rule_blocks(), *self._case_blocks()]),
        ]
        data = {
            "format": SUMMARY_FORMAT,
            "scope": self.scope,
            "headline": self.headline,
            "evidence": self.evidence,
            "recommended": self.recommended,
            "dropped": list(rules.loc[rules["dropped"], "rule"]),
            "tokens_saved": self.tokens_saved,
            "broken": self.breakage.broken if self.breakage else [],
            "not_needed": list(rules.loc[rules["verdict"] == NOT_NEEDED, "rule"]),
        }
        brief = posting(TITLE, subtitle, self.headline, [*self.evidence, *self.needs])
        return Document({"report": Page(TITLE, subtitle, sections, links)}, brief, data, tables)

    def _rule_blocks(self) -> list[Block]:
        rules, figure = self.rules, None
        if rules["low_pp"].notna().any():
            figure = drawn(
                FOREST, rules.assign(label=list(map(_label, rules["rule"], rules["text"])))
            )
        title = f"The rules, from most to least helpful {self.where}"
        grid, caption = _grid(self.shown), HOW_TO_READ[self.scope]
        pinned = (Paragraph(f"Pinned, so not tested: {text}", "note") for text in self.pinned)
        return [Exhibit("rules", title, caption, grid, figure, is_folded=False), *pinned]

    def _case_blocks(self) -> Iterator[Block]:
        for name, title, table in (
            ("rule_cases", "The cases that need a rule", self.rule_cases),
            ("harmed_cases", "The cases that a rule harms", self.harmed_cases),
        ):
            rows = [
                {
                    "Case": row["item"],
                    "Rule": _label(row["rule"], row["text"]),
                    "With": f"{row['with_rule']:.0%}",
                    "Without": f"{row['without_rule']:.0%}",
                    "Trials": str(row["trials"]),
                    **({"What failed": row["failed_check"]} if table["failed_check"].any() else {}),
                }
                for row in table.to_dict("records")
            ]
            if rows:
                yield Exhibit(name, title, HOW_LINKED, _grid(rows), None, is_folded=False)


def _grid(rows: Sequence[dict[str, str]]) -> Grid:
    return Grid(
        [Column(name, [str(row[name]) for row in rows], name in NUMERIC) for name in rows[0]]
    )


def _cases(cases: Sequence[str]) -> str:
    return f"{len(cases):,} of these cases ({some(cases, MOST_NAMED)})"


def _rules(rows: pd.DataFrame) -> str:
    return f"Rule{'s' * (len(rows) > 1)} {', '.join(rows['rule'])}"


def _label(rule: str, text: str) -> str:
    """A rule is known by its opening words, where a plot would cut out the middle."""
    return shortened(f"[{rule}] {text}", LABEL_WIDTH)
