"""Jobs, and the one seeded order in which their trials run.

Each task's clusters are shuffled and spread evenly between 0 and 1, and all tasks are merged by
that position. A cluster is run whole, by every model in every arm, before the next. So a run that
stops at any point has a fair sample.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, repeat
from pathlib import Path
from typing import NamedTuple

from inspect_ai import Task
from inspect_ai.dataset import Sample

from wordtrial.datasets.order import Place
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import Location
from wordtrial.store.trials import TrialKey

Work = tuple[str, str]
"""A model's label, and a kind of job."""


class Cluster(NamedTuple):
    """Related samples, which run together."""

    place: Place
    samples: Sequence[Sample]


@dataclass(frozen=True, kw_only=True, eq=False)
class Job:
    """An Inspect task on one model. Its samples come from `clusters`, and not from its dataset."""

    model: ModelEntry
    task: Task
    clusters: Sequence[Cluster]  # in order
    folder: Location  # for its logs
    kind: str
    """A model is tried once with each kind of job, and jobs of a kind cost about the same."""
    trial_numbers: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By sample id, the trials to run, where those are not simply the task's epochs."""
    done: Set[TrialKey] = frozenset()
    failed_before: Set[TrialKey] = frozenset()
    working_folder: Path | None = None

    @property
    def work(self) -> Work:
        """What a model is tried with once, and what its failures and costs are counted by."""
        return self.model.label, self.kind

    def epochs_of(self, sample: Sample) -> Sequence[int]:
        """The numbers of the sample's trials in this job."""
        return self.trial_numbers.get(str(sample.id), range(1, (self.task.epochs or 1) + 1))

    @cached_property
    def trials(self) -> set[TrialKey]:
        """All of the job's trials, done or not."""
        samples = (sample for cluster in self.clusters for sample in cluster.samples)
        return {(str(sample.id), epoch) for sample in samples for epoch in self.epochs_of(sample)}

    @property
    def size(self) -> int:
        """How many trials the job has."""
        return len(self.trials)

    def missing(self) -> int:
        """How many of them are still to run."""
        return len(self.trials - self.done)


class Step(NamedTuple):
    """One sample of a job, in one epoch."""

    job: Job
    sample: Sample
    epoch: int

    @property
    def key(self) -> TrialKey:
        """The trial that this step runs."""
        return str(self.sample.id), self.epoch


def one_by_one(task: Task) -> list[Cluster]:
    """For a job that needs no shuffling: each sample of the task as a cluster, as they come."""
    count = len(task.dataset)
    return [
        Cluster(Place((rank + 0.5) / count, f"{task.version} {sample.id}", rank), [sample])
        for rank, sample in enumerate(task.dataset)
    ]


class TrialRow(NamedTuple):
    """One trial of one item, for every job that lacks it. A cap never stops inside a row."""

    place: Place
    sample: str
    epoch: int
    steps: list[Step]


def rows(jobs: Sequence[Job]) -> Iterator[TrialRow]:
    """The trials that the jobs lack, in order."""

    def place_of(pair: tuple[Cluster, Job]) -> Place:
        return pair[0].place

    merged = heapq.merge(*(zip(job.clusters, repeat(job)) for job in jobs), key=place_of)
    for place, pairs in groupby(merged, key=place_of):
        steps = defaultdict(list)
        for cluster, job in pairs:
            for sample in cluster.samples:
                for epoch in job.epochs_of(sample):
                    if (trial := (str(sample.id), epoch)) not in job.done:
                        steps[trial].append(Step(job, sample, epoch))
        for trial, together in steps.items():
            turn = (place.rank + trial[1]) % len(together)  # so that no arm is always first
            yield TrialRow(place, *trial, together[turn:] + together[:turn])
