"""What a condition asks of a translator, and the limits its work must keep."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from wordtrial.files import UserModel
from wordtrial.records import Depth, Register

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
    """A condition's `rewrite:` value. A plain string is taken as the brief."""

    brief: str
    target_register: Register | None = Field(default=None, alias="register")
    depth: Depth | None = None
    """`minimal` swaps words and keeps each sentence's structure; `full` may rephrase."""
    checks: Checks = Checks()

    model_config = UserModel.model_config | {"serialize_by_alias": True}

    @model_validator(mode="before")
    @classmethod
    def _accept_plain_brief(cls, given: Any) -> Any:
        return {"brief": given} if isinstance(given, str) else given

    @field_validator("brief")
    @classmethod
    def _brief_says_something(cls, brief: str) -> str:
        if not brief.strip():
            raise ValueError("say how the text should be rewritten")
        return brief.strip()
