"""What a ban lists."""

from typing import Literal

from wordtrial.files import UserModel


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
