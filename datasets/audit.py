"""Whether items can be answered without reasoning, or are asked twice.

A strategy is a way of answering that skips the reasoning, such as picking the longest option. One
that beats chance, allowing for clusters and for the number of tests, is a finding.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.findings import NOTHING, Finding
from wordtrial.phrasing import some
from wordtrial.templates import as_text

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

ALL_TASKS = "all"  # the `task` of a finding about several tasks together
FALSE_ALARM_RATE = 0.01  # of the whole audit
SMALLEST_GAIN = 0.03  # in a large set, a cue can be certain and still too weak to matter
FEWEST_ITEMS = 5
# Fewer clusters than this, with more items than this in each on average, are topics, not twins.
TOPIC_LIMIT = 10
_NEGLIGIBLE = 1e-30

EXAMPLES = 3

# Only punctuation that ends a word or a phrase: "1.5" is not "15", and "5!" is not "5".
_PUNCTUATION = re.compile(r"[.,;:?]+(?!\S)|(?<!\d)!+(?!\S)|[\"'\u2018\u2019\u201c\u201d](?=\w)")


def audit_items(items: Sequence[Item]) -> list[Finding]:
    """The cues that beat chance, in all the items together and in each task, and any repeats."""
    keyed = [item for item in items if item.kind != "free"]
    return [*(cue_findings(keyed) if keyed else ()), *duplicate_findings(items)]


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
    """A way of answering without reasoning."""

    code: str
    description: str
    family: str  # the items that it applies to
    guess: Callable[[Surface], Guess]


def surface_of(item: Item) -> Surface:
    """What can be seen of an item without reading it."""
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
    """How often each key occurs among the items of one family."""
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


class _Group(NamedTuple):
    items: Counter[Surface]
    independent: Counter[Surface]  # the first item of each cluster


def cue_findings(items: Sequence[Item]) -> list[Finding]:
    """The strongest cue of each code. The pooled items and the tasks each get half of the risk."""
    by_task = defaultdict(list)
    for item in items:
        by_task[item.task].append(item)
    groups = {task: _group(members) for task, members in by_task.items()}
    tested = {task: group for task, group in groups.items() if group.items.total() >= FEWEST_ITEMS}
    findings: list[Finding] = []
    risk = FALSE_ALARM_RATE
    if len(groups) > 1:
        risk /= 2
        pooled = _Group(Counter(), Counter())
        for group in groups.values():
            pooled.items.update(group.items)
            pooled.independent.update(group.independent)
        findings += _findings(ALL_TASKS, pooled, risk)
    for task, group in tested.items():
        findings += _findings(task, group, risk / len(tested))
    return findings


def _group(items: Sequence[Item]) -> _Group:
    surfaces = [surface_of(item) for item in items]
    clusters = len({item.cluster or item.id for item in items})
    are_topics = clusters < TOPIC_LIMIT < len(items) / clusters
    firsts: dict[object, Surface] = {}
    for item, surface in zip(items, surfaces, strict=True):
        content = (item.context, item.question, item.choices)
        firsts.setdefault(item.cluster if item.cluster and not are_topics else content, surface)
    return _Group(Counter(surfaces), Counter(firsts.values()))


def _findings(task: str, group: _Group, risk: float) -> Iterator[Finding]:
    strategies = list(strategies_for(group.items))
    strategies.sort(key=lambda strategy: _gain(_guesses(strategy, group.items)), reverse=True)
    reported = set()
    for strategy in strategies:
        flaw = (strategy.code, strategy.family)
        if flaw not in reported and _beats_chance(strategy, group, risk / len(strategies)):
            reported.add(flaw)
            message = _message(strategy, group.items)
            yield Finding(strategy.code, message, withholds=NOTHING, task=task)


def _beats_chance(strategy: Strategy, group: _Group, risk: float) -> bool:
    """It has to pay on the items as they are asked, and also with each cluster counted once."""
    guesses = _guesses(strategy, group.items)
    return (
        _gain(guesses) >= SMALLEST_GAIN
        and chance_of_luck(guesses) <= risk
        and chance_of_luck(_guesses(strategy, group.independent)) <= risk
    )


def _guesses(strategy: Strategy, surfaces: Counter[Surface]) -> Counter[Guess]:
    guesses: Counter[Guess] = Counter()
    for surface, count in surfaces.items():
        if surface.family == strategy.family:
            guesses[strategy.guess(surface)] += count
    return guesses


def _gain(guesses: Counter[Guess]) -> float:
    return accuracy(guesses) - chance_accuracy(guesses)


def _message(strategy: Strategy, surfaces: Counter[Surface]) -> str:
    guesses = _guesses(strategy, surfaces)
    message = (
        f"{strategy.description} scores {accuracy(guesses):.0%} on {guesses.total():,} "
        f"{strategy.family} items, where chance gives {chance_accuracy(guesses):.0%}."
    )
    if (strategy.code, strategy.family) != ("key_imbalance", "multiple-choice"):
        return message
    keys = keys_of(surfaces, strategy.family)
    letters = LETTERS[: max(surface.options for surface in surfaces)]
    return f"{message} Keys: {', '.join(f'{letter} {keys[letter]:,}' for letter in letters)}."


def accuracy(guesses: Counter[Guess]) -> float:
    """The share that a strategy gets right, on average."""
    right = sum(count * guess.has_key / guess.shortlist for guess, count in guesses.items())
    return right / guesses.total()


def chance_accuracy(guesses: Counter[Guess]) -> float:
    """The share that guessing at random gets right, on average."""
    return sum(count / guess.options for guess, count in guesses.items()) / guesses.total()


def chance_of_luck(guesses: Counter[Guess]) -> float:
    """The exact probability of as many shortlisted keys or more, if each key is drawn at random.

    Ties and option counts give each item its own chance, so the count is Poisson binomial: the
    convolution of one binomial for each distinct chance.
    """
    import numpy as np
    from scipy.special import betaln, xlog1py, xlogy  # scipy.stats takes a second to import

    sizes: Counter[float] = Counter()
    for guess, count in guesses.items():
        sizes[guess.shortlist / guess.options] += count
    distribution, least = np.ones(1), 0
    for chance, size in sizes.items():
        right = np.arange(size + 1)
        log_ways = -np.log(size + 1) - betaln(right + 1, size - right + 1)
        masses = np.exp(log_ways + xlogy(right, chance) + xlog1py(size - right, -chance))
        likely = np.flatnonzero(masses > _NEGLIGIBLE)
        distribution = np.convolve(distribution, masses[likely])
        least += int(likely[0])
    hits = sum(count for guess, count in guesses.items() if guess.has_key)
    return float(distribution[max(hits - least, 0) :].sum())


def duplicate_findings(items: Sequence[Item]) -> list[Finding]:
    """Items that are asked twice, and options that are offered twice."""
    return [*_repeated_items(items), *_repeated_options(items)]


def _plain(text: str) -> str:
    return " ".join(_PUNCTUATION.sub("", unicodedata.normalize("NFC", text).casefold()).split())


def _repeated_items(items: Sequence[Item]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for item in items:
        options = tuple(sorted(map(_plain, item.choices)))
        inputs = tuple(_plain(as_text(item.variables.get(name))) for name in item.inputs)
        asked = _plain(item.context), _plain(item.question), options, inputs
        alike[asked, item.turns, item.later_turns].append(item)
    by_task = defaultdict(list)
    for copies in alike.values():
        if len(copies) > 1:
            tasks = {item.task for item in copies}
            by_task[tasks.pop() if len(tasks) == 1 else ALL_TASKS].append(copies)
    for task, repeats in by_task.items():
        repeats.sort(key=_keys_differ, reverse=True)
        examples = some(map(_describe, repeats), EXAMPLES, "; ")
        message = f"The same question and options recur: {examples}."
        yield Finding("duplicates", message, withholds=NOTHING, task=task)


def _keys_differ(copies: Sequence[Item]) -> bool:
    return len({frozenset(map(_plain, item.key_texts)) for item in copies}) > 1


def _describe(copies: Sequence[Item]) -> str:
    ids = some((item.id for item in copies), EXAMPLES, " = ")
    return f"{ids} (with different keys)" if _keys_differ(copies) else ids


def _repeated_options(items: Sequence[Item]) -> Iterator[Finding]:
    """Letter case counts here, since it can be the very thing asked: "Aa" or "aa"."""
    by_task = defaultdict(list)
    for item in items:
        if len({" ".join(option.split()) for option in item.choices}) < len(item.choices):
            by_task[item.task].append(item.id)
    for task, ids in by_task.items():
        message = f"An option is offered twice in: {some(ids, EXAMPLES, '; ')}."
        yield Finding("repeated_options", message, withholds=NOTHING, task=task)
