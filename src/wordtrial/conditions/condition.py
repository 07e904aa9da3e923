"""One condition: a change to the request, read from a YAML file or a prompt file."""

import json
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordtrial.conditions.request import (
    WORDING,
    AnswerRequest,
    Example,
    Template,
    announcement,
    entries,
)
from wordtrial.conditions.rewrite import Rewrite, with_table_read
from wordtrial.errors import InputError
from wordtrial.files import (
    UserModel,
    as_list,
    check_format,
    read_data,
    read_text,
    read_yaml,
    validated,
)
from wordtrial.language import Ban, builtin_ban
from wordtrial.language.phrases import has_doubtful_placeholder
from wordtrial.messages import is_chat_prompt, prompt_templates, tool_definitions
from wordtrial.records import CONTROL, Protocol

FORMAT = 1
MAX_RETRIES = 10
CONTROL_ALIAS = "baseline"
PROMPT_SUFFIXES = (".txt", ".md", ".j2", ".jinja", ".jinja2", ".njk", ".json")
_PROMPT_FILE = re.compile(
    rf"\S+\.(?:ya?ml|{'|'.join(s[1:] for s in PROMPT_SUFFIXES)})", re.IGNORECASE
)
MOST_WORDINGS = 64
BANNED_WORDS = "{words}"  # in a wording, where the list of what is banned goes
BUILTIN_FOLDER = Path(__file__).with_name("builtin")


class Wording(UserModel):
    """One way to word a condition. It takes the place of the condition's key of the same name."""

    instruction: str | None = None
    system_prompt: str | None = None
    template: Template | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_plain_text(cls, given: Any) -> Any:
        return {"instruction": given} if isinstance(given, str) else given

    @property
    def texts(self) -> dict[str, str]:
        """By key, the texts that it gives."""
        return {key: text.strip() for key, text in self.model_dump(exclude_none=True).items()}


class Condition(UserModel):
    """The content of a condition file. Built-in conditions are files of the same kind."""

    format: int = FORMAT
    name: str
    description: str = ""
    system_prompt: str | None = None
    """A whole system prompt, in place of the shared text. Empty: no system prompt at all.

    It may hold variables, or be a list of chat messages. See `assembly.requests`.
    """
    model: str | None = Field(default=None, min_length=1)
    """The model that answers this arm, in place of the study's: a name, or a listed label."""
    instruction: str = ""
    wordings: tuple[Wording, ...] = Field(default=(), max_length=MOST_WORDINGS)
    """Several texts of one rule, which are dealt over the items."""
    paraphrases: int = Field(default=0, ge=0, le=MOST_WORDINGS)
    """How many wordings the study's translator is to write."""
    ban: Ban | None = None
    announce: bool = True
    """Whether the prompt lists the ban. If not, the ban only measures, or is enforced."""
    enforce: bool = False
    """Whether the model is kept from writing what is banned, where its provider can do that."""
    retries: int = Field(default=0, ge=0, le=MAX_RETRIES)
    placebo: bool = False
    rewrite: Rewrite | None = None
    template: Template | None = None
    examples: Annotated[tuple[Example, ...], BeforeValidator(as_list)] = ()
    tools: Annotated[tuple[dict[str, Any], ...], BeforeValidator(tool_definitions)] = ()
    """Offered to the model. A reply's calls are checked, and never executed."""
    answer_request: AnswerRequest = None
    settings: dict[str, Any] = Field(default_factory=dict)
    tags: dict[str, str] = Field(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not name or _as_name(name) != name:
            raise ValueError(f"{name!r} may hold only letters, digits, '_', '-' and '.'")
        return name

    @field_validator("ban", mode="before")
    @classmethod
    def _expand_ban(cls, ban: object) -> object:
        if isinstance(ban, str):
            return builtin_ban(ban)
        return {"words": ban} if isinstance(ban, list) else ban

    @field_validator("ban")
    @classmethod
    def _check_placeholders(cls, ban: Ban | None) -> Ban | None:
        for entry in (*ban.words, *ban.phrases) if ban else ():
            if has_doubtful_placeholder(entry):
                raise ValueError(
                    f"in {entry!r}, X may stand for any words or for itself. Write ... for a gap, "
                    "or x for the letter, which finds X too"
                )
        return ban

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        added = (self.instruction.strip(), self.ban, self.template, self.examples, self.settings)
        replaced = (self.model, self.system_prompt, self.rewrite, self.answer_request)
        has_effect = any((*added, self.tools, self.wordings)) or replaced != (None,) * len(replaced)
        if has_effect and self.name.lower() in (CONTROL, CONTROL_ALIAS):
            raise ValueError(f"{self.name!r} is a built-in's name. Give another `name`.")
        if not has_effect and self.name != CONTROL:
            raise ValueError(
                "it would equal the control: give an instruction, a ban, a rewrite, a template, "
                "examples, tools or settings"
            )
        for key, value in self.settings.items():
            if value is None:
                raise ValueError(f"the setting {key} has no value")
        if self.retries and not self.ban:
            raise ValueError("retries need a ban to check replies against")
        if self.enforce and not self.ban:
            raise ValueError("`enforce` needs a ban")
        if not self.announce and not (self.ban or self.instruction.strip()):
            raise ValueError("`announce: false` needs a ban")
        return self

    @model_validator(mode="after")
    def _check_wordings(self) -> Self:
        texts = [one.texts for one in self.wordings]
        for place, own in enumerate(texts, 1):
            if not any(own.values()):
                raise ValueError(f"wording {place} is empty")
            if own in texts[: place - 1]:
                raise ValueError(f"wordings {texts.index(own) + 1} and {place} are the same")
            for key in (key for key in own if getattr(self, key)):
                raise ValueError(f"`wordings` replace `{key}`. List that text among them instead")
        if self.paraphrases and self.wordings:
            raise ValueError("give `wordings` or `paraphrases`, not both")
        if self.paraphrases and not self.paraphrased:
            raise ValueError("`paraphrases` needs an instruction, a ban, a prompt or a template")
        return self

    @property
    def paraphrased(self) -> tuple[str, str] | None:
        """The key that `paraphrases` rewords, and its text. A ban's is its whole announcement."""
        texts = {
            "instruction": self.prompt(),
            "system_prompt": self.system_prompt,
            "template": self.template,
        }
        return next(((key, text) for key, text in texts.items() if text), None)

    def worded(self, number: int) -> Self:
        """The condition in one of its wordings, counted from 0. Without any, it stays as it is."""
        if not self.wordings:
            return self
        texts = self.wordings[number].texts
        if self.ban and "instruction" in texts:
            texts["instruction"] = texts["instruction"].replace(BANNED_WORDS, entries(self.ban))
        return self.model_copy(update={"wordings": (), **texts})

    @property
    def content(self) -> str:
        """What it does, as JSON, without its name, description and tags."""
        return self.model_dump_json(exclude={"name", "description", "tags"}, exclude_defaults=True)

    @property
    def is_only_a_model(self) -> bool:
        """Whether it changes the model, and nothing in the request."""
        return list(json.loads(self.content)) == ["model"]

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
    if path.suffix.lower() in PROMPT_SUFFIXES or is_chat_prompt(read_text(path)):
        return read_prompt_file(path)
    given = read_yaml(path, passed_on=["settings"], is_ours=path.parent == BUILTIN_FOLDER)
    content = {key: value for key, value in given.items() if value is not None}
    check_format(content.get("format", FORMAT), FORMAT, path)
    content = _with_prompt_read(content, path.parent)
    if isinstance(content.get("wordings"), list):
        content["wordings"] = [_with_prompt_read(one, path.parent) for one in content["wordings"]]
    if isinstance(content.get("tools"), str):
        content["tools"] = read_data(path.parent / content["tools"].removeprefix("file://"))
    if "rewrite" in content:
        content["rewrite"] = with_table_read(content["rewrite"], path.parent)
    return validated(Condition, {"name": _as_name(path.stem)} | content, path)


def _with_prompt_read(content: Any, folder: Path) -> Any:
    """A condition or a wording, with the text of a prompt that it gives as a file or as a chat."""
    if isinstance(content, str) and _PROMPT_FILE.fullmatch(content):
        content = {"system_prompt": content}
    prompt = content.get("system_prompt") if isinstance(content, dict) else None
    if isinstance(prompt, str) and _PROMPT_FILE.fullmatch(prompt):
        return content | {"system_prompt": read_prompt_file(folder / prompt).system_prompt}
    if isinstance(prompt, list):
        return content | {"system_prompt": json.dumps(prompt, ensure_ascii=False)}
    return content


def read_prompt_file(path: Path) -> Condition:
    """A whole prompt. An empty file is more often a failed export than a wish."""
    text = read_text(path).strip()
    if not text:
        raise InputError(
            f"{path} is empty. For an arm with no system prompt, write a .yaml condition with "
            '`system_prompt: ""`.'
        )
    try:
        prompt_templates(text)
    except InputError as error:
        raise InputError(f"{path}: {error.message}") from error
    name = _as_name(path.stem)
    if name.lower() in (*builtin_names(), CONTROL_ALIAS):  # such a file cannot rename itself
        name += _as_name(f"_{path.suffix[1:] or 'file'}")
    return Condition(name=name, system_prompt=text)


def model_condition(model: str) -> Condition:
    """The condition that only sends an arm to another model, named after that model."""
    return validated(Condition, {"name": _as_name(model.rpartition("/")[2]), "model": model}, model)


def _as_name(text: str) -> str:
    """`text` with `_` for what a condition's name cannot hold."""
    marks = "".join(c for c in text if unicodedata.category(c)[0] == "M")  # Devanagari's vowels
    return re.sub(rf"^[.-]+|[^\w{marks}.-]+", "_", text)


def builtin_names() -> list[str]:
    """The names of the built-in conditions."""
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.yaml"))


@cache
def builtin_condition(name: str) -> Condition:
    """The built-in condition of this name."""
    return read_condition(BUILTIN_FOLDER / f"{name}.yaml")
