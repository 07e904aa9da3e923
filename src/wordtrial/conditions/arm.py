"""An arm of a trial: one condition, or several stacked with `+`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from wordtrial.conditions.condition import (
    CONTROL_ALIAS,
    MAX_RETRIES,
    PROMPT_SUFFIXES,
    Condition,
    builtin_condition,
    builtin_names,
    read_condition,
)
from wordtrial.conditions.placebo import placebo_for
from wordtrial.conditions.request import WORDING, Example, has_place, nested
from wordtrial.errors import InputError, unknown
from wordtrial.files import home_expanded
from wordtrial.language import Ban
from wordtrial.records import CONTROL, Protocol
from wordtrial.templates import texts_within

PLACEBO_PREFIX = "placebo:"


def stack(parts: Iterable[str]) -> str:
    """Names of conditions, or their files, as the one text that stands for their arm."""
    return "+".join(parts) or CONTROL


def parts_of(stacked: str) -> list[str]:
    """The names that `stack` joined. One such as "c++" is no stack."""
    parts = [part.strip() for part in stacked.split("+")]
    return parts if all(parts) else [stacked.strip()]


@dataclass(frozen=True)
class Arm:
    """Conditions applied together, in order of name. The control has none.

    Where it has several wordings, its prompt, instructions and template are those of the first.
    """

    parts: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "parts", distinct_conditions(self.parts))
        if len({len(p.wordings) or p.paraphrases for p in self.parts} - {0}) > 1:
            raise InputError(
                f"{self.name!r} stacks different numbers of wordings. Make them equal."
            )
        _ = self.wordings  # each is an arm, which checks itself
        for key in ("model", "rewrite", "system_prompt", "answer_request"):
            if sum(getattr(part, key) is not None for part in self.parts) > 1:
                what = key.replace("_", " ")
                raise InputError(f"{self.name!r} stacks two {what}s, but an arm can have only one.")
        for outer in [part for part in self.parts if part.template][1:]:
            if not has_place(str(outer.template)):
                raise InputError(f"{outer.name} wraps another template, so it needs {{input}}.")
        names = [tool["name"] for tool in self.tools]
        if len(set(names)) < len(names):
            raise InputError(f"{self.name!r} stacks two definitions of one tool.")
        for part in self.parts:
            for key, value in part.settings.items():
                if self.settings[key] != value:
                    raise InputError(f"{self.name!r} stacks two values of the setting {key}.")

    @property
    def name(self) -> str:
        """The names of its parts, joined with `+`."""
        return stack(part.name for part in self.parts)

    @cached_property
    def wordings(self) -> tuple["Arm", ...]:
        """The arm in each of its wordings. Empty if it has only its one text."""
        count = max((len(part.wordings) for part in self.parts), default=0)
        return tuple(Arm(tuple(part.worded(n) for part in self.parts)) for n in range(count))

    @property
    def each_wording(self) -> tuple["Arm", ...]:
        """Its wordings, or else the arm itself."""
        return self.wordings or (self,)

    @property
    def model(self) -> str | None:
        """The arm's own model, if it does not take the study's."""
        return next((part.model for part in self.parts if part.model), None)

    @property
    def bans(self) -> tuple[Ban, ...]:
        """The bans of its parts."""
        return tuple(part.ban for part in self.parts if part.ban)

    @property
    def enforced(self) -> tuple[Ban, ...]:
        """The bans that the model is kept from breaking."""
        return tuple(part.ban for part in self.parts if part.ban and part.enforce)

    @property
    def tools(self) -> tuple[dict[str, Any], ...]:
        """The definitions of the tools that it offers."""
        return tuple(tool for part in self.parts for tool in part.tools)

    @property
    def retries(self) -> int:
        """How often at most a reply that breaks a ban is asked for again."""
        return max((part.retries for part in self.parts), default=0)

    @property
    def rewriting(self) -> Condition | None:
        """The part that rewrites the input."""
        return next((part for part in self.parts if part.rewrite), None)

    @property
    def placebo(self) -> bool:
        """Whether each of its bans is a placebo, or each of its parts if it has no ban."""
        imitating = [part for part in self.parts if part.ban] or self.parts
        return bool(imitating) and all(part.placebo for part in imitating)

    @property
    def whole_prompt(self) -> str | None:
        """The arm's own system prompt, which takes the place of the shared text."""
        parts = self.each_wording[0].parts
        return next((p.system_prompt for p in parts if p.system_prompt is not None), None)

    @property
    def answer_request(self) -> str | None:
        """Its own line to end each question, if it has one."""
        return next((p.answer_request for p in self.parts if p.answer_request is not None), None)

    @property
    def template(self) -> str | None:
        """The parts' templates as one, with the first innermost."""
        templates = [
            part.template for part in reversed(self.each_wording[0].parts) if part.template
        ]
        return reduce(nested, templates) if templates else None

    @property
    def examples(self) -> tuple[Example, ...]:
        """The few-shot exchanges of its parts."""
        return tuple(example for part in self.parts for example in part.examples)

    @property
    def settings(self) -> dict[str, Any]:
        """The generation settings of its parts."""
        return {key: value for part in self.parts for key, value in part.settings.items()}

    def with_retries(self, retries: int) -> "Arm":
        """This arm with another cap on retries for each of its bans."""
        if not 0 <= retries <= MAX_RETRIES:
            raise InputError(f"retries must lie between 0 and {MAX_RETRIES}, not {retries}.")
        if retries and not self.bans:
            raise InputError(f"Retries need a ban, and {self.name!r} has none.")
        update = {"retries": retries}
        return Arm(tuple(p.model_copy(update=update) if p.ban else p for p in self.parts))

    def instructions(self, protocol: Protocol = "default") -> str:
        """What this arm adds to the shared text."""
        parts = self.each_wording[0].parts
        return "\n\n".join(text for part in parts if (text := part.prompt(protocol)))

    def texts(self, shared: str | None = None) -> list[str]:
        """Each of its texts that may hold variables."""
        if self.wordings:
            return [text for one in self.wordings for text in one.texts(shared)]
        prompt = shared if self.whole_prompt is None else self.whole_prompt
        template = nested(self.template or "", "")  # its {input} is the question, and no column
        texts = [prompt, self.instructions(), template, self.answer_request]
        return list(filter(None, [*texts, *texts_within(self.tools)]))

    def all_text(self, shared: str | None = None) -> str:
        """All the text that this arm sends beside an item."""
        examples = (str(text) for one in self.examples for text in one.model_dump().values())
        texts = [self.system_prompt(shared=shared), self.template, self.answer_request, *examples]
        return "\n".join(filter(None, texts))

    def system_prompt(self, protocol: Protocol = "default", shared: str | None = None) -> str:
        """The whole system prompt. `shared` replaces the text that all arms have in common."""
        added = self.instructions(protocol)
        if self.whole_prompt is not None:
            paragraphs = [self.whole_prompt.strip(), added]
        elif shared is not None:
            paragraphs = [shared.strip(), added]
        elif protocol == "paper":
            paragraphs = [WORDING["opening"], added or WORDING["control"]]
        else:
            paragraphs = [WORDING["opening"], WORDING["control"], added]
        return "\n\n".join(text for text in paragraphs if text)


def distinct_conditions(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Each condition but the control once, in order of name. No name may stand for two."""
    by_name: dict[str, Condition] = {}
    for condition in conditions:
        if by_name.setdefault(condition.name, condition) != condition:
            raise InputError(
                f"There are two different conditions named {condition.name!r}. "
                "Give one another `name`, or rename its file."
            )
    return tuple(by_name[name] for name in sorted(by_name) if name != CONTROL)


def load_arm(spec: str, base: Path | None = None, baseline: str | None = None) -> Arm:
    """The arm that `spec` names.

    Args:
        spec: Built-in names, YAML or prompt files, or `placebo:` before one, joined with `+`.
        base: The folder that relative paths start from; by default the current one.
        baseline: The baseline's prompt. The placebo of a whole prompt stands in for what that adds.
    """
    base = base or Path.cwd()
    # Path.is_file raises on a text too long for a name, such as an instruction pasted in.
    is_one_file = os.path.isfile(base / spec.removeprefix(PLACEBO_PREFIX))  # noqa: PTH113
    names = [spec] if is_one_file else parts_of(spec)
    arm = Arm(tuple(_load_part(name.strip(), base, baseline) for name in names))
    for part in arm.each_wording[0].parts:
        if (
            not (part.announce or part.instruction.strip() or part.enforce)
            and arm.whole_prompt is None
        ):
            raise InputError(
                f"{part.name}: with `announce: false`, an instruction has to convey the ban, or a "
                f"whole prompt. To measure it under yours, stack the two: prompt.txt+{spec}."
            )
    return arm


def _load_part(name: str, base: Path, baseline: str | None = None) -> Condition:
    if name.startswith(PLACEBO_PREFIX):
        return placebo_for(_load_part(name.removeprefix(PLACEBO_PREFIX).strip(), base), baseline)
    builtins = [*builtin_names(), CONTROL_ALIAS]
    if name in builtins:
        return builtin_condition(CONTROL if name == CONTROL_ALIAS else name)
    if not name.lower().endswith((".yaml", ".yml", *PROMPT_SUFFIXES)):
        files = "Or name a .yaml file, or a .txt, .md or .json file that holds a prompt."
        raise InputError(f"{unknown('condition', name, builtins)} {files}")
    path = base / home_expanded(name)
    condition = read_condition(path)
    if condition.name in builtins and condition != _load_part(condition.name, base):
        raise InputError(f"{path}: {condition.name!r} is a built-in's name. Give another `name`.")
    return condition
