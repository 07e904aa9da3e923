"""Reordering an item's options."""

import re
from dataclasses import replace

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.records import content_hash

_ABOUT_THE_REST = re.compile(
    r"(?:all|none|both|neither|any)(?: of (?:these|them)| .{0,30}(?:above|preceding).{0,20})?\W*",
    re.IGNORECASE,
)
_BY_LETTER = re.compile(
    r"\b(?:[Oo]ptions?|[Cc]hoices?|[Aa]nswers?) \(?[A-Z]\b"
    r"|^(?i:both |neither |either |only )?"
    r"\(?[A-Ha-h]\)?(?:(?:, ?| and | n?or | ?& ?|, and )\(?[A-Ha-h]\)?)+"
    r"(?: only| are \w+)?\.?$"
)


def shuffled(item: Item, seed: int, *, was_lettered: bool = True) -> Item:
    """The item with its options in an order that depends on the seed and its id alone.

    "None of the above" and its like go last. Where an option names others by letter, as
    "Both A and B" does, all keep their places, unless their source gave them no letters.
    """
    if not item.choices or (was_lettered and any(map(_BY_LETTER.search, item.choices))):
        return item

    def rank(place: int) -> tuple[int, str]:
        is_last = _ABOUT_THE_REST.fullmatch(item.choices[place])
        return (place + 1, "") if is_last else (0, content_hash(seed, item.id, place))

    order = sorted(range(len(item.choices)), key=rank)

    def moved(key: str) -> str:
        return ",".join(sorted(LETTERS[order.index(LETTERS.index(old))] for old in key.split(",")))

    return replace(
        item,
        choices=tuple(item.choices[place] for place in order),
        answer=moved(item.answer),
        aliases=tuple(map(moved, item.aliases)),
        is_shuffled=True,
    )
