"""A user's own items, from a file or a Hugging Face data set."""

from wordtrial.datasets.own.sources import file_items, hub_items

__all__ = ["file_items", "hub_items"]
