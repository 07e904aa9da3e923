"""Can the single cases, and a verdict on these very cases, be trusted?"""

from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from wordtrial.analysis.cases.procedure import judge
from wordtrial.analysis.cases.results import CASE
from wordtrial.analysis.design import has
from wordtrial.analysis.effects.comparison import scores
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.findings.readings import SUGGESTIVE, given_up_in
from wordtrial.findings import NOTHING, PASS_AND_NO_EFFECT, Finding
from wordtrial.phrasing import counted, some

SHORT_REPLY_WORDS = 5  # a model may well give the same label or number every time
FEWEST_REPLAYED = 6  # replies
MOSTLY = 0.9


def open_suspects(tested: Tested) -> Finding | None:
    """A case that may have broken, on too few trials to say."""
    cases = tested.cases
    if not (cases and cases.open_suspects.any()):
        return None
    names = cases.names(cases.open_suspects)
    return Finding(
        "open_suspects",
        f"{counted(len(names), 'case')} may have broken, and more repeats would tell: "
        f"{some(names)}.",
    )


def cases_not_compared(tested: Tested) -> Finding | None:
    """A case without a score under one arm may be the very one that broke."""
    if not tested.cases:
        return None
    comparison, cells = tested.comparison, tested.comparison.cells
    is_judged = tested.is_on_cases | cells.column("required").eq(1).to_numpy()
    new, old = comparison.arms(scores)
    has_one = ~np.isnan(np.fmax(new, old)) & (new != 1)  # a case that always passes hides no loss
    names = set(cells.column("item")[has_one & ~comparison.paired & is_judged])
    if tested.is_on_cases:
        names |= {item for _, _, item, _ in given_up_in(tested)} - set(cells.names["item"])
    if not names:
        return None
    return Finding(
        "missing_items",
        f"It leaves out {counted(len(names), 'case')} that an arm has no score for: "
        f"{some(sorted(names))}.",
    )


def with_missing_trials_at_worst(tested: Tested) -> Finding | None:
    """The arm lacks trials that the baseline has, and they may be the ones that went wrong."""
    if not (tested.cases and tested.is_on_cases and tested.no_worse):
        return None
    found = tested.cases.scores
    lacking, extra = (
        np.isnan(one) & ~np.isnan(other)
        for one, other in ((found.new, found.old), (found.old, found.new))
    )
    p_even = bdtr(extra.sum(), extra.sum() + lacking.sum(), 0.5)
    if not lacking.any() or not (p_even < SUGGESTIVE or given_up_in(tested)):
        return None
    filled = replace(found, new=np.where(lacking, 0, found.new))
    if judge(filled, tested.cases.fresh, tested.cases.rules).no_worse:
        return None
    return Finding(
        "missing_repeats",
        f"It rests on leaving out {counted(int(lacking.sum()), 'trial')} of "
        f"{tested.comparison.condition} without a score, on "
        f"{some(tested.cases.names(lacking.sum(axis=1) > 0))}. If those failed, it is not shown.",
    )


def never_passes(tested: Tested) -> Finding | None:
    """A suite that the baseline fails cannot show a loss."""
    if not tested.is_on_cases or tested.direction:
        return None
    comparison = tested.comparison
    passed = comparison.mean(comparison.arms(scores)[1]).value
    text = f"There was no room to show a loss: {comparison.reference} passes {passed:.1%}."
    return Finding("at_floor", text) if passed < tested.margin else None


def replayed_replies(tested: Tested) -> Finding | None:
    """Repeats are evidence only if each is a new draw."""
    comparison, trials = tested.comparison, tested.comparison.cells.trials
    if not (tested.is_on_cases and has(trials, "temperature") and has(trials, "reply_hash")):
        return None
    is_compared = trials["condition"].isin([comparison.condition, comparison.reference])
    warm = trials[is_compared & (trials["temperature"] > 0)]
    warm = warm.assign(words=warm.get("words", np.nan))
    replies = warm.groupby([*CASE, "condition"], observed=True).agg(
        count=("reply_hash", "count"), kinds=("reply_hash", "nunique"), words=("words", "median")
    )
    for (model, _), own in replies[replies["count"] > 1].groupby(level=["model", "condition"]):
        if own["count"].sum() >= FEWEST_REPLAYED and (own["kinds"] == 1).mean() >= MOSTLY:
            is_short = own["words"].median() <= SHORT_REPLY_WORDS
            return Finding(
                "replayed_replies",
                f"Above temperature 0, {model} gave one reply to each case every time. If a cache "
                "replays it, the repeats are no evidence."
                + " Replies this short may just be alike."
                * bool(is_short),
                withholds=NOTHING if is_short else PASS_AND_NO_EFFECT,
            )
    return None
