"""`wordtrial ablate`: what each rule of a prompt does, and a test of the prompt without some."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordtrial.cli.options import as_given, with_options_of
from wordtrial.cli.run import compare, exit_if_incomplete, resumable
from wordtrial.errors import InputError
from wordtrial.terminal import Terminal

if TYPE_CHECKING:
    from wordtrial.workflows.ablate.folder import AblationResult
    from wordtrial.workflows.ablate.prompt import Prompt

Numbers = list[str] | None


@with_options_of(
    compare,
    but=["old", "new", "new_model", "translator", "responses", "stop_early", "allow_broken"],
)
def ablate(
    prompt: Annotated[Path, Argument(help="The system prompt's file.", show_default=False)],
    items: Annotated[
        str | None, Option(metavar="FILE", help="Your questions and their keys, or hf:OWNER/NAME.")
    ] = None,
    model: Annotated[list[str] | None, Option(help="Such as openai/gpt-5.6-luna.")] = None,
    calls: Annotated[
        int | None, Option(min=1, help="The most calls in all, a grader's included.")
    ] = None,
    pin: Annotated[Numbers, Option(metavar="1,4-6", help="Rules that always stay.")] = None,
    join: Annotated[
        Numbers, Option(metavar="2,5", help="Rules to test as one. Repeat it for each group.")
    ] = None,
    split: Annotated[
        Numbers, Option(metavar="3,7", help="Rules to test in parts, named 3a, 3b and so on.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the rules and what --calls can detect, with no call.")
    ] = False,
    log_dir: Annotated[str, Option(help="The folder, or an s3:// URL.")] = "logs/ablate",
    **options: Any,
) -> None:
    """Test every rule of a prompt at once, then a pruned prompt. The same command resumes."""
    from wordtrial import api
    from wordtrial.store.folder import Location
    from wordtrial.workflows.ablate.folder import RuleChoices, build_ablation, rules_of
    from wordtrial.workflows.options import sorted_options

    given = as_given(options | {"items": items, "model": model})
    needed = {"--items": items, "--calls": calls, "--model": model or dry_run}
    missing = " and ".join(name for name, value in needed.items() if not value)
    if dry_run:
        folder, terminal = Location.of(log_dir), Terminal()
        rules = rules_of(prompt, RuleChoices(pin or (), join or (), split or ()), folder)
        _show_split(rules, terminal)
        if missing:
            terminal.say(f"Add {missing} to see what a budget can detect.")
        else:
            terminal.say(
                *build_ablation(rules, calls, sorted_options(given, None), folder).forecast()
            )
        return
    if missing:
        raise InputError(f"An ablation needs {missing}. Only --dry-run goes without.")
    with resumable(log_dir) as terminal:
        result = api.ablate(
            prompt,
            calls=calls,
            pin=pin or (),
            join=join or (),
            split=split or (),
            log_dir=log_dir,
            verbose=True,
            **given,
        )
    _show_result(result, terminal)


def _show_split(split: "Prompt", terminal: Terminal) -> None:
    marks = {n: f"{n} pinned" for rule in split.pinned for n in rule.numbers}
    marks |= {n: rule.name for rule in split.rules for n in rule.numbers}
    width = max(map(len, marks.values())) + 2
    for number, text in split.stretches():
        for place, line in enumerate(text.splitlines()):
            mark = "" if not number else "|" if place else f"[{marks[number]}]"
            terminal.show(f"{mark:>{width}} {line}".rstrip())
    terminal.say("", f"Rules to test: {len(split.rules)}. Unmarked lines always stay.")


def _show_result(result: "AblationResult", terminal: Terminal) -> None:
    from wordtrial.store.folder import REPORT, Location
    from wordtrial.workflows.ablate.folder import PRUNED_FILE

    exit_if_incomplete(
        "confirmation" if result.confirmation else "screen", result.problems, terminal
    )
    findings, folder = result.findings, Location(result.folder)
    assert findings is not None
    terminal.say(f"Spent: {result.spend}.", "", f"The effect of having each rule {findings.where}:")
    for row in findings.shown:
        effect = f"{row['Effect (pp)']:>6}"
        if "95% interval" in row:
            effect = f"{effect} ({row['95% interval']})".ljust(25)
        text = " ".join(row["Text"].split())[:60]
        terminal.say(f"{effect} {row['Verdict']:<14} [{row['Rule']}] {text}")
        if row["Needed by"]:
            terminal.say(f"{'':<{len(effect) + 15}} needed by {row['Needed by']}")
    terminal.say("", findings.headline, *findings.evidence)
    terminal.say(
        f"Pruned prompt: {folder / PRUNED_FILE}", f"Report: {folder / REPORT / 'report.html'}"
    )
