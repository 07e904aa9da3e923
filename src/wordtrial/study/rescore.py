"""Scoring stored replies again with the current instruments."""

import posixpath
import string
from collections.abc import Iterator

from fsspec.core import url_to_fs
from inspect_ai import edit_score, recompute_metrics
from inspect_ai.log import (
    EvalLog,
    EvalSample,
    ProvenanceData,
    list_eval_logs,
    read_eval_log,
    write_eval_log,
)
from inspect_ai.scorer import ScoreEdit

from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.records import ARM_KEY, FOREIGN_SCORER_NAME, FORMAT, SCORER_NAME, STUDY_RECORD_FILE
from wordtrial.scorers.reading import Question, score_trial


class Rescoring:
    """Copies of a log, or of a folder's logs, in another folder and with new scores."""

    def __init__(self, source: str, out: str) -> None:
        self._files, self._source = url_to_fs(source)
        self._out_files, self._out = url_to_fs(out)
        if not self._files.exists(self._source):
            raise InputError(f"There is no log or folder {source}.")
        if self._files.isfile(self._source):
            self._root, self.logs = posixpath.dirname(self._source), [self._source]
        else:
            self._root = self._source
            self.logs = sorted(url_to_fs(log.name)[1] for log in list_eval_logs(source))
            if f"{self._out}/".startswith(f"{self._source}/"):
                raise InputError(
                    f"--out must lie outside {source}, whose logs are kept as they are."
                )
        if not self.logs:
            raise InputError(f"{source} holds no Inspect logs.")
        if any(self._out_files.exists(self._target(path)) for path in self.logs):
            raise InputError(f"{out} already holds logs of these names. Choose an empty folder.")
        self.trials = 0
        self.changed_answers = 0
        self.left_out: list[str] = []

    def run(self) -> Iterator[str]:
        """Rescore log by log, yielding each one's path when it is done."""
        for path in self.logs:
            if log := self._read(path):
                trials, changed_answers = rescore_log(log)
                self.trials += trials
                self.changed_answers += changed_answers
                target = self._target(path)
                self._out_files.makedirs(posixpath.dirname(target), exist_ok=True)
                write_eval_log(log, self._out_files.unstrip_protocol(target))
            yield path
        if not self.trials:
            raise InputError("No wordtrial trials were found. " + " ".join(self.left_out))
        self._copy_study_record()

    def _target(self, path: str) -> str:
        return posixpath.join(self._out, posixpath.relpath(path, self._root))

    def _read(self, path: str) -> EvalLog | None:
        name = posixpath.relpath(path, self._root)
        try:
            log = read_eval_log(self._files.unstrip_protocol(path))
        except Exception as error:  # a damaged archive fails in many ways
            self.left_out.append(f"{name} cannot be read ({type(error).__name__}).")
            return None
        if arm := (log.eval.metadata or {}).get(ARM_KEY):
            check_format(arm.get("format"), FORMAT, name)
            return log
        self.left_out.append(f"{name} holds no wordtrial trials.")
        return None

    def _copy_study_record(self) -> None:
        """It tells the report which logs are current, and what was planned."""
        folders = [self._root]
        if posixpath.basename(self._root) == "trials":
            folders.append(posixpath.dirname(self._root))
        for folder in folders:
            if self._files.exists(record := posixpath.join(folder, STUDY_RECORD_FILE)):
                target = posixpath.join(self._out, STUDY_RECORD_FILE)
                self._out_files.pipe_file(target, self._files.cat_file(record))


def rescore_log(log: EvalLog) -> tuple[int, int]:
    """Score the log's samples again, in place. Returns the trials and the changed answers."""
    trials = changed_answers = 0
    for sample in log.samples or []:
        for name, old in (sample.scores or {}).items():
            # `inspect score` numbers a score that it appends, and the report reads the last.
            kind = name.rpartition("/")[2].rstrip(string.digits)
            if kind not in (SCORER_NAME, FOREIGN_SCORER_NAME):
                continue
            question = _question(sample) if kind == SCORER_NAME else None
            new = score_trial(sample.store, sample.epoch, question)
            trials += 1
            changed_answers += new.answer != old.answer
            edit = ScoreEdit(
                value=new.value,
                answer=new.answer,
                explanation=new.explanation,
                metadata=new.metadata or {},
                provenance=ProvenanceData(author="wordtrial rescore"),
            )
            edit_score(log, sample.id, name, edit, recompute_metrics=False, epoch=sample.epoch)
    # Another package's metrics may not be importable here, and its scores have not changed.
    if log.results and not (log.eval.metadata or {})[ARM_KEY].get("score"):
        recompute_metrics(log)
    return trials, changed_answers


def _question(sample: EvalSample) -> Question:
    return Question(sample.metadata["kind"], sample.choices or [], sample.target)
