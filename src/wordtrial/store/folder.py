"""A folder or file on a local disk or on S3, and the layout of a study's folder."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from upath import UPath

from wordtrial.files import home_expanded
from wordtrial.records import content_hash

TRIALS, REWRITES, REPORT, BATCHES = "trials", "rewrites", "report", "batches"
GRADING, LABELS = "grading", "labels.json"
REQUESTS_AT_ONCE = 16  # to a remote store

_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9_+-]*(\.[a-z0-9_+-]+)*")
_LONGEST_NAME = 80
_NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "disk is full")


def storage_fault(folder: object, error: object) -> str:
    """In words, an error that stopped the work in a folder. Inspect hands on only its text."""
    if any(words in str(error) for words in _NO_ROOM):
        return f"The disk is full: make room in {folder} and for temporary files. ({error})"
    return f"Cannot go on in {folder}: {error}"


def file_name(name: str) -> str:
    """A name that is safe on any disk, and that no other name shares even if case is ignored."""
    dashed = name.replace("/", "--")
    if "--" not in name and _PLAIN_NAME.fullmatch(dashed) and len(dashed) <= _LONGEST_NAME:
        return dashed
    readable = re.sub(r"[^A-Za-z0-9.+_-]+", "-", dashed).strip(".-")[:_LONGEST_NAME]
    return f"{readable}-{content_hash(name)[:6]}".lstrip("-")


@dataclass(frozen=True)
class Location:
    """An absolute path or a URL, in one spelling. Unlike a `UPath`, it never shows a cached
    listing or a half-written file."""

    url: str

    @classmethod
    def of(cls, given: str | os.PathLike[str]) -> "Location":
        """The location of a path or a URL as a user wrote it."""
        text = os.fspath(given).removeprefix("file://")
        return cls(text.rstrip("/") if "://" in text else str(home_expanded(text).resolve()))

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.url}/{name}")

    def __str__(self) -> str:
        return self.url

    @property
    def is_local(self) -> bool:
        """Whether it is on a disk of this machine."""
        return "://" not in self.url

    @property
    def name(self) -> str:
        """The last part of its path."""
        return Path(self.url).name

    @property
    def parent(self) -> "Location":
        """The folder that holds it."""
        return Location(self.url.removesuffix(self.name)[:-1])

    @property
    def path(self) -> UPath:
        """It as a `UPath`, with no cached listing."""
        path = UPath(self.url)
        path.fs.invalidate_cache()  # other processes write here too
        return path

    @property
    def fs(self) -> Any:
        """Its fsspec file system."""
        return self.path.fs

    def exists(self) -> bool:
        """Whether a file or a folder is there."""
        return self.path.exists()

    def files(self) -> list[str]:
        """The paths of the files below, relative to this folder."""
        path = self.path
        root = path.path.strip("/")
        return [name.strip("/").removeprefix(root).lstrip("/") for name in path.fs.find(path.path)]

    def read(self) -> bytes:
        """The file's bytes."""
        return bytes(self.fs.cat_file(self.url))

    def write(self, data: bytes) -> None:
        """Replace the file whole, or not at all."""
        if not self.is_local:
            self.fs.pipe_file(self.url, data)
            return
        path = Path(self.url)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def move(self, target: "Location") -> None:
        """Move the file, and make the target's folder if need be."""
        if self.is_local:
            Path(target.url).parent.mkdir(parents=True, exist_ok=True)
            Path(self.url).replace(target.url)
        else:
            self.fs.cp_file(self.url, target.url)
            self.remove()

    def remove(self) -> None:
        """Remove the file, or the folder with all below it. What is not there is no error."""
        if not self.is_local:
            with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
                list(pool.map(self.fs.rm_file, self.fs.find(self.url)))
        elif Path(self.url).is_dir():
            shutil.rmtree(self.url)
        else:
            Path(self.url).unlink(missing_ok=True)

    @contextmanager
    def on_local_disk(self, *, write_back: bool = False) -> Iterator[Path]:
        """The file itself, or a temporary copy of a remote one."""
        if self.is_local:
            yield Path(self.url)
            return
        with TemporaryDirectory(prefix="wordtrial-") as scratch:
            copy = Path(scratch) / self.name
            with suppress(FileNotFoundError):
                copy.write_bytes(self.read())
            try:
                yield copy
            finally:
                if write_back and copy.exists():
                    self.write(copy.read_bytes())


def usual_folder(study: str) -> Path:
    """Where a study of this name runs, unless it is told otherwise."""
    return Path("logs") / file_name(study)


def trials_folder(study: Location, model: str, task: str) -> Location:
    """Where a study keeps the logs of one task on one model."""
    return study / TRIALS / file_name(model) / file_name(task)
