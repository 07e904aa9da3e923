"""Everything that a report says, worked out once for all of its formats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from wordtrial.analysis.design import Analysis, has
from wordtrial.analysis.layout.grids import Grid, as_scores
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.report.cards import ANALYSES
from wordtrial.analysis.report.contents import SECTIONS, Section
from wordtrial.analysis.report.examples import Example, examples
from wordtrial.analysis.report.figures import Figure, drawn
from wordtrial.analysis.report.methods import Methods, methods
from wordtrial.analysis.report.results import Work
from wordtrial.analysis.report.summary import Summary, summarise


@dataclass(frozen=True)
class Exhibit:
    """A table that a page shows, with its figure."""

    analysis: Analysis
    grid: Grid
    figure: Figure | None


@dataclass(frozen=True)
class Chapter:
    section: Section
    exhibits: list[Exhibit]


@dataclass(frozen=True, kw_only=True)
class Page:
    summary: Summary
    chapters: list[Chapter]
    examples: list[Example]
    methods: Methods | None
    tables: dict[str, pd.DataFrame]  # whether shown or not

    def on(self, page: str) -> list[Chapter]:
        return [chapter for chapter in self.chapters if chapter.section.page == page]

    @property
    def exhibits(self) -> dict[str, Exhibit]:
        return {one.analysis.name: one for chapter in self.chapters for one in chapter.exhibits}


def build_page(loaded: Loaded, progress: Callable[[int, int], None]) -> Page:
    work = Work(loaded)
    analyses = [analysis for section in SECTIONS for analysis in section.analyses]
    progress(0, len(analyses))
    for done, analysis in enumerate(analyses, 1):
        work.table(analysis)
        progress(done, len(analyses))
    summary = summarise(work)
    applying = (section for section in SECTIONS if section.applies(work.trials, work.design))
    chapters = [_chapter(work, section) for section in applying]
    changed = work.table(ANALYSES["item_changes"]).value
    replies = work.attempt("Replies", partial(examples, work.trials, work.design, changed))
    facts = work.attempt("Methods", partial(methods, loaded))
    tables = {name: result.value for name, result in work.tables.items()}
    tables["warnings"] = summary.warnings
    return Page(
        summary=replace(summary, failures=tuple(work.failures)),
        chapters=[chapter for chapter in chapters if chapter.exhibits],
        examples=replies.value or [],
        methods=facts.value,
        tables={name: table for name, table in tables.items() if table is not None},
    )


def _chapter(work: Work, section: Section) -> Chapter:
    exhibits = (work.attempt(one.title, partial(_exhibit, work, one)) for one in section.analyses)
    return Chapter(section, [exhibit.value for exhibit in exhibits if exhibit.value])


def _exhibit(work: Work, analysis: Analysis) -> Exhibit | None:
    table, plot = work.table(analysis).value, analysis.plot
    if table is None or table.empty or not analysis.shown(table):
        return None
    figure = work.attempt(plot.title, partial(drawn, plot, table)).value if plot else None
    grid = analysis.layout(table)
    return Exhibit(analysis, as_scores(grid) if has(work.trials, "grade") else grid, figure)
