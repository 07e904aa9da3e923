"""What a stage can ask for: to run some trials and have them graded, and to store the plan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal, get_args

from wordtrial.assembly.preview import first_prompt
from wordtrial.errors import printable
from wordtrial.records import GivenUp, StudyRecord
from wordtrial.running.driver import Session
from wordtrial.running.grading import StudyGrading
from wordtrial.running.jobs import Job
from wordtrial.running.plan import Plan
from wordtrial.running.reuse import reuse_trials
from wordtrial.running.subset import EVERY_TRIAL, Selection, Subset, task_and_item
from wordtrial.running.tally import short_error
from wordtrial.spec.cells import Cell
from wordtrial.store.plan import read_record, revised, write_record
from wordtrial.store.trials import CellKey, TrialKey
from wordtrial.terminal import showing_progress

if TYPE_CHECKING:
    from wordtrial.running.workers import WorkerPool

_SHARES_UNDER_CAP = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8)
_MOST_GROUPS_LISTED = 12
Failing = Literal["model", "grader"]


class Runner:
    """Runs trials for the stages. It holds no plan: each call is given one."""

    def __init__(self, session: Session, pool: "WorkerPool | None" = None) -> None:
        self.session, self._pool = session, pool
        self._index = session.index
        self._grading: StudyGrading | None = None
        self._failed_earlier: dict[CellKey, dict[TrialKey, str]] = {}  # with each call's uuid
        self.trials_finished = 0  # in this run
        self.has_tried = False  # whether this run had trials to run
        # Until a trial has finished nobody has seen a result, so the plan may change freely.
        self._is_plan_open = self._is_first_prompt_due = not session.index.has_trials

    def run_trials(
        self, plan: Plan, subset: Subset = EVERY_TRIAL, cells: Sequence[Cell] | None = None
    ) -> int:
        """Run and grade the subset's missing trials, in `cells` or else in all the plan's cells.

        Returns how many of them remain to be run or graded.
        """
        cells, tally = plan.cells if cells is None else cells, self.session.tally
        grading = self.grading(plan)
        if grading is None:
            return self._run_subset(plan, cells, subset)
        # Grading keeps pace, or a cap would be spent on replies that never get a grade.
        for share in _SHARES_UNDER_CAP if tally.cap else ():
            if share < subset.upto and not tally.stop_reason:
                self._run_subset(plan, cells, replace(subset, upto=share))
                grading.grade(plan, cells)
        missing = self._run_subset(plan, cells, subset) + grading.grade(plan, cells)
        return missing - sum(len(self._given_up(cell, "grader")) for cell in cells)

    def try_trials(self, plan: Plan, subset: Subset = EVERY_TRIAL) -> None:
        """Run one missing trial on each hosted model."""
        self._reuse(plan.cells)
        selection = self._selection(plan, plan.cells, subset)
        self._run(selection, selection.jobs(self._index), only_try=True)

    def grading(self, plan: Plan) -> StudyGrading | None:
        """What grades the study's replies, if any are graded."""
        if self._grading is None or self._grading.study is not plan.study:
            is_graded = StudyGrading.is_needed(plan.study)
            self._grading = StudyGrading(self.session, plan.study) if is_graded else None
        return self._grading

    def missing_lines(self, cells: Sequence[Cell]) -> list[str]:
        """Which trials these cells lack, by model, task and arm. Empty if they lack none."""
        groups: dict[str, Counter[str]] = {}
        for cell in cells:
            if gap := len(self._lacking(cell)):
                arms = groups.setdefault(f"{cell.model.label}, {cell.task.name}", Counter())
                arms[cell.arm.name] += gap
        if not groups:
            return []
        lines = [
            f"  {group}: " + ", ".join(f"{arm} {count:,}" for arm, count in arms.items())
            for group, arms in groups.items()
        ]
        if len(lines) > _MOST_GROUPS_LISTED + 1:
            rest = len(lines) - _MOST_GROUPS_LISTED
            lines = [*lines[:_MOST_GROUPS_LISTED], f"  and {rest} more pairs of model and task"]
        missing, total = (
            sum(map(Counter.total, groups.values())),
            sum(c.record.trials for c in cells),
        )
        return [f"{missing:,} of {total:,} trials are missing:", *lines]

    def stored_record(self) -> StudyRecord | None:
        """The folder's `study.json`, unless no trial has been seen under it."""
        record = None if self._is_plan_open else read_record(self.session.folder)
        return None if record and record.untried else record

    def begin_afresh(self) -> None:
        """Let the next plan replace the stored one, since none of its trials will count."""
        self._is_plan_open = True

    def store_plan(self, plan: Plan) -> None:
        """Write the plan, with its looks and state, to `study.json`, and say how it has changed."""
        file, now = plan.study.file, plan.record()
        record = self.stored_record() or StudyRecord(
            name=file.name, screening=file.screening, first=now, current=now
        )
        self._is_plan_open = False
        updated = revised(record, now, plan.looks)
        updated.state, updated.complete = record.state | dict(plan.state), False
        updated.given_up = self.given_up(plan.cells)
        write_record(self.session.folder, updated)
        for change in updated.changes[len(record.changes) :]:
            self.session.say(f"The plan has changed. {change.partition(': ')[2]}")

    def given_up(self, cells: Sequence[Cell]) -> list[GivenUp]:
        """The trials that the study no longer waits for, because their items keep failing."""
        return [
            _given_up_record(cell, key, by, self._index.trials_of(cell.key)[key].error)
            for cell in cells
            for by in get_args(Failing)
            for key in sorted(self._given_up(cell, by))
        ]

    def _given_up(self, cell: Cell, by: Failing) -> set[TrialKey]:
        """The failed trials of each item that failed in an earlier run, and again in this one.

        The fault must lie with the item: most of the cell's trials work, and so does the model.
        """
        earlier, tally = self._failed_earlier.get(cell.key), self.session.tally
        if not earlier or tally.stop_reason or tally.set_aside or tally.given_up:
            return set()
        trials = self._index.trials_of(cell.key)
        if by == "model":
            failed = {key for key, trial in trials.items() if trial.state == "failed"}
            again = {key for key in failed if trials[key].uuid != earlier.get(key)}
        else:  # every run asks the grader again
            failed = again = {key for key, trial in trials.items() if trial.grade_state == "failed"}
        if 2 * len(failed) > len(trials):
            return set()
        items = {name for name, _ in earlier}
        return {key for key in again if key[0] in items}

    def _lacking(self, cell: Cell) -> set[TrialKey]:
        return set(cell.trials) - self._index.done(cell.key) - self._given_up(cell, "model")

    def _selection(self, plan: Plan, cells: Sequence[Cell], subset: Subset) -> Selection:
        skipped = {cell.key: self._given_up(cell, "model") for cell in cells}
        return Selection(cells, plan.study.file.seed, subset, skipped)

    def _run_subset(self, plan: Plan, cells: Sequence[Cell], subset: Subset) -> int:
        self._reuse(cells)
        selection, tally = self._selection(plan, cells, subset), self.session.tally
        jobs = selection.jobs(self._index)
        to_run, total = sum(job.missing() for job in jobs), sum(job.size for job in jobs)
        self.session.say(f"{to_run:,} of {total:,} trials to run.")
        if not to_run:
            return 0
        self.has_tried = True
        self._name_reused_arms(cells)
        self._show_first_prompt(cells, plan.study.baseline)
        offset = total - to_run - tally.finished
        with showing_progress(
            self.session.console,
            lambda: f"{offset + tally.finished:,} of {total:,} trials, {tally.spend}",
            lambda: (offset + tally.finished) / total,
        ):
            self._run(selection, jobs, only_try=False)
        pairs = zip(cells, jobs, strict=True)
        return sum(len(job.trials & self._lacking(cell)) for cell, job in pairs)

    def _run(self, selection: Selection, jobs: Sequence[Job], *, only_try: bool) -> None:
        session, before = self.session, self.session.tally.finished
        try:
            if self._pool:
                self._pool.run(selection, session.driver, session.folder, only_try=only_try)
            else:
                selection.run(jobs, session.driver, self._index, only_try=only_try)
        finally:
            self.trials_finished += session.tally.finished - before
        session.close_logs()

    def _reuse(self, cells: Sequence[Cell]) -> None:
        if reused := reuse_trials(cells, self._index):
            self.session.say(f"{reused:,} stored trials still apply, and were scored again.")
        for cell in cells:
            if cell.key not in self._failed_earlier:
                self._failed_earlier[cell.key] = {
                    key: trial.uuid
                    for key, trial in self._index.trials_of(cell.key).items()
                    if "failed" in (trial.state, trial.grade_state)
                }

    def _name_reused_arms(self, cells: Sequence[Cell]) -> None:
        """A model may have changed since an arm ran that the others are now compared with."""
        by_arm = defaultdict(list)
        for cell in cells:
            by_arm[cell.arm.name].append(cell)
        for arm, own in by_arm.items():
            trials = [t for cell in own for t in self._index.trials_of(cell.key).values()]
            done = [trial for trial in trials if trial.state != "failed"]
            if len(done) == sum(cell.record.trials for cell in own):
                days = (datetime.now(UTC) - min(trial.started for trial in done)).days
                age = f"{days} days old" if days > 1 else "a day old" if days else "from today"
                self.session.say(f"Reusing {len(done):,} trials of {arm}, {age}.")

    def _show_first_prompt(self, cells: Sequence[Cell], baseline: str) -> None:
        """Before a folder's first trials are paid for, one of them as it will be sent."""
        if self._is_first_prompt_due:
            self._is_first_prompt_due = False
            cell = next((c for c in cells if c.arm.name != baseline), cells[0])
            self.session.say(printable(first_prompt(cell.build())))


def _given_up_record(cell: Cell, key: TrialKey, by: Failing, error: str | None) -> GivenUp:
    sample = next(sample for sample in cell.build().dataset if str(sample.id) == key[0])
    task, item = task_and_item(sample, cell)
    return GivenUp(
        model=cell.model.label,
        task=task,
        condition=cell.arm.name,
        fingerprint=cell.record.fingerprint,
        item=item,
        trial=key[1],
        by=by,
        error=short_error(error or "no grade could be had"),
    )
