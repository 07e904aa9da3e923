"""A table of words and their replacements."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from wordtrial.errors import InputError
from wordtrial.files import UserModel, validated
from wordtrial.language.swaps.passage import PLACE
from wordtrial.tables import read_table

BUILTIN_TABLES = {"anglish": "germanic", "classical": "latinate"}  # with the register they lead to
_BY_REGISTER = {"germanic": ("latinate", "germanic"), "latinate": ("germanic", "latinate")}
_OPTIONAL_COLUMNS = ("class", "only", "never")

WordClass = Literal["noun", "verb", "adjective", "other"]


class Swap(UserModel):
    """One row of a table."""

    word: str = Field(alias="from")
    replacements: tuple[str, ...] = Field(alias="to", min_length=1)
    word_class: WordClass | None = Field(default=None, alias="class")
    """None: each class that both words have. `other` is never inflected."""
    only: tuple[str, ...] = ()
    """Contexts, one of which has to hold."""
    never: tuple[str, ...] = ()

    model_config = UserModel.model_config | {"serialize_by_alias": True}

    @field_validator("replacements", "only", "never", mode="before")
    @classmethod
    def _split_cell(cls, cell: object, field: ValidationInfo) -> object:
        mark = "/" if field.field_name == "replacements" else "|"
        return cell.split(mark) if isinstance(cell, str) else cell

    @field_validator("word_class", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @field_validator("word")
    @classmethod
    def _check_word(cls, word: str) -> str:
        if not word.strip().isalpha():
            raise ValueError(f"{word!r} is not a single word")
        return word.strip().lower()

    @field_validator("replacements")
    @classmethod
    def _check_replacements(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("-".join(map(cls._check_word, word.split("-"))) for word in words)

    @field_validator("only", "never")
    @classmethod
    def _check_contexts(cls, contexts: tuple[str, ...]) -> tuple[str, ...]:
        for context in contexts:
            if context.split().count(PLACE) != 1:
                raise ValueError(f"{context!r} needs one {PLACE} to stand for the word")
        return contexts


def read_swaps(path: Path, register: str | None = None) -> tuple[Swap, ...]:
    """The rows of a table with the columns `from` and `to`.

    With a `register` to move towards, the columns may be `germanic` and `latinate` instead.
    """
    table = read_table(path, ("from", "to", *_BY_REGISTER, *_OPTIONAL_COLUMNS))
    pair = ("from", "to") if "from" in table.columns else _BY_REGISTER.get(register or "")
    if pair is None or not set(pair) <= set(table.columns):
        raise InputError(
            f"{path} needs the columns `from` and `to`. With `register: germanic` or "
            "`register: latinate` in the condition, they may be `germanic` and `latinate`."
        )
    if not table.rows:
        raise InputError(f"{path} lists no words.")
    names = dict(zip((*pair, *_OPTIONAL_COLUMNS), ("from", "to", *_OPTIONAL_COLUMNS), strict=True))
    return tuple(
        validated(
            Swap,
            {names[column]: cell for column, cell in row.cells.items() if column in names},
            f"{path}, row {row.number}",
        )
        for row in table.rows
    )


@cache
def builtin_swaps(name: str) -> tuple[Swap, ...]:
    """The rows of one of `BUILTIN_TABLES`."""
    return read_swaps(Path(__file__).with_name(f"{name}.csv"))
