"""A file's bytes as text."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from wordtrial.errors import InputError
from wordtrial.findings import NOTHING, Finding, note

_PACKAGE = Path(__file__).resolve().parents[1]
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp932", "cp949", "gb18030")
_CODE_FENCE = re.compile(r"\A\s*```\w*(\n.*\n)```\s*\Z", re.DOTALL)


def home_expanded(path: str | os.PathLike[str]) -> Path:
    """`Path.expanduser` fails on a name such as `~draft.csv`, which this leaves as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


class Decoded(NamedTuple):
    """A text, and the encoding in which it was read."""

    text: str
    encoding: str


def decoded(data: bytes, source: object, encoding: str | None = None) -> Decoded:
    """The text in the given encoding, or else in the likeliest."""
    taken = encoding or _likeliest_encoding(data)
    try:
        text = data.decode(taken).removeprefix("\ufeff")
    except LookupError as error:
        known = _UNICODE + _CODE_PAGES
        raise InputError(f"Unknown encoding {taken!r}. Common ones: {', '.join(known)}.") from error
    except UnicodeError as error:
        raise InputError(
            f"{source} is not plain text, or not all {taken}. Save it as UTF-8."
        ) from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{source} is not plain text: line {line} has a NUL. Save it as UTF-8.")
    if not encoding and taken not in _UNICODE:
        message = f"{source} is not Unicode, and was read as {taken}."
        advice = "If its text looks wrong, save it as UTF-8, or for items set `encoding`."
        note(Finding("encoding_guessed", message, advice=advice, withholds=NOTHING))
    return Decoded(text, taken)


def _likeliest_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=len(data) + 1, compat_names=False
    )
    return found["encoding"] or "utf-8"  # it takes a prompt that starts "BMW" for a bitmap


_hashes: ContextVar[dict[Path, str] | None] = ContextVar("hashes of files read", default=None)


@contextmanager
def recording_reads() -> Iterator[dict[Path, str]]:
    """The hash of each of the user's files that is read inside the block, as first read."""
    hashes: dict[Path, str] = {}
    token = _hashes.set(hashes)
    try:
        yield hashes
    finally:
        _hashes.reset(token)


def file_hash(data: bytes) -> str:
    """A file's hash. It ignores the kind of line end, which git may change at checkout."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_bytes(path: Path) -> bytes:
    """A user's file. All are read here, so that a result can say which versions it is about."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    hashes = _hashes.get()
    # A pipe cannot be read again, and the built-in files are not the user's.
    if hashes is not None and path.is_file() and not path.resolve().is_relative_to(_PACKAGE):
        hashes.setdefault(_as_named(path), file_hash(data))
    return data


def matching_files(pattern: Path) -> list[Path]:
    """The files that fit a pattern such as tests/*.yaml. One that is added later is an edit."""
    found, hashes = _matches(pattern), _hashes.get()
    if hashes is not None and found:
        hashes.setdefault(Path(os.path.normpath(pattern)), _hash_of_names(found))
    return found


def hash_on_disk(path: Path) -> str | None:
    """Today's hash of a file or a pattern that was recorded. None if it is gone."""
    if path.is_file():
        return file_hash(path.read_bytes())
    return _hash_of_names(found) if (found := _matches(path)) else None


def _matches(pattern: Path) -> list[Path]:
    folder = next(one for one in pattern.parents if one.is_dir())  # whose name is no pattern
    names = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(names) if (folder / name).is_file()]


def _hash_of_names(files: list[Path]) -> str:
    return file_hash("/".join(file.name for file in files).encode(errors="replace"))


def _as_named(path: Path) -> Path:
    """The absolute path. A link stays a link, so that pointing it elsewhere counts as an edit."""
    named = path.parent.resolve() / path.name
    return path.resolve() if named.parts[1] in ("dev", "proc") else named  # such as /dev/stdin


def read_decoded(path: Path, encoding: str | None = None) -> Decoded:
    """A text file's content with plain line ends, so that its hash is the same everywhere."""
    text, taken = decoded(read_bytes(path), path, encoding)
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), taken)


def read_text(path: Path, encoding: str | None = None) -> str:
    """A text file's content, with plain line ends."""
    return read_decoded(path, encoding).text


def unfenced(text: str) -> str:
    """The text without a Markdown fence around it. Its lines keep their numbers."""
    return _CODE_FENCE.sub(r"\1", text)
