"""Signs in the replies: misread answers, a changed format, and bans that changed nothing."""

import json
from collections.abc import Iterator, Sequence

import pandas as pd
from scipy.special import bdtrc  # the binomial's upper tail

from wordtrial.analysis.answers import chance_levels, is_option, option_counts
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects.compliance import hits_in, sampled_replies, watched_hits
from wordtrial.analysis.effects.interval import ALPHA, Floats
from wordtrial.analysis.effects.paired import Cells
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.findings import NOTHING, PASS, Finding
from wordtrial.language import Ban
from wordtrial.phrasing import some

FALSE_ALARM = 0.002  # the chance that the check fires on a clean study
MIN_ITEMS = 10
USUAL_FORM = 0.5  # of the baseline's replies
_WORD = r"[^\W_]+"
MIN_REPLIES = 10
RARELY = 0.05  # of replies: fewer with a banned word leave the ban nothing to remove
BARELY_REDUCED = 2 / 3  # of the baseline's hits per word
MOSTLY = 0.9  # of replies break the ban: enough alone where the baseline's hits are unknown
STILL_COMMON = 1 / 3  # of the baseline's hits per word, where replies mostly break the ban


def never_key_answers(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Wrong answers pile up on an option that is never the key, as after a misreading."""
    if not (has(trials, "answer") and has(trials, "target")):
        return
    closed = trials[["task", "item", "condition", "correct"]].assign(
        options=option_counts(trials),
        **{name: trials[name].astype("str").str.upper() for name in ("answer", "target")},
    )
    closed = closed[chance_levels(trials) > 0]
    wrong = closed[(closed["correct"] == 0) & closed["answer"].notna()]
    keys = closed.groupby("task")["target"].unique()
    candidates = [answer for answer in sorted(wrong["answer"].unique()) if is_option(answer)]
    for option in candidates:
        tasks = wrong["task"][wrong["answer"] == option].unique()
        exposed = wrong[wrong["task"].isin([task for task in tasks if option not in keys[task]])]
        if exposed.empty:
            continue
        # One task's pile must not hide among the others.
        parts = [exposed, *(part for _, part in exposed.groupby("task"))]
        piled = next((part for part in parts if _piles_on(part, option, len(parts))), None)
        if piled is None:
            continue
        chosen = piled[piled["answer"] == option]
        where = some(piled["task"].unique(), 7)
        by_arm = chosen["condition"].value_counts().sort_index()
        yield Finding(
            "never_key_answers",
            f'{len(chosen):,} of the {len(piled):,} wrong answers in {where} are "{option}", which '
            "is never the key there. The extractor may be misreading them.",
            f"By arm: {some((f'{arm} {count:,}' for arm, count in by_arm.items()), 20)}.",
            f'Read some replies that were scored as "{option}". If they choose another option, '
            "rescore them. If they do choose it, balance the keys.",
        )


def _piles_on(wrong: pd.DataFrame, option: str, tests: int) -> bool:
    """Each item counts once, since its repeats tend to fall for the same distractor."""
    by_item = wrong.assign(hit=wrong["answer"] == option).groupby(["task", "item"])
    shares = by_item["hit"].mean()
    expected = float((1 / (by_item["options"].first() - 1)).mean())
    if expected == 1:  # of two options, all wrong answers are the other one
        return len(shares) >= MIN_ITEMS
    p = bdtrc(int(shares.sum()) - 1, len(shares), expected)
    return bool(p < FALSE_ALARM / tests)


def format_changed(tested: Tested) -> Finding | None:
    """The baseline's bare answers or JSON became something else, which a program may not read.

    Our reader finds the answer in either form, so the score does not show this.
    """
    comparison = tested.comparison
    records = [
        one
        for arm in comparison.sides
        for one in tested.design.arm(arm).records
        if comparison.sides[arm] == comparison.reference
    ]
    if any(record.answer_request for record in records):
        return None  # the form of the answer was ours to ask for, and not the prompt's
    for form, shares in comparison.cells.shared(_format_shares).items():
        ours, theirs = comparison.columns(shares)
        mine, usual = (comparison.mean(arm).value for arm in (ours, theirs))
        is_clear = usual - mine >= USUAL_FORM or comparison.estimate(ours - theirs).p < ALPHA / 2
        if usual >= USUAL_FORM and usual - mine >= min(tested.margin, USUAL_FORM) and is_clear:
            text = (
                f"The format of the replies changed: {usual:.0%} are {form} under "
                f"{comparison.reference}, and {mine:.0%} under {comparison.condition}. They were "
                "read leniently, but a program that uses them may fail."
            )
            return Finding("format_changed", text, withholds=PASS)
    return None


def empty_replies(tested: Tested) -> Finding | None:
    """Checks that only forbid things, as `not-contains` does, are passed by saying nothing."""
    comparison = tested.comparison
    if not any(has(comparison.cells.trials, name) for name in ("reply_chars", "response")):
        return None
    rise = comparison.mean(comparison.change(_empty_and_passed)).value
    text = (
        f"Under {comparison.condition}, {rise:.0%} more of the replies are empty and still pass. "
        "Add a check that an empty reply would fail."
    )
    return Finding("empty_replies", text) if rise >= tested.margin else None


def _empty_and_passed(cells: Cells) -> Floats:
    trials = cells.trials
    is_ours = has(trials, "reply_chars")
    lengths = (
        trials["reply_chars"] if is_ours else trials["response"].fillna("").str.strip().str.len()
    )
    return cells.means((lengths == 0) & (trials["correct"] == 1))


def _format_shares(cells: Cells) -> dict[str, Floats]:
    """For each form that a program could rely on, its share of each cell's replies."""
    trials, forms = cells.trials, {}
    if not (has(trials, "words") or has(trials, "response")):
        return {}
    given = trials.reindex(columns=["words", "answer", "target", "is_json", "response"])
    is_json, length = given["is_json"], given["words"]
    if has(trials, "response") and not has(trials, "is_json"):  # another tool's table
        texts = given["response"].dropna().astype("str")
        is_json, length = texts.map(_is_json_text), texts.str.count(_WORD)
    if is_json.notna().any():
        forms["JSON alone"] = is_json.reindex(trials.index).astype("float64")
    answers = given["answer"].astype("str").fillna(given["target"].astype("str"))
    length = length.reindex(trials.index).astype("float64")
    is_bare = length <= answers.str.count(_WORD).astype("float64").clip(lower=1)
    forms["the bare answer"] = is_bare.astype("float64").where(length.notna() & answers.notna())
    return {form: cells.means(values) for form, values in forms.items()}


def ineffective_bans(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """A ban that the model ignored, or whose words it would not have used anyway."""
    counts = trials.reindex(columns=["model", "condition", "words", "violations"])
    in_baseline = trials["condition"] == design.baseline
    baseline = trials[in_baseline]
    sample: pd.Series | None = None
    for condition in sorted(set(trials["condition"].unique()) - {design.baseline}):
        arm = counts[counts["condition"] == condition].dropna(subset="violations")
        bans = design.arm(condition).bans
        if (arm.empty and not bans) or _bans_shared(bans, design):
            continue
        hits = watched_hits(baseline, condition, design)
        if hits is None and bans:
            sample = sampled_replies(baseline) if sample is None else sample
            hits = hits_in(sample, bans)
        if arm.empty:  # another tool's table, with replies but no counts
            own = hits_in(sampled_replies(trials[trials["condition"] == condition]), bans)
            arm = counts.assign(violations=own).dropna(subset="violations")
        before = counts[in_baseline].assign(violations=hits).dropna(subset="violations")
        if len(before) >= MIN_REPLIES and (before["violations"] > 0).mean() < RARELY:
            if design.arm(condition).role != "placebo":
                yield _nothing_to_remove(condition, before, design)
        elif any(record.enforced for record in design.arm(condition).records):
            continue  # no model can ignore that, and `enforcement_failed` reports a leak
        elif ignoring := dict(_ignoring_models(arm, before)):
            yield _ignored(condition, ignoring)


def _bans_shared(bans: Sequence[Ban], design: Design) -> bool:
    """A baseline that is under the same bans says nothing about their use without them."""
    shared = design.arm(design.baseline).bans
    return bool(bans) and all(ban in shared for ban in bans)


def _ignoring_models(arm: pd.DataFrame, before: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for model, replies in arm.groupby("model"):
        violating = replies["violations"] > 0
        if violating.sum() < MIN_REPLIES:
            continue
        evidence = f"{model} broke it in {violating.sum():,} of {len(replies):,} first replies"
        unbanned = before[before["model"] == model]
        if unbanned.empty:
            if violating.mean() >= MOSTLY:
                yield str(model), evidence
            continue
        # Per word, so that a reply which merely got shorter does not pass for a compliant one.
        per_word = replies["words"].sum() > 0 and unbanned["words"].sum() > 0
        rate, usual = (
            100 * part["violations"].sum() / (part["words"].sum() if per_word else len(part))
            for part in (replies, unbanned)
        )
        if rate >= usual * (STILL_COMMON if violating.mean() >= MOSTLY else BARELY_REDUCED):
            unit = "words" if per_word else "replies"
            rates = f"{rate:.1f} hits per 100 {unit} against the baseline's {usual:.1f}"
            yield str(model), f"{evidence}, with {rates}"


def _ignored(condition: str, ignoring: dict[str, str]) -> Finding:
    return Finding(
        "ban_ignored",
        f"The ban of {condition} was largely ignored by {some(ignoring)}, so the effect there is "
        "that of the instruction and not of avoiding the words.",
        f"{'; '.join(ignoring.values())}.",
        "Make the instruction plainer, or allow retries and read the accuracy after them.",
        withholds=NOTHING,
    )


def _nothing_to_remove(condition: str, before: pd.DataFrame, design: Design) -> Finding:
    return Finding(
        "nothing_to_remove",
        f"The ban of {condition} had nothing to remove: replies under {design.baseline} hardly "
        "ever use its words.",
        f"{(before['violations'] > 0).sum():,} of {len(before):,} baseline replies that were "
        "checked have a banned word.",
        "Read the effect as that of a placebo, or ban words that these models do use.",
        withholds=NOTHING,
    )


def _is_json_text(text: str) -> bool:
    """Whether the whole text is a JSON object or array, with no prose or code fence around it."""
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
