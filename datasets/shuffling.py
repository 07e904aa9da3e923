"""Reordering an item's options."""

import re
from dataclasses import replace

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.records import content_hash

_BY_POSITION = re.compile(
    r"\b(?:above|below|preceding|foregoing)\W*$"
    r"|^(?:all|none|both|neither)\b.{0,25}$",
    re.IGNORECASE,
)
_BY_LETTER = re.compile(
    r"\b(?:[Oo]ptions?|[Cc]hoices?|[Aa]nswers?) \(?[A-Z]\b"
    r"|^(?i:both |neither |either |only )?"
    r"\(?[A-Ha-h]\)?(?:(?:, ?| and | n?or | ?& ?|, and )\(?[A-Ha-h]\)?)+"
    r"(?: only| are \w+)?\.?$"
)


def shuffled(item: Item, seed: int) -> Item:
    """The item with its options in an order that depends on the seed and its id alone.

    "None of the above" and its like stay last. Where an option names others by letter, as
    "Both A and B" does, all keep their places.
    """
    if not item.choices or any(map(_BY_LETTER.search, item.choices)):
        return item
    movable = len(item.choices)
    while movable and _BY_POSITION.search(item.choices[movable - 1]):
        movable -= 1
    order = sorted(range(movable), key=lambda place: content_hash(seed, item.id, place))
    order += range(movable, len(item.choices))

    def moved(key: str) -> str:
        return ",".join(sorted(LETTERS[order.index(LETTERS.index(old))] for old in key.split(",")))

    return replace(
        item,
        choices=tuple(item.choices[place] for place in order),
        answer=moved(item.answer),
        aliases=tuple(map(moved, item.aliases)),
        is_shuffled=True,
    )
