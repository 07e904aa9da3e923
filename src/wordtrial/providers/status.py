"""What is known of a model from its calls so far."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from anyio.lowlevel import RunVar
from inspect_ai.model import Model, ModelAPI

from wordtrial.providers.redaction import Redactor


@dataclass
class ModelStatus:
    name: str  # provider/name
    label: str
    redactor: Redactor = field(default_factory=Redactor)
    has_answered: bool = False
    set_aside: str | None = None  # why no further call can succeed
    last_failure: str | None = None

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]


opened: WeakKeyDictionary[ModelAPI, ModelStatus] = WeakKeyDictionary()
"""The models that wordtrial opened."""

# Inspect reuses other models from one evaluation to the next, by when credit may have been bought.
_others: RunVar[dict[tuple[str, str | None], ModelStatus]] = RunVar("wordtrial_statuses")


def status_of(model: Model) -> ModelStatus:
    if model.api in opened:
        return opened[model.api]
    others = _others.get({})
    _others.set(others)
    name = model.api.qualified_model_name or model.name
    key = (name, model.api.base_url)
    if key not in others:
        redactor = Redactor(model.model_args, {"api_key": model.api.api_key})
        others[key] = ModelStatus(name, name, redactor)
    return others[key]
