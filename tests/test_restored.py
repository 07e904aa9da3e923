"""JSON that wordtrial stored is read strictly, and a later format is named as such."""

import pytest
from pydantic import BaseModel

from wordtrial.errors import InputError
from wordtrial.files import restored


class Kept(BaseModel):
    count: int


def test_a_known_format_is_read():
    assert restored(Kept, b'{"format": 1, "count": 3}', 2, "kept.json").count == 3


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b'{"format": 3, "total": 3}', "upgrade wordtrial"), (b"{}", "count"), (b'{"for', "JSON")],
)
def test_anything_else_is_refused_by_cause(data, cause):
    with pytest.raises(InputError, match=f"(?s)kept.json.*{cause}"):
        restored(Kept, data, 2, "kept.json")
