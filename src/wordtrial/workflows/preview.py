"""The messages and keys of a study or of items, for reading before anything is spent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai import Task

from wordtrial.assembly import TrialSettings, trial_task
from wordtrial.assembly.own import own_table
from wordtrial.assembly.preview import key_line, prompt_text, table_text
from wordtrial.conditions import Arm
from wordtrial.datasets.item import Item
from wordtrial.datasets.own.suites import is_suite
from wordtrial.datasets.own.task_keys import unless_named
from wordtrial.datasets.rewrites import RewrittenItem, RewrittenItems, apply_rewrites
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import task_items
from wordtrial.files import home_expanded, validated
from wordtrial.rewriting.rewriter import SWAP_LABEL, TableRewriter
from wordtrial.spec.building import load_study
from wordtrial.spec.cells import expand
from wordtrial.spec.file import TaskEntry, read_study_file
from wordtrial.spec.study import Study, StudyTask
from wordtrial.workflows.options import sorted_options

_ANY_MODEL = "none/none"  # the messages are the same for all
_NOT_REWRITTEN = (
    "It rewrites the input, and no accepted rewrite is at hand. A translator's are shown once a "
    "study's `rewrites` names their file."
)


class ShownItems(NamedTuple):
    """Whose messages to show: the items with these ids, or else the first few."""

    first: int
    ids: Sequence[str]

    def of(self, ids: Sequence[str]) -> Sequence[str]:
        """Those of the ids that are chosen."""
        return [id_ for id_ in ids if id_ in self.ids] if self.ids else ids[: self.first]


def study_preview(path: Path, choice: ShownItems) -> Iterator[str]:
    """The preview of a study file, block by block."""
    file = read_study_file(path)
    study = load_study(
        path,
        models=() if file.models else [_ANY_MODEL],
        translators=() if file.translators or file.translator else [_ANY_MODEL],
    )
    if all(task.items for task in study.tasks):
        _check_ids(choice, study.tasks)
    for task in study.tasks:
        labels = frozenset(study.models_for(arm)[0].label for arm in study.arms)
        one_model_each = replace(study, tasks=(replace(task, models=labels),))
        cells = expand(one_model_each, _rewrites(study, task, choice))
        built = {cell.arm.name: cell.build() for cell in cells}
        yield from _blocks(
            task, study.base, {a.name: built.get(a.name) for a in study.arms}, choice
        )


def is_study_file(source: str) -> bool:
    """A YAML file may also be a suite of tests."""
    return source.lower().endswith((".yaml", ".yml")) and not is_suite(home_expanded(source))


def items_preview(
    given: Mapping[str, Any], arms: Sequence[Arm], choice: ShownItems
) -> Iterator[str]:
    """As a study of these arms would send them. `given` has the options of `compare`."""
    base, options = Path.cwd(), sorted_options(given, None)
    entry = validated(TaskEntry, {"task": "custom", **options.task}, "Item option")
    entry = entry.for_prompts([text for arm in arms for text in arm.texts()])
    items = unless_named(task_items(entry.task, entry, base), [arm.all_text() for arm in arms])
    task = StudyTask(entry, tuple(items))
    _check_ids(choice, [task])
    shared = {
        "ask_for_reasoning": all(arm.whole_prompt is None for arm in arms),
        "answer_request": options.keys.get("answer_request"),
    }
    settings = validated(TrialSettings, shared, "Option")
    built: dict[str, Task | None] = {}
    for arm in arms:
        swapped = _swapped(arm, task.items, choice)
        if arm.rewriting and not swapped:
            built[arm.name] = None
        elif arm.parts or all(item.question for item in items):  # only a prompt can ask the others
            built[arm.name] = trial_task(task.name, task.items, arm, settings, swapped)
    yield from _blocks(task, base, built, choice)


def _check_ids(choice: ShownItems, tasks: Sequence[StudyTask]) -> None:
    if missing := set(choice.ids) - {item.id for task in tasks for item in task.items}:
        raise InputError(f"There is no item {min(missing)!r}. Without --item, all ids are listed.")


def _rewrites(
    study: Study, task: StudyTask, choice: ShownItems
) -> dict[tuple[str, str], list[RewrittenItems]]:
    rewrites = {}
    for arm in study.arms:
        if arm.rewriting:
            key = (task.name, arm.rewriting.name)
            if path := study.ready_rewrites.get(key):
                rewrites[key] = [apply_rewrites(task.items, path, condition=arm.rewriting.name)]
            elif texts := _swapped(arm, task.items, choice):
                rewrites[key] = [texts]
    return rewrites


def _swapped(arm: Arm, items: Sequence[Item], choice: ShownItems) -> RewrittenItems | None:
    """The chosen items' rewrites, where a table makes them and so no call is needed."""
    rewrite = arm.rewriting and arm.rewriting.rewrite
    if not rewrite or not rewrite.swaps:
        return None
    chosen = set(choice.of([item.id for item in items]))
    wanted = {item.id: (item, 0) for item in items if item.id in chosen}
    samples = [
        RewrittenItem(wanted[id_][0], attempt.text, {})
        for id_, (attempt,) in TableRewriter(rewrite).attempts(wanted).items()
        if not attempt.faults
    ]
    texts = RewrittenItems(
        samples=samples, rejected={}, translator=SWAP_LABEL, stage="main", prompt=None
    )
    return texts if samples else None


def _blocks(
    task: StudyTask, base: Path, arms: Mapping[str, Task | None], choice: ShownItems
) -> Iterator[str]:
    yield f"======== Task {task.name}"
    if task.entry.is_foreign:
        yield "This is another package's task, whose own solver may add to these messages."
    elif task.entry.is_auto:
        level = task.entry.before_pilot.difficulty
        yield f"A pilot will choose each model's difficulty. These items are of level {level}."
    elif task.entry.has_own_items:
        yield table_text(own_table(task.entry, base))
    for name, built in arms.items():
        if built is None:
            yield f"-------- {name}\n{_NOT_REWRITTEN}"
            continue
        samples = {_item_id(s.id, s.metadata or {}): s for s in built.dataset}
        for id_ in choice.of(list(samples)):
            yield f"-------- {name}, item {id_}\n{prompt_text(built, samples[id_])}"
    if not task.entry.is_foreign:
        lines = [f"-------- Keys: {len(task.items):,}", "id\tkind\tkey\tquestion"]
        yield "\n".join([*lines, *map(key_line, task.items)])


def _item_id(sample_id: object, metadata: Mapping[str, Any]) -> str:
    return str(metadata.get("item", sample_id) if "item_hash" in metadata else sample_id)
