"""Names that stand for more than one thing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pandas as pd

from wordtrial.analysis.loading.notes import counted, some

if TYPE_CHECKING:
    from wordtrial.analysis.loading.headers import Header


def with_distinct_items(trials: pd.DataFrame, conflicts: list[str]) -> pd.DataFrame:
    """The trials with `@hash` after each id that names different items, so none are paired."""
    ambiguous = _varies(trials, "item_hash", ["task", "item"])
    if not ambiguous.any():
        return trials
    names = trials.loc[ambiguous, ["task", "item"]].drop_duplicates()
    conflicts.append(
        f"{counted(len(names), 'item id')} in {some(names['task'].unique())} had different "
        f"content in different runs ({some(names['item'], 3)}), and only equal versions are paired"
    )
    versions = trials["item"] + "@" + trials["item_hash"].str[:6]
    return trials.assign(item=trials["item"].mask(ambiguous & versions.notna(), versions))


def conflicts_in_trials(trials: pd.DataFrame) -> Iterator[str]:
    rewrite = ["task", "item", "condition", "stage", "variant", "translator"]
    for condition in trials["condition"][_varies(trials, "rewrite_hash", rewrite)].unique():
        yield f"{condition} ran with different rewrites of one item"
    arm = ["task", "item", "condition", "stage", "translator"]
    for condition in trials["condition"][_varies(trials, "prompt_hash", arm)].unique():
        yield f"{condition} ran with different prompts, and their trials are pooled"
    if tasks := list(trials["task"][_varies(trials, "protocol", ["task"])].unique()):
        yield f"the arms of {some(tasks)} ran under different protocols"
    if "item_hash" not in trials:  # then only its key shows that an id names two items
        rekeyed = trials[_varies(trials, "target", ["task", "item"])]
        if len(ids := rekeyed[["task", "item"]].drop_duplicates()["item"]):
            yield (
                f"{counted(len(ids), 'item id')} had different keys in different rows "
                f"({some(ids, 3)}), so different items may have been paired"
            )


def conflicts_in_headers(headers: Iterable["Header"]) -> Iterator[str]:
    models, prompts, settings = defaultdict(set), defaultdict(set), defaultdict(set)
    for header in headers:
        models[header.label].add(header.model)
        schedule = f"temperatures {sorted(set(header.arm.temperatures))}"
        settings[header.label, header.arm.task].add(f"{header.settings}, {schedule}".lstrip(", "))
        if header.arm.score is None:  # another package's task keeps its own system prompt
            prompts[header.arm.condition].add(header.arm.prompt_hash)
    for label, names in models.items():
        if len(names) > 1:
            yield f"the label {label} stands for different models ({some(sorted(names))})"
    for (label, task), used in settings.items():
        if len(used) > 1:
            yield f"{label} ran {task} with different settings ({' and '.join(sorted(used))})"
    for condition, texts in prompts.items():
        if len(texts) > 1:
            yield f"{condition} has different prompts in different tasks"


def _varies(trials: pd.DataFrame, column: str, within: list[str]) -> pd.Series:
    if column not in trials or trials[column].nunique() < 2:
        return pd.Series(False, index=trials.index)
    return trials.groupby(within)[column].transform("nunique") > 1
