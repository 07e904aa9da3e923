"""Causal questions: half about mechanisms with two states, half about graphs of influence.

Levels 4 to 8 have only mechanisms.
"""

from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from wordtrial.datasets.generators import mechanisms
from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    Fact,
    capital,
    first_success,
    listed,
    paragraphs,
    sentences,
    settings,
    shape,
)

Edges = list[tuple[int, int]]  # cause and effect, sorted; a cause has the lower number
SIZES = {1: (10, 10), 2: (11, 14), 3: (12, 17)}  # quantities and direct influences


class GraphQuery(NamedTuple):
    """A question about one quantity, with the quantities that are right and wrong answers."""

    subject: int
    others: list[int]  # the further quantities that the question names
    right: list[int]
    wrong: list[int]


def _graph_draft(dice: Dice, level: int) -> Draft:
    kind = dice.pick(LEVEL_KINDS[level])
    edges, query, (key, *distractors) = first_success(lambda: _puzzle(dice, level, kind))
    words = settings("causal")
    setting = dice.pick(words["influences"])
    names = [setting["quantity"].format(label) for label in dice.shuffled(setting["labels"])]
    links = [
        f"{names[cause]} {dice.pick(words['verbs'])} {names[effect]}"
        for cause, effect in dice.shuffled(edges)
    ]
    slots = {
        "subject": names[query.subject],
        "others": listed(names[other] for other in query.others),
        "key": names[key],
    }
    facts: list[Fact] = [("causes", edge) for edge in edges]
    facts += [(kind, (query.subject, other)) for other in query.others]
    return Draft(
        question=paragraphs(
            f"{setting['opening']} {words['influence_terms']}",
            sentences(links, "\n"),
            words["questions"][kind].format(**slots),
        ),
        answer=capital(names[key]),
        distractors=[capital(names[distractor]) for distractor in distractors],
        why=capital(words["reasons"][kind].format(**slots)),
        structure=shape(facts),
    )


def _puzzle(dice: Dice, level: int, kind: str) -> tuple[Edges, GraphQuery, list[int]] | None:
    size, links = SIZES[level]
    edges = _graph(dice, size, links)
    mentions = Counter(node for edge in edges for node in edge)
    for _ in range(8):
        query = KINDS[kind](dice, edges, size, level)
        if query is None:
            continue
        for key in dice.shuffled(query.right):
            # The text names all four options equally often.
            rivals = [node for node in query.wrong if mentions[node] == mentions[key]]
            if len(rivals) >= 3:
                return edges, query, [key, *dice.sample(rivals, 3)]
    return None


def _graph(dice: Dice, size: int, links: int) -> Edges:
    """A connected graph without cycles."""
    order = dice.shuffled(range(size))
    pairs = [(order[n], dice.pick(order[:n])) for n in range(1, size)]
    edges = {(min(pair), max(pair)) for pair in pairs}
    while len(edges) < links:
        cause, effect = sorted(dice.sample(order, 2))
        edges.add((cause, effect))
    return sorted(edges)


def _downstream(edges: Edges, source: int, fixed: Collection[int] = ()) -> set[int]:
    reached = {source}
    for cause, effect in edges:
        if cause in reached and effect not in fixed:
            reached.add(effect)
    return reached


def _associated(edges: Edges, source: int, given: Collection[int]) -> set[int]:
    """Everything that is not d-separated from `source`, by Shachter's Bayes-ball rules."""
    rising, falling = {source}, set[int]()
    count = 0
    while count != (count := len(rising) + len(falling)):
        for cause, effect in edges:
            if cause not in given and (cause in rising or cause in falling):
                falling.add(effect)
            if effect in (falling if effect in given else rising):
                rising.add(cause)
    return rising | falling


def _experiment(dice: Dice, edges: Edges, size: int, level: int) -> GraphQuery | None:
    subject = dice.pick(edges)[0]
    effects = _downstream(edges, subject)
    if len(effects) < 4:
        return None
    fixed = dice.pick(sorted(effects - {subject}))
    moved = _downstream(edges, subject, [fixed])
    if level > 1 and moved | {fixed} == effects:
        return None
    indirect = [node for node in sorted(moved - {subject}) if (subject, node) not in edges]
    # A quantity that nothing influences would be too easy to strike out.
    influenced = {effect for _, effect in edges}
    return GraphQuery(subject, [fixed], indirect, sorted(influenced - moved - {fixed}))


def _adjustment(dice: Dice, edges: Edges, size: int, level: int) -> GraphQuery | None:
    """Pearl's back-door criterion, for a pair that is confounded."""
    cause = dice.between(1, size - 2)
    effects = _downstream(edges, cause)
    effect = dice.pick(sorted(effects))
    back_doors = [edge for edge in edges if edge[0] != cause]
    if effect == cause or effect not in _associated(back_doors, cause, []):
        return None
    # Only causes of the outcome are offered, since the others are too easy to strike out.
    rest = [node for node in range(effect) if node != cause and effect in _downstream(edges, node)]
    right = [
        node
        for node in rest
        if node not in effects and effect not in _associated(back_doors, cause, [node])
    ]
    return GraphQuery(cause, [effect], right, [node for node in rest if node not in right])


def _independence(dice: Dice, edges: Edges, size: int, level: int) -> GraphQuery | None:
    subject, *given = dice.sample(range(size), level + 1)
    linked = _associated(edges, subject, given)
    if linked - {*given} == _associated(edges, subject, []) - {*given}:
        return None
    neighbours = [node for edge in edges if subject in edge for node in edge]
    rest = [node for node in range(size) if node not in given and node not in neighbours]
    right = [node for node in rest if node not in linked]
    return GraphQuery(subject, given, right, [node for node in rest if node in linked])


KINDS: dict[str, Callable[[Dice, Edges, int, int], GraphQuery | None]] = {
    "experiment": _experiment,
    "adjustment": _adjustment,
    "independence": _independence,
}
LEVEL_KINDS = {1: ("experiment",), 2: tuple(KINDS), 3: ("adjustment", "independence")}


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """A question about a mechanism or a graph, by turns."""
    if turn % 2 or level in mechanisms.DEEP_SIZES:
        return mechanisms.draft(dice, level)
    return _graph_draft(dice, level)
