"""Crossed designs: each factor's main effect, and the interaction of each two.

A main effect is the mean of the arms at one level less that of the arms at the reference level. An
interaction is how far one factor's effect changes with another's level. Both are contrasts within
each item, so they are paired, clustered and checked as any effect is.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.comparison import Comparison, pooled
from wordtrial.analysis.effects.effects import table_of
from wordtrial.analysis.effects.paired import crossed_weights
from wordtrial.analysis.findings import examined
from wordtrial.analysis.layout.tables import points
from wordtrial.records import FACTOR_PREFIX

Levels = dict[str, dict[str, str]]  # by arm, its level of each factor
_FIRST_COLUMNS = ["term", "level", "effect_pp", "low_pp", "high_pp", "verdict"]


class LevelChange(NamedTuple):
    """A change of one factor, from its reference level to another."""

    factor: str
    level: str
    reference: str


def factors_of(trials: pd.DataFrame) -> list[str]:
    """The names of the factors that the trials' columns give."""
    columns = (name for name in map(str, trials) if name.startswith(FACTOR_PREFIX))
    return [name.removeprefix(FACTOR_PREFIX) for name in columns if has(trials, name)]


def factor_effects(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The main effects, and then the two-way interactions, as one Holm family."""
    levels = _levels(trials)
    references = levels.get(design.baseline) or next(iter(levels.values()), {})
    steps = [
        LevelChange(factor, level, reference)
        for factor, reference in references.items()
        for level in dict.fromkeys(own[factor] for own in levels.values())
        if level != reference
    ]
    pairs = [pair for pair in combinations(steps, 2) if pair[0].factor != pair[1].factor]
    found = {term: _comparison(trials, levels, term) for term in [*zip(steps), *pairs]}
    terms = {term: one for term, one in found.items() if one}
    if not terms:
        raise UnsupportedError("no two arms differ in just one factor")
    table = table_of(
        list(terms.values()), replace(examined(trials, design), scope="general"), "holm"
    )
    is_real = dict(zip(terms, table["verdict"].isin(["helps", "hurts"]), strict=True))
    table = table.assign(
        term=[":".join(step.factor for step in term) for term in terms],
        level=[":".join(step.level for step in term) for term in terms],
        depends_on=[" ".join(_dependences(trials, levels, term, is_real)) for term in terms],
    )
    return table[[*_FIRST_COLUMNS, *table.columns.drop(_FIRST_COLUMNS)]]


def _levels(trials: pd.DataFrame) -> Levels:
    """An arm that is no part of the crossing, such as a placebo beside it, has none."""
    if not (factors := factors_of(trials)):
        raise UnsupportedError("the study has no factors")
    columns = [FACTOR_PREFIX + name for name in factors]
    arms = trials[["condition", *columns]].dropna().drop_duplicates("condition")
    rows: list[Any] = arms.to_numpy().tolist()
    return {arm: dict(zip(factors, own, strict=True)) for arm, *own in rows}


def _comparison(
    trials: pd.DataFrame, levels: Levels, term: tuple[LevelChange, ...]
) -> Comparison | None:
    if not (weights := crossed_weights(levels, term)):
        return None
    if len(term) == 1:
        names = f"{term[0].factor}={term[0].level}", f"{term[0].factor}={term[0].reference}"
    else:
        names = (
            " with ".join(f"{step.factor}={step.level}" for step in term),
            "the sum of their effects",
        )
    return pooled(trials, weights, *names)


def _dependences(
    trials: pd.DataFrame,
    levels: Levels,
    term: tuple[LevelChange, ...],
    is_real: Mapping[tuple[LevelChange, ...], bool],
) -> Iterator[str]:
    """A sentence on each factor that a main effect interacts with, or that limits where it ran."""
    tested = crossed_weights(levels, term)
    for other in sorted(next(iter(levels.values())).keys() - {step.factor for step in term}):
        met, everywhere = ({levels[arm][other] for arm in arms} for arms in (tested, levels))
        if met != everywhere:
            yield f"It was tested only at {other}={' and '.join(sorted(met))}."
    partners = (pair for pair in is_real if len(term) == 1 < len(pair) and term[0] in pair)
    others = {step.factor for pair in partners if is_real[pair] for step in pair}
    opening = "That is a mean, and its effect depends"
    for other in sorted(others - {term[0].factor}):
        by_level: dict[str, Levels] = defaultdict(dict)
        for arm, own in levels.items():
            by_level[own[other]][arm] = own
        effects = [
            f"{points(100 * found.effect.value)} points at {other}={level}"
            for level, arms in by_level.items()
            if (found := _comparison(trials, arms, term))
        ]
        yield f"{opening} on {other}: {', '.join(effects)}."
        opening = "It also depends"
