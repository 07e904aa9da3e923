"""What a study can detect, in the sentences that `plan` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from math import ceil, isinf, prod
from statistics import fmean, median
from typing import TYPE_CHECKING

from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP
from wordtrial.analysis.power import (
    MAX_CLUSTERS,
    Size,
    Variance,
    clusters_needed,
    detectable_effect,
    expected_calls,
)
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrite_measures import words_changed
from wordtrial.rewriting.rewriter import TableRewriter
from wordtrial.rewriting.translation import rewrite_jobs
from wordtrial.spec.study import Study

if TYPE_CHECKING:
    pass


EFFECTS_PP = (0, 3, 6, 10)
WORTH_SAYING = 0.95  # of the calls
MOST_SWAPPED = 150_000  # characters of a task, which take a second or so to try a table on


def sensitivity_lines(
    study: Study, size: Size, variance: Variance, effect_pp: float, power: float
) -> list[str]:
    """What the study can detect with this power, and what it would take to find `effect_pp`."""
    lines = [
        *_arm_lines(size, variance, effect_pp, power),
        *_factor_lines(study, size, variance, power),
        *one_trial_advice(size, variance, effect_pp, power),
    ]
    if swaps := _swap_lines(study, size, variance, power):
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


def _swap_lines(study: Study, size: Size, variance: Variance, power: float) -> list[str]:
    """For each table of swaps: what it changes, which items drop out, and what the rest detect."""
    lines, dropped, emptied = [], Counter[str](), defaultdict[str, float](float)
    for job in rewrite_jobs(study):
        if (rewrite := job.condition.rewrite) and rewrite.table:
            every = job.task.items
            tried = every[:: ceil(sum(len(item.rewritable) for item in every) / MOST_SWAPPED)]
            wanted = {str(place): (item, 0) for place, item in enumerate(tried)}
            made = [tries[-1] for tries in TableRewriter(rewrite).attempts(wanted).values()]
            pairs = list(zip(tried, made, strict=True))
            dose = median(words_changed(item.rewritable, one.text) for item, one in pairs)
            lost = round(len(every) * fmean(bool(one.faults) for one in made))
            sample = f", judging by {len(tried):,} of them" if len(tried) < len(every) else ""
            lines.append(
                f"{job.condition.name} changes a median of {dose:.1%} of the words of "
                f"{job.task.name}, and {lost:,} of its {len(every):,} items will drop out{sample}."
            )
            dropped[job.condition.name] += lost
            kept = _clusters(item for item, one in pairs if not one.faults) / _clusters(tried)
            emptied[job.condition.name] += _clusters(every) * (1 - kept)
    in_all = sum(_clusters(task.items) for task in study.tasks)
    for name, lost in (+dropped).items():
        if (items := size.items - lost) <= 0:
            lines.append(f"{name} cannot be tested, since it would have no item left.")
            continue
        clusters = max(1, round(size.clusters * (1 - emptied[name] / in_all)))
        rest = replace(size, items=items, clusters=min(clusters, items))
        smallest = _in_words(detectable_effect(rest, variance, power))
        lines.append(f"The smallest effect that {name} detects on the other {items:,}: {smallest}.")
    return lines


def _clusters(items: Iterable[Item]) -> int:
    return len({item.task_and_cluster for item in items})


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
