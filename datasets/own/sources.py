"""Where own items come from, and how many there may be."""

from pathlib import Path

from wordtrial.datasets.hub import load_split
from wordtrial.datasets.item import Item
from wordtrial.datasets.own.answers import Answers
from wordtrial.datasets.own.columns import ColumnMap, expected_headers, is_by_number
from wordtrial.datasets.own.rows import table_items
from wordtrial.errors import InputError
from wordtrial.tables import read_table, table_of_records

MAX_MEGABYTES = 100
MAX_ITEMS = 200_000


def file_items(
    path: Path, *, sheet: str | None = None, columns: ColumnMap, answers: Answers = None
) -> list[Item]:
    """The items in a CSV, TSV, JSON, JSONL, Excel or Parquet file."""
    table = read_table(
        path,
        expected_headers(columns),
        sheet=sheet,
        may_lack_header=is_by_number(columns),
        max_megabytes=MAX_MEGABYTES,
    )
    _check_count(table.source, len(table.rows))
    return table_items(table, columns, answers)


def hub_items(
    name: str,
    *,
    subset: str | None,
    split: str | None,
    revision: str | None,
    columns: ColumnMap,
    answers: Answers = None,
) -> list[Item]:
    """The items in one split of a data set on the Hub, or in a folder of that layout."""
    try:
        data = load_split(name, subset, split=split, revision=revision)
    except Exception as error:  # its failures share no base class
        raise InputError(
            f"Cannot load the data set {name}: {error} "
            "If you are offline, download its file and give that as `items`."
        ) from error
    if isinstance(data, dict):
        if len(data) > 1:
            raise InputError(
                f"{name} has several splits. Pick one with `split`: {', '.join(data)}."
            )
        (data,) = data.values()
    _check_count(name, len(data))
    return table_items(table_of_records(name, enumerate(data, 1)), columns, answers)


def _check_count(source: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"{source} has {count:,} rows, but the limit is {MAX_ITEMS:,}. Split it.")
