"""Finding the logs, tables and studies behind what the user named, as `PATH` or `ARM=PATH`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike, fspath

import pandas as pd

from wordtrial.analysis.design import Design
from wordtrial.analysis.loading.columns import arm_name
from wordtrial.analysis.loading.loaded import Loaded
from wordtrial.errors import InputError
from wordtrial.phrasing import some
from wordtrial.records import STUDY_RECORD_FILE, StudyRecord
from wordtrial.store.folder import GRADING, REPORT, REWRITES, TRIALS, Location
from wordtrial.store.plan import read_record

Source = str | PathLike[str]
InMemory = pd.DataFrame | Sequence[Mapping[str, object]]  # a trial table
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".parquet", ".xlsx")


@dataclass(frozen=True)
class LogFile:
    """A log that was found, and the folder of its study if it has one."""

    location: str
    modified: float
    study_folder: str | None = None


@dataclass
class Found:
    """The logs, tables and studies behind some sources."""

    logs: dict[str, LogFile] = field(default_factory=dict)  # by location, so each is read once
    tables: list[str] = field(default_factory=list)
    studies: dict[str, StudyRecord] = field(default_factory=dict)  # by folder
    folders: set[Location] = field(default_factory=set)  # as they were named


def find(sources: Iterable[Source]) -> Found:
    """What these files and folders hold."""
    found = Found()
    for source in sources:
        try:
            _add(fspath(source), found)
        except InputError:
            raise
        except Exception as error:  # each file system has errors of its own
            raise InputError(f"Cannot read {source}: {error}") from error
    return found


def read_bytes(location: str, size: int = -1) -> bytes:
    """A local or remote file's bytes, or its first `size`."""
    with Location(location).path.open("rb") as file:
        return bytes(file.read(size))


def _add(source: str, found: Found) -> None:
    place = Location.of(source)
    if not source or not place.exists():
        raise InputError(f"{source!r} does not exist.")
    if place.name == STUDY_RECORD_FILE:
        place = place.parent
    path, location = place.path, place.url
    suffix = path.suffix.lower()
    if path.is_dir():
        _add_folder(source, place, found)
    elif suffix in TABLE_SUFFIXES or (suffix == ".json" and _is_json_list(location)):
        if location not in found.tables:
            found.tables.append(location)
    elif suffix in (".eval", ".json"):
        found.logs.setdefault(location, LogFile(location, path.stat().st_mtime))
    else:
        raise InputError(
            f"{source} is neither an Inspect log (.eval, .json) "
            f"nor a trial table ({', '.join(TABLE_SUFFIXES)})."
        )


def _add_folder(source: str, folder: Location, found: Found) -> None:
    from inspect_ai.log import list_eval_logs

    from wordtrial.store.journal import journalled_logs

    record_in = cache(lambda place: read_record(Location(place)))

    def study_above(log: str, subfolder: str) -> str | None:
        parts = log.split("/")
        above = ("/".join(parts[:at]) for at, part in enumerate(parts) if part == subfolder)
        return next(filter(record_in, above), None)

    modified = {log.url: 0.0 for log in journalled_logs(folder, folder.files())}
    for info in list_eval_logs(folder.url):
        modified[info.name.removeprefix("file://")] = (info.mtime or 0) / 1000
    logs = []
    for log, time in modified.items():
        if not any(study_above(log, other) for other in (REWRITES, GRADING, REPORT)):
            logs.append(LogFile(log, time, study_above(log, TRIALS)))
    if not logs:
        raise InputError(
            f"{source} holds no Inspect logs of trials. To read a trial table, name its file. For "
            f"lm-eval's output, name its arm, as in v1={source}."
        )
    found.folders.add(folder)
    for file in logs:
        found.logs[file.location] = file
        if file.study_folder and (record := record_in(file.study_folder)):
            found.studies[file.study_folder] = record


def _is_json_list(location: str) -> bool:
    return read_bytes(location, 256).lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"[")


_NAMED = re.compile(r"([^=/\\:]+)=(.+)", re.DOTALL)


def split_arm(source: Source) -> tuple[str | None, str]:
    """The arm and the path of `ARM=PATH`. A file that has `=` in its name is no such thing."""
    text = fspath(source)
    named = _NAMED.fullmatch(text) if isinstance(source, str) else None
    if named and not Location.of(text).exists():
        return arm_name(named[1]), named[2]
    return None, text


def check_distinct(named: Iterable[tuple[str | None, str]]) -> None:
    """A source compared with itself would show no effect, whatever the arm does."""
    arms: dict[str, str] = {}
    for arm, source in named:
        if arm and (other := arms.setdefault(Location.of(source).url, arm)) != arm:
            raise InputError(f"{source} is given as both {other} and {arm}. Check the paths.")


def check_one_arm(arm: str, found: Iterable[object]) -> None:
    """Refuse a source that was named as one arm, but holds several."""
    if len(arms := sorted(set(map(str, found)))) > 1:
        raise InputError(
            f"The source named {arm} holds several arms ({some(arms)}). Leave out `{arm}=`."
        )


def named_trials(loaded: Loaded, arm: str) -> Loaded:
    """Our own logs or a table as one arm, without the plan of the study that they were part of."""
    trials = loaded.trials
    check_one_arm(arm, trials["condition"].unique())
    own = next(iter(loaded.design.arms.values()), None)
    arms = {arm: own.model_copy(update={"name": arm})} if own else {}
    given_up = frozenset(
        (model, task, item, arm) for model, task, item, _ in loaded.design.given_up
    )
    return replace(
        loaded,
        trials=trials.assign(condition=arm).drop(columns="study_baseline", errors="ignore"),
        design=Design(arms=arms, unfinished=loaded.design.unfinished, given_up=given_up),
    )
