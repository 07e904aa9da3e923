"""`wordtrial compare`: two prompt files become a study, which is then run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wordtrial.cli.run import run
from wordtrial.cli.shared_options import item_options, taken_by, with_options_of
from wordtrial.cli.terminal import printable

if TYPE_CHECKING:
    from wordtrial.store.folder import Location


@with_options_of(run, "study")
@with_options_of(item_options)
def compare(
    old: Annotated[str, Argument(help="The baseline: a prompt file, or any condition.")],
    new: Annotated[str, Argument(help="The prompt to test against it.")],
    model: Annotated[list[str], Option(help="Such as openai/gpt-5.6-luna. Repeat it for several.")],
    log_dir: Annotated[
        str, Option(help="The folder, or an s3:// URL. Trials that it holds are reused.")
    ] = "logs/compare",
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="The loss that would matter.", show_default="3"),
    ] = None,
    temperature: Annotated[
        float | None, Option(min=0, max=2, help="Of each item's one trial.", show_default="0")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, help="The cap on each reply.", show_default="2048")
    ] = None,
    answer_request: Annotated[
        str | None,
        Option(metavar="TEXT", help="Replaces the line that ends each question; false removes it."),
    ] = None,
    **options: Any,
) -> None:
    """Test a new prompt against the old one. The same command resumes."""
    from wordtrial.store.folder import Location
    from wordtrial.study.compare.folder import STUDY, Comparison, write_comparison
    from wordtrial.study.compare.pair import load_pair

    keys = {
        "margin_pp": margin,
        "temperatures": None if temperature is None else [temperature],
        "max_tokens": max_tokens,
        "answer_request": False if answer_request == "false" else answer_request,
    }
    comparison = Comparison(
        pair=load_pair(old, new),
        models=[name.strip() for given in model for name in given.split(",")],
        task=item_options(**taken_by(item_options, options)),
        keys={key: value for key, value in keys.items() if value is not None},
    )
    folder = Location.of(log_dir)
    written = write_comparison(comparison, folder)
    pair = comparison.pair
    typer.echo(printable(f"Comparing {pair.new.name} with {pair.old.name}: {folder / STUDY}"))
    if written.kept:
        typer.echo(f"Your edits to it still hold: {', '.join(written.kept)}.")
    for copy in written.saved:
        typer.echo(printable(f"A file that you edited was replaced. Yours is now {copy}"))
    with _on_local_disk(folder, written.files) as local:
        run(local / STUDY, log_dir=folder.url, **options)


@contextmanager
def _on_local_disk(folder: "Location", files: dict[str, str]) -> Iterator[Path]:
    from wordtrial.store.folder import Location

    if folder.is_local:
        yield Path(folder.url)
        return
    with TemporaryDirectory(prefix="wordtrial-") as scratch:
        for name, text in files.items():
            (Location.of(scratch) / name).write(text.encode())
        yield Path(scratch)
