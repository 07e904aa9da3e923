"""Where jobs run: in this process, or on Dask workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Protocol

from wordtrial.errors import InputError
from wordtrial.study.providers import OpenModels, default_connections
from wordtrial.study.run.evaluation import run_job
from wordtrial.study.run.jobs import Job
from wordtrial.study.run.options import RunOptions
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.models import ModelEntry


class Executor(Protocol):
    def check_model(self, entry: ModelEntry) -> int:
        """The provider's default connections, or an `InputError` if the model cannot be opened."""

    def run(self, jobs: Sequence[Job], tally: Tally) -> None:
        """Run jobs until all have ended or `tally` has a reason to stop."""


class InProcess:
    def __init__(self, models: OpenModels) -> None:
        self._models = models

    def check_model(self, entry: ModelEntry) -> int:
        return default_connections(entry)

    def run(self, jobs: Sequence[Job], tally: Tally) -> None:
        for job in jobs:
            if tally.may_start(job.model.label):
                run_job(job, tally, self._models)


@contextmanager
def executor_for(options: RunOptions, models: OpenModels) -> Iterator[Executor]:
    if not (options.workers or options.scheduler):
        yield InProcess(models)
        return
    if find_spec("distributed") is None:
        raise InputError("--workers and --scheduler need Dask: pip install 'wordtrial[dask]'")
    from wordtrial.study.run.cluster import connected

    with connected(options.scheduler, options.workers) as cluster:
        yield cluster
