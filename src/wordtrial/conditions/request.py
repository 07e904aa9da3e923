"""The texts that a condition puts into a request: a ban's announcement, a template, examples."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from wordtrial import templates
from wordtrial.files import UserModel, read_yaml
from wordtrial.language import Ban

WORDING: dict[str, str] = read_yaml(Path(__file__).with_name("wording.yaml"), is_ours=True)

_PLACE = re.compile(
    rf"{templates.RAW_BLOCK}|(?P<input>\{{\{{ *input *\}}\}}|\{{input\}})", re.DOTALL
)


def announcement(ban: Ban) -> str:
    """The sentences that list what a ban forbids."""
    sentences = []
    if ban.words:
        sentences.append(WORDING["words"].format(_quoted(ban.words)))
    if ban.inflections:
        sentences.append(WORDING["inflections"])
    if ban.phrases:
        sentences.append(WORDING["phrases"].format(_quoted(ban.phrases)))
    if any("..." in phrase or "…" in phrase for phrase in ban.phrases):
        sentences.append(WORDING["gaps"])
    if ban.punctuation:
        sentences.append(WORDING["punctuation"].format(_quoted(ban.punctuation)))
    # The exemptions of a ban with grammar rules belong to its checker, not to its stimulus.
    if ban.exempt and not ban.grammar:
        sentences.append(WORDING["exempt"].format(_quoted(ban.exempt)))
    return " ".join(sentences)


def entries(ban: Ban) -> str:
    """A ban's words, phrases and marks, as one list."""
    return _quoted((*ban.words, *ban.phrases, *ban.punctuation))


def feedback(violations: Iterable[str]) -> str:
    """The message that names a reply's violations and asks for another reply."""
    return WORDING["feedback"].format(_quoted(dict.fromkeys(violations)))


def _quoted(entries: Iterable[str]) -> str:
    return ", ".join(f'"{entry}"' for entry in entries)


def has_place(template: str) -> bool:
    """Whether the template says where the question goes, with `{input}`."""
    return any(found["input"] for found in _PLACE.finditer(template))


def nested(outer: str, inner: str) -> str:
    """The template `outer` with `inner` at each `{input}`."""
    return _PLACE.sub(lambda found: inner if found["input"] else found[0], outer)


def wrapped(template: str, text: str, variables: Mapping[str, Any] | None = None) -> str:
    """The template with `text` at each `{input}`, and with the variables that it names."""
    if not has_place(template):
        return templates.filled(template, variables or {})
    return templates.filled(nested(template, "{{ input }}"), {**(variables or {}), "input": text})


def _checked_template(template: str) -> str:
    if not has_place(template) and not templates.template(template).names:
        raise ValueError("write {input} where the question goes, or use variables: {{question}}")
    return template.strip()


def _request_text(given: object) -> object:
    if isinstance(given, bool):
        return None if given else ""
    return given.strip() if isinstance(given, str) else given


Template = Annotated[str, AfterValidator(_checked_template)]
AnswerRequest = Annotated[str | None, BeforeValidator(_request_text)]
"""The line that ends each question. `false` becomes "", which is none. None: the default one."""


class Example(UserModel):
    """A few-shot exchange, sent as written."""

    user: str = Field(min_length=1)
    assistant: str = Field(min_length=1)
