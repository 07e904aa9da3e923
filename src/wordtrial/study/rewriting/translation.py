"""A study's rewrites: those it is given, those it makes, and the variants for validation."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import ModelUsage
from rich.console import Console

from wordtrial.conditions import Condition
from wordtrial.datasets.rewrites import RewrittenItems, apply_rewrites
from wordtrial.errors import InputError
from wordtrial.store.folder import Location, file_name
from wordtrial.store.spend import Spend
from wordtrial.study.providers import OpenModels, WatchedModel, default_connections
from wordtrial.study.rewriting import rewrite_items
from wordtrial.study.run.options import RunOptions
from wordtrial.study.run.progress import showing_progress
from wordtrial.study.run.tally import Tally
from wordtrial.study.spec.models import ModelEntry
from wordtrial.study.spec.study import Study, StudyTask

REWRITES_FOLDER = "rewrites"


@dataclass(frozen=True)
class RewriteJob:
    """One condition's rewrites of one task by one translator."""

    task: StudyTask
    condition: Condition
    translator: ModelEntry

    @property
    def stem(self) -> str:
        """The path of its files within the study's folder of rewrites."""
        names = (self.task.name, self.condition.name, self.translator.label)
        return "/".join(map(file_name, names))

    def __str__(self) -> str:
        return f"{self.task.name} as {self.condition.name}, by {self.translator.label}"


def rewriting_conditions(study: Study) -> dict[str, Condition]:
    """By name. Arms that stack the same rewrite share its texts."""
    return {arm.rewriting.name: arm.rewriting for arm in study.arms if arm.rewriting}


def rewrite_jobs(study: Study) -> list[RewriteJob]:
    """The main rewrites that the study has no ready file for."""
    return [
        RewriteJob(task, condition, translator)
        for task in study.tasks
        for condition in rewriting_conditions(study).values()
        if (task.name, condition.name) not in study.ready_rewrites
        for translator in study.translators
    ]


def ready_rewrites(study: Study) -> dict[tuple[str, str], list[RewrittenItems]]:
    items = {task.name: task.items for task in study.tasks}
    ready = {}
    for (task, condition), path in study.ready_rewrites.items():
        texts = apply_rewrites(items[task], path, condition=condition)
        if texts.stage != "main":
            raise InputError(f"{path} holds validation variants. `rewrites` takes the main ones.")
        ready[task, condition] = [texts]
    return ready


@dataclass(frozen=True, kw_only=True)
class Translation:
    """Runs the rewriting stage in this process, within the study's cap."""

    study: Study
    options: RunOptions
    folder: Location
    models: OpenModels
    tally: Tally
    console: Console

    def main(self, job: RewriteJob) -> RewrittenItems:
        temperature = job.translator.reply_settings.get("temperature", 0.0)
        return self._rewrite(job, f"{job.stem}.jsonl", f"Rewriting {job}", temperature=temperature)

    def variants(self, job: RewriteJob, targets: Mapping[str, str]) -> RewrittenItems:
        settings = self.study.file.validation
        assert settings is not None
        return self._rewrite(
            job,
            f"{job.stem}.validation.jsonl",
            f"Variants of {job}",
            variants=settings.variant_numbers,
            temperature=settings.temperature,
            selection=targets,
        )

    def _rewrite(self, job: RewriteJob, name: str, title: str, **options: Any) -> RewrittenItems:
        file = self.study.file
        if file.rewrite_attempts:
            options["max_attempts"] = file.rewrite_attempts
        transport = self.options.transport_for(job.translator)
        transport.setdefault("max_connections", default_connections(job.translator))
        with (
            (self.folder / name).on_local_disk(write_back=True) as path,
            showing_progress(self.console, lambda: f"{title}: {self.tally.spend} so far"),
        ):
            summary = rewrite_items(
                job.task.items,
                job.condition,
                translator=job.translator,
                out=path,
                log_dir=(self.folder / "logs").url,
                judge=file.judge,
                open_model=self._open,
                display="none",
                **options,
                **transport,
            )
            texts = apply_rewrites(job.task.items, path, condition=job.condition.name)
        if summary.tokens:
            gc.collect()  # the sockets of a finished evaluation stay open until collected
        self.console.print(f"{title}: {summary}")
        return texts

    def _open(self, entry: ModelEntry) -> WatchedModel:
        def count(usage: ModelUsage) -> None:
            self.tally.spend += Spend.of(entry.model, usage, self.study.prices)

        watched = self.models.open(entry)
        watched.watch(count, self.study.prices, veto=lambda: self.tally.stop_reason)
        return watched
