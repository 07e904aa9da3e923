"""Running an ablation's steps as one study, which gains a task for each batch of prompts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from inspect_ai import Task, task_with
from inspect_ai.model import ChatMessageSystem, ChatMessageUser

from wordtrial.analysis.ablation.cases import Batch, Steps
from wordtrial.analysis.ablation.screen import HALVES
from wordtrial.analysis.cases.procedure import Scores
from wordtrial.analysis.loading import load
from wordtrial.assembly import arm_record
from wordtrial.assembly.requests import Framing, item_input
from wordtrial.assembly.task import TASK_VERSION, task_version
from wordtrial.datasets.order import cluster_of
from wordtrial.records import ARM_KEY, content_hash
from wordtrial.running.driver import RunOptions
from wordtrial.running.grading import StudyGrading
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.spec.cells import Cell
from wordtrial.spec.study import Study, StudyTask
from wordtrial.stages.stage import GradingStage, Stage
from wordtrial.store.folder import Location
from wordtrial.store.spend import Spend
from wordtrial.store.workflow import SCREEN
from wordtrial.terminal import Terminal
from wordtrial.workflows.ablate.ablation import Ablation, as_sent
from wordtrial.workflows.result import Result
from wordtrial.workflows.study import Inputs, run_and_report


@dataclass(frozen=True, kw_only=True)
class HalfCell(Cell):
    """An arm whose prompt differs by item, so that a batch of any size takes two arms' logs."""

    prompts: Mapping[str, str]  # by the item's id

    def _new_task(self) -> Task:
        task = super()._new_task()
        framing = Framing.of(self.arm, self.settings, self.task.items)
        for sample, item in zip(task.dataset, self.task.items, strict=True):
            given, prompt = sample.input, self.prompts[item.id]
            if framing.has_prompt:
                sample.input = item_input(item, replace(framing, prompt=prompt))
            else:
                turns = [ChatMessageUser(content=given)] if isinstance(given, str) else given
                sample.input = [ChatMessageSystem(content=prompt), *turns]
        record = arm_record(task)
        record.fingerprint = content_hash(record.fingerprint, self.prompts)
        metadata = (task.metadata or {}) | {ARM_KEY: record.model_dump(mode="json")}
        return task_with(task, version=task_version(TASK_VERSION, record), metadata=metadata)


def _cells_of(ablation: Ablation, study: Study, batch: Batch) -> list[Cell]:
    """The batch's two cells. Each pair is an item of its own, and each batch a task of its own.

    That keeps a stored trial from standing in for a later one, which has to be a fresh draw.
    """
    originals, rules = [ablation.items[case] for case in batch.cases], ablation.prompt.rules
    items = tuple(
        replace(item, id=f"{item.id}#{label}", cluster=cluster_of(item))
        for item, label in zip(originals, batch.labels, strict=True)
    )
    entry, (model,) = study.tasks[0].entry, study.models
    named = entry if batch.name == SCREEN else entry.model_copy(update={"name": batch.name})
    task = StudyTask(named, items)

    def prompt(lacks: np.ndarray) -> str:
        return as_sent(ablation.prompt.without([rules[place] for place in np.flatnonzero(lacks)]))

    cells = [
        HalfCell(
            model=model,
            task=task,
            arm=arm,
            settings=study.settings(task, model),
            base=study.base,
            prompts={i.id: prompt(row == side) for i, row in zip(items, batch.signs, strict=True)},
        )
        for arm, side in zip(study.arms, (-1, 1), strict=True)
    ]
    ids = (str(sample.id) for sample in cells[0].build().dataset)
    counts = dict(zip(ids, batch.trials.tolist(), strict=True))
    return [replace(cell, trial_counts=counts) for cell in cells]


class Rounds:
    """Runs an ablation's steps, each sequence of them into a folder of its own."""

    def __init__(
        self, ablation: Ablation, inputs: Inputs, options: RunOptions, terminal: Terminal
    ) -> None:
        self._ablation, self._inputs, self._options = ablation, inputs, options
        self._terminal = terminal
        self._stages: list[_Batches] = []

    def trials(self) -> pd.DataFrame:
        """Of all the batches so far."""
        return pd.concat([stage.trials for stage in self._stages], ignore_index=True)

    def run(
        self, steps: Steps[Any], folder: Location, spent_before: Spend | None = None
    ) -> tuple[Result | None, Any]:
        """The run, if the steps needed one, and what they returned, if it had no problems."""
        stage, study = _Batches(self._ablation, steps), self._ablation.screen()
        self._stages.append(stage)
        if stage.advance(None) is None:
            return None, stage.outcome
        uncached = {**self._options.transport, "cache": False}  # a cached reply is no fresh trial
        result = run_and_report(
            study,
            self._inputs,
            replace(self._options, log_dir=folder.url, transport=uncached),
            self._terminal,
            report=False,
            cells=stage.cells(study),
            stages=[stage, *[GradingStage()] * StudyGrading.is_needed(study)],
            spent_before=spent_before,
        )
        return result, stage.outcome


class _Batches(Stage):
    """Runs each batch that the steps ask for. A resumed run finds the earlier ones stored."""

    def __init__(self, ablation: Ablation, steps: Steps[Any]) -> None:
        self._ablation, self._steps = ablation, steps
        self._batch: Batch | None = None
        self.trials, self.outcome = pd.DataFrame(), None

    def advance(self, scores: Scores | None) -> Batch | None:
        """Give the steps the last batch's scores, and take their next batch."""
        try:
            self._batch = next(self._steps) if scores is None else self._steps.send(scores)
        except StopIteration as end:
            self._batch, self.outcome = None, end.value
        return self._batch

    def cells(self, study: Study) -> list[Cell]:
        """Those of the batch that is due."""
        assert self._batch is not None
        return _cells_of(self._ablation, study, self._batch)

    def try_models(self, plan: Plan, runner: Runner) -> None:
        """Run one trial, so that a grader is tried on a real reply."""
        runner.try_trials(plan)

    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Run the steps to their end, or until a batch lacks trials."""
        while batch := self._batch:
            cells = self.cells(plan.study)
            name = cells[0].task.name
            if all(task.name != name for task in plan.study.tasks):
                tasks = (*plan.study.tasks, cells[0].task)
                plan = replace(plan, study=replace(plan.study, tasks=tasks))
            plan = plan.with_cells([*(c for c in plan.cells if c.task.name != name), *cells])
            runner.begin_afresh()  # a further batch is no change of plan
            runner.store_plan(plan)
            latest = plan.with_cells(cells)
            runner.run_trials(latest)
            problems = runner.missing_lines(latest.cells)
            # The next stage lists the problems of grading.
            if problems or GradingStage().run(latest, runner).problems:
                return plan.with_problems(*problems)
            self.trials = load(runner.session.folder.url).trials
            self.advance(self._scores(batch, cells[0].task))
        return plan

    def _scores(self, batch: Batch, task: StudyTask) -> Scores:
        table = self.trials.pivot(index="item", columns=["condition", "epoch"], values="correct")
        ids, numbers = [item.id for item in task.items], np.arange(1, batch.trials.max() + 1)
        first, second = (
            table.reindex(ids, columns=pd.MultiIndex.from_product([[arm], numbers])).to_numpy()
            for arm in HALVES
        )
        is_due = numbers <= batch.trials[:, None]  # a resumed run has later trials too
        first, second = (np.where(is_due, arm, np.nan) for arm in (first, second))
        return Scores(second, first, opposed=task.entry.grade == "pairwise")
