"""For each arm, a typical item and those that it changed most, with a reply from either side."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wordtrial.analysis.arms import treatments
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.paired import REPEATS
from wordtrial.analysis.layout.tables import points
from wordtrial.analysis.loading import read_replies
from wordtrial.analysis.report.document import Block, Fold, Heading, Paragraph, Quote, SideBySide
from wordtrial.analysis.report.passages import Passage, with_violations, without_middle, word_diff
from wordtrial.errors import InputError

PER_DIRECTION = 2  # for each arm
OPEN_ARMS = 3  # whose first example is open
HOW_CHOSEN = (
    "For each arm, a typical item, then those whose accuracy fell and rose most. These were picked "
    "for being extreme, so chance alone would give some. Banned words are marked in both replies."
)


@dataclass(frozen=True)
class ShownReply:
    """One trial's text, and how it scored."""

    condition: str
    facts: str
    text: Passage


@dataclass(frozen=True)
class ReplyPair:
    """One item, with a reply from each of two arms."""

    condition: str
    task: str
    item: str
    change_pp: float | None  # None for the typical item
    model: str
    question: Passage
    rewritten: bool  # whether `question` is a diff of the original and its rewrite
    replies: tuple[ShownReply, ShownReply]  # the baseline's, then the arm's

    def fold(self, is_open: bool = False, title: str = "", css: str = "") -> Fold:
        """The question, and under it the replies side by side."""
        how = "A typical item:" if self.change_pp is None else f"{points(self.change_pp)} points on"
        asked = "The text, before and after its rewriting" if self.rewritten else "The question"
        replies = [Quote(r.condition, r.text, f"{self.model}, {r.facts}") for r in self.replies]
        question = [Quote(asked, self.question)] if self.question else []
        title = title or f"{how} {self.item} ({self.task})"
        return Fold(title, [*question, SideBySide(replies)], is_open, css)


def example_blocks(shown: list[ReplyPair]) -> list[Block]:
    """The examples under a heading for each arm."""
    blocks: list[Block] = [Paragraph(HOW_CHOSEN, "note")] if shown else []
    for place, arm in enumerate(dict.fromkeys(one.condition for one in shown)):
        first, *others = (one for one in shown if one.condition == arm)
        blocks += [Heading(arm), first.fold(place < OPEN_ARMS), *(one.fold() for one in others)]
    return blocks


def examples(trials: pd.DataFrame, design: Design, ranked: pd.DataFrame | None) -> list[ReplyPair]:
    """`ranked` is the table of the most changed items, if any changed."""
    scores = trials.reindex(columns=[*REPEATS, "correct", "words"]).fillna({"words": 0})
    pairs: list[tuple[float | None, list[Any]]] = []
    for arm in treatments(trials, design):
        if typical := _typical_pair(scores, design, arm):
            pairs.append((None, typical))
        if ranked is not None:
            own = ranked[ranked["condition"] == arm]
            most = own.groupby(own["change_pp"] > 0).head(PER_DIRECTION)
            for task, item, change in most[["task", "item", "change_pp"]].to_numpy():
                pairs.append((change, _pair(scores, design, arm, task, item)))
    return read_examples(trials, pairs, design)


def read_examples(
    trials: pd.DataFrame, pairs: list[tuple[float | None, list[Any]]], design: Design
) -> list[ReplyPair]:
    """An example for each change in points, with the rows of the baseline's trial and the arm's."""
    rows = [row for _, pair in pairs for row in pair]
    chosen = trials.loc[rows].reset_index(drop=True)
    try:
        texts = read_replies(chosen)
    except InputError as error:  # such as a saved trial table whose logs have since moved
        raise UnsupportedError(str(error)) from error
    chosen[texts.columns] = texts
    records: list[Any] = chosen.to_dict("records")
    return [
        _example(control, treated, change, design)
        for (change, _), control, treated in zip(pairs, records[::2], records[1::2], strict=True)
    ]


def _typical_pair(trials: pd.DataFrame, design: Design, arm: str) -> list[Any]:
    """The rows of two trials that scored alike, and whose lengths differ by the median amount."""
    cells = trials.assign(row=trials.index)
    control, treated = (
        cells[cells["condition"] == name].drop_duplicates(REPEATS)
        for name in (design.baseline, arm)
    )
    pairs = control.merge(treated, on=REPEATS[:-1])
    alike = pairs[pairs["correct_x"] == pairs["correct_y"]]
    pairs = alike if len(alike) else pairs
    order = (pairs["words_y"] - pairs["words_x"]).sort_values(kind="stable").index
    return pairs.loc[order[len(order) // 2], ["row_x", "row_y"]].tolist() if len(order) else []


def _pair(trials: pd.DataFrame, design: Design, arm: str, task: str, item: str) -> list[Any]:
    """The rows of a baseline and a treated trial that show the change, on one model."""
    rows = trials[(trials["item"] == item) & (trials["task"] == task)]
    control, treated = (rows[rows["condition"] == name] for name in (design.baseline, arm))
    before, after = (side.groupby("model")["correct"].mean() for side in (control, treated))
    by_model = after - before
    direction = 1 if by_model.mean() > 0 else -1
    model = (direction * by_model).idxmax()
    control, treated = (side[side["model"] == model] for side in (control, treated))
    return [(direction * control["correct"]).idxmin(), (direction * treated["correct"]).idxmax()]


def _text(trial: dict[str, Any], name: str) -> str:
    return "" if pd.isna(trial.get(name)) else str(trial[name])


def _facts(trial: dict[str, Any]) -> str:
    outcome = {0: "wrong", 1: "right"}.get(trial["correct"], f"scored {trial['correct']:.2f}")
    facts = [f"trial {trial['trial']}", outcome]
    if trial.get("answered") == 0:
        facts.append("no readable answer")
    if answer := _text(trial, "answer"):
        facts.append(f"answered {answer}")
    if (key := _text(trial, "target")) and trial["correct"] != 1:
        facts.append(f"the key is {key}")
    if trial.get("cut_off") == 1:
        facts.append("cut off")
    if not _text(trial, "response").strip():
        facts.append("no text")
    return ", ".join(facts)


def _example(
    control: dict[str, Any], treated: dict[str, Any], change: float | None, design: Design
) -> ReplyPair:
    def reply(trial: dict[str, Any]) -> ShownReply:
        # The arm's ban is marked in the baseline's reply too, to show what it had to remove.
        bans = design.arm(treated["condition"]).bans + design.arm(trial["condition"]).bans
        text = with_violations(_text(trial, "response"), bans)
        return ShownReply(trial["condition"], _facts(trial), text)

    after = _text(treated, "rewritten_text") or _text(control, "source_text")
    before = _text(control, "rewritten_text") or _text(treated, "source_text")
    question: Passage = []
    if before != after:
        question = word_diff(before, after)
    elif asked := _text(treated, "user_message"):
        question = [("", without_middle(asked))]
    return ReplyPair(
        condition=treated["condition"],
        task=treated["task"],
        item=treated["item"],
        change_pp=change,
        model=treated["model"],
        question=question,
        rewritten=before != after,
        replies=(reply(control), reply(treated)),
    )
