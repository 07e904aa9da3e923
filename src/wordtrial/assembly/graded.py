"""A graded task under `inspect eval`, where its scorer calls the grader. A study has a stage."""

from collections.abc import Sequence

from inspect_ai import Task, task_with

from wordtrial.assembly.samples import brief_of
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.records import content_hash
from wordtrial.scorers import compliance_scorer
from wordtrial.scorers.grading import prompts
from wordtrial.scorers.grading.asking import ROLE, grade_scorer, require_grader


def briefs_hash(items: Sequence[Item]) -> str:
    """Changes with anything that a grader is told, bar the replies, and not with repeats."""
    return content_hash(prompts.VERSION, sorted({content_hash(brief_of(item)) for item in items}))


def with_grader(task: Task, items: Sequence[Item], grader: str | None) -> Task:
    if items[0].grade == "pairwise":
        raise InputError(
            "`grade: pairwise` compares two arms, and `inspect eval` runs one. Use a study, or "
            "`wordtrial compare`."
        )
    briefs = briefs_hash(items)
    task = task_with(
        task,
        setup=require_grader(),
        scorer=[grade_scorer(briefs), compliance_scorer()],
        version=f"{task.version}+{content_hash(briefs, grader)}",
    )
    return task_with(task, model_roles={ROLE: grader}) if grader else task
