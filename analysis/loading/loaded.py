"""What reading gives: the trials, and what their rows do not say."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from wordtrial.analysis.design import Design


@dataclass(frozen=True, kw_only=True)
class Loaded:
    trials: pd.DataFrame  # validation trials too
    design: Design = field(default_factory=Design)
    left_out: tuple[str, ...] = ()  # a sentence each
    versions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By package, the versions that wrote the logs."""
    models: Mapping[str, str] = field(default_factory=dict)
    """By label, Inspect's name for the model."""
    settings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By label, the generation settings that it ran with."""


def joined(parts: Sequence[Loaded]) -> Loaded:
    """The parts as one. Only the first can bring a study's plan."""
    design = replace(
        parts[0].design,
        arms={name: arm for part in parts for name, arm in part.design.arms.items()},
        unfinished=tuple(gap for part in parts for gap in part.design.unfinished),
        grades=sum((part.design.grades for part in parts), Counter()),
    )
    return Loaded(
        trials=pd.concat([part.trials for part in parts], ignore_index=True),
        design=design,
        versions=_united(part.versions for part in parts),
        models={label: name for part in parts for label, name in part.models.items()},
        settings=_united(part.settings for part in parts),
    )


def _united(lists: Iterable[Mapping[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    united: dict[str, tuple[str, ...]] = {}
    for key, values in (entry for one in lists for entry in one.items()):
        united[key] = tuple(sorted({*united.get(key, ()), *values}))
    return united
