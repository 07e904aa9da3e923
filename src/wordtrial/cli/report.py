"""The commands that work on stored trials: `report`, `gate`, `label` and `rescore`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wordtrial.cli.options import (
    AllowBroken,
    Baseline,
    Responses,
    ScopeOption,
    TableColumns,
    read_pairs,
)
from wordtrial.errors import InputError
from wordtrial.memory import rarer_garbage_collection
from wordtrial.terminal import Terminal, one_line

if TYPE_CHECKING:
    import pandas as pd

    from wordtrial.analysis.report import Report

ACCURACY_COLUMNS = ("condition", "accuracy_pct", "answered_pct", "trials")
EFFECT_COLUMNS = ("condition", "effect_pp", "low_pp", "high_pp", "p_adjusted", "verdict")
Factors = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A table's column that holds one factor of a crossed design."),
]
Accept = Annotated[
    list[str] | None, Option(metavar="CODE", help="A finding that may not withhold the pass.")
]


def report(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="Logs, study folders, tables or other tools' results. ARM=PATH names the arm.",
        ),
    ],
    out: Annotated[str, Option(metavar="DIR", help="The report's folder, or a URL.")],
    column: TableColumns = None,
    factor: Factors = None,
    responses: Responses = False,
    baseline: Baseline = None,
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help='The margin for "no effect": the study\'s, or 3.'),
    ] = None,
    accept: Accept = None,
    scope: ScopeOption = None,
    full: Annotated[
        bool, Option("--full", help="Write every table and figure, with those of the papers.")
    ] = False,
) -> None:
    """Analyse logs or a trial table, and write the report. Exits with 1 if a part failed."""
    columns = read_pairs(column, "--column", "OURS=THEIRS, as in item=item_id")
    _write_and_show(
        sources,
        out,
        responses=responses,
        columns=columns,
        factors=factor or (),
        baseline=baseline,
        margin_pp=margin,
        accept=accept or (),
        scope=scope,
        full=full,
    )


def gate(
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="A study's folder or file, or any source of a report."),
    ],
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="The loss that would matter: the study's, or 3."),
    ] = None,
    baseline: Baseline = None,
    column: TableColumns = None,
    factor: Factors = None,
    accept: Accept = None,
    scope: ScopeOption = None,
    allow_broken: AllowBroken = None,
) -> None:
    """Print the summary. Exit 0 if no worse, 1 if worse, and 3 if neither is shown."""
    from wordtrial import api

    columns = read_pairs(column, "--column", "OURS=THEIRS, as in item=item_id")
    result = api.gate(
        *sources,
        margin=margin,
        baseline=baseline,
        columns=columns,
        factors=factor or (),
        accept=accept or (),
        scope=scope,
        allow_broken=allow_broken,
    )
    Terminal().show(str(result))
    raise typer.Exit(result.exit_code)


def label(
    folder: Annotated[str, Argument(help="A study's folder, or one that holds graded logs.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Export a blind sample of replies as CSV.")
    ] = None,
    count: Annotated[int, Option(min=1, help="How many replies to export.")] = 100,
    read: Annotated[
        Path | None, Option(metavar="FILE", help="Store the labels of a filled sheet.")
    ] = None,
) -> None:
    """Export replies for people to label, or read their labels back to correct the effects."""
    from wordtrial.analysis.grading.labels import read_labels, write_labels
    from wordtrial.analysis.grading.sheet import blind_sheet, read_sheet, write_sheet
    from wordtrial.analysis.loading import load
    from wordtrial.store.folder import REPORT, Location

    if (out is None) == (read is None):
        raise InputError("Give either --out FILE to export a sheet, or --read FILE to read one.")
    place = Location.of(folder)
    if place.path.is_file():
        raise InputError(f"Name the folder of the logs, and not the file {folder}.")
    trials = load(place.url).trials
    if out:
        sheet = blind_sheet(trials, count)
        write_sheet(sheet, out)
        Terminal().say(f"Wrote {len(sheet):,} rows to {out}. Fill in `label` from the top down.")
    if read:
        labels = read_sheet(read, trials)
        write_labels(place, read_labels([place]) | labels)
        Terminal().say(f"Stored {len(labels):,} labels. Every report on {folder} now uses them.")
        _write_and_show([place.url], (place / REPORT).url)


def rescore(
    source: Annotated[str, Argument(help="A log, or a folder of logs.")],
    out: Annotated[str, Option(help="The folder for the rescored copies.")],
) -> None:
    """Score stored replies again with the current instruments. No model is called."""
    from rich.progress import track

    from wordtrial.running.rescore import Rescoring

    rescoring = Rescoring(source, out)
    for _ in track(rescoring.run(), "Rescoring", total=len(rescoring.logs), transient=True):
        pass
    for note in rescoring.left_out:
        Terminal().say(f"Left out: {note}")
    counts = rescoring.counts
    Terminal().say(
        f"Rescored {counts.trials:,} trials into {out}. "
        f"The answer read changed in {counts.changed_answers:,}. The originals are untouched."
    )
    if counts.failures:
        Terminal().say(
            f"{counts.failures:,} trials were really failures, and are now missing. "
            f"Fill them by running the study with --log-dir {out}, or with `inspect eval-retry`."
        )


def _write_and_show(sources: Sequence[str], out: str, **options: Any) -> None:
    with Terminal().showing_stages() as progress, rarer_garbage_collection():  # for the imports too
        from wordtrial.analysis.report import write_report

        written = write_report(sources, out, progress=progress, **options)
    show_report(written)
    if written.failures:
        raise typer.Exit(1)


def show_report(written: "Report") -> None:
    """Print a report's headline, and where the report is."""
    console = Terminal(soft_wrap=False)
    say = console.say
    for line in written.summary:
        say(line)
    if (accuracy := written.tables.get("accuracy")) is not None:
        _print_scores(accuracy, written.tables.get("grader_checks"), console)
    if (factors := written.tables.get("factor_effects")) is not None:
        say("Main effects, and then interactions.", style="bold")
        _print_table(factors[["term", "level", *EFFECT_COLUMNS[1:]]], console)
    elif (effects := written.tables.get("effects")) is not None:
        baseline, margin = effects[["reference", "margin_pp"]].iloc[0]
        say(
            f'Effects against {baseline}. "No effect" means within {margin:g} points.', style="bold"
        )
        _print_table(effects[list(EFFECT_COLUMNS)], console)
    for verdict in written.verdicts:
        say(verdict)
        say("")
    for warning in written.warnings:
        say(warning, style="yellow")
    if (
        (warnings := written.tables.get("warnings")) is not None
        and warnings.empty
        and not written.failures
    ):
        say("No warnings.")
    for note in written.left_out:
        say(note, style="yellow")
    for failure in written.failures:
        say(f"This part of the report failed: {failure}", style="red")
    say(f"Report: {written.html}", style="bold")


def _print_scores(
    accuracy: "pd.DataFrame", grader_checks: "pd.DataFrame | None", console: Terminal
) -> None:
    names = {} if grader_checks is None else {"accuracy_pct": "score_pct"}
    _print_table(accuracy.reindex(columns=ACCURACY_COLUMNS).rename(columns=names), console)
    if grader_checks is not None and grader_checks["orders_disagree_pct"].count() > 1:
        console.print("In pairs, 50% ties with the baseline, whose own score is over all the arms.")


def _print_table(data: "pd.DataFrame", console: Terminal) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.table import Table

    from wordtrial.analysis.layout.tables import plain

    columns = plain(data).columns
    table = Table(box=SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for column in columns:
        # On two lines, the headers leave room for the arms' names in 80 columns.
        header = column.header.replace(" ", "\n", 1)
        table.add_column(header, justify="right" if column.numeric else "left", overflow="fold")
    for row in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*map(one_line, row))
    console.print(table)
