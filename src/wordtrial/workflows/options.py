"""A workflow's options, sorted by name into item options, study keys and the ways of running."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from wordtrial.assembly import ItemOptions
from wordtrial.errors import InputError, unknown
from wordtrial.files import UserModel, home_expanded, validated
from wordtrial.records import content_hash
from wordtrial.running.driver import RunOptions
from wordtrial.spec.file import StudyFile
from wordtrial.store.folder import Location
from wordtrial.store.spend import Cap
from wordtrial.tables import with_index_as_columns

GIVEN_ITEMS = "given-items"  # the folder for those given in Python
_STUDY_KEYS = {
    "model": "models",
    "translator": "translators",
    "margin": "margin_pp",
    "temperature": "temperatures",
    "factor": "factors",
}
FILE_OPTIONS = ("items", "rubric", "checks", "scorer", "prices", "system_prompt")


class _Running(UserModel):
    """A field that `RunOptions` also has goes there, and the others go to Inspect."""

    cap_tokens: int | None = Field(default=None, ge=1)
    cap_cost: float | None = Field(default=None, gt=0)
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    allow_cut_off: bool = False
    max_connections: int | None = Field(default=None, ge=1)
    max_retries: int | None = Field(default=None, ge=0)
    attempt_timeout: int | None = Field(default=None, ge=1)
    batch: bool | None = None
    cache: bool | None = None


@dataclass(frozen=True)
class SortedOptions:
    """The options that were given. Paths among them are absolute."""

    task: dict[str, Any]  # item options
    keys: dict[str, Any]  # study keys
    running: RunOptions


def sorted_options(
    given: Mapping[str, Any], folder: Location | None, item_names: Sequence[str] | None = None
) -> SortedOptions:
    """Sort options by name, so that a new field of `ItemOptions` or `StudyFile` is an option too.

    `item_names` limits the item options. An option that is None counts as not given.
    """
    item_names = list(ItemOptions.model_fields) if item_names is None else item_names
    task, keys, running = {}, {}, {}
    for name, value in given.items():
        if value is None:
            continue
        value = fspath(value) if isinstance(value, PathLike) else value
        key = _STUDY_KEYS.get(name, name)
        if name in _Running.model_fields:
            running[name] = value
        elif name in item_names:
            task[name] = value
        elif key in StudyFile.model_fields:
            keys[key] = _listed(value) if name in ("model", "translator", "temperature") else value
        else:
            valid = {*_Running.model_fields, *item_names, *_STUDY_KEYS, *StudyFile.model_fields}
            raise unknown("option", name, valid)
    return SortedOptions(_with_paths(task), _with_paths(keys), _run_options(running, folder))


def _with_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each file's path absolute. A name that is no file, such as `core`, stays."""

    def absolute(text: str) -> str:
        file = text if ".py:" not in text else text.rpartition(":")[0]
        path = Path.cwd() / home_expanded(file)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a very long text)
            return text
        return f"{path.parent.resolve() / path.name}{text[len(file) :]}"

    return {
        name: absolute(value) if name in FILE_OPTIONS and isinstance(value, str) else value
        for name, value in options.items()
    }


def items_source(items: object, folder: Path) -> str:
    """The name of the items. Rows that were given in Python are saved in `folder` first."""
    if isinstance(items, str | PathLike):
        return fspath(items)
    text = _as_json_lines(items)
    file = Location.of(folder) / GIVEN_ITEMS / f"{content_hash(text)}.jsonl"
    file.write(text.encode())
    return file.url


def _as_json_lines(table: object) -> str:
    """A DataFrame or a list of dicts as the text of a file, so that it is read as any file is."""
    if isinstance(table, pd.DataFrame):
        table = with_index_as_columns(table, "The DataFrame").convert_dtypes().to_dict("records")
    if not isinstance(table, list | tuple) or not all(isinstance(row, Mapping) for row in table):
        raise InputError("Give the items as a file's path, a list of dicts or a DataFrame.")
    if not table:
        raise InputError("There are no items.")
    try:
        return "".join(f"{json.dumps(dict(row), default=_plain)}\n" for row in table)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The items must hold only text, numbers, lists and dicts: {error}."
        ) from error


def _plain(value: Any) -> object:
    if value is pd.NA or value is pd.NaT:
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat().removesuffix("T00:00:00")
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"one value is a {type(value).__name__}")


def _listed(value: object) -> list[object]:
    """One value or several as a list. Names may also be separated by commas."""
    listed: list[object] = []
    for one in value if isinstance(value, list | tuple) else [value]:
        listed += [name.strip() for name in one.split(",")] if isinstance(one, str) else [one]
    return listed


def _run_options(given: Mapping[str, Any], folder: Location | None) -> RunOptions:
    checked = validated(_Running, given, "Option").model_dump(exclude_none=True)
    cap = Cap(checked.pop("cap_tokens", None), checked.pop("cap_cost", None))
    own = {f.name: checked.pop(f.name) for f in fields(RunOptions) if f.name in checked}
    return RunOptions(log_dir=folder.url if folder else None, cap=cap, transport=checked, **own)
