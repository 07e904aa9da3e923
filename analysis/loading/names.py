"""One arm has one name, however a table or a caller spells it."""

from wordtrial.records import CONTROL


def arm_name(spelling: str) -> str:
    """`baseline` is `control`, and `b+a` is `a+b`."""
    parts = [part.strip() for part in spelling.split("+")]
    if not all(parts):  # a name such as "c++" is not a stack
        return spelling.strip()
    stacked = {part for part in parts if part.lower() not in (CONTROL, "baseline")}
    return "+".join(sorted(stacked)) or CONTROL
