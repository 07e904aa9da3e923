"""Whether the bans were kept, and which words broke them."""

import json
from collections import Counter
from math import nan

import pandas as pd

from wordtrial.analysis.design import Design, UnsupportedError, has


def watched_hits(trials: pd.DataFrame, condition: str, design: Design) -> pd.Series | None:
    """Each trial's hits of this arm's bans, or None unless all of them are counted in every arm."""
    columns = [f"{name}_hits" for name in design.arm(condition).watched]
    if not columns or not all(has(trials, column) for column in columns):
        return None
    return trials[columns].sum(axis=1, skipna=False)


def compliance(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each arm with a ban, how well first replies kept it, and how the baseline's would."""
    measures = ["violations", "violating_sentences", "sentences", "words", "final_violations"]
    known = trials.reindex(columns=["condition", "compliant", *measures])
    known["compliant"] = known["compliant"].fillna(_is_zero(known["violations"]))
    baseline = trials[trials["condition"] == design.baseline]
    baseline_words = known["words"][trials["condition"] == design.baseline]
    rows = []
    for condition, arm in known[known["compliant"].notna()].groupby("condition"):
        hits = watched_hits(baseline, str(condition), design)
        hits = baseline_words * nan if hits is None else hits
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
            }
        )
    if not rows:
        raise UnsupportedError("no arm has a ban whose violations were counted")
    return pd.DataFrame(rows)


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
    for condition, tallies in trials.groupby("condition")["violation_words"]:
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
