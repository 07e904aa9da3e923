"""What a study's folder already holds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage

from wordtrial.errors import InputError
from wordtrial.records import ARM_KEY
from wordtrial.store.folder import Location, file_name
from wordtrial.store.spend import Prices, Spend

MODEL_HASH_KEY = "model_hash"  # in a log's metadata
SET_ASIDE = ".set-aside"  # ends the name of a log that is kept, but no longer read

TrialKey = tuple[str, int]  # a sample's id and its epoch


class CellKey(NamedTuple):
    model: str
    model_hash: str
    fingerprint: str


@dataclass(frozen=True, kw_only=True)
class StoredLog:
    location: Location
    cell: CellKey | None  # None for a log that holds no trials, such as a translator's
    task: str
    created: str
    closed: bool  # whether Inspect counts it as complete
    finished: dict[TrialKey, str]  # each trial's unique id, which a resumed log keeps
    failed: dict[TrialKey, str]  # each trial's error
    usage: dict[str, dict[str, ModelUsage]]  # by unique id and model


def read_stored(folder: Location) -> list[StoredLog]:
    return [_read(folder / name) for name in folder.files() if name.endswith(".eval")]


def _read(location: Location) -> StoredLog:
    try:
        # Inspect would set up a new S3 client for each read, which takes longer than a download.
        with location.on_local_disk() as path:
            log = read_eval_log(path, header_only=True)
            samples = read_eval_log_sample_summaries(path)
    except Exception as error:  # the zip, JSON and storage layers each have their own
        raise InputError(
            f"Cannot read the log {location}: {error}. Restore it, or move it out of the "
            "study's folder to run its trials again."
        ) from error
    metadata = log.eval.metadata or {}
    arm, cell = metadata.get(ARM_KEY, {}), None
    if MODEL_HASH_KEY in metadata:
        cell = CellKey(arm["model_label"], metadata[MODEL_HASH_KEY], arm["fingerprint"])
    return StoredLog(
        location=location,
        cell=cell,
        task=arm.get("task", log.eval.task),
        created=log.eval.created,
        closed=log.status == "success" and not log.invalidated,
        finished={(str(s.id), s.epoch): str(s.uuid) for s in samples if s.error is None},
        failed={(str(s.id), s.epoch): s.error for s in samples if s.error is not None},
        usage={str(s.uuid): s.model_usage for s in samples},
    )


def group_folder(trials: Location, model: str, task: str) -> Location:
    return trials / file_name(model) / file_name(task)


def spent(logs: Iterable[StoredLog], prices: Prices) -> Spend:
    """What the logs' calls used. A trial that two logs hold counts once."""
    by_trial = {trial: usage for log in logs for trial, usage in log.usage.items()}
    calls = (call for usage in by_trial.values() for call in usage.items())
    return sum((Spend.of(model, usage, prices) for model, usage in calls), Spend())


def tidy(logs: Iterable[StoredLog], trials: Location) -> dict[CellKey, StoredLog]:
    """Leave one log for each cell, in its group's folder.

    An interrupted run leaves earlier copies of a log behind, and Inspect would resume from the
    one whose file is newest, which in a copied folder is a matter of chance.
    """
    by_cell = defaultdict(list)
    for log in logs:
        if log.cell:
            by_cell[log.cell].append(log)
    kept = {}
    for cell, copies in by_cell.items():
        *others, best = sorted(copies, key=lambda log: (len(log.finished), log.closed, log.created))
        for other in others:
            if other.finished.items() <= best.finished.items():
                other.location.remove()
            else:
                other.location.move(Location(other.location.url + SET_ASIDE))
        home = group_folder(trials, cell.model, best.task) / best.location.name
        if home != best.location:
            best.location.move(home)
        kept[cell] = replace(best, location=home)
    return kept
