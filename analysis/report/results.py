"""Running one part of a report so that its failure is shown, and costs no other part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from wordtrial.analysis import screening
from wordtrial.analysis.design import Analysis, UnsupportedError
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.loading.columns import main_stage

Value = TypeVar("Value", covariant=True)


@dataclass(frozen=True)
class Result(Generic[Value]):
    """A part of the report, or the one-line reason that it is missing."""

    value: Value | None = None
    reason: str = ""


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).removesuffix(".")


class Work:
    """The making of one report: it computes each table once, and remembers what failed."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.design, self.trials = loaded, loaded.design, main_stage(loaded.trials)
        self.tables: dict[str, Result[pd.DataFrame]] = {}
        self.failures: list[str] = []

    def attempt(self, title: str, build: Callable[[], Value]) -> Result[Value]:
        try:
            return Result(build())
        except UnsupportedError as error:
            return Result(reason=_one_line(error))
        except Exception as error:  # a fault of this program, and not a limit of the data
            reason = f"{type(error).__name__}: {_one_line(error)}"
            self.failures.append(f"{title}: {reason}")
            return Result(reason=reason)

    def table(self, analysis: Analysis) -> Result[pd.DataFrame]:
        if analysis.name not in self.tables:
            result = self.attempt(analysis.title, lambda: self._compute(analysis))
            self.tables[analysis.name] = result
        return self.tables[analysis.name]

    def _compute(self, analysis: Analysis) -> pd.DataFrame:
        if screening.is_screen(self.design) and analysis.name not in screening.DESCRIPTIVE_TABLES:
            raise UnsupportedError(screening.WHY_NO_VERDICT)
        trials = self.loaded.trials if analysis.with_validation else self.trials
        # A shallow copy is free, and keeps one analysis's columns from the next.
        return analysis.compute(trials.copy(deep=False), self.design)
