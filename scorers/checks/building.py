"""From what a user wrote, a mapping or an `__expected` cell, to a check that can run."""

import json
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from pydantic import Field, ValidationError, field_validator

from wordtrial.errors import InputError, invalid, unknown
from wordtrial.records import Brief
from wordtrial.scorers.checks import code, kinds
from wordtrial.scorers.checks.base import (
    Check,
    Checked,
    CheckError,
    CheckResult,
    UnsupportedCheckError,
)


def run_together(checks: Sequence[Check], reply: Checked, threshold: float | None) -> CheckResult:
    """Every check has to pass, or else, given a threshold, their weighted mean has to reach it.

    A check of weight 0 is only watched: it cannot fail a reply. A `CheckError` names its check.
    """
    parts = [(check, _run(check, reply)) for check in checks]
    # In promptfoo, a set can fail a reply whatever its weight.
    counted = [(check, found) for check, found in parts if check.weight or found.parts]
    total = sum(check.weight for check, _ in counted)
    score = sum(check.weight * found.score for check, found in counted) / total if total else 0.0
    faults = [f"{check.name}: {found.reason}" for check, found in counted if not found.passed]
    if threshold is not None:
        too_low = f"the weighted score, {score:.2f}, is below {threshold:g}"
        faults = [] if score >= threshold else [*faults, too_low]
    return CheckResult(not faults, score, "; ".join(faults), parts)


def _run(check: Check, reply: Checked) -> CheckResult:
    try:
        return check.run(reply)
    except CheckError as error:
        raise CheckError(f"{check.name}: {error}") from None


class CheckSet(Check):
    """promptfoo's `assert-set`: checks that pass or fail together, by a threshold of their own."""

    members: list[Check] = Field(alias="assert", min_length=1)
    threshold: float | None = None

    @field_validator("members", mode="before")
    @classmethod
    def _as_checks(cls, given: object) -> object:
        return [build_check(one) for one in given] if isinstance(given, list) else given

    def flattened(self) -> list[Check]:
        return [self, *(one for member in self.members for one in member.flattened())]

    def run(self, reply: Checked) -> CheckResult:
        return run_together(self.members, reply, self.threshold)


CHECKS: dict[str, type[Check]] = {
    "equals": kinds.Equals,
    "contains": kinds.Contains,
    "icontains": kinds.Contains,
    "contains-any": kinds.ContainsAny,
    "icontains-any": kinds.ContainsAny,
    "contains-all": kinds.ContainsAll,
    "icontains-all": kinds.ContainsAll,
    "starts-with": kinds.StartsWith,
    "regex": kinds.Regex,
    "is-json": kinds.IsJson,
    "contains-json": kinds.ContainsJson,
    "word-count": kinds.WordCount,
    "latency": kinds.Latency,
    "cost": kinds.Cost,
    "python": code.Python,
    "llm-rubric": kinds.LlmRubric,
    "model-graded-closedqa": kinds.LlmRubric,
    "g-eval": kinds.LlmRubric,
    "factuality": kinds.Factuality,
    "model-graded-factuality": kinds.Factuality,
    "assert-set": CheckSet,
    "ban": kinds.KeepsBan,
    "chrf": kinds.Chrf,
    "tool-call": kinds.ToolCall,
    "scorer": code.UserScorer,
}
_ONLY_IN_PROMPTFOO = re.compile(
    r"""javascript|ruby|webhook|human|pi|classifier|moderation|guardrails|select-best
    |max-score|bleu|gleu|meteor|rouge-n|levenshtein|similar(?::(?:cosine|dot|euclidean))?
    |perplexity(?:-score)?|(?:is|contains)-(?:html|sql|xml)|is-refusal|is-valid-[a-z-]+-call
    |(?:agent|search)-rubric|(?:answer|conversation)-relevance|finish-reason|tool-call-f1
    |context-(?:faithfulness|recall|relevance)|skill-used|trace-[a-z-]+|trajectory:[a-z-]+
    |promptfoo:redteam:[\w:-]+""",
    re.VERBOSE,
)
# A value that a script has to compute.
_SCRIPT = re.compile(r"package:|file://.*\.(?:[cm]?[jt]s|rb|py)(?::[\w.]+)?\Z")
_CELL = re.compile(
    rf"""(?P<type>(?:not-)?(?:{"|".join(CHECKS)}|{_ONLY_IN_PROMPTFOO.pattern}))
    (?:\((?P<threshold>\d+(?:\.\d+)?)\))?(?::(?P<value>.*))?""",
    re.VERBOSE | re.DOTALL,
)
_OLDER_PREFIXES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_OURS = ("ban", "chrf", "tool-call", "scorer", "assert-set", "human")
_CELL_THRESHOLD = 0.75  # what promptfoo gives `cost` and `latency` in a cell that names none


def build_check(given: Any) -> Check:
    """The check that a mapping in promptfoo's shape describes. None of its code is run."""
    if not isinstance(given, Mapping) or not isinstance(given.get("type"), str):
        raise InputError(f"A check needs a `type`, as in {{type: contains, value: yes}}: {given!r}")
    name, kind = given["type"], _class_for(given)
    for key in given.keys() - {"value", "threshold", "weight", "metric"}:
        if close := get_close_matches(str(key), ["threshold", "weight", "metric"], cutoff=0.8):
            raise InputError(f"The {name} check has the key {key!r}. Did you mean {close[0]!r}?")
    stated = {key: one for key, one in given.items() if one is not None or key == "value"}
    try:
        return kind.model_validate(stated)
    except ValidationError as error:
        for fault in error.errors():  # a member of a set
            if isinstance(cause := fault.get("ctx", {}).get("error"), UnsupportedCheckError):
                raise cause from None
        raise invalid(f"The {name} check", error) from None


def checks_of(brief: Brief) -> list[Check]:
    """An item's checks, ready to run. Each is built once, until a file that it runs is edited."""
    versions = "".join(brief.get("code_hashes", ()))
    return [_built(json.dumps(given), versions) for given in brief.get("checks", ())]


@lru_cache(maxsize=4096)
def _built(given: str, versions: str) -> Check:
    return build_check(json.loads(given))


def _class_for(given: Mapping[str, Any]) -> type[Check]:
    name, value = given["type"], given.get("value")
    base = name.removeprefix("not-")
    if _ONLY_IN_PROMPTFOO.fullmatch(base):
        raise UnsupportedCheckError(f"wordtrial cannot run a check of the type {name}.")
    if base not in CHECKS or name in ("not-assert-set", "not-scorer"):
        raise unknown("type of check", name, CHECKS)
    if given.get("transform"):
        raise UnsupportedCheckError(f"wordtrial cannot run the `transform` of a {name} check.")
    is_script = isinstance(value, str) and _SCRIPT.match(value)
    if is_script and not (CHECKS[base].is_code and ".py" in str(value)):
        raise UnsupportedCheckError(f"wordtrial cannot run {value} for a {name} check.")
    return CHECKS[base]


def parse_expected(cell: str) -> dict[str, Any]:
    """The check in an `__expected` cell, such as `icontains: paris`. Plain text means `equals`."""
    cell = cell.strip()
    prefix, colon, rest = cell.partition(":")
    if colon and prefix in _OLDER_PREFIXES:
        return {"type": _OLDER_PREFIXES[prefix], "value": rest.strip()}
    if cell.startswith(code.FILE_PREFIX) and _SCRIPT.match(cell):
        return {"type": "python" if ".py" in cell else "javascript", "value": cell}
    found = _CELL.fullmatch(cell)
    if not found or cell in _OURS:  # to promptfoo, the label "ban" is text to be equalled
        return {"type": "equals", "value": cell}
    check: dict[str, Any] = {"type": found["type"]}
    if value := (found["value"] or "").strip():
        is_list = found["type"].endswith(("-any", "-all"))
        check["value"] = kinds.split_values(value) if is_list else value
    if found["threshold"]:
        check["threshold"] = float(found["threshold"])
    elif found["type"].endswith(("cost", "latency")):
        check["threshold"] = _CELL_THRESHOLD
    return check


def looks_like_check(cell: str) -> bool:
    """Whether a cell names a type of check, and so is hardly a reference answer."""
    return parse_expected(cell) != {"type": "equals", "value": cell.strip()}
