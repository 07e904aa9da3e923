"""`wordtrial rescore`."""

from typing import Annotated

import typer


def rescore(
    source: Annotated[str, typer.Argument(help="A log, or a folder of logs.")],
    out: Annotated[str, typer.Option(help="The folder for the rescored copies.")],
) -> None:
    """Score stored replies again with the current instruments. No model is called."""
    from rich.progress import track

    from wordtrial.study.rescore import Rescoring

    rescoring = Rescoring(source, out)
    for _ in track(rescoring.run(), "Rescoring", total=len(rescoring.logs), transient=True):
        pass
    for note in rescoring.left_out:
        typer.echo(f"Left out: {note}")
    typer.echo(
        f"Rescored {rescoring.trials:,} trials into {out}. "
        f"The answer read changed in {rescoring.changed_answers:,}. The originals are untouched."
    )
