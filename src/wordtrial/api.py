"""wordtrial from Python. Each function does what the command of the same name does.

Options have the commands' names, with `_` for `-`. Nothing is printed unless `verbose` is set, and
a fault in what was given raises `InputError`. docs/python.md has examples.
"""

import asyncio
import ctypes
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import wraps
from os import PathLike, fspath
from threading import get_ident
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

from wordtrial.errors import InputError
from wordtrial.memory import rarer_garbage_collection
from wordtrial.store.folder import Location
from wordtrial.terminal import Terminal

if TYPE_CHECKING:
    import pandas as pd

    from wordtrial.records import Scope
    from wordtrial.workflows.ablate.folder import AblationResult
    from wordtrial.workflows.gate import GateResult
    from wordtrial.workflows.result import Result

File: TypeAlias = str | PathLike[str]
Table: TypeAlias = "File | Sequence[Mapping[str, Any]] | pd.DataFrame"
Models: TypeAlias = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_SECONDS_BETWEEN_LOOKS = 0.05


def _outside_any_event_loop(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Inspect starts an event loop, so where one already runs, as in a notebook, use a thread."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        def work() -> Value:
            with rarer_garbage_collection():
                return function(*arguments, **options)

        return _in_a_thread(work) if _is_loop_running() else work()

    return call


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _in_a_thread(work: Callable[[], Value]) -> Value:
    task = asyncio.current_task()
    cancellations = task.cancelling() if task else 0
    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(get_ident).result()
        future = pool.submit(copy_context().run, work)
        try:
            while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
                # Under `asyncio.run`, Ctrl-C raises nothing. It only cancels the waiting task.
                if task and task.cancelling() > cancellations:
                    raise asyncio.CancelledError
        except (KeyboardInterrupt, asyncio.CancelledError):
            # Only the main thread is interrupted, and the other would go on paying for calls.
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), interrupt)
            raise
        return future.result()


@_outside_any_event_loop
def run(
    study: File,
    *,
    log_dir: File | None = None,
    responses: bool = False,
    verbose: bool = False,
    **options: Any,
) -> "Result":
    """Run a study file and write its report. The same call resumes.

    Args:
        study: The study file.
        log_dir: The study's folder, or an s3:// URL. By default `logs/NAME`.
        responses: Whether to add the analyses that read every reply's text.
        verbose: Whether to print progress.
        options: Those of `wordtrial run`, such as `model`, `items` or `cap_cost`, or any key of a
            study file, which replaces the file's own.
    """
    from wordtrial.workflows.study import run_file

    folder = None if log_dir is None else _path(log_dir, "log_dir")
    terminal = Terminal(quiet=not verbose)
    return run_file(_path(study, "study"), folder, options, terminal, responses=responses)


@_outside_any_event_loop
def compare(
    old: File,
    new: File,
    *,
    items: Table,
    model: Models,
    new_model: str | None = None,
    log_dir: File = "logs/compare",
    responses: bool = False,
    verbose: bool = False,
    **options: Any,
) -> "Result":
    """Test a new prompt against the old one, and write the report. The same call resumes.

    Args:
        old: The baseline: a prompt file, or any condition.
        new: The prompt to test against it.
        items: A file, `hf:OWNER/NAME`, a list of dicts or a DataFrame.
        model: A model's name, an entry as in a study's `models`, or a list of them.
        new_model: The model for the new arm. Then `old` and `new` may be the same prompt.
        log_dir: The folder, or an s3:// URL. Trials that it holds are reused.
        responses: Whether to add the analyses that read every reply's text.
        verbose: Whether to print progress.
        options: Those of `wordtrial compare`, such as `margin`, `count` or `cap_cost`, or any
            other item option or key of a study file.
    """
    from wordtrial.workflows.compare import run_comparison

    return run_comparison(
        _path(old, "old"),
        _path(new, "new"),
        new_model=new_model,
        items=items,
        folder=Location.of(_path(log_dir, "log_dir")),
        given={"model": model, **options},
        terminal=Terminal(quiet=not verbose),
        responses=responses,
    )


@_outside_any_event_loop
def ablate(
    prompt: File,
    *,
    items: Table,
    model: Models,
    calls: int | None = None,
    pin: str | int | Sequence[str | int] = (),
    join: str | Sequence[str] = (),
    split: str | int | Sequence[str | int] = (),
    log_dir: File = "logs/ablate",
    verbose: bool = False,
    **options: Any,
) -> "AblationResult":
    """Test every rule of a prompt at once, and then a pruned prompt. The same call resumes.

    Args:
        prompt: The system prompt's file.
        items: A file, `hf:OWNER/NAME`, a list of dicts or a DataFrame.
        model: One model, as for `compare`.
        calls: The most calls in all, a grader's included.
        pin: Rules that always stay, as in "1,4-6".
        join: Groups of rules to test as one, as in ["2,5", "7-8"].
        split: Rules to test in parts, which are named 3a, 3b and so on.
        log_dir: The folder, or an s3:// URL.
        verbose: Whether to print progress.
        options: As for `compare`.
    """
    from wordtrial.workflows.ablate.folder import RuleChoices, run_ablation

    return run_ablation(
        _path(prompt, "prompt"),
        RuleChoices(_texts(pin), _texts(join), _texts(split)),
        items=items,
        calls=calls,
        folder=Location.of(_path(log_dir, "log_dir")),
        given={"model": model, **options},
        terminal=Terminal(quiet=not verbose),
    )


@_outside_any_event_loop
def gate(
    *sources: "Result | AblationResult | Table",
    margin: float | None = None,
    baseline: str | None = None,
    columns: Mapping[str, str] | None = None,
    factors: str | Sequence[str] = (),
    accept: str | Sequence[str] = (),
    scope: "Scope | None" = None,
    allow_broken: int | None = None,
) -> "GateResult":
    """Whether every arm in question is shown to be no worse than the baseline. Calls no model.

    `assert wordtrial.gate(result).passed` is a whole test, and pytest shows the reason if it fails.

    Args:
        sources: A result, or else study folders, study files, logs, trial tables or a DataFrame.
        margin: The loss that would matter, in points. By default the study's, or else 3.
        baseline: The arm to compare with. By default the study's, or else `control`.
        columns: Our column names, mapped to a trial table's own.
        factors: A trial table's columns that hold the factors of a crossed design.
        accept: The codes of findings that may not withhold the pass.
        scope: `cases` or `general`. By default the one that the study ran in. Another tool's
            results are judged as cases where they are too few for a general verdict.
        allow_broken: How many cases may break, in the cases scope.
    """
    from wordtrial.workflows.gate import judge

    return judge(
        sources,
        margin=margin,
        baseline=baseline,
        columns=columns,
        factors=_texts(factors),
        accept=_texts(accept),
        scope=scope,
        allow_broken=allow_broken,
    )


def _path(given: object, name: str) -> str:
    if not isinstance(given, str | PathLike):
        raise InputError(f"`{name}` must be a path, not {given!r:.60}.")
    return str(fspath(given))


def _texts(given: str | int | Sequence[str | int]) -> list[str]:
    return [str(given)] if isinstance(given, str | int) else [str(one) for one in given]
