"""The validation stage's targets, which are chosen once for each set of main trials."""

import json
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wordtrial.conditions import Arm
from wordtrial.errors import InputError, unknown
from wordtrial.files import check_format
from wordtrial.records import content_hash
from wordtrial.rewriting.translation import RewriteJob
from wordtrial.spec.cells import Cell, Rewrites
from wordtrial.spec.study import Study
from wordtrial.spec.validation import choose_targets
from wordtrial.store.folder import REWRITES, Location

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


def _validatable(study: Study) -> list[Arm]:
    """The arms that only rewrite: a stacked arm would test the same texts again."""
    plain = [arm for arm in study.arms if arm.rewriting and len(arm.parts) == 1]
    return [arm for arm in plain if arm.name != study.baseline]


def validation_jobs(study: Study) -> list[RewriteJob]:
    """The rewrites for which the study asks for more variants."""
    if study.file.validation is None:
        return []
    return [
        RewriteJob(task, arm.rewriting, translator)
        for task in study.tasks
        for arm in _validatable(study)
        if arm.rewriting and study.file.validation.covers(arm.name)
        for translator in study.translators_of(arm.rewriting)
    ]


def check_validation(study: Study, ready: Rewrites) -> None:
    """Refuse a `validation` section that could not run, before anything is paid for."""
    if study.file.validation is None:
        return
    for name in study.file.validation.conditions:
        if name not in (valid := [arm.name for arm in _validatable(study)]):
            raise unknown("condition under `validation`", name, valid)
    if not validation_jobs(study):
        raise InputError(
            "`validation` needs a `translator`, and a condition other than the baseline that "
            "rewrites and is not stacked."
        )
    jobs = validation_jobs(study)
    for job in jobs:
        labels = list(dict.fromkeys(one.label for one in jobs if one.condition == job.condition))
        for texts in ready.get((job.task.name, job.condition.name), ()):
            if texts.translator not in labels:
                raise InputError(
                    f"`validation` makes more variants with the same translator, but the ready "
                    f"file for {job.condition.name} is by {texts.translator!r}, not by "
                    f"{' or '.join(labels)}."
                )


class Targets:
    """Chooses each job's target items from the main trials, and keeps the choice in a file."""

    def __init__(self, study: Study, folder: Location, cells: Sequence[Cell]) -> None:
        self._study, self._folder, self._cells = study, folder, cells

    def of(self, job: RewriteJob) -> dict[str, str]:
        """The target items, each with the sets that hold it. Empty if the arm never ran."""
        settings, baseline = self._study.file.validation, self._study.baseline
        assert settings is not None
        compared = [
            cell
            for cell in self._cells
            if cell.task.name == job.task.name
            and cell.arm.name in (baseline, job.condition.name)
            and (cell.arm.name == baseline or cell.record.translator == job.label)
        ]
        if len({cell.arm.name for cell in compared}) < 2:
            return {}
        # The models are part of the basis, since the analysis splits them as the choice did.
        basis = content_hash(
            sorted(cell.key for cell in compared), settings.model_dump(exclude={"conditions"})
        )
        file = self._folder / REWRITES / f"{job.stem}.targets-{basis}.json"
        if not file.exists():
            name = job.condition.name
            chosen = choose_targets(
                self._trials(job), settings, conditions=[name], baseline=baseline
            )
            file.write(json.dumps({"format": FORMAT, "targets": chosen[name]}, indent=1).encode())
        stored = json.loads(file.read())
        check_format(stored.get("format"), FORMAT, file)
        return dict(stored["targets"])

    def _trials(self, job: RewriteJob) -> "pd.DataFrame":
        trials = self._table
        of_task = trials["task"].isin({item.task for item in job.task.items})
        by_translator = trials["translator"] == job.label
        return trials[of_task & (by_translator | (trials["condition"] == self._study.baseline))]

    @cached_property
    def _table(self) -> "pd.DataFrame":
        from wordtrial.analysis import read_trials

        with warnings.catch_warnings(action="ignore"):  # the report lists what was left out
            return read_trials(self._folder.url)
