"""Signs that the accuracy measures the reading of answers, or has no room to move."""

from collections.abc import Iterator
from math import sqrt

import pandas as pd
from scipy import stats

from wordtrial.analysis.default.paired import Estimate, cell_means, contrast
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.loading.notes import some
from wordtrial.analysis.warnings.finding import Finding

FALSE_ALARM = 0.002  # the chance that one check fires on a clean study
SMALLEST_GAP = 0.02  # between arms; a smaller one is not worth a warning
MIN_ITEMS = 10
NEAR_CHANCE = 0.10
CEILING = 0.95
CEILING_OF_PART = 0.98  # one task or model among several is noisier, and matters less


def never_key_answers(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    if not (has(trials, "answer") and has(trials, "target")):
        return
    closed = _with_options(trials, ["task", "item", "condition", "correct", "answer"])
    closed = closed[closed["options"] > 1].assign(answer=closed["answer"].str.upper())
    wrong = closed[(closed["correct"] == 0) & closed["answer"].notna()]
    keys = closed.groupby("task")["target"].unique()
    candidates = [answer for answer in sorted(wrong["answer"].unique()) if _is_option(answer)]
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


def _is_option(answer: str) -> bool:
    return (len(answer) == 1 and answer.isalpha()) or answer in ("VALID", "INVALID")


def _with_options(trials: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These columns, `target` and `options`. Where not recorded, options are the letters seen."""
    table = trials.reindex(columns=[*columns, "target", "options"])
    table["target"] = table["target"].astype("str").str.upper()
    answers = trials.reindex(columns=["answer"])["answer"].astype("str").str.upper()
    for _, task in table[table["options"].isna()].groupby("task"):
        keys = set(task["target"].dropna().unique())
        seen = keys | set(filter(_is_option, answers[task.index].dropna().unique()))
        letters = [ord(one) - ord("A") + 1 for one in seen if len(one) == 1 and "A" <= one <= "J"]
        options = 2 if keys & {"VALID", "INVALID"} else max([len(seen), *letters])
        table.loc[task.index, "options"] = options if keys and all(map(_is_option, keys)) else 0
    return table


def _piles_on(wrong: pd.DataFrame, option: str, tests: int) -> bool:
    """Each item counts once, since its repeats tend to fall for the same distractor."""
    by_item = wrong.assign(hit=wrong["answer"] == option).groupby(["task", "item"])
    shares = by_item["hit"].mean()
    expected = float((1 / (by_item["options"].first() - 1)).mean())
    if expected == 1:  # of two options, all wrong answers are the other one
        return len(shares) >= MIN_ITEMS
    p = stats.binom.sf(int(shares.sum()) - 1, len(shares), expected)
    return bool(p < FALSE_ALARM / tests)


def answer_rate_differs(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    for arm, gap in _gaps(trials, "answered", design):
        yield Finding(
            "answer_rate_differs",
            f"{arm} gives a readable answer {_more_or_less(gap)} often than {design.baseline}, so "
            "part of its effect is format and not reasoning.",
            _evidence("answer rate", gap),
            "See the table that splits each effect, and read some replies without an answer.",
        )


def cut_off_differs(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    for arm, gap in _gaps(trials, "cut_off", design):
        yield Finding(
            "cut_off_differs",
            f"Replies under {arm} are cut off {_more_or_less(gap)} often than under "
            f"{design.baseline}, so its effect depends on the token limit.",
            _evidence("cut-off rate", gap),
            "Raise max_tokens and run again, unless this is the limit that you will deploy.",
        )


def extractor_dependence(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    if not has(trials, "paper_correct"):
        return
    # Trials that the paper's extractor cannot read at all keep their score.
    shifted = trials.assign(shift=(trials["paper_correct"] - trials["correct"]).fillna(0))
    for arm, gap in _gaps(shifted, "shift", design):
        yield Finding(
            "extractor_dependence",
            f"The effect of {arm} depends on the extractor: the paper's would move it by "
            f"{100 * gap.value:+.1f} points.",
            _evidence("effect", gap),
            "Read the trials where `answer` and `paper_answer` differ before citing either effect.",
        )


def _gaps(trials: pd.DataFrame, measure: str, design: Design) -> Iterator[tuple[str, Estimate]]:
    if not has(trials, measure):
        return
    cells = cell_means(trials, measure)
    arms = [str(arm) for arm in cells if arm != design.baseline]
    for arm in arms:
        gap = contrast(cells, {arm: 1, design.baseline: -1})
        if abs(gap.value) >= SMALLEST_GAP and gap.p < FALSE_ALARM / len(arms):
            yield arm, gap


def _more_or_less(gap: Estimate) -> str:
    return f"{100 * abs(gap.value):.1f} points {'more' if gap.value > 0 else 'less'}"


def _evidence(what: str, gap: Estimate) -> str:
    return (
        f"The {what} differs by {100 * gap.value:+.1f} points (95% interval {100 * gap.low:+.1f} "
        f"to {100 * gap.high:+.1f}) on {gap.items:,} items."
    )


def at_chance(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    table = _with_options(trials, ["model", "task", "item", "correct"])
    table["chance"] = (1 / table["options"]).where(table["options"] > 1, 0)
    found = {}
    for place, part in _parts(table):
        items = part.groupby(["task", "item"])[["correct", "chance"]].mean()
        lead = items["correct"] - items["chance"]
        lowest = lead.mean() - 2 * lead.std() / sqrt(len(lead))
        if len(lead) >= MIN_ITEMS and lead.mean() < NEAR_CHANCE and lowest < SMALLEST_GAP:
            accuracy, chance = items.mean()
            found[place] = f"{accuracy:.1%} {place}, where guessing gives {chance:.0%}"
    if found:
        yield Finding(
            "at_chance",
            f"Accuracy is no better than chance {_places(found)}, so wording has little to change.",
            f"Over all arms: {'; '.join(found.values())}.",
            "Check the keys and some replies. If both are sound, use easier items.",
        )


def at_ceiling(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    baseline = trials.loc[trials["condition"] == design.baseline, ["model", "task", "correct"]]
    found = {
        place: f"{part['correct'].mean():.1%} of {len(part):,} trials {place}"
        for place, part in _parts(baseline)
        if part["correct"].mean() >= (CEILING if part is baseline else CEILING_OF_PART)
        and (part is baseline or len(part) >= 4 * MIN_ITEMS)
    }
    if found:
        yield Finding(
            "at_ceiling",
            f"Accuracy under {design.baseline} is at the ceiling {_places(found)}, so a gain "
            "could not show there.",
            f"Right answers: {'; '.join(found.values())}.",
            "Use harder items, such as generated ones of a higher difficulty.",
        )


def _parts(trials: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "overall", trials
    for column, word in (("task", "on"), ("model", "for")):
        if trials[column].nunique() > 1:
            yield from ((f"{word} {name}", part) for name, part in trials.groupby(column))


def _places(found: dict[str, str]) -> str:
    return "overall" if "overall" in found else some(found)
