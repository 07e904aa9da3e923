"""The checks that run the user's Python: promptfoo's `python`, and the function of `--scorer`."""

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import field_validator

from wordtrial.errors import InputError
from wordtrial.files import read_text, validated
from wordtrial.records import content_hash
from wordtrial.scorers.checks import worker
from wordtrial.scorers.checks.base import Check, Checked, CheckError, CheckResult, in_worker, quoted

FILE_PREFIX = "file://"
CODE_SECONDS = 30  # for one reply
IMPORT_SECONDS = 300  # a file may load a model of its own


def _path_and_name(reference: str) -> tuple[Path, str]:
    path, separator, name = reference.removeprefix(FILE_PREFIX).rpartition(".py:")
    return (Path(f"{path}.py"), name) if separator else (Path(name), "")


class _Code(Check):
    is_code: ClassVar[bool] = True
    value: str
    threshold: float | None = None

    @field_validator("value")
    @classmethod
    def _can_be_run(cls, value: str) -> str:
        path = _path_and_name(value)[0] if value.startswith(FILE_PREFIX) else None
        if path and not path.is_file():
            raise ValueError(f"there is no file {path}")
        try:
            source = path.read_bytes() if path else worker.function_source(value)
            compile(source, path.name if path else "the check", "exec")
        except SyntaxError as error:
            raise ValueError(f"is not valid Python: {error}") from None
        return value

    @cached_property
    def place(self) -> list[str] | None:
        """The file, a hash of its content, and the function's name. None for inline code."""
        if not self.value.startswith(FILE_PREFIX):
            return None
        path, name = _path_and_name(self.value)
        return [str(path), self.code_hash(), name or "get_assert"]

    def code_hash(self) -> str:
        if not self.value.startswith(FILE_PREFIX):
            return ""
        return content_hash(read_text(_path_and_name(self.value)[0]))

    def call(self, *arguments: object) -> Any:
        if self.place is None:
            return in_worker("call_inline", self.value, *arguments, seconds=CODE_SECONDS)
        in_worker("import_file", self.place, seconds=IMPORT_SECONDS)
        return in_worker("call_function", self.place, *arguments, seconds=CODE_SECONDS)


class Python(_Code):
    """Python that gets `output` and `context`, and returns a boolean, a score or a result."""

    config: dict[str, Any] | None = None

    def run(self, reply: Checked) -> CheckResult:
        context = {
            "prompt": reply.prompt,
            "vars": reply.variables,
            "test": {"vars": reply.variables},
        }
        context |= {"config": self.config} if self.config else {}
        returned = self.call(reply.text, context)
        passed, score, reason, _ = self._read(returned)
        if self.is_negated:  # promptfoo turns a boolean's score round, and leaves any other
            passed = not passed
            score = float(passed) if str(returned).lower() in ("true", "false") else score
        return CheckResult(
            passed, score, "" if passed else reason or f"returned {quoted(returned)}"
        )

    def _read(self, returned: Any) -> CheckResult:
        try:
            found = json.loads(returned.lower() if returned.isalpha() else returned)
        except (AttributeError, ValueError):  # it is no text, or no JSON
            found = returned
        if isinstance(found, bool):
            return CheckResult(found, float(found))
        if isinstance(found, int | float) and math.isfinite(found):
            return CheckResult(
                found > 0 if self.threshold is None else found >= self.threshold, found
            )
        if isinstance(found, dict) and isinstance(
            ok := found.get("pass", found.get("pass_")), bool
        ):
            score = found.get("score", float(ok))
            if isinstance(score, int | float) and math.isfinite(score):
                ok = ok and (self.threshold is None or score >= self.threshold)
                return CheckResult(ok, score, str(found.get("reason") or ""))
        raise CheckError(
            f"returned {quoted(returned)}, and not a boolean, a number or a dict with `pass`"
        )


class UserScorer(_Code):
    """The function or Inspect scorer of `--scorer`. What it returns is the trial's score."""

    def run(self, reply: Checked) -> CheckResult:
        if self.is_inspect_scorer():
            fields = vars(reply) | {"verdicts": None}
            score = in_worker("call_inspect_scorer", self.place, fields, seconds=CODE_SECONDS)
        else:
            score = self.call(reply.text, reply.variables)
        if not isinstance(score, int | float) or not 0 <= score <= 1:
            raise CheckError(f"returned {quoted(score)}, and not true, false or 0 to 1")
        return CheckResult(
            score == 1, float(score), "" if score == 1 else f"scored {float(score):g}"
        )

    def is_inspect_scorer(self) -> bool:
        """Imports the file. Raises `CheckError` if the name is no scorer of either sort."""
        return bool(in_worker("is_inspect_scorer", self.place, seconds=IMPORT_SECONDS))


def scorer_check(reference: str, base: Path) -> dict[str, Any]:
    """The check that `--scorer FILE.py:NAME` adds to every item. The file is imported to try it."""
    path, name = _path_and_name(reference)
    if not name:
        raise InputError(f"The scorer {reference!r} should read FILE.py:NAME.")
    value = f"{FILE_PREFIX}{(base / path.expanduser()).resolve()}:{name}"
    check = {"type": "scorer", "value": value, "metric": name}
    try:
        validated(UserScorer, check, f"The scorer {reference}").is_inspect_scorer()
    except CheckError as error:
        raise InputError(f"The scorer {reference} cannot be used: it {error}") from None
    return check
