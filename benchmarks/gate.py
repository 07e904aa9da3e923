"""How often the gate passes a change that is worse by exactly the margin, and a harmless one.

python -m benchmarks.gate [--studies N]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.targets import verdict
from tests.support.trials import draw_correct, log_odds_for
from wordtrial.analysis.design import Design
from wordtrial.analysis.gate import Outcome, decide

MOST_PASSED = 0.035
MARGIN_PP = 3


def spread_loss(accuracy, **spreads):
    """Noisy answers, with each item a little worse in log-odds."""

    def draw(rng, shape, loss):
        def centres(spread):
            return [log_odds_for(accuracy - lost, spread) for lost in (0, loss)]

        return draw_correct(rng, centres, shape, **spreads)

    return draw


def rare_loss(accuracy):
    """Fixed answers, as at temperature 0. The change breaks a few items, in every model."""

    def draw(rng, shape, loss):
        luck = rng.random((1, 1, shape[2], 1, 1))
        return np.broadcast_to(luck < np.array([accuracy, accuracy - loss])[:, None], shape)

    return draw


SETTINGS = {  # how answers arise, models, items, trials, items in a cluster
    "1,500 items": (spread_loss(0.75), 1, 1500, 1, 1),
    "400 items at 97%": (spread_loss(0.97, item_sd=2.0), 1, 400, 1, 1),
    "130 items, 6 models, 4 trials": (spread_loss(0.75), 6, 130, 4, 1),
    "30 clusters of 20": (spread_loss(0.75, effect_sd=0.7, cluster_size=20), 1, 600, 1, 20),
    "rare harm, 100 items": (rare_loss(0.9), 1, 100, 1, 1),
    "rare harm, 200 items": (rare_loss(0.9), 1, 200, 1, 1),
    "rare harm, 30 items, 6 models": (rare_loss(0.9), 6, 30, 1, 1),
}


def share_passed(setting, loss_pp, studies, seed):
    draw, models, items, trials, cluster_size = setting
    shape, rng = (models, 1, items, 2, trials), np.random.default_rng(seed)
    model, _, item, arm, trial = (index.ravel() for index in np.indices(shape))
    names = {"model": model, "task": "sums", "item": item, "cluster": item // cluster_size}
    frame = pd.DataFrame(names).astype("str")
    frame = frame.assign(condition=np.where(arm, "new", "control"), trial=trial + 1)
    passed = 0
    for _ in range(studies):
        table = frame.assign(correct=draw(rng, shape, loss_pp / 100).ravel().astype(float))
        passed += decide(table, Design(margin_pp=MARGIN_PP)).outcome == Outcome.NO_WORSE
    return passed / studies


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000, help="for each setting with a loss")
    studies = parser.parse_args().studies
    highest = 0
    for seed, (name, setting) in enumerate(SETTINGS.items()):
        worse = share_passed(setting, MARGIN_PP, studies, seed)
        harmless = share_passed(setting, 0, studies // 10, seed)
        print(f"{name}: passes {worse:.1%} of the worse changes, {harmless:.0%} of the harmless")
        highest = max(highest, worse)
    met = highest <= MOST_PASSED
    print(f"Most worse changes passed: {highest:.1%}, at most {MOST_PASSED:.1%}: {verdict(met)}")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
