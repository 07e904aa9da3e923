"""The names, terms and numbers that a rewrite has to keep."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordtrial.datasets.item import Item

_CAPITALISED = re.compile(r"(?<![\w'’])(?!I['’])([^\W\d_a-z](?:['’](?=[A-Z]))?[^\W\d_]+)")
_WITHIN_SENTENCE = re.compile(r"(?:[^\W_]|[,;]|\b(?:Mr|Mrs|Ms|Dr|Prof)\.) $")
_AFTER_TITLE = re.compile(r"(\w+)\.? $")
_POSSESSIVE = re.compile(r"['’]s\b")
# Written with a capital, yet ordinary words: "Detective Winston" may become "Sleuth Winston".
_TITLE_WORDS = """
    Agent Aunt Auntie Boss Brother Captain Chef Chief Coach Colonel Constable Dad Daddy Dean
    Detective Director Doc Doctor Dr Father General God Governor Grandfather Grandma Grandmother
    Grandpa Inspector Judge King Lady Lieutenant Lord Madam Manager Master Mayor Miss Mister Mom
    Mommy Mother Mr Mrs Ms Mum Nurse Officer Pastor President Prince Princess Principal Prof
    Professor Queen Reverend Senator Sergeant Sheriff Sir Sister Sleuth Teacher Uncle
    An And But For How If In It Of On The What
"""
_TITLES = frozenset(_TITLE_WORDS.split())
_LONGEST_TERM = 4  # words; a longer option is a statement, which the text may reword

_NUMERAL = re.compile(
    r"(?:(?<![^\s(])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?|[¼½¾⅓⅔⅛]"
)
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"


def names_in(text: str) -> list[str]:
    """The names of a text, in alphabetical order.

    A capital alone proves little: it also marks a sentence's start, a title or a heading.
    """
    found = (match[1] for match in _CAPITALISED.finditer(text) if _is_name(match))
    return sorted(set(found))


def _is_name(match: re.Match[str]) -> bool:
    import simplemma

    word, text = match[1], match.string
    if word in _TITLES or word.isupper() or not word[0].isupper():
        return False
    before, after = text[max(0, match.start() - 16) : match.start()], text[match.end() :]
    is_known = simplemma.is_known(word, lang="en")
    is_proper = simplemma.lemmatize(word.lower(), lang="en") == word
    if not _WITHIN_SENTENCE.search(before):
        return is_proper or (not is_known and _POSSESSIVE.match(after) is not None)
    return is_proper or not is_known or _stands_alone(before, after)


def _stands_alone(before: str, after: str) -> bool:
    """True for Rose in "he met Rose" and "Aunt Rose", but not in "the Rose Garden"."""
    previous = _AFTER_TITLE.search(before)
    follows_capital = previous and previous[1].istitle() and previous[1] not in _TITLES
    return not follows_capital and not re.match(r" [A-Z][a-z]", after)


def mentions(text: str, names: Sequence[str]) -> list[str]:
    """Each use of the names, in order."""
    if not names:
        return []
    return re.findall(rf"\b(?:{'|'.join(map(re.escape, names))})\b", text)


def fixed_terms(item: Item) -> list[str]:
    """Words of the text that the options or the question refer to, and which stay as they are."""
    declared = item.facts.get("fixed_terms")
    candidates = [*item.choices, *(map(str, declared) if isinstance(declared, Iterable) else ())]
    short = (term for term in candidates if len(term) > 1 and len(term.split()) <= _LONGEST_TERM)
    return sorted({term for term in short if has_term(item.rewritable, term)})


def has_term(text: str, term: str) -> bool:
    """Whether the term occurs as whole words, in any letter case."""
    pattern = r"\s+".join(map(re.escape, term.replace("’", "'").split()))
    return re.search(rf"(?<!\w){pattern}(?!\w)", text.replace("’", "'"), re.IGNORECASE) is not None


def _numbered(names: str, first: int, step: int = 1) -> dict[str, str]:
    return {name: str(first + step * place) for place, name in enumerate(names.split())}


def _valued(value: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


# Words that state a number. "One" is left out, since it is mostly a pronoun.
_STATED = {
    **_numbered(f"{_UNITS} {_TEENS}".removeprefix("one"), 2),
    **_numbered(_TENS, 20, 10),
    **_numbered(_ORDINALS, 3),
    **_valued("2", "twice double doubled doubles"),
    **_valued("3", "thrice triple tripled triples"),
    "half": "0.5",
    "dozen": "12",
    "hundred": "100",
    "thousand": "1000",
    "million": "1000000",
}
# Words that may stand for a number, though they need not.
_IMPLIED = {
    **_valued("0", "zero no none"),
    **_valued("0.5", "halved halves halfway semi moiety partial partially"),
    **_valued("1", "one once single sole first"),
    **_valued("2", "both pair pairs couple duo dual twofold twain second doubling duplicate"),
    **_valued("3", "trio triad threefold treble tertiary thirds tripling"),
    **_valued("4", "quarter quarters quartet fourfold quadruple quadrupled fourths"),
    **_valued("5", "quintet fivefold fifths quintuple"),
    **_valued("10", "decade decades tenfold"),
    **_valued("12", "dozens"),
    **_valued("14", "fortnight"),
    **_valued("100", "century centuries percent percentage hundredths"),
    **_valued("1000", "millennium"),
}
# "Two and two", "think twice" and "half a mind" come and go in a long text's rewording.
_IDIOMATIC = ("2", "0.5")
_WORDS_PER_IDIOM = 300
_WORD = re.compile(
    rf"\b({_TENS.replace(' ', '|')})[- ]({_UNITS.replace(' ', '|')})\b|[a-z]+", re.IGNORECASE
)


class NumberChanges(NamedTuple):
    """The values that a rewrite has lost, and those that it has added."""

    lost: list[str]
    added: list[str]


def numerals(text: str) -> list[str]:
    """The values written in digits, in order: "1,200.50" is "1200.5"."""
    values = (numeral.replace(",", "") for numeral in _NUMERAL.findall(text))
    return [
        re.sub(r"^\.", "0.", value).rstrip("0").rstrip(".") if "." in value else value
        for value in values
    ]


def number_changes(source: str, text: str) -> NumberChanges:
    """The values that `text` loses or brings in. "Twice" may become "two times" or "2 times"."""
    lost = _stated(source) - (_stated(text) + _in_words(text, _IMPLIED))
    known = _stated(source) + _in_words(source, _IMPLIED)
    added = {value for value in _stated(text) if value not in known}
    if idioms := len(source.split()) // _WORDS_PER_IDIOM:
        in_words = _in_words(source, _STATED)
        lost -= Counter({value: min(idioms, in_words[value]) for value in _IDIOMATIC})
        added -= set(_IDIOMATIC) - set(numerals(text))
    return NumberChanges(sorted(lost), sorted(added))


def _stated(text: str) -> Counter[str]:
    return Counter(numerals(text)) + _in_words(text, _STATED)


def _in_words(text: str, values: dict[str, str]) -> Counter[str]:
    found: Counter[str] = Counter()
    for match in _WORD.finditer(text.lower()):
        if match[1] and match[1] in values:
            found[str(int(values[match[1]]) + _UNITS.split().index(match[2]) + 1)] += 1
        elif match[0] in values:
            found[values[match[0]]] += 1
    return found
