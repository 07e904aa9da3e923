"""One sample's summary as a row of the trial table."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalSampleSummary
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, Score

from wordtrial.analysis.loading.headers import Header
from wordtrial.errors import InputError
from wordtrial.files import check_format
from wordtrial.records import FORMAT, ArmRecord, our_metadata
from wordtrial.store.trials import foreign_hash, score_values, trial_record

GRADES = {CORRECT: 1.0, PARTIAL: 0.5, INCORRECT: 0.0, NOANSWER: 0.0}


def trial_row(sample: EvalSampleSummary, header: Header) -> dict[str, Any]:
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
