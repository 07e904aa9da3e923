"""What a grader and the checks made of a trial, as one Inspect score.

Plain runs and studies both come through here.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from inspect_ai.model import ChatMessage
from inspect_ai.scorer import Score

from wordtrial.records import (
    BRIEF_KEY,
    CHECK_PREFIX,
    CHECKS_PASSED_KEY,
    CRITERION_PREFIX,
    NO_LETTER,
    VARIABLES_KEY,
    YES_LETTER,
    Attempt,
    Brief,
    GradeRecord,
    GradeState,
    content_hash,
)
from wordtrial.scorers.checks import (
    Check,
    Checked,
    CheckError,
    CheckResult,
    checks_of,
    run_together,
)
from wordtrial.scorers.grading.prompts import check_questions, own_questions, shown
from wordtrial.scorers.reading import Question, as_code, failed_check, read_attempt

_KEY_ONLY = Brief(grade=None, question="", reference="", criteria=[])


class GraderAnswer(NamedTuple):
    """What came of one prompt to the grader."""

    state: GradeState
    value: float | None = None
    text: str = ""  # the grader's words, or why there are none
    follow_up: str | None = None  # its words when asked for the verdict alone


NOT_ASKED = GraderAnswer("waiting", text="The grader has not answered yet.")


class Grading(NamedTuple):
    """Who grades a cell's replies, and how."""

    grader: str  # empty where the checks need none
    hash: str
    is_self: bool  # the grader wrote them


class Graded(NamedTuple):
    """A trial's first attempt, with what its sample says about the item."""

    attempt: Attempt
    metadata: Mapping[str, Any]
    input: str | Sequence[ChatMessage]
    choices: Sequence[str]
    target: str | Sequence[str]

    @property
    def brief(self) -> Brief:
        """Among items with checks, one that has only a key has no brief of its own."""
        brief: Brief = self.metadata.get(BRIEF_KEY, _KEY_ONLY)
        return brief

    @property
    def reply(self) -> str:
        """The reply as a grader sees it: no hidden reasoning, and its tool calls after its text."""
        return f"{shown(self.attempt['text'])}\n{_calls_as_text(self.attempt)}".strip()


def _calls_as_text(attempt: Attempt) -> str:
    """Tool calls as OpenAI returns them, which is what promptfoo's checks search."""
    compact: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False}
    functions = [
        {"name": call["name"], "arguments": json.dumps(call["arguments"], **compact)}
        for call in attempt.get("tool_calls") or ()
    ]
    calls = [{"type": "function", "function": function} for function in functions]
    return json.dumps(calls, **compact) if calls else ""


def single_score(grading: Grading, trial: Graded, found: Sequence[GraderAnswer]) -> Score:
    """The grade, or 1 where there is none, and 0 if the key or the checks fail the reply.

    `found` answers `single_prompts`. A missing verdict or a crashed check leaves no score.
    """
    brief, own, asked = trial.brief, own_questions(trial.brief), check_questions(trial.brief)
    titles = [*own, *(f"Agrees with: {text}" if kind == "facts" else text for kind, text in asked)]
    record: dict[str, Any] = dict(_record(grading, trial, found))
    reasons = _reasons([title or "Against the reference" for title in titles], found)
    values = [one.value for one in found if one.value is not None]
    if len(values) < len(found):
        return _score(None, record, reasons)
    # People label the item's own criteria if it has any, and else those of its checks.
    labelled = zip(own or titles, values, strict=False)
    record |= {CRITERION_PREFIX + title: value for title, value in labelled if title}
    grade = fmean(values[: len(own)]) if own else 1.0
    if brief["grade"] and "checks" not in brief:
        return _score(grade, record, reasons)
    try:
        checked = _check(trial, dict(zip(asked, values[len(own) :], strict=True)))
    except CheckError as error:
        record |= {"grade_state": "crashed", "failed_check": failed_check(str(error))}
        cause = as_code(record["failed_check"], limit=None)
        return _score(None, record, f"A check could not be run: {cause}")
    record |= {CHECK_PREFIX + name: score for name, score in _named_scores(checked).items()}
    record[CHECKS_PASSED_KEY] = "".join(
        YES_LETTER if one else NO_LETTER for one in _passes(checked)
    )
    if checked.reason:
        record["failed_check"] = failed_check(checked.reason)
    if found and (best := _if_criteria_met(brief, checked)) is not None:
        record["if_criteria_met"] = best
    reason = as_code(checked.reason, limit=None)
    outcome = f"Failed: {reason}" if checked.reason else "Passed its checks."
    return _score(grade * checked.score, record, f"{outcome}\n\n{reasons}".strip())


def _check(trial: Graded, verdicts: Mapping[Any, float]) -> CheckResult:
    """The key, the user's scorer and the checks together. A threshold is for the checks alone."""
    attempt, given = trial.attempt, trial.input
    reply = Checked(
        text="\n".join(filter(None, [attempt["text"], _calls_as_text(attempt)])),
        tool_calls=attempt.get("tool_calls") or (),
        seconds=attempt["seconds"],
        cost=attempt["cost"],
        prompt=given if isinstance(given, str) else "\n\n".join(one.text for one in given),
        key=[trial.target] if isinstance(trial.target, str) else list(trial.target),
        choices=list(trial.choices),
        variables=trial.metadata.get(VARIABLES_KEY, {}),
        verdicts=verdicts,
    )
    checks = checks_of(trial.brief)
    scorers = run_together([one for one in checks if one.type == "scorer"], reply, None)
    others = [one for one in checks if one.type != "scorer"]
    listed = run_together(others, reply, trial.brief.get("threshold") if others else None)
    faults, parts = [listed.reason], [*scorers.parts, *listed.parts]
    if trial.metadata["kind"] != "free":
        key = read_attempt(attempt, Question(trial.metadata["kind"], trial.choices, trial.target))
        fields = [(Check(type=name), CheckResult(x == 1, x)) for name, x in key.parts.items()]
        is_right = bool(key.correct)
        parts.append((Check(type="key"), CheckResult(is_right, float(is_right), parts=fields)))
        faults.insert(0, "" if key.correct else f"key: {key.fault}")
    score = 0.0 if any(faults) else scorers.score if scorers.parts else 1.0
    return CheckResult(score == 1, score, "; ".join(filter(None, [scorers.reason, *faults])), parts)


def _all_parts(result: CheckResult) -> Iterator[tuple[Check, CheckResult]]:
    for check, found in result.parts:
        yield check, found
        yield from _all_parts(found)


def _passes(result: CheckResult) -> Iterator[bool]:
    """Whether each check that can fail a reply passed. In a set that passes, all count so."""
    for check, found in result.parts:
        if found.parts:
            yield from (found.passed or member for member in _passes(found))
        elif check.weight:
            yield found.passed


def _named_scores(checked: CheckResult) -> dict[str, float]:
    """From 0 to 1. Checks that share a name share a score, their weighted mean."""
    by_name = defaultdict(list)
    for check, found in _all_parts(checked):
        by_name[check.name].append((min(max(found.score, 0), 1), check.weight))
    return {
        name: fmean([score for score, _ in own], [w for _, w in own] if own[0][1] else None)
        for name, own in by_name.items()
    }


def _if_criteria_met(brief: Brief, checked: CheckResult) -> float | None:
    """The trial's score had the grader found every criterion met, for people's labels to scale.

    None where a threshold, a set or `not-` keeps the labels from saying whether the reply passes.
    """
    if brief["grade"]:
        return checked.score
    by_grader = [check for check, _ in checked.parts if check.needs_grader]
    is_plain = all(
        check.question() and check.weight and not check.is_negated
        and "threshold" not in check.model_fields_set
        for check in by_grader
    )  # fmt: skip
    if "threshold" in brief or not is_plain:
        return None
    rest = [(one, found) for one, found in checked.parts if one.weight and not one.needs_grader]
    scores = (found.score if one.type == "scorer" else found.passed for one, found in rest)
    return float(min(scores, default=1))


def pair_score(
    grading: Grading, trial: Graded, rival: tuple[str, str], found: Sequence[GraderAnswer]
) -> Score:
    """1 or 0 if both orders name the same winner, and else 0.5. `rival` is an arm and its reply."""
    arm, text = rival
    record = _record(grading, trial, found)
    record["rival"], record["rival_hash"] = arm, content_hash(text)
    if not found:
        return _score(0.5, record, f"The reply is the same as that of {as_code(arm)}: a tie.")
    titles = [f"This reply as {own}, and that of {arm} as {other}" for own, other in ("AB", "BA")]
    first, second = (one.value for one in found)
    if first is None or second is None:
        return _score(None, record, _reasons(titles, found))
    record["orders_disagree"] = first != 1 - second
    return _score(0.5 if record["orders_disagree"] else first, record, _reasons(titles, found))


def baseline_score(grading: Grading, trial: Graded, rivals: Sequence[float]) -> Score:
    """What the replies that were paired with this one leave, on average."""
    value = 1 - fmean(rivals) if rivals else 0.5
    reasons = f"Pairs judged: {len(rivals)}. The reasons stand beside the other arms' replies."
    return _score(value, _record(grading, trial, ()), reasons)


def _record(grading: Grading, trial: Graded, found: Sequence[GraderAnswer]) -> GradeRecord:
    states = {one.state for one in found}
    worst_first: tuple[GradeState, ...] = ("failed", "waiting", "unreadable", "given_up")
    state: GradeState = next((one for one in worst_first if one in states), "graded")
    record = GradeRecord(grade_state=state, grading_hash=grading.hash, reply_chars=len(trial.reply))
    if not (trial.brief["grade"] or found):
        return record
    return record | GradeRecord(
        grade=trial.brief["grade"] or "checks",
        grader=grading.grader,
        self_graded=grading.is_self,
    )


def _score(value: float | None, record: Any, explanation: str) -> Score:
    if value is None:
        return Score.unscored(reason="grader_failed", explanation=explanation, metadata=record)
    return Score(value=value, explanation=explanation, metadata=record)


def _reasons(titles: Sequence[str], found: Sequence[GraderAnswer]) -> str:
    """What `inspect view` shows, as Markdown. An indented block keeps a model's words as text."""
    parts = []
    for title, one in zip(titles, found, strict=True):
        lack = " No verdict could be read." if one.state in ("unreadable", "given_up") else ""
        again = (
            "" if one.follow_up is None else f"\n\n[Asked for its verdict alone]\n{one.follow_up}"
        )
        words = "\n".join(f"    {line}" for line in (one.text + again).splitlines())
        parts.append(f"{as_code(title)}{lack}\n\n{words}")
    return "\n\n".join(parts)
