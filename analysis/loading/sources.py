"""Finding the logs, tables and study records behind what the user named."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import PurePosixPath
from typing import Any

from fsspec.core import url_to_fs
from pydantic import ValidationError

from wordtrial.analysis.loading.notes import file_name
from wordtrial.errors import InputError, invalid
from wordtrial.files import check_format
from wordtrial.records import FORMAT, STUDY_RECORD_FILE, StudyRecord

Source = str | PathLike[str]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".parquet", ".xlsx")


@dataclass(frozen=True)
class LogFile:
    location: str
    modified: float
    study_folder: str | None = None


@dataclass
class Found:
    logs: dict[str, LogFile] = field(default_factory=dict)  # by location, so each is read once
    tables: list[str] = field(default_factory=list)
    studies: dict[str, StudyRecord] = field(default_factory=dict)  # by folder


def find(sources: Iterable[Source]) -> Found:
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
    files, path = url_to_fs(location)
    with files.open(path, "rb") as file:
        return bytes(file.read(size))


def _add(source: str, found: Found) -> None:
    files, path = url_to_fs(source)
    files.invalidate_cache()  # a remote folder may have grown since this process last listed it
    if not source or not files.exists(path):
        raise InputError(f"{source!r} does not exist.")
    if file_name(path) == STUDY_RECORD_FILE:
        path = path.removesuffix(f"/{STUDY_RECORD_FILE}")
    if files.isdir(path):
        _add_folder(source, files, path, found)
        return
    location, suffix = _location(files, path), PurePosixPath(path).suffix.lower()
    if suffix in TABLE_SUFFIXES or (suffix == ".json" and _is_json_list(location)):
        if location not in found.tables:
            found.tables.append(location)
    elif suffix in (".eval", ".json"):
        found.logs.setdefault(location, LogFile(location, files.modified(path).timestamp()))
    else:
        raise InputError(
            f"{source} is neither an Inspect log (.eval, .json) "
            f"nor a trial table ({', '.join(TABLE_SUFFIXES)})."
        )


def _add_folder(source: str, files: Any, path: str, found: Found) -> None:
    from inspect_ai.log import list_eval_logs

    studies: dict[str, bool] = {}

    def study_above(log: str, subfolder: str) -> str | None:
        parts = log.split("/")
        for folder in ("/".join(parts[:at]) for at, part in enumerate(parts) if part == subfolder):
            if folder not in studies:
                studies[folder] = files.isfile(f"{folder}/{STUDY_RECORD_FILE}")
            if studies[folder]:
                return _location(files, folder)
        return None

    logs = []
    for info in list_eval_logs(_location(files, path)):
        log = url_to_fs(info.name)[1]
        if not study_above(log, "rewrites") and not study_above(log, "report"):
            modified = (info.mtime or 0) / 1000
            logs.append(LogFile(_location(files, log), modified, study_above(log, "trials")))
    if not logs:
        raise InputError(
            f"{source} holds no Inspect logs of trials. To read a trial table, name its file."
        )
    for file in logs:
        found.logs[file.location] = file
        if file.study_folder and file.study_folder not in found.studies:
            found.studies[file.study_folder] = _read_study(file.study_folder)


def _location(files: Any, path: str) -> str:
    """One spelling for each file: a plain absolute path, or a URL if it is remote."""
    return path if "local" in files.protocol else str(files.unstrip_protocol(path))


def _is_json_list(location: str) -> bool:
    return read_bytes(location, 256).lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"[")


def _read_study(folder: str) -> StudyRecord:
    location = f"{folder}/{STUDY_RECORD_FILE}"
    try:
        study = StudyRecord.model_validate_json(read_bytes(location))
    except ValidationError as error:
        raise invalid(location, error) from error
    check_format(study.format, FORMAT, location)
    return study
