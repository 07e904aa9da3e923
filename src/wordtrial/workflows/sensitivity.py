"""What a study can detect, in the sentences that `plan` prints."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from math import ceil, isinf, prod

from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP
from wordtrial.analysis.power import (
    MAX_CLUSTERS,
    Size,
    Variance,
    clusters_needed,
    detectable_effect,
    expected_calls,
)
from wordtrial.spec.study import Study
from wordtrial.workflows.forecast import Forecast, count_clusters

EFFECTS_PP = (0, 3, 6, 10)
WORTH_SAYING = 0.95  # of the calls


def sensitivity_lines(
    study: Study, expected: Forecast, variance: Variance, effect_pp: float, power: float
) -> list[str]:
    """What the study can detect with this power, and what it would take to find `effect_pp`."""
    size = expected.size
    lines = [
        *_arm_lines(size, variance, effect_pp, power),
        *_factor_lines(study, size, variance, power),
        *one_trial_advice(size, variance, effect_pp, power),
    ]
    if swaps := _swap_lines(study, expected, variance, power):
        lines = [*swaps, "", "For an arm that keeps every item:", *lines]
    if study.file.stop_early:
        lines += ["", *expected_lines(size, variance, effect_pp, study.file.margin_pp)]
    return lines


def _arm_lines(size: Size, variance: Variance, effect_pp: float, power: float) -> list[str]:
    smallest = detectable_effect(size, variance, power)
    endless = replace(size, clusters=int(MAX_CLUSTERS), items=int(MAX_CLUSTERS))
    if size.wordings > 1 and 0 < effect_pp <= detectable_effect(endless, variance, power):
        needed = f"no number is enough with {size.wordings} wordings"
    else:
        clusters = clusters_needed(effect_pp, size, variance, power)
        needed = f"{ceil(clusters * size.items / size.clusters):,}"
        needed += f" in {clusters:,} clusters" if size.clusters < size.items else ""
    return [
        f"Smallest detectable effect, with {power:.0%} power: {_in_words(smallest)}.",
        f"Items needed for {effect_pp:g} points: {needed}.",
        f"Both are for an arm against the baseline at 5%, corrected for {size.contrasts} "
        f"{'contrast' if size.contrasts == 1 else 'contrasts'}.",
    ]


def _swap_lines(study: Study, expected: Forecast, variance: Variance, power: float) -> list[str]:
    """For each table of swaps: what it changes, which items drop out, and what the rest detect."""
    lines, dropped, emptied = [], Counter[str](), defaultdict[str, float](float)
    for (task, name), swaps in expected.swaps.items():
        sample = f", judging by {swaps.tried:,} of them" if swaps.tried < swaps.items else ""
        lines.append(
            f"{name} changes a median of {swaps.dose:.1%} of the words of {task}, and "
            f"{swaps.lost_items:,} of its {swaps.items:,} items will drop out{sample}."
        )
        dropped[name] += swaps.lost_items
        emptied[name] += swaps.lost_clusters
    size, in_all = expected.size, sum(count_clusters(task.items) for task in study.tasks)
    for name, lost in (+dropped).items():
        if (items := size.items - lost) <= 0:
            lines.append(f"{name} cannot be tested, since it would have no item left.")
            continue
        clusters = max(1, round(size.clusters * (1 - emptied[name] / in_all)))
        rest = replace(size, items=items, clusters=min(clusters, items))
        smallest = _in_words(detectable_effect(rest, variance, power))
        lines.append(f"The smallest effect that {name} detects on the other {items:,}: {smallest}.")
    return lines


def _factor_lines(study: Study, size: Size, variance: Variance, power: float) -> list[str]:
    """The smallest main effect and interaction of each factor that the study can detect."""
    references = next(iter(study.factors.values()), {})
    counts = {name: len({own[name] for own in study.factors.values()}) for name in references}
    terms = [*zip(counts), *combinations(counts, 2)]
    family = replace(
        size, contrasts=sum(prod(counts[name] - 1 for name in term) for term in terms) or 1
    )
    lines = []
    for term in terms:
        others = prod(count for name, count in counts.items() if name not in term)
        smallest = detectable_effect(family, variance.pooled(2 ** len(term) / others), power)
        lines.append(f"  {':'.join(term)}: {_in_words(smallest)}")
    title = f"Smallest detectable main effects and interactions, corrected for {family.contrasts}:"
    return [title, *lines] if lines else []


def _in_words(smallest: float) -> str:
    return "none, with so few items" if isinf(smallest) else f"{smallest:.1f} points"


def expected_lines(
    size: Size, variance: Variance, effect_pp: float, margin_pp: float | None
) -> list[str]:
    """The calls that stopping early is expected to take, at several true effects."""
    lines = ["Expected calls with stopping early, if every arm's true effect is:"]
    for effect in sorted({*EFFECTS_PP, abs(effect_pp)}):
        calls, share, power = expected_calls(effect, size, variance, margin_pp or DEFAULT_MARGIN_PP)
        found = f", found with {power:.0%} power" if effect else ""
        lines.append(f"  {effect:g} points: {calls:,.0f} calls ({share:.0%} of the most){found}")
    return [
        *lines,
        "They count first attempts at trials, and assume no caveat. The figures above are for "
        "running to the end; the looks need about 9% more items for the same power.",
    ]


def one_trial_advice(size: Size, variance: Variance, effect_pp: float, power: float) -> list[str]:
    """A sentence, if single trials would find the effect in fewer calls than repeats do."""

    def needs(design: Size) -> tuple[int, float]:
        clusters = clusters_needed(effect_pp, design, variance, power)
        items = ceil(clusters * design.items / design.clusters)
        return items, items * design.models * design.trials * (design.contrasts + 1)

    if size.wordings > 1:  # more items may never make up for few wordings
        return []
    (_, repeated), (items, single) = needs(size), needs(replace(size, trials=1))
    if single > WORTH_SAYING * repeated:
        return []
    return [
        f"One trial on more items is cheaper: {items:,} items with `temperatures: [0]` find "
        f"{effect_pp:g} points in {single:,.0f} calls, against {repeated:,.0f} with repeats."
    ]
