"""Where a model graded the replies: could the verdict be the grader's doing?"""

from collections.abc import Iterator
from math import isnan

import numpy as np
import pandas as pd

from wordtrial.analysis.arms import subjects
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects.interval import ALPHA, difference
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.findings.readings import rests_on
from wordtrial.analysis.grading.length import at_equal_length, length_gaps
from wordtrial.analysis.grading.people import FEWEST_LABELS, agreement, corrected
from wordtrial.analysis.layout.tables import in_points
from wordtrial.findings import Finding, withheld
from wordtrial.phrasing import some
from wordtrial.records import UNGRADED

MANY_SPLITS = 0.25  # of the pairs
NEARLY_ALL = 0.9  # of the items whose score changed
FEWEST_CHANGED = 5  # items. Fewer often go one way by chance
POOR_AGREEMENT = 0.75
MANY_UNGRADED = 0.05  # of the replies that a grader was asked about
UNEVEN_SHARE = 0.25  # between the arms, in the replies that the grader wrote itself
MANY_ALIKE = 20  # different replies with one grade


def _rows(tested: Tested, column: str) -> pd.DataFrame:
    """The two arms' trials that have a value in this column."""
    comparison = tested.comparison
    trials = comparison.cells.trials
    if not has(trials, column):
        return pd.DataFrame()
    in_arms = trials["condition"].isin([comparison.condition, comparison.reference])
    return trials[in_arms & trials[column].notna()]


def graded_differently(tested: Tested) -> Finding | None:
    """The two arms' replies to an item had different graders, rubrics or references."""
    rows = _rows(tested, "grading_hash")
    if rows.empty or rows.groupby(["model", "task", "item"])["grading_hash"].nunique().max() < 2:
        return None
    text = "The arms were not graded alike: the grader, the rubric or the references differ."
    return Finding("graded_differently", text)


def ungraded_replies(tested: Tested) -> Finding | None:
    """Whether there are enough of them to have made or hidden the effect."""
    rows, comparison = _rows(tested, "grade"), tested.comparison
    if rows.empty:
        return None
    counts = {
        arm: sum(tested.design.grades[arm, state] for state in UNGRADED if state != "waiting")
        for arm in (comparison.condition, comparison.reference)
    }
    # The counts are the whole study's, so a part of it is judged by the whole study's shares.
    share = sum(n / (n + tested.design.grades[arm, "graded"]) for arm, n in counts.items() if n)
    enough = abs(comparison.effect.value) / 2 if tested.direction else tested.margin
    if not share or share < enough:
        return None
    listed = " and ".join(f"{count:,} under {arm}" for arm, count in counts.items())
    text = f"The grader gave no verdict on many replies, which are left out: {listed}."
    return Finding("ungraded_replies", text)


def orders_disagree(tested: Tested) -> Finding | None:
    """`swayed_by_order`, for the two arms of a verdict."""
    return swayed_by_order(_rows(tested, "orders_disagree"))


def swayed_by_order(rows: pd.DataFrame) -> Finding | None:
    """The grader often changed its mind when a pair was shown in the other order."""
    if not has(rows, "orders_disagree") or (share := rows["orders_disagree"].mean()) < MANY_SPLITS:
        return None
    text = (
        f"The grader changed its mind in {share:.0%} of the pairs when their order was swapped. "
        "Those count as ties, which draws the effect towards zero."
    )
    return Finding("grader_order", text)


def grades_all_alike(tested: Tested) -> Finding | None:
    """`one_grade_for_all`, for the two arms of a verdict."""
    return one_grade_for_all(_rows(tested, "grade"))


def one_grade_for_all(rows: pd.DataFrame) -> Finding | None:
    """A grader that does not read the replies finds no effect, with a narrow interval."""
    if not has(rows, "grade") or rows["correct"].nunique() != 1 or swayed_by_order(rows):
        return None
    if has(rows, "reply_hash"):  # equal replies deserve equal grades
        replies = rows.groupby(["model", "task", "item"], observed=True)["reply_hash"]
        rows = rows[replies.transform("nunique") > 1]
    is_checked = "human_score" in rows and rows["human_score"].count() >= FEWEST_LABELS
    if len(rows) < MANY_ALIKE or is_checked or not rows["correct"].iloc[0]:
        return None  # labels, and the floor, have caveats of their own
    text = (
        "The grader scored every reply the same, so nothing shows that it would notice a worse "
        "one. Check it with `wordtrial label`."
    )
    return Finding("grades_all_alike", text)


def rests_on_length(tested: Tested) -> Finding | None:
    """The grades follow the replies' length, or the verdict fails at equal length."""
    comparison = tested.comparison
    if _rows(tested, "grade").empty or not (gaps := length_gaps(comparison)).any():
        return None
    reading = at_equal_length(comparison)
    changes = np.nan_to_num(comparison.differences).round(9)
    along = np.sign(changes * gaps)[changes != 0]
    for side, word in ((1, "longer"), (-1, "shorter")) if len(along) >= FEWEST_CHANGED else ():
        if tested.direction and (share := np.mean(along == side)) >= NEARLY_ALL:
            size = in_points(reading.value, reading.low, reading.high)
            found = "cannot be told" if isnan(reading.p) else f"is {size}"
            text = (
                f"It may rest on length: where the arms' scores differ, the {word} reply has the "
                f"better one on {share:.0%} of items. The effect at equal length {found}."
            )
            return Finding("rests_on_length", text)
    if not tested.direction and isnan(reading.p):
        return None  # the arm changes the length, and the grader shows no taste for that
    p = comparison.estimate(np.sign(gaps), comparison.paired).p
    if not isnan(reading.p):
        p = max(p, difference(comparison.effect, reading).p) if not tested.direction else p
    how = "the replies' length, which graders are known to weigh: at equal length"
    return rests_on(tested, "rests_on_length", how, reading, p)


def people_disagree(tested: Tested) -> Finding | None:
    """The labels often disagree with the grader, or they move the effect."""
    rows = _rows(tested, "human_score")
    if len(rows) < FEWEST_LABELS:
        return None
    shares = {str(arm): agreement(own) for arm, own in rows.groupby("condition", observed=True)}
    doubted = agreement(rows) < POOR_AGREEMENT
    listed = " and ".join(f"{share:.0%} under {arm}" for arm, share in shares.items())
    text = f"The grader's agreement with the labels is {listed}."
    if found := corrected(tested.comparison):
        effect, correction = found
        size = in_points(effect.value, effect.low, effect.high)
        text += f" Corrected for its errors, the effect is {size}."
        nearer = effect.low if tested.direction > 0 else -effect.high
        shrinks = correction.value * tested.direction < 0
        doubted |= (shrinks and nearer <= 0) or correction.p < ALPHA
        doubted |= not tested.direction and abs(correction.value) >= tested.margin
    # A corrected effect already allows for the grader's errors.
    withholds = withheld(loss=not found, effect=not found)
    return Finding("labels_disagree", text, withholds=withholds) if doubted else None


def grader_under_test(tested: Tested) -> Finding | None:
    """`grades_itself`, for the two arms of a verdict."""
    return grades_itself(_rows(tested, "self_graded"))


def grades_itself(rows: pd.DataFrame) -> Finding | None:
    """The grader wrote some of the replies that it graded."""
    if not has(rows, "self_graded") or not (own := rows["self_graded"] == 1).any():
        return None
    models = list(subjects(rows)[own].unique())
    text = f"The grader is itself under test, as {some(models)}, and may favour its own style."
    # Where it wrote as much of each arm, its favour falls on both alike.
    is_uneven = bool(np.ptp(own.groupby(rows["condition"], observed=True).mean()) > UNEVEN_SHARE)
    return Finding("grader_under_test", text, withholds=withheld(loss=is_uneven, effect=is_uneven))


def poor_grader(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """It shows even where no verdict is left to carry a caveat."""
    grades = design.grades
    # Calls that kept failing on some items say nothing of its judgement, and count at their worst.
    states = ["unreadable", "given_up"] + ["failed"] * (design.interim or not design.given_up)
    lost = {
        arm: sum(grades[arm, state] for state in states)
        for arm in sorted({arm for arm, _ in grades})
    }
    total = sum(lost.values())
    asked = total + sum(grades[arm, "graded"] for arm in lost)
    if total > MANY_UNGRADED * asked:
        yield Finding(
            "poor_grader",
            f"The grader gave no usable verdict on {total:,} of {asked:,} replies, so the rest of "
            "its grades are in doubt too.",
            f"By arm: {some((f'{arm} {count:,}' for arm, count in lost.items()), 20)}.",
            "Read its reasons in `inspect view`. Raise its `max_tokens` if they are cut off, or "
            "name another grader: neither repeats a trial.",
        )
