"""Reading the text and YAML files that users write."""

import codecs
import re
from collections.abc import Collection, Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from wordtrial.errors import InputError, invalid, unknown

_CODE_FENCE = re.compile(r"\A\s*```\w*(\n.*\n)```\s*\Z", re.DOTALL)
_CURLY_QUOTED = re.compile(r"[“\u2018]([^“”\u2018]+)[”\u2019]")
_PROMPT_KEYS = ("instruction", "rewrite", "brief", "answer_request", "assistant")
_QUOTE_HINT = " Put single quotes around a value that starts with a punctuation mark."
_YAML_HINTS = {
    "mapping values": " Check its indent, and put quotes around text that holds ': '.",
    r"'\t'": " Indent with spaces, not tabs.",
    "for the tag": _QUOTE_HINT,
    "alphabetic or numeric": _QUOTE_HINT,
    "found '<scalar>'": _QUOTE_HINT,
}


class UserModel(BaseModel):
    """Settings written by a user: immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in valid:
                    raise unknown("key", key, valid)
        return given


Model = TypeVar("Model", bound=BaseModel)


def as_list(value: object) -> object:
    """For a field that takes a list, but where a user may write one value alone."""
    return value if isinstance(value, list | tuple) else [value]


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Line by line, since a file joined from several may mix the two.
        return "".join(map(_decode_line, data.splitlines(keepends=True)))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252")


def read_text(path: Path) -> str:
    """A text file's content with plain line ends, so that its hash is the same everywhere."""
    try:
        return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.") from error


def unfenced(text: str) -> str:
    """The text without a Markdown fence around it. Its lines keep their numbers."""
    return _CODE_FENCE.sub(r"\1", text)


class _LiteralLoader(yaml.SafeLoader):
    """Keeps `no`, `on`, `07` and dates as typed, and refuses a repeated key."""

    def __init__(self, text: str, passed_on: Collection[str]) -> None:
        super().__init__(text)
        self._passed_on = passed_on

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                if key.value in self._passed_on:
                    self._spell_out_booleans(value)
                if key.value in _PROMPT_KEYS and isinstance(value, yaml.ScalarNode):
                    _check_uncut(value, " #", fix="two spaces before a comment")
        return super().construct_mapping(node, deep)

    def _spell_out_booleans(self, node: yaml.Node) -> None:
        if node.tag == "tag:yaml.org,2002:bool":
            node.value = str(self.bool_values[node.value.lower()]).lower()
        elif isinstance(node, yaml.MappingNode):
            for _, value in node.value:
                self._spell_out_booleans(value)

    def construct_literal(self, node: yaml.ScalarNode) -> object:
        if node.value in ("true", "false"):
            return node.value == "true"
        is_plain_integer = node.value.lstrip("-").isdigit() and str(int(node.value)) == node.value
        return int(node.value) if is_plain_integer else node.value

    def construct_text(self, node: yaml.ScalarNode) -> str:
        if node.style:
            return str(node.value)
        if re.search(r"\s.*\w$", node.value):
            _check_uncut(node, r" #\w", fix="a space after the #")
        # A word processor turns the quotes around a value into curly ones.
        quoted = _CURLY_QUOTED.fullmatch(node.value)
        return str(quoted[1] if quoted else node.value)


def _check_uncut(text: yaml.ScalarNode, cut: str, *, fix: str) -> None:
    """YAML reads "Never use the # sign" as "Never use the", and the study would test that."""
    end = text.end_mark
    if not text.style and re.match(cut, (end.buffer or "")[end.pointer : end.pointer + 3]):
        problem = f"' #' cuts the text short. Put quotes around it, or {fix}"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=end)


_LiteralLoader.add_constructor("tag:yaml.org,2002:str", _LiteralLoader.construct_text)
for _tag in ("bool", "int", "timestamp", "value"):
    _LiteralLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _LiteralLoader.construct_literal)


def read_yaml(path: Path, *, passed_on: Collection[str] = ()) -> dict[str, Any]:
    """The mapping in a YAML file.

    Under the keys in `passed_on`, an unquoted `False`, `no` or `off` is a boolean. Their values
    go unchecked to other packages, which would take any text for true.
    """
    try:
        text = _plainly_indented(unfenced(read_text(path)))
        content = _LiteralLoader(text, passed_on).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(text for sign, text in _YAML_HINTS.items() if sign in str(error.problem))
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`.")
    return content


def _plainly_indented(text: str) -> str:
    """Undo what web pages and editors do to the spaces that give YAML its structure."""
    structure = r"(?m)^[ \xa0]*(?:-[ \xa0]+)?(?:[\w-]+:[ \xa0]+)?"
    text = re.sub(structure, lambda found: found[0].replace("\xa0", " "), text)
    if re.search(r"(?m)^\t* +\S", text):  # beside spaces, a tab's width is anyone's guess
        return text
    return re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), text)


def as_yaml(content: Mapping[str, Any]) -> str:
    """The text of a file that users may edit."""
    return yaml.safe_dump(dict(content), sort_keys=False, allow_unicode=True, width=100)


def validated(model: type[Model], content: object, source: object) -> Model:
    """`content` as a `model`, or an error that names the source and each fault."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise invalid(str(source), error) from error


def check_format(found: object, supported: int, source: object) -> None:
    """Refuse stored data whose format number this release does not know."""
    if str(found) not in map(str, range(1, supported + 1)):
        raise InputError(
            f"{source} has format {found!r}, but this wordtrial reads up to format {supported}. "
            "Correct the number, or upgrade wordtrial."
        )
