"""A study as cells: one arm of one task on one model. Needs no model and no API key."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inspect_ai import Task

from wordtrial.assembly import TrialSettings, arm_record, foreign_task, trial_task
from wordtrial.conditions import Arm
from wordtrial.datasets.own.task_keys import unless_named
from wordtrial.errors import InputError
from wordtrial.records import ARM_KEY, MODEL_HASH_KEY, CellRecord, content_hash
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study, StudyTask
from wordtrial.store.trials import CellKey, TrialKey

if TYPE_CHECKING:
    from wordtrial.datasets.rewrites import RewrittenItems

Rewrites = Mapping[tuple[str, str], Sequence["RewrittenItems"]]
"""By task and rewriting condition, one set of rewrites for each translator."""
_TaskKey = tuple[str, str, int, str]


@dataclass(frozen=True, kw_only=True)
class Cell:
    """All that is needed to build a cell's Inspect task, here or on another machine."""

    model: ModelEntry
    task: StudyTask
    arm: Arm
    settings: TrialSettings
    base: Path
    rewrites: "RewrittenItems | None" = None
    repeats: int | None = None
    """The trials of each sample, if not one for each temperature. Later ones repeat the last."""
    trial_counts: Mapping[str, int] = field(default_factory=dict)
    """By sample id, another number of trials. Changing a count keeps the cell and its trials."""
    rechecks: Mapping[str, range] = field(default_factory=dict)
    """By sample id, the numbers of the further trials of a suspect that is asked again."""
    series: str = ""  # see `CellRecord.series`
    built: dict[_TaskKey, Task] = field(default_factory=dict, compare=False, repr=False)
    """Shared by a study's cells, so that an arm's samples are made once for all models."""

    def build(self) -> Task:
        """The cell's task. Its dataset is shared, and must be left as it is."""
        settings = self.settings.model_dump_json(exclude={"model_label"}, exclude_unset=True)
        key = (self.task.name, self.arm.name, id(self.rewrites), settings)
        if key not in self.built:
            self.built[key] = self._new_task()
        task = copy(self.built[key])
        metadata = task.metadata or {}
        arm = metadata[ARM_KEY] | {"model_label": self.model.label}
        if self.task.is_pilot:
            arm["stage"] = "pilot"
        arm["series"] = self.series
        task.metadata = metadata | {ARM_KEY: arm, MODEL_HASH_KEY: self.model.hash}
        return task

    def _new_task(self) -> Task:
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
    def trials(self) -> list[TrialKey]:
        """Each trial that is due, as a sample's id and the trial's number."""
        task = self.build()
        usual = self.repeats or task.epochs or 1
        names = (str(sample.id) for sample in task.dataset)
        return [
            (name, number)
            for name in names
            for numbers in (
                range(1, self.trial_counts.get(name, usual) + 1),
                self.rechecks.get(name, ()),
            )
            for number in numbers
        ]

    @cached_property
    def record(self) -> CellRecord:
        """The cell as a plan stores it."""
        task = self.build()
        arm = arm_record(task)
        return CellRecord(
            model=self.model.label,
            task=arm.task,
            condition=arm.condition,
            translator=arm.translator,
            stage=arm.stage,
            fingerprint=arm.fingerprint,
            unordered_hash=arm.unordered_hash,
            model_hash=self.model.hash,
            items_hash=arm.items_hash,
            prompt_hash=arm.prompt_hash,
            series=self.series,
            trials=len(self.trials),
            placebo=arm.placebo,
            tags=arm.tags,
            score=arm.score,
            score_range=arm.score_range,
        )

    @property
    def key(self) -> CellKey:
        """What its trials are stored under."""
        return CellKey.planned(self.record)


def expand(study: Study, rewrites: Rewrites | None = None) -> list[Cell]:
    """The study's cells. An arm that rewrites has one for each of its `rewrites`, or none."""
    cells: list[Cell] = []
    built: dict[_TaskKey, Task] = {}
    for task in (_unless_named(one, study) for one in study.tasks):
        for model in study.models_of(task):
            settings = study.settings(task, model)
            cells += [
                Cell(
                    model=model,
                    task=task,
                    arm=arm,
                    settings=settings,
                    base=study.base,
                    rewrites=texts,
                    repeats=study.file.repeats,
                    built=built,
                )
                for arm in study.arms
                if model in study.models_for(arm)
                for texts in _inputs(task, arm, rewrites or {})
            ]
        if len({cell.record.items_hash for cell in cells if cell.task is task}) > 1:
            raise InputError(
                f"{task.entry.task} gives other samples each time it is created, so its arms "
                "cannot be paired. Under `args`, turn off its shuffling or give it a seed."
            )
    return cells


def _unless_named(task: StudyTask, study: Study) -> StudyTask:
    """The task, which offers its labels in no arm if a prompt of any arm names them."""
    if not any(item.labels for item in task.items):
        return task
    prompts = [one.all_text(study.shared_prompt) for arm in study.arms for one in arm.each_wording]
    items = unless_named(task.items, [*prompts, study.file.answer_request or ""])
    return replace(task, items=tuple(items))


def empty_cells(study: Study, task: str, condition: str, translator: str) -> list[CellRecord]:
    """Records, with no trials, of the arms that these rewrites were for and that have none."""
    return [
        CellRecord(
            model=model.label,
            task=task,
            condition=arm.name,
            translator=translator,
            fingerprint=content_hash(task, arm.name, translator),
            model_hash=model.hash,
            items_hash="",
            prompt_hash="",
            trials=0,
        )
        for arm in study.arms
        if arm.rewriting and arm.rewriting.name == condition
        for model in study.models_of(next(one for one in study.tasks if one.name == task))
        if model in study.models_for(arm)
    ]


def _inputs(task: StudyTask, arm: Arm, rewrites: Rewrites) -> "Sequence[RewrittenItems | None]":
    if arm.rewriting is None:
        return [None]
    return [texts for texts in rewrites.get((task.name, arm.rewriting.name), ()) if texts.samples]
