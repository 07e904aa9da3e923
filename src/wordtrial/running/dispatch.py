"""Which sample begins next: in the study's order, within each endpoint's limit and the cap."""

import math
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from wordtrial.running.jobs import Job, Step, TrialRow, Work, rows
from wordtrial.running.tally import Tally

# How far the spend so far, with that expected of all that has begun, may pass the cap.
_TO_BEGIN_A_CLUSTER, _TO_FINISH_A_CLUSTER = 1.02, 1.05
# How far an endpoint may fall behind the others before they wait for it.
_LAG_IN_ROUNDS, _LAG_AS_SHARE = 3, 0.1
_FAILURES_NOT_WAITED_FOR = 3


class Route(NamedTuple):
    """How a model is reached."""

    endpoint: str
    connections: int


@dataclass
class _Lane:
    """One endpoint, and the steps that wait for it."""

    jobs: list[Job] = field(default_factory=list)
    limit: int = 0
    waiting: deque[Step] = field(default_factory=deque)
    running: int = 0
    begun: int = 0

    @property
    def is_behind(self) -> bool:
        return len(self.waiting) > _LAG_IN_ROUNDS * self.limit + _LAG_AS_SHARE * self.begun


class Dispatcher:
    """Admits the order row by row, and then begins each step when its endpoint has room.

    A row that is admitted is run to its end, whatever the cap, so all jobs stop level. First
    of all, each model is tried with one step of each kind of job, and nothing else begins.
    """

    def __init__(
        self, jobs: Sequence[Job], routes: Mapping[str, Route], tally: Tally, *, only_try: bool
    ) -> None:
        self._routes, self._tally = routes, tally
        self._lanes: dict[str, _Lane] = {}
        for job in jobs:
            route = routes[job.model.label]
            lane = self._lanes.setdefault(route.endpoint, _Lane())
            lane.jobs.append(job)
            lane.limit = max(lane.limit, route.connections)
        self._running: Counter[str] = Counter()  # by model
        self._admitted: Counter[Work] = Counter()  # and not ended, by model and kind
        tries, begun = _first_tries(jobs, {job.work for job in jobs} - tally.ended.keys())
        self.is_trying = bool(tries)
        self._queue(tries)
        self._rows = iter(()) if only_try else _with_leeway(begun, rows(jobs))
        self._next = next(self._rows, None)

    @property
    def running(self) -> int:
        """How many steps have begun and not ended."""
        return self._running.total()

    def begin(self) -> Iterator[Step]:
        """The steps that can begin now. With none of them and none running, the work is over."""
        while not self._tally.stopped_by:
            for lane in self._lanes.values():
                yield from self._begin_in(lane)
            self.is_trying = self.is_trying and bool(self._admitted.total())
            if not (self._next and self._may_admit(self._next[1])):
                return
            self._queue(self._next[0].steps)
            self._next = next(self._rows, None)

    def end(self, step: Step) -> None:
        """Free the connection of a step that has ended."""
        self._lane(step.job).running -= 1
        self._running[step.job.model.label] -= 1
        self._admitted[step.job.work] -= 1

    def _lane(self, job: Job) -> _Lane:
        return self._lanes[self._routes[job.model.label].endpoint]

    def _queue(self, steps: Sequence[Step]) -> None:
        for step in steps:
            self._lane(step.job).waiting.append(step)
            self._admitted[step.job.work] += 1

    def _begin_in(self, lane: _Lane) -> Iterator[Step]:
        while lane.waiting:
            job = lane.waiting[0].job
            label, most = job.model.label, self._routes[job.model.label].connections
            if self._tally.is_set_aside(job):
                lane.waiting.popleft()
                self._admitted[job.work] -= 1
            elif lane.running < lane.limit and self._running[label] < most:
                lane.running += 1
                lane.begun += 1
                self._running[label] += 1
                yield lane.waiting.popleft()
            else:
                return

    def _may_admit(self, leeway: float) -> bool:
        lanes = self._lanes.values()
        if self.is_trying or not any(map(self._wants_work, lanes)):
            return False
        if any(lane.is_behind and not self._is_failing(lane) for lane in lanes):
            return False
        tally = self._tally
        if leeway == _TO_BEGIN_A_CLUSTER and tally.stop_reason:
            return False
        expected = (tally.expected(work, count) for work, count in self._admitted.items())
        return not tally.cap or tally.cap.share(sum(expected, tally.spend)) < leeway

    def _wants_work(self, lane: _Lane) -> bool:
        has_room = not lane.waiting and lane.running < lane.limit
        return has_room and not all(map(self._tally.is_set_aside, lane.jobs))

    def _is_failing(self, lane: _Lane) -> bool:
        """A server that is down takes minutes over each trial, and must not hold the others up."""
        tally, works = self._tally, {job.work for job in lane.jobs}
        return all(
            tally.failures_in_a_row[work] >= min(_FAILURES_NOT_WAITED_FOR, ended)
            for work, (ended, _) in tally.ended.items()
            if work in works
        )


def _first_tries(jobs: Sequence[Job], untried: set[Work]) -> tuple[list[Step], list[TrialRow]]:
    """The first step of each untried work, and what is left of the rows that they are in.

    A trial that has failed before may fail for its own sake, so it says nothing about the model.
    """
    tries: dict[Work, Step] = {}
    begun = []
    for row in rows(jobs):
        if len(tries) == len(untried):
            break
        rest = [
            step
            for step in row.steps
            if step.job.work not in untried
            or step.key in step.job.failed_before
            or tries.setdefault(step.job.work, step) is not step
        ]
        if len(rest) < len(row.steps):
            begun.append(row._replace(steps=rest))
    return list(tries.values()), begun


def _with_leeway(
    begun: list[TrialRow], order: Iterator[TrialRow]
) -> Iterator[tuple[TrialRow, float]]:
    """Each row, with the share of the cap up to which it is admitted."""
    names, started = {row[:3] for row in begun}, {row.place for row in begun}

    def later() -> Iterator[tuple[TrialRow, float]]:
        latest = None
        for row in order:
            if row[:3] not in names:
                is_begun = row.place == latest or row.place in started
                yield row, _TO_FINISH_A_CLUSTER if is_begun else _TO_BEGIN_A_CLUSTER
            latest = row.place

    return chain(((row, math.inf) for row in begun), later())
