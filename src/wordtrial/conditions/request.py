"""What a condition can change besides the system prompt: the user's message and earlier turns."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from wordtrial.files import UserModel

_PLACE = re.compile(r"\{\{ *input *\}\}|\{input\}")


def filled(template: str, text: str) -> str:
    """The template with `text` at each `{input}`. All other braces, in either, stay text."""
    return _PLACE.sub(lambda _: text, template)


def _checked_template(template: str) -> str:
    if not _PLACE.search(template):
        raise ValueError("write {input} where the question goes")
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
