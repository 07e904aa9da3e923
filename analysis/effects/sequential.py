"""Tests that are repeated as a study goes on, and that hold at all of their looks together.

A study that may stop early is judged by Jennison and Turnbull's (1989) repeated tests, at equally
spaced looks, with Kim and DeMets's (1987) spending function α·t². The cases scope has rounds of
unequal sizes, and spends the same on each.
"""

from collections.abc import Sequence
from functools import cache
from math import inf, pi, sqrt

import numpy as np
from scipy.special import ndtr  # the inverses of the normal and of Student's t

from wordtrial.analysis.effects.interval import ALPHA, Floats

LOOKS = 10
_GRID = 160  # points at which the paths that have not stopped are followed
_FAR = 6  # standard deviations. A one-sided test follows the paths down to here
_ALPHAS = ALPHA * 2.0 ** np.arange(-14, 5)


def _boundaries(sizes: Sequence[int], spent: Sequence[float], sides: int) -> tuple[float, ...]:
    """For each look, the z that is first crossed there with the chance that the look may spend.

    By Armitage, McPherson and Rowe's (1969) recursion on a sum of normal steps.
    """
    from scipy.optimize import brentq

    nodes, weights = np.polynomial.legendre.leggauss(_GRID)
    sums, mass, before = np.zeros(1), np.ones(1), 0
    values = []
    for size, spend in zip(sizes, spent, strict=True):
        step, spread = sqrt(size - before), sqrt(size)
        top = float(brentq(_overspent, 0, 12 * spread, args=(sums, mass, step, spend / sides)))
        half = top if sides == 2 else (top + _FAR * spread) / 2
        grid = top - half + half * nodes
        density = np.exp(-((np.subtract.outer(grid, sums) / step) ** 2) / 2) / sqrt(2 * pi) / step
        sums, mass, before = grid, half * weights * (density @ mass), size
        values.append(top / spread)
    return tuple(values)


def _overspent(top: float, sums: Floats, mass: Floats, step: float, spend: float) -> float:
    return float(ndtr((sums - top) / step) @ mass - spend)


@cache
def look_boundaries(alpha: float = ALPHA) -> tuple[float, ...]:
    """For each of a study's looks, the |z| that its two-sided test must pass."""
    looks = range(1, LOOKS + 1)
    return _boundaries(looks, [alpha * (k**2 - (k - 1) ** 2) / LOOKS**2 for k in looks], sides=2)


@cache
def round_boundaries(
    rounds: tuple[int, ...], alpha: float, useful_from: int = 0
) -> tuple[float, ...]:
    """For each round, the z that one side's test must pass.

    The rounds before `useful_from` make no test, and leave their shares of `alpha` to that round.
    """
    shares = [useful_from + 1] + [1] * (len(rounds) - useful_from - 1)
    spent = [alpha * share / len(rounds) for share in shares]
    return (inf,) * useful_from + _boundaries(rounds[useful_from:], spent, sides=1)


def look_level(look: int, alpha: float = ALPHA) -> float:
    """The two-sided p that a single test must beat at this look, counted from 1."""
    return float(2 * ndtr(-look_boundaries(alpha)[look - 1]))


def repeated_p(p: float, look: int) -> float:
    """The smallest α at which a single test with this p crosses the look's boundary."""
    if not 0 < p < 1:
        return p
    levels = np.array([look_level(look, alpha) for alpha in _ALPHAS])
    inflation = np.interp(np.log(p), np.log(levels), np.log(_ALPHAS / levels))
    return min(p * float(np.exp(inflation)), 1.0)


def look_sizes(clusters: int) -> list[int]:
    """How many clusters, in the study's seeded order, each look has seen."""
    return [-(-clusters * look // LOOKS) for look in range(1, LOOKS + 1)]
