"""The report's groups of tables: which apply to a study, and computing each table once.

A group's modules are imported only if it applies. A new table is an `Analysis`, listed in a group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Generic, Literal, TypeVar

import pandas as pd

from wordtrial.analysis import screening
from wordtrial.analysis.arms import rewritten_arms
from wordtrial.analysis.design import Analysis, Design, UnsupportedError, has
from wordtrial.analysis.findings import examined
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.records import CHECK_PREFIX, STEPS_REACHED_KEY

Value = TypeVar("Value", covariant=True)
EXPLORATORY = ("exploratory",)
PAPERS_METHOD = ("the paper's method",)
BAN_PAPERS_CONDITIONS = {"e_prime", "no_have", "neutral_ban", "elaborated"}
BAN_PAPERS_TASKS = {
    *("analogical_reasoning", "causal_reasoning", "classification", "epistemic_calibration"),
    *("ethical_dilemmas", "math_word_problems", "syllogisms", "factual_recall"),
}


@dataclass(frozen=True)
class Group:
    """The tables of one section of a page."""

    key: str
    title: str
    sources: Sequence[str]  # "MODULE:NAME" within the analysis package, of one analysis or several
    applies: Callable[[pd.DataFrame, Design], bool] = lambda trials, design: True
    page: Literal["report", "papers"] = "report"
    tags: Sequence[str] = ()
    introduction: str = ""

    @property
    def analyses(self) -> list[Analysis]:
        """Its analyses, whose modules this imports."""
        found: list[Analysis] = []
        for module, name in (source.split(":") for source in self.sources):
            listed = getattr(import_module(f"wordtrial.analysis.{module}"), name)
            found += [listed] if isinstance(listed, Analysis) else listed
        return found


def _is_graded(trials: pd.DataFrame, design: Design) -> bool:
    return has(trials, "grade")


def _has_checks(trials: pd.DataFrame, design: Design) -> bool:
    return has(trials, "failed_check") or any(
        name.startswith(CHECK_PREFIX) for name in trials.columns
    )


def _has_steps(trials: pd.DataFrame, design: Design) -> bool:
    return has(trials, STEPS_REACHED_KEY)


def _rewrites(trials: pd.DataFrame, design: Design) -> bool:
    return any(arm.rewrite for arm in design.arms.values()) or bool(rewritten_arms(trials, design))


def _is_like_ban_paper(trials: pd.DataFrame, design: Design) -> bool:
    """Whether arms add rules to a shared prompt, with that paper's conditions or on its tasks.

    A comparison of two arms needs both, or a user's own items would get dozens of its tables.
    """
    names = set(trials["condition"].unique()) - rewritten_arms(trials, design) - {design.baseline}
    arms = [
        arm
        for arm in map(design.arm, names)
        if not (arm.rewrite or any(record.whole_prompt for record in arm.records))
    ]
    conditions = any(BAN_PAPERS_CONDITIONS & {arm.builtin, *arm.parts} for arm in arms)
    tasks = not BAN_PAPERS_TASKS.isdisjoint(trials["task"].unique())
    by_its_protocol = has(trials, "protocol") and bool((trials["protocol"] == "paper").any())
    enough = all if trials["condition"].nunique() == 2 else any
    return bool(arms) and (by_its_protocol or enough([conditions, tasks]))


def _tests_the_theory(trials: pd.DataFrame, design: Design) -> bool:
    """An arm of which only the name is known may be a ban."""
    arms = map(design.arm, trials["condition"].unique())
    has_ban = any(arm.bans or arm.role == "unknown" for arm in arms)
    return has_ban and _is_like_ban_paper(trials, design)


GROUPS = (
    Group("effects", "Effects in detail", ["effects.tables:EFFECTS"]),
    Group("checks", "The checks", ["grading.tables:CHECK_ANALYSES"], _has_checks),
    Group("grading", "The grader", ["grading.tables:ANALYSES"], _is_graded),
    Group("breakdown", "Breakdown", ["effects.tables:BREAKDOWN"], tags=EXPLORATORY),
    Group(
        "steps", "The chain of reasoning", ["effects.steps:ANALYSES"], _has_steps, tags=EXPLORATORY
    ),
    Group("compliance", "The words in the replies", ["effects.tables:COMPLIANCE"]),
    Group("costs", "Length and cost", ["effects.tables:COSTS"]),
    Group(
        "rewriting",
        "Rewriting the input",
        ["papers.etymology:REWRITE_ANALYSES"],
        _rewrites,
        tags=EXPLORATORY,
    ),
    Group(
        "ban-paper",
        "The vocabulary-ban paper's tables",
        ["papers.published:BAN_PAPER", "papers.ban_paper:ANALYSES"],
        _is_like_ban_paper,
        page="papers",
        tags=PAPERS_METHOD,
        introduction="These follow “Trivial Vocabulary Bans Improve LLM Reasoning More Than Deep "
        "Linguistic Constraints”, for comparison with it. They drop unreadable, retried and "
        "noncompliant trials, which can create an effect, and most take repeats of an item as "
        "independent, which overstates it. The verdicts do not rest on them. Arms that rewrite "
        "the input are not included.",
    ),
    Group(
        "etymology-paper",
        "The etymology paper's tables",
        ["papers.published:ETYMOLOGY_PAPER", "papers.etymology:PAPER_ANALYSES"],
        _rewrites,
        page="papers",
        tags=PAPERS_METHOD,
        introduction="These follow “The Etymology Tax: Etymological Register Effects on LLM "
        "Multi-Step Reasoning”, for comparison with it. The verdicts do not rest on them.",
    ),
    Group(
        "theory",
        "The regularizer theory",
        ["papers.theory:ANALYSES"],
        _tests_the_theory,
        page="papers",
        tags=EXPLORATORY,
    ),
)


@dataclass(frozen=True)
class Attempted(Generic[Value]):
    """A part of the report, or the one-line reason that it is missing."""

    value: Value | None = None
    reason: str = ""


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).removesuffix(".")


class Work:
    """The making of one report: it computes each table once, and remembers what failed."""

    def __init__(self, loaded: Loaded, *, full: bool = False) -> None:
        self.loaded, self.trials, self.full = loaded, main_stage(loaded.trials), full
        self.tables: dict[str, Attempted[pd.DataFrame]] = {}
        self.failures: list[str] = []
        checked = self.attempt("Warnings", lambda: examined(self.trials, loaded.design))
        self.design = checked.value or loaded.design

    @cached_property
    def groups(self) -> list[Group]:
        """Those that apply, or all for a full report."""
        return [one for one in GROUPS if self.full or one.applies(self.trials, self.design)]

    @property
    def is_comparison(self) -> bool:
        """Whether there are two arms, and so one decision for the report to lead with."""
        planned = self.design.study.current.cells if self.design.study else []
        return len({*self.trials["condition"].unique(), *(c.condition for c in planned)}) == 2

    @cached_property
    def is_brief(self) -> bool:
        """Whether to leave out LaTeX, figures, and tables that tell a reader nothing new."""
        is_for_papers = any(group.page == "papers" for group in self.groups)
        return self.is_comparison and not (is_for_papers or self.design.looks)

    def attempt(self, title: str, build: Callable[[], Value]) -> Attempted[Value]:
        """Build one part, so that its failure is shown and costs no other part."""
        try:
            return Attempted(build())
        except UnsupportedError as error:
            return Attempted(reason=_one_line(error))
        except Exception as error:  # a fault of this program, and not a limit of the data
            reason = f"{type(error).__name__}: {_one_line(error)}"
            self.failures.append(f"{title}: {reason}")
            return Attempted(reason=reason)

    def table(self, analysis: Analysis) -> Attempted[pd.DataFrame]:
        """The analysis's table, computed at the first request."""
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
