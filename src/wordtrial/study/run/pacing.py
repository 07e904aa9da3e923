"""Keeping the arms of a model side by side, and stopping them level with one another."""

import math
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from inspect import CORO_CLOSED, getcoroutinestate
from typing import Any

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from wordtrial.store.stored import TrialKey

STOPPED = "The study stopped early"
_START_SECONDS = 120.0  # an arm that has not started by then is no longer waited for
_RECHECK_SECONDS = 0.5

OnEnd = Callable[[], Awaitable[None]]


class StoppedEarlyError(RuntimeError):
    """Marks a log as unfinished. Inspect would call it a success, and never resume it."""


class Pacer:
    """Admits the trials of one group's arms, which all follow `order`.

    No arm gets more than `lead` trials ahead of the slowest. While `may_begin` is false, only
    trials that some arm has begun are admitted, so the arms end level. While `halted` is true,
    or once an arm has crashed, none are.
    """

    def __init__(
        self,
        order: Sequence[TrialKey],
        *,
        lead: int,
        may_begin: Callable[[int], bool],
        halted: Callable[[], bool],
    ) -> None:
        self.positions = {trial: position for position, trial in enumerate(order)}
        self._lead = lead
        self._may_begin = may_begin  # given how many trials have begun
        self._halted = halted
        self._begun: set[TrialKey] = set()
        self._arms: list[PacedArm] = []
        self._moved: anyio.Event | None = None

    def arm(self, to_run: Collection[TrialKey], on_end: OnEnd) -> "PacedArm":
        self._arms.append(PacedArm(self, to_run, on_end))
        return self._arms[-1]

    async def admit(self, trial: TrialKey) -> bool:
        if self._moved:
            self._moved.set()
            self._moved = None
        while self._is_wanted(trial) and self._is_too_far_ahead(trial):
            self._moved = self._moved or anyio.Event()
            with anyio.move_on_after(_RECHECK_SECONDS):
                await self._moved.wait()
        wanted = self._is_wanted(trial)
        if wanted:
            self._begun.add(trial)
        return wanted

    def _is_wanted(self, trial: TrialKey) -> bool:
        if self._halted() or any(arm.has_crashed for arm in self._arms):
            return False
        return trial in self._begun or self._may_begin(len(self._begun))

    def _is_too_far_ahead(self, trial: TrialKey) -> bool:
        return self.positions[trial] > min(arm.position for arm in self._arms) + self._lead


class PacedArm:
    """One arm's side of a `Pacer`, as an Inspect `EarlyStopping`."""

    def __init__(self, pacer: Pacer, to_run: Collection[TrialKey], on_end: OnEnd) -> None:
        self._pacer, self._on_end = pacer, on_end
        self._to_run = set(to_run)
        self._reached = min((pacer.positions[trial] for trial in to_run), default=0)
        self._created = time.monotonic()
        self._coroutine: Any = None  # Inspect's, for this arm
        self._skipped = 0

    @property
    def has_crashed(self) -> bool:
        """Whether it ended with trials to run. Inspect tells nobody when a log cannot be saved."""
        ended = self._coroutine is not None and getcoroutinestate(self._coroutine) == CORO_CLOSED
        return ended and bool(self._to_run)

    @property
    def position(self) -> float:
        """How far the arm has come; infinite once there is no reason to wait for it."""
        is_absent = self._coroutine is None and time.monotonic() - self._created > _START_SECONDS
        return math.inf if is_absent or not self._to_run else self._reached

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        self._coroutine = anyio.get_current_task().coro
        return "wordtrial"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        trial = (str(id), epoch)
        self._to_run.discard(trial)
        self._reached = max(self._reached, self._pacer.positions[trial])
        if await self._pacer.admit(trial):
            return None
        self._skipped += 1
        return EarlyStop(id=id, epoch=epoch)

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        """Unused, since Inspect skips it for a failed trial."""

    async def complete_task(self) -> dict[str, JsonValue]:
        await self._on_end()
        if self._skipped:
            raise StoppedEarlyError(f"{STOPPED}, with {self._skipped} trials of this arm to run.")
        return {}
