"""A wide table, with a column of scores for each arm or run, as one with a row per trial."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

import pandas as pd

from wordtrial.analysis.loading.cells import as_shares, parsed
from wordtrial.analysis.loading.columns import is_ours
from wordtrial.analysis.loading.notes import note_adjustment, note_missing
from wordtrial.errors import InputError, unknown
from wordtrial.phrasing import some
from wordtrial.tables import header_key

MOSTLY = 0.8  # of a column's cells are scores; the rest are then reported as faults
IDS = ("id", "item_id", "question_id", "qid")
_A_SUMMARY = r"(?i)\s*((grand )?total|sum|mean|average|avg|overall)\W*"
_SCORE_WORDS = "is.correct|correct|score|passed|pass|accuracy|acc"
_BESIDE_A_SCORE = {"answer": "answer|ans|prediction|pred", "response": "response|reply|output"}
_RUN = re.compile(
    r"(?:(.*?)[\W_]+)?(?:run|trial|repeat|rep|epoch|seed|sample|attempt)[\W_]*(\d+)",
    re.IGNORECASE,
)
_NO_SCORE = re.compile(  # keys and predictions, which may be 0 and 1 too
    r"(.*_)?(label|gold|truth|pred|prediction|predicted)(_.*)?|y_true|y_hat|expected|actual|class|key"
)
_ABOUT_THE_ITEM = re.compile(
    r"(is|has)_.*|(.*_)?(rate|mean|average|avg|total|diff|delta|weight)(_.*)?"
)


class _Scores(NamedTuple):
    """What one column of scores holds."""

    name: str  # its header, without a word such as "correct"
    arm: str
    run: str


def chosen_scores(wanted: str, headers: Mapping[str, str], source: str) -> list[str]:
    """The columns that `--column correct=` lists with commas, or matches with `*`."""
    chosen = []
    for pattern in map(str.strip, wanted.split(",")):
        if "*" in pattern:
            fitting = [
                key
                for key, typed in headers.items()
                if fnmatchcase(typed.casefold(), pattern.casefold()) and key != "correct_answer"
            ]
        else:
            fitting = [key for key in headers if key == header_key(pattern)]
        if not fitting:
            raise unknown(f"column in {source}:", pattern, headers)
        chosen += fitting
    return list(dict.fromkeys(chosen))


def found_scores(cells: pd.DataFrame, headers: Mapping[str, str]) -> list[str]:
    """The columns of scores in a table that has no `correct`. Empty unless it is clearly wide."""
    scores = [
        name
        for name in map(str, cells)
        if not is_ours(name) and name not in IDS and _holds_scores(cells[name], headers[name])
    ]
    runs = [name for name in scores if _scores_in(headers[name]).run]
    of_one_arm = [name for name in runs if not _scores_in(headers[name]).arm]
    if of_one_arm or "condition" in cells:
        return of_one_arm
    if not _has_a_row_per_item(_with_items(cells)):
        return []
    if len(runs) > 1:
        return runs
    by_mark = defaultdict(list)  # correct_old and correct_new belong together, and no other does
    for name in scores:
        if arm := _without(_SCORE_WORDS, headers[name]):
            by_mark[headers[name].casefold().replace(arm.casefold(), "*", 1)].append(name)
    if marked := [names for names in by_mark.values() if len(names) > 1]:
        return marked[0] if len(marked) == 1 else []
    # Beside a key, a column of yes and no may as well hold answers.
    beside = [cells[name].str.casefold() for name in ("target", "answer") if name in cells]
    keys = {key for column in beside for key in column} - {""}
    plain = [
        name
        for name in scores
        if not _ABOUT_THE_ITEM.fullmatch(name) and keys.isdisjoint(cells[name].str.casefold())
    ]
    if len(plain) > 1 and any(map(_NO_SCORE.fullmatch, plain)):
        raise InputError(
            f"The columns {some(map(headers.get, plain))} may hold keys and predictions, and not "
            "scores. Add a column for each arm that says whether it was right, such as "
            "correct_old. If they are scores, name them with --column correct=A,B."
        )
    # Columns of right and wrong beside one of fractions are unlikely to be arms of one trial.
    graded = {
        _shares(cells[name], headers[name])[0].between(0, 1, "neither").any() for name in plain
    }
    return plain if len(plain) > 1 and len(graded) == 1 else []


def lengthened(
    cells: pd.DataFrame, scores: list[str], headers: Mapping[str, str], source: str
) -> pd.DataFrame:
    """The table with a row for each cell of these columns. A blank cell is a missing trial."""
    held = {name: _scores_in(headers[name]) for name in scores}
    arms = list(dict.fromkeys(one.arm for one in held.values() if one.arm))
    if len(arms) > 1 and "condition" in cells:
        raise InputError(
            f"{source} names its arms both in a column and in the headers ({some(arms)}). For "
            "repeats of one arm, head the columns run 1, run 2 and so on."
        )
    beside = {
        (ours, _without(words, headers.get(name, name)).casefold()): name
        for ours, words in _BESIDE_A_SCORE.items()
        for name in map(str, cells)
    }
    parts, used = [], set(scores)
    for name, one in held.items():
        own = {
            ours: beside[key]
            for ours in _BESIDE_A_SCORE
            if (key := (ours, one.name.casefold())) in beside
        }
        part = {"correct": cells[name]} | {ours: cells[theirs] for ours, theirs in own.items()}
        labels = {"condition": one.arm if len(arms) > 1 else "", "trial": one.run}
        parts.append(part | {column: label for column, label in labels.items() if label})
        used.update(own.values())
    shared = _with_items(cells).drop(columns=list(used))
    long = pd.concat([shared.assign(**part) for part in parts]).fillna("")
    note_adjustment(
        f"The table was read as a wide one, with scores in {some(map(headers.get, scores), 12)}. "
        "To choose others, use --column correct=A,B."
    )
    return long


def without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """Without a row such as "Average", which a spreadsheet often has below its items."""
    items = _with_items(cells).get("item")
    if items is None or not (totals := items.str.fullmatch(_A_SUMMARY)).any():
        return cells
    note_adjustment(f"Left out {some(items[totals].unique())}, as a row of totals.")
    return cells[~totals]


def without_blanks(trials: pd.DataFrame) -> pd.DataFrame:
    """A wide table's trials without those whose cell was blank."""
    blank = trials["correct"].isna()
    note_missing(trials["condition"], blank, pd.Series("a blank cell", trials.index))
    return trials[~blank]


def _with_items(cells: pd.DataFrame) -> pd.DataFrame:
    """Each row of a wide table is an item, so its id is the item's."""
    ids = [name for name in IDS if name in cells]
    return cells if "item" in cells or not ids else cells.rename(columns={ids[0]: "item"})


def _has_a_row_per_item(cells: pd.DataFrame) -> bool:
    key = [name for name in ("model", "task", "item", "trial") if name in cells]
    return "item" in cells and not cells.duplicated(key).any()


def _shares(cells: pd.Series, header: str) -> tuple[pd.Series, pd.Series]:
    return parsed(as_shares(cells, header), "flag")


def _holds_scores(cells: pd.Series, header: str) -> bool:
    values, unreadable = _shares(cells, header)
    return bool(values.count() and values.count() >= MOSTLY * (values.count() + len(unreadable)))


def _without(words: str, header: str) -> str:
    """The header without one of these words at its start or end, or "" if it has none."""
    found = re.fullmatch(rf"(?:{words})[\W_]+(.+)|(.+?)[\W_]+(?:{words})", header, re.IGNORECASE)
    return (found[1] or found[2]) if found else ""


def _scores_in(header: str) -> _Scores:
    header = re.sub(r"\s*\(?%\)?$", "", header)
    name = _without(_SCORE_WORDS, header) or header
    if name != header and name.isdigit():  # correct_1, correct_2
        return _Scores(name, "", name)
    run = _RUN.fullmatch(name)
    return _Scores(name, run[1] or "", run[2]) if run else _Scores(name, name, "")
