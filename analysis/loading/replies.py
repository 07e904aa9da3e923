"""The text of chosen trials, which the fast summaries do not hold."""

from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING

import pandas as pd

from wordtrial.analysis.design import UnsupportedError
from wordtrial.analysis.loading.columns import INDEX_COLUMN
from wordtrial.errors import InputError
from wordtrial.records import ATTEMPTS_KEY, REWRITTEN_TEXT_KEY, SOURCE_TEXT_KEY, our_metadata
from wordtrial.store.folder import Location

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample

    from wordtrial.store.reused import ReusedTrial

TEXTS = ["response", "user_message", "source_text", "rewritten_text"]


def read_replies(trials: pd.DataFrame, advance: Callable[[], None] = lambda: None) -> pd.DataFrame:
    """Each trial's first `response`, `user_message`, `source_text` and `rewritten_text`.

    The result has the index of `trials`, and NaN where a text does not exist. Only these trials'
    samples are opened, and `advance` is called after each log. A table from another tool gives
    those of the four columns that it has; one without `response` raises `UnsupportedError`.
    """
    rows = trials.reindex(columns=["log", "sample_id", "epoch", INDEX_COLUMN, *TEXTS]).reset_index(
        drop=True
    )
    if len(rows) and rows["log"].isna().all() and rows["response"].isna().all():
        raise UnsupportedError("the trials have no response")
    texts = rows[TEXTS].to_numpy(dtype=object, copy=True)
    for _, wanted in rows.groupby("log"):
        texts[wanted.index] = [_texts(sample) for _, sample in stored_samples(wanted)]
        advance()
    return pd.DataFrame(texts, index=trials.index, columns=TEXTS, dtype="str")


def stored_samples(trials: pd.DataFrame) -> Iterator[tuple[Hashable, "EvalSample"]]:
    """Each trial's whole sample, with its label in the table's index, log by log.

    A sample that an edited study reuses has the key and the labels that its item has now.
    """
    from wordtrial.store.logs import Log

    for location, rows in trials.groupby("log"):
        keys = list(zip(rows["sample_id"], map(int, rows["epoch"]), strict=True))
        files = rows.reindex(columns=[INDEX_COLUMN])[INDEX_COLUMN]
        try:
            log = Log.open(Location(str(location)))
            reused = {file: _reused_from(log.location, file) for file in files.dropna().unique()}
            for label, file, key, sample in zip(
                rows.index, files, keys, log.each_sample(keys), strict=True
            ):
                yield label, reused[file][key].applied_to(sample) if file in reused else sample
        except Exception as error:  # a damaged archive fails in many ways
            raise InputError(f"Cannot read the replies in {location}: {error}") from error


def _reused_from(log: Location, file: str) -> dict[tuple[str, int], "ReusedTrial"]:
    from wordtrial.store.reused import ReusedTrials

    trials = ReusedTrials.read(Location(file)).trials
    return {trial.stored_key: trial for trial in trials if trial.log == log.name}


def _texts(sample: "EvalSample") -> list[str | None]:
    attempts = sample.store.get(ATTEMPTS_KEY)
    asked = [message.text for message in sample.messages if message.role == "user"]
    given = sample.input if isinstance(sample.input, str) else sample.input[-1].text
    ours = our_metadata(sample.metadata)
    metadata, question = sample.metadata | ours, ours.get(REWRITTEN_TEXT_KEY, given)
    return [
        attempts[0]["text"] if attempts else sample.output.completion,
        # Few-shot turns precede the question, and another package's solver may add to it.
        given if given in asked else next((text for text in asked if question in text), question),
        metadata.get(SOURCE_TEXT_KEY),
        metadata.get(REWRITTEN_TEXT_KEY),
    ]
