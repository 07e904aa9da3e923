"""The trial index, which alone says which stored trial counts for each cell of a study.

Resuming, reuse, spend and the report all ask it. For each of a cell's trials, the rule is:

1. A trial that the cell reuses counts, under the labels and scores that `store.reused` gives it.
2. Otherwise the newest one in the cell's own logs that did not fail counts.
3. Otherwise the trial has failed, or has not begun.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from inspect_ai.log import EvalSample, EvalSampleSummary
from inspect_ai.scorer import Score

from wordtrial.errors import InputError
from wordtrial.providers import Prices
from wordtrial.records import BRIEF_KEY, GRADE_SCORER_NAME, ArmRecord, Brief
from wordtrial.store.folder import Location
from wordtrial.store.journal import Journal, journalled_logs
from wordtrial.store.logs import Log, close_abandoned, with_grade, write_grades
from wordtrial.store.reused import SUFFIX, ReusedTrial, ReusedTrials, index_file, index_name
from wordtrial.store.spend import Spend
from wordtrial.store.trials import (
    CellKey,
    State,
    TrialKey,
    key_of,
    scoring_hash,
    state_of,
    trial_record,
)

_LOGS_KEPT_IN_MEMORY = 16  # as summaries, so that a cell's logs are read once for the report


class StoredTrial(NamedTuple):
    """What is known of a trial without reading its whole sample."""

    log: Log
    stored_key: TrialKey  # in that log
    uuid: str  # of the call, whichever cells count it
    state: State
    error: str | None
    grade_state: str | None
    cut_off: bool
    spend: Spend
    started: datetime
    endpoint: str | None
    served_model: str | None
    scoring: str  # its `scoring_hash`
    reused: ReusedTrial | None = None


CellTrials = dict[TrialKey, StoredTrial]


class TrialIndex:
    """The trials in a study's folder, as of the last `refresh`. Logs are read when needed."""

    def __init__(self, folder: Location, prices: Prices | None = None) -> None:
        self.folder, self._prices = folder, prices or {}
        self.logs: list[Log] = []  # newest first
        self.damaged: dict[Location, Exception] = {}
        self._index_files: dict[str, Location] = {}  # by name
        self._by_cell: dict[CellKey | None, list[Log]] = {}
        self._by_location: dict[Location, Log] = {}
        self._in_log: dict[Location, CellTrials] = {}
        self._reused: dict[CellKey, ReusedTrials | None] = {}
        self._counting: dict[CellKey, CellTrials] = {}
        self._summaries = lru_cache(_LOGS_KEPT_IN_MEMORY)(self._read_summaries)

    def refresh(self, logs: Iterable[Log] | None = None) -> None:
        """Find the logs that are new or still open. Given `logs`, look at only those."""
        files = self.folder.files()
        for log in self.logs:
            if log.is_open or log.is_outdated:
                self._forget(log.location)
        if logs is None:
            named = [self.folder / name for name in files if name.endswith(".eval")]
            places = dict.fromkeys([*named, *journalled_logs(self.folder, files)])
            logs = filter(None, (self._by_location.get(one) or self._open(one) for one in places))
        self.logs = sorted(logs, key=lambda log: log.created, reverse=True)
        self._by_location = {log.location: log for log in self.logs}
        self._by_cell = defaultdict(list)
        for log in self.logs:
            self._by_cell[log.cell].append(log)
        indexes = (self.folder / name for name in files if name.endswith(SUFFIX))
        self._index_files = {file.name: file for file in indexes}
        self._counting.clear()

    def close_logs(self) -> None:
        """Close what a stopped run left open, and refuse a damaged log.

        Only for the holder of the folder's lock, while nothing writes to it.
        """
        self.refresh()
        if abandoned := [log for log in self.logs if log.is_open]:
            for log in abandoned:
                close_abandoned(log)
            self.refresh()
        for log in self.logs:
            self.trials_in(log)
        for location, error in self.damaged.items():
            raise InputError(
                f"Cannot read the log {location}: {error}. Restore it, or move it out of the "
                "study's folder to run its trials again."
            ) from error
        for location in journalled_logs(self.folder, self.folder.files()):
            Journal.of(location).remove()  # its run was killed just as it closed the log

    def trials_of(self, cell: CellKey) -> CellTrials:
        """The trials that count for the cell, and those that have only failed so far."""
        if cell not in self._counting:
            trials: CellTrials = {}
            for log in self._by_cell.get(cell, ()):
                for key, trial in self.trials_in(log).items():
                    # Logs are dated to the second, so of two failures their own times decide.
                    found = trials.setdefault(key, trial)
                    is_better = trial.state != "failed" or trial.started > found.started
                    if found.state == "failed" and is_better:
                        trials[key] = trial
            self._counting[cell] = trials | self._reused_trials(cell)
        return self._counting[cell]

    def done(self, cell: CellKey) -> set[TrialKey]:
        """The cell's trials that no run repeats."""
        return {key for key, trial in self.trials_of(cell).items() if trial.state != "failed"}

    def trials_in(self, log: Log) -> CellTrials:
        """All that a log holds, whether or not it counts for any cell."""
        if log.location not in self._in_log:
            samples = self._summaries(log.location).items()
            self._in_log[log.location] = {key: self._trial(one, log) for key, one in samples}
        return self._in_log[log.location]

    @property
    def has_trials(self) -> bool:
        """Whether any trial has ever finished here."""
        return any(self.done(cell) for cell in self._by_cell if cell)

    @property
    def spend(self) -> Spend:
        """Of every call in the folder, also those that failed or no longer count."""
        trials = (trial for log in self.logs for trial in self.trials_in(log).values())
        return sum({trial.uuid: trial.spend for trial in trials}.values(), Spend())

    def logs_of(self, cell: CellKey) -> list[Log]:
        """The cell's own logs and those that it reuses trials of, newest first."""
        reused = self.reused(cell)
        if reused is None:
            return self._by_cell.get(cell, [])
        names = {trial.log for trial in reused.trials}
        return [log for log in self.logs if log.cell == cell or log.location.name in names]

    def summaries(self, cell: CellKey, log: Log) -> list[tuple[StoredTrial, EvalSampleSummary]]:
        """Those of `trials_of(cell)` that lie in this log, each with its summary as it counts."""
        trials = [trial for trial in self.trials_of(cell).values() if trial.log is log]
        stored = self._summaries(log.location) if trials else {}
        pairs = ((trial, stored[trial.stored_key]) for trial in trials)
        return [(t, t.reused.applied_to(one) if t.reused else one) for t, one in pairs]

    def samples(self, cell: CellKey, keys: Iterable[TrialKey]) -> Iterator[EvalSample]:
        """These trials of the cell as whole samples, as they count, in any order."""
        for trials in self._by_log(cell, keys):
            samples = trials[0].log.each_sample([trial.stored_key for trial in trials])
            for trial, sample in zip(trials, samples, strict=True):
                yield trial.reused.applied_to(sample) if trial.reused else sample

    def reused(self, cell: CellKey) -> ReusedTrials | None:
        """What the cell reuses, if anything."""
        if cell not in self._reused:
            file = self._index_files.get(index_name(cell))
            try:
                self._reused[cell] = ReusedTrials.read(file) if file else None
            except Exception as error:  # the compression, JSON and storage layers have their own
                assert file is not None
                self._reused[cell], self.damaged[file] = None, error
        return self._reused[cell]

    def reuse(self, cell: CellKey, arm: ArmRecord, trials: Sequence[ReusedTrial]) -> None:
        """Let these stored trials count for the cell, beside those that it reuses already."""
        before = self.reused(cell)
        by_key = {trial.key: trial for trial in (*(before.trials if before else ()), *trials)}
        self._reused[cell] = reused = ReusedTrials(arm=arm, trials=list(by_key.values()))
        file = self._index_files[index_name(cell)] = index_file(self.folder, cell, arm.task)
        reused.write(file)
        self.damaged.pop(file, None)
        self._counting.pop(cell, None)

    def write_grades(
        self, cell: CellKey, grades: Mapping[TrialKey, Score | None], briefs: Mapping[str, Brief]
    ) -> None:
        """Store these trials' grades where their other scores are. `briefs` are by sample id."""
        trials = self.trials_of(cell)
        regraded = [
            reused.model_copy(
                update={
                    "scores": with_grade(reused.scores, grade),
                    "metadata": reused.metadata | {BRIEF_KEY: briefs[key[0]]},
                }
            )
            for key, grade in grades.items()
            if (reused := trials[key].reused)
        ]
        for own in self._by_log(cell, (key for key in grades if not trials[key].reused)):
            log = own[0].log
            write_grades(log, {trial.stored_key: grades[trial.stored_key] for trial in own}, briefs)
            self._in_log.pop(log.location, None)
            self._summaries.cache_clear()
            self._counting.pop(cell, None)
        if regraded and (before := self.reused(cell)):
            self.reuse(cell, before.arm, regraded)

    def _reused_trials(self, cell: CellKey) -> CellTrials:
        reused, trials = self.reused(cell), {}
        logs = {log.location.name: log for log in self.logs_of(cell)}
        for entry in reused.trials if reused else ():
            stored = entry.log in logs and self.trials_in(logs[entry.log]).get(entry.stored_key)
            if stored and stored.state != "failed":  # or its log is gone, or marks it as invalid
                trials[entry.key] = stored._replace(
                    reused=entry, grade_state=_grade_state(entry.scores), scoring=entry.scoring
                )
        return trials

    def _by_log(self, cell: CellKey, keys: Iterable[TrialKey]) -> Iterable[list[StoredTrial]]:
        trials, found = self.trials_of(cell), defaultdict(list)
        for key in keys:
            found[trials[key].log.location].append(trials[key])
        return found.values()

    def _open(self, location: Location) -> Log | None:
        try:
            return Log.open(location)
        except Exception as error:  # the zip, JSON and storage layers each have their own
            self.damaged[location] = error
            return None

    def _read_summaries(self, location: Location) -> dict[TrialKey, EvalSampleSummary]:
        try:
            return {key_of(sample): sample for sample in self._by_location[location].summaries()}
        except Exception as error:  # as above
            self.damaged[location] = error
            return {}

    def _forget(self, location: Location) -> None:
        del self._by_location[location]
        if self._in_log.pop(location, None) is not None:
            self._summaries.cache_clear()

    def _trial(self, sample: EvalSampleSummary, log: Log) -> StoredTrial:
        record = trial_record(sample) or {}
        return StoredTrial(
            log=log,
            stored_key=key_of(sample),
            uuid=str(sample.uuid),
            state=state_of(sample, log.arm),
            error=sample.error,
            grade_state=_grade_state(sample.scores or {}),
            cut_off=bool(record.get("cut_off")),
            spend=Spend.of(sample.model_usage, self._prices),
            started=datetime.fromisoformat(sample.started_at or log.header.eval.created),
            endpoint=record.get("endpoint"),
            served_model=record.get("served_model"),
            scoring=scoring_hash(sample, log.arm) if log.arm else "",
        )


def _grade_state(scores: Mapping[str, Score]) -> str | None:
    grade = scores.get(GRADE_SCORER_NAME)
    return (grade.metadata or {}).get("grade_state") if grade else None
