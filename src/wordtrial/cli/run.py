"""`wordtrial run`: a study, from its file to its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from wordtrial.cli.run_options import run_options
from wordtrial.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from wordtrial.analysis.report import Report
    from wordtrial.store.folder import Location
    from wordtrial.study.run.options import RunOptions
    from wordtrial.study.spec.study import Study

EXIT_INCOMPLETE = 1
EXIT_INTERRUPTED = 130
RESUME = "Finished trials are stored, and the same command resumes."

Models = Annotated[
    list[str] | None, Option(help="Replaces the study's models. Repeat it for several.")
]
Translators = Annotated[list[str] | None, Option(help="Replaces the study's translators.")]
Items = Annotated[str | None, Option(help="Replaces each task's items: core, generated or a file.")]
Count = Annotated[int | None, Option(min=1, help="At most this many items of each task.")]
StopEarly = Annotated[
    bool | None, Option(help="Stop each arm at the first of ten looks that gives its verdict.")
]


def _token_count(text: str) -> int:
    from wordtrial.files import validated
    from wordtrial.study.spec.file import CapEntry

    return validated(CapEntry, {"tokens": text}, "--cap-tokens").tokens or 0


def run(
    study: Annotated[Path, Argument(help="The study file.", show_default=False)],
    model: Models = None,
    translator: Translators = None,
    items: Items = None,
    count: Count = None,
    stop_early: StopEarly = None,
    log_dir: Annotated[
        str | None, Option(help="The study's folder, or an s3:// URL.", show_default="logs/NAME")
    ] = None,
    prices: Annotated[Path | None, Option(help="Prices, in Inspect's model-cost format.")] = None,
    cap_tokens: Annotated[
        int | None,
        Option(
            parser=_token_count,
            metavar="N",
            help="Stop once the folder's calls have used this many tokens.",
        ),
    ] = None,
    cap_cost: Annotated[
        float | None, Option(help="Stop once they have cost this many dollars.")
    ] = None,
    max_connections: Annotated[
        int | None, Option(min=1, help="Calls at once to each endpoint, over all workers.")
    ] = None,
    max_retries: Annotated[
        int | None, Option(min=0, help="Retries of a failed call.", show_default="8")
    ] = None,
    attempt_timeout: Annotated[
        int | None, Option(min=1, help="Seconds to wait for one call.", show_default="900")
    ] = None,
    batch: Annotated[bool | None, Option(help="Use the providers' batch APIs.")] = None,
    cache: Annotated[bool | None, Option(help="Use Inspect's cache of replies.")] = None,
    workers: Annotated[
        int | None,
        Option(min=1, help="Start this many Dask workers; with --scheduler, wait for this many."),
    ] = None,
    scheduler: Annotated[str | None, Option(help="The address of your Dask scheduler.")] = None,
    allow_cut_off: Annotated[
        bool, Option("--allow-cut-off", help="Go on with a model whose replies are all cut off.")
    ] = False,
    responses: Annotated[
        bool, Option("--responses", help="Add the analyses that read every reply's text.")
    ] = False,
) -> None:
    """Run a study and report on it. The same command resumes."""
    from rich.console import Console

    from wordtrial.store.folder import storage_fault
    from wordtrial.study.run.runner import study_folder
    from wordtrial.study.spec.study import load_study

    options = run_options(
        cap_tokens=cap_tokens,
        cap_cost=cap_cost,
        max_connections=max_connections,
        max_retries=max_retries,
        attempt_timeout=attempt_timeout,
        batch=batch,
        cache=cache,
        workers=workers,
        scheduler=scheduler,
        allow_cut_off=allow_cut_off,
        log_dir=log_dir,
    )
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    loaded = load_study(
        study,
        models=model or (),
        prices=prices,
        translators=translator or (),
        items=items,
        count=count,
        stop_early=stop_early,
    )
    try:
        complete = _run_and_report(loaded, options, console, responses)
    except KeyboardInterrupt:
        console.print(f"Interrupted. {RESUME}")
        raise typer.Exit(EXIT_INTERRUPTED) from None
    except OSError as error:
        console.print(f"{storage_fault(study_folder(loaded, log_dir), error)}\n{RESUME}")
        complete = False
    if not complete:
        raise typer.Exit(EXIT_INCOMPLETE)


def _run_and_report(
    study: "Study", options: "RunOptions", console: "Console", responses: bool
) -> bool:
    from wordtrial.study.run.runner import study_run

    with study_run(study, options, console) as running:
        console.print(f"Study {study.file.name}, in {running.folder}")
        outcome, is_reported = running.execute(), True
        console.print(
            f"{outcome.finished:,} trials are stored. Spent so far: {running.tally.spend}."
        )
        if outcome.finished and not running.tally.stopped_by:
            try:
                report = _report(running.folder, responses)
                is_reported = not report.failures
                if "effects" in report.tables:  # from now on the plan cannot change unseen
                    running.mark_reported()
            except InputError as error:
                if not outcome.problems:
                    raise
                console.print(f"There is no report yet: {error.message}")
    if outcome.problems:
        console.print("\n".join(["", "The study is incomplete.", *outcome.problems, RESUME]))
    return is_reported and not outcome.problems


def _report(folder: "Location", responses: bool) -> "Report":
    from wordtrial.cli.report import build_and_show
    from wordtrial.store.folder import REPORT

    return build_and_show([folder.url], (folder / REPORT).url, responses)
