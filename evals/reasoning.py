"""The seven reasoning tasks of the vocabulary-ban paper.

    inspect eval evals/reasoning.py -T condition=neutral_ban --model openai/gpt-4o

`condition` is a built-in, a YAML file, or several joined with `+`. `items` is `core`, `generated`
or a file. docs/tasks.md lists the other options. They are taken as `**options` because Inspect
only warns of an argument that a task does not have, and then runs the control.
"""

from typing import Any

from inspect_ai import Task, task

from wordtrial.assembly.arguments import task_from_arguments
from wordtrial.assembly.own import own_items
from wordtrial.assembly.sources import TaskDescription, item_bank, item_generator

REASONING = {
    name: TaskDescription(name=name, core=item_bank, generated=item_generator, supplied=own_items)
    for name in (
        "syllogisms",
        "causal_reasoning",
        "analogical_reasoning",
        "classification",
        "epistemic_calibration",
        "ethical_dilemmas",
        "math_word_problems",
    )
}


@task
def syllogisms(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Does a conclusion follow from categorical premises?"""
    return task_from_arguments(REASONING["syllogisms"], condition=condition, items=items, **options)


@task
def causal_reasoning(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Which mechanism explains the observations?"""
    return task_from_arguments(
        REASONING["causal_reasoning"], condition=condition, items=items, **options
    )


@task
def analogical_reasoning(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Which case has the same relational structure?"""
    return task_from_arguments(
        REASONING["analogical_reasoning"], condition=condition, items=items, **options
    )


@task
def classification(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Which category do the rules assign?"""
    return task_from_arguments(
        REASONING["classification"], condition=condition, items=items, **options
    )


@task
def epistemic_calibration(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """How much confidence does the evidence warrant?"""
    return task_from_arguments(
        REASONING["epistemic_calibration"], condition=condition, items=items, **options
    )


@task
def ethical_dilemmas(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """What does a stated principle require?"""
    return task_from_arguments(
        REASONING["ethical_dilemmas"], condition=condition, items=items, **options
    )


@task
def math_word_problems(condition: str = "control", items: str = "core", **options: Any) -> Task:
    """Arithmetic in several steps."""
    return task_from_arguments(
        REASONING["math_word_problems"], condition=condition, items=items, **options
    )
