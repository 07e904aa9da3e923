"""Which rows are the same item or cluster, and which names stand for more than one thing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pandas as pd

from wordtrial.analysis.loading.columns import arm_name
from wordtrial.analysis.loading.notes import note_conflict
from wordtrial.findings import NOTHING, Finding, note
from wordtrial.phrasing import counted, some

if TYPE_CHECKING:
    from wordtrial.analysis.loading.headers import Header


def with_distinct_items(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with `@hash` after each id that names different items, so none are paired."""
    ambiguous = _varies(trials, "item_hash", ["task", "item"])
    if not ambiguous.any():
        return trials
    names = trials.loc[ambiguous, ["task", "item"]].drop_duplicates()
    note_conflict(
        f"{counted(len(names), 'item id')} in {some(names['task'].unique())} had different "
        f"content in different runs ({some(names['item'], 3)}), and only equal versions are paired"
    )
    versions = trials["item"] + "@" + trials["item_hash"].str[:6]
    return trials.assign(item=trials["item"].mask(ambiguous & versions.notna(), versions))


def paired_across_models(trials: pd.DataFrame) -> pd.DataFrame:
    """Where each arm ran on one model and these differ, the model is what is compared.

    Trials are paired within a model, so `model` becomes one label, and `arm_model` keeps its own.
    """
    models = trials.groupby("condition")["model"].unique()
    names = sorted({name for own in models for name in own})
    if len(names) < 2 or models.map(len).max() > 1:
        return trials
    if any(arm != arm_name(own[0]) for arm, own in models.items()):
        listed = some(f"{arm} on {own[0]}" for arm, own in models.items())
        message = f"The arms ran on different models ({listed}), and the effect includes that."
        note(Finding("models_compared", message, withholds=NOTHING))
    return trials.assign(arm_model=trials["model"], model=" vs ".join(names))


def note_conflicts(trials: pd.DataFrame) -> None:
    """Note each arm, task or item whose rows show that it ran in several versions."""
    rewrite = ["task", "item", "condition", "stage", "variant", "translator"]
    for condition in trials["condition"][_varies(trials, "rewrite_hash", rewrite)].unique():
        note_conflict(f"{condition} ran with different rewrites of one item")
    arm = ["task", "item", "condition", "stage", "translator"]
    for condition in trials["condition"][_varies(trials, "prompt_hash", arm)].unique():
        note_conflict(f"{condition} ran with different prompts, and their trials are pooled")
    if tasks := list(trials["task"][_varies(trials, "protocol", ["task"])].unique()):
        note_conflict(f"the arms of {some(tasks)} ran under different protocols")
    if "item_hash" not in trials:  # then only its key shows that an id names two items
        rekeyed = trials[_varies(trials, "target", ["task", "item"])]
        if len(ids := rekeyed[["task", "item"]].drop_duplicates()["item"]):
            note_conflict(
                f"{counted(len(ids), 'item id')} had different keys in different rows "
                f"({some(ids, 3)}), so different items may have been paired"
            )


def conflicts_in_headers(headers: Iterable["Header"]) -> Iterator[str]:
    """A clause for each label or name that these logs use for different things."""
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


def with_clusters(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with a `cluster` for each item, such that one name means one cluster.

    A name that the user gave spans tasks. Any other item stands alone under its id, with its task
    before it where that id is in use elsewhere, unless several tasks ask that very item.
    Copies of an item within a task are one cluster too.
    """
    given = trials.reindex(columns=["cluster", "format", "named_cluster", "kind", "item_hash"])
    items = trials["item"].astype("str")
    names = given["cluster"].astype("str").fillna(items)
    # Our logs fill the column with the item's id.
    filled_in = given["format"].notna() & (given["named_cluster"] != 1) & (names == items)
    alone = given["cluster"].isna() | filled_in
    # In another package's task, which has no kind, items may differ in more than what is hashed.
    hashed = alone & given["kind"].notna() & given["item_hash"].notna()
    if alone.any() and trials["task"].nunique() > 1:
        is_taken = trials["task"].groupby(names).transform("nunique") > 1
        names = names.mask(alone & is_taken, trials["task"].astype("str") + "/" + items)
        if "item_hash" in trials:
            hashes = trials["item_hash"]
            names = names.mask(alone & hashes.isin(_asked_by_several_tasks(trials)), hashes)
    if hashed.any():
        by_id = given["item_hash"][hashed].groupby([trials["task"][hashed], items[hashed]])
        contents = [trials["task"][hashed], by_id.transform("first")]
        names = names.mask(hashed, names[hashed].groupby(contents).transform("first"))
    return trials.assign(cluster=names)


def _asked_by_several_tasks(trials: pd.DataFrame) -> pd.Index:
    """Their hashes. One that recurs within a task is no proof: it may leave out an image."""
    by_hash = trials[["item_hash", "task", "item"]].drop_duplicates().groupby("item_hash")["task"]
    tasks = by_hash.nunique()
    return tasks.index[(tasks > 1) & (tasks == by_hash.size())]
