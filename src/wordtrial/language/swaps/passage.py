"""A text's tokens with labels, and the contexts that are matched against them.

A context is a run of slots around `_`, the word itself: `_ about/if` or `DETERMINER _ NOUN`. A
slot lists words, in any form, and classes in capitals. Adverbs before the word may be passed over.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from wordtrial.language import word_classes as classes
from wordtrial.language.tokens import Tokens

PLACE = "_"

_CLASSES = {
    "DETERMINER": classes.DETERMINERS | {"another"},
    "SUBJECT": classes.SUBJECTS,
    "OBJECT": classes.DETERMINERS | classes.OBJECT_PRONOUNS | {"anything", "several"},
    "PREPOSITION": classes.PREPOSITIONS - {"to", "as", "like", "since", "until"},
    "BE": classes.word_set(
        "am is are was were be been being 're 'm isn't aren't wasn't weren't get gets got"
    ),
    "HAVE": classes.word_set("have has had having 've 'd haven't hasn't hadn't"),
    "MODAL": classes.word_set(
        """
        can could may might must shall should will would 'll 'd do does did to please cannot can't
        couldn't won't wouldn't shouldn't don't doesn't didn't
        """
    ),
    "NUMBER": classes.word_set("two three four five six seven eight nine ten twelve twenty"),
    "SPEECH": classes.word_set(
        """
        said asked replied answered responded added remarked mentioned commented noted inquired
        admitted confessed murmured muttered whispered spoke stated questioned queried
        """
    ),
}
_FUNCTION_WORDS = frozenset().union(
    *(words for name, words in _CLASSES.items() if name not in ("NUMBER", "SPEECH")),
    classes.PREPOSITIONS,
    classes.CONJUNCTIONS,
    classes.word_set("who which what where how why there here then yet too not more most one"),
)
_NAMES_OF_PARTS = {"NOUN": "NOUN", "VERB": "VERB", "ADJ": "ADJECTIVE"}
_CODE = re.compile(r"```.*?```|`[^`\n]+`|\S+@\S+|\$[^$\n]*\\[^$\n]*\$", re.DOTALL)
_TITLES = classes.word_set("mr mrs ms dr prof st")
_SENTENCE_ENDS = frozenset('.?!:"\n')


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech, the dictionary words that this can be a form of."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


@lru_cache(maxsize=100_000)
def word_labels(word: str) -> frozenset[str]:
    """A lower-case token itself, its dictionary forms and its classes."""
    if not word[0].isalnum() and word[0] != "'":
        return frozenset({word, "END"})
    labels = {word, *(name for name, words in _CLASSES.items() if word in words)}
    if word[0].isdigit():
        return frozenset({*labels, "NUMBER"})
    if word in _FUNCTION_WORDS or word[0] == "'":
        return frozenset(labels)
    readings = lemmas(word)
    labels.update(lemma for found in readings.values() for lemma in found)
    labels.update(name for part, name in _NAMES_OF_PARTS.items() if part in readings)
    if not readings and not word.endswith(("ly", "ed")):
        labels.add("NOUN")  # most unknown words are
    if word.endswith("ing") and "VERB" in readings:
        labels.add("ING")
    if not classes.is_middle_adverb(word):
        labels.add("CONTENT")
    return frozenset(labels)


class Passage:
    """A text in which each token is labelled with its dictionary forms and classes."""

    def __init__(self, text: str) -> None:
        self.tokens = tokens = Tokens(text)
        self._labels = [word_labels(word) for word in tokens.lower]
        capitals = [place for place, word in enumerate(tokens.written) if word[0].isupper()]
        names = {tokens.written[place] for place in capitals if self._is_name(place)}
        for place in capitals:
            if tokens.written[place] in names:
                self._labels[place] = frozenset({"NAME", "OBJECT"})
        self._code = [found.span() for found in _CODE.finditer(text)]

    def labels(self, place: int) -> frozenset[str]:
        """A token's labels. Beyond either end of the text there is only END."""
        return self._labels[place] if 0 <= place < len(self._labels) else frozenset({"END"})

    def before(self, place: int) -> int:
        """The place of the nearest earlier token that is not an adverb."""
        place -= 1
        while classes.is_middle_adverb(self.tokens[place]) and "NAME" not in self.labels(place):
            place -= 1
        return place

    def fits(self, place: int, *contexts: str) -> bool:
        """Whether any of the contexts holds for the word at this place."""
        for left, right in map(_slots, contexts):
            starts = (end - len(left) for end in (place, self.before(place) + 1))
            if self._holds(right, place + 1) and any(self._holds(left, at) for at in starts):
                return True
        return False

    def is_fixed(self, place: int) -> bool:
        """Whether the word is a name, code, or part of a longer word or of a fixed phrase."""
        tokens, (start, end) = self.tokens, self.tokens.span(place, place)
        return (
            "NAME" in self.labels(place)
            or tokens.hyphen_before(place)
            or tokens.hyphen_before(place + 1)
            or any(first <= start < last for first, last in self._code)
            or tokens.text[start - 1 : start] in ("\\", "/", "#")
            or (tokens[place - 1] == '"' == tokens[place + 1] and tokens.text[end] != " ")
            or any(
                self.fits(place, *_fixed_phrases().get(label, ())) for label in self.labels(place)
            )
        )

    def _holds(self, slots: Iterable[frozenset[str]], start: int) -> bool:
        return all(slot & self.labels(place) for place, slot in enumerate(slots, start))

    def _is_name(self, place: int) -> bool:
        """A capital that opens a sentence shows a name only beside another, or on a rare word."""
        word, following = self.tokens.written[place], self.tokens.written[place + 1 : place + 2]
        if word.lower() in _FUNCTION_WORDS or (word.isupper() and word.isalpha()):
            return False
        if self.tokens[place - 1] not in _SENTENCE_ENDS or self.tokens[place - 2] in _TITLES:
            return True
        is_title = "NOUN" in self.labels(place) and any(map(str.istitle, following))
        return is_title or not (lemmas(word.lower()) or word.endswith("ly"))


@cache
def _slots(context: str) -> tuple[list[frozenset[str]], list[frozenset[str]]]:
    left, right = context.split(PLACE)
    return (
        [frozenset(slot.split("/")) for slot in left.split()],
        [frozenset(slot.split("/")) for slot in right.split()],
    )


@cache
def _fixed_phrases() -> dict[str, list[str]]:
    """For each word of a fixed phrase, the contexts in which it is one."""
    contexts: dict[str, list[str]] = {}
    for word, context in _phrase_contexts():
        contexts.setdefault(word, []).append(context)
    return contexts


def _phrase_contexts() -> Iterator[tuple[str, str]]:
    listed = Path(__file__).with_name("fixed_phrases.txt").read_text(encoding="utf-8")
    for words in map(str.split, listed.splitlines()):
        for place, word in enumerate(words):
            yield word, " ".join([*words[:place], PLACE, *words[place + 1 :]])
