"""Simulated tables of graded trials, whose true effect is known."""

import numpy as np
import pandas as pd

ARMS = ("control", "arm")


def graded_table(grade, scores, words, human=(np.nan, np.nan), **columns):
    """`scores`, `words` and `human` each hold the baseline's values, and then the arm's."""
    items = [f"q{n}" for n in range(len(scores[0]))]
    shared = {"model": "m", "task": "t", "item": items, "trial": 1, "grade": grade}
    arms = [
        pd.DataFrame(shared | {"condition": arm, "correct": s, "words": w, "human_score": h})
        for arm, s, w, h in zip(ARMS, scores, words, human, strict=True)
    ]
    if grade == "pairwise":
        arms[1]["rival"] = ARMS[0]
    trials = pd.concat(arms, ignore_index=True).astype({"correct": "float64"})
    return trials.assign(reply_chars=6 * trials["words"], **columns)


def lengths(rng, items, ratio=1.0):
    usual = rng.lognormal(4.5, 0.5, items)
    return [np.ceil(usual * times * rng.lognormal(0, 0.25, items)) for times in (1, ratio)]


def truths(rng, items, loss=0.0):
    """Whether each arm's reply is good. Items differ in difficulty, and 70% are right."""
    ease = rng.beta(2.8, 1.2, items)
    return [rng.random(items) < ease * (1 - lost / 0.7) for lost in (0, loss)]


def noisy_study(rng, grade, items, loss=0.0):
    """Each verdict is wrong one time in ten, in both arms alike."""

    def seen(good):
        return (good ^ (rng.random(items) < 0.1)).astype(float)

    if grade == "rubric":
        scores = np.mean([list(map(seen, truths(rng, items, loss))) for _ in range(3)], axis=0)
    else:
        good = truths(rng, items, loss)
        scores = list(map(seen, good))
    if grade == "pairwise":
        orders = [(1 + seen(good[1]) - seen(good[0])) / 2 for _ in range(2)]
        wins = np.where(orders[0] == orders[1], orders[0], 0.5)
        scores = [1 - wins, wins]
    return graded_table(grade, scores, lengths(rng, items))


def judged_by_length(rng, grade, items, ratio):
    """The grader looks at nothing but the number of words."""
    words = lengths(rng, items, ratio)
    if grade == "pairwise":
        wins = (1 + np.sign(words[1] - words[0])) / 2
        return graded_table(grade, [1 - wins, wins], words)
    steps = [100] if grade == "reference" else [60, 100, 160]
    return graded_table(grade, [np.mean([w > s for s in steps], axis=0) for w in words], words)


def favoured_study(rng, grade, items, labels, noise=0.0):
    """No true effect, but the grader favours the arm by 8 points. Labels are at random."""

    def labelled(values, count):
        return np.where(rng.permutation(items) < count, values, np.nan)

    good = truths(rng, items)
    seen = [one ^ (rng.random(items) < noise) for one in good]
    seen[1] |= rng.random(items) < 0.08 / (0.3 + 0.4 * noise)
    if grade == "pairwise":
        true, wins = ((1.0 + arm - base) / 2 for base, arm in (good, seen))
        human = (np.nan, labelled(true, labels))
        return graded_table(grade, [1 - wins, wins], (50, 50), human)
    return graded_table(grade, seen, (50, 50), [labelled(one, labels // 2) for one in good])
