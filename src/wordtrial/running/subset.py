"""Some or all of a study's trials, as jobs for the driver."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass, field

from inspect_ai.dataset import Sample

from wordtrial.datasets.order import ClusterName, Place, places
from wordtrial.records import our_metadata
from wordtrial.running.driver import Driver
from wordtrial.running.jobs import Cluster, Job
from wordtrial.running.tally import CutOffCount
from wordtrial.spec.cells import Cell
from wordtrial.store.folder import trials_folder
from wordtrial.store.index import TrialIndex
from wordtrial.store.trials import CellKey, TrialKey


@dataclass(frozen=True, kw_only=True)
class Subset:
    """Which of the cells' trials to run. A trial must meet every limit that is given."""

    upto: float = 1.0  # only the clusters in this first share of the study's order
    clusters: Mapping[str, Set[ClusterName]] | None = None  # by arm, only these clusters
    samples: Container[str] | None = None  # only the samples with these ids
    trial_numbers: Container[int] | None = None  # only these trials of each sample, from 1


EVERY_TRIAL = Subset()


@dataclass(frozen=True)
class Selection:
    """A subset of the trials of some cells. It can be sent to a Dask worker."""

    cells: Sequence[Cell]
    seed: int
    subset: Subset = EVERY_TRIAL
    skipped: Mapping[CellKey, Set[TrialKey]] = field(default_factory=dict)  # given up on

    def jobs(self, index: TrialIndex, worker: tuple[int, int] = (0, 1)) -> list[Job]:
        """A job for each cell. Of several workers, each takes every so many clusters."""
        number, workers = worker
        place_of: dict[str, dict[ClusterName, Place]] = {}  # by task
        clusters: dict[tuple[str, int], list[Cluster]] = {}  # the models share an arm's dataset
        jobs = []
        for cell in self.cells:
            task, name = cell.build(), cell.task.name
            if name not in place_of:
                place_of[name] = cluster_places(cell, self.seed)
            if (dataset := (cell.arm.name, id(task.dataset))) not in clusters:
                first = list(place_of).index(name)  # so that small tasks go to different workers
                clusters[dataset] = [
                    cluster
                    for cluster in self._clusters(cell, place_of[name])
                    if (first + cluster.place.rank) % workers == number
                ]
            done, is_foreign = index.done(cell.key), cell.task.entry.is_foreign
            job = Job(
                model=cell.model,
                task=task,
                clusters=clusters[dataset],
                folder=trials_folder(index.folder, cell.model.label, name),
                kind=f"trials of {name}" if is_foreign else "trials",  # it may have its own grader
                trial_numbers=self._trial_numbers(cell),
                done=done.union(self.skipped.get(cell.key, ())),
                failed_before=index.trials_of(cell.key).keys() - done,
                working_folder=cell.base if is_foreign else None,
            )
            jobs.append(job)
        return jobs

    def trials(self, cell: Cell) -> list[TrialKey]:
        """The cell's trials that are selected."""
        numbers = self._trial_numbers(cell)
        clusters = self._clusters(cell, cluster_places(cell, self.seed))
        names = (str(sample.id) for cluster in clusters for sample in cluster.samples)
        return [(name, number) for name in names for number in numbers[name]]

    def run(
        self, jobs: Sequence[Job], driver: Driver, index: TrialIndex, *, only_try: bool = False
    ) -> None:
        """Run in this process what the selection's `jobs` lack."""
        tally = driver.tally
        tally.replies = defaultdict(CutOffCount)
        for cell in self.cells:
            for (item, _), trial in index.trials_of(cell.key).items():
                if trial.state != "failed":
                    tally.replies[cell.model.label].add(item, trial.cut_off)
        for label in {job.model.label for job in jobs if job.missing()}:
            tally.check_replies(label)
        driver.run(jobs, only_try=only_try)

    def _clusters(self, cell: Cell, place_of: Mapping[ClusterName, Place]) -> list[Cluster]:
        subset, samples = self.subset, defaultdict(list)
        for sample in cell.build().dataset:
            name = _cluster_of(sample, cell)
            if (
                place_of[name].position < subset.upto
                and (subset.clusters is None or name in subset.clusters[cell.arm.name])
                and (subset.samples is None or str(sample.id) in subset.samples)
            ):
                samples[place_of[name]].append(sample)
        return [Cluster(place, samples[place]) for place in sorted(samples)]

    def _trial_numbers(self, cell: Cell) -> dict[str, list[int]]:
        wanted = self.subset.trial_numbers
        numbers: dict[str, list[int]] = {str(sample.id): [] for sample in cell.build().dataset}
        for name, number in cell.trials:
            if wanted is None or number in wanted:
                numbers[name].append(number)
        return numbers


def cluster_places(cell: Cell, seed: int) -> dict[ClusterName, Place]:
    """The places of all clusters of the cell's task, also of those that a rewritten arm lacks."""
    if cell.task.items:
        return places(seed, (item.task_and_cluster for item in cell.task.items))
    return places(seed, (_cluster_of(sample, cell) for sample in cell.build().dataset))


def task_and_item(sample: Sample, cell: Cell) -> tuple[str, str]:
    """The sample's names in the trial table."""
    metadata = sample.metadata or {}
    return (
        _cluster_of(sample, cell)
        if cell.task.entry.is_foreign
        else (metadata["task"], metadata["item"])
    )


def _cluster_of(sample: Sample, cell: Cell) -> ClusterName:
    metadata = sample.metadata or {}
    if cell.task.entry.is_foreign:
        return cell.task.name, our_metadata(metadata).get("item", str(sample.id))
    return metadata["task"], metadata["cluster"]
