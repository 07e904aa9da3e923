"""The calls that stopping early saves, and its false verdicts.

python -m benchmarks.stopping [--studies N] [--null-studies N] [--only-gated]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import ceil

import numpy as np
from scipy import stats

from benchmarks.replay import Replay
from benchmarks.targets import verdict
from tests.support.traps import outcomes, table
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.effects import effects
from wordtrial.analysis.effects.interval import ALPHA
from wordtrial.analysis.effects.sequential import LOOKS, look_boundaries, look_sizes
from wordtrial.analysis.effects.stopping import may_stop

MOST_CALLS = {0: 1.05, 3: 0.80, 6: 0.40, 10: 0.22}  # by true effect, of the fixed design's
MOST_FALSE = 0.055
MOST_WORSE_PASSED = 0.035
GROWTH = 1.09  # of the largest size, for the fixed design's power
NULLS = {
    "one arm": {},
    "four arms": {"arms": 4},
    "six models": {"models": 6, "items": 130, "trials": 2},
    "unequal clusters": {"clusters": 60},
    "a ceiling": {"accuracy": 0.97},
}


def looks_worth_taking(right, cluster, margin_pp, gated):
    """By arm and look, whether a plain z comes near a verdict. It only spares the real test."""
    by_item = right.mean(axis=(1, 3))
    counts, ends = np.bincount(cluster), np.array(look_sizes(cluster.max() + 1)) - 1
    sums = np.array([np.bincount(cluster, arm - by_item[0]) for arm in by_item[1:]])
    items, total, squares, crossed, weights = (
        np.cumsum(values, axis=-1)[..., ends]
        for values in (counts, sums, sums**2, sums * counts, counts**2)
    )
    mean = total / items
    error = np.sqrt(abs(squares - 2 * mean * crossed + mean**2 * weights)) / items
    reach = 0.98 * np.array(look_boundaries(ALPHA / len(sums))) * error
    furthest = -mean if gated else abs(mean)
    return (abs(mean) > reach) | (furthest + reach < margin_pp / 100)


def run(right, cluster, margin_pp=3, gated=False):
    """The items that each arm was asked, and the verdicts of those that stopped.

    In a gated run, an arm that passes has the verdict "no worse".
    """
    worth = looks_worth_taking(right, cluster, margin_pp, gated)
    sizes = np.searchsorted(cluster, look_sizes(cluster.max() + 1))
    stopped, verdicts = {}, {}
    for look in np.flatnonzero(worth.any(axis=0)) + 1:
        looks = {f"arm{arm}": stopped.get(f"arm{arm}", look) for arm in range(1, len(right))}
        size = sizes[look - 1]
        trials = table(right[:, :, :size], cluster=cluster[:size, None])
        for arm, last in stopped.items():
            trials = trials[(trials["condition"] != arm) | (trials["item"] < sizes[last - 1])]
        rows = effects(trials, Design(looks=looks, margin_pp=margin_pp))
        stopped |= {arm: looks[arm] for arm, stops in may_stop(rows, gated).items() if stops}
        found = rows["verdict"].mask(rows["no_worse"] & gated, "no worse")
        verdicts = dict(zip(rows["condition"], found, strict=True))
        if len(stopped) == len(looks):
            break
    asked = [sizes[stopped.get(f"arm{arm}", LOOKS) - 1] for arm in range(1, len(right))]
    return asked, [verdicts[arm] for arm in stopped]


def simulated(rng, effect_pp, items, **size):
    return outcomes(rng, effect_pp, items=items, **{"accuracy": 0.8, "trials": 1} | size)


def replayed(replay, rng, effect_pp, items, **size):
    """Items are drawn with replacement. A loss turns some of the arm's right answers wrong."""
    right, _ = replay.deal(rng, rng.integers(len(replay.task), size=items), **size)
    right[1:] &= rng.random(right[1:].shape) >= -effect_pp / 100 / right[0].mean()
    return right


def fixed_size(draw, rng, sign):
    """The items of a fixed design with 80% power at 3 points."""
    pilots = [draw(rng, 3 * sign, 2000).mean(axis=(1, 3)) for _ in range(100)]
    variance = np.mean([np.var(arm - control) for control, arm in pilots])
    return ceil(variance * (stats.norm.ppf([1 - ALPHA / 2, 0.8]).sum() / 0.03) ** 2)


def calls(draw, sign, studies):
    """By effect, the share of the fixed design's calls, and of studies with a helps or hurts."""
    rng = np.random.default_rng(0)
    fixed = fixed_size(draw, rng, sign)
    items, shares = ceil(GROWTH * fixed), {}
    for effect_pp in MOST_CALLS:
        runs = [run(draw(rng, sign * effect_pp, items), np.arange(items)) for _ in range(studies)]
        found = np.mean([bool({"helps", "hurts"} & set(verdicts)) for _, verdicts in runs])
        shares[effect_pp] = np.mean([asked for asked, _ in runs]) / fixed, found
    return shares


def gated_runs(studies):
    """Print what `compare --stop-early` costs and passes, beside a study's rule."""
    rng = np.random.default_rng(2)
    fixed = fixed_size(simulated, rng, 1)
    items, passed = ceil(GROWTH * fixed), {}
    print(f"A gated run of at most {items:,} items, against a fixed design of {fixed:,}:")
    for effect_pp in (0, 1.5, -3):
        draws = [simulated(rng, effect_pp, items) for _ in range(studies)]
        gated, waiting = (
            [run(right, np.arange(items), gated=rule) for right in draws] for rule in (True, False)
        )
        now, before = (np.mean([asked for asked, _ in runs]) / fixed for runs in (gated, waiting))
        passed[effect_pp] = np.mean([verdicts == ["no worse"] for _, verdicts in gated])
        print(
            f"  {effect_pp} points: {now:.1%} of its calls, where waiting for a verdict takes "
            f"{before:.1%}. It passes {passed[effect_pp]:.1%}"
        )
    met = passed[-3] <= MOST_WORSE_PASSED
    print(f"  A loss of the margin passes in at most {MOST_WORSE_PASSED:.1%}: {verdict(met)}")
    return met


def false_verdicts(draw, studies, items=600, clusters=None, **size):
    """With a margin too narrow to stop at, every arm has all ten chances to go wrong."""
    rng, false = np.random.default_rng(1), 0
    for _ in range(studies):
        cluster = np.arange(items)
        if clusters:
            sizes = 1 + rng.multinomial(items - clusters, rng.dirichlet(np.full(clusters, 0.7)))
            cluster = np.repeat(np.arange(clusters), sizes)
        _, verdicts = run(draw(rng, 0, items, **size), cluster, margin_pp=0.01)
        false += bool({"helps", "hurts"} & set(verdicts))
    return false / studies


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=400, help="for the calls at each effect")
    parser.add_argument("--null-studies", type=int, default=6000, help="for each false rate")
    parser.add_argument("--only-gated", action="store_true", help="measure a gated run alone")
    arguments = parser.parse_args()
    worlds, met = {"Simulated gains": (simulated, 1)}, [gated_runs(arguments.studies)]
    if arguments.only_gated:
        return 0 if all(met) else 1
    nulls = {name: (simulated, size) for name, size in NULLS.items()}
    if replay := Replay.load():
        real = partial(replayed, replay)
        worlds["Real answers of one model, with a planted loss"] = (partial(real, models=1), -1)
        worlds["The same of two models"] = (real, -1)
        nulls |= {"real, one arm": (real, {}), "real, four arms": (real, {"arms": 4})}
    with ProcessPoolExecutor() as pool:
        saved = {name: pool.submit(calls, *one, arguments.studies) for name, one in worlds.items()}
        false = {
            name: pool.submit(false_verdicts, draw, arguments.null_studies, **size)
            for name, (draw, size) in nulls.items()
        }
    for name, job in saved.items():
        print(f"{name}, against a fixed design with 80% power at 3 points:")
        for effect_pp, (share, found) in job.result().items():
            met.append(share <= MOST_CALLS[effect_pp])
            print(
                f"  {effect_pp} points: {share:.1%} of its calls, at most "
                f"{MOST_CALLS[effect_pp]:.0%}: {verdict(met[-1])}. Helps or hurts: {found:.1%}"
            )
    print(f"Studies with a false helps or hurts, at most {MOST_FALSE:.1%}:")
    for name, job in false.items():
        met.append(job.result() <= MOST_FALSE)
        print(f"  {name}: {job.result():.1%}: {verdict(met[-1])}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
