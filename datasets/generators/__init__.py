"""Fresh items for the seven reasoning tasks, with computed keys."""

from wordtrial.datasets.generators.stream import generated_items

__all__ = ["generated_items"]
