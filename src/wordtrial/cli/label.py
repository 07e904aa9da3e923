"""`wordtrial label`: people check a grader, through a spreadsheet."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from wordtrial.errors import InputError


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
    from wordtrial.cli.report import build_and_show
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
        typer.echo(f"Wrote {len(sheet):,} rows to {out}. Fill in `label` from the top down.")
    if read:
        labels = read_sheet(read, trials)
        write_labels(place, read_labels([place]) | labels)
        typer.echo(f"Stored {len(labels):,} labels. Every report on {folder} now uses them.")
        if build_and_show([place.url], (place / REPORT).url).failures:
            raise typer.Exit(1)
