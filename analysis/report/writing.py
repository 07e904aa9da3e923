"""From logs or trial tables to a folder that holds the report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike, fspath

import pandas as pd

from wordtrial.analysis.gate import Decision
from wordtrial.analysis.loading import Loaded, load
from wordtrial.analysis.loading.loaded import in_scope, with_history
from wordtrial.analysis.loading.saved import ARMS_FILE, TRIALS_FILE, as_json
from wordtrial.analysis.loading.sources import Source
from wordtrial.analysis.report.contents import Work
from wordtrial.analysis.report.folder import HTML, ReportFolder, csv_text
from wordtrial.analysis.report.page import build
from wordtrial.errors import InputError
from wordtrial.memory import rarer_garbage_collection
from wordtrial.records import Scope

ALWAYS_WRITTEN = (HTML, "report.md", "summary.md", "summary.json", TRIALS_FILE, ARMS_FILE)
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, kw_only=True)
class Report:
    """What `write_report` wrote."""

    html: str
    """The path or URL of report.html."""
    tables: Mapping[str, pd.DataFrame]
    """By name, the tables that the data supports, such as `effects` and `warnings`."""
    summary: tuple[str, ...]
    """A comparison's decision, the study's size, its plan, and why any verdict is missing."""
    verdicts: tuple[str, ...] = ()
    """Each arm's verdict in words, with its caveats."""
    warnings: tuple[str, ...] = ()
    """Each warning that no verdict's caveats hold, with its advice."""
    left_out: tuple[str, ...]
    """A sentence for whatever was in the sources and is not in the analysis."""
    failures: tuple[str, ...]
    """A line for each part that met an unexpected error. The report shows them too."""
    decision: Decision | None = None
    """What `wordtrial gate` makes of the same trials, unless there is nothing to judge."""
    loaded: Loaded
    """The trials and the design that it was made from."""


@rarer_garbage_collection()
def write_report(
    sources: Source | Iterable[Source],
    out: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    factors: Sequence[str] = (),
    responses: bool = False,
    baseline: str | None = None,
    margin_pp: float | None = None,
    accept: Iterable[str] = (),
    scope: Scope | None = None,
    full: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Analyse the trials, and write the report's pages, summaries, tables and figures.

    Args:
        sources: Logs, folders of logs, study folders or trial tables.
        out: A local folder or an fsspec URL. An earlier report in it is replaced.
        columns: Our column names, mapped to a trial table's own.
        factors: A trial table's columns that hold the factors of a crossed design.
        responses: Whether to read every reply's text, for the analyses that need it.
        baseline: The arm to compare with. By default the study's, or else `control`.
        margin_pp: The margin for "no effect", in points. By default the study's, or else 3.
        accept: The codes of findings to waive.
        scope: `cases` for verdicts on these very items. By default the study's, or else `general`.
        full: Whether to write every table that the data supports, with the papers' tables, LaTeX
            and figures, where a comparison of two arms would get a brief report.
        progress: Called with the name of a stage, its steps done and its steps in all.
    """
    named = [sources] if isinstance(sources, str | PathLike) else list(sources)
    tell = progress or (lambda stage, done, steps: None)
    folder = ReportFolder(fspath(out))
    if any(folder.holds(TRIALS_FILE, fspath(source)) for source in named):
        raise InputError(
            f"The report would overwrite {folder.address(TRIALS_FILE)}, its own source."
        )
    folder.refuse_to_overwrite(ALWAYS_WRITTEN)  # now, and not after the wait

    loaded = load(
        named,
        columns=columns,
        factors=factors,
        responses=responses,
        baseline=baseline,
        margin_pp=margin_pp,
        progress=partial(tell, "Reading"),
    )
    loaded = with_history(in_scope(loaded, scope))
    loaded = replace(loaded, design=loaded.design.accepting(accept))
    document, summary = build(Work(loaded, full=full), partial(tell, "Analysing"))
    tell("Writing", 0, 1)
    saved = {TRIALS_FILE: csv_text(loaded.trials), ARMS_FILE: as_json(loaded.design.arms.values())}
    folder.write(document.files() | saved)
    tell("Writing", 1, 1)
    return Report(
        html=folder.address(HTML),
        tables=document.tables,
        summary=(
            *filter(None, [summary.headline]),
            *summary.cases,
            summary.scope,
            summary.plan,
            *summary.changes,
            *summary.adaptations,
            *summary.gaps,
        ),
        verdicts=(*(arm.sentence for arm in summary.verdicts), *summary.other_scope),
        warnings=tuple(summary.warning_lines()),
        left_out=summary.left_out,
        failures=summary.failures,
        decision=summary.decision,
        loaded=loaded,
    )
