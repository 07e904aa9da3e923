"""Replacing a text's words from a table, each in its own part of speech and form.

Where the neighbours leave a doubt there is no replacement, since a missed swap does no harm.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from wordtrial.language.swaps.passage import Passage, lemmas
from wordtrial.language.swaps.table import Swap, WordClass

PARTS: dict[WordClass, str] = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ"}
_TAGS = {"noun": ("NN", "NNS"), "verb": ("VB", "VBZ", "VBD", "VBN", "VBG"), "adjective": ("JJ",)}
_IN_NOUN_PHRASE = "a/an/the/my/your/his/its/our/their/every/another/no _"
_POSSESSED = "NAME/NOUN 's _"
_AS_ADJECTIVE = ("BE/look/seem/feel/something/anything/very/quite _", "_ NOUN/ADJECTIVE")
_OPENERS = f"{_IN_NOUN_PHRASE.removesuffix(' _')}/this/that/these/those/'s/NUMBER/PREPOSITION"
_BEFORE_A_NOUN = (f"{_OPENERS} _", f"{_OPENERS} more/most/very/least/ADJECTIVE _")
_QUESTION_ORDER = "HAVE/BE SUBJECT/NAME _"
_SURE_OF = {
    "VB": ("MODAL/i/you/we/they _", "MODAL SUBJECT/NAME _"),
    "VBZ": ("he/she/it/who/NAME _",),
    "VBD": ("SUBJECT/NAME/who _", "the NOUN _ END", '" _ NAME/the'),
    "VBN": ("HAVE/BE _", _QUESTION_ORDER),
    "VBG": ("BE _", "_ OBJECT", ", _"),
}
_SAME_PASSAGE = 80  # tokens either way
_VOWEL_SOUND = re.compile(r"(?!eu|one|uni(?![mnd])|u[^aeioun][aeiou])[aeiou]|hour|hon[eo]|heir")


def classes_of(word: str) -> list[WordClass]:
    """The classes in which this is a dictionary form."""
    return [name for name, part in PARTS.items() if word in lemmas(word).get(part, ())]


@cache
def forms(lemma: str, word_class: WordClass) -> dict[str, str]:
    """A word's forms, by Penn Treebank tag."""
    from lemminflect import getInflection

    if word_class == "other":
        return {"": lemma}
    first, *others = _TAGS[word_class]
    return {first: lemma} | {tag: getInflection(lemma, tag)[0] for tag in others}


def in_same_form(
    passage: Passage, place: int, lemma: str, replacement: str, word_class: WordClass
) -> str | None:
    """`replacement` inflected like the word at `place`, if that is `lemma` in this class."""
    tags = {tag for tag, form in forms(lemma, word_class).items() if form == passage.tokens[place]}
    if word_class == "verb":
        tags = _verb_tags(passage, place, tags)
    elif word_class != "other" and not _is_nominal(passage, place, word_class):
        return None
    if "NN" in tags:
        tags = {"NN"}  # the dictionary gives a mass noun as its own plural
    if word_class == "adjective" and passage.fits(place, "more/most _") and _compares(replacement):
        return None
    inflected = {forms(replacement, word_class)[tag] for tag in tags}
    return inflected.pop() if len(inflected) == 1 else None


def is_in_compound(passage: Passage, place: int) -> bool:
    """Whether a noun stands beside another, as in "coffee shop" or "error rate"."""
    before, after = passage.labels(place - 1), passage.labels(place + 1)
    follows_noun = "NOUN" in before and not before & {"ADJECTIVE", "NUMBER", "ING"}
    is_plural = passage.tokens[place].endswith("s")
    may_be_verb = "VERB" in after and passage.tokens[place + 1].endswith(("s", "ed", "ing"))
    leads_noun = "NOUN" in after and not (is_plural or may_be_verb or "ADJECTIVE" in after)
    return follows_noun or leads_noun


def _verb_tags(passage: Passage, place: int, tags: set[str]) -> set[str]:
    if passage.fits(place, _IN_NOUN_PHRASE, _POSSESSED):
        return set()
    sure = {tag for tag in tags if passage.fits(place, *_SURE_OF[tag])}
    if "VBN" in sure:
        return {"VBN"}
    if sure or lemmas(passage.tokens[place]).keys() != {"VERB"}:
        return sure
    # A participle or a gerund may be describing a noun: "with concealed weapons".
    return set() if passage.fits(place, "PREPOSITION/ADJECTIVE/her _ CONTENT") else tags


def _is_nominal(passage: Passage, place: int, word_class: WordClass) -> bool:
    rivals = lemmas(passage.tokens[place]).keys() - {PARTS[word_class]}
    if word_class == "adjective" and _may_be_an_adverb(passage, place):
        return False
    if not rivals:
        return True
    if word_class == "adjective":
        return passage.fits(place, *_AS_ADJECTIVE)
    marked = (_IN_NOUN_PHRASE, _POSSESSED, "her/this/these/those/some/any/PREPOSITION/NUMBER _")
    return passage.fits(place, *marked, "DETERMINER/'s ADJECTIVE _")


def _may_be_an_adverb(passage: Passage, place: int) -> bool:
    """An adverb, too, can stand before an adjective or a verb: "is most likely responsible"."""
    word = passage.tokens[place]
    if not (word.endswith("ly") or "ADV" in lemmas(word)) or passage.fits(place, *_BEFORE_A_NOUN):
        return False
    following = passage.labels(place + 1)
    is_only_a_noun = following & {"NOUN", "ADJECTIVE", "VERB"} == {"NOUN"}
    in_verb_phrase = passage.fits(place, "BE/SUBJECT/NAME _", "BE/SUBJECT/NAME more/most/very _")
    return "CONTENT" in following and (in_verb_phrase or not is_only_a_noun)


@cache
def _compares(adjective: str) -> bool:
    """Whether "more" would be wrong before it."""
    from lemminflect import getAllInflections

    return "JJR" in getAllInflections(adjective)


class Replacement(NamedTuple):
    """The word that takes a token's place."""

    place: int  # of the token
    lemma: str
    word: str


class Swapper:
    """Applies one table to any number of texts."""

    def __init__(self, swaps: Iterable[Swap]) -> None:
        self._by_form: dict[str, list[tuple[Swap, WordClass]]] = defaultdict(list)
        for swap in swaps:
            for word_class in _classes(swap):
                for form in set(forms(swap.word, word_class).values()):
                    self._by_form[form].append((swap, word_class))

    def swapped(self, text: str, *, keep: str = "", share: float = 1, seed: int = 0) -> str:
        """The text with a share of its possible swaps made.

        A word is swapped throughout or not at all, and a larger share keeps a smaller one's swaps.

        Args:
            text: The original.
            keep: Text whose words, in any form, are neither replaced nor brought in.
            share: From 0 to 1. Any share above 0 makes a swap where one is possible.
            seed: Chooses the words, and among several replacements.
        """
        passage, protected = Passage(text), Passage(keep)
        kept = _vocabulary(protected, range(len(protected.tokens.lower)))
        by_lemma = defaultdict(list)
        for found in self._possible(passage, kept, f"{seed} {text}"):
            by_lemma[found.lemma].append(found)
        groups = list(by_lemma.values())
        random.Random(f"{seed} {text}").shuffle(groups)
        wanted, chosen = share * sum(map(len, groups)), list[Replacement]()
        for group in groups:
            if share and (not chosen or len(chosen) + len(group) / 2 <= wanted):
                chosen += group
            else:
                break
        return _applied(passage, chosen)

    def _possible(self, passage: Passage, kept: set[str], seed: str) -> Iterator[Replacement]:
        for place, word in enumerate(passage.tokens.lower):
            if word not in self._by_form or passage.is_fixed(place):
                continue
            for swap, word_class in self._by_form[word]:
                # "Cars and vehicles" must stay two things.
                near = range(place - _SAME_PASSAGE, place + _SAME_PASSAGE)
                taken = kept | _vocabulary(passage, near) if word_class == "noun" else kept
                free = [each for each in swap.replacements if each not in taken]
                if free and not _is_kept(swap, kept) and _applies(swap, word_class, passage, place):
                    choice = random.Random(f"{swap.word} {seed}").choice(free)
                    form = in_same_form(passage, place, swap.word, choice, word_class)
                    if form and (form.endswith("s") or not _has_bare_apostrophe(passage, place)):
                        yield Replacement(place, swap.word, form)
                        break


def _classes(swap: Swap) -> list[WordClass]:
    if swap.word_class:
        return [swap.word_class]
    others = [classes_of(word if lemmas(word) else swap.word) for word in swap.replacements]
    shared = [name for name in classes_of(swap.word) if all(name in each for each in others)]
    return shared or ["other"]


def _is_kept(swap: Swap, kept: set[str]) -> bool:
    """A row may name one form of a word, such as "snakes"."""
    return swap.word in kept or any(kept.intersection(each) for each in lemmas(swap.word).values())


def _applies(swap: Swap, word_class: WordClass, passage: Passage, place: int) -> bool:
    if passage.fits(place, *swap.never):
        return False
    if swap.only:
        return passage.fits(place, *swap.only)
    return word_class != "noun" or not is_in_compound(passage, place)


def _has_bare_apostrophe(passage: Passage, place: int) -> bool:
    """As in "the infants' toys", where "children" would need another ending."""
    return passage.tokens.text.startswith(("s' ", "s’ "), passage.tokens.span(place, place)[1] - 1)


def _vocabulary(passage: Passage, places: range) -> set[str]:
    return {word for place in places for word in (passage.tokens[place], *passage.labels(place))}


def _applied(passage: Passage, replacements: Iterable[Replacement]) -> str:
    tokens, edits = passage.tokens, {}
    for place, _, word in replacements:
        edits[place] = _cased_like(tokens.written[place], word)
        # A capital A within a sentence is a label: "option A".
        is_label = tokens.written[place - 1] == "A" and "END" not in passage.labels(place - 2)
        if tokens[place - 1] in ("a", "an") and not is_label:
            article = "an" if _VOWEL_SOUND.match(word) else "a"
            edits[place - 1] = _cased_like(tokens.written[place - 1], article)
    pieces, end = [], 0
    for place in sorted(edits):
        start, next_end = tokens.span(place, place)
        pieces += [tokens.text[end:start], edits[place]]
        end = next_end
    return "".join([*pieces, tokens.text[end:]])


def _cased_like(original: str, word: str) -> str:
    if len(original) > 1 and original.isupper():
        return word.upper()
    return word.capitalize() if original[0].isupper() else word
