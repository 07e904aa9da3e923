"""promptfoo's results, from its command line or its Node library. Its prompts are the arms."""

import json
import re
from collections import Counter, defaultdict
from statistics import mean
from typing import Any, NamedTuple

from wordtrial.analysis.loading.notes import note_adjustment
from wordtrial.analysis.loading.tools.trials import ToolResult, ToolResults
from wordtrial.errors import InputError, unknown
from wordtrial.findings import NOTHING, Finding, note
from wordtrial.phrasing import counted, shortened
from wordtrial.records import (
    CHECK_PREFIX,
    CHECKS_PASSED_KEY,
    NO_LETTER,
    TAG_PREFIX,
    YES_LETTER,
    content_hash,
)

Json = dict[str, Any]

PASS = "pass"  # the score that says whether a test passed
BY_PROVIDER = ("provider", "model")  # what `--column condition=` may say, besides a variable
_CALL_FAILED = 2  # a `failureReason`; 1 is a failed assertion
_LONGEST_LABEL = 40
_STATES = {"length": "cut_off", "content_filter": "refused"}
_WHAT_A_CHECK_ASKS = ("type", "value", "threshold", "weight", "transform")
_SET_AT_RUN_TIME = re.compile(r"__.*|_conversation|_promptfoo.*|sessionId")

# promptfoo records most failures of a check itself as a failed assertion, told only by its reason.
_CRASHED = re.compile(
    r"Custom function (threw error|must return)|(Python|Ruby) code execution failed|"
    r"(Python|Ruby) assertion must return|Webhook error|Invalid regex pattern"
)
_GRADER_FAILED = re.compile(
    r"Could not (extract JSON|perform remote grading)|Error parsing output|No output$|"
    r"(\w+ )?API (call |response )?error|API key is not set|Rate ?limit( ?Exhausted| exceeded)|"
    r"\w*Error: |\S+ produced malformed response|Invalid select-best verdict|No embedding|"
    r"Embedding not found|Unknown error fetching|Search rubric evaluation failed|LLM-proposed|"
    r"LLM does not propose|G-Eval .*(returned no output|invalid or missing)"
)
# These types give a provider's error as their reason, and otherwise compare with a threshold.
_MEASURED = re.compile(r"(not-)?(similar|answer-relevance|classifier)")
_A_MEASUREMENT = re.compile(r"threshold|\d (is )?[<>]")
_JSON_CHECKS = ("is-json", "contains-json")
_USERS_CODE = re.compile(r"(not-)?(javascript|python|ruby|webhook)")


class _Column(NamedTuple):
    """One prompt on one provider: a column of promptfoo's own table."""

    place: int | None
    provider: str
    label: str


def read_promptfoo(values: list[Any], source: str, arm_key: str | None) -> ToolResults:
    """The results in a file's JSON values. `arm_key` says what the arm is, if not the prompt."""
    rows, prompts = _rows_and_prompts(values, source)
    rows = sorted(rows, key=lambda row: (row.get("promptIdx", 0), row.get("testIdx", 0)))
    names = _column_names(rows, prompts)
    requests = _requests(rows, arm_key)
    results, positions = [], dict[str, int]()
    for row, request in zip(rows, requests, strict=True):
        if _is_unchecked(row):
            continue
        model, prompt, text = names[_column(row)]
        task, arm = "promptfoo", prompt
        if arm_key:  # the prompts are then compared like with like, as tasks
            task = prompt
            arm = model if arm_key in BY_PROVIDER else _variable(row, arm_key)
        content = content_hash(task, request, _assertions(row))
        test, failure = row.get("testCase") or {}, _failure(row)
        fields = _variables(row) | {"description": test.get("description")}
        results.append(
            ToolResult(
                model=model,
                task=task,
                id=str(positions.setdefault(content, len(positions))),
                name=_test_name(row, arm_key),
                content=content,
                request=request,
                fields=fields,
                condition=arm,
                scores={} if failure else {**(row.get("namedScores") or {}), PASS: row["success"]},
                failure=failure,
                overall=PASS,
                settings=f"prompt {content_hash(text)[:6]}",
                columns=_trial_columns(row) | _check_columns(row),
            )
        )
    if not results:
        raise InputError(
            f"No test in {source} has an assertion, so promptfoo passes every reply. Give the "
            "tests `assert`, and run them again."
        )
    if unchecked := len(rows) - len(results):
        message = (
            f"Left out {counted(unchecked, 'result')} of tests with no assertion, which promptfoo "
            "passes whatever the reply."
        )
        note(Finding("unchecked_tests", message, advice="Give them `assert`.", withholds=NOTHING))
    return ToolResults(results)


def _rows_and_prompts(values: list[Any], source: str) -> tuple[list[Json], list[Json]]:
    """An output file wraps Node's summary, which wraps the rows. JSON Lines holds only rows."""
    rows: Any = values[0] if len(values) == 1 else values
    prompts: list[Json] = []
    while isinstance(rows, dict) and "results" in rows:
        prompts = rows.get("prompts") or rows.get("table", {}).get("head", {}).get("prompts") or []
        rows = rows["results"]
    rows = [rows] if isinstance(rows, dict) else rows
    if not rows:
        raise InputError(
            f"{source} is from promptfoo, but holds no results. From Node, save what "
            "`await result.toEvaluateSummary()` returns."
        )
    if "promptIdx" not in rows[0] and len(prompts) > len(set(map(_column, rows))):
        raise InputError(
            f"{source} is from an old promptfoo, whose results do not say which of two prompts or "
            "providers of the same name they belong to. Give each a `label`, and run it again."
        )
    return rows, prompts


def _column(row: Json) -> _Column:
    provider, prompt = row.get("provider") or {}, row["prompt"]
    label = prompt.get("label") or prompt.get("display") or ""
    return _Column(row.get("promptIdx"), provider.get("label") or provider.get("id", ""), label)


def _column_names(rows: list[Json], prompts: list[Json]) -> dict[_Column, tuple[str, str, str]]:
    """Each column's model, its prompt's name, and its prompt's text."""
    texts: dict[_Column, str] = {}
    as_sent: dict[tuple[str, str], list[str]] = defaultdict(list)
    for column, row in {_column(row): row for row in rows}.items():
        if column.place is not None and column.place < len(prompts):
            texts[column] = prompts[column.place].get("raw", "")
        else:  # two prompts with one label then differ only in what they sent
            sent = as_sent[column.provider, column.label]
            sent.append(row["prompt"].get("raw", ""))
            texts[column] = column.label if column.label and sent[-1] == sent[0] else sent[-1]
    arms = _prompt_names(list(dict.fromkeys((one.label, text) for one, text in texts.items())))
    names, seen = {}, Counter[tuple[str, str]]()
    for column, text in texts.items():
        arm, model = arms[column.label, text], column.provider
        seen[model, arm] += 1
        if seen[model, arm] > 1:
            model = f"{model} #{seen[model, arm]}"
            note_adjustment(f"{model} is another provider with that id. Give each a `label`.")
        names[column] = model, arm, text
    return names


def _prompt_names(prompts: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A prompt's label, or its file's name. Without either, promptfoo's label is its whole text."""
    labels = [re.sub(r"^(\S+\.\w+): .*", r"\1", label, flags=re.DOTALL) for label, _ in prompts]
    names = {}
    for number, (prompt, label) in enumerate(zip(prompts, labels, strict=True), 1):
        is_name = 0 < len(label) <= _LONGEST_LABEL and not re.search(r"[\n{+]", label)
        names[prompt] = label if is_name and labels.count(label) == 1 else f"prompt_{number}"
        if names[prompt] != label:
            note_adjustment(f"{names[prompt]} is the prompt {shortened(prompt[0] or prompt[1])!r}.")
    return names


def _variables(row: Json) -> Json:
    given = (row.get("testCase") or {}).get("vars") or row.get("vars") or {}
    return {name: value for name, value in given.items() if not _SET_AT_RUN_TIME.fullmatch(name)}


def _metadata(row: Json) -> Json:
    given = (row.get("testCase") or {}).get("metadata") or {}
    return {name: value for name, value in given.items() if not _SET_AT_RUN_TIME.fullmatch(name)}


def _variable(row: Json, name: str) -> str:
    known = _metadata(row) | _variables(row)
    if name not in known:
        raise unknown("variable or metadata key", name, [*known, BY_PROVIDER[0]])
    return str(known[name])


def _requests(rows: list[Json], arm_key: str | None) -> list[str]:
    """For each row, a hash of what its test asks. `--repeat` gives each repeat a new `testIdx`."""
    first_sent: dict[object, str] = {}
    distinct: dict[str, dict[str, int]] = defaultdict(dict)
    requests = []
    for row in rows:
        if asked := {name: value for name, value in _variables(row).items() if name != arm_key}:
            requests.append(content_hash(asked))
            continue
        # Without variables, a test is known by its description and by the order of what it sent.
        metadata = {name: value for name, value in _metadata(row).items() if name != arm_key}
        described = content_hash((row.get("testCase") or {}).get("description"), metadata)
        sent = first_sent.setdefault(row.get("testIdx"), row["prompt"].get("raw", ""))
        places = distinct[described]
        requests.append(content_hash(described, places.setdefault(sent, len(places))))
    return requests


def _test_name(row: Json, arm_key: str | None) -> str:
    values = [str(value) for name, value in _variables(row).items() if name != arm_key]
    description = (row.get("testCase") or {}).get("description")
    return shortened(str(description or " | ".join(map(shortened, values))))


def _checks(row: Json) -> list[Json]:
    grading = row.get("gradingResult") or {}
    return [check for check in grading.get("componentResults") or [] if check]


def _assertions(row: Json) -> list[str]:
    """What the test's checks ask, in any order. Old versions store them only with their results."""
    stored = (row.get("testCase") or {}).get("assert")
    return sorted(map(_asked, stored or filter(None, (c.get("assertion") for c in _checks(row)))))


def _asked(assertion: Json) -> str:
    inner = [_asked(one) for one in assertion.get("assert") or []]
    return content_hash([assertion.get(key) for key in _WHAT_A_CHECK_ASKS], inner)


def _checks_passed(row: Json) -> str:
    """As in `GradeRecord`. A set's members are listed both inside it and after it."""
    checks, passes = _checks(row), defaultdict(list)
    excused = [
        one for its in checks if its.get("pass") for one in its.get("componentResults") or []
    ]
    for check in checks:
        if (assertion := check.get("assertion")) and assertion.get("weight") != 0:
            passes[_asked(assertion)].append(check.get("pass") or check in excused)
    return "".join(YES_LETTER if all(passes[asked]) else NO_LETTER for asked in sorted(passes))


def _is_unchecked(row: Json) -> bool:
    grading, checks = row.get("gradingResult") or {}, _checks(row)
    if checks:  # an assertion of weight 0 always passes
        return row["success"] and all((c.get("assertion") or {}).get("weight") == 0 for c in checks)
    never_graded = not grading and row.get("testCase") and not row["testCase"].get("assert")
    return bool(never_graded) or grading.get("reason") == "No assertions"


def _failure(row: Json) -> str:
    """Why this trial has no score, or "". promptfoo counts such a trial as a failed test."""
    response, grading = row.get("response") or {}, row.get("gradingResult")
    if (
        row.get("failureReason") == _CALL_FAILED
        or response.get("error")
        or response.get("finishReason") == "error"
        or not grading
    ):
        return str(row.get("error") or response.get("error") or "the call failed")
    checks = _checks(row) or [grading]
    not_run = [_reason(check) for check in checks if _did_not_run(check)]
    # Code that parses the reply crashes on one that has already failed for not being JSON.
    if any(_kind(check) in _JSON_CHECKS and not check.get("pass") for check in checks):
        not_run = [reason for reason in not_run if not _CRASHED.match(reason)]
    return not_run[0] if not_run else ""


def _kind(check: Json) -> str:
    return str((check.get("assertion") or {}).get("type", ""))


def _did_not_run(check: Json) -> bool:
    kind, reason = _kind(check), _reason(check)
    if (check.get("metadata") or {}).get("graderError") or _CRASHED.match(reason):
        return True
    if _USERS_CODE.match(kind):  # which may word a real failure in any way
        return False
    if _MEASURED.match(kind) and not (check.get("pass") or check.get("score")):
        return not _A_MEASUREMENT.search(reason)
    return bool(_GRADER_FAILED.match(reason))


def _reason(check: Json) -> str:
    return str(check.get("reason") or "no reason given").partition("\nStack Trace")[0]


def _trial_columns(row: Json) -> Json:
    response, metadata = row.get("response") or {}, _metadata(row)
    output, usage = response.get("output"), response.get("tokenUsage") or {}
    state = _STATES.get(response.get("finishReason", ""), "answered")
    latency = None if response.get("cached") else _number(row.get("latencyMs"))
    columns = {
        "response": output if isinstance(output, str) else json.dumps(output, ensure_ascii=False),
        "state": state,
        "cut_off": state == "cut_off",
        "input_tokens": _number(usage.get("prompt")),
        "output_tokens": _number(usage.get("completion")),
        "cost": _number(row.get("cost")) or None,
        "seconds": latency and latency / 1000,
    }
    if metadata.pop("required", None) is True or (row.get("testCase") or {}).get("required"):
        columns["required"] = True
    tags = {name: value for name, value in metadata.items() if isinstance(value, str | int)}
    return columns | {TAG_PREFIX + name: str(value) for name, value in tags.items()}


def _check_columns(row: Json) -> Json:
    """A score for each named metric, and for each type of assertion that has none."""
    by_name, failed = defaultdict(list), []
    for check in _checks(row):
        assertion = check.get("assertion") or {}
        if name := assertion.get("metric") or assertion.get("type"):
            if assertion.get("weight") != 0:
                by_name[name].append(float(bool(check.get("pass"))))
            if not check.get("pass"):
                failed.append(f"{name}: {_reason(check)}")
    scores = {name: mean(passes) for name, passes in by_name.items()}
    named = row.get("namedScores") or {}
    scores |= {name: value for name, value in named.items() if _is_share(value)}
    columns: Json = {CHECK_PREFIX + name: score for name, score in scores.items()}
    if letters := _checks_passed(row):
        columns[CHECKS_PASSED_KEY] = letters
    if not row["success"]:
        why = failed[0] if failed else _reason(row.get("gradingResult") or {})
        columns["failed_check"] = shortened(why, limit=200)
    return columns


def _number(value: object) -> float | None:
    """A custom provider may report anything as its cost or usage."""
    return value if isinstance(value, int | float) else None


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1
