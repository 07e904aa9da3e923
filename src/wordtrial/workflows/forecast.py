"""How many calls and tokens a study will take, worked out with no model call."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import ceil
from statistics import fmean, median
from typing import TYPE_CHECKING, NamedTuple

from inspect_ai.model import GenerateConfig

from wordtrial.analysis.cases.scope import RECHECKS, ROUNDS
from wordtrial.analysis.power import Size
from wordtrial.assembly import sent_messages
from wordtrial.assembly.graded import calls_per_trial
from wordtrial.assembly.options import arm_settings
from wordtrial.assembly.samples import brief_of
from wordtrial.assembly.task import default_cap
from wordtrial.conditions import Arm
from wordtrial.conditions.arm import distinct_conditions
from wordtrial.conditions.rewrite import Rewrite
from wordtrial.datasets.generators import difficulty_levels
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_measures import words_changed
from wordtrial.providers import price_of
from wordtrial.providers.settings import room_to_think
from wordtrial.rewriting import paraphrases, prompts
from wordtrial.rewriting.rewriter import TableRewriter
from wordtrial.rewriting.standalone import DEFAULT_ATTEMPTS
from wordtrial.rewriting.targets import check_validation, validation_jobs
from wordtrial.rewriting.translation import RewriteJob, ready_rewrites, rewrite_jobs
from wordtrial.scorers.grading.prompts import pair_prompts, single_prompts
from wordtrial.spec.cells import Cell, Rewrites
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study, StudyTask, grader_of
from wordtrial.stages.pilot import PILOT_ITEMS
from wordtrial.workflows.tokens import (
    Load,
    PilotReplies,
    Range,
    conversations,
    exactly,
    text_tokens,
)

if TYPE_CHECKING:
    import pandas as pd

JUDGE_REPLY = Range(10, 400)
MOST_SWAPPED = 150_000  # characters of a task, which take a second or so to try a table on
REWRITE_GROWTH = Range(0.9, 1.5)  # rarer words take more tokens


class Line(NamedTuple):
    """One model in one stage, which is a line of the plan's table."""

    stage: str
    label: str
    model: str


class SwapForecast(NamedTuple):
    """What a table of swaps does to one task's items."""

    items: int
    tried: int  # the other figures are scaled up from this many
    dose: float  # the median share of an item's words that change
    lost_items: int
    lost_clusters: float

    @property
    def kept(self) -> Range:
        """How many items the arm keeps."""
        kept = self.items - self.lost_items
        return Range(kept, kept if self.tried == self.items else self.items)


@dataclass
class Forecast:
    """A study's size, and the calls and tokens of each stage and model."""

    size: Size
    cells: int = 0
    trials: Range = field(default_factory=Range)
    loads: dict[Line, Load] = field(default_factory=lambda: defaultdict(Load))
    swaps: dict[tuple[str, str], SwapForecast] = field(default_factory=dict)  # by task, condition

    def add(self, stage: str, model: ModelEntry, load: Load) -> None:
        """Count more calls of this model in this stage."""
        line = Line(stage, model.label, model.model)
        self.loads[line] = self.loads[line].plus(load)


class _Outline(NamedTuple):
    """One cell, as if each of its items had an accepted rewrite as long as the original."""

    items: int
    trials: int  # per item
    prompt: Range
    max_tokens: int


def forecast(study: Study, pilot: "pd.DataFrame | None" = None) -> Forecast:
    """What the whole study needs. A pilot's trials narrow the ranges."""
    ready = ready_rewrites(study)
    check_validation(study, ready)
    outlines = {
        (task.name, arm.name, model.label): _outline(study, task, arm, model)
        for task in study.tasks
        for arm in study.arms
        for model in study.models_for(arm)
    }
    swaps = {
        (job.task.name, job.condition.name): _try_swaps(rewrite, job.task.items)
        for job in rewrite_jobs(study)
        if (rewrite := job.condition.rewrite) and rewrite.table
    }
    result = Forecast(_size(study, outlines), swaps=swaps)
    _add_pilot(result, study, outlines, pilot)
    _add_paraphrases(result, study)
    for job in rewrite_jobs(study):
        _add_rewriting(result, "rewriting", study, job, exactly(len(job.task.items)))

    def add_trials(stage: str, task: StudyTask, arm: Arm, samples: Range | None) -> None:
        for model in study.models_for(arm):
            outline = outlines[task.name, arm.name, model.label]
            count = (samples or exactly(outline.items)) * outline.trials
            tasks = {item.task for item in task.items} or {task.name}
            reply = PilotReplies(pilot).tokens(model.label, tasks, arm.name, outline.max_tokens)
            retries = PilotReplies(pilot).retries(model.label, arm.name, arm.retries)
            result.add(
                stage, model, conversations(count, outline.prompt, reply, retries, arm.retries)
            )
            _add_grading(result, study, task, arm, count, reply)
            result.cells += 1
            result.trials += count

    for task, arm in product(study.tasks, study.arms):
        for samples in _sets_of_samples(study, task, arm, ready, swaps):
            add_trials("trials", task, arm, samples)
    for job in validation_jobs(study):
        variants = _validation_variants(study, job)
        _add_rewriting(result, "validation rewriting", study, job, variants)
        add_trials("validation trials", job.task, Arm((job.condition,)), variants)
    return result


def _sets_of_samples(
    study: Study,
    task: StudyTask,
    arm: Arm,
    ready: Rewrites,
    swaps: Mapping[tuple[str, str], SwapForecast],
) -> list[Range | None]:
    """The size of each set of samples that the arm runs. None stands for all the task's items."""
    if arm.rewriting is None:
        return [None]
    if given := ready.get(key := (task.name, arm.rewriting.name)):
        return [exactly(len(given[0].samples))]
    return (
        [swaps[key].kept] if key in swaps else [None for _ in study.translators_of(arm.rewriting)]
    )


def _try_swaps(rewrite: Rewrite, items: Sequence[Item]) -> SwapForecast:
    tried = items[:: ceil(sum(len(item.rewritable) for item in items) / MOST_SWAPPED)]
    wanted = {str(place): (item, 0) for place, item in enumerate(tried)}
    made = [tries[-1] for tries in TableRewriter(rewrite).attempts(wanted).values()]
    pairs = list(zip(tried, made, strict=True))
    kept = [item for item, one in pairs if not one.faults]
    return SwapForecast(
        items=len(items),
        tried=len(tried),
        dose=median(words_changed(item.rewritable, one.text) for item, one in pairs),
        lost_items=round(len(items) * (1 - len(kept) / len(tried))),
        lost_clusters=count_clusters(items) * (1 - count_clusters(kept) / count_clusters(tried)),
    )


def count_clusters(items: Sequence[Item]) -> int:
    """How many clusters these items are in."""
    return len({item.task_and_cluster for item in items})


def _add_pilot(
    result: Forecast,
    study: Study,
    outlines: dict[tuple[str, str, str], _Outline],
    earlier: "pd.DataFrame | None",
) -> None:
    """The calls that choose the difficulty, by bisection."""
    arm = study.baseline_arm
    for task in (task for task in study.tasks if task.entry.is_auto):
        count = Range(1, len(difficulty_levels(task.entry.task)).bit_length()) * PILOT_ITEMS
        for model in study.models:
            outline = outlines[task.name, arm.name, model.label]
            reply = PilotReplies(earlier).tokens(
                model.label, {task.name}, arm.name, outline.max_tokens
            )
            retries = PilotReplies(earlier).retries(model.label, arm.name, arm.retries)
            load = conversations(count, outline.prompt, reply, retries, arm.retries)
            result.add("pilot", model, load)


def _add_paraphrases(result: Forecast, study: Study) -> None:
    retries = (study.file.rewrite_attempts or DEFAULT_ATTEMPTS) - 1
    for part in distinct_conditions(part for arm in study.arms for part in arm.parts):
        if part.paraphrases and part.paraphrased:
            text = len(part.paraphrased[1])
            count = Range(1, paraphrases.MOST_TRIES_EACH) * part.paraphrases
            prompt, reply = text_tokens(len(paraphrases.PROMPT) + text, 2), text_tokens(text)
            load = conversations(count, prompt, reply * REWRITE_GROWTH, Range(0, retries), retries)
            result.add("paraphrasing", study.translators[0], load)


def _outline(study: Study, task: StudyTask, arm: Arm, model: ModelEntry) -> _Outline:
    unrewritten = replace(
        arm, parts=tuple(p.model_copy(update={"rewrite": None}) for p in arm.parts)
    )
    settings = study.settings(task, model)
    built = Cell(
        model=model, task=task, arm=unrewritten, settings=settings, base=study.base
    ).build()
    sent = [sent_messages(built, sample) for sample in built.dataset]
    characters = fmean(sum(len(message.text) for message in messages) for messages in sent)
    prompt = text_tokens(characters, messages=len(sent[0]))
    max_tokens = arm_settings(arm).get("max_tokens", built.config.max_tokens or settings.max_tokens)
    if default_cap(arm, settings) and not task.entry.is_foreign:
        config = GenerateConfig(**(model.reply_settings | arm_settings(arm)))
        max_tokens = room_to_think(model.model, config) or max_tokens
    trials = study.file.repeats or built.epochs or 1
    if study.file.scope == "cases":  # at most
        trials = (study.file.repeats or ROUNDS[-1]) + RECHECKS[-1]
    return _Outline(len(built.dataset), trials, prompt, max_tokens)


def most_for_cases(study: Study) -> str:
    """What a study in the cases scope may cost, if every case is a suspect and nothing is clear."""
    loads, repeats = forecast(study).loads, study.file.repeats
    most = f"{sum(load.calls.high for load in loads.values()):,.0f} calls"
    prices = [(price_of(study.prices, line.model), load) for line, load in loads.items()]
    costs = [load.cost(price).high for price, load in prices if price]
    if len(costs) == len(loads):
        most += f", or ${sum(costs):,.2f} if every reply ran to its cap"
    how_often = f"{repeats} times" if repeats else f"{ROUNDS[0]} to {ROUNDS[-1]} times"
    return (
        f"Each case is asked {how_often} in each arm, and up to {RECHECKS[-1]} more if it seems to "
        f"have changed. That is at most {most}, and usually far less."
    )


def _size(study: Study, outlines: dict[tuple[str, str, str], _Outline]) -> Size:
    models = study.models_for(study.baseline_arm)
    baselines = [outlines[t.name, study.baseline, models[0].label] for t in study.tasks]
    items = sum(outline.items for outline in baselines)
    # As in the report, a named cluster spans tasks, and so does an item that several of them ask.
    clusters = study.clusters + sum(
        outline.items
        for task, outline in zip(study.tasks, baselines, strict=True)
        if not task.items
    )
    return Size(
        clusters=clusters,
        items=items,
        models=len(models),
        trials=items / sum(outline.items / outline.trials for outline in baselines),
        contrasts=max(len(study.arms) - 1, 1),
        wordings=max(
            (len(p.wordings) or p.paraphrases or 1 for a in study.arms for p in a.parts), default=1
        ),
    )


def _validation_variants(study: Study, job: RewriteJob) -> Range:
    """The target sets may coincide or be disjoint, so their union is known only as a range."""
    settings = study.file.validation
    assert settings is not None
    sets = 4 if settings.split_models and len(study.models) > 1 else 2
    targets = Range(settings.random, settings.random + sets * settings.targets)
    return targets.at_most(len(job.task.items)) * settings.variants


def _add_grading(
    result: Forecast, study: Study, task: StudyTask, arm: Arm, trials: Range, reply: Range
) -> None:
    """As if no two replies were equal."""
    is_paired = task.entry.grade == "pairwise"
    if not task.needs_grader or (is_paired and arm.name == study.baseline):
        return
    briefs = map(brief_of, task.items)
    asked = [pair_prompts(b, "A", "B") if is_paired else single_prompts(b, "") for b in briefs]
    prompt = text_tokens(fmean(len(text) for texts in asked for text in texts), 1)
    calls = trials * fmean(map(calls_per_trial, task.items))
    grader = grader_of(study, task)
    reasons = JUDGE_REPLY.at_most(grader.reply_settings.get("max_tokens", JUDGE_REPLY.high))
    load = conversations(calls, prompt + reply * (1 + is_paired), reasons, exactly(0))
    result.add("grading", grader, load)


def _add_rewriting(
    result: Forecast, stage: str, study: Study, job: RewriteJob, count: Range
) -> None:
    assert job.condition.rewrite is not None
    characters = fmean(len(item.rewritable) for item in job.task.items)
    brief = len(prompts.translator_prompt(job.condition.rewrite))
    retries = (study.file.rewrite_attempts or DEFAULT_ATTEMPTS) - 1
    prompt, reply = text_tokens(brief + characters, 4), text_tokens(characters) * REWRITE_GROWTH
    if job.translator:
        calls = conversations(count, prompt, reply, Range(0, retries), retries)
        result.add(stage, job.translator, calls)
    if judge := study.file.judge:
        prompt = text_tokens(len(prompts.JUDGE_PROMPT) + 2 * characters, 4)
        result.add("judging", judge, conversations(count, prompt, JUDGE_REPLY, exactly(0)))
