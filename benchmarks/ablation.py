"""What an ablation finds, how often it names a rule falsely, and what it lets be dropped.

python -m benchmarks.ablation [--studies N] [--suites N]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.targets import verdict
from tests.support.ablation import ablated
from wordtrial.analysis.ablation.screen import HALVES, foldover, rule_effects
from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.effects import named_effects
from wordtrial.analysis.effects.interval import mean_difference

RULES, CALLS, NOISE = 24, 4000, 0.05
LISTED = pd.DataFrame({"rule": range(RULES), "text": "", "tokens": 1})
THREE_EFFECTS = np.r_[-0.65, -0.4, 0.4, np.zeros(RULES - 3)]  # log-odds: about -10, -6, +6 points
NULLS = {
    "2,000 items": {},
    "150 items, each prompt moves each item": {"items": 150, "luck": 0.3},
    "400 calls, near the ceiling": {"calls": 400, "items": 200, "centre": 3.5},
    "unequal clusters, each rule moves each cluster": {"clusters": 40, "luck": 0.3},
}


def no_effect(has):
    return np.zeros(len(has))


def three_effects(has):
    return (has - 0.5) @ THREE_EFFECTS


def answers(rng, odds):
    return (rng.random(len(odds)) < expit(odds)).astype(float)


def table(arms, scores, cluster):
    parts = (
        pd.DataFrame({"item": np.arange(len(own)), "condition": arm, "correct": own})
        for arm, own in zip(arms, scores, strict=True)
    )
    return pd.concat([part.assign(model="m", task="t", cluster=cluster) for part in parts])


def screen(rng, gain, calls=CALLS, items=CALLS // 2, centre=1.0, luck=0.0, clusters=None):
    """`gain` gives the log-odds that a prompt adds, from which rules it has."""
    item = np.arange(calls // 2) % items
    cluster = (clusters * rng.random(items) ** 2).astype(int)[item] if clusters else item
    signs = foldover(len(item), RULES, int(rng.integers(2**32)))
    ease, whim = rng.normal(centre, 1.5, items)[item], rng.normal(0, luck, (items, RULES))[cluster]
    scores = [
        answers(rng, ease + gain(side * signs > 0) + (whim * side * signs).sum(axis=1) / 2)
        for side in (1, -1)
    ]
    return rule_effects(table(HALVES, scores, cluster), pd.DataFrame(signs), LISTED, 3)


def width_leaving_one_out(rng, calls):
    items = calls // (RULES + 1)
    ease, prompts = rng.normal(1, 1.5, items), np.vstack([np.ones(RULES), 1 - np.eye(RULES)])
    whole, *others = (answers(rng, ease + gain) for gain in three_effects(prompts))
    found = [mean_difference(whole - one, np.zeros(items, int), np.arange(items)) for one in others]
    return 100 * np.mean([one.high - one.low for one in found])


def drops_both(rng, needed):
    """Whether the screen drops two rules of which either is enough, and that is recommended."""

    def gain(has):
        return needed * (has[:, :2].any(axis=1) - 1.0)

    # A large budget, since only then does a screen show "no effect".
    rules = screen(rng, gain, calls=8000, items=4000).set_index("rule")
    if not rules.loc[[0, 1], "dropped"].all():
        return False, False
    ease = rng.normal(1, 1.5, 2000)
    scores = answers(rng, ease), answers(rng, ease - needed)
    trials = table(("whole", "pruned"), scores, np.arange(len(ease))).reset_index(drop=True)
    effect = named_effects(trials, Design(baseline="whole"), [("pruned", "whole")])
    return True, effect["no_worse"].iloc[0]


def suite(rng, cases, rules, needs, calls, scope="cases", noise=NOISE, flaky=0):
    """`needs` lists each case's rules. The last `flaky` cases pass half of the time, regardless."""
    needed = np.zeros((cases, rules), bool)
    for case, own in enumerate(needs):
        needed[case, own] = True

    def chance(case, has):
        passes = np.where((has | ~needed[case]).all(axis=1), 1 - noise, noise)
        return np.where(case >= cases - flaky, 0.5, passes)

    run = ablated(rng, chance, cases, rules, calls, scope)
    shown = run.links[run.links["is_shown"]]
    is_true = needed[shown["case"], shown["place"]] & shown["is_needed"]
    dropped = run.rules.loc[run.rules["dropped"], "place"]
    return {
        "found": is_true.sum(),
        "rules": shown.loc[is_true, "place"].nunique(),
        "false": (~is_true).any(),
        "calls": run.calls,
        "recommended": run.recommended,
        "wrongly": run.recommended and needed[:, dropped].any(),
    }


def by_case(rng, suites):
    def means(runs, cases, rules, needs, calls, **options):
        tried = (suite(rng, cases, rules, needs(), calls, **options) for _ in range(max(runs, 1)))
        return pd.DataFrame(tried).mean()

    def twelve():
        return rng.integers(RULES, size=12)

    mean = means(suites, 20, RULES, twelve, 1000)
    print(
        f"20 cases, 24 rules, 12 cases that need one, 1,000 calls: {mean['found']:.2f} found "
        f"({verdict(mean['found'] >= 10)}), a false one in {mean['false']:.1%} of {suites:,} runs "
        f"({verdict(mean['false'] <= 0.05)}), {mean['calls']:.0f} calls made"
    )
    for name, needs, options in (
        ("the other 8 pass at random", twelve, {"flaky": 8}),
        ("15% noise", twelve, {"noise": 0.15}),
        ("6 cases need 2 rules each", lambda: rng.permutation(RULES)[:12].reshape(6, 2), {}),
        ("3 cases need 4 rules each", lambda: rng.permutation(RULES)[:12].reshape(3, 4), {}),
    ):
        mean = means(suites // 4, 20, RULES, needs, 1000, **options)
        print(f"  {name}: {mean['found']:.1f} found, a false one in {mean['false']:.1%}")
    for calls in (1000, 2000, 4000):
        mean = means(suites // 10, 100, 28, lambda: np.arange(100) % 10, calls)
        print(
            f"100 cases, 10 of 28 rules that each decide 10, {calls:,} calls: {mean['rules']:.1f} "
            f"rules and {mean['found']:.0f} cases found, a false one in {mean['false']:.1%}"
        )
    for name, needs in (("6 of 28 rules that each decide one", range(6)), ("no rule needed", ())):
        for calls in (4000, 8000):
            mean = means(
                suites // 10, 200, 28, lambda own=needs: own, calls, scope="general", flaky=40
            )
            print(
                f"200 cases, general, {name}, {calls:,} calls: {mean['rules']:.1f} found. A pruned "
                f"prompt is recommended in {mean['recommended']:.0%}, and breaks a case in "
                f"{mean['wrongly']:.0%}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="0 leaves the screens out")
    parser.add_argument("--suites", type=int, default=1000, help="0 leaves the cases out")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    if arguments.studies:
        screens_in_general(rng, arguments.studies)
    if arguments.suites:
        by_case(np.random.default_rng(1), arguments.suites)


def screens_in_general(rng, studies):
    screens = pd.concat(screen(rng, three_effects) for _ in range(max(studies // 20, 1)))
    ours = (screens["high_pp"] - screens["low_pp"]).mean()
    theirs = np.mean([width_leaving_one_out(rng, 10 * CALLS) for _ in range(20)])
    print(
        f"Interval width: {ours:.2f} points from {CALLS:,} calls, and {theirs:.2f} from ten times "
        f"as many leaving one out, so {(ours / theirs) ** 2 / 10:.1%} of the calls for the same "
        f"width: {verdict(ours <= theirs)}"
    )
    for rule, rows in screens[screens["rule"] < 3].groupby("rule"):
        found = rows["verdict"].isin(["helps", "hurts"]).mean()
        print(f"  Rule {rule + 1}, of {rows['effect_pp'].mean():+.1f} points: found in {found:.0%}")
    for name, options in NULLS.items():
        verdicts = (screen(rng, no_effect, **options)["verdict"] for _ in range(studies))
        rate = np.mean([found.isin(["helps", "hurts"]).any() for found in verdicts])
        print(f"No effect, {name}: {rate:.1%} name a rule: {verdict(rate <= 0.055)}")
    ease = rng.normal(1, 1.5, 10**6)
    for needed in (0.2, 0.3, 1.2):
        loss = 100 * np.mean(expit(ease) - expit(ease - needed))
        tried = [drops_both(rng, needed) for _ in range(max(studies // 4, 1))]
        proposed, recommended = np.mean(tried, axis=0)
        print(
            f"Two rules, either worth {loss:.1f} points: the screen drops both in {proposed:.1%}, "
            f"and that is recommended in {recommended:.1%}: {verdict(recommended <= 0.05)}"
        )


if __name__ == "__main__":
    main()
