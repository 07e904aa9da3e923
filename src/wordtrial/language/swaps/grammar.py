"""Whether a word is used as a noun, a verb or an adjective, and its replacement in the same form.

Where the neighbours leave a doubt there is no replacement, since a missed swap does no harm.
"""

from functools import cache

from wordtrial.language.swaps.passage import Passage, lemmas
from wordtrial.language.swaps.table import WordClass

PARTS: dict[WordClass, str] = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ"}
_TAGS = {"noun": ("NN", "NNS"), "verb": ("VB", "VBZ", "VBD", "VBN", "VBG"), "adjective": ("JJ",)}
_IN_NOUN_PHRASE = "a/an/the/my/your/his/its/our/their/every/another/no _"
_POSSESSED = "NAME/NOUN 's _"
_AS_ADJECTIVE = ("BE/look/seem/feel/something/anything/very/quite _", "_ NOUN/ADJECTIVE")
_QUESTION_ORDER = "HAVE/BE SUBJECT/NAME _"
_SURE_OF = {
    "VB": ("MODAL/i/you/we/they _", "MODAL SUBJECT/NAME _"),
    "VBZ": ("he/she/it/who/NAME _",),
    "VBD": ("SUBJECT/NAME/who _", "the NOUN _ END", '" _ NAME/the'),
    "VBN": ("HAVE/BE _", _QUESTION_ORDER),
    "VBG": ("BE _", "_ OBJECT", ", _"),
}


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
    if not rivals:
        return True
    if word_class == "adjective":
        return passage.fits(place, *_AS_ADJECTIVE)
    marked = (_IN_NOUN_PHRASE, _POSSESSED, "her/this/these/those/some/any/PREPOSITION/NUMBER _")
    return passage.fits(place, *marked, "DETERMINER/'s ADJECTIVE _")


@cache
def _compares(adjective: str) -> bool:
    """Whether "more" would be wrong before it."""
    from lemminflect import getAllInflections

    return "JJR" in getAllInflections(adjective)
