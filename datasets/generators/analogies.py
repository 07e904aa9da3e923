"""Two accounts with one relational structure, to be mapped on to each other."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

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

# Members, relations and links. At level 3 each member gives and takes one link of each relation,
# so that counting links is no help.
SIZES = {1: (5, 2, 5), 2: (7, 3, 10), 3: (8, 3, 24)}


class Relation(NamedTuple):
    """One member stands in a relation to another."""

    relation: int
    source: int
    target: int


class Account(NamedTuple):
    """The words in which one of the two accounts is told."""

    opening: str
    names: list[str]
    verbs: list[str]

    def clause(self, link: Relation) -> str:
        """One link in words."""
        return f"{self.names[link.source]} {self.verbs[link.relation]} {self.names[link.target]}"

    def told(self, dice: Dice, links: list[Relation]) -> str:
        """The whole account, with its links in a random order."""
        return f"{self.opening} {sentences(map(self.clause, dice.shuffled(links)))}"


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """Two accounts, and a question about a member's counterpart or a new link's."""
    size, relations, _ = SIZES[level]
    links = first_success(lambda: _structure(dice, level))
    words = settings("analogies")
    first, second = (_account(dice, s, size, relations) for s in dice.sample(words["settings"], 2))
    verbs = listed(f'"{a}" matches "{b}"' for a, b in zip(first.verbs, second.verbs, strict=True))
    # The options are drawn before the question, so none of them is a likelier key than another.
    if dice.chance():
        members = dice.sample(range(size), 4)
        options = [second.names[member] for member in members]
        ask = words["counterpart"].format(first.names[members[0]])
        asked: Fact = ("counterpart", (members[0],))
    else:
        news = first_success(lambda: _new_links(dice, links, size, relations))
        options = [second.clause(link) for link in news]
        ask = words["inference"].format(first.clause(news[0]))
        asked = _fact("inference", news[0])
    pairs = listed(f"{a} matches {b}" for a, b in zip(first.names, second.names, strict=True))
    return Draft(
        question=paragraphs(
            f"First account: {first.told(dice, links)}",
            f"Second account: {second.told(dice, links)}",
            f"{words['terms']} Here {verbs}." if level == 1 else words["terms"],
            ask,
        ),
        answer=capital(options[0]),
        distractors=[capital(option) for option in options[1:]],
        why=f"Only one mapping keeps every link: {verbs}; {pairs}.",
        structure=shape([asked, *(_fact("link", link) for link in links)]),
    )


def _fact(label: str, link: Relation) -> Fact:
    # A relation is only a name too. Negative numbers keep it apart from the members.
    return label, (-1 - link.relation, link.source, link.target)


def _account(dice: Dice, setting: dict[str, Any], size: int, relations: int) -> Account:
    names = [setting["member"].format(label) for label in dice.sample(setting["labels"], size)]
    return Account(setting["opening"], names, dice.sample(setting["verbs"], relations))


def _structure(dice: Dice, level: int) -> list[Relation] | None:
    """Connected links that map on to themselves in only one way."""
    size, relations, count = SIZES[level]
    if level == 3:
        links = [link for r in range(relations) for link in _round(dice, r, size)]
    else:
        pairs = [dice.shuffled((n, dice.between(0, n - 1))) for n in range(1, size)]
        while len(pairs) < count:
            pair = dice.sample(range(size), 2)
            if pair not in pairs and pair[::-1] not in pairs:
                pairs.append(pair)
        links = [Relation(n % relations, *pair) for n, pair in enumerate(dice.shuffled(pairs))]
    walk = _walk(links)
    if len(walk) < len(links):
        return None
    by_relation = [[link for link in links if link.relation == r] for r in range(relations)]
    mappings = [
        mapping for renamed in permutations(by_relation) for mapping in _mappings(walk, renamed, {})
    ]
    return links if len(mappings) == 1 else None


def _round(dice: Dice, relation: int, size: int) -> list[Relation]:
    """One ring through all the members, or two rings that share them out."""
    order = dice.shuffled(range(size))
    cut = dice.pick((0, 3, 4))
    rings = order[:cut], order[cut:]
    return [Relation(relation, ring[n - 1], ring[n]) for ring in rings for n in range(len(ring))]


def _walk(links: list[Relation]) -> list[Relation]:
    """The links that can be reached from the first, each touching an earlier one."""
    walk: dict[Relation, None] = {}
    members = [links[0].source]
    for member in members:
        for link in links:
            if member in (link.source, link.target):
                walk[link] = None
                members += [end for end in (link.source, link.target) if end not in members]
    return list(walk)


def _mappings(
    walk: list[Relation], links: Sequence[list[Relation]], known: dict[int, int]
) -> Iterator[dict[int, int]]:
    """Each one-to-one extension of `known` that puts `walk` on `links`, listed by relation."""
    if not walk:
        yield known
        return
    relation, source, target = walk[0]
    start, end = known.get(source), known.get(target)
    for _, a, b in links[relation]:
        if start in (a, None) and end in (b, None):
            extended = known | {source: a, target: b}
            if len(set(extended.values())) == len(extended):
                yield from _mappings(walk[1:], links, extended)


def _new_links(
    dice: Dice, links: list[Relation], size: int, relations: int
) -> list[Relation] | None:
    """Four links that the accounts lack, from either of two members to either of two others."""
    relation = dice.between(0, relations - 1)
    members = dice.sample(range(size), 4)
    news = [Relation(relation, source, target) for source in members[:2] for target in members[2:]]
    return None if any(link in links for link in news) else dice.shuffled(news)
