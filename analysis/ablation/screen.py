"""The screen of a prompt's rules: its design, and a verdict on each rule.

In the foldover design (Box and Wilson, 1951) an item is asked under some rules, then under the
others. The pair's difference is the sum of the rules' effects times their signs. The item's
difficulty cancels in it, and so does every two-way interaction.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import hadamard
from scipy.special import ndtri

from wordtrial.analysis.answers import chance_levels, is_lost
from wordtrial.analysis.design import has
from wordtrial.analysis.effects.interval import (
    ALPHA,
    RULE_OF_THREE,
    Estimate,
    Floats,
    Integers,
    t_estimate,
)
from wordtrial.analysis.effects.paired import adjusted
from wordtrial.analysis.findings.grader import (
    NEARLY_ALL,
    grades_itself,
    one_grade_for_all,
    swayed_by_order,
)
from wordtrial.analysis.findings.readings import SUGGESTIVE
from wordtrial.analysis.findings.room import MANY_LOST, ROOM
from wordtrial.analysis.grading.length import noticeable_gaps
from wordtrial.analysis.layout.tables import points
from wordtrial.findings import Finding

POWER = 0.8
HALVES = ("first_half", "second_half")  # the screen's arms
_MEASURES = ["correct", "lost", "words", "reply_chars", "input_tokens", "output_tokens"]

FEWEST_CHANGES = 10  # of score: fewer can all follow the length by luck


def foldover(pairs: int, rules: int, seed: int | tuple[int, int]) -> Integers:
    """A sign for each pair and rule, in orthogonal blocks. Any one row is a fair toss per rule."""
    rng, size = np.random.default_rng(seed), 1 << (rules - 1).bit_length()
    square = hadamard(size)
    blocks = [
        square[rng.permutation(size)][:, rng.permutation(size)[:rules]] * rng.choice((-1, 1), rules)
        for _ in range(ceil(pairs / size))
    ]
    return np.concatenate(blocks)[:pairs].astype("int64")


def estimates(
    differences: Floats, signs: Integers | Floats, cluster: Integers, *, is_score: bool = True
) -> list[Estimate]:
    """Each rule's effect by least squares, leaving out pairs whose difference is NaN.

    Errors are clustered, with residuals scaled by their leverage. As in `mean_difference`, ties in
    a score add the error of one item that might have moved.
    """
    known = ~np.isnan(differences)
    values, design = differences[known], signs[known].astype("float64")
    (pairs, rules), (_, group) = design.shape, np.unique(cluster[known], return_inverse=True)
    sizes = np.bincount(group)
    if len(sizes) < 2 or pairs < 2 * rules or np.linalg.matrix_rank(design) < rules:
        return [Estimate()] * rules
    weights = design @ np.linalg.inv(design.T @ design)
    effects, leverage = values @ weights, (weights * design).sum(axis=1)
    residuals = (values - design @ effects) / np.sqrt(np.maximum(1 - leverage, 1e-9))
    influence = np.zeros((len(sizes), rules))
    np.add.at(influence, group, weights * residuals[:, None])
    # A cluster's residuals also lose its own share of the estimate, which leverage leaves out.
    influence /= np.sqrt(1 - (sizes - 1) / pairs)[:, None]
    df = max(min(pairs**2 / float(sizes @ sizes) - 1, pairs - rules), 1)
    ties = float(np.mean((values == 0) | (abs(residuals) < 1e-9)))
    unseen = RULE_OF_THREE * ties**2 / len(sizes) if is_score else 0.0
    return [
        replace(t_estimate(float(effect), sqrt(own @ own + unseen**2), df), clusters=len(sizes))
        for effect, own in zip(effects, influence.T, strict=True)
    ]


def detectable_pp(pairs: int, rules: int, disagreement: float) -> float:
    """The effect that is found four times in five, if this share of pairs differ in their score."""
    return float(100 * (ndtri(1 - ALPHA / 2 / rules) + ndtri(POWER)) * sqrt(disagreement / pairs))


class HalfPairs:
    """A screen's trials, paired by item. `signs` has a row for each item."""

    def __init__(self, trials: pd.DataFrame, signs: pd.DataFrame) -> None:
        measured = trials.assign(lost=is_lost(trials).astype("float64")).set_index("item")
        self._first, self._second = (
            measured[measured["condition"] == arm].reindex(signs.index, columns=_MEASURES)
            for arm in HALVES
        )
        clusters = measured["cluster"].groupby(level=0).first().reindex(signs.index)
        self._signs, self._cluster = signs.to_numpy(), pd.factorize(clusters)[0]
        self.has_lost = (self._first["lost"] + self._second["lost"]).to_numpy() > 0

    def change(self, measure: str) -> Floats:
        """By pair, the first half's value less the second's."""
        return (self._first[measure] - self._second[measure]).to_numpy("float64")

    def length_gaps(self) -> Floats:
        """The log of how many times longer the first half's reply is."""
        words, characters = (
            np.log((1 + self._first[name]) / (1 + self._second[name])).to_numpy("float64")
            for name in ("words", "reply_chars")
        )
        return noticeable_gaps(words, characters)

    def effects(self, differences: Floats, *, is_score: bool = True) -> list[Estimate]:
        """Each rule's effect on a measure, from its change in each pair."""
        return estimates(differences, self._signs, self._cluster, is_score=is_score)

    def effects_beside(self, differences: Floats, other: Floats) -> list[Estimate]:
        """Each rule's effect with the other measure held level, and last that measure's own."""
        return estimates(differences, np.column_stack([self._signs, other]), self._cluster)


def rule_effects(
    trials: pd.DataFrame, signs: pd.DataFrame, rules: pd.DataFrame, margin_pp: float
) -> pd.DataFrame:
    """The effect of having each rule, best first, and whether the pruned prompt drops it.

    "Helps" and "hurts" have Holm's correction. "No effect" is an interval inside the margin, with
    none: it only proposes a cut, which is then tested. Most caveats make it inconclusive.

    Args:
        trials: Those of the arms in `HALVES`.
        signs: By item and rule, 1 where the first half has the rule, and otherwise -1.
        rules: In the order of those columns: `rule`, `text` and an estimate of `tokens`.
        margin_pp: The margin for "no effect".
    """
    pairs, margin = HalfPairs(trials, signs), margin_pp / 100
    score, lost = pairs.change("correct"), pairs.change("lost")
    effects, losses = pairs.effects(score), pairs.effects(lost)
    readings = (pairs.effects(np.where(pairs.has_lost, np.nan, score)), pairs.effects(score + lost))
    words, read, written = (
        pairs.effects(pairs.change(measure), is_score=False)
        for measure in ("words", "input_tokens", "output_tokens")
    )
    p_adjusted = adjusted(pd.Series([effect.p for effect in effects]), "holm")
    no_room = list(_no_room(trials, margin))
    grader = _GraderChecks(trials, pairs, margin) if has(trials, "grade") else None

    def row(n: int, rule: dict[Any, Any]) -> dict[str, Any]:
        effect, verdict, caveats = effects[n], "inconclusive", no_room
        if p_adjusted[n] < ALPHA:
            verdict = "helps" if effect.value > 0 else "hurts"
            caveats = list(_rests_on_lost(effect, losses[n], [one[n] for one in readings]))
        elif -margin < effect.low and effect.high < margin:
            verdict = "no effect"
        if grader:
            caveats = [*caveats, *grader.caveats(n, effect, is_clear=p_adjusted[n] < ALPHA)]
        verdict = (
            "inconclusive"
            if any("no_effect" in caveat.withholds for caveat in caveats)
            else verdict
        )
        return {
            "rule": rule["rule"],
            "text": rule["text"],
            "place": n,
            "effect_pp": 100 * effect.value,
            "low_pp": 100 * effect.low,
            "high_pp": 100 * effect.high,
            "verdict": verdict,
            # The same regression on the calls' input tokens counts them as the model does.
            "tokens": round(read[n].value) if read[n].value >= 1 else rule["tokens"],
            "dropped": verdict in ("hurts", "no effect"),
            "reply_words": words[n].value,
            "reply_words_low": words[n].low,
            "reply_words_high": words[n].high,
            "reply_tokens": written[n].value,
            "lost_replies_pp": 100 * losses[n].value,
            "p": effect.p,
            "p_adjusted": p_adjusted[n],
            "margin_pp": margin_pp,
            "pairs": int(np.sum(~np.isnan(score))),
            "caveats": " ".join(caveat.code for caveat in caveats),
            "caveat_text": "\n".join(caveat.message for caveat in caveats),
        }

    table = pd.DataFrame(row(n, rule) for n, rule in enumerate(rules.to_dict("records")))
    return table.sort_values("effect_pp", ascending=False, kind="stable", ignore_index=True)


def _rests_on_lost(effect: Estimate, loss: Estimate, readings: list[Estimate]) -> Iterator[Finding]:
    """The readings leave out the pairs with a lost reply, or count such replies as right."""
    could_explain = loss.p < SUGGESTIVE and loss.value * effect.value < 0
    if could_explain and not any(r.p < ALPHA and r.value * effect.value > 0 for r in readings):
        yield Finding(
            "rests_on_lost_replies",
            "Its effect rests on replies that were cut off, refused or unread, whose share it "
            f"changes by {points(100 * loss.value)} points. If they were cut off, raise "
            "--max-tokens.",
        )


def _no_room(trials: pd.DataFrame, margin: float) -> Iterator[Finding]:
    """Why the screen could have missed any rule's effect."""
    right, chance = trials["correct"].mean(), float(chance_levels(trials).mean())
    scored = f"the half prompts score {right:.1%}"
    if right - chance < max(margin, ROOM):
        guess = f", where guessing gives {chance:.0%}" if chance else ""
        text = f"There was no room to show a loss: {scored}{guess}."
        yield Finding("at_chance" if chance else "at_floor", text)
    if 1 - right <= max(margin, ROOM):
        yield Finding(
            "at_ceiling", f"There was no room to show a gain: {scored}. Use harder items."
        )
    if (lost := is_lost(trials).mean()) >= MANY_LOST:
        text = f"{lost:.0%} of replies were cut off, refused or unread, and could show no skill."
        yield Finding("lost_replies", text)


class _GraderChecks:
    """Where a model graded a screen: could a rule's verdict be the grader's doing?"""

    def __init__(self, trials: pd.DataFrame, pairs: HalfPairs, margin: float) -> None:
        score, gaps = pairs.change("correct"), pairs.length_gaps()
        self._margin, self._ungraded = margin, float(np.isnan(score).mean())
        self._along = np.sign(score * gaps)[np.nan_to_num(score).round(9) != 0]
        self._lengthening = pairs.effects(gaps, is_score=False)
        *self._at_equal_length, self._taste = pairs.effects_beside(score, gaps)
        self._order, self._alike = swayed_by_order(trials), one_grade_for_all(trials)
        self._itself = grades_itself(trials)

    def caveats(self, rule: int, effect: Estimate, *, is_clear: bool) -> Iterator[Finding]:
        """`is_clear` says that the rule helps or hurts, which a blunt grader could not fake."""
        if self._ungraded >= (abs(effect.value) / 2 if is_clear else self._margin):
            text = f"The grader gave no verdict in {self._ungraded:.0%} of the pairs."
            yield Finding("ungraded_replies", text)
        if text := self._follows_length() or (self._goes(rule, effect) if is_clear else ""):
            yield Finding("rests_on_length", text)
        blunt = () if is_clear else (self._order, self._alike)
        yield from filter(None, (*blunt, self._itself))

    def _follows_length(self) -> str:
        for side, word in ((1, "longer"), (-1, "shorter")):
            share = np.mean(self._along == side) if len(self._along) >= FEWEST_CHANGES else 0
            if share >= NEARLY_ALL:
                return (
                    f"The grader may judge by length alone: where a pair's scores differ, the "
                    f"{word} reply has the better one {share:.0%} of the time."
                )
        return ""

    def _goes(self, rule: int, effect: Estimate) -> str:
        length, reading = self._lengthening[rule], self._at_equal_length[rule]
        could_explain = length.p < ALPHA and self._taste.p < ALPHA
        could_explain &= length.value * self._taste.value * effect.value > 0
        if could_explain and not (reading.p < ALPHA and reading.value * effect.value > 0):
            return "It changes the replies' length, and at equal length its effect is not clear."
        return ""
