"""Dividing the cells still to run into jobs, each of which is one Inspect `eval_set`."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordtrial.records import content_hash
from wordtrial.store.folder import Location, file_name
from wordtrial.store.spend import Prices
from wordtrial.store.stored import group_folder
from wordtrial.study.spec.cells import Cell
from wordtrial.study.spec.models import ModelEntry

# Inspect rewrites a log whole at each save, so beyond these sizes it cannot save every trial.
_LARGEST_SAVED_EACH_TRIAL = 1000
_LARGEST_UPLOADED_EACH_TRIAL = 250
_SAVES_OF_A_LARGE_LOG = 100
_MOST_ARMS_AT_ONCE = 48  # each holds a file open
_ROUNDS_WORTH_A_JOB = 16  # of calls at once; a shorter job spends too long half idle

Group = tuple[Cell, ...]
"""The arms of one task on one model."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """Groups of one model that run side by side."""

    groups: tuple[Group, ...]
    trials: Location  # the study's folder of trial logs
    seed: int
    connections: int
    transport: Mapping[str, Any]  # Inspect's settings for retries, batches and the cache
    prices: Prices
    probe: bool = False  # run one trial of each arm, to learn whether the model answers

    @property
    def model(self) -> ModelEntry:
        return self.groups[0][0].model

    @property
    def cells(self) -> list[Cell]:
        return [cell for group in self.groups for cell in group]

    @property
    def has_foreign_task(self) -> bool:
        return any(group[0].task.entry.is_foreign for group in self.groups)

    @property
    def group_folders(self) -> list[Location]:
        return [group_folder(self.trials, self.model.label, g[0].task.name) for g in self.groups]

    @property
    def folder(self) -> Location:
        """Where Inspect writes. Merged groups' logs are moved to their own folders afterwards."""
        if len(self.groups) > 1:
            return self.trials / file_name(self.model.label)
        return self.group_folders[0]

    @property
    def trials_at_once(self) -> int:
        """For each arm. Twice its share of the connections, so that none stands idle."""
        return min(self.connections, math.ceil(2 * self.connections / len(self.cells)))

    @property
    def trials_per_save(self) -> int:
        largest = max(len(cell.trials) for cell in self.cells)
        limit = _LARGEST_SAVED_EACH_TRIAL if self.trials.is_local else _LARGEST_UPLOADED_EACH_TRIAL
        return 1 if largest <= limit else max(10, largest // _SAVES_OF_A_LARGE_LOG)


def grouped(cells: Sequence[Cell], seed: int) -> list[Group]:
    """Task by task in seeded order. Local models go last, one by one, so that each loads once."""

    def order(cell: Cell) -> tuple[str, ...]:
        local = cell.model.label if cell.model.is_local else ""
        names = (cell.task.name, cell.model.label, cell.record.fingerprint)
        return (local, *(content_hash(seed, names[:depth]) for depth in (1, 2, 3)))

    groups = defaultdict(list)
    for cell in sorted(cells, key=order):
        groups[cell.model.label, cell.task.name].append(cell)
    return [tuple(group) for group in groups.values()]


def merge_small(jobs: Sequence[Job]) -> list[Job]:
    """Join each model's small jobs, which alone would not fill its connections or batches."""
    merged: list[Job] = []
    latest: dict[str, int] = {}
    for job in jobs:
        place = latest.get(job.model.label)
        if place is not None and _can_join(merged[place], job):
            merged[place] = replace(job, groups=merged[place].groups + job.groups)
        else:
            latest[job.model.label] = len(merged)
            merged.append(job)
    return merged


def _can_join(first: Job, second: Job) -> bool:
    smaller = min(sum(len(cell.trials) for cell in job.cells) for job in (first, second))
    return (
        smaller < _ROUNDS_WORTH_A_JOB * first.connections
        and len(first.cells) + len(second.cells) <= _MOST_ARMS_AT_ONCE
        and not (first.has_foreign_task or second.has_foreign_task)  # each may need a sandbox
        # A large log's newest trials are found by the log's path, so it must not be moved.
        and first.trials_per_save == second.trials_per_save == 1
    )
