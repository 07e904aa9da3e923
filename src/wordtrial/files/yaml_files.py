"""YAML as people write it, within limits."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from wordtrial.errors import InputError
from wordtrial.files.text import read_text, unfenced

MAX_YAML_DEPTH = 50
MAX_YAML_CHARACTERS = 5_000_000  # with every alias written out
_VALUE_CHARACTERS = 10  # what a value counts for, besides its text

_CLOSING_DASHES = re.compile(r"\n---(?:[ \t]*(?:#.*)?\n)*[ \t]*\Z")
_CURLY_QUOTED = re.compile(r"[“\u2018]([^“”\u2018]+)[”\u2019]")
_CAP_KEYS = ("cost", "tokens")
_PROMPT_KEYS = ("instruction", "rewrite", "brief", "answer_request", "assistant")
_QUOTE_HINT = " Put single quotes around a value that starts with a punctuation mark."
_YAML_HINTS = {
    "mapping values": " Check its indent, and put quotes around text that holds ': '.",
    r"'\t'": " Indent with spaces, not tabs.",
    "for the tag": _QUOTE_HINT,
    "alphabetic or numeric": _QUOTE_HINT,
    "found '<scalar>'": _QUOTE_HINT,
}


class BoundedLoader(yaml.SafeLoader):
    """Refuses what would exhaust the stack or the memory of whatever walks through it.

    It also refuses a repeated key, of which YAML would silently keep the last.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._open = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # a finished node's depth and size

    def peek(self, index: int = 0) -> Any:
        """Lets unquoted text within braces hold a question mark, as YAML does and PyYAML doesn't.

        The scanner only decides by what it peeks at, and takes the text itself from the buffer.
        """
        character = self.buffer[self.pointer + index]
        return "_" if character == "?" and self.flow_level else character

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        """Parse one value, and refuse it if it is too deep or too large."""
        mark = self.get_mark()
        if self._open >= MAX_YAML_DEPTH:
            raise _fault(f"it is nested more than {MAX_YAML_DEPTH} deep", mark)
        is_alias = self.check_event(yaml.AliasEvent)
        self._open += 1
        node = super().compose_node(parent, index)
        self._open -= 1
        assert node is not None
        if is_alias and node not in self._extents:
            raise _fault("an alias refers to the value that it is part of", mark)
        depth, size = self._extents[node] = self._extents.get(node) or self._extent(node)
        if self._open + depth > MAX_YAML_DEPTH:
            raise _fault(f"it is nested more than {MAX_YAML_DEPTH} deep", mark)
        if size > MAX_YAML_CHARACTERS:
            limit = f"the limit of {MAX_YAML_CHARACTERS:,} characters"
            raise _fault(f"with any aliases written out, it passes {limit}", mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Build one mapping, and refuse a key that is repeated or is not text."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise _fault(f"the key {key.value!r} is given twice", key.start_mark)
                seen.add(key.value)
            else:
                raise _fault("a value starts with {{. Put quotes around it", key.start_mark)
        return super().construct_mapping(node, deep)

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1, len(node.value) + _VALUE_CHARACTERS
        is_mapping = isinstance(node, yaml.MappingNode)
        children = [part for pair in node.value for part in pair] if is_mapping else node.value
        extents = [self._extents[child] for child in children]
        deepest = max((depth for depth, _ in extents), default=0)
        return deepest + 1, sum(size for _, size in extents) + _VALUE_CHARACTERS


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _LiteralLoader(BoundedLoader):
    """Keeps `no`, `on`, `07` and dates as typed, and refuses text that a comment cuts short."""

    def __init__(self, text: str, passed_on: Collection[str]) -> None:
        super().__init__(text)
        self._passed_on = passed_on

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        _rejoin_grouped_digits(node)
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in _CAP_KEYS and value.tag.endswith(":null") and not value.value:
                    problem = f"`{key.value}` is empty, so would cap nothing. Give it a number"
                    raise _fault(problem, key.start_mark)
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
            return whole_characters(node)
        if re.search(r"\s.*\w$", node.value):
            _check_uncut(node, r" #\w", fix="a space after the #")
        # A word processor turns the quotes around a value into curly ones.
        quoted = _CURLY_QUOTED.fullmatch(node.value)
        return str(quoted[1] if quoted else node.value)


def whole_characters(node: yaml.ScalarNode) -> str:
    """The node's text. JSON writers escape an emoji as two halves, which YAML leaves apart."""
    try:
        return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError as error:
        raise _fault("a \\u escape gives half of a character", node.start_mark) from error


def _rejoin_grouped_digits(mapping: yaml.MappingNode) -> None:
    """YAML reads {tokens: 2,000} as 2 tokens and a key 000."""
    pairs: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in mapping.value:
        last = pairs[-1][1] if pairs else None
        is_adjacent = last and last.end_mark.index + 1 == key.start_mark.index
        if (
            last
            and is_adjacent
            and value.value == ""
            and re.fullmatch(r"\$?\d[\d,]*,[\d.]+", digits := f"{last.value},{key.value}")
        ):
            joined = yaml.ScalarNode("tag:yaml.org,2002:str", digits, last.start_mark, key.end_mark)
            pairs[-1] = (pairs[-1][0], joined)
        else:
            pairs.append((key, value))
    mapping.value = pairs


def _check_uncut(text: yaml.ScalarNode, cut: str, *, fix: str) -> None:
    """YAML reads "Never use the # sign" as "Never use the", and the study would test that."""
    end = text.end_mark
    if not text.style and re.match(cut, (end.buffer or "")[end.pointer : end.pointer + 3]):
        raise _fault(f"' #' cuts the text short. Put quotes around it, or {fix}", end)


_LiteralLoader.add_constructor("tag:yaml.org,2002:str", _LiteralLoader.construct_text)
for _tag in ("bool", "int", "timestamp", "value"):
    _LiteralLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _LiteralLoader.construct_literal)


def read_yaml(
    path: Path, *, passed_on: Collection[str] = (), is_ours: bool = False
) -> dict[str, Any]:
    """The mapping in a YAML file.

    Under the keys in `passed_on`, an unquoted `False`, `no` or `off` is a boolean. Their values
    go unchecked to other packages, which would take any text for true. A file that `is_ours`
    is read as UTF-8, with none of the allowances for what people type.
    """
    text = read_text(path, "utf-8") if is_ours else _mended(read_text(path))
    with yaml_faults(path):
        content = _LiteralLoader(text, passed_on).get_single_data()
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`.")
    return content


@contextmanager
def yaml_faults(source: object) -> Iterator[None]:
    """Turn what the YAML parser raises into an `InputError` with the line and a hint."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(text for sign, text in _YAML_HINTS.items() if sign in str(error.problem))
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError) as error:  # such as a float with no digits
        raise InputError(f"{source}: not valid YAML: {error}") from error


def _mended(text: str) -> str:
    """Undo what web pages and editors put around YAML, and do to the spaces that structure it."""
    text = _CLOSING_DASHES.sub("\n", unfenced(text))
    structure = r"(?m)^[ \xa0]*(?:-[ \xa0]+)?(?:[\w-]+:[ \xa0]+)?"
    text = re.sub(structure, lambda found: found[0].replace("\xa0", " "), text)
    if re.search(r"(?m)^\t* +\S", text):  # beside spaces, a tab's width is anyone's guess
        return text
    return re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), text)


def as_yaml(content: Mapping[str, Any]) -> str:
    """The text of a file that users may edit."""
    return yaml.safe_dump(dict(content), sort_keys=False, allow_unicode=True, width=100)
