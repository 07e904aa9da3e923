"""The text of chosen trials, which the fast summaries do not hold."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from wordtrial.analysis.design import UnsupportedError
from wordtrial.errors import InputError
from wordtrial.records import ATTEMPTS_KEY, REWRITTEN_TEXT_KEY, SOURCE_TEXT_KEY, our_metadata
from wordtrial.store.folder import Location

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample

TEXTS = ["response", "user_message", "source_text", "rewritten_text"]
BATCH = 200  # whole samples held at once


def read_replies(trials: pd.DataFrame, advance: Callable[[], None] = lambda: None) -> pd.DataFrame:
    """Each trial's first `response`, `user_message`, `source_text` and `rewritten_text`.

    The result has the index of `trials`, and NaN where a text does not exist. Only these trials'
    samples are opened, and `advance` is called after each log. A table from another tool gives
    those of the four columns that it has; one without `response` raises `UnsupportedError`.
    """
    rows = trials.reindex(columns=["log", "sample_id", "epoch", *TEXTS]).reset_index(drop=True)
    if len(rows) and rows["log"].isna().all() and rows["response"].isna().all():
        raise UnsupportedError("the trials have no response")
    texts = rows[TEXTS].to_numpy(dtype=object, copy=True)
    for log, wanted in rows.groupby("log"):
        for start in range(0, len(wanted), BATCH):
            batch = wanted.iloc[start : start + BATCH]
            texts[batch.index] = [_texts(sample) for sample in _samples(str(log), batch)]
        advance()
    return pd.DataFrame(texts, index=trials.index, columns=TEXTS, dtype="str")


def _samples(log: str, wanted: pd.DataFrame) -> list["EvalSample"]:
    from wordtrial.store.logs import Log

    keys = list(zip(wanted["sample_id"], map(int, wanted["epoch"]), strict=True))
    try:
        return Log.open(Location(log)).samples(keys)
    except Exception as error:  # a damaged archive fails in many ways
        raise InputError(f"Cannot read the replies in {log}: {error}") from error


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
