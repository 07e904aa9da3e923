"""Simulated studies of the four predictions, planted in log-odds near the ceiling."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.support.trials import arm_record, design_of
from wordtrial.analysis.design import Design
from wordtrial.analysis.screening import confirmation, screen_winner
from wordtrial.language import Ban

CANDIDATES = 6
KINDS = [("frequent", "light"), ("frequent", "loaded"), ("rare", "light"), ("rare", "loaded")]


def simulate(
    gains, *, seed, tasks=None, items=300, models=2, trials=4, luck=0.3, same_seed=False, options=0
):
    """Trials on items whose log-odds vary widely around each task's centre.

    `gains` maps an arm to its shift, or to a function of the items' log-odds and the task. `luck`
    is the spread of what each prompt, the control's too, does to each item in all of its trials.
    With `same_seed` an arm's trials of an item share their random draw, and so are identical.
    With `options`, the log-odds are those of solving an item, and the model otherwise guesses.
    """
    rng = np.random.default_rng(seed)
    gains, tables = {"control": 0} | gains, []
    for task, centre in (tasks or {"sums": 2.0}).items():
        ease = rng.normal(centre, 1.8, items)
        shifts = [gain(ease, task) if callable(gain) else gain for gain in gains.values()]
        logits = np.array([ease + shift for shift in shifts])
        logits += rng.normal(0, luck, logits.shape)
        logits = logits[:, :, None] + rng.normal(0, 0.5, (items, models))
        draws = rng.random((*logits.shape, 1 if same_seed else trials))
        right = expit(logits) + (expit(-logits) / options if options else 0)
        correct = np.broadcast_to(draws < right[..., None], (*logits.shape, trials))
        arm, item, model, trial = (index.ravel() for index in np.indices(correct.shape))
        columns = {
            "model": _take([f"model-{number}" for number in range(models)], model),
            "task": task,
            "item": _take([f"item-{number}" for number in range(items)], item),
            "condition": _take(list(gains), arm),
            "trial": trial + 1,
            "options": options,
            "correct": correct.ravel().astype(float),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _take(names, positions):
    return pd.array(names, dtype="str").take(positions)


def difficulty_study(slope, *, gain=0.8, **options):
    return simulate({"ban": lambda ease, task: gain + slope * (1 - ease)}, **options), Design()


def stacking_study(shortfall, *, gain=0.8, **options):
    return simulate({"a": gain, "b": gain, "a+b": 2 * gain - shortfall}, **options), Design()


def recall_study(shortfall, *, gain=0.8, recall=3.5, **options):
    """By default, recall is much nearer the ceiling than reasoning."""
    gains = {"ban": lambda ease, task: gain - shortfall * (task == "factual_recall")}
    return simulate(gains, tasks={"sums": 1.0, "factual_recall": recall}, **options), Design()


def frequency_study(advantage, *, seed, gain=0.8, list_sd=0.25, lists=4, **options):
    """Each list has a gain of its own, drawn around that of its kind."""
    rng = np.random.default_rng([seed, 1])
    gains, records = {}, []
    for frequency, meaning in KINDS:
        centre = gain + advantage * ((frequency, meaning) == KINDS[0])
        for number in range(lists):
            name = f"{frequency}_{meaning}_{number}"
            gains[name] = rng.normal(centre, list_sd)
            tags = {"frequency": frequency, "meaning": meaning}
            records.append(arm_record("sums", name, bans=[Ban(words=(name,))], tags=tags))
    return simulate(gains, seed=seed, **options), design_of(*records)


def search_confirms(*, seed, items=500, centre=1.5, gain=0, best_gain=None, placebo_gain=0, **more):
    """Whether a two-stage search confirms a winner. One candidate may have a gain of its own."""
    gains = {f"ban_{number}": gain for number in range(CANDIDATES)}
    gains["ban_3"] = gain if best_gain is None else best_gain
    half = {"tasks": {"sums": centre}, "items": items // 2, "models": 1, **more}
    winner = screen_winner(simulate(gains, seed=[seed, 1], **half), Design())
    if winner is None:
        return False
    fresh = simulate({winner: gains[winner], "placebo": placebo_gain}, seed=[seed, 2], **half)
    return confirmation(fresh, Design(), winner, "placebo")[0] == "confirmed"
