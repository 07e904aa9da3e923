"""Which items are not independent of each other."""

import pandas as pd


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
