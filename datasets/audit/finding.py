"""What an audit reports."""

from dataclasses import dataclass

ALL_TASKS = "all"


@dataclass(frozen=True)
class Finding:
    """One flaw in a task's items. `task` is "all" for several tasks taken together."""

    code: str
    task: str
    message: str
