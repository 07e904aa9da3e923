"""Inspect logs as one table in which every trial appears once.

In a study's folder the trial index says which trials count. Between folders and loose logs, which
no index covers, the newest run of a trial counts and the others are named.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd
from inspect_ai.log import EvalSampleSummary
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, Score

from wordtrial.analysis.loading.columns import (
    FROM_LOG,
    GRADED,
    INDEX_COLUMN,
    RECORDED,
    TRIAL_KEY,
    typed,
)
from wordtrial.analysis.loading.headers import Header, note_unreadable
from wordtrial.analysis.loading.notes import note_adjustment, note_conflict
from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.findings import Finding, note
from wordtrial.phrasing import counted, some
from wordtrial.records import (
    CHECK_PREFIX,
    CRITERION_PREFIX,
    FORMAT,
    GRADE_SCORER_NAME,
    TAG_PREFIX,
    UNGRADED,
    ArmRecord,
    our_metadata,
)
from wordtrial.store.reused import index_name
from wordtrial.store.trials import (
    CellKey,
    State,
    TrialKey,
    foreign_hash,
    key_of,
    score_values,
    state_of,
    trial_record,
)

COLUMNS = [*RECORDED, *FROM_LOG, *GRADED]
CHUNK = 20_000  # rows held as Python objects at once
_WHY_LEFT_OUT = {
    "failed": "ended in an error or without a score",
    "unscored": "the task's own scorer left unscored",
}
_STATES_OF_GRADES: dict[str, State] = {
    "graded": "finished",
    "given_up": "unscored",
    "crashed": "unscored",
}
_LETTER_SCORES = {CORRECT: 1.0, PARTIAL: 0.5, INCORRECT: 0.0, NOANSWER: 0.0}
_OTHER_COLUMNS = {  # by how their names start, with their types
    TAG_PREFIX: "str",
    CHECK_PREFIX: "float64",
    "required": "float64",
    "wording": "str",
    "steps_reached": "str",
    "failed_check": "str",
    INDEX_COLUMN: "str",
}
_item_in_arm = itemgetter("model", "task", "item", "condition")
_trial_key = itemgetter(*TRIAL_KEY)


class _Counted(NamedTuple):
    header: Header
    uuid: str | None
    rewrite_hash: str | None


@dataclass
class LogReader:
    """Reads logs newest first. Of two results of one trial, the first that it meets counts."""

    gradings: dict[CellKey, str | None] = field(default_factory=dict)  # as their studies plan
    grades: Counter[tuple[str, str]] = field(default_factory=Counter)  # by arm and state
    states: Counter[tuple[CellKey, State]] = field(default_factory=Counter)
    given_up: set[tuple[str, str, str, str]] = field(default_factory=set)  # by a grader
    cut_short: bool = False  # whether a log that no plan covers did not finish
    _counted: dict[tuple[object, ...], _Counted] = field(default_factory=dict)
    _repeats: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    _lacking: dict[tuple[CellKey, TrialKey], tuple[State, str]] = field(default_factory=dict)
    _finished: set[tuple[CellKey, TrialKey]] = field(default_factory=set)

    def read(self, headers: list[Header], advance: Callable[[], None]) -> pd.DataFrame:
        """The table of these logs' trials. `advance` is called once for each log."""

        def all_rows() -> Iterator[dict[str, Any]]:
            last_use = {header.file: header for header in headers}
            for header in headers:
                yield from self._rows(header)
                if last_use[header.file] is header:
                    advance()

        rows = all_rows()
        chunks = [_frame(islice(rows, CHUNK))]
        while len(chunks[-1]) == CHUNK:
            chunks.append(_frame(islice(rows, CHUNK)))
        trials = pd.concat(chunks, ignore_index=True)
        trials = trials.drop(columns=[name for name in GRADED if trials[name].isna().all()])
        self._note_repeats()
        self._note_ungraded()
        # A study's plan says what it lacks, however its runs ended.
        self._note_unfinished([h for h in headers if trials.empty or not h.file.study_folder])
        self._count_lacking()
        return trials

    def _rows(self, header: Header) -> Iterator[dict[str, Any]]:
        for sample, place in _samples(header):
            state, trial = state_of(sample, header.arm), (header.cell, key_of(sample))
            if state != "finished":
                self._lacking.setdefault(trial, (state, header.name))
                continue
            self._finished.add(trial)
            row = _trial_row(sample, header) | place
            if self._is_new(row, _Counted(header, sample.uuid, row.get("rewrite_hash"))):
                if self._is_graded(sample, header, row):
                    row |= grade_columns(sample, self.gradings.get(header.cell))
                    self.grades[row["condition"], row["grade_state"]] += 1
                    state = _STATES_OF_GRADES.get(row["grade_state"], "failed")
                    if row["grade_state"] == "given_up":
                        self.given_up.add(_item_in_arm(row))
                self.states[header.cell, state] += 1
                if state == "finished":
                    yield row

    def _is_graded(self, sample: EvalSampleSummary, header: Header, row: dict[str, Any]) -> bool:
        """Free text always is, and a reply with a key is if it also has checks."""
        has_grade = GRADE_SCORER_NAME in (sample.scores or {})
        return row.get("kind") == "free" or bool(self.gradings.get(header.cell, has_grade))

    def _is_new(self, row: dict[str, Any], this: _Counted) -> bool:
        first = self._counted.setdefault((*_trial_key(row), row.get("item_hash")), this)
        if first is this:
            return True
        kept, dropped = first.header, this.header
        is_resumed = kept.task_id == dropped.task_id or (this.uuid and this.uuid == first.uuid)
        if first.rewrite_hash != this.rewrite_hash:
            self._repeats["used other rewrites under the same name"][dropped.name] += 1
            note_conflict(f"{row['condition']} ran with different rewrites of one item")
        elif kept is not dropped and kept.eval_id == dropped.eval_id:
            reason = "are duplicates, in a copy of a log that was saved or rescored later"
            self._repeats[reason][dropped.file.location] += 1
        elif kept is dropped or not is_resumed:
            reason = "are duplicates: a newer run has the same model, arm, item and trial number"
            self._repeats[reason][dropped.name] += 1
        return False

    def _note_repeats(self) -> None:
        for reason, logs in self._repeats.items():
            left_out = counted(logs.total(), "trial")
            note_adjustment(f"Left out {left_out} of {some(logs)}. They {reason}.")

    def _note_ungraded(self) -> None:
        for state, words in UNGRADED.items():
            arms = {arm: count for (arm, own), count in self.grades.items() if own == state}
            if arms:
                note_adjustment(
                    f"Left out {counted(sum(arms.values()), 'trial')} {words}, as missing and not "
                    f"as wrong: {some((f'{arm} {n:,}' for arm, n in sorted(arms.items())), 20)}."
                )

    def _note_unfinished(self, headers: list[Header]) -> None:
        finished = {header.cell for header in headers if header.finished}
        unfinished = [header.name for header in headers if header.cell not in finished]
        if unfinished:
            self.cut_short = True
            note_adjustment(
                f"{counted(len(unfinished), 'log')} did not finish, so only the trials that were "
                f"stored count: {some(unfinished)}."
            )

    def _count_lacking(self) -> None:
        """Count and note the trials that were begun, and that no log holds finished."""
        logs: dict[State, Counter[str]] = defaultdict(Counter)
        for trial, (state, name) in self._lacking.items():
            if trial not in self._finished:
                self.states[trial[0], state] += 1
                logs[state][name] += 1
        for state, names in logs.items():
            note_adjustment(
                f"Left out {counted(names.total(), 'trial')} that {_WHY_LEFT_OUT[state]}, "
                f"as missing and not as wrong: {some(sorted(names))}."
            )


def _samples(header: Header) -> list[tuple[EvalSampleSummary, dict[str, str]]]:
    """The log's samples that count, each with the columns that say where it is stored."""
    log, index = header.log, header.index
    if index is None:
        try:
            samples = log.summaries()
        except Exception as error:  # a damaged archive fails in many ways
            note_unreadable(log.location, error)
            return []
        if not samples and header.finished:
            note_adjustment(f"{header.name} was left out: it holds no samples.")
        return [(sample, {}) for sample in samples]
    counted_here = index.summaries(header.cell, log)
    if log.location in index.damaged:
        note_unreadable(log.location, index.damaged[log.location])
    file = (log.location.parent / index_name(header.cell)).url
    return [
        (sample, {"sample_id": trial.stored_key[0], INDEX_COLUMN: file} if trial.reused else {})
        for trial, sample in counted_here
    ]


def _frame(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """The usual columns, and those that only some studies have, such as one for each tag."""
    usual, others, known = [], [], set(COLUMNS)
    for row in rows:
        usual.append(list(map(row.get, COLUMNS)))
        others.append({name: row[name] for name in row.keys() - known if _type_of(name)})
    table = typed(pd.DataFrame(usual, columns=COLUMNS, dtype=object))
    if not any(others):
        return table
    more = pd.DataFrame(others, dtype=object).sort_index(axis=1)
    return table.join(more.astype({name: _type_of(name) or object for name in more}))


@cache
def _type_of(column: str) -> str | None:
    return next((kind for start, kind in _OTHER_COLUMNS.items() if column.startswith(start)), None)


def _trial_row(sample: EvalSampleSummary, header: Header) -> dict[str, Any]:
    """The row of a finished trial."""
    arm, record = header.arm, trial_record(sample) or {}
    if record.get("format") != FORMAT:
        check_format(record.get("format"), FORMAT, header.file.location)
    row = {
        "task": arm.task,
        "variant": 0,
        "translator": arm.translator,
        **(_foreign_item(sample) if arm.score else sample.metadata),
        **record,
        "model": header.label,
        "reasoning": header.reasoning,
        "stage": arm.stage,
        "protocol": arm.protocol,
        "prompt_hash": arm.prompt_hash,
        "started": sample.started_at,
        "log": header.file.location,
        "sample_id": str(sample.id),
        "epoch": sample.epoch,
    }
    if arm.score:
        place = f"{header.name}, sample {sample.id}"
        row["correct"] = _named_score(sample.scores or {}, arm, place)
    return row


def _foreign_item(sample: EvalSampleSummary) -> dict[str, Any]:
    """Another package's sample has no `ItemRecord`, and its own metadata may use our names."""
    ours = {"item": str(sample.id)} | our_metadata(sample.metadata)
    return ours | {"cluster": ours["item"], "item_hash": foreign_hash(sample)}


def _named_score(scores: Mapping[str, Score], arm: ArmRecord, place: str) -> float:
    wanted, (worst, best), values = str(arm.score), arm.score_range, score_values(scores)
    if wanted not in values:
        raise InputError(f"{place} has no score {wanted!r}. It has: {', '.join(values)}.")
    value = values[wanted]
    if isinstance(value, str) and value in _LETTER_SCORES:
        return _LETTER_SCORES[value]
    if isinstance(value, int | float) and 0 <= (value - worst) / (best - worst) <= 1:
        return (value - worst) / (best - worst)
    if isinstance(value, Mapping):
        choices = ", ".join(f"{wanted}.{key}" for key in value)
        raise InputError(f"{place}: the score {wanted!r} has several values. Name one: {choices}.")
    raise InputError(
        f"{place}: the score {wanted!r} is {value!r}. Only C, I, P, N, true, false "
        f"and numbers from {worst:g} to {best:g} can be analysed. For another scale, give the "
        "task `score_range: [WORST, BEST]` and run the study again, which repeats no call."
    )


def grade_columns(sample: EvalSampleSummary, planned: str | None) -> dict[str, Any]:
    """With `grade_state`, and `correct` only if that is `graded`.

    `planned` is the study's hash of its grading. A grade by an earlier rubric or grader is none.
    """
    scores = [s for name, s in (sample.scores or {}).items() if GRADE_SCORER_NAME in name]
    record = dict(scores[-1].metadata or {}) if scores else {}
    if not record or (planned and record["grading_hash"] != planned):
        return {"grade_state": "waiting"}
    if record["grade_state"] == "crashed":
        note(_crash(record["failed_check"].partition(": ")[0]))
    if record["grade_state"] == "graded":
        record["correct"] = scores[-1].value
    names = [name for name in record if name.startswith(CRITERION_PREFIX)]
    if criteria := {name.removeprefix(CRITERION_PREFIX): record.pop(name) for name in names}:
        record["criterion_scores"] = json.dumps(criteria, ensure_ascii=False)
    return record


def _crash(check: str) -> Finding:
    """A check may crash on just the replies that are broken, so this can hide a loss."""
    return Finding(
        "check_crashed",
        f"The check {check} crashed or hung on some replies, which are left out.",
        advice="Mend it and run again, which repeats no trial. `inspect view` shows each error.",
    )
