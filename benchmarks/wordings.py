"""False verdicts about a rule, coverage and power, where its wordings differ in their effects.

python -m benchmarks.wordings [--studies N]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from benchmarks.targets import verdict
from tests.support.wordings import worded_trials
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.comparison import comparisons
from wordtrial.analysis.effects.sequential import look_sizes
from wordtrial.analysis.effects.verdicts import tested_together

MOST_FALSE, LEAST_COVERAGE, LEAST_POWER = 0.06, 0.93, 0.88
# Each has 1,600 calls an arm, and a crossed one has them at eight wordings.
DESIGNS = {
    "dealt, 1 model, 400 items x 4 trials": {"items": 400, "trials": 4},
    "dealt, 1 model, 1,600 items": {"items": 1600},
    "dealt, 4 models, 400 items": {"items": 400, "models": 4},
    "crossed, 1 model, 200 items": {"items": 200, "crossed": True},
    "crossed, 4 models, 50 items": {"items": 50, "crossed": True, "models": 4},
    "dealt in both arms, 1 model, 1,600 items": {"items": 1600, "both": True},
}


def judged(trials, design):
    """The verdict and the interval, before any caveat, since none changes a helps or a hurts."""
    (tested,) = tested_together(comparisons(trials, [("arm1", "control")]), design, "holm", False)
    return tested.direction, *tested.effect.interval(tested.alpha)


def rates(studies, effect_pp, **size):
    """The shares of studies with a helps, with a hurts, and whose interval holds the effect."""
    rng = np.random.default_rng(0)
    found = [judged(worded_trials(rng, effect_pp, **size), Design()) for _ in range(studies)]
    direction, low, high = np.array(found).T
    covered = (low <= effect_pp / 100) & (effect_pp / 100 <= high)
    return np.mean(direction > 0), np.mean(direction < 0), np.mean(covered)


def false_at_any_look(studies, **size):
    rng, false = np.random.default_rng(1), 0
    for _ in range(studies):
        trials = worded_trials(rng, 0, items=1600, **size)
        false += any(
            judged(trials[trials["item"] < items], Design(looks={"arm1": look}))[0]
            for look, items in enumerate(look_sizes(1600), 1)
        )
    return false / studies


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=4000, help="for each figure")
    studies, met = parser.parse_args().studies, []
    worlds = [{"sd_pp": sd, "wordings": count} for sd, count in product((0, 2, 5), (4, 8, 16))]
    with ProcessPoolExecutor() as pool:
        nulls = {
            name: [pool.submit(rates, studies, 0, **world, **size) for world in worlds]
            for name, size in DESIGNS.items()
        }
        gains = {
            name: pool.submit(rates, studies, 5, sd_pp=2, wordings=8, **size)
            for name, size in DESIGNS.items()
        }
        looks = [pool.submit(false_at_any_look, studies // 2, **world) for world in worlds]
    print("Columns: " + ", ".join(f"SD {w['sd_pp']} with {w['wordings']}" for w in worlds))
    for name, jobs in nulls.items():
        helps, hurts, covered = np.array([job.result() for job in jobs]).T
        power, _, covered_gain = gains[name].result()
        coverage = min(*covered, covered_gain)
        met += [max(helps + hurts) <= MOST_FALSE, coverage >= LEAST_COVERAGE, power >= LEAST_POWER]
        print(name)
        print(f"  false: {' '.join(f'{x:.1%}' for x in helps + hurts)}: {verdict(met[-3])}")
        print(f"  lowest coverage: {coverage:.1%}: {verdict(met[-2])}")
        print(f"  power at 5 points, SD 2, 8 wordings: {power:.1%}: {verdict(met[-1])}")
    false = [job.result() for job in looks]
    met.append(max(false) <= MOST_FALSE)
    print(f"False at any of ten looks: {' '.join(f'{x:.1%}' for x in false)}: {verdict(met[-1])}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
