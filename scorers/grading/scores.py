"""A trial's grade as an Inspect score. Plain runs and studies both come through here."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from inspect_ai.scorer import Score

from wordtrial.records import CRITERION_PREFIX, Brief, GradeRecord, GradeState, content_hash


class Judgement(NamedTuple):
    """What came of one prompt to the grader."""

    state: GradeState
    value: float | None = None
    text: str = ""  # the grader's words, or why there are none


NOT_ASKED = Judgement("waiting", text="The grader has not answered yet.")


class Grading(NamedTuple):
    """Who grades a cell's replies, and how."""

    grader: str
    hash: str
    is_self: bool  # the grader wrote them


def single_score(grading: Grading, brief: Brief, reply: str, found: Sequence[Judgement]) -> Score:
    """Against the reference, or the mean over the criteria. One missing verdict leaves no score."""
    titles = brief["criteria"] if brief["grade"] == "rubric" else ["Against the reference"]
    values = [one.value for one in found if one.value is not None]
    record: dict[str, Any] = dict(_record(grading, brief, reply, found))
    if len(values) < len(found):
        return _score(None, record, _reasons(titles, found))
    if brief["grade"] == "rubric":
        record |= {CRITERION_PREFIX + one: v for one, v in zip(titles, values, strict=True)}
    return _score(fmean(values), record, _reasons(titles, found))


def pair_score(
    grading: Grading, brief: Brief, reply: str, rival: tuple[str, str], found: Sequence[Judgement]
) -> Score:
    """1 or 0 if both orders name the same winner, and else 0.5. `rival` is an arm and its reply."""
    arm, text = rival
    record = _record(grading, brief, reply, found)
    record["rival"], record["rival_hash"] = arm, content_hash(text)
    if not found:
        return _score(0.5, record, f"The reply is the same as that of {_code(arm)}: a tie.")
    titles = [f"This reply as {own}, and that of {arm} as {other}" for own, other in ("AB", "BA")]
    first, second = (one.value for one in found)
    if first is None or second is None:
        return _score(None, record, _reasons(titles, found))
    record["orders_disagree"] = first != 1 - second
    return _score(0.5 if record["orders_disagree"] else first, record, _reasons(titles, found))


def baseline_score(grading: Grading, brief: Brief, reply: str, rivals: Sequence[float]) -> Score:
    """What the replies that were paired with this one leave, on average."""
    value = 1 - fmean(rivals) if rivals else 0.5
    reasons = f"Pairs judged: {len(rivals)}. The reasons stand beside the other arms' replies."
    return _score(value, _record(grading, brief, reply, ()), reasons)


def _record(grading: Grading, brief: Brief, reply: str, found: Sequence[Judgement]) -> GradeRecord:
    states = {one.state for one in found}
    worst_first: tuple[GradeState, ...] = ("failed", "waiting", "unreadable", "given_up")
    return GradeRecord(
        grade=brief["grade"],
        grade_state=next((state for state in worst_first if state in states), "graded"),
        grader=grading.grader,
        grading_hash=grading.hash,
        self_graded=grading.is_self,
        reply_chars=len(reply),
    )


def _score(value: float | None, record: Any, explanation: str) -> Score:
    if value is None:
        return Score.unscored(reason="grader_failed", explanation=explanation, metadata=record)
    return Score(value=value, explanation=explanation, metadata=record)


def _reasons(titles: Sequence[str], found: Sequence[Judgement]) -> str:
    """What `inspect view` shows, as Markdown. An indented block keeps a model's words as text."""
    parts = []
    for title, one in zip(titles, found, strict=True):
        lack = " No verdict could be read." if one.state in ("unreadable", "given_up") else ""
        words = "\n".join(f"    {line}" for line in one.text.splitlines())
        parts.append(f"{_code(title)}{lack}\n\n{words}")
    return "\n\n".join(parts)


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
