"""`wordtrial plan`: what a study will cost and what it can detect."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordtrial.cli.options import as_given, study_overrides, with_options_of
from wordtrial.terminal import Terminal

if TYPE_CHECKING:
    from rich.table import Table

    from wordtrial.providers import Prices
    from wordtrial.spec.study import Study
    from wordtrial.workflows.forecast import Forecast
    from wordtrial.workflows.tokens import Range


@with_options_of(study_overrides)
def plan(
    study: Annotated[Path, Argument(help="The study file.", show_default=False)],
    pilot: Annotated[
        list[str] | None, Option(help="Logs or a trial table, for variance and reply lengths.")
    ] = None,
    effect: Annotated[float, Option(help="The effect, in points, to find the items for.")] = 3.0,
    power: Annotated[float, Option(help="The chance of finding an effect.")] = 0.8,
    **given: Any,
) -> None:
    """Show a study's calls, tokens, cost and detectable effect. No model is called."""
    from wordtrial.analysis import read_trials
    from wordtrial.analysis.power import ASSUMED, pilot_variance
    from wordtrial.spec.building import load_study
    from wordtrial.workflows.forecast import forecast
    from wordtrial.workflows.options import sorted_options
    from wordtrial.workflows.sensitivity import sensitivity_lines

    options = sorted_options(as_given(given), None, ["items", "count"])
    loaded = load_study(study, **options.task, **options.keys)
    trials = read_trials(*pilot) if pilot else None
    expected = forecast(loaded, trials)
    variance = ASSUMED if trials is None else pilot_variance(trials)
    sensitivity = sensitivity_lines(loaded, expected, variance, effect, power)

    console = Terminal(soft_wrap=False)
    console.print(
        f"Study {loaded.file.name}. Models: {len(loaded.models)}. Arms: {len(loaded.arms)}. "
        f"Items: {expected.size.items:,}. Cells: {expected.cells:,}. "
        f"Trials: {_count(expected.trials)}.\n"
    )
    console.print(_load_table(expected, loaded.prices))
    console.print("\n".join(["", *sensitivity, "", *_assumptions(loaded, expected, bool(pilot))]))


def _count(amount: "Range") -> str:
    low, high = amount.rounded()
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _tokens(amount: "Range") -> str:
    ends = (amount.low, amount.high)
    return " to ".join(f"{n / 1e6:,.1f}M" if n >= 1e6 else f"{n / 1e3:,.1f}k" for n in ends)


def _dollars(amount: "Range") -> str:
    return f"${amount.low:,.2f} to ${amount.high:,.2f}"


def _load_table(expected: "Forecast", prices: "Prices") -> "Table":
    from rich import box
    from rich.table import Table

    from wordtrial.providers import price_of
    from wordtrial.workflows.tokens import Load, Range

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in ("Stage", "Model"):
        table.add_column(title, overflow="fold")
    for title in ("Calls", "Input tokens", "Output tokens", "Cost"):
        table.add_column(title, justify="right", overflow="fold")

    def add(stage: str, label: str, load: Load, cost: Range | None) -> None:
        amounts = [_count(load.calls), _tokens(load.input_tokens), _tokens(load.output_tokens)]
        table.add_row(stage, label, *amounts, _dollars(cost) if cost else "no price")

    total, costs = Load(), []
    for line, load in expected.loads.items():
        price = price_of(prices, line.model)
        costs.append(load.cost(price) if price else None)
        add(line.stage, line.label, load, costs[-1])
        total = total.plus(load)
    known = [cost for cost in costs if cost]
    add("total", "", total, sum(known, Range()) if len(known) == len(costs) else None)
    return table


def _assumptions(study: "Study", expected: "Forecast", has_pilot: bool) -> list[str]:
    from wordtrial.providers import price_of

    notes = [
        "Variance, reply lengths and retries are the pilot's."
        if has_pilot
        else "With no --pilot, the variance is that of mixed items at about 80% accuracy, and the "
        "high ends have every reply and retry run to its cap."
    ]
    if expected.size.wordings > 1:
        notes.append("The wordings' effects are assumed to have an SD of 2 points.")
    prices = [price_of(study.prices, line.model) for line in expected.loads]
    if sources := sorted({price.source for price in prices if price}):
        notes.append(f"Prices are from {' and '.join(sources)}.")
    if None in prices:
        notes.append("For a model with no price, give --prices.")
    if any(line.stage == "rewriting" for line in expected.loads):
        notes.append("Trials assume that every translator's rewrite is accepted.")
    if any(task.entry.is_auto for task in study.tasks):
        notes.append("With `difficulty: auto`, tokens and clusters are those of a middle level.")
    if any(task.entry.is_foreign for task in study.tasks):
        notes.append("Another package's task is counted as one call a trial, with no judge.")
    return notes
