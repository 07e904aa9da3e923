"""The options that choose a task's items and shape its trials, and the generation settings."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from inspect_ai.model import GenerateConfig
from pydantic import BeforeValidator, Field, PrivateAttr, ValidationError

from wordtrial.conditions import Arm
from wordtrial.conditions.request import AnswerRequest
from wordtrial.datasets.item import DEFAULT_SEED
from wordtrial.errors import InputError, invalid, unknown
from wordtrial.files import UserModel, as_list
from wordtrial.records import Grade, Protocol

PAPER_TEMPERATURES = (0.0, 0.7, 0.7, 0.7)
PAPER_MAX_TOKENS = 2048

TRANSPORT_SETTINGS = frozenset(
    {
        "attempt_timeout",
        "batch",
        "cache",
        "cache_prompt",
        "max_connections",
        "max_retries",
        "stream_idle_timeout",
        "timeout",
    }
)
"""Settings that change how a call travels, never what the model replies."""

_NOT_FOR_A_CONDITION = {
    **dict.fromkeys([*TRANSPORT_SETTINGS, "adaptive_connections"], "it does not shape a reply"),
    "extra_headers": "they may hold a key, so give them to the model",
    "num_choices": "each trial is one reply: list more `temperatures`",
    "seed": "arms share their seeds, so give it to the model",
    "system_message": "give it as `system_prompt`, or as a .txt file",
}


def _as_mapping(value: object) -> object:
    """`-T` hands `a=b,c=d` over as a list, and `a=b` as a string."""
    if isinstance(value, str) and "=" in value:
        value = value.split(",")
    if isinstance(value, list) and all("=" in str(pair) for pair in value):
        return dict(str(pair).split("=", 1) for pair in value)
    if isinstance(value, dict):
        return {_as_typed(key): _as_typed(meaning) for key, meaning in value.items()}
    return value


def _as_typed(value: object) -> object:
    """YAML reads the words true and false as booleans."""
    return str(value).lower() if isinstance(value, bool) else value


def _level_or_auto(value: object) -> object:
    if isinstance(value, str) and value != "auto" and not value.strip().lstrip("-").isdigit():
        raise ValueError(f"must be a whole number or `auto`, not {value!r}")
    return value


Temperatures = Annotated[
    tuple[Annotated[float, Field(ge=0, le=2)], ...], BeforeValidator(as_list), Field(min_length=1)
]


class ItemOptions(UserModel):
    """Where a task's items come from."""

    items: str | None = None
    """`core`, `generated`, a file, or `hf:OWNER/NAME` for a Hugging Face data set."""
    count: int | None = Field(default=None, ge=1)
    """How many to generate, or else to draw from the source."""
    seed: int = DEFAULT_SEED
    difficulty: Annotated[int | Literal["auto"] | None, BeforeValidator(_level_or_auto)] = None
    """Of generated items. The generator knows which levels its task has."""
    split: str | None = None
    """A split of MuSR or of a data set, or a sheet of a workbook."""
    subset: str | None = None
    revision: str | None = None
    columns: Annotated[dict[str, str | list[str]], BeforeValidator(_as_mapping)] = Field(
        default_factory=dict
    )
    """Our name -> the file's header or column number."""
    where: Annotated[dict[str, str | list[str]], BeforeValidator(_as_mapping)] = Field(
        default_factory=dict
    )
    """By column, the value or values of the rows to keep."""
    answers: Annotated[str | dict[str, str] | None, BeforeValidator(_as_mapping)] = None
    """How to read the answer cells: a style, or each value's meaning."""
    kind: str | None = None
    """The kind of answer, for every row that does not name its own."""
    encoding: str | None = None
    shuffle: bool = False
    """Whether `seed` reorders each item's options."""
    grade: Grade | None = None
    """How a model judges the replies, in place of a key."""
    rubric: str | None = None
    """A file of criteria, or the column that holds each item's."""
    grader: str | None = None
    scorer: str | None = None
    """FILE.py:NAME, a function or an Inspect scorer that scores replies in place of the key."""
    checks: str | None = None
    """A file of checks for every item."""
    allow_code: bool = False
    """Whether Python that the items name may run."""
    own_system: bool = True
    """Whether the system text that an item holds, as a transcript does, is sent."""
    _prompts: Sequence[str] | None = PrivateAttr(default=())

    @property
    def prompts(self) -> Sequence[str] | None:
        """The texts that will take the items' variables, or None if they are not known."""
        return self._prompts

    def for_prompts(self, prompts: Sequence[str] | None) -> Self:
        """These options, for items that will be asked with `prompts`."""
        options = self.model_copy()
        options._prompts = prompts
        return options

    @property
    def names_a_source(self) -> bool:
        """Whether `items` is the user's own file or data set."""
        return self.items not in (None, "core", "generated")

    def check_seed_draws(self) -> None:
        """Refuse a seed that chooses nothing. It was probably meant for the model's sampling."""
        if self.seed != DEFAULT_SEED and self.count is None:
            raise InputError(
                "The option `seed` draws items, so it needs `count` or `shuffle`. For the model's "
                "seed, use Inspect's --seed, or `seed` among a model's `settings`."
            )


class TrialSettings(UserModel):
    """What all arms of a comparison share."""

    protocol: Protocol = "default"
    temperatures: Temperatures = PAPER_TEMPERATURES
    max_tokens: int = Field(default=PAPER_MAX_TOKENS, ge=1)
    shared_prompt: str | None = None
    """Text that replaces the shared part of the system prompt."""
    answer_request: AnswerRequest = None
    ask_for_reasoning: bool = True
    """Whether the default answer request does. Among whole prompts, that is theirs to say."""
    model_label: str | None = None
    order_seed: int = DEFAULT_SEED
    """The study's, which orders its items and so deals an arm's wordings over them."""
    first_wording: int = 0
    """The turn at which the dealing goes on from the study's earlier tasks."""


def checked_settings(
    settings: Mapping[str, Any], owner: str, refused: Mapping[str, str]
) -> dict[str, Any]:
    """The settings as JSON values. `refused` says why the `owner` cannot have certain ones."""
    for name in settings:
        if name in refused:
            raise InputError(f"{name} cannot be a {owner}'s setting; {refused[name]}")
        if name not in GenerateConfig.model_fields:
            raise unknown("setting", name, GenerateConfig.model_fields.keys() - refused.keys())
    try:
        return GenerateConfig(**settings).model_dump(mode="json", exclude_none=True)
    except ValidationError as error:
        raise invalid("settings", error) from error


def arm_settings(arm: Arm) -> dict[str, Any]:
    """What the arm sets in each of its calls."""
    try:
        return checked_settings(arm.settings, "condition", _NOT_FOR_A_CONDITION)
    except InputError as error:
        raise InputError(f"{arm.name}: {error.message}") from error
