"""How a condition rewrites the input, and the limits that a rewrite must keep."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from wordtrial.errors import unknown
from wordtrial.files import UserModel, validated
from wordtrial.language.swaps.table import BUILTIN_TABLES, Swap, builtin_swaps, read_swaps
from wordtrial.records import Depth, Register, content_hash

SEED = 42

CheckName = Literal[
    "cut_off",
    "commentary",
    "question",
    "length",
    "sentences",
    "names",
    "numbers",
    "terms",
    "changed",
    "nomenclature",
    "structure",
    "register",
]


class Checks(UserModel):
    """The limits of one arm. Lengths and tolerances are shares of the original's count."""

    min_length: float = Field(default=0.93, gt=0)
    max_length: float = Field(default=1.07, gt=0)
    length_slack: int = Field(default=4, ge=0)
    """Words that any text may gain or lose, since 7% of a short one is next to nothing."""
    sentence_tolerance: float = Field(default=0.1, ge=0)
    sentence_slack: int = Field(default=1, ge=0)
    min_words_changed: float = Field(default=0.02, ge=0, le=1)
    register_tolerance: float = Field(default=0.04, ge=0, le=1)
    """Under `register: same`, the share of words that may cross to the other stratum."""
    skip: tuple[CheckName, ...] = ()

    @model_validator(mode="after")
    def _bounds_are_ordered(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError(f"min_length {self.min_length} is above max_length {self.max_length}")
        return self


class Rewrite(UserModel):
    """A condition's `rewrite:` value: a brief for a translator, or a table of swaps.

    A plain string is taken as the brief.
    """

    brief: str = ""
    # Left out of a brief's dump, which stored translations are known by.
    table: str | tuple[Swap, ...] | None = Field(default=None, exclude_if=lambda table: not table)
    """A built-in table's name, or the rows of the user's own."""
    share: float = Field(default=1, gt=0, le=1, exclude_if=lambda share: share == 1)
    """Of the swaps that are possible in a text."""
    seed: int = Field(default=SEED, exclude_if=lambda seed: seed == SEED)
    target_register: Register | None = Field(default=None, alias="register")
    depth: Depth | None = None
    """`minimal` swaps words and keeps each sentence's structure; `full` may rephrase."""
    checks: Checks = Checks()

    model_config = UserModel.model_config | {"serialize_by_alias": True}

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"brief": given}
        if isinstance(given, dict) and (table := given.get("table")):
            register = BUILTIN_TABLES.get(table) if isinstance(table, str) else None
            return {"depth": "minimal", "register": register} | given
        return given

    @field_validator("brief")
    @classmethod
    def _trim(cls, brief: str) -> str:
        return brief.strip()

    @field_validator("table", mode="before")
    @classmethod
    def _read_table(cls, table: object) -> object:
        if isinstance(table, str) and table not in BUILTIN_TABLES:
            raise ValueError(f"{unknown('table', table, BUILTIN_TABLES)} Or name a .csv file.")
        if isinstance(table, dict):
            return tuple(
                validated(Swap, {"from": word, "to": other}, word) for word, other in table.items()
            )
        return table

    @field_validator("share", mode="before")
    @classmethod
    def _read_percent(cls, share: object) -> object:
        if isinstance(share, int) and share > 1:
            raise ValueError(f"write {share}% or {share / 100}")
        is_percent = isinstance(share, str) and re.fullmatch(r"[\d.]+ ?%", share)
        return float(str(share)[:-1]) / 100 if is_percent else share

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if self.brief and self.table:
            raise ValueError("give a `brief` for a translator or a `table` of swaps, not both")
        if not (self.brief or self.table):
            raise ValueError("say how the text should be rewritten, in a `brief` or a `table`")
        if self.brief and (self.share, self.seed) != (1, SEED):
            raise ValueError("`share` and `seed` need a `table` of swaps")
        return self

    @property
    def swaps(self) -> tuple[Swap, ...]:
        """The rows of its table. Empty for a brief."""
        return builtin_swaps(self.table) if isinstance(self.table, str) else self.table or ()

    @property
    def table_name(self) -> str | None:
        """Equal for rewrites from the same table."""
        if isinstance(self.table, tuple):
            return content_hash([swap.model_dump(mode="json") for swap in self.table])
        return self.table


def with_table_read(rewrite: object, folder: Path) -> object:
    """A `rewrite:` value with the rows of the file that it names in place of the name."""
    if not isinstance(rewrite, dict):
        return rewrite
    name = rewrite.get("table")
    if isinstance(name, str) and Path(name).suffix:
        return rewrite | {"table": read_swaps(folder / name, rewrite.get("register"))}
    return rewrite
