from functools import cache

import pytest

from wordtrial.datasets.generators import generated_items


@pytest.fixture(params=[1, 2, 3])
def level(request):
    return request.param


@pytest.fixture(params=[4, 5, 6, 7, 8])
def high_level(request):
    return request.param


@pytest.fixture(scope="session")
def few():
    """Some items of a task at a high level, where they take longer to make."""

    def items(task, level):
        return generated_items(task, count=12 if level < 7 else 8, seed=0, difficulty=level)

    return cache(items)


@pytest.fixture(scope="session")
def thousand():
    """A thousand items of a task and level, made once for all tests."""
    return cache(lambda task, level: generated_items(task, count=1000, seed=0, difficulty=level))
