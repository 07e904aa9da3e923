"""The checks that need no code of the user's, one class each."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

import regress
import yaml
from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordtrial.files import UserModel, as_list
from wordtrial.language import Ban, builtin_ban, find_violations
from wordtrial.scorers.checks.base import (
    Check,
    Checked,
    CheckError,
    CheckResult,
    GraderQuestion,
    in_worker,
    quoted,
)
from wordtrial.scorers.checks.worker import strict_json

MATCHING_SECONDS = 5
_FIELD = re.compile(r'"((?:\\.|""|[^"\\])*)"\s*(?=,|$)|([^,\s][^,]*)')  # in quotes, or bare
_WORD = re.compile(r"(?:[^\s\ufeff]|[\x1c-\x1f\x85])+")  # between what JavaScript calls spaces


def _as_text(value: object) -> object:
    """A number or a boolean as JavaScript prints it, since YAML has read `5.0` or `true`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value) if isinstance(value, int | float) else value


def split_values(value: object) -> object:
    """`a, "b, c"` as two values."""
    if not isinstance(value, str):
        return value
    fields = _FIELD.findall(value)
    return [
        re.sub(r'\\([\\"])|"(")', r"\1\2", in_quotes) or bare.strip() for in_quotes, bare in fields
    ]


Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], Field(min_length=1), BeforeValidator(split_values)]


def same_json(one: Any, other: Any, *, extra_keys: bool = False) -> bool:
    """Equality as in JSON, where `true` is not 1. With `extra_keys`, `other` may have more."""
    if isinstance(one, dict) and isinstance(other, dict):
        keys_fit = one.keys() <= other.keys() if extra_keys else one.keys() == other.keys()
        return keys_fit and all(same_json(one[k], other[k], extra_keys=extra_keys) for k in one)
    if isinstance(one, list) and isinstance(other, list):
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(same_json(*p, extra_keys=extra_keys) for p in pairs)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


class Equals(Check):
    """The whole reply is this text. A list or a mapping is compared as JSON."""

    value: Annotated[str | list[Any] | dict[str, Any] | None, BeforeValidator(_as_text)]

    def holds(self, reply: Checked) -> bool:
        if isinstance(self.value, str):
            return reply.text == self.value
        try:
            return same_json(self.value, strict_json(reply.text))
        except ValueError:
            return False

    def expectation(self, reply: Checked) -> str:
        return f"equal {quoted(self.value)}"


class _Search(Check):
    """A search for text. The types that start with `i` ignore case."""

    def is_in(self, wanted: str, reply: Checked) -> bool:
        if "icontains" in self.type:
            return wanted.lower() in reply.text.lower()
        return wanted in reply.text


class Contains(_Search):
    """The reply contains this text."""

    value: Text

    def holds(self, reply: Checked) -> bool:
        return self.is_in(self.value, reply)

    def expectation(self, reply: Checked) -> str:
        return f"contain {quoted(self.value)}"


class ContainsAny(_Search):
    """The reply contains at least one of these texts."""

    value: Texts

    def holds(self, reply: Checked) -> bool:
        return any(self.is_in(one, reply) for one in self.value)

    def expectation(self, reply: Checked) -> str:
        found = [one for one in self.value if self.is_in(one, reply)]
        return f"contain any of {quoted(found or self.value)}"


class ContainsAll(_Search):
    """The reply contains each of these texts."""

    value: Texts

    def holds(self, reply: Checked) -> bool:
        return all(self.is_in(one, reply) for one in self.value)

    def expectation(self, reply: Checked) -> str:
        absent = [one for one in self.value if not self.is_in(one, reply)]
        return f"contain all of {quoted(absent or self.value)}"


class StartsWith(Check):
    """The reply starts with this text."""

    value: Text

    def holds(self, reply: Checked) -> bool:
        return reply.text.startswith(self.value)

    def expectation(self, reply: Checked) -> str:
        return f"start with {quoted(self.value)}"


class Regex(Check):
    """A regular expression, in JavaScript's syntax, is found in the reply."""

    value: Text

    @field_validator("value")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            regress.Regex(pattern)
        except regress.RegressError as error:
            hint = " To ignore case, write (?i:...)." if pattern.startswith("(?i)") else ""
            raise ValueError(
                f"{pattern!r} is no regular expression in JavaScript's syntax: {error}.{hint}"
            ) from None
        return pattern

    def holds(self, reply: Checked) -> bool:
        return bool(in_worker("matches", self.value, reply.text, seconds=MATCHING_SECONDS))

    def expectation(self, reply: Checked) -> str:
        return f"match /{self.value}/"


class IsJson(Check):
    """The whole reply is JSON, which fits the schema if there is one."""

    job: ClassVar[str] = "json_fault"
    verb: ClassVar[str] = "be"
    value: dict[str, Any] | None = None

    @field_validator("value", mode="before")
    @classmethod
    def _as_schema(cls, given: Any) -> Any:
        if not given:
            return None
        from jsonschema import Draft7Validator, SchemaError, validators

        try:
            schema = yaml.safe_load(given) if isinstance(given, str) else given
            if not isinstance(schema, dict):
                raise ValueError("must be a JSON schema, or be left out")
            standard: Any = validators.validator_for(schema, default=Draft7Validator)
            standard.check_schema(schema, format_checker=None)  # its patterns are JavaScript's
        except (yaml.YAMLError, SchemaError) as error:
            raise ValueError(f"is no JSON schema: {str(error).splitlines()[0]}") from None
        own = ("#", *_values_of("$id", schema))
        for reference in _values_of("$ref", schema):
            if not reference.startswith(own):
                raise ValueError(
                    f"the schema refers to {reference}, and nothing is fetched. Copy that schema "
                    "under `definitions`, and refer to it as #/definitions/NAME."
                )
        return schema

    def run(self, reply: Checked) -> CheckResult:
        fault = in_worker(self.job, self.value, reply.text, seconds=MATCHING_SECONDS)
        if (fault is None) != self.is_negated:
            return CheckResult(True, 1.0)
        wanted = self.unmet(f"{self.verb} JSON{' that fits the schema' if self.value else ''}")
        return CheckResult(False, 0.0, f"{wanted}, but {fault}" if fault and self.value else wanted)


class ContainsJson(IsJson):
    """The reply holds an object, which fits the schema if there is one."""

    job: ClassVar[str] = "embedded_json_fault"
    verb: ClassVar[str] = "contain"


def _values_of(keyword: str, schema: Any) -> Iterator[str]:
    """The texts that stand under this keyword, at any depth."""
    if isinstance(schema, dict):
        if isinstance(schema.get(keyword), str):
            yield schema[keyword]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _values_of(keyword, part)


class _Range(UserModel):
    min: float = 0
    max: float = float("inf")

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if not self.model_fields_set or self.min > self.max:
            raise ValueError("needs `min` or `max`, and `min` may not be above `max`")
        return self


class WordCount(Check):
    """The reply has this many words, or between `min` and `max`. Spaces separate words."""

    value: _Range

    @field_validator("value", mode="before")
    @classmethod
    def _as_range(cls, given: object) -> object:
        return given if isinstance(given, Mapping) else {"min": given, "max": given}

    def holds(self, reply: Checked) -> bool:
        return self.value.min <= len(_WORD.findall(reply.text)) <= self.value.max

    def expectation(self, reply: Checked) -> str:
        low, high = self.value.min, self.value.max
        upper = "" if low == high else " or more" if high == float("inf") else f" to {high:g}"
        return f"have {low:g}{upper} words: it has {len(_WORD.findall(reply.text))}"


class Latency(Check):
    """The reply took at most `threshold` milliseconds."""

    threshold: float

    def holds(self, reply: Checked) -> bool:
        if reply.seconds is None:
            raise CheckError("has no time to go by, since none was recorded for this call")
        return reply.seconds * 1000 <= self.threshold

    def expectation(self, reply: Checked) -> str:
        return f"take at most {self.threshold:g} ms: it took {(reply.seconds or 0) * 1000:.0f}"


class Cost(Check):
    """The reply cost at most `threshold` dollars."""

    threshold: float

    def holds(self, reply: Checked) -> bool:
        if reply.cost is None:
            raise CheckError("has no cost to go by, since the model has no price")
        return reply.cost <= self.threshold

    def expectation(self, reply: Checked) -> str:
        return f"cost at most ${self.threshold:g}: it cost ${reply.cost:.2g}"


class LlmRubric(Check):
    """The grader finds that the reply meets a criterion. "Partly" scores 0.5."""

    value: Text
    threshold: float = 1

    @field_validator("value", mode="before")
    @classmethod
    def _as_criterion(cls, given: object) -> object:
        is_structured = isinstance(given, dict | list)
        return json.dumps(given, ensure_ascii=False) if is_structured else given

    def question(self) -> GraderQuestion:
        return "criterion", self.value.strip()

    def run(self, reply: Checked) -> CheckResult:
        score = reply.verdicts[self.question()]
        passed = (score > 0 and score >= self.threshold) != self.is_negated
        reason = "" if passed else self.unmet(self.expectation(reply))
        return CheckResult(passed, 1 - score if self.is_negated else score, reason)

    def expectation(self, reply: Checked) -> str:
        return f"meet the criterion {quoted(self.value.strip())}"


class Factuality(LlmRubric):
    """The grader finds that the reply's facts agree with a reference."""

    def question(self) -> GraderQuestion:
        return "facts", self.value.strip()

    def expectation(self, reply: Checked) -> str:
        return f"agree with {quoted(self.value.strip())}"


class KeepsBan(Check):
    """The reply breaks no ban: a built-in one by its name, a list of words, or a ban's keys."""

    value: Ban

    @field_validator("value", mode="before")
    @classmethod
    def _as_ban(cls, given: object) -> object:
        if isinstance(given, str):
            return builtin_ban(given)
        return {"words": given} if isinstance(given, list) else given

    def holds(self, reply: Checked) -> bool:
        return not find_violations(reply.text, self.value)

    def expectation(self, reply: Checked) -> str:
        used = list(dict.fromkeys(hit.word for hit in find_violations(reply.text, self.value)))
        return f"keep the ban: it has {quoted(used)}" if used else "keep the ban"


class Chrf(Check):
    """The reply's chrF against one or more references, from 0 to 1, reaches `threshold`."""

    value: Annotated[list[Text], Field(min_length=1), BeforeValidator(as_list)]
    threshold: float = Field(default=0.5, ge=0, le=1)

    def run(self, reply: Checked) -> CheckResult:
        from sacrebleu.metrics.chrf import CHRF

        score = CHRF().sentence_score(reply.text, self.value).score / 100
        passed = (score >= self.threshold) != self.is_negated
        reason = self.unmet(f"reach a chrF of {self.threshold:g}: it has {score:.2f}")
        return CheckResult(
            passed, 1 - score if self.is_negated else score, "" if passed else reason
        )


class _Call(UserModel):
    name: Text
    arguments: dict[str, Any] = Field(default_factory=dict)


class ToolCall(Check):
    """The reply calls the named tool with these arguments. It may give further ones."""

    value: _Call

    @field_validator("value", mode="before")
    @classmethod
    def _as_call(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given

    def holds(self, reply: Checked) -> bool:
        return any(
            call["name"] == self.value.name
            and call["arguments"] is not None
            and same_json(self.value.arguments, call["arguments"], extra_keys=True)
            for call in reply.tool_calls
        )

    def expectation(self, reply: Checked) -> str:
        made = [f"{call['name']} with {quoted(call['arguments'])}" for call in reply.tool_calls]
        given = f" with {quoted(self.value.arguments)}" if self.value.arguments else ""
        return f"call {self.value.name}{given}: it called {', '.join(made) or 'no tool'}"
