"""What reading gives: the trials, and what their rows do not say."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
