"""The `wordtrial` command."""

import sys
from importlib import import_module

import typer

from wordtrial.errors import InputError

COMMANDS = (
    "run",
    "compare",
    "gate",
    "plan",
    "preview",
    "report",
    "label",
    "rewrite",
    "rescore",
    "audit",
    "check",
    "suggest",
    "ablate",
)
EXIT_BAD_INPUT = 2  # 1 is left for a result: findings, violations or an incomplete study

app = typer.Typer(
    help="Controlled trials of wording on language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, such as API keys
)
app.callback()(lambda: None)
for _name in COMMANDS:
    app.command()(getattr(import_module(f"{__name__}.{_name}"), _name))


def main() -> None:
    try:
        app()
    except InputError as error:
        error.show()
        sys.exit(EXIT_BAD_INPUT)
    except OSError as error:  # such as a folder that cannot be written, or a full disk
        typer.echo(f"Error: {error}", err=True)
        sys.exit(EXIT_BAD_INPUT)
