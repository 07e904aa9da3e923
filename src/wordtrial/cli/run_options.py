"""The command line's options for how a study is run."""

from typing import TYPE_CHECKING

from wordtrial.errors import InputError

if TYPE_CHECKING:
    from wordtrial.study.run.options import RunOptions


def run_options(
    *,
    cap_tokens: int | None,
    cap_cost: float | None,
    max_connections: int | None,
    max_retries: int | None,
    attempt_timeout: int | None,
    batch: bool | None,
    cache: bool | None,
    workers: int | None,
    scheduler: str | None,
    allow_cut_off: bool,
    log_dir: str | None,
) -> "RunOptions":
    from wordtrial.store.spend import Cap
    from wordtrial.study.run.options import RunOptions

    if cap_cost is not None and not cap_cost > 0:
        raise InputError(f"--cap-cost must be above 0, not {cap_cost:g}.")
    transport = {
        "max_connections": max_connections,
        "max_retries": max_retries,
        "attempt_timeout": attempt_timeout,
        "batch": batch,
        "cache": cache,
    }
    return RunOptions(
        log_dir=log_dir,
        cap=Cap(cap_tokens, cap_cost),
        workers=workers,
        scheduler=scheduler,
        allow_cut_off=allow_cut_off,
        transport={name: value for name, value in transport.items() if value is not None},
    )
