"""Whether an extracted answer is the key."""

import unicodedata
from typing import get_args

from wordtrial.errors import unknown
from wordtrial.records import AnswerKind
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.values import value_of


def check_kind(kind: str) -> None:
    if kind not in get_args(AnswerKind):
        raise unknown("answer kind", kind, get_args(AnswerKind))


def same_answer(answer: str | None, target: str, kind: str) -> bool:
    """Numbers are equal by value; the rest up to case, spacing, quotes and a final full stop."""
    check_kind(kind)
    if answer is None:
        return False
    given, key = _comparable(answer), _comparable(target)
    if kind == "number" and (value := value_of(key)) is not None:
        return value_of(given) == value
    return given == key


def _comparable(answer: str) -> str:
    plain = " ".join(unicodedata.normalize("NFC", Plain(answer).text).casefold().split())
    bare = plain.removesuffix(".").strip("\"' ").removesuffix(".").strip()
    # An answer that is nothing but signs, such as "*", must not equal every other such answer.
    return bare or answer.strip()
