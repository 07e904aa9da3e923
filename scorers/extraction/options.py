"""Find where a reply names an option: by its letter, its text, or both."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from wordtrial.scorers.extraction import values
from wordtrial.scorers.extraction.allocations import allocation_mentions
from wordtrial.scorers.extraction.letters import CLAUSE_ENDS, letter_mentions
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.quantities import is_operand
from wordtrial.scorers.extraction.result import Mention

UNKNOWN_OPTIONS = 10  # letters read when the options are not given

_LABEL_TO_TEXT = re.compile(r"""[ .:,)\]("'–—-]{0,5}| \((?:[Oo]ption|[Cc]hoice) """)
_FULL_NAME = re.compile(r"(?:[A-Z][\w'-]*\.? ){1,3}[A-Z][\w'-]+")
_TITLES = frozenset({"mrs", "miss", "the", "sir", "lady", "lord"})
_FUNCTION_WORDS = frozenset({"no", "none", "neither", "both", "all", "one"})

_Key = TypeVar("_Key")


class _Keys(NamedTuple):
    """What singles out one option, with that option's letter."""

    phrases: dict[str, str]
    numbers: dict[Fraction | None, str]
    names: frozenset[str]  # the phrases that need their capital, so that "will" is not Will


def letters_for(choices: tuple[str, ...]) -> str:
    return ascii_uppercase[: len(choices) or UNKNOWN_OPTIONS]


def option_mentions(reply: Plain, choices: tuple[str, ...]) -> list[Mention]:
    """Every mention, in order. A letter takes in the option text that follows it."""
    found = [*letter_mentions(reply, letters_for(choices)), *_text_mentions(reply, choices)]
    found.sort(key=lambda mention: (mention.start, -mention.end, not mention.labelled))
    mentions: list[Mention] = []
    for mention in found:
        if not mentions:
            mentions.append(mention)
            continue
        last = mentions[-1]
        if mention.end <= last.end:
            continue  # "Ann" in "Ann Marie", or the letter in "Office A gets more light"
        if mention.start < last.end or _restates(reply, last, mention):
            answers = mention.answers if mention.labelled > last.labelled else last.answers
            mentions[-1] = Mention(last.start, mention.end, answers, True)
        else:
            mentions.append(mention)
    return mentions


def _restates(reply: Plain, first: Mention, second: Mention) -> bool:
    """Whether two neighbours are one mention, as in "B) granite" or "granite (B)"."""
    gap = reply.text[first.end : second.start] if second.start - first.end < 10 else "far"
    if not _LABEL_TO_TEXT.fullmatch(gap):
        return False
    if first.answers == second.answers:
        return "." not in gap or first.end - first.start <= 3
    is_label = first.end - first.start <= 3 and reply.text[first.start : first.end].isupper()
    return is_label and not second.labelled and "," not in gap and gap != ". "


def _text_mentions(reply: Plain, choices: tuple[str, ...]) -> Iterator[Mention]:
    keys, text = _keys(choices), reply.lower
    for phrase, letter in keys.phrases.items():
        start = text.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            common = phrase in _FUNCTION_WORDS or (
                phrase in keys.names
                and reply.text[start].islower()
                and text[end : end + 4] != " is "
            )
            whole = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
            if whole and (not common or CLAUSE_ENDS.match(text, end)):
                yield Mention(start, end, (letter,))
            start = text.find(phrase, end)
    yield from allocation_mentions(text, keys.phrases)
    for number in values.numerals(text, 0, len(text)) if keys.numbers else ():
        owner = keys.numbers.get(values.fraction(values.written(number)))
        if owner and not values.is_symbolic(text, number.end()) and not is_operand(number):
            yield Mention(values.signed_start(number), number.end(), (owner,))


@lru_cache(maxsize=4096)
def _keys(choices: tuple[str, ...]) -> _Keys:
    letters = letters_for(choices)
    texts = [" ".join(Plain(choice).text.split()).rstrip(".") for choice in choices]
    options = list(zip(texts, letters, strict=False))
    phrases = _unshared(
        (text.lower(), letter)
        for text, letter in options
        # An option that is itself a letter in use yields to the label.
        if text.upper() not in ("", *letters) and not values.is_bare_numeral(text)
    )
    name_parts = _unshared(
        (part, letter)
        for text, letter in options
        if _FULL_NAME.fullmatch(text)
        for part in text.lower().replace(".", "").split()
        if len(part) > 2 and part not in _TITLES
    )
    numbers = _unshared(
        (values.value_of(text.lower()), letter) for text, letter in options if text.count(" ") < 3
    )
    numbers.pop(None, None)
    names = {text.lower() for text in texts if text.istitle() and text.isalpha()}
    return _Keys(name_parts | phrases, numbers, frozenset(names | set(name_parts)))


def _unshared(pairs: Iterable[tuple[_Key, str]]) -> dict[_Key, str]:
    owners = defaultdict(set)
    for key, letter in pairs:
        owners[key].add(letter)
    return {key: letters.pop() for key, letters in owners.items() if len(letters) == 1}
