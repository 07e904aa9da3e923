"""Everything that a report says, worked out once for both of its formats."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from wordtrial.analysis import screening
from wordtrial.analysis.design import Analysis, Design, UnsupportedError
from wordtrial.analysis.layout.grids import Grid, plain
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.report import headline
from wordtrial.analysis.report.contents import SECTIONS, Section
from wordtrial.analysis.report.examples import Example, examples
from wordtrial.analysis.report.figures import Figure, drawn
from wordtrial.analysis.report.methods import Methods, methods
from wordtrial.analysis.report.results import Result, attempt
from wordtrial.analysis.warnings import find_warnings


@dataclass(frozen=True)
class Table:
    analysis: Analysis
    data: pd.DataFrame
    grid: Grid


@dataclass(frozen=True)
class Chapter:
    section: Section
    figures: list[Result[Figure]]
    tables: list[Result[Table]]

    @property
    def is_empty(self) -> bool:
        return not any(table.value for table in self.tables)

    @property
    def parts(self) -> list[Result[object]]:
        return [*self.figures, *self.tables]

    @property
    def gaps(self) -> dict[str, list[str]]:
        """By reason, the titles of what the data cannot support."""
        titles: dict[str, list[str]] = {}
        for part in self.parts:
            if part.value is None and not part.failed:
                titles.setdefault(part.reason, []).append(part.title)
        return titles


@dataclass(frozen=True, kw_only=True)
class Page:
    title: str
    scope: str
    design: Design
    plan: str
    changes: list[str]
    verdicts: Result[list[headline.Verdict]]
    untested: list[str]
    forest: Result[Figure] | None
    warnings: Result[pd.DataFrame]
    left_out: tuple[str, ...]
    chapters: list[Chapter]
    examples: Result[list[Example]]
    methods: Result[Methods]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        found = [result.value for chapter in self.chapters for result in chapter.tables]
        tables = {table.analysis.name: table.data for table in found if table}
        return tables if self.warnings.value is None else tables | {"warnings": self.warnings.value}

    @property
    def figures(self) -> dict[str, str]:
        results = [self.forest, *(one for chapter in self.chapters for one in chapter.figures)]
        return {one.value.plot.name: one.value.svg for one in results if one and one.value}

    @property
    def failures(self) -> list[str]:
        inner = [part for each in self.chapters for part in each.parts]
        parts: list[Result[object] | None]
        parts = [self.forest, self.warnings, *inner, self.examples, self.methods]
        return [f"{part.title}: {part.reason}" for part in parts if part and part.failed]


def build_page(loaded: Loaded, progress: Callable[[int, int], None]) -> Page:
    design, trials = loaded.design, main_stage(loaded.trials)
    analyses = [analysis for section in SECTIONS for analysis in section.analyses]
    tables = {}
    progress(0, len(analyses))
    for done, analysis in enumerate(analyses, 1):
        given = loaded.trials if analysis.with_validation else trials
        tables[analysis.name] = attempt(analysis.title, partial(_table, analysis, given, design))
        progress(done, len(analyses))

    return Page(
        title=design.study.name if design.study else "Wording trial",
        scope=headline.scope(trials),
        design=design,
        plan=headline.plan_summary(design),
        changes=headline.plan_changes(design),
        verdicts=_verdicts(tables, design),
        untested=headline.untested(trials, design),
        forest=_figure(tables["effects"].value),
        warnings=attempt("Warnings", partial(find_warnings, loaded.trials, design)),
        left_out=loaded.left_out,
        chapters=[_chapter(section, tables, design) for section in SECTIONS],
        examples=attempt("Most changed items", partial(examples, trials, design)),
        methods=attempt("Methods", partial(methods, loaded)),
    )


def _table(analysis: Analysis, trials: pd.DataFrame, design: Design) -> Table:
    if screening.is_screen(design) and analysis.name not in screening.DESCRIPTIVE_TABLES:
        raise UnsupportedError(screening.WHY_NO_VERDICT)
    # A shallow copy is free, and keeps one analysis's columns from the next.
    data = analysis.compute(trials.copy(deep=False), design)
    layout = analysis.layout if len(data) else plain
    return Table(analysis, data, layout(data))


def _verdicts(
    tables: Mapping[str, Result[Table]], design: Design
) -> Result[list[headline.Verdict]]:
    effects, planned = tables["effects"], tables["planned_contrasts"].value
    if effects.value is None:
        return Result("Verdicts", reason=effects.reason)
    primary = planned.data if planned else None
    return Result("Verdicts", headline.verdicts(effects.value.data, primary, design))


def _figure(table: Table | None) -> Result[Figure] | None:
    if table is None or (plot := table.analysis.plot) is None:
        return None
    return attempt(plot.title, partial(drawn, plot, table.data))


def _chapter(section: Section, tables: Mapping[str, Result[Table]], design: Design) -> Chapter:
    own = [tables[analysis.name] for analysis in section.analyses]
    figures = (_figure(table.value) for table in own if table is not tables["effects"])
    return Chapter(section, [figure for figure in figures if figure], own)
