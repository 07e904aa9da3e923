"""The options that choose a task's items and shape its trials."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from wordtrial.files import UserModel
from wordtrial.records import Protocol

PAPER_TEMPERATURES = (0.0, 0.7, 0.7, 0.7)
PAPER_MAX_TOKENS = 2048


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _as_mapping(value: object) -> object:
    """`-T` hands `a=b,c=d` over as a list, and `a=b` as a string."""
    if isinstance(value, str) and "=" in value:
        value = value.split(",")
    if isinstance(value, list) and all("=" in str(pair) for pair in value):
        return dict(str(pair).split("=", 1) for pair in value)
    return value


Temperatures = Annotated[
    tuple[Annotated[float, Field(ge=0, le=2)], ...], BeforeValidator(_as_list), Field(min_length=1)
]


class ItemOptions(UserModel):
    """Where a task's items come from."""

    items: str | None = None
    """`core`, `generated`, a file, or `hf:OWNER/NAME` for a Hugging Face data set."""
    count: int | None = Field(default=None, ge=1)
    """How many to generate, or else to draw from the source."""
    seed: int = 42
    difficulty: int | None = Field(default=None, ge=1, le=3)
    split: str | None = None
    """A split of MuSR or of a data set, or a sheet of a workbook."""
    subset: str | None = None
    revision: str | None = None
    columns: Annotated[dict[str, str | list[str]], BeforeValidator(_as_mapping)] = Field(
        default_factory=dict
    )
    """Our name -> the file's header or column number."""
    answers: Annotated[str | dict[str, str] | None, BeforeValidator(_as_mapping)] = None
    """How to read the answer cells: a style, or each value's meaning."""


class TrialSettings(UserModel):
    """What all arms of a comparison share."""

    protocol: Protocol = "default"
    temperatures: Temperatures = PAPER_TEMPERATURES
    max_tokens: int = Field(default=PAPER_MAX_TOKENS, ge=1)
    shared_prompt: str | None = None
    """Text that replaces the shared part of the system prompt."""
    model_label: str | None = None
