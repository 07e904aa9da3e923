"""Options that several commands take, each defined once."""

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

from wordtrial.cli.pairs import read_pairs

Command = TypeVar("Command", bound=Callable[..., Any])

TableColumns = Annotated[
    list[str] | None,
    Option(metavar="OURS=THEIRS", help="A trial table's name for one of our columns."),
]
Baseline = Annotated[
    str | None, Option(metavar="ARM", help="The arm to compare with: the study's, or control.")
]


def with_options_of(
    *others: Callable[..., Any], but: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the options of `others` that it lacks. They arrive as its `**options`."""

    def decorate(command: Command) -> Command:
        by_name: dict[str, inspect.Parameter] = {}
        functions: list[Callable[..., Any]] = [command, *others]
        for function in functions:
            for name, parameter in inspect.signature(function).parameters.items():
                if parameter.kind != parameter.VAR_KEYWORD and name not in but:
                    by_name.setdefault(name, parameter.replace(kind=parameter.KEYWORD_ONLY))
        vars(command)["__signature__"] = inspect.Signature(list(by_name.values()))
        command.__annotations__ = {name: one.annotation for name, one in by_name.items()}
        return command

    return decorate


def taken_by(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """Remove from `options` those of `function`, and return them."""
    names = inspect.signature(function).parameters
    return {name: options.pop(name) for name in names if name in options}


def study_keys(
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="The loss that would matter.", show_default="3"),
    ] = None,
    temperature: Annotated[
        float | None, Option(min=0, max=2, help="Of each item's one trial.", show_default="0")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, help="The cap on each reply.", show_default="2048")
    ] = None,
    answer_request: Annotated[
        str | None,
        Option(metavar="TEXT", help="Replaces the line that ends each question; false removes it."),
    ] = None,
) -> dict[str, Any]:
    """Those that were given, as the keys of a study file."""
    keys = {
        "margin_pp": margin,
        "temperatures": None if temperature is None else [temperature],
        "max_tokens": max_tokens,
        "answer_request": False if answer_request == "false" else answer_request,
    }
    return {key: value for key, value in keys.items() if value is not None}


def item_options(
    items: Annotated[
        str, Option(metavar="FILE", help="Your questions and their keys, or hf:OWNER/NAME.")
    ],
    count: Annotated[int | None, Option(min=1, help="How many of them to draw.")] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="OURS=THEIRS", help="The file's name for one of our columns."),
    ] = None,
    grade: Annotated[
        str | None, Option(metavar="HOW", help="Have a model judge: reference, rubric or pairwise.")
    ] = None,
    rubric: Annotated[
        str | None, Option(metavar="FILE", help="Criteria, one to a line, or their column.")
    ] = None,
    grader: Annotated[str | None, Option(metavar="MODEL", help="The model that judges.")] = None,
    task_option: Annotated[
        list[str] | None,
        Option("-T", metavar="NAME=VALUE", help="Another item option, such as split or seed."),
    ] = None,
) -> dict[str, Any]:
    """The checked item options, as a study's task lists them."""
    from wordtrial.assembly import ItemOptions
    from wordtrial.files import validated

    named = {
        "items": items,
        "count": count,
        "grade": grade,
        "grader": grader,
        # The study that these options go into lies in another folder.
        "rubric": str(Path(rubric).resolve()) if rubric and Path(rubric).exists() else rubric,
        "columns": read_pairs(column, "--column", "OURS=THEIRS, as in question=prompt"),
    }
    given = read_pairs(task_option, "-T") | {name: value for name, value in named.items() if value}
    return validated(ItemOptions, given, "Item option").model_dump(mode="json", exclude_unset=True)
