"""How confident to be about a random member of a mixed population, given some evidence.

The four options answer four questions about one population, and any of them may be the one asked.
"""

from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    first_success,
    listed,
    paragraphs,
    sentences,
    settings,
)

CERTAIN = 100 * 100  # chances are whole numbers, so that no machine rounds differently
SPACING = 3  # the least gap between options, in points
EVENTS = {
    "source": "{0}",
    "trait": "{0}",
    "both": "both {0} and {1}",
    "either": "{0} or {1} (or both)",
    "one": "either {0} or {1} (but not both)",
}
COMPOUNDS = ("both", "either", "one")
SIZES = {1: ((2, 3), 2), 2: ((2, 3), 3), 3: ((3, 4), 5)}  # sources, and traits


class Population(NamedTuple):
    """Members of several sources, among which each trait has its own rate."""

    shares: list[int]  # of each source, in percent
    rates: list[list[int]]  # of each trait within each source, in percent


class Event(NamedTuple):
    """Something that may hold of a member, or a report that it does."""

    kind: str
    about: tuple[int, ...]  # a source, or one or two traits
    holds: bool = True
    error: int = 0  # the percentage of wrong answers from whoever reports it
    echoed: bool = False  # someone repeats the report, which adds nothing


class Query(NamedTuple):
    """What is known of a member, and what is asked."""

    clues: list[Event]
    target: Event


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A question of probability. The turn gives the key's rank among the options."""
    population, queries = first_success(lambda: _puzzle(dice, level))
    others = sorted(queries)
    percent = others.pop(turn)
    query = queries[percent]
    words = settings("calibration")
    setting = dict(dice.pick(words["settings"]))
    setting["sources"] = dice.sample(setting["sources"], len(population.shares))
    setting["traits"] = dice.sample(setting["traits"], len(population.rates[0]))
    style, denied = dice.pick(("percent", "count", "ratio")), dice.chance(0.3)
    shares = _shares(dice, population.shares, style, setting)
    rates = sentences(_rates(population, setting, denied=denied), "\n")
    clues = [_clue(clue, setting) for clue in query.clues]
    weights = _weights(population, query.clues)
    updated = listed(
        f"{100 * weight / sum(weights):.1f}% {source}"
        for weight, source in zip(weights, setting["sources"], strict=True)
    )
    target = f"{'' if query.target.holds else 'not '}{_event(query.target, setting)}"
    kinds = sorted((clue.kind, clue.holds, clue.error > 0, clue.echoed) for clue in query.clues)
    return Draft(
        question=paragraphs(
            f"{shares}\n{rates}\n{words['independence'].format(**setting)}",
            " ".join([f"One {setting['one']} is picked at random.", *clues]),
            words["question"].format(setting["one"], target),
        ),
        answer=f"{percent}%",
        distractors=[f"{other}%" for other in others],
        why=f"Given what is known, the chances are {updated}. "
        f"So the chance that it is {target} is {float(_percent(population, query)):.2f}%.",
        structure=(len(weights), style, denied, kinds, query.target.kind, query.target.holds),
    )


def _puzzle(dice: Dice, level: int) -> tuple[Population, dict[int, Query]] | None:
    """A population, and four queries whose answers are near one another but clearly apart."""
    sources, traits = dice.pick(SIZES[level][0]), SIZES[level][1]
    cuts = [0, *sorted(dice.sample(range(5, 100, 5), sources - 1)), 100]
    by_trait = [dice.sample(range(5, 100, 5), sources) for _ in range(traits)]
    population = Population(
        [cuts[n + 1] - cuts[n] for n in range(sources)],
        [[rates[source] for rates in by_trait] for source in range(sources)],
    )
    queries: dict[int, Query] = {}
    for _ in range(4 + 2 * level):
        query = _query(dice, level, sources, traits)
        exact = _percent(population, query)
        percent = round(exact)
        is_clear = abs(float(exact) - percent) < 0.45 and 1 < percent < 99
        if is_clear and all(abs(percent - other) >= SPACING for other in queries):
            queries[percent] = query
    if len(queries) < 4:
        return None
    start = dice.between(0, len(queries) - 4)
    return population, {percent: queries[percent] for percent in sorted(queries)[start : start + 4]}


def _query(dice: Dice, level: int, sources: int, traits: int) -> Query:
    """No trait is used twice, so that within a source the events are independent."""
    unused, origins = dice.shuffled(range(traits)), dice.shuffled(range(sources))

    def event(kind: str) -> Event:
        if kind == "source":
            return Event(kind, (origins.pop(),))
        return Event(kind, tuple(unused.pop() for _ in range(1 + (kind in COMPOUNDS))))

    def clue(kind: str, *, doubtful: bool = False) -> Event:
        if kind == "source":
            return event(kind)._replace(holds=False)
        error = dice.pick((10, 15, 20, 25, 30)) if doubtful else 0
        return Event(kind, event(kind).about, dice.chance(), error, doubtful and dice.chance(0.4))

    if level == 1:
        kinds = ["trait", "trait", "trait", "", *["source"] * (sources > 2)]
        clues = [clue(kind) for kind in [dice.pick(kinds)] if kind]
    elif level == 2:
        clues = [clue(dice.pick(("trait", *COMPOUNDS))), clue("trait", doubtful=dice.chance(0.4))]
    else:
        clues = [clue(dice.pick(COMPOUNDS)), clue("trait", doubtful=dice.chance())]
        clues.append(clue(dice.pick(("trait", "trait", *COMPOUNDS)), doubtful=True))
    targets = ["trait"] * bool(unused) + list(COMPOUNDS) * (len(unused) > 1)
    if len(unused) < traits:
        targets += ["source"] * 2
    kind = dice.pick(targets)
    can_deny = kind == "trait" or (kind == "source" and sources > 2)
    return Query(clues, event(kind)._replace(holds=not (can_deny and dice.chance(0.3))))


def _chance(population: Population, source: int, event: Event) -> int:
    """The chance, out of CERTAIN, that the event is as stated for a member of one source."""
    if event.kind == "source":
        chance = CERTAIN * (event.about[0] == source)
    else:
        a, b = population.rates[source][event.about[0]], population.rates[source][event.about[-1]]
        chance = {
            "trait": 100 * a,
            "both": a * b,
            "either": 100 * (a + b) - a * b,
            "one": 100 * (a + b) - 2 * a * b,
        }[event.kind]
    return chance if event.holds else CERTAIN - chance


def _weights(population: Population, clues: list[Event]) -> list[int]:
    """Bayes' rule, short of dividing by the total."""
    weights = list(population.shares)
    for source in range(len(weights)):
        for clue in clues:
            chance = _chance(population, source, clue)
            weights[source] *= chance * (100 - clue.error) + (CERTAIN - chance) * clue.error
    return weights


def _percent(population: Population, query: Query) -> Fraction:
    weights = _weights(population, query.clues)
    hits = sum(w * _chance(population, source, query.target) for source, w in enumerate(weights))
    return Fraction(100 * hits, CERTAIN * sum(weights))


def _shares(dice: Dice, shares: list[int], style: str, setting: dict[str, Any]) -> str:
    whole, sources = f"{setting['many']} {setting['where']}", setting["sources"]
    if style == "ratio":
        ratio = " to ".join(str(share // gcd(*shares)) for share in shares)
        return f"The {whole} are {listed(sources, 'or')}, in the ratio {ratio}."
    if style == "count":
        scale = dice.pick((20, 40, 60, 80))
        whole = f"{100 * scale:,} {whole}"
        amounts = [f"{share * scale:,}" for share in shares]
    else:
        amounts = [f"{share}%" for share in shares]
    parts = (f"{amount} are {source}" for amount, source in zip(amounts, sources, strict=True))
    return f"Of the {whole}, {listed(parts)}."


def _rates(population: Population, setting: dict[str, Any], *, denied: bool) -> list[str]:
    """With `denied`, the last trait is given by the share that lacks it."""
    clauses = []
    for source, rates in zip(setting["sources"], population.rates, strict=True):
        parts = [f"{r}% are {trait}" for r, trait in zip(rates, setting["traits"], strict=True)]
        if denied:
            parts[-1] = f"{100 - rates[-1]}% are not {setting['traits'][-1]}"
        clauses.append(f"of those {source}, {listed(parts)}")
    return clauses


def _event(event: Event, setting: dict[str, Any]) -> str:
    names = setting["sources" if event.kind == "source" else "traits"]
    return EVENTS[event.kind].format(*(names[index] for index in event.about))


def _clue(clue: Event, setting: dict[str, Any]) -> str:
    # Saying what was asked fixes how the evidence arose, on which its weight depends.
    words = settings("calibration")
    slots = {
        "one": setting["one"],
        "event": _event(clue, setting),
        "result": "true" if clue.holds else "false",
    }
    if not clue.error:
        return str(words["check"].format(**slots))
    witness = words["witnesses"][clue.about[0]]
    report: str = words["report"].format(witness=witness, error=clue.error, **slots)
    return f"{report} {words['echo'].format(witness)}" if clue.echoed else report
