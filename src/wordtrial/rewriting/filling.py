"""Filling rewrite files: making what they lack, then judging what they have not had judged."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrites import JudgeVerdict, RewriteRow, RowKey, write_rows
from wordtrial.records import content_hash
from wordtrial.rewriting import frozen, prompts, tasks
from wordtrial.rewriting.rewriter import Calls, Wanted
from wordtrial.rewriting.summary import RewriteSummary, summarise
from wordtrial.running.driver import Driver
from wordtrial.running.jobs import Job
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import Location

REJECTED_TO_GIVE_UP = 30  # with none accepted, under a tenth would pass (95% confidence)


def _sample_id(key: RowKey) -> str:
    task, item, variant = key
    return quote(f"{task}/{item}~v{variant}")  # a colon would name a task


@dataclass
class Filling:
    """One open rewrite file, and the rows that it should have."""

    out: Path
    recipe: frozen.Recipe
    rows: frozen.Rows
    wanted: dict[RowKey, Item]
    made: list[RewriteRow] = field(default_factory=list)
    verdicts: list[JudgeVerdict] = field(default_factory=list)
    untried: int = 0  # rows that are no longer wanted, since the translator was given up on

    @property
    def items(self) -> list[Item]:
        """The wanted items, each once."""
        return list(dict.fromkeys(self.wanted.values()))

    def missing(self) -> Wanted:
        """The rewrites that the file still lacks."""
        lacking = (pair for pair in self.wanted.items() if pair[0] not in self.rows)
        return {_sample_id(key): (item, key[2]) for key, item in lacking}

    def unjudged(self, judge: ModelEntry) -> dict[str, RewriteRow]:
        """The accepted rows that this judge has not seen, by sample id."""
        return {
            _sample_id(row.key): row
            for row in self._held()
            if row.accepted and getattr(row.current_verdict, "judge", None) != judge.label
        }

    def summary(self) -> RewriteSummary:
        """What the file holds of the wanted rows, and what this run spent."""
        return replace(summarise(self._held(), self.made, self.verdicts), untried=self.untried)

    def unfinished(self, judge: ModelEntry | None) -> tuple[str, int] | None:
        """The label of the model that owes it texts, and how many."""
        if missing := self.missing():
            return self.recipe.rewriter.label, len(missing)
        if judge and (unjudged := self.unjudged(judge)):
            return judge.label, len(unjudged)
        return None

    def _held(self) -> list[RewriteRow]:
        return [self.rows[key] for key in self.wanted if key in self.rows]

    @property
    def has_only_failed(self) -> bool:
        """Whether enough rewrites have failed, with none accepted, to give up."""
        held = self._held()
        return len(held) >= REJECTED_TO_GIVE_UP and not any(row.accepted for row in held)

    def sample_job(self) -> Job | None:
        """Until a rewrite has passed, the calls for a fair few that show whether any can."""
        held, missing = self._held(), self.missing()
        count = max(REJECTED_TO_GIVE_UP - len(held), 0)
        if len(missing) <= count or any(row.accepted for row in held):
            return None
        # The task is that of all the missing rows, whose logs a later job then finds.
        job, chosen = self.recipe.rewriter.job(missing), sorted(missing, key=content_hash)[:count]
        if job is None:
            return None
        return replace(job, clusters=[c for c in job.clusters if c.samples[0].id in chosen])

    def give_up_if_all_failed(self) -> None:
        """If enough rewrites were tried and none passed, stop wanting the rest."""
        made = self.recipe.rewriter.attempts(self.missing()).values()
        passed = [row.accepted for row in self._held()] + [not tries[-1].faults for tries in made]
        if len(passed) >= REJECTED_TO_GIVE_UP and not any(passed):
            self.keep_rewrites()
            self.untried = len(self.missing())
            self.wanted = {key: item for key, item in self.wanted.items() if key in self.rows}

    def keep_rewrites(self) -> None:
        """Add the finished rewrites to the file."""
        missing = self.missing()
        attempts = self.recipe.rewriter.attempts(missing)
        made = [self.recipe.row(*missing[n], attempts[n]) for n in missing if n in attempts]
        self.rows.update((row.key, row) for row in made)
        self.made += made
        if made:
            write_rows(self.out, self.rows.values())

    def judging(self, judge: ModelEntry, logs: Location) -> Calls:
        """The judge's calls for the rows that it has not seen."""
        rows = self.unjudged(judge).items()
        pairs = {name: (self.wanted[row.key].rewritable, row.text) for name, row in rows}
        task = tasks.judging_task(pairs, max_tokens=judge.settings.get("max_tokens"))
        return Calls(task, judge, logs)

    def keep_verdicts(self, judging: Calls) -> None:
        """Add the judge's finished verdicts to the file."""
        rows, results = self.unjudged(judging.model), judging.results()
        for name, call in results.items():
            rows[name].verdict = verdict = JudgeVerdict(
                judge=judging.model.label,
                rewrite_hash=content_hash(rows[name].text),
                flagged=None if call["cut_off"] else prompts.is_flagged(call["text"]),
                reply=call["text"],
                tokens=tasks.total_tokens(call),
                cost=call["cost"],
            )
            self.verdicts.append(verdict)
        if results:
            write_rows(self.out, self.rows.values())


@contextmanager
def filling(
    out: Path, recipe: frozen.Recipe, items: Sequence[Item], variants: Sequence[int]
) -> Iterator[Filling]:
    """The file, checked against the recipe and the items, and held against other writers."""
    selection = recipe.selection
    chosen = [item for item in items if selection is None or item.id in selection]
    wanted: dict[RowKey, Item] = {(i.task, i.id, v): i for i in chosen for v in variants}
    with frozen.opened(out, recipe) as rows:
        if frozen.follow_items(rows, wanted, out):
            write_rows(out, rows.values())
        if selection is not None and frozen.reselect(rows, {i.task for i in items}, selection):
            write_rows(out, rows.values())
        prompt = recipe.rewriter.prompt
        if wanted.keys() - rows.keys() and any(row.prompt != prompt for row in rows.values()):
            raise frozen.mixing_error(out, "with another release's prompt")
        yield Filling(out, recipe, rows, wanted)


def fill(
    files: Sequence[Filling],
    judge: ModelEntry | None,
    logs: Location,
    driver: Driver,
    *,
    only_try: bool = False,
) -> None:
    """Fill all the files side by side. With `only_try`, make one text with each model."""
    sampled = [] if only_try else [(file, job) for file in files if (job := file.sample_job())]
    driver.run([job for _, job in sampled])
    for file, _ in sampled:
        file.give_up_if_all_failed()
    lacking = [file for file in files if file.missing() and not (only_try and file.has_only_failed)]
    jobs = (file.recipe.rewriter.job(file.missing()) for file in lacking)
    driver.run(list(filter(None, jobs)), only_try=only_try)
    for file in lacking:
        file.keep_rewrites()
    if judge is None:
        return
    ready = [file for file in files if file.unjudged(judge) and (only_try or not file.missing())]
    judging = [file.judging(judge, logs) for file in ready]
    driver.run([calls.job() for calls in judging], only_try=only_try)
    for file, calls in zip(ready, judging, strict=True):
        file.keep_verdicts(calls)
