"""The theory's four predictions: difficulty, stacked bans, recall, and the words' frequency.

For the first, each trial of the ban is paired with each control trial of the same model and item.
A pair is hard or easy by the item's *other* control trials, so a trial's own luck cannot sort it.

That leaves the luck which all of an item's control trials share, since they share a prompt and
perhaps a seed. It regresses to the mean under any other prompt. So the main estimate takes
difficulty from the other trials of both arms alike, and a verdict needs the two to agree.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd

from wordtrial.analysis.arms import control_arm
from wordtrial.analysis.design import Design, UnsupportedError
from wordtrial.analysis.effects.interval import Estimate, t_estimate
from wordtrial.analysis.effects.paired import contrast, two_by_two
from wordtrial.analysis.papers.theory.jackknife import (
    Statistic,
    average,
    combined,
    log_ratio,
    rate,
    totals_by,
)
from wordtrial.analysis.papers.theory.odds import (
    Outcomes,
    Pairs,
    TestedPrediction,
    ban_arms,
    judged,
    lead,
)

_NO_SEPARATE_TRIALS = "it needs two trials of an item in each arm, or two models"
RECALL_TASKS = ("factual_recall", "translation")  # where the usual reply is already the right one
TAGS = ("frequency", "meaning")
FAVOURED = ("frequent", "light")
Kind = tuple[str, ...]


def gain_by_difficulty(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Prediction 1: a ban gains more on hard items than on easy ones."""
    arms = ban_arms(trials, design)
    if not trials.duplicated(["task", "item", "condition"]).any():
        raise UnsupportedError(_NO_SEPARATE_TRIALS)
    outcomes, findings = Outcomes.of(trials), []
    for arm in arms:
        shared = outcomes.shared_by(arm, design.baseline)
        repeated = shared.where(_by_item(shared.trials[arm]) > 1)
        repeated = repeated.where(_by_item(repeated.trials[design.baseline]) > 1)
        if repeated.items:
            findings.append(_difficulty_finding(arm, design.baseline, repeated))
    return judged(findings, predicted=1, reason=_NO_SEPARATE_TRIALS)


def _difficulty_finding(arm: str, control: str, outcomes: Outcomes) -> TestedPrediction:
    pairs = outcomes.pairs(arm, control)
    control_wrong, control_right = _others_wrong(pairs.reference, pairs.reference_trials)
    arm_wrong, arm_right = _others_wrong(pairs.arm, pairs.arm_trials)
    hard_by_control, easy_by_control = _hard_and_easy(pairs, control_wrong, control_right)
    by_control = (hard_by_control - easy_by_control).estimate()
    if_gained, if_lost = (control_wrong + arm_right) / 2, (control_right + arm_wrong) / 2
    hard, easy = _hard_and_easy(pairs, if_gained, if_lost)
    return TestedPrediction(
        labels={"condition": arm},
        log_odds=(hard - easy).estimate(),
        points=_in_points(pairs, control_wrong, control_right).estimate(),
        gain=hard.estimate(),
        checks=[by_control],
        guessing=outcomes.guessing(arm, control),
        without_guesses=[
            _without_guesses(pairs, if_gained, if_lost, (control_wrong + arm_wrong) / 2),
            _without_guesses(pairs, control_wrong, control_right, control_wrong),
        ],
        details={
            "hard_gain": hard.value,
            "easy_gain": easy.value,
            "by_control": by_control.value,
            "by_control_low": by_control.low,
            "by_control_high": by_control.high,
            "items": outcomes.items,
        },
    )


def _by_item(values: pd.Series) -> pd.Series:
    """Each row's total over the models."""
    return totals_by(values, "task", "item")


def _others_wrong(accuracy: pd.Series, trials: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The error rate of an item's other trials, beside a wrong trial and beside a right one."""
    wrong, others = _by_item((1 - accuracy) * trials), _by_item(trials) - 1
    # Rounded, so that equal rates reached by different sums fall on the same side of a split.
    return ((wrong - 1) / others).round(9), (wrong / others).round(9)


def _split(pairs: Pairs, if_gained: pd.Series, if_lost: pd.Series) -> float:
    """The mean difficulty of the pairs that disagree, which leaves both sides informative."""
    gained, lost = pairs.gained, pairs.lost
    weight = float((gained + lost).sum())
    return float((gained * if_gained + lost * if_lost).sum()) / weight + 1e-6 if weight else 0.5


def _hard_and_easy(
    pairs: Pairs, if_gained: pd.Series, if_lost: pd.Series
) -> tuple[Statistic, Statistic]:
    """The gain in log-odds on each side, given the difficulty of a gained and of a lost pair."""
    split, gained, lost = _split(pairs, if_gained, if_lost), pairs.gained, pairs.lost
    return (
        log_ratio(gained * (if_gained > split), lost * (if_lost > split)),
        log_ratio(gained * (if_gained <= split), lost * (if_lost <= split)),
    )


def _without_guesses(
    pairs: Pairs, if_gained: pd.Series, if_lost: pd.Series, if_both_wrong: pd.Series
) -> Estimate:
    split = _split(pairs, if_gained, if_lost)
    weights = (pairs.gained, pairs.lost, pairs.lucky)
    hard = [
        weight * (difficulty > split)
        for weight, difficulty in zip(weights, (if_gained, if_lost, if_both_wrong), strict=True)
    ]
    easy = [weight - part for weight, part in zip(weights, hard, strict=True)]
    return (lead(*hard) - lead(*easy)).estimate()


def _in_points(pairs: Pairs, if_wrong: pd.Series, if_right: pd.Series) -> Statistic:
    split = _split(pairs, if_wrong, if_right)

    def gain(takes_wrong: pd.Series, takes_right: pd.Series) -> Statistic:
        wrong, right = (1 - pairs.reference) * takes_wrong, pairs.reference * takes_right
        return rate(wrong * pairs.arm + right * (pairs.arm - 1), wrong + right)

    return gain(if_wrong > split, if_right > split) - gain(if_wrong <= split, if_right <= split)


def stacked_bans(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Prediction 2: two bans together gain less than the sum of their gains."""
    control = control_arm(trials, design)
    if control is None:  # any other arm's own effect would pass for the interaction
        raise UnsupportedError("it needs the control, on which the bans are stacked")
    arms = ban_arms(trials, replace(design, baseline=control))
    parts = {arm: design.arm(arm).parts for arm in arms}
    stacks = [arm for arm in arms if len(parts[arm]) == 2 and set(parts[arm]) <= set(arms)]
    if not stacks:
        raise UnsupportedError("it needs two bans, each alone and both stacked")
    outcomes, findings = Outcomes.of(trials), []
    for stack in stacks:
        shared = outcomes.shared_by(stack, *parts[stack], control)
        if shared.items:
            findings.append(_stacking_finding(stack, parts[stack], control, shared))
    return judged(findings, predicted=-1, reason="no model answered an item in all four arms")


def _stacking_finding(
    stack: str, parts: tuple[str, ...], control: str, outcomes: Outcomes
) -> TestedPrediction:
    first, second = parts
    first_steps = [outcomes.pairs(ban, control) for ban in (first, second)]
    second_steps = [outcomes.pairs(stack, other) for other in (second, first)]
    alone, on_top = ([one.log_odds() for one in steps] for steps in (first_steps, second_steps))
    leads = [average([one.lead() for one in steps]) for steps in (first_steps, second_steps)]
    # This is AB - A - B + control. Every term is a step of one ban, since items that differ in
    # their gains would shrink the long step from the control to the stack more than the others.
    interaction = average(on_top) - average(alone)
    return TestedPrediction(
        labels={"condition": stack},
        log_odds=interaction.estimate(),
        points=contrast(outcomes.accuracy, two_by_two(control, first, second, stack)),
        gain=combined(alone, [1, 1]).estimate(),
        guessing=outcomes.guessing(control, first, second),
        without_guesses=[(leads[1] - leads[0]).estimate()],
        details={
            "first_gain": alone[0].value,
            "second_gain": alone[1].value,
            "stacked_gain": alone[0].value + alone[1].value + interaction.value,
            "items": outcomes.items,
        },
    )


def recall_against_reasoning(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Prediction 3: a ban gains less on recall than on reasoning."""
    tasks = set(trials["task"].unique())
    if tasks.isdisjoint(RECALL_TASKS) or tasks.issubset(RECALL_TASKS):
        raise UnsupportedError(
            f"it needs the task {' or '.join(RECALL_TASKS)} beside a reasoning task"
        )
    arms = ban_arms(trials, design)
    outcomes, findings = Outcomes.of(trials), []
    for arm in arms:
        shared = outcomes.shared_by(arm, design.baseline)
        # A model with only one kind of task would pass its own gain off as the task's.
        is_recall = _is_recall(shared)
        has_both = (totals_by(is_recall, "model") > 0) & (totals_by(~is_recall, "model") > 0)
        shared = shared.where(has_both)
        if shared.items:
            findings.append(_recall_finding(arm, design.baseline, shared))
    return judged(findings, predicted=1, reason="no model has both kinds of task in two arms")


def _is_recall(outcomes: Outcomes) -> pd.Series:
    index = outcomes.accuracy.index
    return pd.Series(index.get_level_values("task").isin(RECALL_TASKS), index)


def _recall_finding(arm: str, control: str, outcomes: Outcomes) -> TestedPrediction:
    is_recall = _is_recall(outcomes)
    recall = outcomes.where(is_recall).pairs(arm, control)
    reasoning = outcomes.where(~is_recall).pairs(arm, control)
    recall_gain, reasoning_gain = recall.log_odds(), reasoning.log_odds()
    return TestedPrediction(
        labels={"condition": arm},
        log_odds=(reasoning_gain - recall_gain).estimate(),
        points=(reasoning.points() - recall.points()).estimate(),
        gain=reasoning_gain.estimate(),
        guessing=outcomes.guessing(arm, control),
        without_guesses=[(reasoning.lead() - recall.lead()).estimate()],
        details={
            "reasoning_gain": reasoning_gain.value,
            "recall_gain": recall_gain.value,
            "items": outcomes.items,
        },
    )


def frequent_against_other_lists(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Prediction 4: a ban of frequent, light words gains most."""
    lists = _lists_by_kind(trials, design)
    favoured = lists.pop(FAVOURED)
    outcomes, findings = Outcomes.of(trials), []
    for kind, rivals in sorted(lists.items()):
        shared = outcomes.shared_by(*favoured, *rivals, design.baseline)
        if shared.items:
            findings.append(_frequency_finding(kind, favoured, rivals, design.baseline, shared))
    return judged(findings, predicted=1, reason="no model answered an item under every list")


def _lists_by_kind(trials: pd.DataFrame, design: Design) -> dict[Kind, list[str]]:
    lists = defaultdict(list)
    for arm in ban_arms(trials, design):
        tags = design.arm(arm).tags
        if len(design.arm(arm).parts) == 1 and all(tag in tags for tag in TAGS):
            lists[tuple(tags[tag] for tag in TAGS)].append(arm)
    if FAVOURED not in lists or len(lists) < 2:
        raise UnsupportedError(
            "it needs the logs of bans tagged `frequency: frequent` and `meaning: light`, "
            "and of bans with other values for both tags or either"
        )
    for kind, arms in lists.items():
        if len(arms) < 2:
            raise UnsupportedError(f"it needs several lists of {', '.join(kind)} words, not one")
    lengths = {_length(design, arm) for arms in lists.values() for arm in arms}
    if len(lengths) > 1:
        raise UnsupportedError(
            f"the lists must be equally long, but have {min(lengths)} to {max(lengths)} entries"
        )
    return dict(lists)


def _length(design: Design, arm: str) -> int:
    return sum(len(ban.words + ban.phrases + ban.punctuation) for ban in design.arm(arm).bans)


def _frequency_finding(
    kind: Kind, favoured: list[str], rivals: list[str], control: str, outcomes: Outcomes
) -> TestedPrediction:
    pairs = [[outcomes.pairs(arm, control) for arm in arms] for arms in (favoured, rivals)]
    gains = [[one.log_odds() for one in lists] for lists in pairs]
    points = [[one.points() for one in lists] for lists in pairs]
    return TestedPrediction(
        labels={"against": ", ".join(kind)},
        log_odds=_over_lists_and_items(gains, [1, -1]),
        points=_over_lists_and_items(points, [1, -1]),
        gain=_over_lists_and_items(gains[:1], [1]),
        details={
            "frequent_light_gain": average(gains[0]).value,
            "other_gain": average(gains[1]).value,
            "lists": len(favoured) + len(rivals),
            "items": outcomes.items,
        },
    )


def _over_lists_and_items(kinds: Sequence[Sequence[Statistic]], signs: Sequence[int]) -> Estimate:
    """A contrast of the kinds' means, for which both the lists and the items are samples.

    The spread between lists and the spread between items each hold the noise of single lists on
    single items, so it is taken out of the second. The degrees of freedom are Satterthwaite's.
    """
    means = [average(lists) for lists in kinds]
    contrast = combined(means, signs)
    if contrast.df < 1:
        return contrast.estimate()
    parts, counted_twice = [], 0.0
    for lists, centre in zip(kinds, means, strict=True):
        count = len(lists)
        parts.append((float(np.var([one.value for one in lists], ddof=1)) / count, count - 1))
        noise = sum(float(((one - centre).shifts ** 2).sum()) for one in lists)
        counted_twice += noise / (count * (count - 1))
    parts.append((max(contrast.variance - counted_twice, contrast.padding), contrast.df))
    variance = sum(part for part, _ in parts)
    df = variance**2 / sum(part**2 / freedom for part, freedom in parts)
    # Lists that agree by chance must not make the error smaller than the items alone show it is.
    return t_estimate(contrast.value, sqrt(max(variance, contrast.variance)), df)
