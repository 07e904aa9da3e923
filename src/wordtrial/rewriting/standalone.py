"""Filling one rewrite file outside a study."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from wordtrial.assembly.options import TRANSPORT_SETTINGS
from wordtrial.conditions import Condition
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError, UnfinishedError
from wordtrial.files import validated
from wordtrial.providers import WatchedModel
from wordtrial.rewriting.filling import fill, filling
from wordtrial.rewriting.frozen import Recipe
from wordtrial.rewriting.rewriter import Rewriter, TableRewriter, Translator
from wordtrial.rewriting.summary import RewriteSummary
from wordtrial.running.driver import Driver, RunOptions
from wordtrial.running.tally import Tally
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import Location

DEFAULT_ATTEMPTS = 3


def rewrite_items(
    items: Sequence[Item],
    condition: Condition,
    *,
    translator: str | ModelEntry | None = None,
    out: Path,
    log_dir: str,
    judge: str | ModelEntry | None = None,
    max_attempts: int = DEFAULT_ATTEMPTS,
    variants: Sequence[int] = (0,),
    temperature: float = 0.0,
    selection: Mapping[str, str] | None = None,
    open_model: Callable[[ModelEntry], WatchedModel] | None = None,
    **inspect_options: Any,
) -> RewriteSummary:
    """Give `out` a checked rewrite of each item, calling models only for what it lacks.

    Args:
        items: The originals.
        condition: A condition with a `rewrite`.
        translator: The model that rewrites, unless the condition has a table of swaps.
        out: The rewrite file. The texts that it already holds never change.
        log_dir: For Inspect's logs, from which an interrupted run resumes.
        judge: A model that flags accepted rewrites whose facts differ from the original's.
        max_attempts: The translator's tries at each rewrite.
        variants: The numbers of the rewrites to make of each item.
        temperature: The translator's.
        selection: For validation: the items to rewrite, each with the target sets that hold it.
        open_model: Opens the translator and the judge, if there is work for them.
        inspect_options: For Inspect's `eval`, such as `max_connections`. `model_args`,
            `model_base_url` and `max_tokens` apply to the translator alone.
    """
    if condition.rewrite is None:
        raise InputError(f"The condition {condition.name!r} does not rewrite the input.")
    if max_attempts < 1:
        raise InputError(f"A rewrite needs at least 1 attempt, not {max_attempts}.")
    if translator is None and not condition.rewrite.table:
        raise InputError(f"{condition.name} needs a translator.")
    own = ("model_args", "model_base_url", "max_tokens")
    args, base_url, max_tokens = (inspect_options.pop(name, None) for name in own)
    judge_entry = None if judge is None else _entry(judge, "The judge")
    logs = Location.of(log_dir)
    rewriter: Rewriter = TableRewriter(condition.rewrite)
    if translator is not None and not condition.rewrite.table:
        entry = _entry(translator, "The translator")
        entry = entry.model_copy(
            update={"args": entry.args | (args or {}), "base_url": base_url or entry.base_url}
        )
        if judge == translator:
            judge_entry = entry  # on the same server, with the same arguments
        rewriter = Translator(
            model=entry,
            rewrite=condition.rewrite,
            temperature=temperature,
            max_attempts=max_attempts,
            max_tokens=max_tokens or entry.settings.get("max_tokens"),
            logs=logs,
        )
    recipe = Recipe(
        condition=condition.name, rewrite=condition.rewrite, rewriter=rewriter, selection=selection
    )
    driver = _driver(inspect_options)
    driver.open_model = open_model or driver.open_model
    with filling(out, recipe, items, variants) as file:
        if judge_entry and not judge_entry.is_local and file.missing():
            driver.open_model(judge_entry)  # a missing key shows before the translator is paid
            fill([file], judge_entry, logs, driver, only_try=True)
        fill([file], judge_entry, logs, driver)
    if unfinished := file.unfinished(judge_entry):
        label, count = unfinished
        owed = f"{count} of {len(file.wanted)} texts for {out} got no reply from {label}."
        advice = "Nothing is lost: run the command again to finish."
        raise UnfinishedError("\n".join([owed, *driver.tally.reasons(), advice]))
    return file.summary()


def _entry(model: str | ModelEntry, role: str) -> ModelEntry:
    return model if isinstance(model, ModelEntry) else validated(ModelEntry, model, role)


def _driver(options: Mapping[str, Any]) -> Driver:
    given = {name: value for name, value in options.items() if value is not None}
    transport = {name: given.pop(name) for name in TRANSPORT_SETTINGS & given.keys()}
    return Driver(options=RunOptions(transport=transport), tally=Tally(), inspect_options=given)
