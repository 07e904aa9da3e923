"""`wordtrial report`: logs or a trial table become a report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Annotated

import typer

from wordtrial.cli.pairs import read_pairs
from wordtrial.cli.shared_options import Baseline, TableColumns
from wordtrial.cli.terminal import plain_console, result_line
from wordtrial.memory import rarer_garbage_collection

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import Console

    from wordtrial.analysis.report import Report
    from wordtrial.analysis.report.writing import Progress

ACCURACY_COLUMNS = ("condition", "accuracy_pct", "answered_pct", "trials")
EFFECT_COLUMNS = ("condition", "effect_pp", "low_pp", "high_pp", "p_adjusted", "verdict")


def report(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Logs, study folders, tables or other tools' results. ARM=PATH names the arm.",
        ),
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The report's folder, or a URL.")],
    column: TableColumns = None,
    responses: Annotated[
        bool, typer.Option("--responses", help="Also run the analyses that read every reply.")
    ] = False,
    baseline: Baseline = None,
    margin: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help='The margin for "no effect": the study\'s, or 3.'),
    ] = None,
) -> None:
    """Analyse logs or a trial table, and write the report. Exits with 1 if a part failed."""
    columns = read_pairs(column, "--column", "OURS=THEIRS, as in item=item_id")
    written = build_and_show(
        sources, out, responses, columns=columns, baseline=baseline, margin_pp=margin
    )
    if written.failures:
        raise typer.Exit(1)


def build_and_show(
    sources: Sequence[str | PathLike[str]],
    out: str | PathLike[str],
    responses: bool = False,
    *,
    columns: Mapping[str, str] | None = None,
    baseline: str | None = None,
    margin_pp: float | None = None,
) -> "Report":
    """Write the report while showing progress, then print its headline and where it is."""
    with _progress_display() as progress, rarer_garbage_collection():  # for the imports too
        from wordtrial.analysis.report import write_report

        written = write_report(
            sources,
            out,
            columns=columns,
            responses=responses,
            baseline=baseline,
            margin_pp=margin_pp,
            progress=progress,
        )
    _show(written, plain_console())
    return written


@contextmanager
def _progress_display() -> Iterator["Progress"]:
    """A bar on a terminal, and elsewhere a line for each stage."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, highlight=False)
    stages: set[str] = set()
    with Progress(console=console, transient=True, disable=not console.is_interactive) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: int, steps: int) -> None:
            if stage not in stages:
                stages.add(stage)
                bar.reset(task, description=stage, total=steps)
                if not console.is_interactive:
                    console.print(f"{stage} ...")
            bar.update(task, completed=done)

        yield show


def _show(written: "Report", console: "Console") -> None:
    def say(text: str, style: str = "") -> None:
        console.print(result_line(text), style=style, soft_wrap=True)

    for line in written.summary:
        say(line)
    if (accuracy := written.tables.get("accuracy")) is not None:
        _print_scores(accuracy, written.tables.get("grader_checks"), console)
    if (effects := written.tables.get("effects")) is not None:
        baseline, margin = effects[["reference", "margin_pp"]].iloc[0]
        say(f'Effects against {baseline}. "No effect" means within {margin:g} points.', "bold")
        _print_table(effects[list(EFFECT_COLUMNS)], console)
    for verdict in written.verdicts:
        say(verdict)
        say("")
    for warning in written.warnings:
        say(warning, "yellow")
    if (warnings := written.tables.get("warnings")) is not None and warnings.empty:
        say("No warnings.")
    for note in written.left_out:
        say(note, "yellow")
    for failure in written.failures:
        say(f"This part of the report failed: {failure}", "red")
    say(f"Report: {written.html}", "bold")


def _print_scores(
    accuracy: "pd.DataFrame", grader_checks: "pd.DataFrame | None", console: "Console"
) -> None:
    names = {} if grader_checks is None else {"accuracy_pct": "score_pct"}
    _print_table(accuracy.reindex(columns=ACCURACY_COLUMNS).rename(columns=names), console)
    if grader_checks is not None and grader_checks["orders_disagree_pct"].count() > 1:
        console.print("In pairs, 50% ties with the baseline, whose own score is over all the arms.")


def _print_table(data: "pd.DataFrame", console: "Console") -> None:
    from rich.box import SIMPLE_HEAD
    from rich.table import Table

    from wordtrial.analysis.layout.grids import plain

    columns = plain(data).columns
    table = Table(box=SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for column in columns:
        # On two lines, the headers leave room for the arms' names in 80 columns.
        header = column.header.replace(" ", "\n", 1)
        table.add_column(header, justify="right" if column.numeric else "left", overflow="fold")
    for row in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*map(result_line, row))
    console.print(table)
