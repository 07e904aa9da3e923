"""`difficulty: auto`: a small pilot on the baseline chooses each model's level of each task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

from wordtrial.datasets.generators import difficulty_levels, generated_items
from wordtrial.datasets.item import Item
from wordtrial.errors import UnfinishedError
from wordtrial.records import FITTING_ACCURACY, LevelRecord
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.spec.building import load_items
from wordtrial.spec.cells import Cell, expand
from wordtrial.spec.study import Study, StudyTask
from wordtrial.store.index import TrialIndex
from wordtrial.store.trials import trial_record

PILOT_ITEMS = 40  # at each level that is tried
_PILOT_SEED = 1_000_003  # added to the task's, so that the pilot has items of its own

LOW, HIGH = FITTING_ACCURACY
CLEAR_OF_CHANCE = 0.1  # nearer than this, a verdict may get the caveat `at_chance`


def pilot_cell(study: Study, task: StudyTask, model: str, level: int) -> Cell:
    """One trial of each pilot item at this level, on one model, under the baseline."""
    entry = task.entry.model_copy(
        update={"name": f"{task.name}-pilot-{level}", "difficulty": level}
    )
    items = _pilot_items(entry.task, entry.seed, level)
    temperatures = study.settings(task, study.models[0]).temperatures[:1]
    pilot = replace(
        study,
        file=study.file.model_copy(update={"temperatures": temperatures}),
        tasks=(StudyTask(entry, items, models=frozenset([model]), is_pilot=True),),
    )
    return next(cell for cell in expand(pilot) if cell.arm.name == study.baseline)


def at_levels(study: Study, levels: Sequence[LevelRecord]) -> Study:
    """With a task for each level that some model has. Its items keep the name of the task."""
    chosen: dict[str, dict[int, list[LevelRecord]]] = defaultdict(lambda: defaultdict(list))
    for one in levels:
        chosen[one.task][one.level].append(one)
    tasks = []
    for task in study.tasks:
        tasks += [_at_level(study, task, alike) for alike in chosen[task.name].values()] or [task]
    return replace(study, tasks=tuple(tasks))


def _at_level(study: Study, task: StudyTask, alike: Sequence[LevelRecord]) -> StudyTask:
    level = alike[0].level
    entry = task.entry.model_copy(update={"difficulty": level})
    # An easy level has few enough questions for two seeds to share one.
    piloted = {item.question for item in _pilot_items(entry.task, entry.seed, level)}
    items = load_items(entry, study.base)
    if any(item.question in piloted for item in items):
        more = load_items(entry.model_copy(update={"count": len(items) + PILOT_ITEMS}), study.base)
        items = tuple(item for item in more if item.question not in piloted)[: len(items)]
    named = entry.model_copy(update={"name": alike[0].cell_task})
    return StudyTask(named, items, models=frozenset(one.model for one in alike))


@lru_cache(maxsize=64)
def _pilot_items(task: str, seed: int, level: int) -> tuple[Item, ...]:
    items = generated_items(task, count=PILOT_ITEMS, seed=seed + _PILOT_SEED, difficulty=level)
    return tuple(items)


def least_accuracy(items: Sequence[Item]) -> float:
    """The least that fits. A model that only guesses has no skill for a wording to change."""
    chance = fmean(1 / item.options if item.options else 0 for item in items)
    return max(LOW, round(chance + CLEAR_OF_CHANCE, 2))


def next_level(levels: Sequence[int], tried: Mapping[int, float], low: float = LOW) -> int | None:
    """By bisection, the level to try after those whose accuracy is known. None ends the search."""
    left, middle = list(levels), (low + HIGH) / 2
    for level, accuracy in tried.items():
        # A pilot is noisy, so near the band's edge another level may fit better.
        if abs(accuracy - middle) <= (HIGH - low) / 4:
            return None
        left = [one for one in left if (one > level if accuracy > middle else one < level)]
    return left[len(left) // 2] if left else None


def best_level(tried: Mapping[int, float], low: float = LOW) -> int:
    """Of the levels tried, the one whose accuracy fits best."""
    if min(tried.values()) > HIGH:
        return max(tried)
    if max(tried.values()) < low:
        return min(tried)
    return min(tried, key=lambda level: abs(tried[level] - (low + HIGH) / 2))


def with_chosen_levels(plan: Plan, runner: Runner) -> Plan:
    """The plan at the levels that are stored, and for the rest at those that a pilot finds."""
    if not any(task.entry.is_auto for task in plan.study.tasks):
        return plan
    study, stored = plan.study, runner.stored_record()
    chosen = {(one.model, one.task): one for one in (stored.current.levels if stored else ())}
    tasks = {task.name: task for task in study.tasks if task.entry.is_auto}
    wanted = [(model.label, name) for name in tasks for model in study.models]
    tried: dict[tuple[str, str], dict[int, float]] = {k: {} for k in wanted if k not in chosen}
    least = {name: least_accuracy(task.items) for name, task in tasks.items()}
    levels = {name: difficulty_levels(task.entry.task) for name, task in tasks.items()}
    while cells := {
        (model, task, level): pilot_cell(study, tasks[task], model, level)
        for (model, task), own in tried.items()
        if (level := next_level(levels[task], own, least[task])) is not None
    }:
        runner.session.say("Pilot, to choose the difficulty:")
        if runner.run_trials(plan, cells=list(cells.values())):
            lines = runner.missing_lines(list(cells.values()))
            raise UnfinishedError("\n".join(["No arm runs before the pilot is done.", *lines]))
        for (model, task, level), cell in cells.items():
            tried[model, task][level] = _accuracy(runner.session.index, cell)
    for (model, task), own in tried.items():
        chosen[model, task] = LevelRecord(
            model=model, task=task, level=best_level(own, least[task]), tried=own, least=least[task]
        )
    for key in wanted:
        runner.session.say(chosen[key].in_words())
    study = replace(at_levels(study, [chosen[key] for key in wanted]), levels=(*chosen.values(),))
    return replace(plan, study=study, cells=tuple(expand(study, plan.rewrites)))


def _accuracy(index: TrialIndex, cell: Cell) -> float:
    samples = index.samples(cell.key, index.done(cell.key))
    return fmean(bool((trial_record(sample) or {}).get("correct")) for sample in samples)
