"""One condition: an instruction, a ban or a rewrite, read from a YAML file."""

import re
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from wordtrial.conditions.rewrite import Rewrite
from wordtrial.conditions.wording import WORDING, announcement
from wordtrial.files import UserModel, check_format, read_yaml, validated
from wordtrial.language import Ban, builtin_ban
from wordtrial.records import CONTROL, Protocol

FORMAT = 1
MAX_RETRIES = 10
CONTROL_ALIAS = "baseline"
BUILTIN_FOLDER = Path(__file__).with_name("builtin")


class Condition(UserModel):
    """The content of a condition file. Built-in conditions are files of the same kind."""

    format: int = FORMAT
    name: str
    description: str = ""
    instruction: str = ""
    ban: Ban | None = None
    announce: bool = True
    """Whether the prompt lists the ban. If not, the instruction alone has to convey it."""
    retries: int = Field(default=0, ge=0, le=MAX_RETRIES)
    placebo: bool = False
    rewrite: Rewrite | None = None
    tags: dict[str, str] = Field(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{name!r} may hold only letters, digits, '_', '-' and '.'")
        return name

    @field_validator("ban", mode="before")
    @classmethod
    def _expand_ban(cls, ban: object) -> object:
        if isinstance(ban, str):
            return builtin_ban(ban)
        return {"words": ban} if isinstance(ban, list) else ban

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        has_effect = bool(self.instruction.strip() or self.ban or self.rewrite)
        if has_effect and self.name.lower() in (CONTROL, CONTROL_ALIAS):
            raise ValueError(f"{self.name!r} is a built-in's name. Give another `name`.")
        if not has_effect and self.name != CONTROL:
            raise ValueError("it would equal the control: give an instruction, a ban or a rewrite")
        if self.retries and not self.ban:
            raise ValueError("retries need a ban to check replies against")
        if not self.announce and not self.instruction.strip():
            raise ValueError("with `announce: false`, an instruction has to convey the ban")
        return self

    def prompt(self, protocol: Protocol = "default") -> str:
        """What this condition adds to the system prompt."""
        listed = self.ban if self.announce else None
        lines = [
            announcement(listed) if listed else "",
            self.instruction.strip(),
            WORDING["retry_notice"] if self.retries and protocol == "paper" else "",
            WORDING["do_not_mention"] if listed else "",
        ]
        return "\n".join(line for line in lines if line)


def read_condition(path: Path) -> Condition:
    """The condition in a file, named after the file unless it gives a name."""
    content = {key: value for key, value in read_yaml(path).items() if value is not None}
    check_format(content.get("format", FORMAT), FORMAT, path)
    default_name = re.sub(r"[^\w.-]+", "_", path.stem)
    return validated(Condition, {"name": default_name} | content, path)


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.yaml"))


@cache
def builtin_condition(name: str) -> Condition:
    return read_condition(BUILTIN_FOLDER / f"{name}.yaml")
