"""A study file, as the user writes it and as a command's options change it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from wordtrial.assembly import ItemOptions
from wordtrial.assembly.foreign import short_name
from wordtrial.assembly.options import Temperatures
from wordtrial.conditions.request import AnswerRequest
from wordtrial.datasets.generators import difficulty_levels
from wordtrial.datasets.item import DEFAULT_SEED
from wordtrial.errors import InputError, unknown
from wordtrial.evals.catalogue import TASK_NAMES, task_items
from wordtrial.files import UserModel, as_list, check_format, read_yaml, validated
from wordtrial.records import CONTROL, Direction, Protocol, Scope
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.validation import ValidationSettings
from wordtrial.store.migrations import is_screening_name

FORMAT = 1
PASSED_ON = ("args", "settings")  # to a provider, or to another package's task


def _true_means_defaults(value: object) -> object:
    return ({} if value else None) if isinstance(value, bool) else value


class TaskEntry(ItemOptions):
    """One entry of a study's `tasks`. A plain string is taken as the task's name."""

    task: str
    name: str | None = Field(default=None, min_length=1)
    args: dict[str, Any] = Field(default_factory=dict)
    score: str | None = None
    score_range: tuple[float, float] = (0, 1)

    @model_validator(mode="before")
    @classmethod
    def _accept_plain_name(cls, given: Any) -> Any:
        given = {"task": given} if isinstance(given, str) else given
        if isinstance(given, dict) and isinstance(given.get("task"), str):
            return given | {"task": given["task"].removeprefix("wordtrial/")}
        return given

    @model_validator(mode="after")
    def _options_fit_the_task(self) -> Self:
        if not self.is_foreign and self.task not in TASK_NAMES:
            others = "Name another package's task as package/task, or a local one as file.py@task."
            raise ValueError(f"{unknown('task', self.task, TASK_NAMES)} {others}")
        if self.is_foreign:
            for key in sorted(
                self.model_fields_set & ItemOptions.model_fields.keys() - {"count", "seed"}
            ):
                raise ValueError(f"{self.task} brings its own items: put `{key}` under `args`")
            self.check_seed_draws()
        else:
            for key in sorted(self.model_fields_set & {"args", "score", "score_range"}):
                raise ValueError(f"`{key}` is only for another package's task, not {self.task}")
        if self.score_range[0] == self.score_range[1]:
            raise ValueError("`score_range` takes two different values: the worst and the best")
        return self

    @property
    def is_foreign(self) -> bool:
        """Whether it is another package's task, or one in a file of the user's."""
        return "/" in self.task or "@" in self.task

    @property
    def is_auto(self) -> bool:
        """Whether a pilot is to choose its difficulty."""
        return self.difficulty == "auto"

    @property
    def before_pilot(self) -> Self:
        """With a middle level standing in for the one that a pilot has yet to choose."""
        if not self.is_auto:
            return self
        if self.items != "generated":
            raise InputError(f"`difficulty: auto` needs `items: generated`, in {self.label}.")
        levels = difficulty_levels(self.task)
        return self.model_copy(update={"difficulty": levels[len(levels) // 2]})

    @property
    def has_own_items(self) -> bool:
        """Whether the items are the user's, and not ours or a copy of MuSR or GSM8K."""
        return self.items not in (None, "core", "generated") and self.task not in ("musr", "gsm8k")

    @property
    def label(self) -> str:
        """Its name in tables and folders."""
        return self.name or short_name(self.task)


class CapEntry(UserModel):
    """A study's `cap`."""

    tokens: int | None = Field(default=None, ge=1)
    cost: float | None = Field(default=None, gt=0)


Levels = Annotated[tuple[str, ...] | dict[str, str], Field(min_length=2)]
"""A factor's conditions, with the reference first. A mapping gives each level a name of its own."""
Side = str | Annotated[tuple[str, ...], Field(min_length=1)]  # an arm, or several to pool
Models = Annotated[tuple[ModelEntry, ...], BeforeValidator(as_list)]


class StudyFile(UserModel):
    """The keys of a study file. docs/studies.md describes each."""

    format: int = FORMAT
    name: str = Field(min_length=1)
    description: str = ""
    screening: bool = False
    models: Models = ()
    conditions: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    factors: dict[str, Levels] = Field(default_factory=dict)
    tasks: Annotated[tuple[TaskEntry, ...], BeforeValidator(as_list), Field(min_length=1)]
    temperatures: Temperatures | None = None
    baseline: str = CONTROL
    system_prompt: str | None = None
    answer_request: AnswerRequest = None
    protocol: Protocol = "default"
    max_tokens: int | None = Field(default=None, ge=1)
    reasoning_effort: str | None = None
    retries: int | dict[str, int] | None = None
    seed: int = 42
    stop_early: bool | None = None  # left out: as the stored plan has it, or else not
    scope: Scope | None = None  # left out: general
    repeats: int | None = Field(default=None, ge=1)
    allow_broken: int = Field(default=0, ge=0)
    grader: ModelEntry | None = None
    checks: str | None = None

    translators: Models = ()
    translator: Models = ()
    judge: ModelEntry | None = None
    rewrite_attempts: int | None = Field(default=None, ge=1)
    rewrites: dict[str, str | dict[str, str]] = Field(default_factory=dict)
    validation: Annotated[ValidationSettings | None, BeforeValidator(_true_means_defaults)] = None

    primary: Annotated[tuple[str | tuple[Side, Side], ...], BeforeValidator(as_list)] = ()
    predictions: dict[str, dict[str, Direction]] = Field(default_factory=dict)
    margin_pp: float | None = Field(default=None, gt=0, lt=100)
    depth_order: tuple[str, ...] = ()

    prices: str | None = None
    cap: CapEntry = CapEntry()

    @model_validator(mode="after")
    def _has_arms(self) -> Self:
        if not (self.conditions or self.factors):
            raise ValueError("list the arms under `conditions`, or cross some under `factors`")
        return self


def read_study_file(path: Path) -> StudyFile:
    """The checked content of a study file. Without a `name`, it takes the file's."""
    content = read_yaml(path, passed_on=PASSED_ON)
    check_format(content.get("format", FORMAT), FORMAT, path)
    if "translator" in content and "translators" in content:
        raise InputError(f"{path}: give `translator` or `translators`, not both.")
    implied = {"name": path.stem, "screening": is_screening_name(content.get("name"))}
    return validated(StudyFile, implied | content, path)


def chosen_models(
    listed: Sequence[ModelEntry], names: Sequence[Any], flag: str
) -> list[ModelEntry]:
    """The models that a flag names. One that the file lists keeps its settings."""
    chosen = []
    for name in names:
        same = [entry for entry in listed if entry.label == name]
        same = same or [entry for entry in listed if entry.model == name]
        chosen += same or [validated(ModelEntry, name, flag).located(Path.cwd())]
    return chosen


def overridden(
    file: StudyFile,
    base: Path,
    *,
    models: Sequence[Any] = (),
    translators: Sequence[Any] = (),
    items: str | None = None,
    count: int | None = None,
    **keys: Any,
) -> StudyFile:
    """The file with these keys in place of its own.

    Args:
        file: The study file's content.
        base: The folder that its paths start from.
        models: Replace the file's list. One that the file lists keeps its settings.
        translators: Replace the file's, as `models` do.
        items: Replaces the source of each of our tasks.
        count: At most this many items of each task.
        keys: Any other keys of a study file.
    """
    own = {name: getattr(file, name) for name in file.model_fields_set}
    file = validated(StudyFile, own | keys, "Option")
    changes: dict[str, Any] = {}
    if models:
        changes["models"] = tuple(chosen_models(file.models, models, "--model"))
    if translators:
        listed = file.translators or file.translator
        chosen = tuple(chosen_models(listed, translators, "--translator"))
        changes |= {"translators": chosen, "translator": ()}
    if items and Path(items).exists():  # typed, so it starts from here and not from the study
        items = str(Path(items).resolve())
    if items and all(task.is_foreign for task in file.tasks):
        raise InputError("--items cannot replace the items of another package's task.")
    if items or count:
        changes["tasks"] = tuple(_with_items(task, base, items, count) for task in file.tasks)
    return file.model_copy(update=changes)


def _with_items(task: TaskEntry, base: Path, items: str | None, count: int | None) -> TaskEntry:
    given = task.model_dump(exclude_unset=True)
    if items and not task.is_foreign:
        given["items"] = items
        if items != "generated":
            given.pop("difficulty", None)
    changed = validated(TaskEntry, given | ({"count": count} if count else {}), "--items")
    if changed.count and not task.is_foreign:
        try:
            task_items(changed.task, changed.before_pilot.for_prompts(None), base)
        except InputError:  # it may only have fewer, and then gives them all
            whole = validated(TaskEntry, {**given, "count": None, "seed": DEFAULT_SEED}, "--items")
            has = len(task_items(whole.task, whole.before_pilot.for_prompts(None), base))
            return changed.model_copy(update={"count": min(has, changed.count)})
    return changed
