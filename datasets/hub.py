"""Rows of a pinned Hugging Face data set, or of a local file in the same format."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordtrial.errors import InputError
from wordtrial.tables import read_table

PROBE_SECONDS = 5

Row = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class HubSplit:
    """One split of a data set on the Hub."""

    repository: str
    revision: str
    split: str
    filename: str  # of the split, in the repository
    columns: tuple[str, ...]
    configuration: str | None = None

    @property
    def download_command(self) -> str:
        options = f"--repo-type dataset --revision {self.revision} --local-dir ."
        return f"hf download {self.repository} {self.filename} {options}"


def load_rows(source: HubSplit, file: Path | None) -> list[Row]:
    """The split's rows, each with a value in every one of its columns."""
    if file is None:
        rows = _download(source)
    else:
        rows = [row.cells for row in read_table(file, source.columns).rows]
    origin = file or source.repository
    if not rows:
        raise InputError(f"{origin} holds no items.")
    for number, row in enumerate(rows, start=1):
        missing = [name for name in source.columns if row.get(name) in (None, "")]
        if missing:
            raise InputError(
                f"{origin}, item {number}: no {', '.join(missing)}. A file in the format of "
                f"{source.repository} has the columns {', '.join(source.columns)}."
            )
    return rows


def load_split(
    name: str, configuration: str | None, *, split: str | None, revision: str | None
) -> Any:
    """`datasets.load_dataset`, which fails quickly when offline with nothing cached."""
    import datasets

    with _cache_only_when_offline():
        return datasets.load_dataset(name, configuration, split=split, revision=revision)


def _download(source: HubSplit) -> list[Row]:
    try:
        split = load_split(
            source.repository, source.configuration, split=source.split, revision=source.revision
        )
    except Exception as error:  # its failures share no base class
        raise InputError(
            f"Cannot load {source.repository} from Hugging Face ({type(error).__name__}). "
            f"Where you have a connection, run `{source.download_command}`, "
            f"then give {source.filename} as `items`."
        ) from error
    return list(split)


@contextmanager
def _cache_only_when_offline() -> Iterator[None]:
    """Without a connection, `datasets` would retry for half a minute before trying its cache."""
    from datasets import config
    from huggingface_hub import constants, get_session

    before = config.HF_HUB_OFFLINE, constants.HF_HUB_OFFLINE
    try:
        get_session().head(config.HF_ENDPOINT, timeout=PROBE_SECONDS)
    except Exception:  # the client library differs between versions of huggingface_hub
        config.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE = True
    try:
        yield
    finally:
        config.HF_HUB_OFFLINE, constants.HF_HUB_OFFLINE = before
