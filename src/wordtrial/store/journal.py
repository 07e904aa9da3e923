"""The samples of a log that is still open, each in a small file of its own beside it.

Inspect rewrites a log whole at each save, so saving after every trial would write bytes in the
square of the trials. Instead each trial is written here once, and the log once when it is closed.
"""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import zstandard
from inspect_ai.log import EvalSample
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from wordtrial.store.folder import REQUESTS_AT_ONCE, Location

JOURNAL = ".journal"  # added to the log's name
_ENTRY = ".json.zst"


@dataclass(frozen=True)
class Journal:
    log: Location

    @property
    def folder(self) -> Location:
        return Location(self.log.url + JOURNAL)

    def add(self, sample: EvalSample) -> int:
        """Store the sample. Returns its size in bytes before compression."""
        text = _as_json(sample)
        (self.folder / f"{uuid.uuid4().hex}{_ENTRY}").write(zstandard.compress(text, 1))
        return len(text)

    def samples(self) -> list[EvalSample]:
        files = [self.folder / name for name in self.folder.files() if name.endswith(_ENTRY)]
        with ThreadPoolExecutor(1 if self.log.is_local else REQUESTS_AT_ONCE) as pool:
            entries = list(pool.map(_read, files))
        return [
            EvalSample.model_validate(json.loads(zstandard.decompress(entry)))
            for entry in entries
            if entry
        ]

    def remove(self) -> None:
        self.folder.remove()


def _as_json(sample: EvalSample) -> bytes:
    """As in Inspect's logs, a value that JSON cannot hold becomes null."""
    try:
        return to_json(sample, exclude_none=True, fallback=lambda value: None)
    except PydanticSerializationError:  # only Python's encoder takes half a surrogate pair
        plain = to_jsonable_python(sample, exclude_none=True, fallback=lambda value: None)
        return json.dumps(plain).encode()


def _read(entry: Location) -> bytes:
    """Empty if the log has been closed since it was listed, or if a power cut lost the content."""
    try:
        return entry.read()
    except FileNotFoundError:
        return b""
