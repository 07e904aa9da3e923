"""Chat messages and tool definitions as people write them, in OpenAI's shape or Anthropic's."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from wordtrial import templates
from wordtrial.errors import InputError
from wordtrial.files import parse_yaml, plain_json
from wordtrial.records import Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "model"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool_result"),
}
_JSON_CHAT = re.compile(r'\s*\[\s*(?:\{%.*?%\}\s*)*\{\s*"(?:role|content|from)"', re.DOTALL)
_YAML_CHAT = re.compile(r"(?:\s*(?:#.*|---)\n)*\s*-\s+\{?\s*(?:role|content):")
_YAML_ROLE = re.compile(r"""\brole:\s*["']?(?:system|developer|user|assistant)\b""")
_DUMPED = re.compile(r"\s*\{\{[^{}]*\|\s*(?:dump|tojson)\s*\}\}\s*")
_TOOL_NAME = re.compile(r"[\w.-]+")


class Turn(NamedTuple):
    """One message. The text of a tool call or of its result is a JSON object."""

    role: Role
    text: str


def messages_in(cell: Any) -> list[Mapping[str, Any]] | None:
    """The messages in a list or in JSON text, or None if `cell` is something else."""
    if isinstance(cell, str) and _JSON_CHAT.match(cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    is_chat = isinstance(cell, list) and cell and all(map(_is_message, cell))
    return plain_json(cell) if is_chat else None


def _is_message(entry: object) -> bool:
    return isinstance(entry, Mapping) and ("role" in entry or {"from", "value"} <= entry.keys())


def turns_of(messages: Sequence[Mapping[str, Any]]) -> list[Turn]:
    """The messages as turns. Each tool call and each result is a turn of its own."""
    turns: list[Turn] = []
    unanswered: dict[str, str] = {}  # a call's id -> its tool's name
    for message in messages:
        for role, content in _pieces(message):
            if role == "tool_call":
                content["id"] = content["id"] or f"call_{len(turns)}"
                unanswered[content["id"]] = content["name"]
            elif role == "tool_result":
                content["id"] = content["id"] or next(iter(unanswered), None)
                if content["id"] not in unanswered:
                    raise InputError("a tool's result follows no call with its id.")
                content["name"] = unanswered.pop(content["id"])
            text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
            if text:
                turns.append(Turn(role, text))
    return turns


def _pieces(message: Mapping[str, Any]) -> Iterator[tuple[Role, Any]]:
    given = str(message.get("role", message.get("from"))).lower()
    if given == "system" and message.get("name") in ("example_user", "example_assistant"):
        given = message["name"].removeprefix("example_")
    if given not in _ROLES:
        raise InputError(f"its {given!r} message is not from a system, user, assistant or tool.")
    role, content = _ROLES[given], message.get("content", message.get("value"))
    if role == "tool_result":
        yield role, {"id": message.get("tool_call_id"), "content": _result_text(content)}
        return
    parts = content if isinstance(content, list) else [content]
    for part in _of_type(parts, "tool_result"):
        yield (
            "tool_result",
            {"id": part.get("tool_use_id"), "content": _result_text(part.get("content"))},
        )
    spoken = [part for part in parts if not _of_type([part], "tool_result", "tool_use")]
    yield role, "\n".join(map(_part_text, spoken))
    calls = [*_of_type(parts, "tool_use"), *(message.get("tool_calls") or ())]
    for call in filter(None, [*calls, message.get("function_call")]):
        yield "tool_call", _call(call)


def _of_type(parts: Sequence[object], *types: str) -> list[Mapping[str, Any]]:
    return [part for part in parts if isinstance(part, Mapping) and part.get("type") in types]


def _part_text(part: object) -> str:
    if isinstance(part, Mapping):
        if "text" not in part:
            kind = part.get("type", "data")
            raise InputError(f"a message holds {kind!r}, but only text can be sent.")
        part = part["text"]
    return templates.as_text(part).strip()


def _result_text(content: object) -> str:
    if isinstance(content, list) and _of_type(content, "text", "image"):
        return "\n".join(map(_part_text, content))
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _call(call: Any) -> dict[str, Any]:
    function = call.get("function", call) if isinstance(call, Mapping) else None
    if not isinstance(function, Mapping) or not function.get("name"):
        raise InputError("a tool call has no name.")
    arguments = function.get("arguments", function.get("input")) or {}
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    if not isinstance(arguments, dict):
        raise InputError(f"the arguments of a call to {function['name']} are not a JSON object.")
    return {"id": call.get("id"), "name": function["name"], "arguments": arguments}


def is_chat_prompt(text: str) -> bool:
    """Whether a prompt is a JSON or YAML list of messages."""
    return bool(_JSON_CHAT.match(text) or (_YAML_CHAT.match(text) and _YAML_ROLE.search(text)))


def chat_prompt(text: str, variables: Mapping[str, Any]) -> list[Turn] | None:
    """The turns of a chat prompt, with the variables filled in. None for any other prompt."""
    if _DUMPED.fullmatch(text):
        messages = messages_in(templates.filled(text, variables))
        return turns_of(messages) if messages else None
    if not is_chat_prompt(text):
        return None
    if (listed := _listed(text)) is not None:
        content = templates.filled_within(listed, variables)
    else:
        try:
            content = json.loads(templates.filled(text, variables, is_json=True), strict=False)
        except json.JSONDecodeError as error:
            raise InputError(
                f"it opens like a list of messages, but is not valid JSON: {error}."
            ) from error
    if not (messages := messages_in(content)):
        raise InputError("it opens like a list of messages, but not each of them has a `role`.")
    return turns_of(messages)


def _listed(text: str) -> object | None:
    """None for JSON that is whole only once it is filled, as with a loop over earlier turns."""
    if not _JSON_CHAT.match(text):
        listed: object = plain_json(parse_yaml(text, "its list of messages"))
        return listed
    try:
        return json.loads(text, strict=False)  # type: ignore[no-any-return]
    except ValueError:
        return None


@lru_cache(maxsize=256)  # it is asked for every item in every arm
def prompt_columns(text: str, columns: tuple[str, ...]) -> frozenset[str]:
    """Those of the items' `columns` that a prompt uses."""
    parts = prompt_templates(text, columns)
    return frozenset(name for one in parts for name in one.columns_used(columns))


def prompt_templates(text: str, columns: Sequence[str] = ()) -> list[templates.Template]:
    """The prompt as one template, or as one for each text in its list of messages."""
    listed = _listed(text) if is_chat_prompt(text) else None
    texts = [text] if listed is None else templates.texts_within(listed)
    return [templates.template(one, columns) for one in texts]


def tool_definitions(given: Any) -> tuple[dict[str, Any], ...]:
    """Each tool's name, description and JSON Schema of parameters."""
    tools: dict[str, dict[str, Any]] = {}
    for entry in given if isinstance(given, list | tuple) else [given]:
        tool = entry.get("function", entry) if isinstance(entry, Mapping) else None
        if not isinstance(tool, Mapping) or not _TOOL_NAME.fullmatch(str(tool.get("name", ""))):
            raise InputError(f"a tool needs a `name` without spaces: {str(entry)[:80]}")
        name = str(tool["name"])
        schemas = [tool.get(key) for key in ("parameters", "input_schema", "inputSchema")]
        schema = plain_json(next(filter(None, schemas), {}), as_typed=False)
        if not isinstance(schema, dict) or schema.get("type", "object") != "object":
            raise InputError(f"the parameters of the tool {name} must be an object's JSON Schema.")
        if name in tools:
            raise InputError(f"the tool {name} is defined twice.")
        tools[name] = {
            "name": name,
            "description": str(tool.get("description") or ""),
            "parameters": {"type": "object", **schema},
        }
    return tuple(tools.values())
