"""Recognising another tool's files, and reading each with the reader for its format."""

import json
import re
from dataclasses import replace
from typing import Any

from wordtrial.analysis.loading.sources import check_one_arm, find, read_bytes
from wordtrial.analysis.loading.tools.lm_eval import SAMPLES_FILE, read_lm_eval, samples_of_run
from wordtrial.analysis.loading.tools.promptfoo import read_promptfoo
from wordtrial.analysis.loading.tools.trials import ToolResults
from wordtrial.errors import InputError
from wordtrial.files import decoded, unfenced
from wordtrial.store.folder import Location

_HEAD_BYTES = 1_000_000  # enough for a first row
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
# A table may have columns of these names too, but their values are then not objects.
_PROMPTFOO = re.compile(
    rb'"gradingResult"\s*:\s*\{|"prompt"\s*:\s*\{\s*"raw"|'
    rb'"evalId"\s*:[^{}]*"results"\s*:|"_resultsLoaded"|"results"\s*:\s*\{\s*"version"'
)
_PROMPTFOO_FOR_PEOPLE = re.compile(  # its YAML, and its CSV of today and of earlier versions
    rb"evalId:|.*,Status,Score,Named Scores,"
    rb'|(?s:(?=[^\n]*(\] |\{\{|""raw"")).*?[\n,]"?\[(PASS|FAIL)\] )'
)
_LM_EVAL_SAMPLES = re.compile(rb'"filtered_resps"\s*:\s*\[')
_LM_EVAL_RUN = re.compile(
    rb'\A\W*results"\s*:\s*\{.*?("alias"|_stderr,)|"n-shot"\s*:\s*\{', re.DOTALL
)


def tool_results(source: str, *, arm: str | None, arm_key: str | None) -> list[ToolResults]:
    """What other tools wrote at `source`. Empty if it holds our own logs, or a trial table.

    Args:
        source: A file or a folder.
        arm: The arm that the user has said it is.
        arm_key: The variable, task argument or metadata key that holds the arm.
    """
    place = Location.of(source)
    if not source or not place.exists():
        return []
    if not place.path.is_dir():
        found = _read_file(place, arm_key)
    else:
        files = (place / name for name in sorted(place.files() if arm else ()))
        samples = (file for file in files if SAMPLES_FILE.fullmatch(file.name))
        found = [results for file in samples for results in _read_file(file, arm_key)]
    if not found and (arm or arm_key):
        found = _plain_inspect(place, arm_key)
    return [_named(results, arm, source) for results in found]


def _head(file: Location) -> bytes:
    """The start of a file, in which ASCII text can be found even if it is saved as UTF-16."""
    try:
        return read_bytes(file.url, _HEAD_BYTES).replace(b"\0", b"")
    except OSError:  # reported by whoever reads the file next
        return b""


def _read_file(file: Location, arm_key: str | None) -> list[ToolResults]:
    head = _head(file)
    if file.path.suffix.lower() not in _JSON_SUFFIXES:
        if _PROMPTFOO_FOR_PEOPLE.match(head):
            raise InputError(
                f"{file} is an export from promptfoo, of which only JSON and JSON Lines can be "
                "analysed. Run `promptfoo eval --output results.json`."
            )
        return []
    if _LM_EVAL_SAMPLES.search(head) and b'"doc_id"' in head:
        tool = "lm-eval"
    elif _PROMPTFOO.search(head):
        tool = "promptfoo"
    elif _LM_EVAL_RUN.search(head):
        return [found for one in samples_of_run(file) for found in _read_file(one, arm_key)]
    else:
        return []
    values = _json_values(file)
    try:
        if tool == "promptfoo":
            return [read_promptfoo(values, str(file), arm_key)]
        return [read_lm_eval(values[0] if isinstance(values[0], list) else values, file)]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{file} is not laid out as {tool} writes its results: {cause}."
        ) from error


def _json_values(file: Location) -> list[Any]:
    """The one value of a JSON file, or all those of JSON Lines."""
    text, decoder = unfenced(decoded(file.read(), file).text), json.JSONDecoder()
    values, end = [], 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file} is cut short, or is not valid JSON, at line {error.lineno}: {error.msg}."
            ) from error
        values.append(value)
    return values


def _plain_inspect(place: Location, arm_key: str | None) -> list[ToolResults]:
    if not place.path.is_dir() and place.path.suffix not in (".eval", ".json"):
        return []
    from wordtrial.analysis.loading.tools.inspect_logs import read_inspect
    from wordtrial.store.logs import Log

    logs = []
    for location in find([place.url]).logs:
        try:
            logs.append(Log.open(Location(location)))
        except Exception as error:  # a damaged archive fails in many ways
            raise InputError(f"{location} is corrupt or not an Inspect log: {error}") from error
    is_ours = not logs or any(log.arm for log in logs)
    return [] if is_ours else [read_inspect(logs, arm_key)]


def _named(results: ToolResults, arm: str | None, source: str) -> ToolResults:
    if arm is None:
        if any(row.condition is None for row in results.rows):
            raise InputError(f"Say which arm {source} is, as in v1={source}.")
        return results
    check_one_arm(arm, (row.condition for row in results.rows))
    return results._replace(rows=[replace(row, condition=arm) for row in results.rows], named=True)
