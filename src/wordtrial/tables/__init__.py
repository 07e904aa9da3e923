"""Reading tables as people really save them, with every cell kept as typed."""

from wordtrial.tables.reading import read_table
from wordtrial.tables.table import Row, Table, header_key, table_of_records, with_index_as_columns

__all__ = ["Row", "Table", "header_key", "read_table", "table_of_records", "with_index_as_columns"]
