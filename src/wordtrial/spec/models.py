"""A model as a study names it."""

import os
from pathlib import Path
from typing import Any, Self

from inspect_ai.model import GenerateConfig
from pydantic import Field, PrivateAttr, field_validator, model_validator

from wordtrial.assembly.options import TRANSPORT_SETTINGS, checked_settings
from wordtrial.files import UserModel
from wordtrial.providers import is_credential
from wordtrial.providers.outcome import APPLICATION
from wordtrial.providers.redaction import without_secrets
from wordtrial.records import LOCAL_PROVIDERS, content_hash

_REFUSED_SETTINGS = {
    "adaptive_connections": "a study shares a fixed limit among its arms: set max_connections",
    "num_choices": "each trial is one reply: list more `temperatures`",
    "system_message": "give it as the study's `system_prompt`, so that it is recorded",
}
_SERVER_PROVIDERS = ("vllm", "sglang")


def without_credentials(values: dict[str, Any]) -> dict[str, Any]:
    """The values without any key or password, at any depth."""
    return {
        name: without_credentials(value) if isinstance(value, dict) else value
        for name, value in values.items()
        if not is_credential(str(name))
    }


class ModelEntry(UserModel):
    """One entry of a study's `models`. A plain string is taken as the model's name."""

    model: str
    given_label: str | None = Field(default=None, alias="label", min_length=1)
    tier: str | None = None
    family: str | None = None
    args: dict[str, Any] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    base_url: str | None = None
    _folder: Path | None = PrivateAttr(default=None)  # where an application's file starts from

    @model_validator(mode="before")
    @classmethod
    def _accept_plain_name(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str) -> str:
        provider, _, name = model.partition("/")
        if not (provider and name):
            raise ValueError(f"write {model!r} as provider/name, such as openai/gpt-5.6-terra")
        return model

    @model_validator(mode="after")
    def _settings_are_inspects(self) -> Self:
        checked_settings(self.settings, "model", _REFUSED_SETTINGS)
        return self

    @property
    def label(self) -> str:
        """Its name in tables and folders."""
        return self.given_label or self.model

    @property
    def provider(self) -> str:
        """The part of its name before the first slash."""
        return self.model.partition("/")[0]

    @property
    def is_local(self) -> bool:
        """Whether opening the model loads its weights on this machine."""
        if self.provider in _SERVER_PROVIDERS:  # Inspect starts one unless it is told of one
            url = self.base_url or os.environ.get(f"{self.provider.upper()}_BASE_URL")
            return not (url or self.args.get("port"))
        return self.provider in LOCAL_PROVIDERS and self.base_url is None

    @property
    def is_application(self) -> bool:
        """Whether it is the user's function, which can change without any hash showing it."""
        return self.provider == APPLICATION

    def located(self, folder: Path) -> Self:
        """This entry, with an application's file looked for in `folder` unless it has one."""
        if self._folder or not self.is_application:
            return self
        entry = self.model_copy()
        entry._folder = folder
        return entry

    @property
    def opening_args(self) -> dict[str, Any]:
        """The arguments for its provider."""
        return {"folder": str(self._folder), **self.args} if self._folder else self.args

    @property
    def reply_settings(self) -> dict[str, Any]:
        """The settings that shape replies, fit to be logged. The guard puts their keys back."""
        settings = self._reply_settings()
        if "extra_body" in settings:
            settings["extra_body"] = without_secrets(settings["extra_body"])
        return settings

    def _reply_settings(self) -> dict[str, Any]:
        checked = GenerateConfig(**self.settings).model_dump(mode="json", exclude_none=True)
        return {name: value for name, value in checked.items() if name not in TRANSPORT_SETTINGS}

    @property
    def hash(self) -> str:
        """Changes with anything that shapes replies; not with connections, keys or the URL."""
        shaping = (self.args, self._reply_settings())
        return content_hash(self.model, *map(without_credentials, shaping))
