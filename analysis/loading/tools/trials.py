"""Other tools' results as trials: one chosen score, and items paired by their content."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import isnan
from typing import NamedTuple

import pandas as pd

from wordtrial.analysis.loading.cells import FLAGS
from wordtrial.analysis.loading.columns import DEFAULTS, arm_name
from wordtrial.analysis.loading.notes import note_adjustment, note_missing
from wordtrial.errors import InputError, unknown
from wordtrial.findings import NOTHING, PASS, Finding, note
from wordtrial.phrasing import shortened, some
from wordtrial.records import CONTROL, content_hash

CHOICES = ("correct", "condition", "item")  # what `columns` may say of these formats
MIN_SHARED = 0.5  # of the smaller arm's items; with less, two arms ran different data sets
_GRADES = FLAGS | {"p": 0.5}
_HOW_TO_PAIR = (
    "If the arms reword the same items, or their checks were edited, pair them in order with "
    "--column item=id, or by a variable or field with --column item=NAME."
)


@dataclass(frozen=True, kw_only=True)
class ToolResult:
    """One reply from another tool, as each format's reader gives it."""

    model: str | None
    task: str
    id: str  # the tool's own, which is often only a position
    name: str = ""  # for a reader, where the tool has a better one than `id`
    content: str  # a hash of what was asked and expected, apart from the prompt around it
    request: str = ""  # items with the same one check the same reply, and form a cluster
    fields: Mapping[str, object] = field(default_factory=dict)  # for `--column item=NAME`
    condition: str | None = None
    scores: Mapping[str, object] = field(default_factory=dict)
    failure: str = ""  # why there are no scores
    overall: str | None = None  # the score that needs no choosing
    higher_is_better: Mapping[str, bool | None] = field(default_factory=dict)  # None: unknown
    settings: str = ""  # whatever else tells this run from another
    columns: Mapping[str, object] = field(default_factory=dict)  # of the trial table
    by_score: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # the same


class ToolResults(NamedTuple):
    """What one file or folder holds."""

    rows: list[ToolResult]
    unfinished: bool = False
    named: bool = False  # whether the user said which arm it is


def tool_trials(
    found: Sequence[ToolResults], columns: Mapping[str, str], baseline: str | None
) -> pd.DataFrame:
    """The trials of results that each have their `condition`."""
    results = [row for part in found for row in part.rows]
    named = any(part.named for part in found)
    if not named and len({row.condition for row in results}) == 1:
        results = _with_models_as_arms(results)
    if "item" in columns:
        results = [_identified_by(columns["item"], result) for result in results]
    score = _chosen_score(results, columns.get("correct"))
    results = _comparable(results, None if named else arm_name(baseline or CONTROL))
    trials = pd.DataFrame(_rows(results, score))
    reasons = [result.failure or f"no score {score!r}" for result in results]
    note_missing(trials["condition"], trials["correct"].isna(), pd.Series(reasons))
    if any(result.higher_is_better.get(score) is False for result in results):
        note_adjustment(f"A lower {score} is better, so the score is 1 less its value.")
    trials = trials[trials["correct"].notna()].dropna(axis="columns", how="all")
    return _completed(trials, any(part.unfinished for part in found))


def _with_models_as_arms(results: list[ToolResult]) -> list[ToolResult]:
    """With one prompt, what is left to compare is the models."""
    if len({result.model for result in results}) > 1:
        return [replace(result, condition=result.model) for result in results]
    message = "These results hold one prompt on one model, so there is nothing to compare."
    advice = "Run both prompts or providers together, or name two files, as in old=PATH new=PATH."
    note(Finding("one_arm", message, advice=advice, withholds=NOTHING))
    return results


def _identified_by(key: str, result: ToolResult) -> ToolResult:
    if key == "id":
        return replace(result, content=content_hash(result.task, result.id), request="")
    if (value := result.fields.get(key)) is None:
        known = [name for name, given in result.fields.items() if given is not None]
        raise unknown(f"field of item {result.id}:", key, ["id", *known])
    content = content_hash(result.task, value)
    return replace(result, content=content, request="", name=shortened(str(value)))


def _chosen_score(results: Sequence[ToolResult], wanted: str | None) -> str:
    names = list(dict.fromkeys(name for result in results for name in result.scores))
    if not names:
        failures = Counter(shortened(result.failure) for result in results if result.failure)
        why = (
            f" The calls or their checks failed: {max(failures, key=failures.__getitem__)!r}."
            if failures
            else ""
        )
        raise InputError(f"No reply in these results has a score.{why}")
    if wanted in names:
        return str(wanted)
    # lm-eval's names are "metric,filter", and either half will do where it is enough.
    fitting = [name for name in names if wanted is None or wanted in name.split(",")]
    if not fitting:
        raise unknown("score", wanted, names)
    overall = {result.overall for result in results if result.scores} if wanted is None else ()
    if len(overall) == 1 and None not in overall:
        return str(*overall)
    if len(fitting) > 1:
        raise InputError(
            f"These results have several scores, which are never averaged: {'; '.join(fitting)}. "
            f"Choose one, as with --column correct={fitting[0]}"
        )
    return fitting[0]


def _value(result: ToolResult, score: str) -> float | None:
    given = result.scores.get(score)
    value = _GRADES.get(given.lower(), given) if isinstance(given, str) else given
    if value is None or (isinstance(value, float) and isnan(value)):
        return None
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(
            f"{score!r} is {given!r} for item {result.id} of {result.task}. Only right or wrong, "
            "or a number from 0 to 1, can be analysed. Choose another with --column correct=NAME."
        )
    higher_is_better = result.higher_is_better.get(score, True)
    if higher_is_better is None:
        raise InputError(
            f"Nothing says whether a higher {score!r} is better in {result.task}. Put lm-eval's "
            "results file, with its `higher_is_better`, beside the samples, under its own name."
        )
    return float(value) if higher_is_better else 1 - value


def _comparable(results: list[ToolResult], baseline: str | None) -> list[ToolResult]:
    """Without the arms of a file that ran other tests than its baseline.

    With no `baseline`, the user has named each arm, and all of them must be comparable.
    """
    items, models = defaultdict(set), defaultdict(set)
    for result in results:
        arm = arm_name(str(result.condition))
        items[arm].add(result.content)
        models[arm].add(result.model or DEFAULTS["model"])
    pairs = list(combinations(items, 2))
    if baseline and baseline in items:
        pairs = [(baseline, arm) for arm in items if arm != baseline]
    apart = {}
    for one, other in pairs:
        shared, most = len(items[one] & items[other]), min(len(items[one]), len(items[other]))
        if shared < MIN_SHARED * most and (baseline is None or not shared):
            apart[one, other] = (
                f"{one} and {other} ran different data sets: only {shared:,} of {most:,} items "
                "have the same content."
            )
        elif not models[one] & models[other] and len(models[one]) + len(models[other]) > 2:
            raise InputError(
                f"{one} ran on {some(sorted(models[one]))} and {other} on "
                f"{some(sorted(models[other]))}. Arms are compared within a model, so run both on "
                "the same ones, or each on just one."
            )
    if apart and (baseline is None or len(apart) == len(pairs)):
        raise InputError(f"{next(iter(apart.values()))} {_HOW_TO_PAIR}")
    if not apart or baseline not in items:
        return results
    unpaired = [arm for _, arm in apart]
    message = f"Left out {some(unpaired)}, which ran none of the tests of {baseline}."
    advice = "Judge each such prompt against its own --baseline."
    note(Finding("unpaired_arm", message, advice=advice, withholds=PASS))
    return [result for result in results if arm_name(str(result.condition)) not in unpaired]


def _rows(results: Sequence[ToolResult], score: str) -> list[dict[str, object]]:
    names = _item_names(results)
    checking: dict[str, dict[str, str]] = defaultdict(dict)  # by request, its items' names
    for result in results:
        if result.request:
            checking[result.request][result.content] = names[result.content][1]
    clusters = {
        request: min(items.values()) for request, items in checking.items() if len(items) > 1
    }
    return [
        {
            "model": result.model or DEFAULTS["model"],
            "task": names[result.content][0],
            "item": names[result.content][1],
            "cluster": clusters.get(result.request),
            "condition": str(result.condition),
            "correct": _value(result, score),
            "run": result.settings,
            **result.columns,
            **result.by_score.get(score, {}),
        }
        for result in results
    ]


def _item_names(results: Sequence[ToolResult]) -> dict[str, tuple[str, str]]:
    """Each item's task and name as first met, since a later run may call them otherwise."""
    names: dict[str, tuple[str, str]] = {}
    taken = set()
    for result in results:
        if result.content not in names:
            name = result.task, result.name or result.id
            if name in taken:
                name = result.task, f"{name[1]}@{result.content[:6]}"
            names[result.content] = name
            taken.add(name)
    return names


def _completed(trials: pd.DataFrame, unfinished: bool) -> pd.DataFrame:
    runs = trials.groupby(["condition", "model", "task"])["run"].nunique()
    if len(mixed := runs[runs > 1].index.unique("condition")):
        note_adjustment(
            f"The runs of {some(mixed)} differ in their settings, and were taken as repeats. If "
            "they are different arms, name each by itself."
        )
    else:
        trials = trials.drop(columns="run")
    if unfinished:
        note_adjustment("A run among these did not finish, so the verdict is interim.")
        trials = trials.assign(study_unfinished=1.0)
    arms = trials["condition"].map({name: arm_name(name) for name in trials["condition"].unique()})
    return trials.assign(trial=trials.groupby(["model", "task", "item", arms]).cumcount() + 1)
