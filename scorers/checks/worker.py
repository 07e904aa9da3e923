"""The process that runs whatever might never end: patterns, schemas and the user's code.

It reads a line of JSON, and writes a line of JSON. When time is up, it exits without an answer.
"""

import asyncio
import faulthandler
import importlib.util
import inspect
import json
import math
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import regress

_EMAIL = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)+")
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*"|://)|//.*')  # the group is no comment


def matches(pattern: str, text: str) -> bool:
    """Whether a JavaScript regular expression is found in the text."""
    return regress.Regex(pattern).find(text.encode(errors="replace").decode()) is not None


def json_fault(schema: Any, text: str) -> str | None:
    """What keeps the text from being JSON that fits the schema, or None."""
    try:
        value = strict_json(text)
    except ValueError:
        return "it is not JSON"
    return _schema_fault(schema, value)


def embedded_json_fault(schema: Any, text: str) -> str | None:
    """None if any object within the text fits the schema, and otherwise what is wrong."""
    faults = [_schema_fault(schema, value) for value in _objects(text)]
    if not faults:
        return "it has no object in braces"
    return faults[-1] if all(faults) else None


def strict_json(text: str) -> Any:
    """JSON as its standard has it. Python's reader alone would accept NaN and Infinity."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def _objects(text: str) -> Iterator[Any]:
    """The objects that promptfoo finds. It reads YAML, and closes braces that are left open."""
    import yaml

    class Loader(yaml.SafeLoader):
        """As in YAML 1.2, where yes, no, on, off and dates are text."""

        yaml_implicit_resolvers = {  # noqa: RUF012
            first: [
                (tag, pattern)
                for tag, pattern in resolvers
                if not (tag.endswith("timestamp") or (tag.endswith("bool") and first in "yYnNoO"))
            ]
            for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
        }

    start = text.find("{")
    while 0 <= start < len(text) - 1:
        depth, end = 0, len(text)
        for brace in re.compile("[{}]").finditer(text, start):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                end = brace.end()
                break
        candidate = _COMMENT.sub(lambda found: found[1] or "", text[start:end]) + "}" * depth
        for read in (strict_json, partial(yaml.load, Loader=Loader)):
            try:
                value = read(candidate)
            except (ValueError, yaml.YAMLError):
                continue
            yield value
            start = end - 1
            break
        start = text.find("{", start + 1)


def _schema_fault(schema: Any, value: Any) -> str | None:
    if schema is None:
        return None
    from jsonschema.exceptions import best_match

    error = best_match(_validator(json.dumps(schema)).iter_errors(value))
    return error and f"at {error.json_path}, {error.message}"


@cache
def _validator(schema_text: str) -> Any:
    """A validator that reads a schema as promptfoo's does, and that fetches nothing."""
    from jsonschema import Draft7Validator, FormatChecker, ValidationError, validators
    from referencing import Registry

    schema = json.loads(schema_text)
    standard = validators.validator_for(schema, default=Draft7Validator)

    def nullable_type(validator: Any, types: Any, value: Any, rules: Any) -> Iterator[Any]:
        if not (value is None and rules.get("nullable")):
            yield from standard.VALIDATORS["type"](validator, types, value, rules)

    def pattern(validator: Any, wanted: str, value: Any, rules: Any) -> Iterator[Any]:
        if isinstance(value, str) and regress.Regex(wanted, "u").find(value) is None:
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    formats = FormatChecker()
    formats.checks("email")(lambda text: not isinstance(text, str) or bool(_EMAIL.fullmatch(text)))
    keywords = {"type": nullable_type, "pattern": pattern}
    extended = validators.extend(standard, keywords)  # type: ignore[no-untyped-call]
    return extended(schema, registry=Registry(), format_checker=formats)


def function_source(code: str) -> str:
    """An inline check as a function: one line is an expression, and several are its body."""
    code = textwrap.dedent(code).strip()
    if "\n" not in code and not code.startswith("return "):
        code = f"return {code}"
    return "def check(output, context):\n" + textwrap.indent(code, "    ")


def call_inline(code: str, *arguments: Any) -> Any:
    """The result of Python that is written in a check."""
    names: dict[str, Any] = {"json": json, "math": math, "re": re}
    exec(function_source(code), names)
    return names["check"](*arguments)


def call_function(place: list[str], *arguments: Any) -> Any:
    """The result of a function in a file. It may be async."""
    result = load(place)(*arguments)
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def import_file(place: list[str]) -> None:
    """Import a function's file, which may take longer than any call of it."""
    load(place)


def is_inspect_scorer(place: list[str]) -> bool:
    """True for `score(state, target)` or a function that makes one, False for `f(reply, item)`."""
    signature = inspect.signature(load(place))
    if _is_factory(load(place)) or list(signature.parameters)[:2] == ["state", "target"]:
        return True
    try:
        signature.bind("reply", "item")
    except TypeError:
        raise TypeError(f"{place[-1]} has to take two arguments, the reply and the item") from None
    return False


def _is_factory(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return all(one.default is not one.empty or one.kind is one.VAR_KEYWORD for one in parameters)


def call_inspect_scorer(place: list[str], reply: dict[str, Any]) -> Any:
    """The value that an Inspect scorer gives a stored reply, with its letters as numbers."""
    from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
    from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, Target
    from inspect_ai.solver import TaskState
    from inspect_ai.tool import ToolCall

    output = ModelOutput.from_content("", reply["text"])
    calls = enumerate(reply["tool_calls"])
    output.message.tool_calls = [
        ToolCall(str(n), c["name"], c["arguments"] or {}) for n, c in calls
    ]
    target = Target(reply["key"] or "")
    state = TaskState(
        model=ModelName("none/none"),  # like a grader, it is not told who wrote the reply
        sample_id=1,
        epoch=1,
        input=reply["prompt"],
        messages=[ChatMessageUser(content=reply["prompt"]), output.message],
        target=target,
        choices=reply["choices"],
        output=output,
        metadata=reply["variables"],
    )
    scorer = load(place)() if _is_factory(load(place)) else load(place)
    value = asyncio.run(scorer(state, target)).value
    letters = {CORRECT: 1, PARTIAL: 0.5, INCORRECT: 0, NOANSWER: 0}
    return letters.get(value, value) if isinstance(value, str) else value


def load(place: list[str]) -> Callable[..., Any]:
    """The function at a place: a file's path, a hash of its content, and a name in it."""
    path, version, name = place
    function: Callable[..., Any] = getattr(_module(path, version), name)
    return function


@cache
def _module(path: str, version: str) -> ModuleType:
    sys.path.insert(0, str(Path(path).parent))  # so that it can import the files beside it
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(f"{Path(path).stem}_{version}", None, origin=path)
    )
    module.__file__ = path
    sys.modules[module.__name__] = module
    # Not by `import`, whose cache misses an edit that keeps a file's size within one second.
    exec(compile(Path(path).read_bytes(), path, "exec"), module.__dict__)
    return module


def _plain(value: Any) -> Any:
    """NumPy's numbers, and result objects, as JSON can hold them."""
    return value.item() if hasattr(value, "item") else vars(value)


def _serve() -> None:
    # The user's code may print or read, which must not disturb the requests and the answers.
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    print("ready", file=answers, flush=True)
    for line in requests:
        seconds, job, *arguments = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = json.dumps({"value": globals()[job](*arguments)}, default=_plain)
        except BaseException as error:  # the user's code may also call exit()
            answer = json.dumps({"error": f"raised {type(error).__name__}: {error}"})
        faulthandler.cancel_dump_traceback_later()
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    _serve()
