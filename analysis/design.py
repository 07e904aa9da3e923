"""What an analysis is: a function from the trial table and the study's design to a small table."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from wordtrial.analysis.arm import ResolvedArm, named_arm
from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP, default_margin_pp
from wordtrial.analysis.layout.drawing import Plot
from wordtrial.analysis.layout.tables import Layout, plain
from wordtrial.errors import unknown
from wordtrial.findings import CODES, Claim, Finding
from wordtrial.records import CONTROL, ArmRecord, CellRecord, PlanRecord, Scope, StudyRecord

INTERIM_ALPHA = 0.001  # Haybittle (1971) and Peto et al. (1976)


class UnsupportedError(Exception):
    """The data cannot support an analysis. The message is the one-line reason."""


@dataclass(frozen=True, kw_only=True)
class Unfinished:
    """A cell that lacks trials. Another run fills all but the unscored ones."""

    cell: CellRecord
    finished: int
    failed: int = 0
    unscored: int = 0  # another package's scorer gave them no score

    @property
    def not_begun(self) -> int:
        """How many of its trials have not been tried yet."""
        return self.cell.trials - self.finished - self.failed - self.unscored


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """The repeats of a study that planned them."""

    rounds: tuple[int, ...]  # the repeats after each round; one entry where their number is fixed
    judged: int  # the one of those that the study has reached
    rechecks: pd.DataFrame = field(compare=False, repr=False)
    """The trials of the suspects that were asked again, which no mean includes."""


@dataclass(frozen=True, kw_only=True)
class Design:
    """What the rows of a trial table do not say about a study."""

    baseline: str = CONTROL
    margin_pp: float = DEFAULT_MARGIN_PP
    is_margin_stated: bool = False  # or else it is the scope's default
    scope: Scope = "general"
    repeats: Repeats | None = None
    allow_broken: int = 0
    arms: Mapping[str, ResolvedArm] = field(default_factory=dict)
    study: StudyRecord | None = None
    unfinished: tuple[Unfinished, ...] = ()
    grades: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The replies to grade, by arm and `grade_state`. One without a grade has no row."""
    given_up: frozenset[tuple[str, str, str, str]] = frozenset()
    """Each model, task, item and arm with a trial that kept failing, and so has no row."""
    interim: bool = False
    """Whether the trials come from a study that has more to run."""
    looks: Mapping[str, int] = field(default_factory=dict)
    """In a study that may stop early, the look at which each arm is judged."""
    findings: tuple[Finding, ...] = ()
    """What was noted while the study was prepared, run and loaded."""
    is_examined: bool = False
    """Whether `findings` also holds what the checks on the whole trial table found."""
    accepted: frozenset[str] = frozenset()
    """The codes of the findings that the user has waived. They are shown, but withhold nothing."""
    tries: int = 1
    """How many prompts have been tried on these items, with the present one."""
    earlier_looks: tuple[int, ...] = ()
    """The numbers of items at which the same arms were judged before the study grew."""

    def accepting(self, codes: Iterable[str]) -> "Design":
        """The design with these findings waived. A code that does not exist is an error."""
        accepted = self.accepted.union(codes)
        known = CODES.union(finding.code for finding in self.findings)
        if mistyped := sorted(accepted - known):
            raise unknown("finding to accept", mistyped[0], known)
        return replace(self, accepted=accepted)

    def withholding(self, claim: Claim, findings: Iterable[Finding]) -> list[Finding]:
        """Those of the findings that rule out this claim, and have not been waived."""
        return [one for one in findings if claim in one.withholds and one.code not in self.accepted]

    @property
    def times_judged(self) -> int:
        """1, or more for a study that grew or changed after its result had been seen."""
        has_changed = bool(self.study and self.study.extended_after_report)
        # With other cases or other checks, a verdict on these cases is another claim.
        return 1 + max(len(self.earlier_looks), has_changed and self.scope == "general")

    def in_scope(self, scope: Scope, items: int) -> "Design":
        """The design in this scope. A margin that nobody stated becomes that scope's default."""
        if self.is_margin_stated or scope == self.scope:
            return replace(self, scope=scope)
        return replace(self, scope=scope, margin_pp=default_margin_pp(scope, items))

    def keeps_margin_of(self, plan: PlanRecord) -> bool:
        """Whether the margin is the one that this plan stated, or left to the default."""
        if plan.margin_pp is None and self.scope == "cases":
            return not self.is_margin_stated
        return self.margin_pp == (plan.margin_pp or DEFAULT_MARGIN_PP)

    def arm(self, name: str) -> ResolvedArm:
        """The arm's record. Trials that were not loaded have none, so it is resolved now."""
        return self.arms.get(name) or named_arm(name)

    @property
    def records(self) -> list[ArmRecord]:
        """What the logs' headers say of every arm."""
        return [record for arm in self.arms.values() for record in arm.records]


@dataclass(frozen=True)
class Analysis:
    """One table of the report, saved as `tables/<name>.csv`."""

    name: str
    compute: Callable[[pd.DataFrame, Design], pd.DataFrame]
    title: str
    note: str  # how to read the table
    with_validation: bool = False  # whether `compute` also gets the validation stage's trials
    layout: Layout = plain
    shown: Callable[[pd.DataFrame], bool] = lambda table: True
    """Whether this table tells a reader anything. If not, only its files are written."""
    plot: Plot | None = None
    splits: str = ""
    """The column that it splits the headline by. A brief report skips it if that adds no row."""


def attempt_factor(attempt: int) -> int:
    """What p is multiplied by at the k-th attempt that nobody planned: 1, then k·(k − 1).

    The first attempt has used the whole error rate. The reciprocals of the later factors sum to 1,
    so any number of attempts at most doubles it, from a one-sided 2.5% to 5%.
    """
    return max(attempt * (attempt - 1), 1)


def never(table: pd.DataFrame) -> bool:
    """For `Analysis.shown`: the page says in another way what the table holds."""
    return False


def varies(column: str) -> Callable[[pd.DataFrame], bool]:
    """For `Analysis.shown`: a table by task, say, is shown only if it has several tasks."""
    return lambda table: table[column].nunique() > 1


def has(trials: pd.DataFrame, column: str) -> bool:
    """Whether the column is there and has a value."""
    return column in trials and bool(trials[column].notna().any())


def require(trials: pd.DataFrame, *columns: str) -> None:
    """Raise `UnsupportedError` unless each column is there and has a value."""
    missing = [name for name in columns if not has(trials, name)]
    if "response" in missing:
        raise UnsupportedError("it needs every reply's text: pass --responses")
    if missing:
        raise UnsupportedError(f"the trials have no {', '.join(missing)}")


def is_graded(trials: pd.DataFrame) -> bool:
    """Whether some score lies between wrong and right."""
    return not trials["correct"].astype("float64").isin([0, 1]).all()


def require_binary(trials: pd.DataFrame) -> None:
    """Raise `UnsupportedError` unless every score is right or wrong."""
    if is_graded(trials):
        raise UnsupportedError("it needs right-or-wrong scores, and these are graded")
