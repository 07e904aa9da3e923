from functools import cache

import pytest

from wordtrial.datasets.generators import generated_items


@pytest.fixture(params=[1, 2, 3])
def level(request):
    return request.param


@pytest.fixture(scope="session")
def thousand():
    """A thousand items of a task and level, made once for all tests."""
    return cache(lambda task, level: generated_items(task, count=1000, seed=0, difficulty=level))
