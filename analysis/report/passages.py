"""Text cut into pieces that a page can highlight: replies, and what each arm does to a prompt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from typing import Literal

from wordtrial.analysis.arm import ResolvedArm
from wordtrial.analysis.design import Design
from wordtrial.conditions.condition import builtin_condition
from wordtrial.conditions.request import WORDING, entries
from wordtrial.language import Ban, find_violations
from wordtrial.records import ArmRecord

Passage = list[tuple[Literal["", "mark", "del", "ins"], str]]  # (HTML tag, text)

MAX_CHARACTERS = 20_000
CONTEXT = 50  # characters on either side of a change to a prompt
_WORD_AND_SPACE = re.compile(r"\w+\s*|\W\s*")
_PLAIN_MARKS = {"del": "[-{}-]", "ins": "{{+{}+}}"}  # as in `git diff --word-diff`


def without_middle(text: str) -> str:
    """A very long text without its middle, since the answer is at the end."""
    cut = len(text) - MAX_CHARACTERS
    if cut <= 0:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[… {cut:,} characters not shown …]\n{text[-half:]}"


def with_violations(text: str, bans: Sequence[Ban]) -> Passage:
    """The text, with each hit of these bans marked."""
    text = without_middle(text)
    pieces: Passage = []
    done = 0
    for violation in find_violations(text, bans) if bans else ():
        if violation.end > done:  # a phrase with a gap may hold another hit
            start = max(done, violation.start)
            pieces += [("", text[done:start]), ("mark", text[start : violation.end])]
            done = violation.end
    return [*pieces, ("", text[done:])]


def prompt_diff(old: str, new: str) -> Passage:
    """What changed between two prompts of any length, with a little of the text around it."""
    before, after = (text.splitlines(keepends=True) for text in (old + "\n", new + "\n"))
    pieces: Passage = []
    for change, *ends in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        removed, added = "".join(before[ends[0] : ends[1]]), "".join(after[ends[2] : ends[3]])
        pieces += [("", added)] if change == "equal" else word_diff(removed, added)
    runs = [(tag, "".join(text for _, text in run)) for tag, run in groupby(pieces, itemgetter(0))]
    last = len(runs) - 1
    runs = [
        (tag, text if tag else _context(text, place > 0, place < last))
        for place, (tag, text) in enumerate(runs)
    ]
    return [*runs[:-1], (runs[-1][0], runs[-1][1].rstrip())]


def _context(text: str, after_change: bool, before_change: bool) -> str:
    if len(text) <= (after_change + before_change + 1) * CONTEXT:
        return text
    start = text[:CONTEXT].rpartition(" ")[0] + " " if after_change else ""
    end = " " + text[-CONTEXT:].partition(" ")[2] if before_change else ""
    return f"{start}[…]{end}"


def word_diff(original: str, rewrite: str) -> Passage:
    """The rewrite, with the words that it removed and added marked."""
    old, new = (_WORD_AND_SPACE.findall(without_middle(text)) for text in (original, rewrite))
    # Spacing is no change, so words are compared without theirs.
    bare_old, bare_new = ([word.strip() for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, bare_old, bare_new, autojunk=False)
    pieces: Passage = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += [("", added)] if change == "equal" else [("del", removed), ("ins", added)]
    return [(tag, text) for tag, text in pieces if text]


@dataclass(frozen=True)
class Difference:
    """One way in which an arm differs."""

    label: str  # empty for text that is added to the system prompt
    text: Passage

    def __str__(self) -> str:
        text = "".join(_PLAIN_MARKS.get(tag, "{}").format(piece) for tag, piece in self.text)
        return f"{self.label}: {text}" if self.label else text


def rules(design: Design, name: str) -> list[Difference]:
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
    if own.enforced:
        found.append(_plain("Impossible to write", ", ".join(map(entries, own.enforced))))
    if own.rewrite_table:
        found.append(_plain("Word swaps", f"{own.rewrite_share or 1:.0%} of those possible"))
    elif own.rewrite_prompt:
        found.append(_plain("Rewrites the input", own.rewrite_prompt))
    return found


def example_text(record: ArmRecord) -> str:
    """An arm's few-shot examples, as a dialogue."""
    turns = (f"User: {one['user']}\nAssistant: {one['assistant']}" for one in record.examples)
    return "\n\n".join(turns)


def _plain(label: str, text: str) -> Difference:
    return Difference(label, [("", text.strip())])


def _record_beside(arm: ResolvedArm, other: ArmRecord) -> ArmRecord | None:
    """The arm's record of the same task, or else its first."""
    return min(arm.records, key=lambda record: record.task != other.task, default=None)


def _system_prompt(
    own: ArmRecord, baseline: ArmRecord | None, control: ArmRecord | None
) -> Iterator[Difference]:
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


def _framing(own: ArmRecord, baseline: ArmRecord) -> Iterator[Difference]:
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


def _diff(label: str, old: str, new: str) -> Difference:
    if old.split() == new.split():
        return _plain(label, "differs only in spacing")
    return Difference(label, prompt_diff(old, new))


def _builtin_rules(arm: ResolvedArm) -> list[Difference]:
    if arm.role == "unknown":
        return []
    parts = map(builtin_condition, arm.parts)
    return [_plain(f"The built-in {one.name}", one.prompt() or one.description) for one in parts]
