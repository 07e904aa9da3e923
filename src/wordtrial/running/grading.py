"""Having a study's stored replies checked and graded, and writing the grades beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inspect_ai.scorer import Score

from wordtrial.assembly.graded import is_graded
from wordtrial.datasets.order import Place
from wordtrial.errors import UnfinishedError
from wordtrial.providers import is_same_model
from wordtrial.records import ATTEMPTS_KEY, GRADE_SCORER_NAME, UNGRADED, Brief, content_hash
from wordtrial.running.driver import Session
from wordtrial.running.grader_calls import KIND, GraderCalls, GraderPrompt
from wordtrial.running.jobs import Job
from wordtrial.running.plan import Plan
from wordtrial.running.subset import cluster_places
from wordtrial.scorers.grading import prompts
from wordtrial.scorers.grading.scores import (
    Graded,
    GraderAnswer,
    Grading,
    baseline_score,
    pair_score,
    single_score,
)
from wordtrial.spec.cells import Cell
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study, grader_of, grading_hash
from wordtrial.store.index import TrialIndex
from wordtrial.store.trials import CellKey, TrialKey, key_of
from wordtrial.terminal import showing_progress

_CRASHES_SHOWN = 5
_TRIAL_BRIEF = Brief(grade="reference", question="What is 1 + 1?", reference="2", criteria=[])


class GradedCell:
    """A cell's stored replies. How they are graded comes from the study as it is now."""

    def __init__(self, cell: Cell, grading: Grading, seed: int) -> None:
        self.cell, self.grading = cell, grading
        self.trials: dict[TrialKey, Graded] = {}
        self._samples = {str(one.id): one for one in cell.build().dataset}
        self._places = cluster_places(cell, seed)
        self._marks: dict[TrialKey, str] = {}  # a hash of each trial's stored grade
        self._scored: dict[TrialKey, tuple[list[GraderAnswer], Score]] = {}

    def place(self, trial: TrialKey) -> Place:
        """Where the trial stands in the study's order."""
        metadata = self.trials[trial].metadata
        return self._places[metadata["task"], metadata["cluster"]]

    def slot(self, trial: TrialKey) -> tuple[str, int]:
        """The item and the epoch, which are the same for a rewrite and its variants."""
        return self.trials[trial].metadata["item"], trial[1]

    def score(self, trial: TrialKey, found: list[GraderAnswer]) -> Score:
        """The trial's score, given these verdicts. Its checks run once in each run."""
        if trial not in self._scored or self._scored[trial][0] != found:
            self._scored[trial] = found, single_score(self.grading, self.trials[trial], found)
        return self._scored[trial][1]

    def refresh(self, index: TrialIndex) -> None:
        """Read the replies that have been stored since the last call."""
        trials = index.trials_of(self.cell.key).items()
        new = [k for k, trial in trials if trial.state == "finished" and k not in self.trials]
        for sample in index.samples(self.cell.key, new):
            now, attempt = self._samples[str(sample.id)], sample.store[ATTEMPTS_KEY][0]
            graded = Graded(attempt, now.metadata or {}, now.input, now.choices or (), now.target)
            self.trials[key_of(sample)] = graded
            self._marks[key_of(sample)] = _mark((sample.scores or {}).get(GRADE_SCORER_NAME))

    def write(self, scores: Mapping[TrialKey, Score], index: TrialIndex) -> None:
        """Store the grades that have changed. A trial without a score loses its own."""
        marks = {key: _mark(scores.get(key)) for key in self.trials}
        changed = {key: scores.get(key) for key in marks if marks[key] != self._marks[key]}
        index.write_grades(
            self.cell.key, changed, {key[0]: self.trials[key].brief for key in changed}
        )
        self._marks = marks


def _mark(score: Score | None) -> str:
    parts: Any = score and (str(score.value), score.explanation, score.metadata)
    return content_hash(parts)


class _Case(NamedTuple):
    """One trial to grade."""

    cell: GradedCell
    trial: TrialKey
    prompts: list[str]
    rival: tuple[GradedCell, TrialKey] | None = None


def graders_of(study: Study) -> list[ModelEntry]:
    """The models that grade the study's replies, each once."""
    graders = (grader_of(study, task) for task in study.tasks if task.needs_grader)
    return list({grader.hash: grader for grader in graders}.values())


class StudyGrading:
    """Grades one study's stored replies, and remembers what it has read and asked in this run."""

    def __init__(self, session: Session, study: Study) -> None:
        self._session, self.study = session, study
        self._calls: dict[str, GraderCalls] = {}  # by the grader's hash
        self._cells: dict[CellKey, GradedCell] = {}
        self._crashes: dict[CellKey, Counter[str]] = {}  # by what a check did
        self._ungraded: dict[CellKey, Counter[str]] = {}

    @staticmethod
    def is_needed(study: Study) -> bool:
        """Whether any of the study's replies get a grade."""
        return any(is_graded(task.items) for task in study.tasks)

    def try_graders(self, plan: Plan) -> None:
        """Where no reply or pair is ready, a new grader is tried on a sum."""
        jobs = {job.model.hash: job for job in self._jobs(self._cases(plan.cells))}
        stand_in = GraderPrompt(
            prompts.single_prompts(_TRIAL_BRIEF, "2")[0], False, Place(0, "", 0)
        )
        for grader in graders_of(self.study):
            if any(is_same_model(grader.model, model.model) for model in self.study.models):
                self._session.say(
                    f"Warning: the grader, {grader.label}, is also under test, and may favour "
                    "its own style."
                )
            calls = self._calls_of(grader)
            if not calls.has_answered and (job := calls.job([stand_in])):
                jobs.setdefault(grader.hash, job)
        self._run(list(jobs.values()), only_try=True)
        if any(grader.label in self._session.tally.set_aside for grader in graders_of(self.study)):
            raise UnfinishedError("No more trials were run, since nothing could grade them.")

    def problems(self, lacking: bool) -> list[str]:
        """Lines that say which replies lack a grade, if another run could grade any of them."""
        crashes = sum(self._crashes.values(), Counter()).most_common(_CRASHES_SHOWN)
        if not (lacking or crashes):
            return []
        by_arm: dict[str, Counter[str]] = defaultdict(Counter)
        for key, states in self._ungraded.items():
            by_arm[self._cells[key].cell.arm.name] += states
        lines = [
            f"  {arm}: " + ", ".join(f"{n:,} {UNGRADED[state]}" for state, n in states.items())
            for arm, states in by_arm.items()
            if states
        ]
        if crashes:
            lines += [f"  {fault} ({count:,} times)" for fault, count in crashes]
            lines.append("Mend the check and run this again, which repeats no trial.")
        total = sum(map(Counter.total, by_arm.values()))
        lines.insert(0, f"{total:,} replies have no grade, and count as missing:")
        if lacking or any(map(self._has_only_crashes, self._cells.values())):
            return lines
        self._session.say("\n".join(lines))  # the rest can be reported on
        return []

    def _has_only_crashes(self, cell: GradedCell) -> bool:
        return 0 < self._crashes[cell.cell.key].total() == len(cell.trials)

    def grade(self, plan: Plan, cells: Sequence[Cell]) -> int:
        """Grade the stored replies of these cells. Returns how many another run could still do."""
        cases = self._cases([*cells, *plan.cells])
        if jobs := self._jobs(cases):
            before, total = self._ended(), sum(job.size for job in jobs)
            self._session.say(f"{total:,} calls to the grader to make.")
            with showing_progress(
                self._session.console,
                lambda: (
                    f"{self._ended() - before:,} of {total:,} grades, {self._session.tally.spend}"
                ),
                lambda: (self._ended() - before) / total,
            ):
                self._run(jobs)
        for cell, scores in self._scores(cases).items():
            cell.write(scores, self._session.index)
            records = [score.metadata or {} for score in scores.values()]
            crashed = (one["failed_check"] for one in records if one["grade_state"] == "crashed")
            self._crashes[cell.cell.key] = Counter(crashed)
            states = Counter(one["grade_state"] for one in records)
            del states["graded"]
            self._ungraded[cell.cell.key] = states
        lacking = (self._ungraded.get(cell.key, Counter()) for cell in cells)
        return sum(states.total() - states["given_up"] - states["crashed"] for states in lacking)

    def reopen_unreadable(self) -> bool:
        """Have the next grading ask again for unreadable verdicts. False if there are none."""
        reopened = [calls.reopen_unreadable() for calls in self._calls.values()]
        return any(reopened)

    def _ended(self) -> int:
        return sum(
            count for (_, kind), (count, _) in [*self._session.tally.ended.items()] if kind == KIND
        )

    def _run(self, jobs: list[Job], *, only_try: bool = False) -> None:
        for job in jobs:  # in turn, since two graders may differ only in their settings
            self._session.driver.run([job], only_try=only_try)
        self._session.close_logs()
        for calls in self._calls.values():
            calls.refresh(by_this_run=True)

    def _calls_of(self, grader: ModelEntry) -> GraderCalls:
        if grader.hash not in self._calls:
            self._calls[grader.hash] = GraderCalls(grader, self._session.index)
            self._calls[grader.hash].refresh()
        return self._calls[grader.hash]

    def _calls_for(self) -> dict[GradedCell, GraderCalls]:
        cells = self._cells.values()
        graded = (one for one in cells if one.cell.task.needs_grader)
        return {one: self._calls_of(grader_of(self.study, one.cell.task)) for one in graded}

    def _jobs(self, cases: Sequence[_Case]) -> list[Job]:
        requests: dict[GraderCalls, list[GraderPrompt]] = defaultdict(list)
        calls_for = self._calls_for()
        for cell, trial, asked, rival in cases:
            for prompt in asked:
                requests[calls_for[cell]].append(
                    GraderPrompt(prompt, bool(rival), cell.place(trial))
                )
        return list(filter(None, (calls.job(own) for calls, own in requests.items())))

    def _cases(self, cells: Sequence[Cell]) -> list[_Case]:
        """Of these cells and all earlier ones, since a baseline's score rests on every arm."""
        for cell in cells:
            if cell.key not in self._cells and is_graded(cell.task.items):
                self._cells[cell.key] = GradedCell(cell, self._grading(cell), self.study.file.seed)
        for graded in self._cells.values():
            graded.refresh(self._session.index)
        return [case for graded in self._cells.values() for case in self._cases_of(graded)]

    def _grading(self, cell: Cell) -> Grading:
        version = str(grading_hash(self.study, cell.task))
        if not cell.task.needs_grader:
            return Grading("", version, is_self=False)
        grader = grader_of(self.study, cell.task)
        return Grading(grader.label, version, is_same_model(grader.model, cell.model.model))

    def _cases_of(self, graded: GradedCell) -> Iterator[_Case]:
        if graded.cell.task.entry.grade != "pairwise":
            for trial, own in graded.trials.items():
                yield _Case(graded, trial, prompts.single_prompts(own.brief, own.reply))
        elif not self._is_baseline(graded) and (baseline := self._baseline_for(graded.cell)):
            rivals = {baseline.slot(trial): trial for trial in baseline.trials}
            for trial, own in graded.trials.items():
                if rival := rivals.get(graded.slot(trial)):
                    asked = prompts.pair_prompts(own.brief, own.reply, baseline.trials[rival].reply)
                    yield _Case(graded, trial, asked, (baseline, rival))

    def _is_baseline(self, graded: GradedCell) -> bool:
        cell = graded.cell
        return cell.task.entry.grade == "pairwise" and cell.arm.name == self.study.baseline

    def _baseline_for(self, cell: Cell) -> GradedCell | None:
        """On the same items and model, and by the same translator if it has several."""
        own = cell.record
        found = [
            graded
            for graded in self._cells.values()
            if self._is_baseline(graded)
            and (other := graded.cell.record).stage == "main"
            and (other.model, other.task, other.items_hash) == (own.model, own.task, own.items_hash)
        ]
        return min(
            found, key=lambda one: one.cell.record.translator != own.translator, default=None
        )

    def _scores(self, cases: Sequence[_Case]) -> dict[GradedCell, dict[TrialKey, Score]]:
        calls_for = self._calls_for()
        scores: dict[GradedCell, dict[TrialKey, Score]] = {
            cell: {} for cell in self._cells.values()
        }
        against = defaultdict(list)
        for cell, trial, asked, rival in cases:
            found = [calls_for[cell].judgement(prompt) for prompt in asked]
            if rival is None:
                scores[cell][trial] = cell.score(trial, found)
                continue
            other = rival[0].cell.arm.name, rival[0].trials[rival[1]].reply
            scores[cell][trial] = score = pair_score(cell.grading, cell.trials[trial], other, found)
            if cell.cell.record.stage == "main" and all(one.state == "graded" for one in found):
                against[rival].append(score.as_float())
        for cell in filter(self._is_baseline, scores):
            for trial, own in cell.trials.items():
                scores[cell][trial] = baseline_score(cell.grading, own, against[cell, trial])
        return scores
