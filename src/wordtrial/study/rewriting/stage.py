"""The rewriting stage: translate what a file lacks, then judge what it has not had judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wordtrial.conditions import Condition
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_file import (
    RewriteAttempt,
    RewriteRow,
    RowKey,
    Verdict,
    check_source,
    write_rows,
)
from wordtrial.errors import InputError
from wordtrial.files import validated
from wordtrial.records import content_hash
from wordtrial.study.providers import WatchedModel
from wordtrial.study.rewriting import frozen, prompts, tasks
from wordtrial.study.rewriting.batch import Batch, run_batch
from wordtrial.study.rewriting.summary import RewriteSummary, summarise
from wordtrial.study.spec.models import ModelEntry

DEFAULT_ATTEMPTS = 3

OpenModel = Callable[[ModelEntry], WatchedModel]


class UnfinishedError(InputError):
    """Some calls got no reply. What did finish is saved, and a rerun does the rest."""


def rewrite_items(
    items: Sequence[Item],
    condition: Condition,
    *,
    translator: str | ModelEntry,
    out: Path,
    log_dir: str,
    judge: str | ModelEntry | None = None,
    max_attempts: int = DEFAULT_ATTEMPTS,
    variants: Sequence[int] = (0,),
    temperature: float = 0.0,
    selection: Mapping[str, str] | None = None,
    open_model: OpenModel = WatchedModel,
    **inspect_options: Any,
) -> RewriteSummary:
    """Give `out` a checked rewrite of each item, calling models only for what it lacks.

    Args:
        items: The originals.
        condition: A condition with a `rewrite`.
        translator: The model that rewrites.
        out: The rewrite file. The texts that it already holds never change.
        log_dir: For Inspect's logs, from which an interrupted run resumes.
        judge: A model that flags accepted rewrites whose facts differ from the original's.
        max_attempts: The translator's tries at each rewrite.
        variants: The numbers of the rewrites to make of each item.
        temperature: The translator's.
        selection: For validation: the items to rewrite, each with the target sets that hold it.
        open_model: Opens the translator and the judge, if there is work for them.
        inspect_options: For `eval_set`, such as `max_connections`. `model_args`, `model_base_url`
            and `max_tokens` apply to the translator alone.
    """
    if condition.rewrite is None:
        raise InputError(f"The condition {condition.name!r} does not rewrite the input.")
    if max_attempts < 1:
        raise InputError(f"A rewrite needs at least 1 attempt, not {max_attempts}.")
    entry = _entry(translator, "The translator")
    entry = entry.model_copy(
        update={
            "args": entry.args | (inspect_options.pop("model_args", None) or {}),
            "base_url": inspect_options.pop("model_base_url", None) or entry.base_url,
        }
    )
    max_tokens = inspect_options.pop("max_tokens", None) or entry.settings.get("max_tokens")
    judge_entry = None if judge is None else _entry(judge, "The judge")
    if judge == translator:
        judge_entry = entry  # on the same server, with the same arguments
    recipe = frozen.Recipe(
        condition=condition.name,
        rewrite=condition.rewrite,
        translator=entry,
        temperature=temperature,
        selection=selection,
    )
    chosen = [item for item in items if selection is None or item.id in selection]
    wanted: dict[RowKey, Item] = {(i.task, i.id, v): i for i in chosen for v in variants}
    with frozen.opened(out, recipe) as rows:
        run = _Run(out, rows, wanted, log_dir, open_model, inspect_options)
        for key in wanted.keys() & rows.keys():
            check_source(rows[key], wanted[key], out)
        if selection is not None and frozen.reselect(rows, {i.task for i in items}, selection):
            run.save()
        if judge_entry and not judge_entry.is_local and run.missing():
            open_model(judge_entry)  # a missing key should show before the translator is paid
        made = run.translate(recipe, max_attempts, max_tokens)
        verdicts = run.judge(judge_entry) if judge_entry else []
    return summarise([rows[key] for key in wanted], made, verdicts)


def _entry(model: str | ModelEntry, role: str) -> ModelEntry:
    return model if isinstance(model, ModelEntry) else validated(ModelEntry, model, role)


def _sample_id(key: RowKey) -> str:
    task, item, variant = key
    return quote(f"{task}/{item}~v{variant}")  # a colon would name a task


@dataclass(frozen=True)
class _Run:
    out: Path
    rows: frozen.Rows
    wanted: Mapping[RowKey, Item]
    log_dir: str
    open_model: OpenModel
    options: Mapping[str, Any]

    def missing(self) -> dict[str, RowKey]:
        return {_sample_id(key): key for key in self.wanted if key not in self.rows}

    def save(self) -> None:
        write_rows(self.out, self.rows.values())

    def translate(
        self, recipe: frozen.Recipe, max_attempts: int, max_tokens: int | None
    ) -> list[RewriteRow]:
        jobs = {name: (self.wanted[key], key[2]) for name, key in self.missing().items()}
        if not jobs:
            return []
        prompt = prompts.translator_prompt(recipe.rewrite)
        if any(row.prompt != prompt for row in self.rows.values()):
            raise frozen.mixing_error(self.out, "with another release's prompt")
        task = tasks.translation_task(
            jobs,
            recipe.rewrite,
            max_attempts=max_attempts,
            temperature=recipe.temperature,
            max_tokens=max_tokens,
        )
        batch = run_batch(task, self.open_model(recipe.translator), self.log_dir, self.options)
        made = [
            recipe.row(*job, [RewriteAttempt(**attempt) for attempt in batch.results[name]])
            for name, job in jobs.items()
            if name in batch.results
        ]
        self.rows.update((row.key, row) for row in made)
        self._keep(batch, len(jobs), recipe.translator)
        return made

    def judge(self, judge: ModelEntry) -> list[Verdict]:
        rows = {_sample_id(key): self.rows[key] for key in self.wanted}
        pairs = {
            name: (self.wanted[row.key].rewritable, row.text)
            for name, row in rows.items()
            if row.accepted and getattr(row.current_verdict, "judge", None) != judge.label
        }
        if not pairs:
            return []
        task = tasks.judging_task(pairs, max_tokens=judge.settings.get("max_tokens"))
        batch = run_batch(task, self.open_model(judge), self.log_dir, self.options)
        verdicts = []
        for name, call in batch.results.items():
            verdict = rows[name].verdict = Verdict(
                judge=judge.label,
                rewrite_hash=content_hash(rows[name].text),
                flagged=None if call["cut_off"] else prompts.is_flagged(call["text"]),
                reply=call["text"],
                tokens=tasks.total_tokens(call),
                cost=call["cost"],
            )
            verdicts.append(verdict)
        self._keep(batch, len(pairs), judge)
        return verdicts

    def _keep(self, batch: Batch, asked: int, model: ModelEntry) -> None:
        if batch.results:
            self.save()
        if batch.error:
            raise UnfinishedError(
                f"{asked - len(batch.results)} of {asked} texts for {self.out} got no reply from "
                f"{model.label}: {batch.error}\nNothing is lost: run the command again to finish."
            )
