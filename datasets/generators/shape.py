"""The structure of a set of facts, apart from their names and their order."""

from collections.abc import Sequence

Fact = tuple[str, tuple[int, ...]]  # a label, and the things that it relates


def shape(facts: Sequence[Fact]) -> list[Fact]:
    """The facts with each thing replaced by its role, so that renaming or reordering is unseen.

    Roles come from three rounds of colour refinement (Weisfeiler-Leman). Two different structures
    may now and then get one shape, which only merges their clusters.
    """
    described = [(label, (0,) * len(things)) for label, things in facts]
    for _ in range(3):
        uses: dict[int, list[tuple[int, Fact]]] = {}
        for (_, things), description in zip(facts, described, strict=True):
            for place, thing in enumerate(things):
                uses.setdefault(thing, []).append((place, description))
        roles = sorted(sorted(use) for use in uses.values())
        role = {thing: roles.index(sorted(use)) for thing, use in uses.items()}
        described = [(label, tuple([role[thing] for thing in things])) for label, things in facts]
    return sorted(described)
