"""What each arm does, in its own words: the rule that the first screen shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from wordtrial.analysis.arm import ResolvedArm
from wordtrial.analysis.design import Design
from wordtrial.analysis.report.passages import Passage, prompt_diff
from wordtrial.conditions.condition import builtin_condition
from wordtrial.conditions.wording import WORDING
from wordtrial.records import ArmRecord

_PLAIN_MARKS = {"del": "[-{}-]", "ins": "{{+{}+}}"}  # as in `git diff --word-diff`


@dataclass(frozen=True)
class Rule:
    """One way in which an arm differs."""

    label: str  # empty for text that is added to the system prompt
    text: Passage

    def __str__(self) -> str:
        text = "".join(_PLAIN_MARKS.get(tag, "{}").format(piece) for tag, piece in self.text)
        return f"{self.label}: {text}" if self.label else text


def rules(design: Design, name: str) -> list[Rule]:
    """Empty for an arm of which nothing is known."""
    arm = design.arm(name)
    if not arm.records:
        return _builtin_rules(arm)
    own, baseline = arm.records[0], _record_beside(design.arm(design.baseline), arm.records[0])
    controls = (_record_beside(one, own) for one in design.arms.values() if one.role == "control")
    control = next(controls, baseline)
    found = list(_system_prompt(own, baseline, control))
    if baseline:
        found += _framing(own, baseline)
    if own.rewrite_table:
        found.append(_plain("Word swaps", f"{own.rewrite_share or 1:.0%} of those possible"))
    elif own.rewrite_prompt:
        found.append(_plain("Rewrites the input", own.rewrite_prompt))
    return found


def example_text(record: ArmRecord) -> str:
    turns = (f"User: {one['user']}\nAssistant: {one['assistant']}" for one in record.examples)
    return "\n\n".join(turns)


def _plain(label: str, text: str) -> Rule:
    return Rule(label, [("", text.strip())])


def _record_beside(arm: ResolvedArm, other: ArmRecord) -> ArmRecord | None:
    """The arm's record of the same task, or else its first."""
    return min(arm.records, key=lambda record: record.task != other.task, default=None)


def _system_prompt(
    own: ArmRecord, baseline: ArmRecord | None, control: ArmRecord | None
) -> Iterator[Rule]:
    if baseline and (own.whole_prompt or baseline.whole_prompt):
        if own.system_prompt != baseline.system_prompt:
            yield _diff("Prompt", baseline.system_prompt, own.system_prompt)
    elif not own.parts:
        yield _plain("No rule", "the shared prompt alone")
    else:
        shared = control.system_prompt.split("\n\n") if control else []
        if added := [text for text in own.system_prompt.split("\n\n") if text not in shared]:
            # Every listed ban ends with this line, which the methods show.
            yield _plain("", "\n\n".join(added).replace(f"\n{WORDING['do_not_mention']}", ""))


def _framing(own: ArmRecord, baseline: ArmRecord) -> Iterator[Rule]:
    for label, old, new in zip(
        ("Template", "Examples", "Answer request", "Settings"),
        _framing_texts(baseline),
        _framing_texts(own),
        strict=True,
    ):
        if old != new:
            yield _diff(label, old, new) if old else _plain(label, new)


def _framing_texts(record: ArmRecord) -> tuple[str, ...]:
    settings = ", ".join(f"{name} {value}" for name, value in sorted(record.settings.items()))
    return record.template or "", example_text(record), record.answer_request, settings


def _diff(label: str, old: str, new: str) -> Rule:
    if old.split() == new.split():
        return _plain(label, "differs only in spacing")
    return Rule(label, prompt_diff(old, new))


def _builtin_rules(arm: ResolvedArm) -> list[Rule]:
    if arm.role == "unknown":
        return []
    parts = map(builtin_condition, arm.parts)
    return [_plain(f"The built-in {one.name}", one.prompt() or one.description) for one in parts]
