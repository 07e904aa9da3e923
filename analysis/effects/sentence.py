"""A row of the table of effects, in words."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

import pandas as pd

from wordtrial.analysis.effects.interval import ALPHA
from wordtrial.analysis.effects.sequential import LOOKS
from wordtrial.analysis.effects.wordings import FEWEST_WORDINGS
from wordtrial.analysis.layout.tables import decimal, interval, p_value, points
from wordtrial.phrasing import counted, some

MOST_NAMED = 10  # cases


class Statement(NamedTuple):
    """A verdict in words, in the parts that a page sets differently."""

    claim: str  # completes a sentence that starts with the arm's name
    caveats: tuple[str, ...]  # the findings' sentences, which belong right beside the claim
    limits: tuple[str, ...]  # sentences that qualify the claim, though nothing went wrong
    evidence: str
    scope: str  # which models and wordings it is about


def statement(row: Any) -> Statement:
    """The words for one of `effects.itertuples()`."""
    caveats = tuple(row.caveat_text.splitlines()) if isinstance(row.caveat_text, str) else ()
    scope = f"{_wordings(row)} {_scope(row)}" if row.models else ""
    return Statement(_claim(row, len(caveats)), caveats, tuple(_limits(row)), _evidence(row), scope)


def sentence(row: Any) -> str:
    """The whole statement as one paragraph."""
    claim, caveats, limits, evidence, scope = statement(row)
    return " ".join([f"{row.condition} {claim}.", *caveats, *limits, evidence, scope]).strip()


def broken_cases(row: Any) -> list[str]:
    """The names of the cases that the row's arm is shown to have broken."""
    return str(_optional(row, "broke") or "").splitlines()


def where(row: Any) -> str:
    """What the verdict is about."""
    if row.scope != "cases":
        return "on items like these"
    return "on this case" if row.items == 1 else f"on these {row.items:,} cases"


def _claim(row: Any, caveats: int) -> str:
    margin = f"{row.margin_pp:g} point{'' if row.margin_pp == 1 else 's'}"
    is_on_cases, is_tolerated = row.scope == "cases", row.no_worse and broken_cases(row)
    if ":" in str(_optional(row, "term")):
        claim = f"{_interaction(row, margin)} {where(row)}"
    elif row.verdict == "no effect":
        claim = f"has no effect beyond ±{margin} {where(row)}"
    elif _rests_on_single_cases(row):
        claim = f"{row.verdict} {where(row)}"
    elif row.verdict != "inconclusive":
        claim = f"{row.verdict}, by {decimal(abs(row.effect_pp), 1)} points {where(row)}"
        if row.verdict == "hurts" and row.no_worse and not (is_on_cases and is_tolerated):
            claim += f", which is within the margin of {margin}"
    elif is_on_cases and broken_cases(row):
        claim = f"has mixed results {where(row)}"
    elif row.no_worse:
        claim = f"is no worse, to within {margin}, {where(row)}"
    else:
        claim = f"is inconclusive {where(row)}"
    if caveats:
        claim += f", with {'a caveat' if caveats == 1 else f'{caveats} caveats'}"
    return claim


def _rests_on_single_cases(row: Any) -> bool:
    """Whether cases that broke or were fixed give the verdict, where the mean alone would not."""
    return row.scope == "cases" and row.verdict in ("helps", "hurts") and not row.p_adjusted < ALPHA


def _interaction(row: Any, margin: str) -> str:
    if row.verdict == "no effect":
        return f"gives the sum of their effects, to within ±{margin},"
    if row.verdict == "inconclusive":
        return "may or may not give the sum of their effects"
    size = f"{decimal(abs(row.effect_pp), 1)} points {'more' if row.effect_pp > 0 else 'less'}"
    return f"gives {size} than the sum of their effects"


def _optional(row: Any, column: str) -> Any:
    """A column that only some rows have, or None."""
    value = getattr(row, column, None)
    return None if pd.isna(value) else value


def _changed_cases(row: Any) -> Iterator[str]:
    for verb, column in (("breaks", "broke"), ("fixes", "fixed")):
        if names := str(_optional(row, column) or "").splitlines():
            yield f"It {verb} {counted(len(names), 'case')}: {some(names, MOST_NAMED)}."
    if row.scope == "cases" and row.no_worse and broken_cases(row):
        yield "That is tolerated on request, and it is no worse on the others."


def _limits(row: Any) -> Iterator[str]:
    is_corrected = _optional(row, "as_graded_pp") is not None
    yield from _changed_cases(row)
    yield from filter(None, [_optional(row, "depends_on")])
    if ":" in str(_optional(row, "term")):
        return
    if row.pass_withheld_by and row.verdict in ("helps", "no effect"):
        yield "So it does not count as shown to be no worse."
    if row.accepted:
        yield f"Waived on request: {', '.join(row.accepted.split())}."
    if row.rare_harm:
        sample = "The labels" if is_corrected else f"These {row.items:,} items"
        yield f"{sample} cannot rule out a rare, large harm that would undo the gain."
    if is_corrected:
        yield (
            "The effect is corrected by the labels. The grader's own scores give "
            f"{points(row.as_graded_pp)} points."
        )
    elif grader := _optional(row, "grader"):
        yield f"This is the judgement of the grader, {grader}, and no labels correct it."
    if times := _optional(row, "times_judged"):
        yield f"This is look {times:.0f} at a study that grew or changed, so the test is stricter."
    if tries := _optional(row, "tries"):
        yield f"{tries:.0f} prompts have been tried on these items, and “helps” allows for that."


def _evidence(row: Any) -> str:
    if pd.isna(row.effect_pp):
        return f"No item was scored in a way that compares this arm with {row.reference}."
    accuracy = _scores(row)
    if term := _optional(row, "term"):
        accuracy = "The interaction" if ":" in term else f"{accuracy} at {row.reference}"
    if row.scope == "cases":
        accuracy += f", in {counted(int(row.repeats), 'trial')} of each case"
    if pd.isna(row.p):
        return f"{accuracy}, on too few items for an interval."
    p, look = p_value(row.p_adjusted), _optional(row, "look")
    is_repeated = look or _optional(row, "times_judged") or _optional(row, "in_rounds")
    evidence = (
        f"{accuracy}: {points(row.effect_pp)} points ({'repeated ' if is_repeated else ''}"
        f"95% interval {interval(row.low_pp, row.high_pp)}, "
        f"adjusted p {'< 0.001' if '<' in p else '= ' + p})."
    )
    if row.verdict == "inconclusive":
        more_items = "" if row.scope == "cases" else _what_would_settle(row)
        return " ".join(filter(None, [evidence, more_items, _what_repeats_would_settle(row)]))
    if _rests_on_single_cases(row):
        evidence += " The verdict comes from the tests of single cases, and not from this mean."
    if look and look < LOOKS:
        high = "" if row.verdict == "no effect" else ", and an effect that stops early runs high"
        evidence += f" The verdict was reached at look {look} of {LOOKS}{high}."
    return evidence


def _scores(row: Any) -> str:
    ours, theirs = f"{row.accuracy_pct:.1f}%", f"{row.reference_pct:.1f}%"
    grade = getattr(row, "grade", None)
    if grade == "pairwise":
        return f"It wins {ours} of the pairs against {theirs}, with ties shared"
    if isinstance(grade, str):
        return f"A mean grade of {ours} against {theirs}"
    return f"{ours} correct against {theirs}"


def _what_would_settle(row: Any) -> str:
    if "interim" in str(row.caveats).split():
        return "The rest of the study may settle it."
    if _optional(row, "as_graded_pp") is not None and not row.no_effect_withheld_by:
        return "More labels would narrow the interval."
    if pd.isna(row.items_needed):
        if row.wordings >= FEWEST_WORDINGS and row.wording_sd_pp > 0:
            return "It would take more wordings to settle it, and not only more items."
        return "" if row.no_worse else "More items like these would not settle it."
    advice = f"A new study of about {_size(row, row.items_needed)} would settle it at worst"
    if row.items_for_effect > row.items_needed:
        advice += f"; telling an effect this small from none would take {row.items_for_effect:,.0f}"
    elif pd.notna(row.items_for_effect):
        advice += f", and {_size(row, row.items_for_effect)} would likely confirm the effect seen"
    if row.items >= 2 * row.clusters:
        advice += ". It takes new clusters: more items in the same ones cannot be relied on to help"
    if -row.margin_pp < row.low_pp and row.high_pp < row.margin_pp:
        return (
            "The interval is inside the margin, but not by enough to allow for the number of arms "
            f"and for a rare, large change. {advice}."
        )
    return f"{advice}."


def _what_repeats_would_settle(row: Any) -> str:
    if pd.isna(row.repeats_needed) or "interim" in str(row.caveats).split():
        return ""
    if _optional(row, "term") or (_optional(row, "wordings") or 1) > 1:
        return ""  # such a study cannot run in the cases scope
    repeats = f"about {row.repeats_needed:,.0f} repeats of each"
    if row.scope != "cases":
        return (
            f"For a verdict on just these items, use --scope cases, which would likely take "
            f"{repeats}."
        )
    if broken_cases(row) or row.repeats_needed <= row.repeats:
        return ""
    return f"If the arms are alike, {repeats} case would likely show it."


def _size(row: Any, items: float) -> str:
    clusters = ceil(round(items * row.clusters / row.items, 6))
    return f"{items:,.0f} items" + (f" in {clusters:,} clusters" if clusters < items else "")


def _wordings(row: Any) -> str:
    """Whether the verdict is about the texts that were tried, or about the rule they state."""
    own, spread = int(_optional(row, "condition_wordings") or row.wordings), ""
    if pd.notna(row.wording_sd_pp):
        spread = f", whose effects have an SD of {decimal(row.wording_sd_pp, 1)} points"
    if own >= FEWEST_WORDINGS and row.scope != "cases":
        return f"The interval allows for the variation between {own} wordings{spread}."
    about = "this wording" if own == 1 else f"these {own} wordings"
    if row.wordings > own:
        others = f"{row.wordings} wordings of {row.reference}"
        return f"The result is about {about} only, against {others}{spread}."
    return f"The result is about {about} only{spread}."


def _scope(row: Any) -> str:
    if row.scope == "cases":
        return "It says nothing about other items, or other models."
    if row.models == 1:
        return "This is about this model only."
    if pd.isna(row.another_model_low_pp):
        return f"This is about these {row.models} models only."
    expected = interval(row.another_model_low_pp, row.another_model_high_pp)
    return f"This is about these {row.models} models; on another like them, expect {expected}."
