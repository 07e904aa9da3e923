"""`wordtrial preview`: the messages as they will be sent, and the keys as they were read."""

from typing import Annotated, Any

from typer import Argument, Option

from wordtrial.cli.options import as_given, with_options_of
from wordtrial.cli.run import compare
from wordtrial.errors import InputError
from wordtrial.terminal import Terminal

_NOT_IN_MESSAGES = {"new_model", "log_dir", "responses", "allow_cut_off"}


@with_options_of(compare, but=["old", "new"])
def preview(
    sources: Annotated[
        list[str],
        Argument(
            metavar="STUDY | ITEMS | OLD NEW",
            help="A study file, a file of items or hf:OWNER/NAME. With --items: the prompts.",
        ),
    ],
    show: Annotated[int, Option(min=0, help="Show the messages of this many items a task.")] = 1,
    item: Annotated[
        list[str] | None, Option(metavar="ID", help="Show this item's messages instead.")
    ] = None,
    condition: Annotated[
        list[str] | None, Option(help="With items: an arm to show beside the control.")
    ] = None,
    items: Annotated[str | None, Option(metavar="FILE", help="As for `compare`.")] = None,
    model: Annotated[list[str] | None, Option(help="Any, since all get the same messages.")] = None,
    **options: Any,
) -> None:
    """Show each arm's exact messages, and each key or check as read. Calls no model."""
    from wordtrial.conditions import Arm, load_arm
    from wordtrial.files import home_expanded
    from wordtrial.workflows.compare import load_pair
    from wordtrial.workflows.preview import ShownItems, is_study_file, items_preview, study_preview

    choice, (first, *others) = ShownItems(show, item or []), sources
    new_model = options["new_model"]
    given = as_given({name: options[name] for name in options.keys() - _NOT_IN_MESSAGES})
    arms = [load_arm(spec) for spec in condition or []]
    if len(others) > bool(items):
        raise InputError("Name one study or file of items, or else two prompts and --items.")
    if items and others:
        pair = load_pair(first, others[0], new_model)
        blocks = items_preview(given | {"items": items}, [pair.old, pair.new, *arms], choice)
    elif items:
        blocks = items_preview(given | {"items": items}, [load_arm(first), *arms], choice)
    elif not is_study_file(first):
        blocks = items_preview(given | {"items": first}, [Arm(), *arms], choice)
    elif given or arms:
        raise InputError("--condition, --column and -T are for items. A study gives its own.")
    else:
        blocks = study_preview(home_expanded(first), choice)
    Terminal().show("\n\n".join(blocks))
