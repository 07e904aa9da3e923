"""The arms' records, which a report saves beside its `trials.csv` and which are read with it."""

import json
from collections.abc import Iterable

from pydantic import BaseModel

from wordtrial.analysis.arm import ResolvedArm
from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.store.folder import Location

TRIALS_FILE, ARMS_FILE = "trials.csv", "arms.json"
ARMS_FORMAT = 1


class _SavedArms(BaseModel):
    format: int
    arms: list[ResolvedArm]


def as_json(arms: Iterable[ResolvedArm]) -> str:
    # Python's own encoder, since pydantic's refuses a text with half of a surrogate pair.
    return json.dumps(_SavedArms(format=ARMS_FORMAT, arms=list(arms)).model_dump(), indent=1) + "\n"


def read_saved_arms(tables: Iterable[str], notes: list[str]) -> dict[str, ResolvedArm]:
    """By name, the arms that are saved beside these tables."""
    arms: dict[str, ResolvedArm] = {}
    for table in map(Location.of, tables):
        path = Location(table.url.removesuffix(TRIALS_FILE) + ARMS_FILE)
        if table.name != TRIALS_FILE or not path.exists():
            continue
        try:
            content = json.loads(path.read())
            if isinstance(content, dict) and "arms" in content:
                check_format(content.get("format"), ARMS_FORMAT, str(path))
            arms |= {arm.name: arm for arm in _SavedArms.model_validate(content).arms}
        except InputError:
            raise
        except ValueError:
            notes.append(f"{path} was left out: it is damaged, or no report wrote it.")
    return arms
