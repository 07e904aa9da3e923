"""Options that several commands take, each defined once."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

from wordtrial.cli.pairs import read_pairs

Command = TypeVar("Command", bound=Callable[..., Any])


def with_options_of(other: Callable[..., Any], *but: str) -> Callable[[Command], Command]:
    """Give a command the options of `other` that it lacks. They arrive as its `**options`."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        added = [p for p in inspect.signature(other).parameters.values() if p.name not in own]
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in (*own.values(), *added)
            if parameter.kind != parameter.VAR_KEYWORD and parameter.name not in but
        ]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return decorate


def taken_by(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """Remove from `options` those of `function`, and return them."""
    return {name: options.pop(name) for name in inspect.signature(function).parameters}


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
