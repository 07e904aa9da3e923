"""Error rates and calls of the verdict on these cases, with rounds run as `compare` runs them.

python -m benchmarks.cases [--suites N]
"""

import argparse
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.replay import Replay
from benchmarks.targets import verdict
from wordtrial import gate
from wordtrial.analysis.cases.procedure import CaseDesign, Scores, judge
from wordtrial.analysis.cases.scope import RECHECKS, ROUNDS, default_margin_pp
from wordtrial.analysis.gate import Outcome

SIZES = (5, 7, 20, 50, 100)
STABLE = 0.995
FAILED_CALLS = 0.05


def case_margin(cases):
    return default_margin_pp("cases", cases) / 100


def draws(rng, chances, trials, kind):
    """A graded reply meets each of four criteria with its case's chance, or all or none of them."""
    shape = (len(chances), trials)
    scores = (rng.random(shape) < chances[:, None]) * 1.0
    if kind == "graded":
        scores = np.where(
            rng.random(shape) < 0.5, scores, rng.binomial(4, chances[:, None], shape) / 4
        )
    return scores


def run_suite(rng, old, new, cases, kind):
    """The gate's outcome, which cases it called broken, and the calls that it took."""
    scores = Scores(*(draws(rng, arm, ROUNDS[-1], kind) for arm in (new, old)))
    if kind == "failed calls":  # for good: a call that a second try mends changes nothing
        for arm in (scores.new, scores.old):
            arm[:, 1:][rng.random(arm[:, 1:].shape) < FAILED_CALLS] = np.nan
    waiting = [draws(rng, arm, RECHECKS[-1], kind) for arm in (new, old)]
    asked = np.zeros(len(old), int)
    for reached in range(len(ROUNDS)):
        rules = CaseDesign(
            margin=case_margin(cases), weights=np.ones(len(old)), rounds=ROUNDS, reached=reached
        )
        while True:
            is_asked = np.arange(RECHECKS[-1]) < asked[:, None]
            found = judge(scores, Scores(*(np.where(is_asked, a, np.nan) for a in waiting)), rules)
            if not found.due:
                break
            asked[list(found.due)] = list(found.due.values())
        if found.is_final:
            break
    if found.losses.shown.any() or (found.verdict == "hurts" and not found.no_worse):
        outcome = "failed"
    else:
        outcome = "passed" if found.no_worse and not found.losses.suspect.any() else "not shown"
    return outcome, found.losses.shown, 2 * (ROUNDS[reached] * len(old) + asked.sum())


def unchanged(rng, old, cases):
    return old, old


def spread_loss(rng, old, cases):
    return old, old * (1 - case_margin(cases) / max(old.mean(), case_margin(cases)))


def loss_in_few(rng, old, cases):
    """The margin's worth, taken from as few cases as can lose it without looking broken."""
    new, left = old.copy(), case_margin(cases) * len(old)
    for case in rng.permutation(len(old)):
        lost = min(0.35, new[case], left)
        new[case], left = new[case] - lost, left - lost
    return old, new


def one_broken(rng, old, cases):
    old, new = old.copy(), old.copy()
    old[0], new[0] = 0.97, 0.03
    return old, new


def measure(chances, change, cases, kind, suites, seed):
    rng, counts = np.random.default_rng(seed), Counter()
    for _ in range(suites):
        old, new = change(rng, chances(rng, cases, 2 if kind == "two models" else 1), cases)
        outcome, broken, calls = run_suite(rng, old, new, cases, kind)
        counts.update({outcome: 1, "calls": calls, "named": int(broken[0])})
        counts["sound called broken"] += bool(broken[old == new].any())
    return Counter({name: count / suites for name, count in counts.items()})


def failing_case_called_broken(suites, checks=10, repeats=10):
    """Nothing changes. One case of seven always fails, and each of its checks is a coin's toss."""
    rng, failed = np.random.default_rng(0), 0
    rows = product(range(7), ("control", "new"), range(1, repeats + 1))
    trials = pd.DataFrame(rows, columns=["item", "condition", "trial"])
    trials["correct"] = is_sound = trials["item"] > 0
    for _ in range(suites):
        tosses = {f"check:{n}": is_sound | (rng.random(len(trials)) < 0.5) for n in range(checks)}
        failed += gate(trials.assign(**tosses), scope="cases").exit_code == Outcome.WORSE
    return failed / suites


def sources():
    found = {"stable": lambda rng, cases, models: np.full(cases * models, STABLE)}
    if replay := Replay.load():
        rates = replay.right.mean(axis=3)  # by prompt, model and item; the second model is GPT-4

        def noisy(rng, cases, models):
            items = rng.permutation(rates.shape[2])[:cases]
            return rates[rng.integers(len(rates))][-models:, items].ravel()

        found["noisy"] = noisy
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--suites", type=int, default=1000, help="for each setting")
    parser.add_argument(
        "--kinds", nargs="+", default=["plain", "graded", "failed calls", "two models"]
    )
    given, missed = parser.parse_args(), []
    for kind in given.kinds:
        for name, chances in sources().items():
            for seed, cases in enumerate(SIZES):
                same, spread, few, broken = (
                    measure(chances, change, cases, kind, given.suites, seed)
                    for change in (unchanged, spread_loss, loss_in_few, one_broken)
                )
                loss_passed = max(spread["passed"], few["passed"])
                sound = max(same["sound called broken"], broken["sound called broken"])
                setting = f"{kind}, {name}, {cases} cases"
                print(
                    f"{setting}: unchanged passes {same['passed']:.1%} and fails "
                    f"{same['failed']:.1%} in {same['calls']:.0f} calls; a loss of the margin "
                    f"passes {loss_passed:.1%}; a broken case is named {broken['named']:.1%} in "
                    f"{broken['calls']:.0f} calls; a sound one {sound:.1%}"
                )
                targets = [same["failed"] <= 0.035, loss_passed <= 0.035, sound <= 0.025]
                if kind == "plain":
                    targets += [
                        same["passed"] >= (0.8 if (name, cases) == ("noisy", 20) else 0.95),
                        broken["named"] >= (0.95 if cases <= 50 else 0.9),
                    ]
                if (kind, name, cases) == ("plain", "stable", 7):
                    targets += [same["calls"] <= 130, broken["calls"] <= 60]
                missed += [] if all(targets) else [setting]
    broken = failing_case_called_broken(given.suites // 2)
    print(f"A case that fails anyway, with ten noisy checks, is called broken in {broken:.1%}")
    missed += ["a case that fails anyway"] if broken > 0.025 else []
    print(f"Targets: {verdict(not missed)}", *missed, sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
