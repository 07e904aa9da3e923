"""A study's rewrites: those that it is given, and those that it has to make."""

from dataclasses import dataclass

from wordtrial.conditions import Condition
from wordtrial.datasets.rewrites import RewrittenItems, apply_rewrites
from wordtrial.errors import InputError
from wordtrial.rewriting.rewriter import SWAP_LABEL
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study, StudyTask
from wordtrial.store.folder import file_name


@dataclass(frozen=True)
class RewriteJob:
    """One condition's rewrites of one task by one translator."""

    task: StudyTask
    condition: Condition
    translator: ModelEntry | None  # None if the condition swaps words from a table

    @property
    def label(self) -> str:
        """The name of whatever makes the rewrites."""
        return self.translator.label if self.translator else SWAP_LABEL

    @property
    def stem(self) -> str:
        """The path of its files within the study's folder of rewrites."""
        names = (self.task.name, self.condition.name, self.label)
        return "/".join(map(file_name, names))

    def __str__(self) -> str:
        return f"{self.task.name} as {self.condition.name}, by {self.label}"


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
        for translator in study.translators_of(condition)
    ]


def ready_rewrites(study: Study) -> dict[tuple[str, str], list[RewrittenItems]]:
    """The rewrites in the files that the study names, by task and condition."""
    items = {task.name: task.items for task in study.tasks}
    ready = {}
    for (task, condition), path in study.ready_rewrites.items():
        texts = apply_rewrites(items[task], path, condition=condition)
        if texts.stage != "main":
            raise InputError(f"{path} holds validation variants. `rewrites` takes the main ones.")
        ready[task, condition] = [texts]
    return ready
