"""A study's report as a document: its pages, its summaries and its tables."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from wordtrial.analysis.design import Analysis, has
from wordtrial.analysis.gate import Outcome
from wordtrial.analysis.layout.drawing import drawn
from wordtrial.analysis.layout.tables import as_scores
from wordtrial.analysis.report.cards import ANALYSES, Verdicts
from wordtrial.analysis.report.cases import CASES, case_blocks, junit
from wordtrial.analysis.report.contents import Group, Work
from wordtrial.analysis.report.document import (
    Block,
    Bullets,
    Exhibit,
    Fold,
    Heading,
    Link,
    Links,
    Notice,
    Page,
    Paragraph,
    Section,
)
from wordtrial.analysis.report.examples import example_blocks, examples
from wordtrial.analysis.report.folder import Document
from wordtrial.analysis.report.methods import methods
from wordtrial.analysis.report.summary import Summary, summarise
from wordtrial.phrasing import counted

ON_ONE_SCREEN = 3  # cards. More get an overview
NO_WARNINGS = "None of the checks that these data allow raised a warning."
OUR_FAULT = "This is a fault in wordtrial. The other parts of the report are not affected."


def build(work: Work, progress: Callable[[int, int], None]) -> tuple[Document, Summary]:
    """Compute whatever applies to the study, and lay it out."""
    groups = [(group, [one for one in group.analyses if _adds(work, one)]) for group in work.groups]
    analyses = [analysis for _, listed in groups for analysis in listed]
    progress(0, len(analyses))
    for done, analysis in enumerate(analyses, 1):
        work.table(analysis)
        progress(done, len(analyses))
    summary = summarise(work)
    sections: dict[str, list[Section]] = {"report": [], "papers": []}
    for group, listed in groups:
        sections[group.page] += _section(work, group, listed)
    cases, replies = work.table(CASES).value, _replies(work)
    how = work.attempt("Methods", partial(methods, work.loaded)).value or []
    summary = replace(summary, failures=tuple(work.failures))

    tables = {name: one.value for name, one in work.tables.items() if one.value is not None}
    if work.is_brief:
        exhibits = Page("", "", sections["report"]).exhibits
        kept = {"item_changes", CASES.name, *(exhibit.name for exhibit in exhibits)}
        tables = {name: table for name, table in tables.items() if name in kept}
    tables["warnings"] = summary.warnings
    files = Links([Link(name, f"tables/{name}.csv", "file") for name in sorted(tables)])
    details = [
        *replies,
        *sections["report"],
        Section("methods", "Methods", [*how, Fold("Every table as CSV", [files])]),
    ]
    pages = _pages(summary, details, sections["papers"])
    tests = ""
    if cases is not None and summary.decision and (work.is_comparison or summary.is_on_cases):
        tests = junit(cases, summary.decision, work.design)
    return Document(pages, summary.markdown(), summary.data(), tables, tests), summary


def _replies(work: Work) -> list[Section]:
    """The single cases, and in the general scope a few examples too."""
    trials, design, sections = work.trials, work.design, []
    if (cases := work.table(CASES).value) is not None:
        blocks = work.attempt(CASES.title, partial(case_blocks, cases, trials, design)).value
        sections += [Section("cases", CASES.title, blocks)] if blocks else []
    changed = work.table(ANALYSES["item_changes"]).value
    if design.scope == "general":
        shown = work.attempt("Replies", partial(examples, trials, design, changed)).value
        title = "Replies, side by side"
        sections += [Section("examples", title, example_blocks(shown))] if shown else []
    return sections


def _adds(work: Work, analysis: Analysis) -> bool:
    """Whether the table is worth computing. Split by a lone task, say, it repeats the headline."""
    if not (work.is_brief and analysis.splits):
        return True
    treated = work.trials[work.trials["condition"] != work.design.baseline]
    return treated[analysis.splits].nunique() > 1


def _section(work: Work, group: Group, analyses: list[Analysis]) -> list[Section]:
    """The group's section, or none if it has no table to show."""
    attempts = (work.attempt(one.title, partial(_exhibit, work, one)) for one in analyses)
    if not (exhibits := [attempt.value for attempt in attempts if attempt.value]):
        return []
    opening = [Paragraph(group.introduction)] if group.introduction else []
    return [Section(group.key, group.title, [*opening, *exhibits], group.tags)]


def _exhibit(work: Work, analysis: Analysis) -> Exhibit | None:
    table, plot = work.table(analysis).value, None if work.is_brief else analysis.plot
    if table is None or table.empty or not analysis.shown(table):
        return None
    figure = work.attempt(plot.title, partial(drawn, plot, table)).value if plot else None
    grid = analysis.layout(table)
    grid = as_scores(grid) if has(work.trials, "grade") else grid
    return Exhibit(analysis.name, analysis.title, analysis.note, grid, figure, not work.is_brief)


def _pages(summary: Summary, details: list[Section], papers: list[Section]) -> dict[str, Page]:
    first_screen = [
        Section("verdicts", "", list(_verdicts(summary))),
        Section("warnings", "", list(_warnings(summary))),
    ]
    links = [*_alerts(summary), *(Link(one.title, f"#{one.key}", "wide") for one in details)]
    page = partial(Page, summary.title, f"{summary.scope} · {summary.models}")
    if not papers:
        return {"report": page([*first_screen, *details], links)}
    contents = (Link(one.title, f"#{one.key}") for one in papers)
    return {
        "report": page(
            [*first_screen, *details], [*links, Link("The papers' tables →", "papers.html")]
        ),
        "papers": page(papers, [Link("← The verdicts", "report.html"), *contents]),
    }


def _alerts(summary: Summary) -> Iterator[Link]:
    for found, noun in ((summary.failures, "failed part"), (summary.further_warnings, "warning")):
        if found:
            yield Link(counted(len(found), noun), "#warnings", "alert")
    if summary.left_out:
        yield Link("Notes on the input", "#left-out", "alert")
    if summary.changes:
        yield Link("The plan changed", "#changes", "alert")


def _verdicts(summary: Summary) -> Iterator[Block]:
    if summary.decision and summary.headline:
        if summary.decision.outcome == Outcome.NOT_SHOWN:
            yield Paragraph(summary.headline, "headline")
        else:
            yield Paragraph(
                summary.headline, "headline good" if summary.decision.passed else "headline bad"
            )
    if summary.cases:
        yield Bullets(summary.cases)
    yield from (Paragraph(sentence, "alert") for sentence in summary.gaps)
    yield from (Paragraph(sentence, "note") for sentence in summary.adaptations)
    if summary.verdicts:
        against = "each factor's reference level" if summary.factors else summary.baseline
        yield Paragraph(f"Against {against}:", "note")
    if len(summary.verdicts) > ON_ONE_SCREEN:
        kinds = summary.overview.items()
        yield Bullets([f"{kind.capitalize()}: {', '.join(names)}" for kind, names in kinds])
    if summary.verdicts:
        yield Verdicts(summary.verdicts)
    if summary.factors and summary.arms:
        yield Fold(f"Each arm against {summary.baseline}", [Verdicts(summary.arms)])
    if summary.other_scope:
        yield Paragraph(" ".join(summary.other_scope), "note")


def _warnings(summary: Summary) -> Iterator[Block]:
    for failure in summary.failures:
        yield Notice("This part failed", f"{failure}.", OUR_FAULT, is_failure=True)
    for finding in summary.further_warnings:
        advice = finding.advice and f"What to do: {finding.advice}"
        detail = " ".join(filter(None, [finding.evidence, summary.consequence(finding), advice]))
        yield Notice(finding.code, finding.message, detail)
    if summary.left_out:
        yield Heading("Left out or adjusted", "left-out")
        yield Bullets(summary.left_out)
    if summary.changes:
        yield Heading("Changed after the plan was recorded", "changes")
        yield Bullets(summary.changes)
    is_clean = summary.warnings.empty and not summary.failures
    yield Paragraph(f"{NO_WARNINGS} {summary.plan}" if is_clean else summary.plan, "note")
