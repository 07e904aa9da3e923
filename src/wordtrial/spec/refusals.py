"""The designs that cannot work, each refused with its cause before any call is paid for."""

from collections import Counter
from collections.abc import Iterable

from wordtrial.assembly.graded import NOTHING_TO_GRADE
from wordtrial.assembly.requests import check_change_is_sent, check_own_system
from wordtrial.errors import InputError, unknown
from wordtrial.providers import decoder_of
from wordtrial.records import POOL_MARK
from wordtrial.spec.study import Study, grader_of


def check_study(study: Study) -> None:
    """Raise `InputError` if the study cannot run as it is designed."""
    _check_own_models(study)
    _check_prompts(study)
    _check_enforcement(study)
    _check_plan(study)
    _check_adaptive(study)
    _check_pooled(study)
    _check_wordings(study)
    _check_translators(study)
    _check_graders(study)


def _check_enforcement(study: Study) -> None:
    for arm in study.arms:
        for entry in study.models_for(arm) if arm.enforced else ():
            decoder_of(entry.model, arm.enforced)


def refuse_repeats(names: Iterable[str], what: str, advice: str) -> None:
    """Raise `InputError` if a name is listed more than once."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"The {what} {name!r} is listed {count} times. {advice}")


def _check_own_models(study: Study) -> None:
    """Where the model is the contrast, arms pair by item alone, so each needs exactly one model."""
    if not any(arm.model for arm in study.arms):
        return
    for arm in study.arms:
        if len(labels := [entry.label for entry in study.models_for(arm)]) != 1:
            raise InputError(
                f"Where an arm has a model of its own, every arm needs exactly one, but {arm.name} "
                f"has {' and '.join(labels) or 'none'}. Give the study one model."
            )
    subjects = Counter(
        (study.models_for(arm)[0].label, *(p.name for p in arm.parts if not p.is_only_a_model))
        for arm in study.arms
    )
    for (model, *_), count in subjects.items():
        if count > 1:
            raise InputError(
                f"Two arms send one prompt to {model}, so there is nothing to compare."
            )
    if any(task.entry.is_auto for task in study.tasks):
        raise InputError(
            "`difficulty: auto` gives each model its own items, so arms with different models "
            "could not be paired. Name a level."
        )


def _check_prompts(study: Study) -> None:
    prompts = {arm.name: arm.system_prompt(shared=study.shared_prompt) for arm in study.arms}
    baseline = prompts.pop(study.baseline)
    for task in study.tasks:
        check_own_system(task.items, baseline, list(prompts.values()))
    items = [item for task in study.tasks for item in task.items]
    for arm in study.arms:
        check_change_is_sent(items, study.baseline_arm, arm)


def _check_plan(study: Study) -> None:
    for condition, reference in study.primary:
        for arm in set(condition.split(POOL_MARK)) & set(reference.split(POOL_MARK)):
            raise InputError(f"`primary` compares {arm!r} with itself.")
    for spec in study.file.depth_order:
        study.arm_name(spec, "depth_order")
    tasks = {name for t in study.tasks for name in ({i.task for i in t.items} or {t.name})}
    for spec, directions in study.file.predictions.items():
        study.arm_name(spec, "predictions")
        for task in directions.keys() - tasks:
            raise unknown("task under `predictions`", task, tasks)


def _check_adaptive(study: Study) -> None:
    file = study.file
    if file.stop_early and len(study.arms) < 2:
        raise InputError("`stop_early` needs a condition to compare with the baseline.")
    if file.stop_early and (file.validation or file.screening):
        key = "validation" if file.validation else "screening"
        raise InputError(f"`{key}` needs every item's trials, so it cannot go with `stop_early`.")
    if file.scope == "cases" and (file.stop_early or file.validation or len(study.arms) < 2):
        raise InputError(
            "The cases scope compares arms in rounds of repeats, and stops by itself. It needs two "
            "arms, and cannot go with `stop_early` or `validation`."
        )
    if file.allow_broken and file.scope == "general":
        raise InputError(
            "`allow_broken` is for the cases scope, where a broken case fails the gate."
        )
    auto = {task.name for task in study.tasks if task.entry.is_auto}
    if auto and study.baseline_arm.rewriting:
        raise InputError("`difficulty: auto` needs a baseline that does not rewrite the input.")
    if ready := auto & {task for task, _ in study.ready_rewrites}:
        raise InputError(
            f"With `difficulty: auto` the items of {min(ready)} are not known yet, so `rewrites` "
            "cannot give a ready file for them. Name a level."
        )


def _check_pooled(study: Study) -> None:
    """Main effects and pooled contrasts need every arm on the same items, judged in general."""
    if not (study.factors or any(POOL_MARK in side for pair in study.primary for side in pair)):
        return
    file, what = study.file, "Factors" if study.factors else "Pooled contrasts"
    for name, is_given in (
        ("`stop_early`, which stops each arm by itself", file.stop_early),
        ("the cases scope, which judges one arm at a time", file.scope == "cases"),
        ("`grade: pairwise`", any(task.entry.grade == "pairwise" for task in study.tasks)),
    ):
        if is_given:
            raise InputError(f"{what} cannot go with {name}.")


def _check_wordings(study: Study) -> None:
    if study.has_wordings and study.file.scope == "cases":
        raise InputError(
            "Wordings are dealt over the items, for a verdict on the rule in general, so they "
            "cannot go with the cases scope. To test these very cases, compare one wording."
        )
    is_counted = all(task.items for task in study.tasks)
    for part in (part for arm in study.arms for part in arm.parts):
        if is_counted and (count := len(part.wordings) or part.paraphrases) > study.clusters:
            raise InputError(
                f"{part.name} has {count} wordings for {study.clusters} independent items, and "
                "each wording needs items of its own."
            )
        if part.paraphrases and len(study.translators) != 1:
            raise InputError(
                f"{part.name} has `paraphrases`, so name one `translator` to write them."
            )


def _check_translators(study: Study) -> None:
    refuse_repeats((t.label for t in study.translators), "translator", "Give each a `label`.")
    rewriting = [arm.rewriting for arm in study.arms if arm.rewriting]
    for task in study.tasks:
        for condition in (one.name for one in rewriting if not study.translators_of(one)):
            if (task.name, condition) not in study.ready_rewrites:
                raise InputError(
                    f"{condition} rewrites the input, so the study must name a `translator`, or "
                    f"give a ready file for {task.name} under `rewrites`."
                )


def _check_graders(study: Study) -> None:
    graded = [task for task in study.tasks if task.needs_grader]
    idle = (task.entry.grader for task in study.tasks if not task.needs_grader)
    if (study.file.grader and not graded) or any(idle):
        raise InputError(f"`grader` is given, but {NOTHING_TO_GRADE}")
    for task in graded:
        grader_of(study, task)
        if task.entry.grade == "pairwise" and len(study.arms) < 2:
            raise InputError("`grade: pairwise` needs an arm to compare with the baseline.")
    if all(task.entry.grade == "pairwise" for task in study.tasks):
        for pair in study.primary:
            if study.baseline not in pair:
                raise InputError(
                    f"`primary` compares {' with '.join(pair)}, but `grade: pairwise` judges each "
                    f"arm only against the baseline, {study.baseline}."
                )
