"""Whether the model that answered is the one that was asked for."""

import re
from functools import lru_cache

# These say how to reach a model, or how it is stored, and not which it is.
_ROUTE = re.compile(r"([-:@]latest|:(free|nitro|floor|online|exacto)|\.gguf)$")
# 2024-08-06, 20250514, 09-2025, 05-20, 0613, 2411 or 002.
_SNAPSHOT = re.compile(r"[-@_](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|[01]\d-[0-3]\d|\d{4}|00\d)$")


@lru_cache(maxsize=256)
def is_same_model(asked: str, served: str) -> bool:
    """True also for a dated snapshot of `asked`, unless `asked` names another date."""
    (name, date), (served_name, served_date) = _parts(asked), _parts(served)
    return name == served_name and (not date or not served_date or date == served_date)


def _parts(model: str) -> tuple[object, str]:
    name = _ROUTE.sub("", re.split(r"[/\\]", model.lower())[-1])
    date = _SNAPSHOT.search(name)
    name = name[: date.start()] if date else name
    # Routers reorder and respell: claude-sonnet-4-5 is also claude-4.5-sonnet, and 4-0 is 4.
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[-.]0(?!\d)", "", name))
    return (sorted(re.findall(r"[^\W\d_]+", name)), numbers), re.sub(
        r"\D", "", date[0] if date else ""
    )
