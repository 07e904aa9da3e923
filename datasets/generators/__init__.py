"""Fresh items for the seven reasoning tasks, with computed keys."""

from wordtrial.datasets.generators.stream import difficulty_levels, generated_items

__all__ = ["difficulty_levels", "generated_items"]
