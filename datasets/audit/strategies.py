"""Ways of answering that skip the reasoning."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wordtrial.datasets.item import LETTERS, Item

# An open question has no chance level, so it is held to that of a choice among four at most.
MOST_OPEN_OPTIONS = 4

_WORD = re.compile(r"\w+")
_FUNCTION_WORDS = frozenset(
    _WORD.findall("a an and are as at be by for from in is it of on or that the to was were with")
)
_OPTION_CUES = (
    ("longest_option", "Picking the longest option"),
    ("shortest_option", "Picking the shortest option"),
    ("word_overlap", "Picking the option that shares most words with the question"),
    ("word_overlap", "Picking the option that shares fewest words with the question"),
)


class Guess(NamedTuple):
    """A strategy narrows an item's options down to a shortlist, and picks from it at random."""

    shortlist: int
    options: int
    has_key: bool


class Surface(NamedTuple):
    """All that the strategies see of an item. Many items share one, which keeps an audit fast."""

    family: str
    answer: str
    options: int = 0
    guesses: tuple[Guess, ...] = ()  # one for each of _OPTION_CUES


@dataclass(frozen=True)
class Strategy:
    code: str
    description: str
    family: str  # the items that it applies to
    guess: Callable[[Surface], Guess]


def surface_of(item: Item) -> Surface:
    if item.kind == "validity":
        return Surface("VALID/INVALID", item.answer)
    if item.kind != "choice":
        return Surface("open", item.answer.casefold())
    asked = _words(f"{item.context} {item.question}") - _FUNCTION_WORDS
    lengths = [len(option) for option in item.choices]
    overlaps = [len(_words(option) & asked) for option in item.choices]
    key = LETTERS.index(item.answer)
    guesses = tuple(
        Guess(scores.count(best), len(scores), scores[key] == best)
        for scores in (lengths, overlaps)
        for best in (max(scores), min(scores))
    )
    return Surface("multiple-choice", item.answer, len(item.choices), guesses)


def strategies_for(surfaces: Counter[Surface]) -> Iterator[Strategy]:
    """Every strategy that applies to some of the items."""
    if most_options := max(surface.options for surface in surfaces):
        for letter in LETTERS[:most_options]:
            yield _always_letter(letter)
            if most_options > 2:
                yield _never_letter(letter)
        yield from map(_option_cue, range(len(_OPTION_CUES)))
    if keys_of(surfaces, "VALID/INVALID"):
        yield from _always_one_of(["VALID", "INVALID"], "VALID/INVALID")
    commonest = keys_of(surfaces, "open").most_common(MOST_OPEN_OPTIONS)
    yield from _always_one_of([answer for answer, _ in commonest], "open")


def keys_of(surfaces: Counter[Surface], family: str) -> Counter[str]:
    keys: Counter[str] = Counter()
    for surface, count in surfaces.items():
        if surface.family == family:
            keys[surface.answer] += count
    return keys


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _option_cue(place: int) -> Strategy:
    code, description = _OPTION_CUES[place]
    return Strategy(code, description, "multiple-choice", lambda item: item.guesses[place])


def _always_letter(letter: str) -> Strategy:
    def guess(item: Surface) -> Guess:
        if letter not in LETTERS[: item.options]:
            return Guess(item.options, item.options, True)
        return Guess(1, item.options, item.answer == letter)

    return Strategy("key_imbalance", f"Always answering {letter}", "multiple-choice", guess)


def _never_letter(letter: str) -> Strategy:
    def guess(item: Surface) -> Guess:
        shortlist = item.options - (letter in LETTERS[: item.options])
        return Guess(shortlist, item.options, item.answer != letter)

    return Strategy("key_imbalance", f"Guessing any option but {letter}", "multiple-choice", guess)


def _always_one_of(answers: Sequence[str], family: str) -> Iterator[Strategy]:
    options = max(len(answers), 2)

    def always(answer: str) -> Strategy:
        def guess(item: Surface) -> Guess:
            return Guess(1, options, item.answer == answer)

        return Strategy("key_imbalance", f"Always answering {answer[:40]!r}", family, guess)

    return map(always, answers)
