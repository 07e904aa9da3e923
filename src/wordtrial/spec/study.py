"""A study, with its conditions and items loaded. `spec.building` makes one from a file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from wordtrial.assembly import TrialSettings
from wordtrial.assembly.graded import briefs_hash, is_graded, needs_grader
from wordtrial.conditions import Arm, Condition, load_arm
from wordtrial.conditions.arm import parts_of, stack
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import TASKS
from wordtrial.files import validated
from wordtrial.providers import Price
from wordtrial.records import POOL_MARK, LevelRecord, content_hash
from wordtrial.spec.file import StudyFile, TaskEntry
from wordtrial.spec.models import ModelEntry


@dataclass(frozen=True)
class StudyTask:
    """One of a study's tasks, with its items loaded."""

    entry: TaskEntry
    items: tuple[Item, ...]  # of another package's task: only where an arm rewrites them
    models: frozenset[str] | None = None  # the labels of those that run it, if not all do
    is_pilot: bool = False

    @property
    def name(self) -> str:
        """Its name in tables and folders."""
        return self.entry.label

    @cached_property
    def needs_grader(self) -> bool:
        """Whether a model judges any of its replies."""
        return needs_grader(self.items)


@dataclass(frozen=True, kw_only=True)
class Study:
    """Conditions are known by their arms' names here, however the file spelt them."""

    file: StudyFile
    base: Path  # the folder that the file's paths start from
    models: tuple[ModelEntry, ...]
    arms: tuple[Arm, ...]
    tasks: tuple[StudyTask, ...]
    shared_prompt: str | None
    prices: dict[str, Price]
    ready_rewrites: dict[tuple[str, str], Path]  # by task and rewriting condition
    factors: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by arm, its levels
    has_default_temperatures: bool = False  # those in `file` are a workflow's, and not the user's
    levels: tuple[LevelRecord, ...] = ()  # once a pilot has chosen them

    def models_of(self, task: StudyTask) -> list[ModelEntry]:
        """The models that run the task."""
        return [one for one in self.models if task.models is None or one.label in task.models]

    def models_for(self, arm: Arm) -> list[ModelEntry]:
        """The arm's own model, or else the study's models that no condition claims."""
        if arm.model:
            return [entry for entry in self.models if entry.label == arm.model]
        claimed = {other.model for other in self.arms}
        listed = list(self.models[: len(self.file.models)])
        return [entry for entry in listed if entry.label not in claimed] or listed

    @property
    def translators(self) -> tuple[ModelEntry, ...]:
        """The models that rewrite, under either spelling of the key."""
        return self.file.translators or self.file.translator

    def translators_of(self, condition: Condition) -> tuple[ModelEntry | None, ...]:
        """One for each set of the condition's rewrites. None stands for its own table of swaps."""
        return (None,) if condition.rewrite and condition.rewrite.table else self.translators

    @property
    def baseline(self) -> str:
        """The name of the arm that the others are compared with."""
        return self.arm_name(self.file.baseline, "baseline")

    @property
    def baseline_arm(self) -> Arm:
        """The arm that the others are compared with."""
        return next(arm for arm in self.arms if arm.name == self.baseline)

    @property
    def primary(self) -> list[tuple[str, str]]:
        """Each planned contrast, as a condition and its reference."""
        pairs = [(c, self.baseline) if isinstance(c, str) else c for c in self.file.primary]
        return [(self._side(one), self._side(other)) for one, other in pairs]

    def _side(self, given: str | Sequence[str]) -> str:
        """One side of a contrast: an arm, or a pool of them. `tone=rude` pools that level's."""
        names: set[str] = set()
        for spec in [given] if isinstance(given, str) else given:
            factor, _, level = spec.partition("=")
            at_level = [arm for arm, own in self.factors.items() if own.get(factor) == level]
            names.update(at_level or [self.arm_name(spec, "primary")])
        return POOL_MARK.join(sorted(names))

    @property
    def is_temperature_chosen(self) -> bool:
        """Whether the user, or a paper's protocol, set any temperature."""
        own = [*(one.settings for one in self.models), *(arm.settings for arm in self.arms)]
        in_file = self.file.temperatures is not None and not self.has_default_temperatures
        return in_file or self.file.protocol == "paper" or any("temperature" in s for s in own)

    @property
    def has_wordings(self) -> bool:
        """Whether any arm has several wordings, or is to get them."""
        return any(part.wordings or part.paraphrases for arm in self.arms for part in arm.parts)

    @property
    def clusters(self) -> int:
        """The number of independent items. Another package's task keeps its own to itself."""
        return len({item.cluster or item.hash for task in self.tasks for item in task.items})

    def arm_name(self, spec: str, key: str) -> str:
        """The name of the arm that the file's `key` refers to."""
        return arm_named(spec, key, self.arms, self.base)

    def settings(self, task: StudyTask, model: ModelEntry) -> TrialSettings:
        """Holds only what the study sets, since another package's task has its own defaults."""
        ours = TASKS.get(task.entry.task)
        given: dict[str, Any] = {
            "protocol": self.file.protocol,
            "temperatures": self.file.temperatures or (ours and ours.temperatures),
            "max_tokens": model.reply_settings.get("max_tokens", self.file.max_tokens),
            "shared_prompt": self.shared_prompt,
            "answer_request": self.file.answer_request,
            # For all arms alike, or the request would be a second difference between them.
            "ask_for_reasoning": all(arm.whole_prompt is None for arm in self.arms),
            "model_label": model.label,
        }
        if self.has_wordings:
            earlier = takewhile(lambda one: one.name != task.name, self.tasks)
            clusters = {item.task_and_cluster for one in earlier for item in one.items}
            given |= {"order_seed": self.file.seed, "first_wording": len(clusters)}
        return validated(
            TrialSettings, {k: v for k, v in given.items() if v is not None}, model.label
        )


def arm_named(spec: str, key: str, arms: Sequence[Arm], base: Path) -> str:
    """`spec` is an arm's name, with its parts in any order, or else is as `conditions` lists it."""
    names = [arm.name for arm in arms]
    if (name := stack(sorted(set(parts_of(spec))))) not in names:
        with suppress(InputError):
            name = load_arm(spec, base, baseline="").name
    if name not in names:
        raise InputError(
            f"`{key}` is {spec!r}, which is not among the study's conditions. Add it to "
            f"`conditions`, or set `{key}` to one of: {', '.join(names)}."
        )
    return name


def grader_of(study: Study, task: StudyTask) -> ModelEntry:
    """The task's own grader, or else the study's. Naming the study's keeps its settings."""
    shared, own = study.file.grader, task.entry.grader
    if own and not (shared and own in (shared.label, shared.model)):
        return validated(ModelEntry, own, "grader")
    if shared is None:
        raise InputError(
            f"{task.name} is graded by a model, so name one as `grader` (or --grader). It is "
            "never taken to be the model under test."
        )
    return shared


def grading_hash(study: Study, task: StudyTask) -> str | None:
    """Of all that shapes the task's grades, bar the replies. None if it has only keys."""
    if not is_graded(task.items):
        return None
    grader = grader_of(study, task).hash if task.needs_grader else None
    baseline = study.baseline if task.entry.grade == "pairwise" else None
    return content_hash(grader, briefs_hash(task.items), baseline)
