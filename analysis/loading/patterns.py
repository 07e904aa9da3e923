"""What another tool's table shows without saying so: groups, hidden splits and unread answers."""

import re

import pandas as pd

from wordtrial.analysis.design import has
from wordtrial.analysis.loading.cells import parsed
from wordtrial.analysis.loading.columns import is_ours
from wordtrial.analysis.loading.notes import note_adjustment
from wordtrial.findings import NOTHING, Finding, note
from wordtrial.phrasing import counted, some
from wordtrial.records import TAG_PREFIX

CELL = ["model", "task", "item", "condition"]
MOST_GROUPS = 60  # a column with more values holds text or results
FEWEST_PER_GROUP = 3  # items, on average
NEARLY_ALL = 0.9
FEWEST_CELLS = 4
# An answer piles up if this many items get it, and one arm this much more often than another.
PILE_ITEMS, PILE_SHARE = 5, 0.03

_A_REPEAT = re.compile(
    r"(run|rep|repeat|repetition|seed|trial|epoch|sample|attempt|iteration)(_?(id|idx|index|no|num|number))?"
)
# Groups made from the results would differ by chance alone, and in opposite directions.
_A_SCORE = re.compile(r"(^|_)(correct|accura|score|pass(ed)?(_|$)|fail|consisten|agree|flip)")
_A_RESULT = re.compile(rf"{_A_SCORE.pattern}|(^|_)(pass|answer|pred|rate)")
_A_CHANGE = re.compile(
    r"change|delta|diff|outcome|status|result|improve|regress|better|worse|same|win|los[st]|fixed"
    r"|broke|gain|help|hurt|both"
)
_A_MODEL = re.compile(r"model|llm|engine|provider|checkpoint")
_A_TASK = re.compile(r"data_?set|task|benchmark|suite|subject|domain|split")
_A_WORDING = re.compile(r"wording|paraphrase|template|phrasing")


def _own_columns(trials: pd.DataFrame) -> list[str]:
    """The table's columns that we have no meaning for, and that hold a few values."""
    names = [name for name in map(str, trials) if not is_ours(name)]
    return [name for name in names if 1 < trials[name].nunique() <= MOST_GROUPS]


def groups_items(trials: pd.DataFrame, column: str) -> bool:
    """Whether a table's own column sorts the items into groups that do not come from the scores."""
    is_fixed = trials.groupby(["task", "item"], observed=True)[column].nunique().max() == 1
    return bool(is_fixed) and not _is_from_results(trials, column)


def _is_from_results(trials: pd.DataFrame, column: str) -> bool:
    """Whether a column only describes the items' scores, as "improved" and "regressed" do."""
    values = pd.Series(trials[column].dropna().unique()).astype("str")
    is_named_a_score = bool(_A_SCORE.search(column))
    if is_named_a_score and (parsed(values, "flag")[1].empty or parsed(values, "number")[1].empty):
        return True
    # A category that collapses whole also follows the scores, so the words must point that way too.
    if not (is_named_a_score or _A_CHANGE.search(" ".join([column, *values]).casefold())):
        return False
    rows = [trials[name] for name in ("model", "task", "item")]
    scores = trials.groupby([*rows, "condition"])["correct"].mean().unstack()
    pattern = scores.groupby(list(scores), dropna=False).ngroup()
    by_pattern = trials[column].groupby(rows).first().groupby(pattern).nunique()
    return bool(len(scores) >= FEWEST_PER_GROUP * len(by_pattern) and by_pattern.max() <= 1)


def with_tags(trials: pd.DataFrame) -> pd.DataFrame:
    """With a copy of each column that sorts the items into groups, as `tag:NAME`."""
    names = [name for name in _own_columns(trials) if not _A_RESULT.search(name)]
    if not has(trials, "format") and has(trials, "difficulty"):
        names.append("difficulty")
    items = trials.groupby(["task", "item"])
    tags = {
        TAG_PREFIX + name: trials[name].map("{:g}".format, na_action="ignore")
        if is_ours(name)
        else trials[name]
        for name in names
        if TAG_PREFIX + name not in trials
        and 1 < trials[name].nunique() <= items.ngroups / FEWEST_PER_GROUP
        and groups_items(trials, name)
    }
    return trials.assign(**tags)


def splitting_columns(trials: pd.DataFrame) -> list[str]:
    """The columns that tell an item's rows apart in the same way for every item, as models do."""
    names = _own_columns(trials)
    if not names:
        return []
    cell = trials.groupby(CELL).ngroup().to_numpy()
    found = []
    for name in names:
        rows = trials.groupby([cell, trials[name].to_numpy()]).size().groupby(level=0)
        counts = rows.agg(["sum", "size", "min", "max"]).query("sum > 1")
        alike = (counts["size"] > 1) & (counts["min"] == counts["max"])
        if len(counts) >= FEWEST_CELLS and alike.mean() >= NEARLY_ALL:
            found.append(name)
    return found


def note_splits(trials: pd.DataFrame, columns: list[str]) -> None:
    """Point out each splitting column that does not just number the repeats."""
    for name in columns:
        if _A_REPEAT.fullmatch(name):
            continue
        values = trials[name].dropna().unique()
        roles = {"model": _A_MODEL, "task": _A_TASK, "wording": _A_WORDING}
        role = next((role for role, pattern in roles.items() if pattern.search(name)), None)
        advice = (
            f"If it names the {role}, add --column {role}={name}."
            if role
            else f"If it names the model, the task or the wording, say so, as in --column "
            f"model={name}. Otherwise report on one {name!r} at a time."
        )
        message = (
            f"The column {name!r} splits each item's rows into {len(values)} groups "
            f"({some(values, 4)}), which were averaged as repeats."
        )
        note(Finding("pooled_column", message, advice=advice, withholds=NOTHING))


def with_piled_answers_unread(trials: pd.DataFrame) -> pd.DataFrame:
    """With `answered` 0 for an answer such as UNKNOWN, which is never a key and fills one arm.

    Another tool's parser writes such a word where it found no answer.
    """
    if not has(trials, "answer") or has(trials, "format"):
        return trials
    answers = trials["answer"].str.casefold()
    keys = set(answers[trials["correct"] > 0].dropna())
    if "target" in trials:
        keys.update(trials["target"].dropna().str.casefold())
    if len(keys) < 2:  # where every key is "refuse", "comply" is a real answer
        return trials
    answered = trials.get("answered", pd.Series(1.0, trials.index))
    never_keys = answers.mask(answers.isin(keys) | (answered == 0))
    arms = trials["condition"].value_counts()
    groups = trials.groupby([never_keys, "condition"])
    shares = groups.size().unstack(fill_value=0).reindex(columns=arms.index, fill_value=0) / arms
    # Repeats of one wrong answer to a few items are no pile.
    spread = trials.groupby(never_keys)["item"].nunique() >= PILE_ITEMS
    most, least = shares.max(axis="columns"), shares.min(axis="columns")
    piled = shares.index[spread & (most - least >= PILE_SHARE)]
    unread = never_keys.isin(piled)
    if not unread.any():
        return trials
    note_adjustment(
        f"Counted {counted(int(unread.sum()), 'answer')} as unread: "
        f"{some(trials['answer'][unread].unique(), 3)} is never a key, and piles up in "
        f"{trials['condition'][unread].mode()[0]}."
    )
    return trials.assign(answered=answered.mask(unread, 0.0))
