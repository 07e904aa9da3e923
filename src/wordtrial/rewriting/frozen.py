"""A rewrite file while rows are added to it: one writer, one recipe, and no text ever replaced."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from wordtrial.conditions.rewrite import Rewrite
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_measures import rewrite_measures
from wordtrial.datasets.rewrites import (
    RETIRED,
    RewriteAttempt,
    RewriteRow,
    RowKey,
    check_condition,
    read_rows,
    source_hash,
)
from wordtrial.errors import InputError
from wordtrial.records import content_hash
from wordtrial.rewriting.facts import fixed_terms
from wordtrial.rewriting.rewriter import Rewriter

Rows = dict[RowKey, RewriteRow]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What all rows of one file have in common."""

    condition: str
    rewrite: Rewrite
    rewriter: Rewriter
    selection: Mapping[str, str] | None

    @property
    def brief_hash(self) -> str:
        """A hash of the brief and its checks."""
        return content_hash(self.rewrite.model_dump(mode="json", exclude_defaults=True))

    def row(self, item: Item, variant: int, attempts: list[RewriteAttempt]) -> RewriteRow:
        """The row for these attempts, of which the last one counts."""
        last = attempts[-1]
        return RewriteRow(
            task=item.task,
            item=item.id,
            variant=variant,
            accepted=not last.faults,
            reasons=[f"{name}: {fault}" for name, fault in last.faults.items()],
            text=last.text,
            selection=None if self.selection is None else self.selection[item.id],
            condition=self.condition,
            translator=self.rewriter.label,
            temperature=self.rewriter.temperature,
            source_hash=source_hash(item),
            brief_hash=self.brief_hash,
            translator_hash=self.rewriter.hashes[0],
            prompt=self.rewriter.prompt,
            measures={} if last.faults else dict(rewrite_measures(item.rewritable, last.text)),
            attempts=attempts,
        )

    def difference(self, row: RewriteRow) -> str | None:
        """How a row's making differs from this recipe."""
        if row.translator != self.rewriter.label:
            return f"by the translator {row.translator}, not {self.rewriter.label}"
        if row.translator_hash not in self.rewriter.hashes:
            return "with other settings for the translator"
        if row.brief_hash != self.brief_hash:
            return f"with another brief or other checks for {self.condition}"
        if row.temperature != self.rewriter.temperature:
            return f"at temperature {row.temperature}, not {self.rewriter.temperature}"
        if (row.selection is None) != (self.selection is None):
            return "for the main stage" if row.selection is None else "for validation"
        return None


def mixing_error(path: Path, difference: str) -> InputError:
    """The refusal to add to a file whose rows were made in another way."""
    return InputError(
        f"{path} was made {difference}, and a file never mixes the two. "
        "Write to another file, or delete this one to start again."
    )


@contextmanager
def opened(path: Path, recipe: Recipe) -> Iterator[Rows]:
    """The file's rows, checked against the recipe and held against other writers."""
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"A rewrite file is JSON Lines, so its name must end in .jsonl: {path}")
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield _checked(read_rows(path) if path.exists() else [], recipe, path)
    finally:
        lock.release()


def _checked(rows: Sequence[RewriteRow], recipe: Recipe, path: Path) -> Rows:
    by_key: Rows = {}
    for row in rows:
        check_condition(row, recipe.condition, path)
        if difference := recipe.difference(row):
            raise mixing_error(path, difference)
        if by_key.setdefault(row.key, row) is not row:
            raise InputError(f"{path} repeats item {row.item!r}. Keep one of its rows.")
    return by_key


def follow_items(rows: Rows, wanted: Mapping[RowKey, Item], path: Path) -> bool:
    """Move rows to their items' new ids, as after a line is inserted. True if any moved."""
    sources = {key: source_hash(item) for key, item in wanted.items()}
    held = rows.keys() & wanted.keys()
    valid = {key for key in held if rows[key].source_hash in (None, sources[key])}
    spare = {(r.task, r.source_hash, r.variant): r for key, r in rows.items() if key not in valid}
    texts = {key: (key[0], source, key[2]) for key, source in sources.items()}
    uses = Counter(texts.values())  # a story with several questions has a rewrite for each
    moved = {
        key: row
        for key, text in texts.items()
        if key not in valid and uses[text] == 1
        if (row := spare.get(text)) and _suits(row, wanted[key])
    }
    vacated = {row.key for row in moved.values()}
    stale = held - valid - vacated
    if changed := [key[1] for key in wanted if key in stale]:
        raise InputError(
            f"The text of item {', '.join(map(repr, dict.fromkeys(changed)))} has changed since "
            f"{path} was made. Delete those rows from that file, and run this again."
        )
    for key in vacated:
        del rows[key]
    rows.update((key, row.model_copy(update={"item": key[1]})) for key, row in moved.items())
    return bool(moved)


def _suits(row: RewriteRow, item: Item) -> bool:
    """The same text may have been rewritten for other options, whose words it need not keep."""
    return not row.accepted or all(term.lower() in row.text.lower() for term in fixed_terms(item))


def reselect(rows: Rows, tasks: set[str], selection: Mapping[str, str]) -> bool:
    """Bring these tasks' rows up to date with a new choice of targets. True if any changed."""
    stale = [
        row
        for row in rows.values()
        if row.task in tasks and row.selection != selection.get(row.item, RETIRED)
    ]
    for row in stale:
        row.selection = selection.get(row.item, RETIRED)
    return bool(stale)
