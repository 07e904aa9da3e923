"""What a trial is: which cell holds it, what makes two the same call, and the state it is in."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, EvalSampleSummary
from inspect_ai.scorer import Score

from wordtrial.records import (
    FOREIGN_SCORER_NAME,
    SCORER_NAME,
    ArmRecord,
    CellRecord,
    content_hash,
    our_metadata,
)
from wordtrial.store.logs import Log

MODEL_HASH_KEY = "model_hash"  # in a log's metadata
# `inspect score` numbers a score that it appends beside one of the same name.
OUR_SCORE = re.compile(rf"(wordtrial/)?({SCORER_NAME}|{FOREIGN_SCORER_NAME})\d*")

State = Literal["finished", "unscored", "failed"]
"""Of a trial that has begun. A run repeats a failed one, and neither of the others."""


class CellKey(NamedTuple):
    model: str  # its label
    model_hash: str
    fingerprint: str

    @classmethod
    def planned(cls, cell: CellRecord) -> "CellKey":
        return cls(cell.model, cell.model_hash, cell.fingerprint)

    @classmethod
    def logged(cls, log: Log, arm: ArmRecord) -> "CellKey":
        spec = log.header.eval
        model_hash = (spec.metadata or {}).get(MODEL_HASH_KEY, "")
        return cls(arm.model_label or spec.model, model_hash, arm.fingerprint)


def setup_hash(arm: ArmRecord, max_tokens: int | None, epoch: int) -> str:
    """All that shapes a trial's calls, bar its model and its input. The seed follows from it."""
    bans = [ban.model_dump(mode="json") for ban in arm.bans]
    temperature = arm.temperatures[epoch - 1 : epoch]
    return content_hash(arm.prompt_hash, bans, arm.max_retries, temperature, max_tokens, epoch)


def input_text(sample: Sample | EvalSample) -> object:
    given = sample.input
    return given if isinstance(given, str) else [(turn.role, turn.text) for turn in given]


def foreign_hash(sample: Sample | EvalSampleSummary) -> str:
    """Of another package's sample, as `Item.hash` is of one of ours."""
    text = sample.input if isinstance(sample.input, str) else [turn.text for turn in sample.input]
    return content_hash(text, sample.choices, sample.target)


def input_hash(sample: Sample | EvalSample, arm: ArmRecord) -> str:
    """With `setup_hash` and the model, a trial's identity.

    Our own key and labels are not part of it, since they only score the reply. Another package's
    solver may use any part of a sample.
    """
    asked = input_text(sample)
    if arm.score is None:
        return content_hash(asked)
    rewrite = our_metadata(sample.metadata or {}).get("rewrite_hash")
    return content_hash(asked, rewrite, str(sample.id), sample.choices, sample.target)


def labels_of(sample: Sample | EvalSampleSummary) -> tuple[object, ...]:
    """How an item is scored and grouped. No fingerprint holds these, since none did in format 1."""
    metadata = sample.metadata or {}
    return metadata.get("kind"), metadata.get("difficulty")


def trial_record(sample: EvalSample | EvalSampleSummary) -> dict[str, Any] | None:
    """The sample's `TrialRecord`, if it was scored."""
    ours = [s.metadata for name, s in (sample.scores or {}).items() if OUR_SCORE.fullmatch(name)]
    return ours[-1] if ours else None


def state_of(sample: EvalSample | EvalSampleSummary, arm: ArmRecord | None) -> State:
    """The state of a trial of `arm`, or with no arm, of any other sample."""
    if sample.error or (arm and not trial_record(sample)):
        return "failed"
    if arm is None or arm.score is None:
        return "finished"
    values = score_values(sample.scores or {})
    # A scorer that gave nothing is absent, and NaN is Inspect's mark of an unscored sample.
    value = values.get(arm.score, values.get(arm.score.partition(".")[0]))
    return "unscored" if value is None or value != value else "finished"


def score_values(scores: Mapping[str, Score]) -> dict[str, object]:
    """Another package's scores, by each name that a study can give them."""
    values: dict[str, object] = {}
    for name, score in scores.items():
        if not OUR_SCORE.fullmatch(name):
            for spelling in (name, name.rpartition("/")[2]):
                values[spelling] = score.value
                if isinstance(score.value, Mapping):
                    values |= {f"{spelling}.{key}": value for key, value in score.value.items()}
    return values
