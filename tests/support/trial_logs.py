"""Simulated trial tables written as real Inspect logs, without running an evaluation."""

from pathlib import Path
from typing import get_args, get_type_hints

import pandas as pd
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, write_eval_log
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput
from inspect_ai.scorer import Score

from tests.support.trials import START, arm_record
from wordtrial.records import (
    ARM_KEY,
    ATTEMPTS_KEY,
    SCORER_NAME,
    STUDY_RECORD_FILE,
    CellRecord,
    ItemRecord,
    PlanRecord,
    RewriteRecord,
    StudyRecord,
    TrialRecord,
    content_hash,
)

LOG_KEY = ["model", "task", "condition", "translator", "stage"]
_TYPES = {record: get_type_hints(record) for record in (ItemRecord, RewriteRecord, TrialRecord)}


def make_logs(trials, *, words=8, created=START, run="first", **arm_fields):
    """A log for each model, task and arm. A `response` column, if any, gives the replies."""
    logs = []
    for (model, task, condition, translator, stage), rows in trials.groupby(LOG_KEY):
        fields = {"translator": translator, "stage": stage} | arm_fields
        arm = arm_record(task, condition, rows["trial"].max(), **fields)
        identity = content_hash(run, model, arm.fingerprint)
        spec = EvalSpec(
            created=created.isoformat(),
            eval_id=identity,
            task_id=identity,
            task=f"wordtrial/{task}",
            model=model,
            dataset=EvalDataset(),
            config=EvalConfig(),
            packages={"inspect_ai": "0.3.298"},
            metadata={ARM_KEY: arm.model_dump(mode="json"), "model_hash": content_hash(model)},
        )
        samples = [_sample(row, words, identity) for row in rows.to_dict("records")]
        logs.append(EvalLog(status="success", eval=spec, samples=samples))
    return logs


def save_log(log, folder, suffix=".eval"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    time = log.eval.created[:19].replace(":", "-")
    path = Path(folder) / f"{time}_trials_{log.eval.eval_id}{suffix}"
    write_eval_log(log, path)
    return path


def write_logs(trials, folder, *, suffix=".eval", **options):
    """The paths of the written logs. `options` are those of `make_logs`."""
    return [
        save_log(log, folder, suffix)
        for _, rows in trials.groupby(LOG_KEY)
        for log in make_logs(rows, **options)
    ]


def plan_record(trials, **plan):
    """The plan whose cells are those of `make_logs(trials)`."""
    cells = []
    for (model, task, condition, translator, stage), rows in trials.groupby(LOG_KEY):
        arm = arm_record(task, condition, translator=translator, stage=stage)
        shared = arm.model_dump(include=set(CellRecord.model_fields))
        cells.append(
            CellRecord(model=model, model_hash=content_hash(model), trials=len(rows), **shared)
        )
    return PlanRecord(recorded=START.isoformat(), cells=cells, **{"baseline": "control"} | plan)


def write_study_record(trials, folder, **plan):
    record = plan_record(trials, **plan)
    study = StudyRecord(name="simulated", first=record, current=record)
    (Path(folder) / STUDY_RECORD_FILE).write_text(study.model_dump_json())


def _record(record, row):
    """The row's values with the types that the scorer gives them."""
    values = {}
    for name, annotation in _TYPES[record].items():
        types = (annotation, *get_args(annotation))
        convert = next((kind for kind in (bool, int, float) if kind in types), str)
        values[name] = None if pd.isna(row[name]) else convert(row[name])
    return values


def _sample(row, words, identity):
    question = f"Question {row['item']}?"
    reply = row.get("response") or f"{'Reasoning ' * words}\nANSWER: {row['answer']}"
    metadata = _record(ItemRecord, row)
    if not pd.isna(row["rewrite_hash"]):
        metadata |= _record(RewriteRecord, row)
    sample_id = f"{row['item']}~v{row['variant']}" if row["variant"] else row["item"]
    return EvalSample(
        id=sample_id,
        epoch=row["trial"],
        uuid=content_hash(identity, sample_id, row["trial"]),
        input=question,
        target=row["target"],
        metadata=metadata,
        messages=[ChatMessageUser(content=question), ChatMessageAssistant(content=reply)],
        output=ModelOutput.from_content(row["model"], reply),
        store={ATTEMPTS_KEY: [{"text": reply}]},
        scores={SCORER_NAME: Score(value=row["correct"], metadata=_record(TrialRecord, row))},
        started_at=row["started"].isoformat(),
    )
