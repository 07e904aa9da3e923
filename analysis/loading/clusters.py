"""Which items are not independent of each other."""

import pandas as pd


def with_clusters(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with a `cluster` for each item, such that one name means one cluster.

    A name that the user gave spans tasks. Any other item stands alone under its id, with its task
    before it where that id is in use elsewhere.
    """
    given = trials.reindex(columns=["cluster", "format", "named_cluster"])
    items = trials["item"].astype("str")
    names = given["cluster"].astype("str").fillna(items)
    # Our logs fill the column with the item's id.
    filled_in = given["format"].notna() & (given["named_cluster"] != 1) & (names == items)
    alone = given["cluster"].isna() | filled_in
    if alone.any() and trials["task"].nunique() > 1:
        alone &= trials["task"].groupby(names).transform("nunique") > 1
        names = names.mask(alone, trials["task"].astype("str") + "/" + items)
    return trials.assign(cluster=names)
