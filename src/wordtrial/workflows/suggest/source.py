"""What a search starts from: a model's control replies, and the items that they answered."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.scorer import Target

from wordtrial.analysis.effects.paired import cell_means
from wordtrial.analysis.loading import load, read_replies
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.assembly import ItemOptions
from wordtrial.assembly.options import TRANSPORT_SETTINGS
from wordtrial.assembly.requests import Framing, user_message
from wordtrial.conditions import Arm
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError, unknown
from wordtrial.evals.catalogue import task_items
from wordtrial.messages import Turn
from wordtrial.records import ARM_KEY, CONTROL, ITEM_TEXT_KEY, ArmRecord, ItemText
from wordtrial.spec.models import without_credentials
from wordtrial.store.folder import Location
from wordtrial.store.logs import Log
from wordtrial.store.migrations import earlier_question

MOST_REPLIES = 2000  # enough to rank words
_SET_BY_THE_STUDY = {"max_tokens", "temperature", "seed", "adaptive_connections", "system_message"}


class Asked(NamedTuple):
    """An item, as a control trial was asked it."""

    item: Item
    message: str  # the user's, as it was sent


@dataclass(frozen=True, kw_only=True)
class ControlReplies:
    """A model's control replies, with the items and the settings that gave them."""

    replies: list[str]
    items: list[Item]
    settings: dict[str, Any]  # as keys of a study file
    shared_prompt: str | None  # None: the standard one
    notes: list[str]


def read_source(logs: Sequence[str], model: str | None, seed: int) -> ControlReplies:
    """What the logs hold of one model's control trials."""
    loaded = load(logs)
    notes = list(loaded.left_out)
    control = _control_trials(main_stage(loaded.trials), model, notes)
    headers = {log: Log.open(Location.of(log)).header for log in control["log"].unique()}
    largest = headers[control["log"].value_counts().idxmax()]
    setup = _setup(largest)
    if any(_setup(header) != setup for header in headers.values()):
        notes.append(f"The logs differ in their settings. Those of {_arm(largest).task} are used.")
    drawn = control.sample(min(len(control), MOST_REPLIES), random_state=seed)
    asked = logged_items(control)
    return ControlReplies(
        replies=list(read_replies(drawn)["response"].dropna()),
        items=[one.item for one in asked],
        settings=setup[0] | _request(asked, _arm(largest), notes),
        shared_prompt=setup[1],
        notes=notes,
    )


def _control_trials(trials: pd.DataFrame, model: str | None, notes: list[str]) -> pd.DataFrame:
    if "log" not in trials or trials["log"].isna().all():
        raise InputError("A trial table does not hold the questions. Name the logs instead.")
    control = trials[(trials["condition"] == CONTROL) & trials["log"].notna()]
    if control.empty:
        raise InputError("The logs hold no control trials. Run the condition `control` first.")
    models = sorted(control["model"].unique())
    if model is None and len(models) > 1:
        raise InputError(f"The logs hold several models. Pass --model: {', '.join(models)}.")
    if model is not None and model not in models:
        raise unknown("model", model, models)
    control = control[control["model"] == (model or models[0])]
    if (control["kind"] == "free").any():
        raise InputError("These replies were graded by a model, and suggestions need keyed items.")
    foreign = control["kind"].isna()
    if foreign.any():
        tasks = ", ".join(control.loc[foreign, "task"].unique())
        reason = f"the items of another package's task cannot be split: {tasks}."
        if foreign.all():
            raise InputError(f"There are no items to use, since {reason}")
        notes.append(f"Some trials were left out, since {reason}")
    return control[~foreign]


def _arm(header: EvalLog) -> ArmRecord:
    return ArmRecord.model_validate((header.eval.metadata or {})[ARM_KEY])


def _setup(header: EvalLog) -> tuple[dict[str, Any], str | None]:
    """The study keys and the shared prompt that ask the model as this log did."""
    arm = _arm(header)
    config = header.eval.model_generate_config.merge(header.plan.config)
    left_out = {*TRANSPORT_SETTINGS, *_SET_BY_THE_STUDY}
    given = config.model_dump(mode="json", exclude_none=True, exclude=left_out)
    url = header.eval.model_base_url
    model = {
        "model": header.eval.model,
        "label": arm.model_label if arm.model_label != header.eval.model else None,
        "args": without_credentials(header.eval.model_args),
        "settings": without_credentials(given),
        "base_url": None if url in os.environ.values() else url,
    }
    keys = {
        "models": [{key: value for key, value in model.items() if value}],
        "protocol": arm.protocol,
        "temperatures": arm.temperatures,
        "max_tokens": config.max_tokens,
    }
    is_standard = arm.system_prompt == Arm().system_prompt(arm.protocol)
    return {k: v for k, v in keys.items() if v}, None if is_standard else arm.system_prompt


def _request(asked: Sequence[Asked], arm: ArmRecord, notes: list[str]) -> dict[str, Any]:
    """The study key, if one is needed, that ends each question as the control's did."""
    for request in (None, arm.answer_request):
        framing = Framing(protocol=arm.protocol, request=request)
        if all(user_message(item, framing) == message for item, message in asked):
            return {} if request is None else {"answer_request": request or False}
    notes.append("The questions ended in different requests. The search uses the usual ones.")
    return {}


def logged_items(control: pd.DataFrame) -> list[Asked]:
    """One for each distinct question, so that no copy of it can land in the other half."""
    clusters = {(task, item): cluster for _, task, item, cluster in cell_means(control).index}
    found = [
        Asked(
            _item(row, sample, cluster=f"cluster-{clusters[row.task, row.item]}"),
            sample.input if isinstance(sample.input, str) else sample.input[-1].text,
        )
        for row, sample in _with_samples(control.drop_duplicates("item_hash"))
    ]
    return sorted(found, key=lambda asked: (asked.item.task, asked.item.id))


def _with_samples(trials: pd.DataFrame) -> Iterator[tuple[Any, EvalSample]]:
    for location, rows in trials.groupby("log"):
        log = Log.open(Location.of(str(location)))
        listed: list[Any] = list(rows.itertuples())
        keys = [(row.sample_id, int(row.epoch)) for row in listed]
        yield from zip(listed, log.each_sample(keys), strict=True)


def _item(row: Any, sample: EvalSample, cluster: str) -> Item:
    answer, *aliases = Target(sample.target)
    text: ItemText = sample.metadata.get(
        ITEM_TEXT_KEY, {"question": "", "context": "", "turns": []}
    )
    item = Item(
        id=row.item,
        task=row.task,
        kind=row.kind,
        question=text["question"],
        context=text["context"],
        turns=tuple(Turn(*turn) for turn in text["turns"]),
        answer=answer,
        aliases=tuple(aliases),
        choices=tuple(sample.choices or ()),
        cluster=cluster,
    )
    if ITEM_TEXT_KEY in sample.metadata:
        return item

    def message(question: str) -> str:
        return user_message(replace(item, question=question), Framing(protocol=row.protocol))

    return replace(item, question=earlier_question(sample, message))


def as_jsonl(items: Sequence[Item]) -> str:
    """A file of own items."""
    rows = (
        {
            "id": item.id,
            "task": item.task,
            "cluster": item.cluster,
            "kind": item.kind,
            "question": _question(item),
            "answer": item.keys if len(item.keys) > 1 else item.keys[0],
        }
        | ({"choices": item.choices} if item.choices else {})
        | ({"context": item.context} if item.context else {})
        for item in items
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def _question(item: Item) -> object:
    turns = [*item.turns, ("user", item.question)]
    chat = [{"role": role, "content": text} for role, text in turns]
    return chat if item.turns else item.question


def check_unchanged(items: Sequence[Item], options: ItemOptions) -> None:
    """Refuse items that, once stored and read with `options`, would be asked or keyed otherwise."""
    with TemporaryDirectory() as folder:
        Path(folder, "items.jsonl").write_text(as_jsonl(items), encoding="utf-8")
        stored = options.model_copy(update={"items": "items.jsonl"})
        read = task_items("custom", stored, Path(folder))
    for item, again in zip(items, read, strict=True):
        asked, asked_again = (
            user_message(replace(one, labels=(), asked_as=""), Framing()) for one in (item, again)
        )
        if (asked, item.turns, item.keys) != (asked_again, again.turns, again.keys):
            raise InputError(f"Item {item.id} of {item.task} cannot be stored as it was asked.")
