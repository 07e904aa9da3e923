"""Running the jobs of any stage in this process, and the session that holds the means to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.model import CachePolicy, GenerateConfig
from rich.console import Console

from wordtrial.assembly.options import TRANSPORT_SETTINGS
from wordtrial.providers import (
    Call,
    OpenModels,
    WatchedModel,
    default_connections,
    settle_batches,
    watching,
)
from wordtrial.running.dispatch import Dispatcher, Route
from wordtrial.running.evaluation import Connected, Evaluation
from wordtrial.running.jobs import Job
from wordtrial.running.tally import Tally
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import BATCHES, Location
from wordtrial.store.index import TrialIndex
from wordtrial.store.locks import wait_for_workers
from wordtrial.store.spend import Cap

DEFAULT_RETRIES = 8
DEFAULT_ATTEMPT_SECONDS = 900
BATCH_CONNECTIONS = 10_000

NO_USAGE = "{} reports no usage, so its tokens are estimated from its text."


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How a study is run, as opposed to what it asks."""

    log_dir: str | None = None
    cap: Cap = field(default_factory=Cap)
    workers: int | None = None
    scheduler: str | None = None
    allow_cut_off: bool = False
    side_by_side: bool = False
    """Reuse a hosted model's trials in a new pairing only if it can hardly have changed since."""
    transport: Mapping[str, Any] = field(default_factory=dict)
    """Inspect's settings for every model. They beat a model's own."""

    def transport_for(self, entry: ModelEntry) -> dict[str, Any]:
        """Inspect's settings for a model's calls, with bounds where Inspect has none."""
        config = GenerateConfig(**{**entry.settings, **self.transport})
        settings = {k: v for k, v in config if k in TRANSPORT_SETTINGS and v is not None}
        settings.setdefault("max_retries", DEFAULT_RETRIES)
        if config.batch and not entry.is_local:
            settings.setdefault("max_connections", BATCH_CONNECTIONS)
        elif not entry.is_local:
            settings.setdefault("attempt_timeout", DEFAULT_ATTEMPT_SECONDS)
        if isinstance(config.cache, CachePolicy):  # or else an item's trials could share a reply
            settings["cache"] = config.cache.model_copy(update={"per_epoch": True})
        return settings


@dataclass(kw_only=True)
class Driver:
    """Opens the models, and runs jobs on them within the connections and the cap."""

    options: RunOptions
    tally: Tally
    say: Callable[[str], object] = lambda line: None
    open_model: Callable[[ModelEntry], WatchedModel] = field(
        default_factory=lambda: OpenModels().open
    )
    batch_folder: Location | None = None
    worker: tuple[int, int] = (0, 1)  # its number, and how many share the connections
    inspect_options: Mapping[str, Any] = field(default_factory=dict)
    _loaded: str | None = None  # the hash of the local model in memory

    def run(self, jobs: Sequence[Job], *, only_try: bool = False) -> None:
        """Run what the jobs lack, until it is done or the tally has a reason to stop.

        With `only_try`, run just one sample on each hosted model that has not been tried.
        """
        if only_try:
            jobs = [j for j in jobs if not (j.model.is_local or j.work in self.tally.ended)]
        for turn in _turns([job for job in jobs if job.missing()]):
            live = [job for job in turn if not self.tally.is_set_aside(job)]
            if live and not self.tally.stop_reason:
                self._evaluate(live, only_try)

    def _evaluate(self, jobs: list[Job], only_try: bool) -> None:
        entries = {job.model.label: job.model for job in jobs}
        models = {label: self._connect(entry) for label, entry in entries.items()}
        for label, model in models.items():
            own_jobs = [job for job in jobs if job.model.label == label]
            if all(job.missing() <= len(job.failed_before) for job in own_jobs):
                model.watched.assume_it_answers()  # no fresh trial is left to try it with
        routes = {label: self._route(entries[label], model) for label, model in models.items()}
        # Inspect's own limit is shared by all models with one key, even on different servers.
        hosted = [route for label, route in routes.items() if not entries[label].is_local]
        in_all = sum(dict(sorted(hosted)).values())
        for label, model in models.items():
            own = routes[label].connections
            model.settings["max_connections"] = own if entries[label].is_local else in_all
        dispatcher = Dispatcher(jobs, routes, self.tally, only_try=only_try)
        folder = next(filter(None, (job.working_folder for job in jobs)), None)
        with self._watching(), chdir(folder) if folder else nullcontext():
            Evaluation(jobs, models, dispatcher, self.tally).run(self.inspect_options)

    def _connect(self, entry: ModelEntry) -> Connected:
        is_new = entry.is_local and entry.hash != self._loaded
        if is_new:
            self.say(f"{'Loading' if _is_on_disk(entry) else 'Downloading'} {entry.label} ...")
        watched = self.open_model(entry)
        if is_new:
            self._loaded = entry.hash
            self.say(f"Loaded {entry.label}. Waiting for its first reply ...")
        return Connected(watched, entry.reply_settings | self.options.transport_for(entry))

    def _route(self, entry: ModelEntry, model: Connected) -> Route:
        watched, settings = model
        limit = settings.get("max_connections") or watched.model.api.max_connections()
        if entry.is_local:  # each worker loads its own copy
            return Route(entry.label, limit)
        number, workers = self.worker
        endpoint = watched.endpoint + (" in batches" if settings.get("batch") else "")
        return Route(endpoint, max(1, len(range(number, limit, workers))))

    @contextmanager
    def _watching(self) -> Iterator[None]:
        def count(call: Call) -> None:
            if call.estimated and call.label not in self.tally.estimated:
                self.say(NO_USAGE.format(call.label))
            self.tally.count_call(call)

        batches = self.batch_folder.path if self.batch_folder else None
        with watching(count, prices=self.tally.prices, batch_folder=batches):
            yield


def route_to(entry: ModelEntry) -> Route:
    """The model's endpoint, and the provider's limit on calls. Also checks its key and package."""
    if entry.is_local:  # opening it would load the weights
        return Route(entry.label, default_connections(entry))
    watched = WatchedModel(entry)
    return Route(watched.endpoint, watched.model.api.max_connections())


def _turns(jobs: Sequence[Job]) -> list[list[Job]]:
    """All hosted models run at once, beside the first local one. Other local ones take turns."""
    local: dict[str, list[Job]] = {}
    for job in jobs:
        if job.model.is_local:
            local.setdefault(job.model.label, []).append(job)
    first, *later = local.values() or [[]]
    return [[job for job in jobs if not job.model.is_local] + first, *later]


def _is_on_disk(entry: ModelEntry) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if "model_path" in entry.args:
        return True
    try:
        return bool(try_to_load_from_cache(entry.model.partition("/")[2], "config.json"))
    except ValueError:  # not a name on the Hub
        return True


@dataclass(frozen=True, kw_only=True)
class Session:
    """A locked folder with its trial index, the driver that makes calls, and where to talk."""

    index: TrialIndex
    driver: Driver
    console: Console
    models: Sequence[ModelEntry]  # all that the run may call
    endpoints: Mapping[str, str]  # by label, where each model under test is reached

    @property
    def folder(self) -> Location:
        """The study's folder."""
        return self.index.folder

    @property
    def tally(self) -> Tally:
        """What has been done and spent so far."""
        return self.driver.tally

    def say(self, line: str) -> None:
        """Tell the user, if anyone is listening."""
        self.console.print(line)

    def close_logs(self) -> None:
        """Once no call is under way: close open logs and batches, and update the index."""
        wait_for_workers(self.folder, self.say)
        for line in settle_batches((self.folder / BATCHES).path, self.models):
            self.say(line)
        self.index.close_logs()
