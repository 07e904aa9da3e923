"""`workflow.json`: which command made a folder, from which files, and what was seen there before.

`run`, `compare`, `ablate` and `suggest` all keep this one record beside their trials.
"""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from wordtrial.files import restored, validated
from wordtrial.files.text import hash_on_disk
from wordtrial.findings import NOTHING, Finding
from wordtrial.phrasing import some
from wordtrial.records import content_hash
from wordtrial.store.folder import Location
from wordtrial.store.migrations import earlier_workflow

FORMAT = 1
WORKFLOW_FILE = "workflow.json"
SCREEN, CONFIRM = "screen", "confirm"  # the folders of the two studies of `ablate` and `suggest`
INPUT_CHANGED, LAST_RUN_INCOMPLETE = "input_changed", "last_run_incomplete"
_ITEM_HASH_LENGTH = 8

Command = Literal["run", "compare", "ablate", "suggest"]


class SeenResult(BaseModel):
    """A result that was reported in the folder."""

    arms: str  # a hash of the arms and their models
    items: str  # a key of `WorkflowRecord.item_sets`
    size: int  # the number of items


class WorkflowRecord(BaseModel):
    """What a folder's trials alone do not say."""

    format: int = FORMAT
    command: Command = "run"
    request: dict[str, Any] = {}
    """What the command was asked, in its own terms."""
    place: str = ""
    """The folder that the paths in `files` and `originals` started from."""
    files: dict[str, str] = {}
    """By relative path, the hash of each file that the study read."""
    originals: dict[str, str] = {}
    """The same for the files that `compare` keeps copies of."""
    pending: bool = False
    """Whether a command began here and has not completed its study."""
    seen: list[SeenResult] = []
    """The current result is the last."""
    item_sets: dict[str, str] = {}
    """The hashes of a result's items, separated by spaces."""

    def with_result(self, arms: str, items: Collection[str], size: int) -> "WorkflowRecord":
        """The record with this as its current result. `items` are the items' hashes."""
        listed = " ".join(sorted({item[:_ITEM_HASH_LENGTH] for item in items}))
        result = SeenResult(arms=arms, items=content_hash(listed), size=size)
        seen = [*(earlier for earlier in self.seen if earlier != result), result]
        sets = self.item_sets | {result.items: listed}
        return self.model_copy(update={"seen": seen, "item_sets": sets})

    @property
    def tries(self) -> int:
        """How many different sets of arms were reported on these items, with the current one."""
        return len({result.arms for result in self._on_the_same_items()}) or 1

    @property
    def earlier_looks(self) -> tuple[int, ...]:
        """The numbers of items at which these arms were reported, before items were added."""
        sizes = {
            result.size
            for result in self._on_the_same_items()
            if result.arms == self.seen[-1].arms and result.size < self.seen[-1].size
        }
        return tuple(sorted(sizes))

    def _on_the_same_items(self) -> list[SeenResult]:
        """The results where at least half of the smaller set of items is in the other too."""
        if not self.seen:
            return []
        sets = {key: set(listed.split()) for key, listed in self.item_sets.items()}
        now = sets[self.seen[-1].items]
        same = {key for key, one in sets.items() if 2 * len(one & now) >= min(len(one), len(now))}
        return [result for result in self.seen if result.items in same]


def read_workflow(folder: Location) -> WorkflowRecord | None:
    """The folder's record, or None if it has none."""
    file = folder / WORKFLOW_FILE
    if file.exists():
        return restored(WorkflowRecord, file.read(), FORMAT, file)
    earlier = earlier_workflow(folder)
    return validated(WorkflowRecord, earlier, folder) if earlier else None


def write_workflow(folder: Location, record: WorkflowRecord) -> None:
    """Replace the folder's record."""
    (folder / WORKFLOW_FILE).write(record.model_dump_json(indent=1).encode())


def update_workflow(folder: Location, **changes: Any) -> None:
    """Change some fields of the folder's record, which is made if there is none."""
    write_workflow(folder, (read_workflow(folder) or WorkflowRecord()).model_copy(update=changes))


def place_of(folder: Location) -> Path:
    """Where a folder's paths start. Those of a folder on S3 start from the working directory."""
    return Path(folder.url) if folder.is_local else Path.cwd()


def relative_hashes(folder: Location, hashes: Mapping[Path, str]) -> dict[str, str]:
    """The hashes by relative path, so that they still apply when a whole project is moved."""
    return {relative_path(file, place_of(folder)): found for file, found in hashes.items()}


def relative_path(file: Path, start: Path) -> str:
    """The path from `start` to the file. On Windows, one on another drive stays absolute."""
    return Path(os.path.relpath(file, start) if file.drive == start.drive else file).as_posix()


def input_findings(folder: Location, record: WorkflowRecord) -> list[Finding]:
    """Whether the files that the result was made from are still as they were."""
    hashes = record.files | record.originals
    paths = _current_paths(hashes, place_of(folder), record.place)
    findings = changed_files({path: hashes[name] for name, path in paths.items()})
    if lost := [name for name in hashes if name not in paths]:
        message = (
            "This folder was moved without its sources, so wordtrial could not check that "
            f"{some([Path(name).name for name in lost])} still match the result."
        )
        findings.append(Finding("inputs_unchecked", message, withholds=NOTHING))
    return findings


def changed_files(hashes: Mapping[Path, str]) -> list[Finding]:
    """A finding that names each file that was edited or deleted, if any was."""
    changes = [
        f"{_shown(path)} was {'edited' if now else 'deleted'}"
        for path, recorded in hashes.items()
        if (now := hash_on_disk(path)) != recorded
    ]
    message = f"{some(changes)} after this result, which is about the earlier content."
    advice = "Run the study again. Only what changed is paid for."
    return [Finding(INPUT_CHANGED, message, advice=advice)] if changes else []


def incomplete_run() -> Finding:
    """The finding for a folder whose record is `pending`."""
    return Finding(
        LAST_RUN_INCOMPLETE,
        "The last command in this folder was refused or did not finish, so these trials may be "
        "those of an earlier one.",
        advice="Put right what stopped it, and run it again.",
    )


def _current_paths(names: Collection[str], now: Path, then: str) -> dict[str, Path]:
    """Where each file should be today. One that a moved folder left behind may be missing here."""
    here = {name: Path(os.path.normpath(now / name)) for name in names}
    if str(now) == then:
        return here
    # What moved is the smallest tree that holds the folder and the files that came with it.
    found = [path for path in here.values() if path.is_file() and path.drive == now.drive]
    moved = Path(os.path.commonpath([now, *found]))
    before = {name: Path(os.path.normpath(Path(then, name))) for name in names if then}
    left_behind = {name: path for name, path in before.items() if path.is_file()}
    return left_behind | {name: path for name, path in here.items() if path.is_relative_to(moved)}


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
