"""The paper's tables of accuracy, which take a model or a trial as the unit."""

from collections.abc import Iterable
from math import nan, sqrt

import numpy as np
import pandas as pd
from scipy import stats

from wordtrial.analysis.arms import translators, treatments
from wordtrial.analysis.design import Design, UnsupportedError, has, is_graded, require_binary
from wordtrial.analysis.effects.paired import cell_means
from wordtrial.analysis.papers.etymology.arms import (
    ALL_TRANSLATIONS,
    CELL,
    ITEM,
    NOTHING_PAIRED,
    ROUNDING_ERROR,
    Arms,
    Row,
    changes,
    narrow,
    rewrite_arms,
)

MEAN_OF_MODELS = "mean of models"
CLARIFIED = "clarified_baseline"
TIERS = ("top", "mid", "lower")
MOST_AFFECTED = 10


def wilson(successes: float, size: int) -> Row:
    """The ends of the 95% Wilson interval, in percent."""
    # Imported here because statsmodels takes a while to load.
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(successes, size, method="wilson") if size else (nan, nan)
    return {"low_pct": 100 * low, "high_pct": 100 * high}


def _ids_are_arbitrary(trials: pd.DataFrame) -> bool:
    """Whether no two models share an id, as in a table that was expanded from counts.

    A rejected rewrite cannot then be told from a lost trial, unless a translator is named.
    """
    if trials["model"].nunique() < 2 or (translators(trials) != "").any():
        return False
    return not trials[["model", *ITEM]].drop_duplicates().duplicated(ITEM).any()


def _pairs(trials: pd.DataFrame, arms: Iterable[str], baseline: str) -> dict[str, pd.DataFrame]:
    """By arm, its accuracy and the baseline's for each model and item."""
    cells = cell_means(trials)
    pairs = {arm: pd.DataFrame({"arm": cells[arm], "baseline": cells[baseline]}) for arm in arms}
    if _ids_are_arbitrary(trials):
        return pairs
    return {arm: _on_shared_items(pair) for arm, pair in pairs.items()}


def _on_shared_items(pair: pd.DataFrame) -> pd.DataFrame:
    """As in the paper, a trial that one model lost is left out of its own arm alone."""
    ran = pair.notna().groupby(level=ITEM, observed=True).transform("any")
    return pair[ran["arm"] & ran["baseline"]]


def _by_model(pair: pd.DataFrame) -> pd.DataFrame:
    means = 100 * pair.groupby(level="model", observed=True).mean().dropna()
    return means.assign(delta=means["arm"] - means["baseline"])


def accuracy_by_model(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Tables 3 and 4."""
    arms = rewrite_arms(trials, design)
    rows = []
    for arm, pair in _pairs(trials, [arms.baseline, *arms.treatments], arms.baseline).items():
        means = _by_model(pair)
        means["items"] = pair["arm"].groupby(level="model", observed=True).count()
        lines = [*means.iterrows(), (MEAN_OF_MODELS, means.drop(columns="items").mean())]
        rows += [
            {
                "model": model,
                "condition": arm,
                "accuracy_pct": line["arm"],
                "baseline_pct": line["baseline"],
                "delta_pp": nan if arm == arms.baseline else line["delta"],
                "items": line.get("items", nan),
            }
            for model, line in lines
        ]
    return pd.DataFrame(rows)


def model_t_tests(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Tables 5 and 6: a paired t test with each model as one observation."""
    pairs = _pairs(trials, treatments(trials, design), design.baseline)
    rows: list[Row] = [{"condition": arm} | _t_test(pair) for arm, pair in pairs.items()]
    if all(row["models"] < 2 for row in rows):
        raise UnsupportedError("it needs two models that ran the same items in two arms")
    table = pd.DataFrame(rows)
    return table.assign(d=nan) if is_graded(trials) else table


def _t_test(pair: pd.DataFrame) -> Row:
    deltas = _by_model(pair)["delta"]
    row = {"delta_pp": deltas.mean(), "low_pp": nan, "high_pp": nan, "sd_pp": deltas.std()}
    row |= {"t": nan, "p": nan}
    if deltas.std() > ROUNDING_ERROR:
        test = stats.ttest_1samp(deltas, 0)
        low, high = test.confidence_interval()
        row |= {"low_pp": low, "high_pp": high, "t": test.statistic, "p": test.pvalue}
    in_both = pair[pair.index.get_level_values("model").isin(deltas.index)]
    return row | {"d": _cohens_d(in_both), "models": len(deltas)}


def _cohens_d(pair: pd.DataFrame) -> float:
    """The pooled difference over the pooled SD of the 0/1 outcome."""
    shares = pair.mean()
    spread = sqrt((shares * (1 - shares)).mean())
    return float(shares["arm"] - shares["baseline"]) / spread if spread else nan


def wilson_intervals(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Appendix B."""
    baseline, others = design.baseline, treatments(trials, design)
    require_binary(trials)
    keys = [trials[name] for name in ("condition", *ITEM)]
    counts = trials["correct"].astype(float).groupby(keys, observed=True).agg(["sum", "count"])
    rows = []
    for arm in (baseline, *others):
        own = counts.xs(arm)
        right, size = own["sum"].sum(), int(own["count"].sum())
        reference = counts.xs(baseline).reindex(own.index).sum()
        rows.append(
            {"condition": arm, "accuracy_pct": _percent(right, size)}
            | wilson(right, size)
            | {"baseline_pct": _percent(reference["sum"], reference["count"]), "trials": size}
        )
    return pd.DataFrame(rows)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else nan


def chi_square(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The pilot's test (§4.1): right and wrong by arm, pooled over models."""
    arms = 1 + len(rewrite_arms(trials, design).treatments)
    require_binary(trials)
    in_every_arm = trials.groupby(ITEM, observed=True)["condition"].transform("nunique") == arms
    shared = trials if _ids_are_arbitrary(trials) else trials[in_every_arm]
    if shared.empty:
        raise UnsupportedError("no item ran in every arm")
    counts = pd.crosstab(shared["condition"].to_numpy(), shared["correct"].to_numpy())
    if counts.shape[1] < 2:
        raise UnsupportedError("every answer is right, or every answer is wrong")
    test = stats.chi2_contingency(counts, correction=False)
    row = {"chi2": test.statistic, "df": test.dof, "p": test.pvalue, "arms": arms}
    row |= {"items": len(shared[ITEM].drop_duplicates()), "trials": counts.to_numpy().sum()}
    return pd.DataFrame([row | {"smallest_expected_count": test.expected_freq.min()}])


def by_tier(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 10."""
    arms = rewrite_arms(trials, design)
    if not arms.translations:
        raise UnsupportedError("no arm shifts the register")
    pairs = _pairs(trials, [arms.baseline, *arms.treatments], arms.baseline)
    deltas = pd.DataFrame({arm: _by_model(pairs[arm])["delta"] for arm in arms.treatments})
    if deltas[arms.translations].isna().all(axis=None):
        raise UnsupportedError(NOTHING_PAIRED)
    accuracy = _by_model(pairs[arms.baseline])["baseline"]
    declared = _declared_tiers(trials, design)
    clarified = [arm for arm in arms.treatments if design.arm(arm).builtin == CLARIFIED]
    models = pd.DataFrame(
        {
            "baseline_pct": accuracy,
            "translation_pp": deltas[arms.translations].mean(axis=1),
            "clarification_pp": next((deltas[arm] for arm in clarified), nan),
        }
    )
    tiers = declared or _thirds(accuracy)
    rows = [
        {"tier": tier, "declared": bool(declared)}
        | group.mean().to_dict()
        | {"models": ", ".join(group.index)}
        for tier, group in models.groupby(lambda model: tiers.get(model, "no tier"))
    ]
    return pd.DataFrame(rows).sort_values("baseline_pct", ascending=False, ignore_index=True)


def _declared_tiers(trials: pd.DataFrame, design: Design) -> dict[str, str]:
    if has(trials, "tier"):
        pairs = trials[["model", "tier"]].dropna().drop_duplicates()
        return dict(zip(pairs["model"], pairs["tier"], strict=True))
    return dict(design.study.current.tiers) if design.study else {}


def _thirds(accuracy: pd.Series) -> dict[str, str]:
    if len(accuracy) < len(TIERS):
        raise UnsupportedError("it needs declared tiers, or at least three models")
    ranked = accuracy.sort_values(ascending=False, kind="stable").index.to_numpy()
    thirds = zip(TIERS, np.array_split(ranked, len(TIERS)), strict=True)
    return {model: tier for tier, models in thirds for model in models}


def _flips(trials: pd.DataFrame, arms: Arms) -> pd.DataFrame:
    """With repeats, a change in a model's accuracy on an item is that fraction of a flip."""
    table = changes(narrow(trials), arms.treatments, arms.baseline)
    if table.empty:
        raise UnsupportedError(NOTHING_PAIRED)
    change = table["change"].round(12)
    return table.assign(hurt=change.clip(upper=0).abs(), helped=change.clip(lower=0))


def flips_by_arm(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """How many pairs of a model and an item each arm hurt and helped (§4.5)."""
    arms = rewrite_arms(trials, design)
    flips = _flips(trials, arms)
    by_arm = flips.groupby("condition", sort=False)
    rows = [{"condition": arm} | _totals(own) for arm, own in by_arm]
    translated = flips[flips["condition"].isin(arms.translations)]
    if translated["condition"].nunique() > 1:
        rows.append({"condition": ALL_TRANSLATIONS} | _totals(translated))
    return pd.DataFrame(rows)


def _totals(flips: pd.DataFrame) -> Row:
    hurt, helped = flips["hurt"].sum(), flips["helped"].sum()
    differs = flips.assign(differs=flips["hurt"] + flips["helped"] > 0)
    return {
        "hurt": hurt,
        "helped": helped,
        "net": helped - hurt,
        "pairs": len(flips),
        "discordant_pct": 100 * differs["differs"].mean(),
        "ever_discordant_pct": 100 * differs.groupby(CELL)["differs"].any().mean(),
    }


def most_affected(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The items that the translations hurt most and helped most (§4.5)."""
    arms = rewrite_arms(trials, design)
    flips = _flips(trials, arms)
    flips = flips[flips["condition"].isin(arms.translations or arms.rewritten)]
    totals = flips.groupby(ITEM, as_index=False).agg(
        hurt=("hurt", "sum"), helped=("helped", "sum"), out_of=("hurt", "size")
    )
    totals = totals.round(9)  # equal sums of fractions must tie
    ranked = [
        totals[totals[direction] > totals[opposite]]
        .sort_values([direction, opposite], ascending=[False, True], kind="stable")
        .head(MOST_AFFECTED)
        .assign(most=direction)
        for direction, opposite in (("hurt", "helped"), ("helped", "hurt"))
    ]
    table = pd.concat(ranked, ignore_index=True)
    if table.empty:
        raise UnsupportedError("no item was hurt or helped on balance")
    return table[["most", *totals]]
