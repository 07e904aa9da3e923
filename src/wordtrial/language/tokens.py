"""A text as the tokens that word lists are matched against."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Container
from functools import cached_property
from itertools import accumulate

from wordtrial.language.segments import Span, sentences

# Circled letters, ligatures, full-width forms, and the bold and italic alphabets. NFKC on the
# whole text would go too far: it makes 2² into 22.
LETTERFORM = re.compile("[\u24b6-\u24e9\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]")

BREAK = "\n"  # the token for the end of a line, and for what lies beyond either end of the text

CLITICS = ("'s", "'re", "'m", "'ve", "'d", "'ll")

_CLITIC = rf"(?i:{'|'.join(CLITICS)})\b"
_LETTERS = r"[\w\u0300-\u036f]+"
# Spaces, emphasis and a hyphen within a word lie between tokens, so a phrase matches across them.
_TOKEN = re.compile(
    rf"""(
        {_LETTERS}(?:(?!{_CLITIC})'{_LETTERS})*
      | [^\s*`~'-]
      | \n(?![ \t]*[a-z])
      | (?<=[\w*]){_CLITIC}
      | (?<!\w)- | -(?!\w)
    )""",
    re.VERBOSE,
)
_SAME_LENGTH_FOLDS = (
    ("\r\n", " \n"),
    ("\r", "\n"),
    *((apostrophe, "'") for apostrophe in "’‘ʼ＇´′"),
    *((quote, '"') for quote in "“”"),
    *((hyphen, "-") for hyphen in "‐‑"),
    *((invisible, " ") for invisible in "\u200b\u2060\ufeff\ufe0f"),
)
_UNDERSCORES = re.compile(r"_+")
_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s)\]>]+")


def plain_letters(text: str) -> str:
    """The text with "ﬁ" as "fi", "Ｃ" as "C", and each accent joined to its letter."""
    plain = LETTERFORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return unicodedata.normalize("NFC", plain)


class Tokens:
    """The words, clitics ('s, 've) and punctuation marks of a text, with their positions."""

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = _TOKEN.split(_folded(text))
        self._between = pieces[::2]
        self._ends = list(accumulate(map(len, pieces)))
        self.written: list[str] = pieces[1::2]
        self.lower = list(map(str.lower, self.written))
        if not text.isascii() and plain_letters(text) != text:
            self.lower = [plain_letters(token).lower() for token in self.written]

    def __getitem__(self, index: int) -> str:
        """A token in lower case, or `BREAK` outside the text."""
        return self.lower[index] if 0 <= index < len(self.lower) else BREAK

    def positions(self, wanted: Container[str]) -> list[int]:
        """Where any of these lower-case tokens occurs."""
        return [index for index, token in enumerate(self.lower) if token in wanted]

    def span(self, first: int, last: int) -> Span:
        """Where a run of tokens lies in the text."""
        return self._ends[2 * first], self._ends[2 * last + 1]

    def hyphen_before(self, index: int) -> bool:
        """Whether a hyphen joins this token to the one before it."""
        return 0 <= index < len(self.lower) and self._between[index] == "-"

    @cached_property
    def sentences(self) -> list[Span]:
        """The start and end of each sentence."""
        return sentences(self.text)

    def sentence_at(self, offset: int) -> int:
        """The number of the last sentence that starts by this offset; the first, if none does."""
        return max(bisect_right(self._sentence_starts, offset) - 1, 0)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [start for start, _ in self.sentences]


def _folded(text: str) -> str:
    """The text at equal length, with one spelling of each mark and no web addresses."""
    for variant, plain in _SAME_LENGTH_FOLDS:
        text = text.replace(variant, plain)
    if "_" in text:
        text = _UNDERSCORES.sub(_emphasis_as_asterisks, text)
    if "://" in text or "www." in text:
        text = _ADDRESS.sub(lambda address: "0" * len(address[0]), text)
    return text


def _emphasis_as_asterisks(run: re.Match[str]) -> str:
    start, end = run.span()
    in_identifier = run.string[start - 1 : start].isalnum() and run.string[end : end + 1].isalnum()
    return run[0] if in_identifier else "*" * len(run[0])
