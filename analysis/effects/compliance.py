"""Whether the bans were kept, and which words broke them."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import nan

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has
from wordtrial.analysis.layout.tables import natural
from wordtrial.analysis.loading import read_replies
from wordtrial.errors import InputError
from wordtrial.language import Ban, find_violations, visible_text, words

SAMPLE = 240  # baseline replies that are opened for a ban that the logs count in its own arm only
MIN_SAMPLE_PER_MODEL = 20
SEED = 42


def watched_hits(trials: pd.DataFrame, condition: str, design: Design) -> pd.Series | None:
    """Each trial's hits of this arm's bans, or None unless all of them are counted in every arm."""
    columns = [f"{name}_hits" for name in design.arm(condition).watched]
    if not columns or not all(has(trials, column) for column in columns):
        return None
    return trials[columns].sum(axis=1, skipna=False)


def sampled_replies(trials: pd.DataFrame) -> pd.Series:
    """Some first replies of each model. Empty if their text cannot be had."""
    if trials.empty:
        return pd.Series(dtype="str")
    each = max(SAMPLE // trials["model"].nunique(), MIN_SAMPLE_PER_MODEL)
    chosen = trials.sample(frac=1, random_state=SEED).groupby("model").head(each)
    try:
        replies = chosen if has(chosen, "response") else read_replies(chosen)
    except (UnsupportedError, InputError):
        return pd.Series(dtype="str")
    return replies["response"].dropna()


def hits_in(replies: pd.Series, bans: Sequence[Ban]) -> pd.Series:
    """The number of violations of these bans in each reply."""
    return pd.Series([len(find_violations(text, bans)) for text in replies], replies.index, float)


def compliance(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm with a ban, how well first replies kept it, and how the baseline's would."""
    known = _counts(trials, design)
    baseline = trials[trials["condition"] == design.baseline]
    baseline_words = known["words"][trials["condition"] == design.baseline]

    @cache
    def baseline_replies() -> pd.Series:
        has_all = has(baseline, "response")
        return baseline["response"].dropna() if has_all else sampled_replies(baseline)

    rows = []
    arms = known[known["compliant"].notna()].groupby("condition")
    for condition in sorted(map(str, arms.groups), key=natural):
        arm, bans = arms.get_group(condition), design.arm(condition).bans
        hits = watched_hits(baseline, condition, design)
        if hits is None:
            replies = baseline_replies() if bans else pd.Series(dtype="str")
            hits = hits_in(replies, bans).reindex(baseline.index)
        rows.append(
            {
                "condition": condition,
                "trials": len(arm),
                "compliant_pct": 100 * arm["compliant"].mean(),
                "final_compliant_pct": 100 * _is_zero(arm["final_violations"]).mean(),
                "clean_sentences_pct": 100 - _per_100(arm["violating_sentences"], arm["sentences"]),
                "hits_per_100_words": _per_100(arm["violations"], arm["words"]),
                "baseline_compliant_pct": 100 * _is_zero(hits).mean(),
                "baseline_hits_per_100_words": _per_100(hits, baseline_words),
                "baseline_replies": hits.count(),
            }
        )
    if not rows:
        raise UnsupportedError("no arm has a ban whose violations were counted")
    return pd.DataFrame(rows)


def _counts(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The counts of first replies, made from their text where a table has no others."""
    measures = ["violations", "violating_sentences", "sentences", "words", "final_violations"]
    known = trials.reindex(columns=["condition", "compliant", *measures])
    if has(trials, "response"):
        uncounted = trials[known["violations"].isna()].dropna(subset="response")
        for name, replies in uncounted.groupby("condition")["response"]:
            if bans := design.arm(str(name)).bans:
                known.loc[replies.index, "violations"] = hits_in(replies, bans)
        if not has(known, "words"):
            texts = trials["response"].dropna()
            known["words"] = texts.map(lambda text: len(words(visible_text(text))))
    return known.assign(compliant=known["compliant"].fillna(_is_zero(known["violations"])))


def _is_zero(counts: pd.Series) -> pd.Series:
    return (counts == 0).astype("float64").where(counts.notna())


def _per_100(counts: pd.Series, totals: pd.Series) -> float:
    known = counts.notna() & totals.notna()
    total = totals[known].sum()
    return float(100 * counts[known].sum() / total) if total else nan


def violation_words(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm, the words that broke its ban, most frequent first."""
    if not has(trials, "violation_words"):
        raise UnsupportedError("no arm has a ban whose words were counted")
    rows = []
    arms = trials.groupby("condition")["violation_words"]
    for condition, tallies in sorted(arms, key=lambda arm: natural(str(arm[0]))):
        hits: Counter[str] = Counter()
        replies: Counter[str] = Counter()
        for tally, times in tallies.value_counts().items():
            for word, count in _read_tally(str(tally)).items():
                hits[word] += count * times
                replies[word] += times
        rows += [
            {
                "condition": condition,
                "word": word,
                "hits": hits[word],
                "replies": replies[word],
                "replies_pct": 100 * replies[word] / tallies.count(),
            }
            for word in sorted(hits, key=lambda word: (-hits[word], word))
        ]
    if not rows:
        raise UnsupportedError("no reply broke its ban")
    return pd.DataFrame(rows)


def _read_tally(text: str) -> dict[str, int]:
    try:
        return {word: int(count) for word, count in json.loads(text).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise UnsupportedError("violation_words is not JSON of words and their hits") from error
