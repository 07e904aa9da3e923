"""Rows of a pinned Hugging Face data set, or of a local file in the same format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordtrial.errors import InputError
from wordtrial.tables import read_table

PROBE_SECONDS = 5
_COMMIT = re.compile(r"[0-9a-f]{7,40}")

Row = Mapping[str, Any]


class RevisionError(InputError):
    """The pinned revision cannot be had, though another could."""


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
        """The command that fetches its file, for use on a machine without a connection."""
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
    """`datasets.load_dataset`, which keeps to `revision`, and fails quickly when offline."""
    import datasets

    with _cache_only_when_offline():
        data = datasets.load_dataset(name, configuration, split=split, revision=revision)
        if revision is None or Path(name).is_dir():
            return data
        return _at_revision(data, name, split, revision)


def _at_revision(data: Any, name: str, split: str | None, revision: str) -> Any:
    """When the Hub does not answer, `datasets` gives its newest cached copy of any revision."""
    from datasets.packaged_modules.cache.cache import Cache

    files = (next(iter(data.values())) if isinstance(data, dict) else data).cache_files
    if not files:
        return data
    loaded = Path(files[0]["filename"]).parent  # CONFIGURATION/VERSION/COMMIT
    commit = _commit(name, revision)
    if loaded.name.startswith(commit):
        return data
    for copy in loaded.parents[1].glob(f"*/{commit}*"):
        if (copy / "dataset_info.json").exists():
            configuration, version = copy.parts[-3:-1]
            return Cache(
                repo_id=name,
                dataset_name=name.rpartition("/")[2],
                config_name=configuration,
                version=version,
                hash=copy.name,
            ).as_dataset(split)
    raise RevisionError(
        f"The Hub did not give revision {revision} of {name}, and the cached copy is of another "
        f"({loaded.name})."
    )


def _commit(name: str, revision: str) -> str:
    from huggingface_hub import HfApi

    if _COMMIT.fullmatch(revision.lower()):
        return revision.lower()
    try:
        return str(HfApi().dataset_info(name, revision=revision, timeout=PROBE_SECONDS).sha)
    except Exception as error:  # the client library differs between versions of huggingface_hub
        raise RevisionError(
            f"Without the Hub, nothing shows that the cached copy of {name} is revision "
            f"{revision}. Give `revision` as a commit's hash."
        ) from error


def _download(source: HubSplit) -> list[Row]:
    try:
        split = load_split(
            source.repository, source.configuration, split=source.split, revision=source.revision
        )
    except Exception as error:  # its failures share no base class
        cause = error if isinstance(error, RevisionError) else f"({type(error).__name__})"
        raise InputError(
            f"Cannot load {source.repository} from Hugging Face. {cause} "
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
