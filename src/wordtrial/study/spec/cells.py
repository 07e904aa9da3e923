"""A study as cells: one arm of one task on one model. Needs no model and no API key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inspect_ai import Task

from wordtrial.assembly import TrialSettings, arm_record, foreign_task, trial_task
from wordtrial.conditions import Arm
from wordtrial.errors import InputError
from wordtrial.records import CellRecord, content_hash
from wordtrial.store.stored import CellKey, StoredLog, TrialKey
from wordtrial.study.spec.models import ModelEntry
from wordtrial.study.spec.study import Study, StudyTask

if TYPE_CHECKING:
    from wordtrial.datasets.rewrites import RewrittenItems

Rewrites = Mapping[tuple[str, str], Sequence["RewrittenItems"]]
"""By task and rewriting condition, one set of rewrites for each translator."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """All that is needed to build a cell's Inspect task, here or on another machine."""

    model: ModelEntry
    task: StudyTask
    arm: Arm
    settings: TrialSettings
    base: Path
    rewrites: "RewrittenItems | None" = None

    def build(self) -> Task:
        entry = self.task.entry
        if entry.is_foreign:
            return foreign_task(
                entry.task,
                self.arm,
                self.settings,
                base=self.base,
                args=entry.args,
                score=entry.score,
                score_range=entry.score_range,
                name=entry.label,
                count=entry.count,
                seed=entry.seed,
                rewrites=self.rewrites,
            )
        return trial_task(entry.label, self.task.items, self.arm, self.settings, self.rewrites)

    @cached_property
    def _outline(self) -> tuple[CellRecord, frozenset[TrialKey]]:
        task = self.build()
        arm = arm_record(task)
        epochs = range(1, (task.epochs or 1) + 1)
        trials = frozenset((str(sample.id), epoch) for sample in task.dataset for epoch in epochs)
        record = CellRecord(
            model=self.model.label,
            task=arm.task,
            condition=arm.condition,
            translator=arm.translator,
            stage=arm.stage,
            fingerprint=arm.fingerprint,
            model_hash=self.model.hash,
            items_hash=arm.items_hash,
            prompt_hash=arm.prompt_hash,
            trials=len(trials),
            placebo=arm.placebo,
            tags=arm.tags,
            score=arm.score,
            score_range=arm.score_range,
        )
        return record, trials

    @property
    def record(self) -> CellRecord:
        return self._outline[0]

    @property
    def trials(self) -> frozenset[TrialKey]:
        return self._outline[1]

    @property
    def key(self) -> CellKey:
        return CellKey(self.record.model, self.record.model_hash, self.record.fingerprint)

    def missing(self, stored: Mapping[CellKey, StoredLog]) -> frozenset[TrialKey]:
        log = stored.get(self.key)
        return self.trials.difference(log.finished) if log else self.trials

    def is_complete(self, stored: Mapping[CellKey, StoredLog]) -> bool:
        return self.key in stored and stored[self.key].closed and not self.missing(stored)


def expand(study: Study, rewrites: Rewrites | None = None) -> list[Cell]:
    """The study's cells. An arm that rewrites has one for each of its `rewrites`, or none."""
    cells = []
    for task in study.tasks:
        for model in study.models:
            settings = study.settings(task, model)
            cells += [
                Cell(
                    model=model,
                    task=task,
                    arm=arm,
                    settings=settings,
                    base=study.base,
                    rewrites=texts,
                )
                for arm in study.arms
                for texts in _inputs(task, arm, rewrites or {})
            ]
        if len({cell.record.items_hash for cell in cells if cell.task is task}) > 1:
            raise InputError(
                f"{task.entry.task} gives other samples each time it is created, so its arms "
                "cannot be paired. Under `args`, turn off its shuffling or give it a seed."
            )
    return cells


def empty_cells(study: Study, rewrites: Rewrites) -> list[CellRecord]:
    """Records, with no trials, of the arms in which no rewrite was accepted."""
    return [
        CellRecord(
            model=model.label,
            task=task.name,
            condition=arm.name,
            translator=texts.translator,
            fingerprint=content_hash(task.name, arm.name, texts.translator),
            model_hash=model.hash,
            items_hash="",
            prompt_hash="",
            trials=0,
        )
        for task in study.tasks
        for arm in study.arms
        if arm.rewriting
        for texts in rewrites.get((task.name, arm.rewriting.name), ())
        if not texts.samples
        for model in study.models
    ]


def _inputs(task: StudyTask, arm: Arm, rewrites: Rewrites) -> "Sequence[RewrittenItems | None]":
    if arm.rewriting is None:
        return [None]
    return [texts for texts in rewrites.get((task.name, arm.rewriting.name), ()) if texts.samples]
