"""What a ban lists, and the built-in lists."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from wordtrial.errors import unknown
from wordtrial.files import UserModel, read_yaml, validated

GAP = re.compile(r"\.{3,}|…")
_WORD_SEPARATOR = re.compile(r",\s+|,(?=[^\W\d])|\n+")
_WILDCARD = re.compile(r"[^\W\d]{3,}\*")
_BUILTIN_FOLDER = Path(__file__).parent / "bans"


class Ban(UserModel):
    """Words, phrases and punctuation that a reply must not contain."""

    words: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    """`...` stands for a gap within one sentence, as in "not just ... but"."""
    punctuation: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()
    """Phrases inside which a hit does not count."""
    inflections: bool = False
    """Whether the inflected forms of each word are banned too."""
    grammar: Literal["be", "have", "filler"] | None = None
    """Rules that tell a listed word's banned use from its other uses, and find contractions."""

    @field_validator("words", "phrases", "punctuation", "exempt", mode="before")
    @classmethod
    def _as_entries(cls, given: object, info: ValidationInfo) -> object:
        if given is None:
            return ()
        if isinstance(given, str) and re.match(r"-\w.* -\w", given):  # YAML joins such lines
            raise ValueError(f"{given!r} is not a list. Put a space after each dash.")
        if isinstance(given, str) and info.field_name == "words":
            given = _WORD_SEPARATOR.split(given.strip())
        if isinstance(given, str | int | float):
            given = [given]
        if isinstance(given, set | frozenset):
            given = sorted(given, key=str)  # the order reaches the prompt, so it must be stable
        if not isinstance(given, list | tuple):
            return given
        return [_as_text(entry, position) for position, entry in enumerate(given, start=1)]

    @field_validator("words")
    @classmethod
    def _reject_wildcards(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        for word in words:
            if _WILDCARD.fullmatch(word):
                raise ValueError(f"{word!r} has a wildcard. Use the word and `inflections: true`.")
        return words

    @field_validator("punctuation")
    @classmethod
    def _reject_names_of_marks(cls, marks: tuple[str, ...]) -> tuple[str, ...]:
        for mark in marks:
            if re.search(r"[A-Za-z]{2}", mark):
                raise ValueError(f"{mark!r} is not a mark. Give the mark itself, such as '—'.")
        return marks

    @model_validator(mode="after")
    def _require_an_entry(self) -> Self:
        if not (self.words or self.phrases or self.punctuation):
            raise ValueError("the ban is empty. List some `words`, `phrases` or `punctuation`.")
        return self


def _as_text(entry: object, position: int) -> object:
    if isinstance(entry, bool):  # YAML reads the words true and false as these
        return str(entry).lower()
    if entry is None or (isinstance(entry, str) and not entry.strip()):
        raise ValueError(
            f"entry {position} is blank. Remove it, or put quotes around a mark or the word null."
        )
    return entry.strip() if isinstance(entry, str) else entry


def builtin_ban_names() -> list[str]:
    """The names that `builtin_ban` takes."""
    return sorted(path.stem for path in _BUILTIN_FOLDER.glob("*.yaml"))


@cache
def builtin_ban(name: str) -> Ban:
    """The built-in ban of this name."""
    if name not in builtin_ban_names():
        raise unknown("ban", name, builtin_ban_names())
    path = _BUILTIN_FOLDER / f"{name}.yaml"
    return validated(Ban, read_yaml(path, is_ours=True), path)
