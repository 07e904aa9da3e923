"""What a task will send and how its keys were read, as text for a person."""

import json

from inspect_ai import Task
from inspect_ai.dataset import Sample

from wordtrial.assembly.task import arm_record, sent_messages
from wordtrial.datasets.item import Item
from wordtrial.datasets.own.sources import ItemTable
from wordtrial.records import BRIEF_KEY, TOOLS_KEY

GLIMPSE_CHARACTERS = 600  # of each message, where a run starts
KEY_LINE_CHARACTERS = 60  # of a question or an option, in the list of keys


def prompt_text(task: Task, sample: Sample, longest: int | None = None) -> str:
    """Each message of the sample's first call under its role, and then the key."""
    lines = [
        f"[{message.role}]\n{_middle_cut(message.text, longest)}"
        for message in sent_messages(task, sample)
    ]
    if settings := arm_record(task).settings:
        lines.append(f"[settings] {', '.join(f'{k}={v}' for k, v in settings.items())}")
    keys = [sample.target] if isinstance(sample.target, str) else sample.target
    if any(keys):
        lines.append(f"[key] {_middle_cut(' | '.join(keys), longest)}")
    metadata = sample.metadata or {}
    brief = metadata.get(BRIEF_KEY, {})
    lines += [f"[tool] {_as_json(one, longest)}" for one in metadata.get(TOOLS_KEY, ())]
    lines += [f"[criterion] {one}" for one in brief.get("criteria", ())]
    lines += [f"[check] {_as_json(one, longest)}" for one in brief.get("checks", ())]
    return "\n".join(lines)


def _as_json(content: object, longest: int | None) -> str:
    return _middle_cut(json.dumps(content, ensure_ascii=False), longest)


def first_prompt(task: Task) -> str:
    """One item as it is sent, for a check by eye before much is spent."""
    sample, record = task.dataset[0], arm_record(task)
    heading = f"Item {sample.id} of {record.task}, under {record.condition}:"
    return f"{heading}\n{prompt_text(task, sample, GLIMPSE_CHARACTERS)}"


def table_text(read: ItemTable) -> str:
    """How a file was read."""
    fields = ", ".join(
        f"{field.upper() if len(field) == 1 else field}={column}"
        for field, column in read.fields.items()
    )
    lines = [
        f"Source: {read.table.source}",
        f"Encoding: {read.table.encoding or 'none, as it is not a text file'}",
        f"Columns: {fields}",
        *([f"Variables: {', '.join(read.variables)}"] if read.variables else []),
        f"Unused columns: {', '.join(column.name for column in read.unused) or 'none'}",
    ]
    return "\n".join(lines)


def key_line(item: Item) -> str:
    """An item's id, kind, key and the start of its question, separated by tabs."""
    key = " | ".join(item.accepted)
    if item.choices:
        key += f" ({'; '.join(map(_one_line, item.key_texts))})"
    key = key or ", ".join(str(check["type"]) for check in item.checks)
    return f"{item.id}\t{item.kind}\t{key}\t{_one_line(item.question)}"


def _one_line(text: str) -> str:
    return _middle_cut(" ".join(text.split()), KEY_LINE_CHARACTERS)


def _middle_cut(text: str, longest: int | None) -> str:
    if longest is None or len(text) <= longest:
        return text
    return f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"
