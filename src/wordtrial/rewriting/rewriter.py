"""What makes the texts of a rewrite file: a translator model, or a table of swaps."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from inspect_ai import Task

from wordtrial.conditions.rewrite import Rewrite
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrites import RewriteAttempt
from wordtrial.language.swaps.replace import Swapper
from wordtrial.records import content_hash
from wordtrial.rewriting import prompts, tasks
from wordtrial.rewriting.checks import Rewording, run_checks
from wordtrial.rewriting.facts import fixed_terms, names_in
from wordtrial.running.jobs import Job, one_by_one
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import Location
from wordtrial.store.logs import Log, close_abandoned
from wordtrial.store.migrations import stored_hashes

Wanted = Mapping[str, tuple[Item, int]]
"""By a sample's id, an item and the number of its variant."""

SWAP_LABEL = "swap"  # stands where a translator's name would


class Rewriter(Protocol):
    """Makes rewrites. `Translator` and `TableRewriter` are the two kinds."""

    @property
    def label(self) -> str:
        """Its name in the file and the report."""

    @property
    def hashes(self) -> tuple[str, ...]:
        """Of all that shapes its texts, bar the brief. The first is stored, and any is accepted."""

    @property
    def prompt(self) -> str:
        """Its system prompt, if it has one."""

    @property
    def temperature(self) -> float:
        """That of its calls."""

    def job(self, wanted: Wanted) -> Job | None:
        """The calls that these rewrites need; None if it calls no model."""

    def attempts(self, wanted: Wanted) -> dict[str, list[RewriteAttempt]]:
        """The checked attempts at each rewrite that is done, once its job has been run."""


@dataclass(frozen=True, kw_only=True)
class Translator:
    """A model that rewrites, and tries again when a check fails."""

    model: ModelEntry
    rewrite: Rewrite
    temperature: float
    max_attempts: int
    max_tokens: int | None
    logs: Location

    @property
    def label(self) -> str:
        """The model's label."""
        return self.model.label

    @property
    def hashes(self) -> tuple[str, ...]:
        """Those by which a file may name the model."""
        return stored_hashes(self.model)

    @property
    def prompt(self) -> str:
        """The brief and the rules."""
        return prompts.translator_prompt(self.rewrite)

    def job(self, wanted: Wanted) -> Job:
        """The calls that these rewrites need."""
        return self._calls(wanted).job()

    def attempts(self, wanted: Wanted) -> dict[str, list[RewriteAttempt]]:
        """The attempts at each rewrite that its logs show as done."""
        results = self._calls(wanted).results().items()
        return {name: [RewriteAttempt(**made) for made in attempts] for name, attempts in results}

    def _calls(self, wanted: Wanted) -> "Calls":
        task = tasks.translation_task(
            wanted,
            self.rewrite,
            max_attempts=self.max_attempts,
            temperature=self.temperature,
            max_tokens=self.max_tokens,
        )
        return Calls(task, self.model, self.logs)


@dataclass(frozen=True)
class Calls:
    """A task of translating or judging. A run that was killed finds its results in its logs."""

    task: Task
    model: ModelEntry
    logs: Location

    @property
    def _kind(self) -> str:
        return self.task.name.rpartition("/")[2]

    @property
    def _folder(self) -> Location:
        return self.logs / f"{self._kind}-{content_hash(self.task.version, self.model.hash)}"

    def job(self) -> Job:
        """The task as a job for the driver, less the samples that are done."""
        return Job(
            model=self.model,
            task=self.task,
            clusters=one_by_one(self.task),
            folder=self._folder,
            kind=self._kind,
            done={(name, 1) for name in self.results()},
        )

    def results(self) -> dict[str, Any]:
        """By sample id, for the samples that finished."""
        for log in self._logs():
            if log.is_open:
                close_abandoned(log)
        return {
            str(sample.id): sample.store[tasks.RESULT_KEY]
            for log in self._logs()
            for sample in log.samples()
            if not sample.error and tasks.RESULT_KEY in sample.store
        }

    def _logs(self) -> list[Log]:
        names = [name for name in self._folder.files() if name.endswith(".eval")]
        return [Log.open(self._folder / name) for name in names]


@dataclass(frozen=True)
class TableRewriter:
    """Swaps words from a table, and calls no model."""

    rewrite: Rewrite
    label: str = SWAP_LABEL
    hashes: tuple[str, ...] = (SWAP_LABEL,)
    prompt: str = ""
    temperature: float = 0.0

    def job(self, wanted: Wanted) -> None:
        """There is nothing to call."""
        return

    def attempts(self, wanted: Wanted) -> dict[str, list[RewriteAttempt]]:
        """One attempt at each, since another would give the same text."""
        return {name: [self._attempt(item, variant)] for name, (item, variant) in wanted.items()}

    @cached_property
    def _swapper(self) -> Swapper:
        return Swapper(self.rewrite.swaps)

    def _attempt(self, item: Item, variant: int) -> RewriteAttempt:
        source, terms, rewrite = item.rewritable, fixed_terms(item), self.rewrite
        # What is asked and answered stays as it is, so the text must still use those words.
        asked = item.question if item.context else ""
        keep = "\n".join([asked, *item.choices, *item.accepted, *terms, *names_in(source)])
        text = self._swapper.swapped(
            source, keep=keep.lower(), share=rewrite.share, seed=rewrite.seed + variant
        )
        draft = Rewording(rewrite=rewrite, source=source, text=text, terms=tuple(terms))
        return RewriteAttempt(request="", text=text, checks=run_checks(draft))
