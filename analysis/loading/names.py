"""One arm has one name, however a table or a caller spells it."""

from wordtrial.conditions.arm import parts_of, stack
from wordtrial.conditions.condition import CONTROL_ALIAS
from wordtrial.records import CONTROL


def arm_name(spelling: str) -> str:
    """`baseline` is `control`, and `b+a` is `a+b`."""
    parts = {part for part in parts_of(spelling) if part.lower() not in (CONTROL, CONTROL_ALIAS)}
    return stack(sorted(parts))
