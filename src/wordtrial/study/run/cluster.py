"""Running jobs on Dask workers.

Workers write logs straight to the study's folder, so a job that Dask restarts elsewhere resumes.
Counts and the order to stop travel through the scheduler's metadata.
"""

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dask.config
from distributed import Client, KilledWorker, LocalCluster, get_worker

from wordtrial.errors import InputError
from wordtrial.store.folder import Location, storage_fault
from wordtrial.store.spend import Spend
from wordtrial.study.providers import OpenModels, default_connections
from wordtrial.study.run.evaluation import run_job
from wordtrial.study.run.jobs import Job
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.models import ModelEntry

_SYNC_SECONDS = 0.2
_ORPHAN_SECONDS = 60.0  # a worker that has not heard from its run for this long winds down
_LOOPBACK = "127.0.0.1"
# A terminal sends Ctrl-C to the workers too, but ending them is up to the run.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
_NO_SELF_MEASUREMENT = {  # it serves only the dashboard, and takes CPU from the trials
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}

_one_job_at_a_time = threading.Lock()  # Inspect runs one evaluation in a process
_worker_models = OpenModels()


class _Report(NamedTuple):
    """What one attempt at a job has done so far."""

    finished: int
    tokens: int
    cost: float


@contextmanager
def connected(scheduler: str | None, workers: int | None) -> Iterator["Cluster"]:
    """The user's cluster once it has `workers`, or else that many workers on this machine."""
    with ExitStack() as stack:
        address = scheduler or stack.enter_context(_local_cluster(workers or 1))
        try:
            client = stack.enter_context(Client(address, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        client.wait_for_workers(workers or 1)
        yield Cluster(client)


@contextmanager
def _local_cluster(workers: int) -> Iterator[str]:
    with (
        dask.config.set(_NO_SELF_MEASUREMENT),
        TemporaryDirectory(prefix="wordtrial-", ignore_cleanup_errors=True) as scratch,
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,  # a local model may take most of the machine
            host=_LOOPBACK,
            # Dask opens its HTTP ports even without a dashboard, by default on every interface.
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            dashboard_address=None,
            local_directory=scratch,
            preload=[_IGNORE_CTRL_C],
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster.scheduler_address


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def check_model(self, entry: ModelEntry) -> int:
        """Asks a worker, since keys stay in the workers' environment and are never sent."""
        try:
            return int(self._client.submit(default_connections, entry, pure=False).result())
        except (ImportError, KilledWorker) as error:
            raise InputError(
                f"A worker could not load wordtrial. Is it installed? {error}"
            ) from None

    def run(self, jobs: Sequence[Job], tally: Tally) -> None:
        if jobs:
            _Dispatch(self._client, jobs, tally).run()


class _Dispatch:
    """Hands out one job to a worker at a time, within each provider's connections."""

    def __init__(self, client: Any, jobs: Sequence[Job], tally: Tally) -> None:
        self.client, self.tally = client, tally
        self.waiting = list(jobs)
        self.running: dict[Any, Job] = {}
        self.channel = f"wordtrial-{uuid.uuid4().hex}"
        self.before = replace(tally)
        self.jobs_of = Counter(job.model.provider for job in jobs)

    def run(self) -> None:
        try:
            while self.waiting or self.running:
                self._announce(self.tally.stop_reason)
                self._start_jobs()
                time.sleep(_SYNC_SECONDS)
                for future in [future for future in self.running if future.done()]:
                    self._collect(future, self.running.pop(future))
                self._count()
        finally:
            with suppress(Exception):  # the scheduler may be gone
                self._announce("The run has ended")

    def _announce(self, stop_reason: str | None) -> None:
        self.client.set_metadata([self.channel, "orders"], [time.time(), stop_reason])

    def _start_jobs(self) -> None:
        self.waiting = [job for job in self.waiting if self.tally.may_start(job.model.label)]
        workers = len(self.client.nthreads())
        for job in list(self.waiting):
            if len(self.running) < workers and (share := self._free_share(job, workers)):
                self.waiting.remove(job)
                job = replace(job, connections=share)
                self.running[self.client.submit(_work, job, self.channel, pure=False)] = job

    def _free_share(self, job: Job, workers: int) -> int:
        """The connections that the job can have now: its share of the limit, or none."""
        if job.model.is_local:  # each worker loads its own copy
            return job.connections
        provider = job.model.provider
        share = max(1, job.connections // min(workers, self.jobs_of[provider]))
        used = sum(j.connections for j in self.running.values() if j.model.provider == provider)
        return share if used + share <= job.connections else 0

    def _collect(self, future: Any, job: Job) -> None:
        try:
            result: Tally = future.result()
        except KilledWorker:
            self.tally.stop(f"Each worker that ran {job.folder} died. Is it short of memory?")
        except CancelledError:
            self.tally.stop("The Dask scheduler dropped the run's jobs, or has gone.")
        except InputError as error:
            self.tally.stop(error.message)
        except OSError as error:
            self.tally.stop(storage_fault(job.folder, error))
        else:
            self.tally.stop(result.stopped_by)
            self.tally.given_up |= result.given_up

    def _count(self) -> None:
        attempts = self.client.get_metadata([self.channel, "reports"], {})
        reports = [_Report(*values) for values in attempts.values()]
        self.tally.finished = self.before.finished + sum(report.finished for report in reports)
        self.tally.spend = sum((Spend(r.tokens, r.cost) for r in reports), self.before.spend)


class _WorkerTally(Tally):
    """Counts one job, and winds down when the run says so."""

    ordered: str | None = None

    @property
    def stop_reason(self) -> str | None:
        return self.stopped_by or self.ordered


def _work(job: Job, channel: str) -> Tally:
    tally = _WorkerTally()
    with _one_job_at_a_time:
        _check_folder_is_shared(job.trials)
        with _own_client() as client, _in_touch(client, tally, channel):
            run_job(job, tally, _worker_models)
    return tally


def _own_client() -> Any:
    """The worker's shared client prints a traceback when the worker is closed during a job."""
    worker = get_worker()
    return Client(worker.scheduler.address, security=worker.security, set_as_default=False)


def _check_folder_is_shared(trials: Location) -> None:
    if trials.is_local and not trials.exists():
        raise InputError(
            f"A worker cannot see {trials}. Use a --log-dir on a shared file system, or on S3."
        )


@contextmanager
def _in_touch(client: Any, tally: _WorkerTally, channel: str) -> Iterator[None]:
    attempt, ended = uuid.uuid4().hex, threading.Event()

    def report() -> None:
        counts = [tally.finished, tally.spend.tokens, tally.spend.cost]
        client.set_metadata([channel, "reports", attempt], counts)

    def keep_in_touch() -> None:
        latest, heard = None, time.monotonic()
        while not ended.wait(_SYNC_SECONDS):
            with suppress(Exception):  # silence is dealt with below, whatever its cause
                report()
                stamp, order = client.get_metadata([channel, "orders"])
                tally.ordered = tally.ordered or order
                if stamp != latest:
                    latest, heard = stamp, time.monotonic()
            if time.monotonic() - heard > _ORPHAN_SECONDS:
                tally.ordered = "The run has gone"

    thread = threading.Thread(target=keep_in_touch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        report()
