"""Running one job through Inspect."""

import gc
from collections.abc import Collection, Iterator
from contextlib import ExitStack, chdir, contextmanager
from typing import Any

from inspect_ai import Task, eval_set
from inspect_ai.dataset import MemoryDataset
from inspect_ai.log import EvalLog
from inspect_ai.model import ModelUsage
from inspect_ai.solver import TaskState

from wordtrial.assembly import arm_record
from wordtrial.errors import InputError
from wordtrial.records import content_hash
from wordtrial.store.folder import storage_fault
from wordtrial.store.locks import locked
from wordtrial.store.spend import Spend
from wordtrial.store.stored import (
    MODEL_HASH_KEY,
    CellKey,
    StoredLog,
    TrialKey,
    read_stored,
    tidy,
)
from wordtrial.study.providers import OpenModels, WatchedModel
from wordtrial.study.run.jobs import Group, Job
from wordtrial.study.run.pacing import STOPPED, PacedArm, Pacer
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.cells import Cell

FAILURES_IN_A_ROW = 20  # then the model is given up on, for this run
_LOCK_WAIT_SECONDS = 900
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run_job(job: Job, tally: Tally, models: OpenModels) -> None:
    """Run the trials that the job's logs lack, and count them in `tally` as they end."""
    with ExitStack() as held:
        for folder in job.group_folders:
            # A killed run's workers outlive it for a while.
            held.enter_context(locked(folder, wait_seconds=_LOCK_WAIT_SECONDS))
        evaluation = _Evaluation(job, tally, models.open(job.model))
        if job.has_foreign_task:
            # Inspect knows a local task by its path from here, and would not resume from elsewhere.
            held.enter_context(chdir(job.cells[0].base))
        held.enter_context(rarer_garbage_collection())
        evaluation.run()


@contextmanager
def rarer_garbage_collection() -> Iterator[None]:
    """A trial makes thousands of short-lived objects; Python's default scans them far too often."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], _OBJECTS_BETWEEN_COLLECTIONS), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _Evaluation:
    def __init__(self, job: Job, tally: Tally, watched: WatchedModel) -> None:
        self.job, self.tally, self.watched = job, tally, watched
        self.failures_in_a_row = 0
        self.arms_running = 0

    def run(self) -> None:
        job, watched = self.job, self.watched
        stored = tidy(read_stored(job.folder), job.trials)
        tasks = [task for group in job.groups for task in self._tasks(group, stored)]
        self.arms_running = len(tasks)
        if not tasks:
            return
        watched.watch(self._count_usage, job.prices)
        settings: dict[str, Any] = {**job.model.reply_settings, **job.transport}
        _, logs = eval_set(
            tasks,
            model=watched.model,
            log_dir=job.folder.url,
            log_dir_allow_dirty=True,  # logs of removed or edited cells stay where they are
            log_format="eval",
            log_buffer=job.trials_per_save,
            log_realtime=job.trials_per_save > 1,  # its database holds what is not yet saved
            max_tasks=len(tasks),
            max_samples=job.trials_at_once,
            max_connections=job.connections,
            fail_on_error=True,  # or else a failed trial would never be run again
            continue_on_fail=True,
            retry_attempts=1,  # each call has its own retries
            retry_immediate=False,
            retry_cleanup=False,  # `tidy` first checks that nothing is lost
            display="none",
            score_display=False,
            ctl_server=False,
            **settings,
        )
        self.tally.stop(watched.refusal or self._crash(logs))

    def _tasks(self, group: Group, stored: dict[CellKey, StoredLog]) -> list[Task]:
        every_trial = {trial for cell in group for trial in cell.trials}
        pacer = Pacer(
            sorted(every_trial, key=lambda trial: (trial[1], self._rank(trial[0]))),
            lead=self.job.trials_at_once,
            may_begin=self._may_begin,
            halted=self._is_halted,
        )
        tasks = []
        for cell in group:
            if not cell.is_complete(stored):
                arm = pacer.arm(cell.missing(stored), self._arm_ended)
                failed_before = stored[cell.key].failed if cell.key in stored else ()
                tasks.append(self._task(cell, arm, failed_before))
        return tasks

    async def _arm_ended(self) -> None:
        self.arms_running -= 1
        # A client's sockets can be closed only while Inspect's event loop still runs.
        if not self.arms_running and not self.job.model.is_local:
            await self.watched.model.api.aclose()

    def _rank(self, sample_id: object) -> str:
        return content_hash(self.job.seed, self.job.model.label, str(sample_id))

    def _may_begin(self, begun: int) -> bool:
        return self.tally.stop_reason is None and not (self.job.probe and begun)

    def _is_halted(self) -> bool:
        return self.watched.refusal is not None or self.job.model.label in self.tally.given_up

    def _task(self, cell: Cell, arm: PacedArm, failed_before: Collection[TrialKey]) -> Task:
        task = cell.build()
        if arm_record(task).fingerprint != cell.record.fingerprint:
            raise InputError(
                f"{cell.task.name} is not what it was when the run began. Was a file edited, or "
                "does a worker have another version of it?"
            )
        own_cleanup = task.cleanup

        async def cleanup(state: TaskState) -> None:
            # Another package's own scorer runs first, so its score alone is not a finished trial.
            if len(state.scores or ()) >= len(task.scorer or ()):
                self.tally.finished += 1
                self.failures_in_a_row = 0
            elif (str(state.sample_id), state.epoch) not in failed_before:
                # Trials that fail every time must not bar the way to the rest.
                self.failures_in_a_row += 1
                if self.failures_in_a_row >= FAILURES_IN_A_ROW and not self.watched.refusal:
                    self.tally.given_up.add(cell.model.label)
            if own_cleanup:
                await own_cleanup(state)

        samples = sorted(task.dataset, key=lambda sample: self._rank(sample.id))
        task.dataset = MemoryDataset(samples, task.dataset.name, task.dataset.location)
        task.version = f"{task.version}+{cell.model.hash}"
        task.metadata = {**(task.metadata or {}), MODEL_HASH_KEY: cell.model.hash}
        task.model = None  # another package's task may name its own
        task.early_stopping, task.cleanup = arm, cleanup
        return task

    def _count_usage(self, usage: ModelUsage) -> None:
        self.tally.spend += Spend.of(self.job.model.model, usage, self.job.prices)

    def _crash(self, logs: list[EvalLog]) -> str | None:
        """The error of an arm that broke down as a whole, as when its log cannot be written."""
        errors = [log.error.message for log in logs if log.error]
        for error in errors:
            if STOPPED not in error:
                return storage_fault(self.job.folder, self.watched.redactor.text(error))
        return None
