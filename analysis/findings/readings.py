"""Does the verdict survive other readings of the same trials?"""

import re
from collections.abc import Callable, Sequence
from math import isnan

import numpy as np
import pandas as pd

from wordtrial.analysis.arms import translators
from wordtrial.analysis.design import has
from wordtrial.analysis.effects.comparison import Comparison, scores, trial_counts
from wordtrial.analysis.effects.interval import Estimate, Floats, difference, p_of_bound
from wordtrial.analysis.effects.paired import LEVELS, Cells
from wordtrial.analysis.effects.sequential import LOOKS
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.findings.room import lost_shares
from wordtrial.analysis.layout.tables import in_points
from wordtrial.analysis.loading.columns import FIRST_LOOK
from wordtrial.findings import Finding, withheld
from wordtrial.phrasing import counted, some

# Any reading moves an estimate a little, so a flip counts only with a sign that it is no accident.
# A weak sign is enough to doubt "helps" or "hurts". Both levels are divided among the arms.
SUGGESTIVE = 0.2
CLEAR = 0.01
SMALLEST_SHIFT = 0.5  # standard errors, unless the sign is clear
ITEMS_PER_KEY = 5
MOSTLY = 0.8
USUAL = 0.75  # the quantile of the cells' numbers of trials that counts as a full cell
_ERROR_COLUMNS = ("error", "errors", "error_message", "exception")
_NO_ERROR = ("", "0", "0.0", "false", "no", "none", "null", "nan", "n/a", "[]", "{}")
_DECIMAL = re.compile(r"-?\d{0,15}(?:\.(\d{1,20})|\d)")
_NEGATIONS = {"no", "not", "non"}


def rests_on(
    tested: Tested, code: str, how: str, reading: Estimate, p_accident: float
) -> Finding | None:
    """The caveat of a verdict that another reading overturns, or whose effect it mostly removes.

    Args:
        tested: The verdict.
        code: The caveat's code.
        how: What the verdict rests on, then the reading: "the token limit: without ...".
        reading: The effect in that reading, from `Comparison.estimate`.
        p_accident: The p of a sign that the arms differ in what the reading sets aside.
    """
    effect, margin = tested.comparison.effect, tested.margin
    if isnan(effect.p) or not p_accident * tested.family < SUGGESTIVE:
        return None
    clear = p_accident * tested.family < CLEAR
    if isnan(reading.p):
        return Finding(code, f"It rests on {how}, too few are left to tell.") if clear else None
    shift = abs(reading.value - effect.value)
    if shift < SMALLEST_SHIFT * effect.se and not (clear and shift):
        return None
    low, high = reading.interval(tested.alpha)
    side = int(low > 0) - int(high < 0)
    hides_loss = low <= -margin
    if tested.direction:
        resized = clear and shift > max(margin, abs(effect.value) / 2)
        overturned = side != tested.direction or resized
    elif tested.verdict == "no effect":
        overturned = clear and (hides_loss or high >= margin)
    else:
        overturned = clear and side != 0 and shift > effect.se
    if not (overturned or (clear and tested.no_worse and hides_loss)):
        return None
    found = in_points(reading.value, low, high)
    return Finding(
        code, f"It rests on {how}, the effect is {found}.", withholds=withheld(loss=hides_loss)
    )


def unless_it_holds(
    tested: Tested, code: str, how: str, readings: Sequence[Estimate], advice: str = ""
) -> Finding | None:
    """The caveat of a verdict that does not pass its own tests in each of these readings."""
    level, margin = tested.alpha / tested.family, tested.margin
    for reading in readings:
        low, high = reading.interval(tested.alpha) if not isnan(reading.p) else (-1.0, 1.0)
        allows_loss = not p_of_bound(reading, -margin) < level
        overturned = tested.no_worse and allows_loss
        if tested.direction:
            overturned |= int(low > 0) - int(high < 0) != tested.direction
        elif tested.verdict == "no effect":
            overturned |= not p_of_bound(reading, margin) < level
        if overturned:
            found = in_points(reading.value, low, high)
            text = f"It rests on {how}, the effect is {found}."
            return Finding(code, text, advice=advice, withholds=withheld(loss=allows_loss))
    return None


def _p_of_more(tested: Tested, sign: Estimate, favours_arm: int) -> float:
    """A sign's p. Against "helps" or "hurts", only one that would produce that verdict counts."""
    if not tested.direction:
        return sign.p
    return sign.p / 2 if sign.value * favours_arm * tested.direction > 0 else 1.0


def _without(
    comparison: Comparison, shares: Callable[[Cells], Floats], replies: str
) -> tuple[str, Estimate]:
    """The reading without the items that had such a reply in either arm, and its description."""
    affected = comparison.paired & (np.fmax(*comparison.arms(shares)) > 0)
    how = f"{replies}: without the {counted(comparison.items(affected), 'item')} that had one"
    return how, comparison.estimate(comparison.differences, ~affected)


def without_lost_replies(tested: Tested) -> Finding | None:
    """The verdict without the items that had a reply cut off, refused or unread."""
    comparison = tested.comparison
    how, reading = _without(comparison, lost_shares, "replies that were cut off, refused or unread")
    p = _p_of_more(tested, comparison.estimate(comparison.change(lost_shares)), -1)
    return rests_on(tested, "rests_on_lost_replies", how, reading, p)


def _guessed_shares(cells: Cells) -> Floats:
    return cells.means(cells.trials["answer_basis"].isin(["guessed"]))


def without_guessed_answers(tested: Tested) -> Finding | None:
    """The verdict without the items that had an answer guessed from prose."""
    comparison = tested.comparison
    if "answer_basis" not in comparison.cells.trials:
        return None
    how, reading = _without(comparison, _guessed_shares, "answers only guessed from prose")
    imbalance = comparison.estimate(comparison.change(_guessed_shares))
    # Guesses may be as common in both arms, and still be luckier in one. Either sign may point
    # either way, so it takes a stronger one.
    p = 3 * float(np.fmin(imbalance.p, difference(reading, comparison.effect).p))
    return rests_on(tested, "rests_on_guessed_answers", how, reading, p)


def _key_weights(cells: Cells) -> Floats:
    """Weights that make a task's keys count alike, where a few keys cover most of its items."""
    key = pd.factorize(cells.column("target"))[0] + 1
    once = np.unique(cells.item, return_index=True)[1]
    _, group = np.unique(cells.task * (key.max() + 1) + key, return_inverse=True)
    sizes = np.bincount(group[once])[group]
    common = (sizes >= ITEMS_PER_KEY) & (key > 0)
    items, covered, keys = (
        np.bincount(cells.task[once], values[once])[cells.task]
        for values in (np.ones(len(key)), common, common / sizes)
    )
    balanced = common & (covered >= MOSTLY * items)
    return np.where(balanced, covered / np.maximum(keys, 1) / sizes, 1.0)


def with_balanced_keys(tested: Tested) -> Finding | None:
    """The verdict with each key, such as A or B, weighing the same."""
    comparison = tested.comparison
    if "target" not in comparison.cells.trials:
        return None
    weights = comparison.cells.shared(_key_weights)
    reading = comparison.estimate(comparison.differences, weights=weights)
    how = "a leaning towards some answers: with every key counting the same"
    p = _p_of_more(tested, difference(comparison.effect, reading), 1)
    return rests_on(tested, "rests_on_answer_bias", how, reading, p)


def _papers_scores(cells: Cells) -> Floats:
    """Trials for which the paper has no extractor keep their score."""
    return cells.means(cells.trials["paper_correct"].fillna(cells.trials["correct"]))


def by_the_papers_extractor(tested: Tested) -> Finding | None:
    """The verdict with the answers read as the ban paper reads them."""
    comparison = tested.comparison
    if not has(comparison.cells.trials, "paper_correct"):
        return None
    differences = comparison.change(_papers_scores)
    reading = comparison.estimate(differences, comparison.paired)
    p = comparison.estimate(differences - comparison.differences).p
    how = "how answers are read: by the ban paper's extractor"
    # That extractor leaves many plain answers unread, so only a clear difference counts.
    return rests_on(tested, "extractor_dependence", how, reading, p) if p < CLEAR else None


def with_missing_items_at_worst(tested: Tested) -> Finding | None:
    """The verdict if the items that one arm lacks had all gone against it."""
    comparison = tested.comparison
    ours, theirs = comparison.arms(scores)
    missing = np.isnan(ours) != np.isnan(theirs)
    if tested.look and has(comparison.cells.trials, FIRST_LOOK):
        missing &= ~(comparison.cells.column(FIRST_LOOK) > tested.look).to_numpy()
    elif missing.any() and _was_overtaken(tested):
        missing &= np.isin(comparison.cells.cluster, comparison.cells.cluster[comparison.paired])
    if not missing.any():
        return None
    rows = comparison.paired | missing
    lopsided = comparison.estimate(np.isnan(ours) - np.isnan(theirs).astype(float), rows).p
    lack = (
        "without an accepted rewrite or a reply" if _is_rewritten(tested) else "that an arm lacks"
    )
    for score in {1: [0.0], -1: [1.0], 0: [0.0, 1.0]}[tested.direction]:
        filled = np.nan_to_num(ours, nan=score) - np.nan_to_num(theirs, nan=1 - score)
        reading = comparison.estimate(filled, rows)
        how = (
            f"leaving out {counted(comparison.items(missing), 'item')} {lack}: at their "
            f"{'best' if score else 'worst'} for {comparison.condition}"
        )
        many = abs(reading.value - comparison.effect.value) >= tested.margin
        if caveat := rests_on(tested, "missing_items", how, reading, 0 if many else 3 * lopsided):
            return caveat
    return None


def with_missing_repeats_at_worst(tested: Tested) -> Finding | None:
    """An arm lacks some repeats, which may be the very ones that went wrong."""
    comparison, paired = tested.comparison, tested.comparison.paired
    means, counts = comparison.arms(scores), comparison.arms(trial_counts)
    ours, theirs = (1 - np.minimum(n / np.quantile(n[paired], USUAL), 1) for n in counts)
    if not (ours != theirs)[paired].any() or _is_rewritten(tested):
        return None
    score = float(tested.direction < 0)
    filled = means[0] + ours * (score - means[0]) - means[1] - theirs * (1 - score - means[1])
    extreme = f"{'best' if score else 'worst'} for {comparison.condition}"
    how = f"leaving out repeats that an arm lacks: at their {extreme}"
    lopsided = comparison.estimate(ours - theirs, paired).p
    return rests_on(tested, "missing_repeats", how, comparison.estimate(filled), 20 * lopsided)


def given_up_in(tested: Tested) -> set[tuple[str, str, str, str]]:
    """Each model, task, item and arm of this comparison with a trial that the run gave up on."""
    comparison = tested.comparison
    cells, arms = comparison.cells, comparison.sides
    # Where the model is what the arms differ in, the table has one label for both.
    shared = cells.names["model"][0] if has(cells.trials, "arm_model") else None
    return {
        (shared or model, task, item, arms[arm])
        for model, task, item, arm in tested.design.given_up
        if arm in arms and (shared or model) in cells.names["model"] and task in cells.names["task"]
    }


def with_given_up_items_at_worst(tested: Tested) -> Finding | None:
    """The run gave up on some trials. The verdict stands if it holds however they had ended."""
    comparison, lost = tested.comparison, given_up_in(tested)
    if not lost:
        return None
    items = sorted({item for _, _, item, _ in lost})
    side, scores_at = ("best", [1.0]) if tested.direction < 0 else ("worst", [0.0])
    if tested.verdict == "no effect" or (tested.direction < 0 and tested.no_worse):
        side, scores_at = "worst or best", [0.0, 1.0]
    how = (
        f"leaving out {counted(len(items), 'item')} that kept failing ({some(items)}): at their "
        f"{side} for {comparison.condition}"
    )
    readings = [_with_filled_trials(comparison, lost, score) for score in scores_at]
    return unless_it_holds(tested, "given_up_items", how, readings)


def _with_filled_trials(
    comparison: Comparison, lost: set[tuple[str, str, str, str]], score: float
) -> Estimate:
    """The effect if the arm's lost trials had this score, and the reference's the opposite one."""
    trials, keys = comparison.cells.trials, [*LEVELS, "condition"]
    known = trials.reindex(columns=[*keys, "cluster", "correct"]).dropna(subset="correct")
    counts = known.groupby(keys, observed=True).size()
    usual = int(counts.quantile(USUAL, interpolation="lower"))
    added = [
        (*cell, score if cell[-1] == comparison.condition else 1 - score)
        for cell in sorted(lost)
        for _ in range(max(usual - counts.get(cell, 0), 1))
    ]
    filled = pd.concat([known, pd.DataFrame(added, columns=[*keys, "correct"])], ignore_index=True)
    filled["cluster"] = filled.groupby(["task", "item"])["cluster"].transform("first")
    return Comparison(Cells(filled), comparison.condition, comparison.reference).effect


def _was_overtaken(tested: Tested) -> bool:
    """Whether the baseline may have gone on to later items after this arm stopped."""
    if not tested.look or tested.look == LOOKS:
        return False
    return tested.look < max(tested.design.looks.values()) or not _is_rewritten(tested)


def _is_rewritten(tested: Tested) -> bool:
    trials, comparison = tested.comparison.cells.trials, tested.comparison
    rewritten = set(trials["condition"][translators(trials) != ""].unique())
    return bool(rewritten & comparison.sides.keys())


def _is_near_text(answer: str, key: str) -> bool:
    """One holds the other, as "Paris, France" and "It is Paris" hold "Paris"."""
    fewer, more = sorted((re.findall(r"\w+", text.casefold()) for text in (answer, key)), key=len)
    if not fewer or _NEGATIONS & (set(more) - set(fewer)):
        return False
    return f" {' '.join(fewer)} " in f" {' '.join(more)} "


def _is_near_number(answer: str, key: str) -> bool:
    """One is the other as a percentage, rounded to two decimals or more, or in unknown words."""
    if answer.lstrip("$€£").startswith(f"{key} "):  # its unit made it wrong, as "cans" for "tins"
        from wordtrial.scorers.answers.quantity import quantity_in  # only now: it imports Inspect

        return bool((given := quantity_in(answer)) and (given.unit.nouns or given.qualifier))
    found = [match for text in (answer, key) if (match := _DECIMAL.fullmatch(text))]
    if len(found) < 2:
        return False
    small, large = sorted((float(answer), float(key)), key=abs)
    if 0 < small < 1 and abs(100 * small - large) < 1e-9:
        return True
    fewer, more = sorted(len(match[1] or "") for match in found)
    return 2 <= fewer < more and abs(large - small) <= 0.5 * 10.0**-fewer


_IS_NEAR = {"text": _is_near_text, "number": _is_near_number}


def _near_misses(cells: Cells) -> Floats:
    trials = cells.trials
    wrong = trials["kind"].isin(list(_IS_NEAR)) & trials["correct"].isin([0])
    wrong &= trials["answer"].notna() & trials["target"].notna()
    near = wrong.to_numpy(dtype=bool, copy=True)
    rows = trials.loc[wrong, ["kind", "answer", "target"]].astype("str").to_numpy()
    near[near.copy()] = [_IS_NEAR[kind](answer, key) for kind, answer, key in rows]
    return cells.means(pd.Series(near))


def with_near_misses_right(tested: Tested) -> Finding | None:
    """The verdict if an answer that gives the key in another form counted as right."""
    comparison = tested.comparison
    if not {"kind", "answer", "target"} <= set(comparison.cells.trials):
        return None
    change = comparison.change(_near_misses)
    if not (change[comparison.paired] != 0).any():
        return None
    how = (
        "the form of answers: counting as right those that give the key in more or fewer words, "
        "rounded or as a percentage"
    )
    reading = comparison.estimate(comparison.differences + change)
    return rests_on(tested, "rests_on_near_misses", how, reading, comparison.estimate(change).p)


def _errors(cells: Cells) -> Floats:
    trials = cells.trials
    wrong = trials["correct"].isin([0])
    noted = pd.Series(False, trials.index)
    for column in trials.columns.intersection(list(_ERROR_COLUMNS)):
        noted |= ~trials[column].astype("str").fillna("").str.strip().str.lower().isin(_NO_ERROR)
    # A note on every wrong row says why it is wrong, and not that its call failed.
    return cells.means(noted & wrong & bool((wrong & ~noted).any()))


def without_errors(tested: Tested) -> Finding | None:
    """Another tool's table may score a failed call as wrong, and say so in a column of its own."""
    comparison = tested.comparison
    if not set(_ERROR_COLUMNS) & set(comparison.cells.trials):
        return None
    how, reading = _without(comparison, _errors, "rows with an error that were scored wrong")
    p = comparison.estimate(comparison.change(_errors)).p
    return rests_on(tested, "rests_on_errors", how, reading, p)
