"""Contrasts that say which part of rewriting costs accuracy."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.effects.paired import crossed_weights, paired_estimate, two_by_two
from wordtrial.analysis.layout.tables import natural_ranks
from wordtrial.analysis.papers.etymology.arms import (
    ITEM,
    REGISTERS,
    Arms,
    Row,
    estimate_columns,
    family,
    mean_weights,
    narrow,
    rewrite_arms,
)
from wordtrial.records import Depth

DEPTHS: tuple[Depth, ...] = ("minimal", "full")
Weights = dict[str, float]


def register_and_depth(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The main effects and the interaction of two registers by two depths."""
    arms = rewrite_arms(trials, design)
    contrasts = dict([*_factorial(arms), *_swap_contrasts(arms)])
    if not contrasts:
        raise UnsupportedError("it needs both registers at one depth, or both depths of a register")
    table = narrow(trials)
    return family(
        [
            {"contrast": name}
            | estimate_columns(paired_estimate(table, weights))
            | {"arms": ", ".join(sorted(weights))}
            for name, weights in contrasts.items()
        ]
    )


def _factorial(arms: Arms) -> Iterator[tuple[str, Weights]]:
    """Each factor is compared only at the levels of the other where it has both of its own."""

    levels = {
        arm: {"register": register, "depth": depth}
        for register in REGISTERS
        for depth in DEPTHS
        for arm in arms.with_factors(register, depth)
    }
    by_register, by_depth = ("register", "latinate", "germanic"), ("depth", "full", "minimal")
    for name, steps in (
        ("register: Latinate − Germanic", [by_register]),
        ("depth: full − minimal", [by_depth]),
        ("interaction: depth in Latinate − depth in Germanic", [by_register, by_depth]),
    ):
        if weights := crossed_weights(levels, steps):
            yield name, weights


def _swap_contrasts(arms: Arms) -> Iterator[tuple[str, Weights]]:
    """Word swaps beside translations: against each other, and against a minimal translation."""
    germanic, latinate = swaps = [arms.fullest_swaps(register) for register in REGISTERS]
    if set(germanic + latinate) & set(arms.translations):  # they are the factorial's own arms
        return
    if germanic and latinate:
        yield "swaps: Latinate − Germanic", mean_weights(latinate) | mean_weights(germanic, -1)
    for register, swapped in zip(REGISTERS, swaps, strict=True):
        if swapped and (translated := arms.with_factors(register, "minimal")):
            weights = mean_weights(swapped) | mean_weights(translated, -1)
            yield f"{register.title()}: swaps − minimal translation", weights


def against_paraphrase(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """What a register costs beyond being rewritten at all."""
    arms = rewrite_arms(trials, design)
    groups: dict[str, list[str]] = {}
    for register in REGISTERS:
        own = arms.with_factors(register)
        groups |= {f"all {register.title()} arms": own} if len(own) > 1 else {}
        groups |= {arm: [arm] for arm in (*own, *arms.swaps(register))}
    if not groups or not arms.with_factors("same"):
        raise UnsupportedError("it needs `paraphrase` and an arm that shifts the register")
    table = narrow(trials)
    return family(
        [
            {"condition": name, "reference": reference}
            | estimate_columns(paired_estimate(table, mean_weights(own) | {reference: -1}))
            for reference in arms.with_factors("same")
            for name, own in groups.items()
        ]
    )


def by_translator(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each translator's effect, and the difference between each two."""
    arms, table = rewrite_arms(trials, design), narrow(trials)
    baseline = table[table["condition"] == arms.baseline]
    rows = []
    for arm in arms.rewritten:
        own = table[table["condition"] == arm]
        texts = {str(name): group for name, group in own.groupby("translator")}
        if len(texts) < 2:
            continue
        pairs = [(name, arms.baseline, texts[name], _own_or_all(baseline, name)) for name in texts]
        pairs += [(b, a, texts[b], texts[a]) for a, b in combinations(texts, 2)]
        rows += [
            {"condition": arm, "translator": name, "reference": other} | _difference(*sides)
            for name, other, *sides in pairs
        ]
    if not rows:
        raise UnsupportedError("no arm was rewritten by more than one translator")
    return family(rows)


def _own_or_all(baseline: pd.DataFrame, translator: str) -> pd.DataFrame:
    """A baseline that is itself a rewrite is taken from the same translator."""
    own = baseline[baseline["translator"] == translator]
    return own if len(own) else baseline


def _difference(treated: pd.DataFrame, reference: pd.DataFrame) -> Row:
    sides = [treated.assign(condition="treated"), reference.assign(condition="reference")]
    both = pd.concat(sides, ignore_index=True).assign(translator="")
    return estimate_columns(paired_estimate(both, {"treated": 1, "reference": -1}))


def without_flagged(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each effect with and without the rewrites in which the judge found a changed fact."""
    arms = rewrite_arms(trials, design)
    if not has(trials, "judge_flagged"):
        raise UnsupportedError("no judge read the rewrites")
    table = narrow(trials, "judge_flagged")
    verdict = table["judge_flagged"].astype(float)
    # Pairing takes an item out of the other arm too.
    samples = {"all items": table, "without flagged": table[verdict != 1]}
    families = []
    for sample, kept in samples.items():
        rows = []
        for arm in arms.treatments:
            compared = table["condition"].isin([arm, arms.baseline])
            if verdict[compared].notna().any():
                unjudged = table["condition"].isin(list(arms.rewriting)) & verdict.isna()
                rows.append(
                    {"condition": arm, "sample": sample}
                    | estimate_columns(paired_estimate(kept, {arm: 1, arms.baseline: -1}))
                    | {"flagged_rewrites": _texts(table[compared & (verdict == 1)])}
                    | {"unjudged_rewrites": _texts(table[compared & unjudged])}
                )
        families.append(family(rows, allow_empty=kept is not table))
    return pd.concat(families).sort_values(
        "condition", key=natural_ranks, kind="stable", ignore_index=True
    )


def _texts(trials: pd.DataFrame) -> int:
    return len(trials[["condition", "translator", *ITEM]].drop_duplicates())


def payback(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A rewrite stacked with a ban, against its parts, all on the same items."""
    arms = rewrite_arms(trials, design)
    by_parts = {frozenset(design.arm(arm).parts): arm for arm in (arms.baseline, *arms.treatments)}
    control = by_parts.get(frozenset())
    table = narrow(trials)
    rows = []
    for stacked, how in arms.rewriting.items():
        added = frozenset(design.arm(stacked).parts) - {how.part}
        rewrite = by_parts.get(frozenset([how.part]))
        if not (added and control and rewrite):
            continue
        contrasts = _payback_contrasts(stacked, rewrite, by_parts.get(added), control)
        every_arm = {arm: 0.0 for weights in contrasts.values() for arm in weights}
        rows += [
            {"condition": stacked, "contrast": name}
            | estimate_columns(paired_estimate(table, every_arm | weights))
            for name, weights in contrasts.items()
        ]
    if not rows:
        raise UnsupportedError("it needs the control and a rewrite, both alone and with a ban")
    return family(rows)


def _payback_contrasts(
    both: str, rewrite: str, ban: str | None, control: str
) -> dict[str, Weights]:
    contrasts: dict[str, Weights] = {
        "tax: rewrite − control": {rewrite: 1, control: -1},
        "paid back: both − rewrite": {both: 1, rewrite: -1},
        "left to pay: both − control": {both: 1, control: -1},
    }
    if ban:
        contrasts["ban alone: ban − control"] = {ban: 1, control: -1}
        contrasts["interaction: paid back − ban alone"] = two_by_two(control, rewrite, ban, both)
    return contrasts
