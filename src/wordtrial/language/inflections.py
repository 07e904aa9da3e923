"""The inflected forms of listed words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from wordtrial.language.word_classes import word_set

_SHORT_SYLLABLE = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][^aeiouwxy]$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
# The rules or the dictionary would take these for forms of an unrelated word.
_LOOKALIKES = word_set(
    """
    ai as bed ca ceiling d during earring evening feed goods herring his its m morning need news
    pudding re red s seed shed thing this us weed wicked wing yes
    """
)


def stems(words: Iterable[str]) -> dict[str, str]:
    """Each form of the words, mapped to one form of its word: "delving" to "delve"."""
    lemmas, forms = _dictionary()
    mapping: dict[str, str] = {}
    for word in sorted(set(words)):
        if not word.isalpha():
            continue
        lemma = word if word in forms or word in _LOOKALIKES else lemmas.get(word, word).lower()
        regular = [form for form in _regular_forms(lemma) if lemmas.get(form, form) == form]
        stem = mapping.get(word, lemma)
        mapping[word] = stem
        for form in {lemma, *forms.get(lemma, ()), *regular} - _LOOKALIKES:
            mapping.setdefault(form, stem)
    return mapping


def _regular_forms(word: str) -> list[str]:
    """Forms by the spelling rules, for words and uses that the dictionary lacks."""
    if len(word) < 3:
        return []
    if _CONSONANT_Y.search(word):
        return [word[:-1] + "ies", word[:-1] + "ied", word + "ing"]
    plural = word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if word.endswith("e"):
        return [plural, word + "d", (word if word.endswith("ee") else word[:-1]) + "ing"]
    bases = [word]
    if _SHORT_SYLLABLE.search(word):
        one_syllable = len(re.findall(r"[aeiou]+", word)) == 1
        bases = [word + word[-1]] if one_syllable else [word, word + word[-1]]
    return [plural, *(base + ending for base in bases for ending in ("ed", "ing"))]


@cache
def _dictionary() -> tuple[Mapping[str, str], Mapping[str, list[str]]]:
    """simplemma's English dictionary: each form's lemma, and each lemma's other forms."""
    from simplemma.strategies import DefaultDictionaryFactory

    lemmas = DefaultDictionaryFactory().get_dictionary("en")
    forms = defaultdict(list)
    for form, lemma in lemmas.items():
        if form != lemma and form.isalpha() and form.islower():
            forms[lemma].append(form)
    return lemmas, dict(forms)
