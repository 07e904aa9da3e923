"""A question that is written as chat messages, as in Inspect and OpenAI's evals."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from wordtrial.datasets.item import Turn
from wordtrial.datasets.own.columns import cell_text
from wordtrial.errors import InputError

_AS_TEXT = re.compile(r'\s*\[\s*\{\s*"(?:role|content)"')


def read_question(cell: Any, system: str) -> tuple[tuple[Turn, ...], str]:
    """The turns before the question, with at most one system message, and the question."""
    if isinstance(cell, str) and _AS_TEXT.match(cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if not (isinstance(cell, list) and cell and all(_is_message(entry) for entry in cell)):
        return ((Turn("system", system),) if system else ()), cell_text(cell)
    turns = [turn for turn in map(_turn, cell) if turn.text]
    systems = [turn.text for turn in turns if turn.role == "system"]
    spoken = [turn for turn in turns if turn.role != "system"]
    if spoken and spoken[-1].role == "assistant":
        raise InputError("its messages end with the assistant's. The last must be the question.")
    # Many of OpenAI's evals put the whole question in a system message, and have no other.
    question = spoken.pop().text if spoken else systems.pop() if systems else ""
    joined = "\n\n".join(filter(None, [system, *systems]))
    return (*([Turn("system", joined)] if joined else []), *spoken), question


def _is_message(entry: object) -> bool:
    return isinstance(entry, Mapping) and "role" in entry


def _turn(message: Mapping[str, Any]) -> Turn:
    role = str(message["role"]).lower()
    if role == "system" and message.get("name") in ("example_user", "example_assistant"):
        role = message["name"].removeprefix("example_")
    if message.get("tool_calls") or role not in ("system", "developer", "user", "assistant"):
        raise InputError(
            f"its {role!r} message is not plain text from a system, user or assistant."
        )
    content = message.get("content")
    text = "\n".join(map(_part_text, content if isinstance(content, list) else [content]))
    if role == "user":
        return Turn("user", text)
    return Turn("assistant" if role == "assistant" else "system", text)


def _part_text(part: object) -> str:
    if not isinstance(part, Mapping):
        return cell_text(part)
    if "text" not in part:
        raise InputError(
            f"a message holds {part.get('type', 'data')!r}, but only text can be sent."
        )
    return cell_text(part["text"])
