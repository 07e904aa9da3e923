"""Words and sentences, by nltk's tokenizers that need no downloaded data.

nltk takes seconds to import, so it is imported on first use.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from wordtrial.language.word_classes import DETERMINERS, SUBJECTS, ends_phrase, word_set

Span = tuple[int, int]

_WORD = r"[^\W_]+(?:(?:['’\-‑]|[.,](?<=\d.)(?=\d)|[\u0300-\u036f]+)[^\W_]+)*[\u0300-\u036f]*"
_EDGE_MARKS = '.,:;!?*#-()"“”'
_ALPHANUMERIC = re.compile(r"[^\W_]")
# A line, with the next one if that carries on in lower case, as wrapped prose does.
_LINE = re.compile(r"\S[^\r\n]*(?:(?<=[^\W\d]|,)(?:\r\n?|\n)[ \t]*[a-z]{2}[^\r\n]*)*")
_LIST_MARKER = re.compile(r"[#>*_+\-• \t]*(?:(?:Step )?\d{1,3}|[A-Za-z])\.")
_POSSIBLE_END = re.compile(r"""[.?!][*_"'”’)\]]*(?=\s+(\S{1,20}))|[。？！](?=(\S))""")
_ABBREVIATIONS = word_set(
    """
    al approx ca capt cf col dept det dr e.g eq fig gen i.e insp jr lt mr mrs ms mt pp prof rev sgt
    sr st viz vol vs
    """
)
# These end a sentence only before a capital: "at 9 a.m. She left", but "at 9 a.m. on Monday".
_FINAL_ABBREVIATIONS = frozenset(["a.m", "p.m", "etc", "u.s", "u.k", "inc", "ltd", "co", "ph.d"])
_ANY_ABBREVIATION = _ABBREVIATIONS | _FINAL_ABBREVIATIONS
_OPENERS = "*_\"'“‘([`"
_LONGEST_ABBREVIATION = 8
_INITIAL = re.compile(r"[A-Z]\.")
_NAME_AND_INITIAL = re.compile(r"\b([A-Z](?:[a-z]+|\.)|Dr\.|Mr?s?\.) [A-Z]\.$")
_LONGEST_NAME = 20
_LABELS = word_set("Answer Choice Option Plan Group Premise Statement Type Vitamin")
_SENTENCE_OPENERS = DETERMINERS | SUBJECTS | word_set("all however therefore thus then there")


def words(text: str) -> list[str]:
    """The words and numbers of a text. "Isn't", "well-known" and "1,200.50" are one each."""
    found = []
    for chunk in text.split():
        core = chunk.strip(_EDGE_MARKS)
        if core.isalnum():  # nearly every word, and several times faster than asking nltk
            found.append(core)
        elif core:
            found += _word_tokenizer()(core)
    return found


def sentences(text: str) -> list[Span]:
    """The start and end of each sentence. A heading, list item or table row is a sentence too."""
    spans = []
    for line in _LINE.finditer(text):
        start, end = line.span()
        marker = _LIST_MARKER.match(text, start, end)
        for stop in _POSSIBLE_END.finditer(text, marker.end() if marker else start, end):
            if _ends_sentence(text, stop):
                spans.append((start, stop.end()))
                start = stop.start(stop.lastindex or 0)
        spans.append((start, start + len(text[start:end].rstrip())))
    return [span for span in spans if _ALPHANUMERIC.search(text, *span)]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[1] is None:
        return True
    following = stop[1].lstrip(_OPENERS)[:1]
    mark = stop.start()
    before = text[max(0, mark - _LONGEST_ABBREVIATION - 1) : mark + 1].split()[-1].lstrip(_OPENERS)
    if following.islower() and (len(stop[0]) > 1 or before.endswith("..")):
        return False  # a quotation or an ellipsis within a sentence
    word = before[:-1].lower()
    if len(word) > 2 and word.isalpha() and word not in _ANY_ABBREVIATION:
        return True
    if word in _FINAL_ABBREVIATIONS:
        return following.isupper()
    if (before == "No." and following.isdigit()) or _is_initial(text, mark, stop[1]):
        return False
    return _breaks_after(before, following.islower())


def _is_initial(text: str, mark: int, following: str) -> bool:
    """Whether the stop is that of "John F. Kennedy" or "J. K. Rowling", and not of "Option B."."""
    if not (text[mark - 1 : mark].isupper() and following.istitle()):
        return False
    name = _NAME_AND_INITIAL.search(text, max(0, mark - _LONGEST_NAME), mark + 1)
    opener = following.rstrip(",").lower()
    if opener in _SENTENCE_OPENERS or ends_phrase(opener):
        return False
    return name[1] not in _LABELS if name else _INITIAL.fullmatch(following) is not None


@lru_cache(maxsize=8192)
def _breaks_after(word: str, lower_case_follows: bool) -> bool:
    # In a reply, a capital and a stop is far more often an option letter than an initial.
    if len(word) == 2 and not lower_case_follows:
        return True
    return _sentence_detector()(f"{word} {'next' if lower_case_follows else 'Next'}")


@cache
def _word_tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import RegexpTokenizer

    tokenize: Callable[[str], list[str]] = RegexpTokenizer(_WORD).tokenize
    return tokenize


@cache
def _sentence_detector() -> Callable[[str], bool]:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types.update(_ABBREVIATIONS)
    detect: Callable[[str], bool] = PunktSentenceTokenizer(parameters).text_contains_sentbreak
    return detect
