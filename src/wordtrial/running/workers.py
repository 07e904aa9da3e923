"""Running trials on Dask workers, each of which takes every so many clusters of the order.

Workers write to the study's folder themselves, so a share that Dask restarts elsewhere resumes.
Counts and the order to stop travel through the scheduler's metadata.
"""

import logging
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory
from typing import Any

import dask.config
from distributed import Client, KilledWorker, LocalCluster, get_worker

from wordtrial.errors import InputError
from wordtrial.providers import OpenModels
from wordtrial.running.dispatch import Route
from wordtrial.running.driver import NO_USAGE, Driver, RunOptions, route_to
from wordtrial.running.subset import Selection
from wordtrial.running.tally import Tally
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import BATCHES, Location, storage_fault
from wordtrial.store.index import TrialIndex
from wordtrial.store.locks import locked_by_worker
from wordtrial.store.spend import Spend

SYNC_SECONDS = 0.2
_ORPHAN_SECONDS = 60.0  # a worker that has not heard from its run for this long winds down
_LOOPBACK = "127.0.0.1"
# A terminal sends Ctrl-C to the workers too, but ending them is up to the run.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
_NO_SELF_MEASUREMENT = {  # it serves only the dashboard, and takes CPU from the trials
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}

_one_share_at_a_time = threading.Lock()  # Inspect runs one evaluation in a process
_models = OpenModels()


@dataclass(frozen=True, kw_only=True)
class Share:
    """One worker's part of a selection of trials."""

    selection: Selection
    fingerprints: list[str]  # of its cells, as the run has them
    folder: Location
    options: RunOptions
    tally: Tally  # with this worker's share of what is left of the cap
    worker: tuple[int, int]
    only_try: bool
    channel: str


def work(share: Share) -> Tally:
    """On a worker: run its share, and return its count."""
    folder, tally = share.folder, share.tally
    if folder.is_local and not folder.exists():
        raise InputError(
            f"A worker cannot see {folder}. Use a --log-dir on a shared file system, or on S3."
        )
    for cell, fingerprint in zip(share.selection.cells, share.fingerprints, strict=True):
        if cell.record.fingerprint != fingerprint:
            raise InputError(
                f"{cell.task.name} is not what it was when the run began. Was a file edited, or "
                "does a worker have another version of it?"
            )
    driver = Driver(
        options=share.options,
        tally=tally,
        open_model=_models.open,
        batch_folder=folder / BATCHES,
        worker=share.worker,
    )
    with (
        _one_share_at_a_time,
        locked_by_worker(folder, share.worker[0]),
        _own_client() as client,
        _in_touch(client, tally, share.channel),
    ):
        index = TrialIndex(folder, tally.prices)
        index.refresh()
        jobs = share.selection.jobs(index, share.worker)
        share.selection.run(jobs, driver, index, only_try=share.only_try)
    return tally


def _own_client() -> Any:
    """The worker's shared client prints a traceback when the worker is closed during a job."""
    worker = get_worker()
    return Client(worker.scheduler.address, security=worker.security, set_as_default=False)


@contextmanager
def _in_touch(client: Any, tally: Tally, channel: str) -> Iterator[None]:
    attempt, ended = uuid.uuid4().hex, threading.Event()

    def report() -> None:
        counts = [tally.finished, tally.spend.tokens, tally.spend.cost]
        client.set_metadata([channel, "reports", attempt], counts)

    def keep_in_touch() -> None:
        latest, heard = None, time.monotonic()
        while not ended.wait(SYNC_SECONDS):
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


@contextmanager
def connected(scheduler: str | None, workers: int | None) -> Iterator["WorkerPool"]:
    """The user's cluster once it has `workers`, or else that many workers on this machine."""
    with ExitStack() as stack:
        address = scheduler or stack.enter_context(_local_cluster(workers or 1))
        try:
            client = stack.enter_context(Client(address, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        client.wait_for_workers(workers or 1)
        yield WorkerPool(client)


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


class WorkerPool:
    """The Dask workers, as the run sees them."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def route_to(self, entry: ModelEntry) -> Route:
        """Asks a worker, since keys stay in the workers' environment and are never sent."""
        try:
            return Route(*self._client.submit(route_to, entry, pure=False).result())
        except (ImportError, KilledWorker) as error:
            raise InputError(
                f"A worker could not load wordtrial. Is it installed? {error}"
            ) from None

    def run(
        self, selection: Selection, driver: Driver, folder: Location, *, only_try: bool
    ) -> None:
        """As `selection.run`, with the options and the tally of `driver`."""
        tally = driver.tally
        if tally.stop_reason:
            return
        workers = 1 if only_try else self._workers_for(selection, driver)
        channel = f"wordtrial-{uuid.uuid4().hex}"
        built: dict[Any, Any] = {}  # a task cannot be sent, so each worker builds its own
        portable = replace(
            selection, cells=[replace(cell, built=built) for cell in selection.cells]
        )
        shares = [
            Share(
                selection=portable,
                fingerprints=[cell.record.fingerprint for cell in selection.cells],
                folder=folder,
                options=driver.options,
                tally=tally.share(workers),
                worker=(number, workers),
                only_try=only_try,
                channel=channel,
            )
            for number in range(workers)
        ]
        known = set(tally.estimated)
        try:
            results = self._follow(shares, tally)
        finally:
            with suppress(Exception):  # the scheduler may be gone
                self._announce(channel, "The run has ended")
        for label in tally.estimated - known:
            driver.say(NO_USAGE.format(label))
        # One that used up its part of the cap goes on with what the others left of theirs.
        if any(result.cap.reached_by(result.spend) for result in results):
            self.run(selection, driver, folder, only_try=only_try)

    def _workers_for(self, selection: Selection, driver: Driver) -> int:
        """No more than an endpoint has connections."""
        hosted = {
            cell.model.label: cell.model for cell in selection.cells if not cell.model.is_local
        }
        limits = [
            driver.options.transport_for(model).get("max_connections")
            or self.route_to(model).connections
            for model in hosted.values()
        ]
        return max(1, min([len(self._client.nthreads()), *limits]))

    def _follow(self, shares: Sequence[Share], tally: Tally) -> list[Tally]:
        """Keep the tally up to date until every share has ended. Returns the workers' own."""
        channel, finished, spend = shares[0].channel, tally.finished, tally.spend
        self._announce(channel, None)
        running = [self._client.submit(work, share, pure=False) for share in shares]
        results = []
        while running:
            time.sleep(SYNC_SECONDS)
            for future in [future for future in running if future.done()]:
                running.remove(future)
                if result := _result(future, tally, shares[0].folder):
                    tally.learn_from(result)
                    results.append(result)
            reports = self._client.get_metadata([channel, "reports"], {}).values()
            tally.finished = finished + sum(count for count, _, _ in reports)
            tally.spend = sum((Spend(tokens, cost) for _, tokens, cost in reports), spend)
            self._announce(channel, tally.stop_reason)
        return results

    def _announce(self, channel: str, stop_reason: str | None) -> None:
        self._client.set_metadata([channel, "orders"], [time.time(), stop_reason])


def _result(future: Any, tally: Tally, folder: Location) -> Tally | None:
    try:
        result: Tally = future.result()
    except KilledWorker:
        tally.stop("Each worker that took a share of the trials died. Is it short of memory?")
    except CancelledError:
        tally.stop("The Dask scheduler dropped the run's jobs, or has gone.")
    except InputError as error:
        tally.stop(error.message)
    except OSError as error:
        tally.stop(storage_fault(folder, error))
    else:
        return result
    return None
