"""Does the verdict hold for each model, task and kind of repeat, and do only the arms differ?"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from wordtrial.analysis.design import has
from wordtrial.analysis.effects.comparison import Comparison
from wordtrial.analysis.effects.interval import ALPHA, Estimate, Floats, p_alike
from wordtrial.analysis.effects.paired import LEVELS, Cells
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.layout.tables import points
from wordtrial.analysis.loading.columns import is_ours
from wordtrial.findings import Finding, withheld
from wordtrial.phrasing import some

REALLY_DIFFER = 0.015  # a p, divided among the arms
FEWEST_CLUSTERS = 5
MOST_KINDS = 12  # of repeat
MOSTLY = 0.8
MOST_VALUES = 12  # a column with more is an outcome, and no setting
MUCH = 0.25  # of an arm's rows, or of the items
FEWEST_ITEMS = 5
_OUR_SETTINGS = ("temperature", "asked_model", "reasoning", "grader")
_MODEL = re.compile(r"(.*_)?(model|llm|engine|checkpoint)(_?(name|id|version))?")
_QUESTION = re.compile(r"(question|input|query|problem|context|passage)(_text)?")
# What names the arm or the run is meant to differ, and so may what came back.
_EXPECTED = re.compile(
    r"(?<![a-z])(prompt|instructions?|template|system|arm|condition|label|run|experiment|file|path|"
    r"variant|version|wording|"
    r"date|time|timestamp|output|response|completion|prediction|answer|score|passed|tokens)"
    r"(?![a-z])"
)


def models_differ(tested: Tested) -> Finding | None:
    """The effect differs between models, and the verdict is untrue of one."""
    return _uneven(tested, "models_differ", "The models differ", tested.comparison.by_model)


def tasks_differ(tested: Tested) -> Finding | None:
    """The effect differs between tasks, and the verdict is untrue of one."""
    comparison = tested.comparison
    parts = comparison.parts("task")
    effects = {task: comparison.estimate(comparison.differences, parts[task]) for task in parts}
    return _uneven(tested, "tasks_differ", "The tasks differ", effects)


def repeats_differ(tested: Tested) -> Finding | None:
    """Another tool's table may hold several scorings of a reply, told apart by its own column."""
    comparison = tested.comparison
    for column, kinds in comparison.cells.shared(_kinds_of_repeat).items():
        effects = {
            kind: comparison.estimate(np.subtract(*comparison.columns(means)))
            for kind, means in kinds.items()
        }
        opening = f"Rows that differ in {column!r} were averaged as repeats, but disagree"
        if caveat := _uneven(tested, "repeats_differ", opening, effects):
            return replace(caveat, message=f"{caveat.message} Report on one {column!r} at a time.")
    return None


def _kinds_of_repeat(cells: Cells) -> dict[str, dict[str, Floats]]:
    """By unknown column that most cells have several values of, each value's scores."""
    trials, found = cells.trials, {}
    for column in [name for name in trials if not is_ours(str(name))]:
        codes, kinds = pd.factorize(trials[column].astype("str").fillna("blank"))
        if 1 < len(kinds) <= MOST_KINDS:
            means = [cells.means(trials["correct"].where(codes == n)) for n in range(len(kinds))]
            present = np.sum(~np.isnan(means), axis=0)
            # An arm with one value, such as a baseline with one template, is set against each.
            is_plain = np.sum([~np.isnan(one).all(axis=0) for one in means], axis=0) == 1
            split = present[:, ~is_plain]
            if split.any() and np.sum(split > 1) >= MOSTLY * np.count_nonzero(split):
                plain = cells.means(trials["correct"])
                means = [np.where(is_plain, plain, one) for one in means]
                found[str(column)] = dict(zip(kinds, means, strict=True))
    return found


def _uneven(
    tested: Tested, code: str, opening: str, effects: Mapping[str, Estimate]
) -> Finding | None:
    """A caveat where the parts really differ, and the verdict is untrue of one of them."""
    parts = {name: one for name, one in effects.items() if one.clusters >= FEWEST_CLUSTERS}
    if len(parts) < 2:
        return None
    values, whole = np.array([one.value for one in parts.values()]), tested.comparison.effect
    if tested.direction:
        least = min(parts.values(), key=lambda one: tested.direction * one.value)
        holds = tested.direction * least.value >= min(tested.margin, abs(whole.value) / 2)
        # One part must not carry all the others.
        holds &= sum(one.p < ALPHA for one in parts.values()) > 1
    else:
        holds = np.ptp(values) < tested.margin and abs(values).max() < tested.margin
    if holds or p_alike(list(parts.values()), whole.clusters) * tested.family >= REALLY_DIFFER:
        return None
    text = f"{opening}: {_who_gains(parts)}."
    return Finding(code, text, withholds=withheld(loss=bool(values.min() <= -tested.margin)))


def _who_gains(parts: Mapping[str, Estimate]) -> str:
    groups: dict[str, list[str]] = {"gains on": [], "loses on": [], "shows no clear change on": []}
    for name, one in sorted(parts.items(), key=lambda part: -abs(part[1].value)):
        group = list(groups)[int(one.value < 0) if one.p < ALPHA else 2]
        groups[group].append(f"{name} ({points(100 * one.value)})")
    return "it " + "; ".join(f"{verb} {some(names, 4)}" for verb, names in groups.items() if names)


def _columns(cells: Cells) -> dict[str, list[str]]:
    """Those that hold an item's text, and those that may hold a setting."""
    trials = cells.trials
    names = [str(name) for name in trials if not is_ours(str(name))]
    if not has(trials, "prompt_hash"):  # in our own logs, an arm's settings are under test
        names += [name for name in _OUR_SETTINGS if name in trials]
    texts = [name for name in names if _QUESTION.fullmatch(name)]
    settings = [
        name
        for name in names
        if name not in texts
        and (name.startswith("max_") or _MODEL.fullmatch(name) or not _EXPECTED.search(name))
        and 1 < trials[name].nunique() <= MOST_VALUES
    ]
    return {"texts": texts, "settings": settings}


def arms_differ_otherwise(tested: Tested) -> Finding | None:
    """A table's other columns show that the arms differ in a setting or in their questions."""
    comparison = tested.comparison
    columns, trials = comparison.cells.shared(_columns), comparison.cells.trials
    if not any(columns.values()) or comparison.items(comparison.paired) < FEWEST_ITEMS:
        return None
    arms = [
        trials[trials["condition"] == arm] for arm in (comparison.condition, comparison.reference)
    ]
    found = {name: _other_setting(name, comparison, *arms) for name in columns["settings"]}
    found |= {name: _other_text(name, *arms) for name in columns["texts"]}
    if not (found := {name: how for name, how in found.items() if how}):
        return None
    listed = "; ".join(f"{name!r} ({how})" for name, how in list(found.items())[:4])
    text = (
        f"The arms also differ in {listed}, and the effect includes that. If that is meant, "
        "remove the column or accept this finding."
    )
    other_model = any(map(_MODEL.fullmatch, found))
    return Finding("arms_differ_otherwise", text, withholds=withheld(effect=other_model))


def _other_setting(
    column: str, comparison: Comparison, ours: pd.DataFrame, theirs: pd.DataFrame
) -> str:
    """Whether a value that is common in one arm never occurs in the other."""
    mine, usual = (arm[column].value_counts(normalize=True) for arm in (ours, theirs))
    if mine.empty or usual.empty:
        return ""
    apart = mine.index.symmetric_difference(usual.index)
    if max(mine.reindex(apart).sum(), usual.reindex(apart).sum()) < MUCH:
        return ""
    return (
        f"{some(mine.index, 3)} under {comparison.condition}, and {some(usual.index, 3)} under "
        f"{comparison.reference}"
    )


def _other_text(column: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    texts = [arm.groupby(list(LEVELS), observed=True)[column].first() for arm in (ours, theirs)]
    both = pd.concat(texts, axis=1, keys=["ours", "theirs"]).dropna()
    share = (both["ours"] != both["theirs"]).mean()
    return f"on {share:.0%} of the items" if share >= MUCH else ""
