"""One sample's summary as a row of the trial table."""

import re
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalSampleSummary
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, Score

from wordtrial.analysis.loading.headers import Header
from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.records import (
    FOREIGN_SCORER_NAME,
    FORMAT,
    SCORER_NAME,
    ArmRecord,
    content_hash,
    our_metadata,
)

# `inspect score` numbers a score that it appends beside one of the same name.
OUR_SCORE = re.compile(rf"(wordtrial/)?({SCORER_NAME}|{FOREIGN_SCORER_NAME})\d*")
GRADES = {CORRECT: 1.0, PARTIAL: 0.5, INCORRECT: 0.0, NOANSWER: 0.0}


def trial_row(sample: EvalSampleSummary, header: Header) -> dict[str, Any] | None:
    """The sample's row, or None if it ended in an error or was never scored."""
    scores, arm = sample.scores or {}, header.arm
    ours = [score.metadata for name, score in scores.items() if OUR_SCORE.fullmatch(name)]
    record = ours[-1] if ours else None
    if sample.error or not record:
        return None
    if record.get("format") != FORMAT:
        check_format(record.get("format"), FORMAT, header.file.location)
    row = {
        "task": arm.task,
        "variant": 0,
        "translator": arm.translator,
        **(_foreign_item(sample) if arm.score else sample.metadata),
        **record,
        "model": header.label,
        "stage": arm.stage,
        "protocol": arm.protocol,
        "prompt_hash": arm.prompt_hash,
        "started": sample.started_at,
        "log": header.file.location,
        "sample_id": str(sample.id),
        "epoch": sample.epoch,
    }
    if arm.score:
        row["correct"] = _named_score(scores, arm, f"{header.name}, sample {sample.id}")
    return None if row["correct"] is None else row


def _foreign_item(sample: EvalSampleSummary) -> dict[str, Any]:
    """Another package's sample has no `ItemRecord`, and its own metadata may use our names."""
    asked = sample.input if isinstance(sample.input, str) else [part.text for part in sample.input]
    item_hash = content_hash(asked, sample.choices, sample.target)
    ours = {"item": str(sample.id)} | our_metadata(sample.metadata)
    return ours | {"cluster": ours["item"], "item_hash": item_hash}


def _named_score(scores: Mapping[str, Score], arm: ArmRecord, place: str) -> float | None:
    wanted, (worst, best) = str(arm.score), arm.score_range
    values: dict[str, object] = {}
    for name, score in scores.items():
        for spelling in (name, name.rpartition("/")[2]):
            values[spelling] = score.value
            if isinstance(score.value, Mapping):
                values |= {f"{spelling}.{key}": value for key, value in score.value.items()}
    theirs = [name for name in values if not OUR_SCORE.match(name)]
    if wanted not in values:
        if not theirs:
            return None
        raise InputError(f"{place} has no score {wanted!r}. It has: {', '.join(theirs)}.")
    value = values[wanted]
    if value is None or value != value:  # NaN is Inspect's mark of an unscored sample
        return None
    if isinstance(value, str) and value in GRADES:
        return GRADES[value]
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
