"""A seeded simulator of whole trial tables, with every column that logs give."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from wordtrial.analysis.arm import resolve_arms
from wordtrial.analysis.design import Design
from wordtrial.analysis.loading.columns import FROM_LOG, RECORDED, typed
from wordtrial.language.ban import Ban
from wordtrial.records import CONTROL, FORMAT, WATCHED_BANS, ArmRecord, content_hash

START = pd.Timestamp("2026-01-05T09:00:00Z")
BANNED_WORD = {"e_prime": "is", "no_have": "has", "neutral_ban": "very"}
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(61)


def mean_accuracy(log_odds, spread):
    """The mean accuracy of items whose log-odds are normal."""
    return float(expit(log_odds + spread * _NODES) @ _WEIGHTS / _WEIGHTS.sum())


def log_odds_for(accuracy, spread):
    return brentq(lambda centre: mean_accuracy(centre, spread) - accuracy, -40, 40)


def draw_correct(rng, centres, shape, *, item_sd=1.0, model_sd=0.5, effect_sd=0.3, cluster_size=1):
    """Outcomes by model, task, item, arm and trial. `centres` maps a spread to each arm's log-odds.

    In log-odds, `item_sd` spreads the clusters, `model_sd` an item across models, and `effect_sd`
    each arm's effect, both across clusters and across an item's models.
    """
    _, tasks, items, arms, _ = shape
    cluster_of = np.arange(items) // cluster_size
    logits = (
        np.array(centres(np.sqrt(item_sd**2 + model_sd**2 + 2 * effect_sd**2)))
        + rng.normal(0, item_sd, (tasks, items, 1))[:, cluster_of]
        + rng.normal(0, effect_sd, (tasks, items, arms))[:, cluster_of]
        + rng.normal(0, model_sd, (*shape[:3], 1))
        + rng.normal(0, effect_sd, shape[:4])
    )
    return rng.random(shape) < expit(logits)[..., None]


def simulate_differences(rng, studies, *, models, items, trials, accuracy, effect_pp, **spreads):
    """For many two-arm studies at once, the differences in accuracy by study, model and item."""

    def centres(spread):
        return [log_odds_for(accuracy + shift / 100, spread) for shift in (0, effect_pp)]

    means = draw_correct(rng, centres, (models, studies, items, 2, trials), **spreads).mean(axis=-1)
    return (means[..., 1] - means[..., 0]).swapaxes(0, 1)


def simulate_outcomes(
    *,
    conditions=(CONTROL, "neutral_ban"),
    effects_pp=None,
    log_odds=None,
    models=3,
    tasks=2,
    items=40,
    trials=4,
    accuracy=0.75,
    cluster_size=1,
    missing=0.0,
    seed=0,
    **spreads,
):
    """The columns that identify a trial, and `correct`.

    `models` and `tasks` are counts or names, and `items` counts per task. Effects are planted by
    condition: `effects_pp` is the exact population effect in points, `log_odds` a shift of every
    item. `missing` is the share of (model, item, condition) cells that are left out. `spreads`
    are those of `draw_correct`.
    """
    rng = np.random.default_rng(seed)
    effects_pp, log_odds = effects_pp or {}, log_odds or {}
    conditions = list(dict.fromkeys([*conditions, *effects_pp, *log_odds]))
    models, tasks = _names("model", models), _names("task", tasks)

    def centres(spread):
        return [
            log_odds_for(accuracy + effects_pp.get(name, 0) / 100, spread) + log_odds.get(name, 0)
            for name in conditions
        ]

    shape = (len(models), len(tasks), items, len(conditions), trials)
    correct = draw_correct(rng, centres, shape, cluster_size=cluster_size, **spreads)
    kept = np.repeat(rng.random(shape[:4]) >= missing, trials)
    model, task, item, arm, trial = (index.ravel()[kept] for index in np.indices(shape))
    cluster_of = np.arange(items) // cluster_size
    item_names = [f"{name}-{number:03}" for name in tasks for number in range(items)]
    stories = [f"{name}-story-{number:03}" for name in tasks for number in cluster_of]
    return pd.DataFrame(
        {
            "model": _take(models, model),
            "task": _take(tasks, task),
            "item": _take(item_names, task * items + item),
            "condition": _take(conditions, arm),
            "trial": trial + 1,
            "cluster": _take(stories if cluster_size > 1 else item_names, task * items + item),
            "correct": correct.ravel()[kept].astype(float),
        }
    )


def simulate_trials(*, unanswered=None, cut_off=None, violating=None, seed=0, **study):
    """A whole trial table of a clean study. `study` takes the options of `simulate_outcomes`.

    `unanswered`, `cut_off` and `violating` give, by condition, the share of such replies. An
    unanswered reply is wrong, on top of any planted effect. Arms named after a watched ban have
    that ban, and break it in a tenth of their replies.
    """
    table = simulate_outcomes(seed=seed, **study)
    rng = np.random.default_rng([seed, 1])

    def happens(shares, otherwise=0.0):
        return rng.random(len(table)) < table["condition"].map(shares or {}).fillna(otherwise)

    columns = dict.fromkeys([*RECORDED, *FROM_LOG]) | dict(table.items())
    columns |= _answers(table, rng, ~happens(unanswered))
    columns |= _measures(table, rng, happens(violating, 0.1))
    columns |= _calls(table, rng, columns["words"])
    columns |= {
        "cut_off": happens(cut_off),
        "format": FORMAT,
        "stage": "main",
        "variant": 0,
        "translator": "",
        "protocol": "default",
        "prompt_hash": _hashes(table["condition"]),
        "item_hash": _hashes(table["item"]),
    }
    return typed(pd.DataFrame(columns))


def simulate_design(trials, *records, **design):
    """The `Design` that the logs of these trials would give. `records` replace their arms' own."""
    repeats = trials.groupby(["condition", "task", "translator", "stage"])["trial"].max()
    own = [
        arm_record(task, condition, count, translator=translator, stage=stage)
        for (condition, task, translator, stage), count in repeats.items()
        if condition not in {record.condition for record in records}
    ]
    return design_of(*records, *own, **design)


def design_of(*records, **design):
    return Design(arms=resolve_arms(records), **design)


def arm_record(task, condition, trials=4, **fields):
    parts = [] if condition == CONTROL else condition.split("+")
    defaults = {
        "version": "0.1.0",
        "parts": parts,
        "protocol": "default",
        "system_prompt": " ".join(["Think it through.", *(f"Follow {part}." for part in parts)]),
        "answer_request": "End with ANSWER: X",
        "temperatures": [0] + [0.7] * (trials - 1),
        "bans": [Ban(words=(BANNED_WORD[part],)) for part in parts if part in BANNED_WORD],
        "prompt_hash": content_hash(condition),
        "items_hash": content_hash(task),
        "fingerprint": content_hash(task, condition, *map(fields.get, ("translator", "stage"))),
    }
    return ArmRecord(task=task, condition=condition, **defaults | fields)


def _names(prefix, given):
    if isinstance(given, int):
        return [f"{prefix}-{number + 1}" for number in range(given)]
    return list(given)


def _take(names, positions):
    return pd.array(names, dtype="str").take(positions)


def _hashes(names):
    return names.map({name: content_hash(name) for name in names.unique()})


def _answers(table, rng, answered):
    letters = np.array(list("ABCD"))
    key = pd.factorize(table["item"], sort=True)[0] % 4
    chosen = np.where(table["correct"] == 1, key, (key + rng.integers(1, 4, len(table))) % 4)
    answer, correct = pd.Series(letters[chosen]).where(answered), table["correct"] * answered
    return {
        "kind": "choice",
        "options": 4,
        "difficulty": key % 3 + 1,
        "target": letters[key],
        "answered": answered,
        "answer_rule": answer.mask(answered, "answer line"),
        "answer_basis": answer.mask(answered, "declared"),
        **dict.fromkeys(["answer", "paper_answer", "final_answer"], answer),
        **dict.fromkeys(["correct", "paper_correct", "final_correct"], correct),
    }


def _measures(table, rng, violates):
    size = len(table)
    sentences = 5 + rng.poisson(10, size)
    counted = ["steps", "grounded_assertions", "bare_assertions", "frameworks", "mechanisms"]
    counted += ["hedges", "counterarguments", "structural_markers"]
    columns = {name: rng.poisson(2, size) for name in counted}
    columns |= {"sentences": sentences, "words": rng.poisson(sentences * 14)}
    columns["dialectical"] = rng.random(size) < 0.3
    violations, words = pd.Series(np.nan, table.index), pd.Series(None, table.index, dtype="str")
    for ban, share in zip(WATCHED_BANS, (0.5, 0.2, 0.15), strict=True):
        arms = [name for name in table["condition"].unique() if ban in name.split("+")]
        banned = table["condition"].isin(arms)
        hits = np.where(banned, violates, rng.binomial(sentences, share))
        columns[f"{ban}_hits"] = columns[f"{ban}_sentences"] = hits
        violations = violations.mask(banned, violations.fillna(0) + hits)
        words = words.mask(banned, np.where(violates, f'{{"{BANNED_WORD[ban]}": 1}}', "{}"))
    own = ["violations", "violating_sentences", "paper_violations", "paper_violating_sentences"]
    columns |= dict.fromkeys([*own, "final_violations"], violations)
    compliant = (violations == 0).astype(float).where(violations.notna())
    return columns | {"violation_words": words, "compliant": compliant}


def _calls(table, rng, words):
    size, written = len(table), np.round(words * 1.3)
    spent = {
        "input_tokens": 200,
        "output_tokens": written,
        "cost": (200 + 4 * written) / 1e6,
        "seconds": written / 50 + rng.random(size),
    }
    return {
        **spent,
        **{f"total_{name}": values for name, values in spent.items()},
        "retries": 0,
        "temperature": np.where(table["trial"] == 1, 0, 0.7),
        "temperature_status": "sent",
        "seed": 41 + table["trial"],
        "reply_hash": [f"{number:016x}" for number in rng.integers(2**62, size=size)],
        "started": START + pd.to_timedelta(rng.permutation(size) * 600 / size, unit="s"),
        "sample_id": table["item"],
        "epoch": table["trial"],
    }
