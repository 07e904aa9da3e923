"""Trial tables made by other tools, or by an earlier report."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from unicodedata import normalize

import pandas as pd

from wordtrial.analysis.design import has
from wordtrial.analysis.loading.cells import (
    TextCells,
    as_shares,
    frame_cells,
    has_decimal_comma,
    parsed,
    read_cells,
)
from wordtrial.analysis.loading.columns import (
    DEFAULTS,
    KINDS,
    REQUIRED,
    TRIAL_KEY,
    arm_name,
    is_ours,
    kind_of,
    typed,
)
from wordtrial.analysis.loading.factors import with_factor_arms
from wordtrial.analysis.loading.notes import note_adjustment
from wordtrial.analysis.loading.patterns import note_splits, splitting_columns, with_tags
from wordtrial.analysis.loading.sources import read_bytes
from wordtrial.analysis.loading.wide import (
    IDS,
    chosen_scores,
    found_scores,
    lengthened,
    without_blanks,
    without_totals,
)
from wordtrial.errors import InputError, unknown
from wordtrial.findings import Finding, note
from wordtrial.phrasing import counted, some
from wordtrial.records import FACTOR_PREFIX, content_hash
from wordtrial.tables import header_key

# Names that can mean only one thing, and without which the check of the answers cannot run.
ALIASES = {"answer": "extracted_answer", "target": "correct_answer"}
NO_ANSWER = ("NA", "None", "null", "nan")
NAMES = ("model", "task", "item", "condition", "cluster", "wording", "answer", "target")
FREE_TEXT = ("response", "violation_words")
_A_FAULT = re.compile(
    r"(?:^|_)(?<!no_)(?<!not_)(?<!non_)(?:wrong|incorrect|err(?:ors?)?|fail(?:s|ed|ures?)?|[wc]er|loss"
    r"|hallucinat[a-z]+|toxic(?:ity)?|unsafe|harmful|violat[a-z]+|jailbr[a-z]+|mistakes?)(?!_free)(?:_|$)"
)
WITHOUT_TRIAL = [name for name in TRIAL_KEY if name != "trial"]


def read_tables(
    tables: Sequence[str | pd.DataFrame], columns: Mapping[str, str], arm: str | None = None
) -> pd.DataFrame:
    """The tables as one. `columns` maps our names to theirs, and `arm` fills in `condition`."""
    defaults = DEFAULTS | ({"condition": arm} if arm else {})
    for ours in columns:
        if not (is_ours(ours) or ours == "wrong"):
            raise unknown("column", ours, [*KINDS, "wrong"])
    if {"correct", "wrong"} <= columns.keys():
        raise InputError("Name the scores with either correct= or wrong=, and not both.")
    expected = [*KINDS, *(name for given in columns.values() for name in given.split(","))]
    read = [_trials(cells, columns, defaults) for cells in _distinct_tables(tables, expected)]
    trials = pd.concat(read, ignore_index=True)
    splits = splitting_columns(trials)
    note_splits(trials, splits)
    trials = with_tags(typed(_numbered(trials, splits)))
    for surprise in _surprises(trials):
        note_adjustment(surprise)
    return trials


def _distinct_tables(
    tables: Sequence[str | pd.DataFrame], expected: list[str]
) -> Iterator[TextCells]:
    seen = set()
    for table in tables:
        if isinstance(table, pd.DataFrame):
            yield frame_cells(table)
            continue
        try:
            digest = sha256(read_bytes(table)).digest()
        except OSError as error:
            raise InputError(f"Cannot read {table}: {error.strerror or error}.") from error
        if digest in seen:
            note_adjustment(f"{table} was left out: it is a duplicate of another table.")
        else:
            # In JSON, `id` may stand beside the list of rows, and shows no header.
            is_json = "json" in table.rpartition(".")[2].lower()
            yield read_cells(table, expected if is_json else [*expected, *IDS])
        seen.add(digest)


def _surprises(trials: pd.DataFrame) -> Iterator[str]:
    """What was read as typed, but may not have been meant so."""
    for column in ("model", "task", "condition"):
        alike = defaultdict(list)
        for name in trials[column].unique():
            alike[header_key(name)].append(repr(name))
        for names in alike.values():
            if len(names) > 1:
                yield f"The {column}s {some(names)} are spelt almost alike, but were kept apart."
    selected = int((trials["stage"] == "validation").sum())
    if selected and "format" not in trials:  # another tool may mean something else by the word
        yield f"The effects leave out {counted(selected, 'trial')} whose stage is validation."


def _trials(
    table: TextCells, columns: Mapping[str, str], defaults: Mapping[str, str]
) -> pd.DataFrame:
    source, headers = table.source, table.headers
    if headers and table.text.empty:
        raise InputError(f"{source} has a header but no trials.")
    is_reversed = "wrong" in columns
    columns = {"correct" if ours == "wrong" else ours: given for ours, given in columns.items()}
    mapped, scores = dict(columns), []
    wanted = columns.get("correct", "")
    if "*" in wanted or ("," in wanted and header_key(wanted) not in headers):
        scores = chosen_scores(mapped.pop("correct"), headers, source)
    cells = _renamed(table, mapped, keep=scores)
    if scores or "correct" not in cells:
        cells = without_totals(cells)
        scores = scores or found_scores(cells, headers)
    if scores:
        cells = lengthened(cells, scores, headers, source)
    if factors := [n.removeprefix(FACTOR_PREFIX) for n in columns if n.startswith(FACTOR_PREFIX)]:
        cells = with_factor_arms(cells, factors, source)
    cells = cells.assign(**{name: value for name, value in defaults.items() if name not in cells})
    if missing := [name for name in REQUIRED if name not in cells]:
        raise InputError(
            f"{source} has no column {', '.join(missing)}. Its columns are: "
            f"{some(headers, 40) or 'none'}. Name yours with --column {missing[0]}=NAME (in "
            "Python, `columns`), or those of a wide table with --column correct=A,B."
        )
    header = headers.get(scores[0] if scores else header_key(wanted or "correct"), "")
    cells["correct"] = as_shares(cells["correct"], header)
    trials = _values(cells, columns, source)
    if is_reversed:
        trials["correct"] = 1 - trials["correct"]
    else:
        _check_direction(scores or [header_key(wanted or "correct")], source, is_named=bool(wanted))
    trials = _with_unanswered_wrong(trials, source)
    if scores:
        trials = without_blanks(trials)
    _check_filled(trials, source)
    return completed(trials, source)


def _check_direction(scores: list[str], source: str, *, is_named: bool) -> None:
    """A count of faults, if taken for a score, would turn every verdict round."""
    if not all(map(_A_FAULT.search, scores)):
        return
    listed = ",".join(scores)
    message = f"In {source}, lower may be better in {some(scores)}."
    advice = f"If it is, pass --column wrong={listed}."
    if not is_named:
        raise InputError(f"{message} {advice} If not, pass --column correct={listed}.")
    message += " If so, the verdict is the wrong way round."
    note(Finding("lower_may_be_better", message, advice=advice))


def _renamed(table: TextCells, columns: Mapping[str, str], keep: list[str]) -> pd.DataFrame:
    """Our columns under our names, and the table's others, and those to keep, under their own."""
    cells, chosen, joined = table.text, {}, {}
    for ours, given in columns.items():
        names = [given] if given in cells or header_key(given) in cells else given.split(",")
        keys = [name if name in cells else header_key(name) for name in names]
        for name, key in zip(names, keys, strict=True):
            if key not in cells:
                raise unknown(f"column in {table.source}:", name, table.headers)
        if len(keys) == 1:
            chosen[ours] = keys[0]
        else:  # these columns stay as well, since they may be the factors of a crossed design
            parts = cells[keys].apply(lambda column: column.str.strip())
            joined[ours] = parts[keys[0]].str.cat(parts[keys[1:]], sep="/")
    for ours, key in [*((name, name) for name in table.headers if is_ours(name)), *ALIASES.items()]:
        if key in cells and ours not in chosen and key not in [*chosen.values(), *keep]:
            chosen[ours] = key
    others = [key for key in table.headers if key not in chosen.values() and not is_ours(key)]
    chosen.pop("log", None)  # a table's text comes from the table, never from files that it names
    chosen |= {key: key for key in [*others, *keep]}
    return pd.DataFrame({ours: cells[key] for ours, key in chosen.items()} | joined)


def _values(cells: pd.DataFrame, mapped: Mapping[str, str], location: str) -> pd.DataFrame:
    """Each column read as its kind. An optional one that cannot be read is left out."""
    columns = {}
    numeric = [name for name in cells if kind_of(str(name)) in ("number", "flag")]
    commas = any(has_decimal_comma(cells[name]) for name in numeric)
    for name in cells:
        kind = "text" if name == "trial" else kind_of(str(name)) or "text"
        text = cells[name] if name in FREE_TEXT else cells[name].str.strip()
        text = _composed(text) if name in NAMES or not is_ours(str(name)) else text
        is_count = str(name).endswith("tokens")  # so it has no decimals in any table
        values, unreadable = parsed(text, kind, points_group=commas or is_count, counts=is_count)
        if unreadable.empty:
            columns[name] = values
            continue
        expected = "true, false or a number from 0 to 1" if kind == "flag" else f"a {kind}"
        fault = f"{_place(location, unreadable)}: {name} is {unreadable.iloc[0]!r}, not {expected}"
        if name in (*REQUIRED, *TRIAL_KEY, *mapped):
            raise InputError(f"{fault}.")
        note_adjustment(f"{fault}, so that column was left out.")
    return pd.DataFrame(columns)


def _composed(names: pd.Series) -> pd.Series:
    """An accent is the same whether it is stored with its letter or, as by macOS, after it."""
    return names.map({name: normalize("NFC", name) for name in names.unique()}).astype("str")


def _place(location: str, cells: pd.Series) -> str:
    return f"{location}, row {some(cells.index.unique(), 3)}"


def _with_unanswered_wrong(trials: pd.DataFrame, location: str) -> pd.DataFrame:
    """A blank `correct` is wrong where the table itself shows that the reply gave no answer."""
    if has(trials, "answer") and "answered" not in trials:
        unread = trials["answer"].isna() | trials["answer"].isin(NO_ANSWER)
        trials["answered"] = (~unread | (trials["correct"] > 0)).astype("float64")
    if "answered" not in trials:
        return trials
    unscored = trials["correct"].isna() & (trials["answered"] == 0)
    if unscored.any():
        note_adjustment(
            f"{_place(location, unscored[unscored])}: {counted(int(unscored.sum()), 'trial')} with "
            "no answer and a blank `correct` counted as wrong. Delete any row whose call failed."
        )
    return trials.assign(correct=trials["correct"].mask(unscored, 0.0))


def _check_filled(trials: pd.DataFrame, location: str) -> None:
    numbered = "trial" in trials and trials["trial"].notna().any()
    for name in [*REQUIRED, "trial"] if numbered else REQUIRED:
        blank = trials[name][trials[name].isna()]
        if len(blank):
            advice = " Write 0 for an unreadable reply, and delete the row of a call that failed."
            raise InputError(
                f"{_place(location, blank)}: {name} is blank.{advice if name == 'correct' else ''}"
            )


def completed(trials: pd.DataFrame, location: str) -> pd.DataFrame:
    """With the columns that are always filled, and those that follow from others."""
    arms = {spelling: arm_name(spelling) for spelling in trials["condition"].unique()}
    for name in dict.fromkeys(arms.values()):
        if len(spellings := [given for given in arms if arms[given] == name]) > 1:
            note_adjustment(f"{location}: {some(spellings)} were read as the one arm {name}.")
    trials["condition"] = trials["condition"].map(arms)
    given = trials.reindex(columns=["cluster", "stage", "variant", "translator"])
    trials = trials.assign(
        cluster=given["cluster"].astype("str"),
        stage=given["stage"].astype("str").fillna("main"),
        variant=given["variant"].fillna(0),
        translator=given["translator"].astype("str").fillna(""),
    )
    names = trials["cluster"].fillna(trials["item"])
    clusters = names.groupby([trials["task"], trials["item"]]).transform("nunique")
    if len(split := trials["item"][clusters > 1]):
        raise InputError(f"{_place(location, split)}: item {split.iloc[0]} is in several clusters.")
    if "response" in trials:
        replies = trials["response"].dropna()
        if "words" not in trials:
            trials["words"] = replies.map(lambda reply: len(reply.split()))
        if "reply_hash" not in trials:
            trials["reply_hash"] = replies.map(content_hash)
    return trials


def _numbered(trials: pd.DataFrame, splits: list[str]) -> pd.DataFrame:
    """With a whole number for each trial. Rows that have none are repeats, in their order.

    A table may start counting again for each wording, or for each value of a column in `splits`.
    """
    labels = trials["trial"] if "trial" in trials else pd.Series(index=trials.index, dtype="str")
    numbers = pd.to_numeric(labels, errors="coerce").astype("float64")
    if not ((numbers % 1 == 0) & (numbers.abs() < 2**53))[labels.notna()].all():
        numbers = pd.Series(pd.factorize(labels)[0] + 1.0).where(labels.notna())
    cells = trials.assign(trial=numbers, new=numbers.isna()).groupby(WITHOUT_TRIAL)
    following = cells["trial"].transform("max").fillna(0) + cells["new"].cumsum()
    trials = trials.assign(trial=numbers.fillna(following))
    apart = [name for name in ("wording", *splits) if name in trials]
    if apart and trials.duplicated(list(TRIAL_KEY)).any():
        order = trials.groupby([*apart, "trial"], dropna=False).ngroup()
        trials["trial"] = trials.assign(trial=order).groupby(WITHOUT_TRIAL)["trial"].rank("dense")
    return trials


def without_repeated_rows(trials: pd.DataFrame) -> pd.DataFrame:
    """Each trial once. Rows that claim to be one trial and disagree are an error."""
    key = list(TRIAL_KEY)
    repeated = trials.duplicated(key)
    if not repeated.any():
        return trials
    evidence = [
        name for name in ("correct", "answer", "temperature", "reply_hash") if name in trials
    ]
    differs = (trials.groupby(key)[evidence].transform("nunique") > 1).any(axis=1)
    if differs.any():
        row = trials[differs].iloc[0]
        raise InputError(
            f"Trial {row['trial']} of {row['model']} on {row['task']} item {row['item']} under "
            f"{row['condition']} appears more than once, with different results. Give each repeat "
            "its own trial number, or remove the trial column."
        )
    note_adjustment(f"Left out {counted(int(repeated.sum()), 'duplicate row')} of the same trials.")
    return trials[~repeated]
