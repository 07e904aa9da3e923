"""How much a target's accuracy swings from one variant of its rewrite to the next."""

from itertools import combinations
from math import nan, sqrt

import pandas as pd
from scipy import stats

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.paired import adjusted
from wordtrial.analysis.layout.tables import natural
from wordtrial.analysis.papers.etymology.arms import (
    ALL_TRANSLATIONS,
    ITEM,
    ROUNDING_ERROR,
    Row,
    estimate_columns,
    family,
    mean_of,
)
from wordtrial.analysis.papers.etymology.variants import PAPER_SETS, TARGET, Variants, read_variants

FRAGILE_ABOVE = 0.15
ROBUST_BELOW = 0.05
FEATURES = {
    "pronouns": "source_pronouns",
    "sentences": "source_sentences",
    "causal markers": "source_causal_markers",
    "hedges": "source_hedges",
    "evidence words": "source_evidence_words",
}


def _paper_targets(variants: Variants) -> pd.DataFrame:
    targets = variants.targets(*PAPER_SETS)
    if targets.empty:
        raise UnsupportedError("no such target has an accepted rewrite for every variant")
    return targets.assign(
        fragile=targets["fragility"] > FRAGILE_ABOVE, robust=targets["fragility"] < ROBUST_BELOW
    )


def by_arm(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 8."""
    variants = read_variants(trials, design)
    targets = _paper_targets(variants)
    chosen = variants.chosen(*PAPER_SETS)[TARGET].drop_duplicates()
    rows = []
    for arm, every in sorted(chosen.groupby("condition"), key=lambda arm: natural(str(arm[0]))):
        own = targets[targets["condition"] == arm]
        row: Row = {"condition": arm, "n": len(own), "mean_sd": own["fragility"].mean()}
        for name in ("fragile", "robust"):
            row |= {name: int(own[name].sum()), f"{name}_pct": 100 * own[name].mean()}
        rows.append(row | {"incomplete": len(every) - len(own)})
    return pd.DataFrame(rows)


def arm_tests(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """§4.7: the ANOVA, each pair of arms, and minimal against full."""
    variants = read_variants(trials, design)
    targets = _paper_targets(variants)
    targets = targets[targets["condition"].isin(variants.pooled)]
    groups = {str(arm): own["fragility"] for arm, own in targets.groupby("condition")}
    if len(groups) < 2 or not _pooled_sd(*groups.values()) > ROUNDING_ERROR:
        raise UnsupportedError("it needs two translations whose targets differ in fragility")
    anova = stats.f_oneway(*groups.values())
    pairs = {f"{a} − {b}": (groups[a], groups[b]) for a, b in combinations(groups, 2)}
    depth = targets["condition"].map({a: how.depth for a, how in variants.arms.rewriting.items()})
    minimal, full = (targets["fragility"][depth == level] for level in ("minimal", "full"))
    if len(minimal) and len(full):
        pairs["minimal − full"] = (minimal, full)
    rows: list[Row] = [
        {"test": "one-way ANOVA", "f": anova.statistic, "df": len(targets) - len(groups)}
        | {"p": anova.pvalue}
    ]
    rows += [{"test": name} | _student(*sides) for name, sides in pairs.items()]
    table = pd.DataFrame(rows, columns=["test", "difference", "f", "t", "df", "d", "p"])
    return table.assign(q=adjusted(table["p"].iloc[1:], "fdr_bh"))


def predictors(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 9."""
    variants = read_variants(trials, design)
    features = {name: column for name, column in FEATURES.items() if has(trials, column)}
    if not features:
        raise UnsupportedError("the trials have no counts of the original texts' features")
    targets = _paper_targets(variants)
    counts = trials.groupby(ITEM, as_index=False)[list(features.values())].first()
    targets = targets[targets["condition"].isin(variants.pooled)].merge(counts, on=ITEM)
    fragile, robust = targets[targets["fragile"]], targets[targets["robust"]]
    if min(len(fragile), len(robust)) < 2:
        raise UnsupportedError(
            f"it needs two fragile and two robust targets, and has {len(fragile)} and {len(robust)}"
        )
    rows = []
    for name, column in features.items():
        a, b = fragile[column].dropna(), robust[column].dropna()
        rows.append(
            {"feature": name, "fragile_mean": a.mean(), "robust_mean": b.mean()}
            | {"fragile": len(a), "robust": len(b)}
            | _student(a, b)
        )
    table = pd.DataFrame(rows).drop(columns="difference")
    return table.assign(q=adjusted(table["p"], "fdr_bh"))


def _pooled_sd(*groups: pd.Series) -> float:
    df = sum(len(group) - 1 for group in groups)
    squares = sum(((group - group.mean()) ** 2).sum() for group in groups)
    return sqrt(squares / df) if df > 0 else nan


def _student(a: pd.Series, b: pd.Series) -> Row:
    difference, spread = a.mean() - b.mean(), _pooled_sd(a, b)
    row = {"difference": difference, "t": nan, "df": len(a) + len(b) - 2, "d": nan, "p": nan}
    if len(a) and len(b) and spread > ROUNDING_ERROR:
        test = stats.ttest_ind_from_stats(a.mean(), spread, len(a), b.mean(), spread, len(b))
        row |= {"t": test.statistic, "d": difference / spread, "p": test.pvalue}
    return row


def noise_floor(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each arm's fragility less that of `paraphrase`, on the same random targets."""
    variants = read_variants(trials, design)
    floors = [arm for arm in variants.arms.with_factors("same") if arm in variants.validated]
    groups = {ALL_TRANSLATIONS: variants.pooled} if len(variants.pooled) > 1 else {}
    groups |= {arm: [arm] for arm in variants.pooled}
    targets = variants.targets("random")
    rows = []
    for reference in floors:
        floor = targets[targets["condition"] == reference].rename(columns={"fragility": "floor"})
        keys = ["translator", *ITEM]
        paired = targets.merge(floor[[*keys, "floor"]], on=keys)
        paired = paired.assign(model="", excess=paired["fragility"] - paired["floor"])
        for label, arms in groups.items():
            own = paired[paired["condition"].isin(arms)]
            means = 100 * own.groupby(ITEM)[["fragility", "floor"]].mean().mean()
            rows.append(
                {"condition": label, "reference": reference}
                | {"fragility_pp": means["fragility"], "reference_fragility_pp": means["floor"]}
                | estimate_columns(mean_of(own, "excess"), "excess_pp")
            )
    if not any(row["items"] for row in rows):
        raise UnsupportedError(
            "it needs random targets with every variant, in `paraphrase` and in a translation"
        )
    return family(rows)
