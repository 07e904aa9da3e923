"""Running a study in a folder: the checks before any call, and then each stage in turn."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rich.console import Console

from wordtrial.datasets.audit import audit_items
from wordtrial.errors import InputError, UnfinishedError, printable
from wordtrial.findings import Finding, collecting, note
from wordtrial.providers import check_batches, price_of
from wordtrial.records import StudyRecord
from wordtrial.rewriting.translation import ready_rewrites, rewriting_conditions
from wordtrial.running.driver import Driver, RunOptions, Session, route_to
from wordtrial.running.grading import StudyGrading
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.running.tally import Tally, price_needed
from wordtrial.spec.cells import Cell, expand
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study
from wordtrial.stages.looks import may_stop_early
from wordtrial.stages.pilot import with_chosen_levels
from wordtrial.stages.rewrites import (
    RewritingStage,
    ValidationStage,
    paraphrasers,
    with_paraphrases,
)
from wordtrial.stages.rounds import runs_in_rounds
from wordtrial.stages.series import with_series
from wordtrial.stages.stage import GradingStage, Stage, TrialStage
from wordtrial.stages.upgrade import as_begun, upgrade_stored
from wordtrial.store.folder import BATCHES, Location, usual_folder
from wordtrial.store.index import TrialIndex
from wordtrial.store.locks import locked
from wordtrial.store.plan import check_folder, read_record, write_record
from wordtrial.store.spend import Cap, Spend

if TYPE_CHECKING:
    from wordtrial.running.workers import WorkerPool


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """How a run ended."""

    folder: Location
    finished: int  # the plan's stored trials; 0 if the run left nothing to report on
    problems: list[str]  # lines that say what is missing and why; none if the study is complete
    spend: Spend  # over all the folder's runs
    stopped: bool  # by a fault, such as a full disk, after which no report should be tried


def study_folder(study: Study, log_dir: str | None) -> Location:
    """Where the study runs."""
    return Location.of(log_dir or usual_folder(study.file.name))


def stages_of(study: Study) -> list[Stage]:
    """The stages that the study needs, in order."""
    listed: list[tuple[Stage, object]] = [
        (RewritingStage(), rewriting_conditions(study)),
        (TrialStage(), True),
        (ValidationStage(), study.file.validation),
        (GradingStage(), StudyGrading.is_needed(study)),
    ]
    return [stage for stage, is_needed in listed if is_needed]


def run_study(
    study: Study,
    options: RunOptions,
    *,
    console: Console | None = None,
    findings: Iterable[Finding] = (),
    state: Mapping[str, Any] | None = None,
    cells: Sequence[Cell] | None = None,
    stages: Sequence[Stage] | None = None,
    spent_before: Spend | None = None,
) -> RunResult:
    """Run whatever the study's folder lacks. The same call again resumes.

    Args:
        study: What to run.
        options: Where and how to run it.
        console: Where to show progress. Without one, nothing is printed.
        findings: Those noted while the study was loaded. `study.json` stores them, with the ones
            that are noted while it runs.
        state: JSON values for `study.json` to keep, by name.
        cells: Replace the study's own.
        stages: Replace `stages_of(study)`.
        spent_before: Spent elsewhere, and counted towards the cap.
    """
    console = console or Console(quiet=True)
    stages = stages_of(study) if stages is None else stages
    if study.file.repeats or runs_in_rounds(study):  # a repeat from the cache is no new draw
        options = replace(options, transport={**options.transport, "cache": False})
    folder = study_folder(study, options.log_dir)
    check_folder(folder)
    if options.scheduler:
        console.print(f"Waiting for workers at {options.scheduler}")
    with _worker_pool(options) as pool, collecting() as found:
        found.extend(findings)
        rewrites = ready_rewrites(study)
        cells = expand(study, rewrites) if cells is None else cells
        study, cells = as_begun(study, cells, read_record(folder))
        plan = Plan(study=study, cells=tuple(cells), rewrites=rewrites, state=state or {})
        for stage in stages:
            stage.check(plan)
        helpers = [model for stage in stages for model in stage.models(plan)]
        helpers += paraphrasers(study)
        session = _new_session(plan, options, console, helpers, pool)
        with locked(folder):
            _audit_own_items(study, session)
            upgrade_stored(plan, session)
            session.close_logs()
            session.tally.spend = session.index.spend + (spent_before or Spend())
            return _run_locked(plan, stages, Runner(session, pool), found)


def _run_locked(
    plan: Plan, stages: Sequence[Stage], runner: Runner, findings: list[Finding]
) -> RunResult:
    session, tally = runner.session, runner.session.tally
    earlier, finished = runner.stored_record(), 0
    try:
        may_stop_early(plan, runner)  # a refusal comes before any call
        plan = with_paraphrases(plan, runner)
        plan = with_chosen_levels(plan, runner)  # every stage needs the items
        plan = with_series(plan, runner)
        for stage in stages if len(stages) > 1 else ():
            stage.try_models(plan, runner)
        for stage in stages:
            plan = stage.run(plan, runner)
    except UnfinishedError as error:
        plan = plan.with_problems(error.message)
    except BaseException:
        with suppress(InputError, OSError):  # the first fault is the one to show
            session.close_logs()
            _undo_if_fruitless(earlier, runner)
        raise
    else:
        if not (plan.problems and _undo_if_fruitless(earlier, runner)):
            finished = _count_finished(plan, session)
            _record_ending(plan, runner, findings)
    return RunResult(
        folder=session.folder,
        finished=finished,
        problems=[*plan.problems, *tally.reasons()] if plan.problems or tally.stopped_by else [],
        spend=tally.spend,
        stopped=bool(tally.stopped_by),
    )


def _undo_if_fruitless(earlier: StudyRecord | None, runner: Runner) -> bool:
    """Put the earlier plan back if trials were tried and none finished, as after a mistyped model.

    Returns whether the folder now holds no result of this run's plan.
    """
    folder = runner.session.folder
    now = read_record(folder)
    if runner.trials_finished or not runner.has_tried or now is None:
        return False
    if earlier and earlier.current.cells == now.current.cells:
        return False
    write_record(folder, earlier or now.model_copy(update={"untried": True}))
    return True


def _record_ending(plan: Plan, runner: Runner, findings: list[Finding]) -> None:
    session, given_up = runner.session, runner.given_up(plan.cells)
    for line in dict.fromkeys(
        f"Gave up on item {one.item} of {one.task} under {one.condition} with {one.model}, since "
        f"the {one.by} failed on it in two runs: {one.error}"
        for one in given_up
    ):
        session.say(printable(line))
    if record := read_record(session.folder):
        record.findings, record.given_up = findings, given_up
        record.complete = not (plan.problems or session.tally.stopped_by)
        write_record(session.folder, record)


def _count_finished(plan: Plan, session: Session) -> int:
    trials = (session.index.trials_of(cell.key).values() for cell in plan.cells)
    states = Counter(trial.state for own in trials for trial in own)
    if states["unscored"]:
        session.say(
            f"The task's own scorer left {states['unscored']:,} trials unscored. They are left "
            "out of the results, and another run does not repeat them."
        )
    return states["finished"]


def _worker_pool(options: RunOptions) -> AbstractContextManager["WorkerPool | None"]:
    if not (options.workers or options.scheduler):
        return nullcontext()
    if find_spec("distributed") is None:
        raise InputError("--workers and --scheduler need Dask: pip install 'dask[distributed]'")
    from wordtrial.running.workers import connected

    return connected(options.scheduler, options.workers)


def _new_session(
    plan: Plan,
    options: RunOptions,
    console: Console,
    helpers: Sequence[ModelEntry],
    pool: "WorkerPool | None",
) -> Session:
    study, folder = plan.study, study_folder(plan.study, options.log_dir)
    given, own = options.cap, study.file.cap
    cap = Cap(given.tokens or own.tokens, given.cost or own.cost)
    tally = Tally(cap=cap, prices=study.prices, allow_cut_off=options.allow_cut_off)
    driver = Driver(options=options, tally=tally, say=console.print, batch_folder=folder / BATCHES)
    models = [*study.models, *helpers]
    _check_costs(models, driver)
    # Opening a model shows a missing key before any call.
    route = pool.route_to if pool else route_to
    endpoints = {model.label: route(model).endpoint for model in study.models}
    for model in helpers:
        route_to(model)
    index = TrialIndex(folder, study.prices)
    return Session(index=index, driver=driver, console=console, models=models, endpoints=endpoints)


def _check_costs(paid: Sequence[ModelEntry], driver: Driver) -> None:
    """Refuse a cap on cost without prices, and batches for a model that has none."""
    unpriced = sorted(
        {model.model for model in paid if not price_of(driver.tally.prices, model.model)}
    )
    if driver.tally.cap.cost is not None and unpriced:
        raise InputError(price_needed(unpriced))
    for model in paid:
        if driver.options.transport_for(model).get("batch"):
            check_batches(model)


def _audit_own_items(study: Study, session: Session) -> None:
    for task in study.tasks:
        for flaw in audit_items(task.items) if task.entry.has_own_items else ():
            session.say(printable(f"Warning ({flaw.code}) in {task.name}: {flaw.message}"))
            note(flaw)
