"""Taking a study from its rewrites to its last trial."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from wordtrial.datasets.audit import audit_items
from wordtrial.errors import InputError
from wordtrial.records import StudyRecord
from wordtrial.store.folder import Location, file_name
from wordtrial.store.locks import locked
from wordtrial.store.plan import check_folder, read_record, revised, write_record
from wordtrial.store.spend import Cap
from wordtrial.store.stored import CellKey, StoredLog, read_stored, spent, tidy
from wordtrial.study.providers import OpenModels, default_connections
from wordtrial.study.rewriting import UnfinishedError
from wordtrial.study.rewriting.targets import Targets, check_validation, validation_jobs
from wordtrial.study.rewriting.translation import (
    REWRITES_FOLDER,
    Translation,
    ready_rewrites,
    rewrite_jobs,
)
from wordtrial.study.run.executors import Executor, executor_for
from wordtrial.study.run.jobs import Job, grouped, merge_small
from wordtrial.study.run.options import RunOptions
from wordtrial.study.run.outcome import Outcome, outcome_of
from wordtrial.study.run.progress import showing_progress
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.cells import Cell, empty_cells, expand
from wordtrial.study.spec.models import ModelEntry
from wordtrial.study.spec.planned import plan_of
from wordtrial.study.spec.study import Study


def study_folder(study: Study, log_dir: str | None) -> Location:
    return Location.of(log_dir or Path("logs") / file_name(study.file.name))


@contextmanager
def study_run(study: Study, options: RunOptions, console: Console) -> Iterator["StudyRun"]:
    """A run of the study that has its folder to itself."""
    models = OpenModels()
    if options.scheduler:
        console.print(f"Waiting for workers at {options.scheduler}")
    with executor_for(options, models) as executor:
        run = StudyRun(study, options, executor, models, console)
        with locked(run.folder):
            yield run


class StudyRun:
    def __init__(
        self,
        study: Study,
        options: RunOptions,
        executor: Executor,
        models: OpenModels,
        console: Console,
    ) -> None:
        """Checks all that can be checked without a model call, and writes nothing."""
        self.study, self.options, self.executor, self.console = study, options, executor, console
        self.folder = study_folder(study, options.log_dir)
        check_folder(self.folder)
        self.trials = self.folder / "trials"
        self.tally = Tally(cap=_cap(study, options))
        self.stored: dict[CellKey, StoredLog] = {}
        self.translation = Translation(
            study=study,
            options=options,
            folder=self.folder / REWRITES_FOLDER,
            models=models,
            tally=self.tally,
            console=console,
        )
        self.rewrites = ready_rewrites(study)
        self.cells = expand(study, self.rewrites)
        check_validation(study, self.rewrites)
        self.connections = {model.label: executor.check_model(model) for model in study.models}
        if rewrite_jobs(study) or validation_jobs(study):
            for helper in filter(None, [*study.translators, study.file.judge]):
                default_connections(helper)

    def execute(self) -> Outcome:
        """Run whatever the folder lacks."""
        self._audit_own_items()
        self._take_stock()
        try:
            self._main_stage()
        except UnfinishedError as error:  # no arm runs before all can, side by side
            problems = ["The rewrites are unfinished, so no trial was run.", error.message]
            return Outcome(finished=0, problems=problems)
        not_begun = []
        if self.study.file.validation and not all(c.is_complete(self.stored) for c in self.cells):
            not_begun.append("Validation waits for the main trials.")
        elif self.study.file.validation:
            try:
                self._validation_stage()
            except UnfinishedError as error:
                not_begun += ["The variants for validation are unfinished.", error.message]
        return outcome_of(self.cells, self.stored, self.tally, not_begun)

    def _audit_own_items(self) -> None:
        for task in self.study.tasks:
            if task.entry.has_own_items:
                for finding in audit_items(task.items):
                    self.console.print(
                        f"Warning ({finding.code}) in {task.name}: {finding.message}"
                    )

    def _main_stage(self) -> None:
        if jobs := rewrite_jobs(self.study):
            for job in jobs:
                texts = self.translation.main(job)
                self.rewrites.setdefault((job.task.name, job.condition.name), []).append(texts)
            self.cells = expand(self.study, self.rewrites)
        for cell in empty_cells(self.study, self.rewrites):
            if cell.model == self.study.models[0].label:
                self.console.print(
                    f"Warning: {cell.condition} does not run on {cell.task}, since no rewrite by "
                    f"{cell.translator} was accepted."
                )
        self._record()
        self._evaluate(self.cells)

    def _validation_stage(self) -> None:
        targets, added = Targets(self.study, self.folder, self.cells), []
        for job in validation_jobs(self.study):
            chosen = targets.of(job)
            if chosen and (texts := self.translation.variants(job, chosen)).samples:
                arm = (job.task.name, job.condition.name, job.translator.label)
                added += [
                    replace(cell, rewrites=texts)
                    for cell in self.cells
                    if (cell.task.name, cell.arm.name, cell.record.translator) == arm
                ]
        self.cells = [*self.cells, *added]
        self._record()
        self._evaluate(added)

    def mark_reported(self) -> None:
        if record := read_record(self.folder):
            write_record(self.folder, record.model_copy(update={"reported": True}))

    def _take_stock(self) -> None:
        logs = read_stored(self.folder)
        self.tally.spend = spent(logs, self.study.prices)
        self.stored = tidy(logs, self.trials)

    def _record(self) -> None:
        cells = [cell.record for cell in self.cells] + empty_cells(self.study, self.rewrites)
        plan, record = plan_of(self.study, cells), read_record(self.folder)
        # Until a trial has finished nothing has been seen, so the plan is still open.
        if record is None or not any(log.finished for log in self.stored.values()):
            file = self.study.file
            first = StudyRecord(name=file.name, screening=file.screening, first=plan, current=plan)
            write_record(self.folder, first)
            return
        updated = revised(record, plan)
        write_record(self.folder, updated)
        for change in updated.changes[len(record.changes) :]:
            self.console.print(f"The plan has changed. {change.partition(': ')[2]}")

    def _evaluate(self, cells: Sequence[Cell]) -> None:
        pending = [cell for cell in cells if not cell.is_complete(self.stored)]
        total = sum(len(cell.trials) for cell in cells)
        to_run = sum(len(cell.missing(self.stored)) for cell in pending)
        self.console.print(f"{to_run:,} of {total:,} trials to run.")
        if not pending:
            return
        if self.trials.is_local:
            Path(self.trials.url).mkdir(exist_ok=True)
        jobs = self._jobs(pending)
        self.tally.finished = total - to_run
        with showing_progress(
            self.console,
            lambda: f"{self.tally.finished:,} of {total:,} trials, {self.tally.spend}",
            lambda: self.tally.finished / total,
        ):
            self.executor.run(self._probes(jobs), self.tally)
            self.executor.run(jobs, self.tally)
        self._take_stock()

    def _jobs(self, cells: Sequence[Cell]) -> list[Job]:
        seed, jobs = self.study.file.seed, []
        for group in grouped(cells, seed):
            model = group[0].model
            transport = self.options.transport_for(model)
            job = Job(
                groups=(group,),
                trials=self.trials,
                seed=seed,
                connections=transport.pop("max_connections", self.connections[model.label]),
                transport=transport,
                prices=self.study.prices,
            )
            jobs.append(job)
        # Merging would leave workers idle, or put more trials in flight when a cap is reached.
        keep_apart = self.options.workers or self.options.scheduler or self.tally.cap
        return jobs if keep_apart else merge_small(jobs)

    def _probes(self, jobs: Sequence[Job]) -> list[Job]:
        """A first trial of each untried model, so that a bad one is not found hours later."""
        tried = {(key.model, key.model_hash) for key, log in self.stored.items() if log.finished}
        tried.add((jobs[0].model.label, jobs[0].model.hash))  # it goes first anyway
        probes = []
        for job in jobs:
            identity = (job.model.label, job.model.hash)
            if identity not in tried and not (job.model.is_local or job.transport.get("batch")):
                tried.add(identity)
                probes.append(replace(job, groups=job.groups[:1], probe=True))
        return probes


def _cap(study: Study, options: RunOptions) -> Cap:
    cap = Cap(options.cap.tokens or study.file.cap.tokens, options.cap.cost or study.file.cap.cost)
    paid: list[ModelEntry | None] = [*study.models, *study.translators, study.file.judge]
    unpriced = sorted({m.model for m in paid if m and m.model not in study.prices})
    if cap.cost is not None and unpriced:
        raise InputError(
            f"A cap on cost needs a price for {', '.join(unpriced)}. Add it to the file that "
            "`prices` or --prices names."
        )
    return cap
