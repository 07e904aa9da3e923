"""Keeping the arms of a model side by side, and stopping them level with one another."""

import math
import time
from collections.abc import Callable, Collection, Sequence

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from wordtrial.study.stored import TrialKey

STOPPED = "The study stopped early"
_SILENCE_SECONDS = 5.0  # an idle arm that is silent this long has crashed: don't wait for it
_RECHECK_SECONDS = 1.0


class StoppedEarlyError(RuntimeError):
    """Marks a log as unfinished. Inspect would call it a success, and never resume it."""


class Pacer:
    """Admits the trials of one group's arms, which all follow `order`.

    No arm gets more than `lead` trials ahead of the slowest. While `may_begin` is false, only
    trials that some arm has begun are admitted, so the arms end level. While `halted` is true,
    none are.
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

    def arm(self, to_run: Collection[TrialKey]) -> "PacedArm":
        self._arms.append(PacedArm(self, to_run))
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
        return not self._halted() and (trial in self._begun or self._may_begin(len(self._begun)))

    def _is_too_far_ahead(self, trial: TrialKey) -> bool:
        return self.positions[trial] > min(arm.position for arm in self._arms) + self._lead


class PacedArm:
    """One arm's side of a `Pacer`, as an Inspect `EarlyStopping`."""

    def __init__(self, pacer: Pacer, to_run: Collection[TrialKey]) -> None:
        self._pacer = pacer
        self._to_run = set(to_run)
        self._reached = min((pacer.positions[trial] for trial in to_run), default=0)
        self._active = 0
        self._last_seen = time.monotonic()
        self._skipped = 0

    @property
    def position(self) -> float:
        """How far the arm has come; infinite once there is no reason to wait for it."""
        silent = not self._active and time.monotonic() - self._last_seen > _SILENCE_SECONDS
        return math.inf if silent or not self._to_run else self._reached

    def trial_ended(self) -> None:
        self._active -= 1
        self._last_seen = time.monotonic()

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        self._last_seen = time.monotonic()
        return "wordtrial"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        trial = (str(id), epoch)
        self._to_run.discard(trial)
        self._reached = max(self._reached, self._pacer.positions[trial])
        self._active += 1
        if await self._pacer.admit(trial):
            return None
        self._skipped += 1
        self.trial_ended()
        return EarlyStop(id=id, epoch=epoch)

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        """Inspect skips this for a failed trial, so `trial_ended` is called from its cleanup."""

    async def complete_task(self) -> dict[str, JsonValue]:
        if self._skipped:
            raise StoppedEarlyError(f"{STOPPED}, with {self._skipped} trials of this arm to run.")
        return {}
