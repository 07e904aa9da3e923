"""Each ban's gain beside its monitoring load, its disruption and their ratio.

Monitoring load is the share of the control's sentences that hold a banned word. Disruption is how
much further a ban moves a reply than asking again does.

Trial i of the ban is set against the control's next trial, j, and so is trial i of the control.
The two distances then share their temperatures, and neither compares trials of the same number,
which share a seed. Where the ban changes nothing, their difference is zero on average.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, nan
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from wordtrial.analysis.design import Design, UnsupportedError, has, require
from wordtrial.analysis.effects.costs import cell_medians, median_change
from wordtrial.analysis.effects.interval import Estimate
from wordtrial.analysis.effects.paired import cell_means, contrast
from wordtrial.analysis.layout.drawing import AXIS, Plot, label
from wordtrial.analysis.papers.theory.jackknife import Statistic, mean, quotient, rate
from wordtrial.analysis.papers.theory.odds import ban_arms
from wordtrial.language import Ban, builtin_ban, visible_text, words
from wordtrial.language.tokens import Tokens
from wordtrial.language.violations import Checker
from wordtrial.records import WATCHED_BANS

ALL_MODELS = "all models"
Reply = tuple[int, str, int, float, str]  # row, condition, trial, temperature, text
_UNKNOWN_TEMPERATURE = -1.0
_AXES = {
    "load": "Monitoring load (% of sentences)",
    "disruption": "Disruption (% of words)",
}
_POINT, _LINE = "#1b63a8", "#9db9d6"
_WIDTH, _PANEL_HEIGHT, _KEY_LINE = 6.6, 2.9, 0.19


def monitoring_loads(
    trials: pd.DataFrame, design: Design, arms: Sequence[str]
) -> dict[str, Statistic]:
    """By arm, on the items that it ran. Only the watched bans have a load without the replies."""
    columns, to_count = {}, {}
    for arm in arms:
        bans = design.arm(arm).bans
        watched = [f"{name}_sentences" for name in WATCHED_BANS if bans == (builtin_ban(name),)]
        if watched and has(trials, watched[0]) and has(trials, "sentences"):
            columns[arm] = trials[watched[0]], trials["sentences"]
        elif bans and has(trials, "response"):
            to_count[arm] = bans
    if to_count:
        replies = trials["response"].where(trials["condition"] == design.baseline)
        hit, sentences = _count_sentences(replies, to_count)
        columns |= {arm: (hit[arm], sentences) for arm in to_count}
    if not columns:
        return {}
    ran = cell_means(trials).notna()
    loads = {}
    for arm, counts in columns.items():
        with_word, in_all = _control_cells(trials, design, *counts)
        loads[arm] = rate(with_word.where(ran[arm].to_numpy()), in_all)
    return loads


def _count_sentences(
    replies: pd.Series, bans: Mapping[str, Sequence[Ban]]
) -> tuple[pd.DataFrame, pd.Series]:
    """For each reply, its sentences that break each arm's ban, and its sentences in all."""
    hit, sentences = [], []
    for reply in replies:
        if not isinstance(reply, str):
            hit.append([nan] * len(bans))
            sentences.append(nan)
            continue
        tokens = Tokens(visible_text(reply))
        checker = Checker(tokens)
        starts = ([found[0][0] for found in checker.hits(own)] for own in bans.values())
        hit.append([len(set(map(tokens.sentence_at, each))) for each in starts])
        sentences.append(len(tokens.sentences))
    counts = pd.Series(sentences, replies.index, dtype="float64")
    return pd.DataFrame(hit, replies.index, list(bans), dtype="float64"), counts


def _control_cells(
    trials: pd.DataFrame, design: Design, amounts: pd.Series, sizes: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """The control's means by model and item, from the trials that have both counts."""
    known = amounts.notna() & (sizes > 0)
    counted = trials.assign(amount=amounts.where(known), size=sizes.where(known))
    control = design.baseline
    return cell_means(counted, "amount")[control], cell_means(counted, "size")[control]


def fillers_against_be(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Whether the control's sentences hold a filler word more often than a form of *be*."""
    control = trials[trials["condition"] == design.baseline]
    if control.empty:
        raise UnsupportedError(f"the trials have no baseline {design.baseline!r}")
    if design.arm(design.baseline).bans:
        raise UnsupportedError("the baseline has a ban, so its replies are not unconstrained")
    if not has(control, "neutral_ban_sentences") and has(control, "response"):
        bans = {f"{name}_sentences": [builtin_ban(name)] for name in ("neutral_ban", "e_prime")}
        hit, sentences = _count_sentences(control["response"], bans)
        control = control.assign(sentences=sentences, **{name: hit[name] for name in bans})
    require(control, "sentences", "neutral_ban_sentences", "e_prime_sentences")
    sizes = control["sentences"]
    fillers, sentences = _control_cells(control, design, control["neutral_ban_sentences"], sizes)
    be, _ = _control_cells(control, design, control["e_prime_sentences"], sizes)
    models = sentences.index.get_level_values("model")
    groups = {str(model): sentences.where(models == model) for model in models.unique()}
    groups = {ALL_MODELS: sentences} | groups if len(groups) > 1 else groups
    return pd.DataFrame(
        {"model": name} | _comparison(fillers, be, sizes) for name, sizes in groups.items()
    )


def _comparison(fillers: pd.Series, be: pd.Series, sentences: pd.Series) -> dict[str, object]:
    filler_share, be_share = rate(fillers, sentences), rate(be, sentences)
    difference = (filler_share - be_share).estimate()
    more_frequent = "fillers" if difference.low > 0 else "be" if difference.high < 0 else "unclear"
    return {
        "more_frequent": more_frequent,
        "fillers_pct": 100 * filler_share.value,
        "be_pct": 100 * be_share.value,
        "difference_pp": 100 * difference.value,
        "low_pp": 100 * difference.low,
        "high_pp": 100 * difference.high,
    }


def disruptions(trials: pd.DataFrame, design: Design, arms: Sequence[str]) -> dict[str, Statistic]:
    """By arm, as a share of the longer reply's words. Empty without the replies."""
    if not has(trials, "response"):
        return {}
    excess = np.full(len(trials), nan)
    for replies in _replies_by_item(trials, [design.baseline, *arms]):
        for row, distance in _excess_distances(replies, design.baseline):
            excess[row] = distance
    cells = cell_means(trials.assign(excess=excess), "excess")
    return {arm: mean(cells[arm], padded=False) for arm in arms if cells[arm].notna().any()}


def _replies_by_item(trials: pd.DataFrame, arms: Sequence[str]) -> Iterator[list[Reply]]:
    table = trials.reindex(columns=["condition", "trial", "temperature", "response"])
    table = table.fillna({"temperature": _UNKNOWN_TEMPERATURE}).reset_index(drop=True)
    wanted = (table["condition"].isin(arms) & table["response"].notna()).to_numpy()
    items = trials.groupby(["model", "task", "item"], observed=True).indices
    columns = [table[name].array for name in table]
    for rows in map(np.asarray, items.values()):
        kept = rows[wanted[rows]]
        yield list(zip(kept, *(column[kept] for column in columns), strict=True))


def _excess_distances(replies: Sequence[Reply], baseline: str) -> Iterator[tuple[int, float]]:
    control = sorted(
        (trial, temperature, _tokens(text))
        for _, condition, trial, temperature, text in replies
        if condition == baseline
    )
    if len(control) < 2:
        return
    anchors = {}
    for place, (trial, temperature, tokens) in enumerate(control):
        following = control[(place + 1) % len(control)][2]
        anchors[trial, temperature] = following, Levenshtein.normalized_distance(tokens, following)
    for row, condition, trial, temperature, text in replies:
        if condition != baseline and (trial, temperature) in anchors:
            following, by_chance = anchors[trial, temperature]
            yield row, Levenshtein.normalized_distance(_tokens(text), following) - by_chance


def _tokens(reply: str) -> list[str]:
    return words(visible_text(reply).lower())


def monitoring_ratio(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each ban, with its gain, load, disruption and their ratio."""
    arms = ban_arms(trials, design, placebos=True)
    loads = monitoring_loads(trials, design, arms)
    if not loads:
        require(trials, "response")
    moved = disruptions(trials, design, arms)
    if not (loads or moved):
        raise UnsupportedError("it needs an arm with a known ban, or two control trials per item")
    accuracy = cell_means(trials)
    seconds = cell_medians(trials, "seconds") if has(trials, "seconds") else accuracy * np.nan
    rows = []
    for arm in arms:
        against_control = {arm: 1, design.baseline: -1}
        gain = contrast(accuracy, against_control)
        load, disruption = _estimate(loads, arm), _estimate(moved, arm)
        ratio = quotient(loads[arm], moved[arm]) if arm in loads and arm in moved else Estimate()
        rows.append(
            {
                "condition": arm,
                "effect_pp": 100 * gain.value,
                "low_pp": 100 * gain.low,
                "high_pp": 100 * gain.high,
                **_columns("load", load, percent=True),
                **_columns("disruption", disruption, percent=True),
                **_columns("ratio", ratio),
                **_columns("added_seconds", median_change(seconds, arm, design.baseline)),
                "why_no_ratio": _why_no_ratio(load, disruption, has(trials, "response")),
            }
        )
    table = pd.DataFrame(rows)
    return table.assign(
        load_low_pct=table["load_low_pct"].clip(lower=0),
        load_high_pct=table["load_high_pct"].clip(upper=100),
        ratio_low=table["ratio_low"].clip(lower=0),
    )


def _estimate(statistics: Mapping[str, Statistic], arm: str) -> Estimate:
    return statistics[arm].estimate() if arm in statistics else Estimate()


def _columns(name: str, estimate: Estimate, *, percent: bool = False) -> dict[str, float]:
    unit, scale = ("_pct", 100) if percent else ("", 1)
    ends = {"": estimate.value, "_low": estimate.low, "_high": estimate.high}
    return {f"{name}{end}{unit}": scale * value for end, value in ends.items()}


def _why_no_ratio(load: Estimate, disruption: Estimate, has_replies: bool) -> str | None:
    if not has_replies:
        return "pass --responses"
    if np.isnan(load.value):
        return "the ban or the control's replies are unknown"
    if np.isnan(disruption.value):
        return "needs two control trials per item, at the arm's temperatures"
    return None if disruption.low > 0 else "no disruption shown"


def draw_gains(figure: Any, table: pd.DataFrame) -> None:
    """Draw the table `monitoring_ratio` on a matplotlib figure, and size the figure to fit.

    Points are numbered, and the names listed below, since close points' names would overlap.
    """
    names = [label(name, 36) for name in table["condition"]]
    measured = [name for name in _AXES if table[f"{name}_pct"].notna().any()]
    key_rows = ceil(len(names) / 2)
    key_height = _KEY_LINE * key_rows + 0.1
    figure.set_size_inches(_WIDTH, _PANEL_HEIGHT + key_height)
    figure.set_layout_engine("constrained")
    top, key = figure.subfigures(2, height_ratios=[_PANEL_HEIGHT, key_height])
    panels = top.subplots(1, len(measured), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, measured, strict=True):
        _panel(axes, table, name)
    panels[0].set_ylabel("Gain (points)")
    for place, name in enumerate(names):
        column, row = divmod(place, key_rows)
        height = 1 - (row + 0.7) * _KEY_LINE / key_height
        key.text(0.08 + 0.46 * column, height, f"{place + 1}  {name}", va="center")


def _panel(axes: Any, table: pd.DataFrame, name: str) -> None:
    across, gain = table[f"{name}_pct"], table["effect_pp"]
    axes.axhline(0, color=AXIS, linewidth=0.8, zorder=1)
    axes.hlines(gain, table[f"{name}_low_pct"], table[f"{name}_high_pct"], color=_LINE, zorder=2)
    axes.vlines(across, table["low_pp"], table["high_pp"], color=_LINE, zorder=2)
    for number, (x, y) in enumerate(zip(across, gain, strict=True), 1):
        if pd.notna(x) and pd.notna(y):
            layer = {"zorder": 2 + number}
            axes.plot(x, y, "o", color=_POINT, markersize=13, markeredgecolor="white", **layer)
            axes.text(x, y, number, color="white", size=7, ha="center", va="center", **layer)
    axes.margins(0.1)
    axes.set_xlabel(_AXES[name])
    axes.spines[["right", "top"]].set_visible(False)


GAINS = Plot(
    "gains",
    draw_gains,
    "Gain against monitoring load and disruption",
    "Each ban's change in accuracy, with 95% intervals. Disruption needs --responses.",
)
