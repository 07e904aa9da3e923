"""A file for each batch that a provider holds, so that even a killed run leaves word of it."""

from pydantic import BaseModel
from upath import UPath

from wordtrial.records import FORMAT, content_hash


class OpenBatch(BaseModel):
    format: int = FORMAT
    id: str
    model: str
    label: str
    requests: int


def note(folder: UPath, batch: OpenBatch) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _path(folder, batch.id).write_text(batch.model_dump_json(), encoding="utf-8")


def forget(folder: UPath, batch_id: str) -> None:
    _path(folder, batch_id).unlink(missing_ok=True)


def open_batches(folder: UPath) -> list[OpenBatch]:
    files = sorted(folder.glob("*.json")) if folder.exists() else []
    return [OpenBatch.model_validate_json(text) for file in files if (text := file.read_bytes())]


def _path(folder: UPath, batch_id: str) -> UPath:
    return folder / f"{content_hash(batch_id)}.json"
