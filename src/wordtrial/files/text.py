"""A file's bytes as text."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from wordtrial.errors import InputError, warn

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp932", "cp949", "gb18030")
_CODE_FENCE = re.compile(r"\A\s*```\w*(\n.*\n)```\s*\Z", re.DOTALL)


def home_expanded(path: str | Path) -> Path:
    """`Path.expanduser` fails on a name such as `~draft.csv`, which this leaves as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


class Decoded(NamedTuple):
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
        warn(
            f"{source} is not Unicode, and was read as {taken}. If its text looks wrong, "
            "save it as UTF-8, or for items set `encoding`."
        )
    return Decoded(text, taken)


def _likeliest_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=len(data) + 1, compat_names=False
    )
    return found["encoding"] or "utf-8"  # it takes a prompt that starts "BMW" for a bitmap


def read_decoded(path: Path, encoding: str | None = None) -> Decoded:
    """A text file's content with plain line ends, so that its hash is the same everywhere."""
    try:
        text, taken = decoded(path.read_bytes(), path, encoding)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), taken)


def read_text(path: Path, encoding: str | None = None) -> str:
    return read_decoded(path, encoding).text


def unfenced(text: str) -> str:
    """The text without a Markdown fence around it. Its lines keep their numbers."""
    return _CODE_FENCE.sub(r"\1", text)
