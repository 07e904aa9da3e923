"""The report's account of single cases: its opening lines, its section and `junit.xml`."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from wordtrial.analysis.cases.results import CASE, STATUSES
from wordtrial.analysis.design import Analysis, Design, UnsupportedError, has
from wordtrial.analysis.effects.effects import cases_of, effects
from wordtrial.analysis.effects.paired import REPEATS
from wordtrial.analysis.effects.sentence import statement
from wordtrial.analysis.gate import Decision
from wordtrial.analysis.layout.tables import plain
from wordtrial.analysis.loading.loaded import count_items
from wordtrial.analysis.report.document import Block, Exhibit, Paragraph
from wordtrial.analysis.report.examples import read_examples
from wordtrial.errors import printable

MOST_LINES = 8  # that name a case in a summary
MOST_ROWS = 300  # on the page. The table's file has them all
_LABELS = {
    "broke": "Broke",
    "suspect": "May have broken",
    "fixed": "Fixed",
    "flaky": "Flaky",
    "failing": "Never passes",
    "holds": "Holds",
}
_COUNTS = ["baseline_passed", "baseline_trials", "passed", "trials"]


def has_repeats(trials: pd.DataFrame) -> bool:
    """Whether a typical item was asked more than once in an arm."""
    return bool(trials.groupby(REPEATS, observed=True).size().median() > 1)


def case_table(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each case under each arm, the most urgent first."""
    is_required = has(trials, "required") and trials["required"].eq(1).any()
    if not (design.scope == "cases" or is_required or has_repeats(trials)):
        raise UnsupportedError("a single trial says too little about one item")
    if not (results := cases_of(trials, design)):
        raise UnsupportedError("no case was asked in two arms")
    table = pd.concat([one.table for one in results], ignore_index=True)
    return table.sort_values(
        "status", key=lambda status: status.map(STATUSES.index), kind="stable", ignore_index=True
    )


CASES = Analysis(
    "cases",
    case_table,
    "Case by case",
    "How many trials of each case passed, under the baseline and then under the arm. A case counts "
    "as broken or fixed only where a test on that case shows it.",
)


def _notable(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Among many items with few repeats some always look broken, so only a gated one is named."""
    is_open = (table["status"] == "suspect") & (table["required"] | (design.scope == "cases"))
    return table[table["status"].isin(["broke", "fixed"]) | is_open]


def _line(case: Any, with_arm: bool = False) -> str:
    arm = f" under {case.condition}" if with_arm else ""
    counts = "{:g} of {} trials before, and {:g} of {} now".format(
        *(getattr(case, name) for name in _COUNTS)
    )
    failed = "It failed before" if case.status == "fixed" else "Failed"
    reason = f" {failed}: {' '.join(case.failed_check.split())}" if case.failed_check else ""
    return f"{_LABELS[case.status]}{arm}: {case.name}, which passed {counts}.{reason}"


def opening_lines(table: pd.DataFrame, headline: pd.DataFrame, design: Design) -> Iterator[str]:
    """The pass rates, and the cases that broke or were fixed, each with the check that failed."""
    if design.scope == "cases":
        rates = {design.baseline: headline["reference_pct"].iloc[0]}
        rates |= dict(zip(headline["condition"], headline["accuracy_pct"], strict=True))
        yield f"Pass rate: {', '.join(f'{rate:.1f}% under {arm}' for arm, rate in rates.items())}."
    notable = _notable(table, design)
    yield from (_line(case, len(headline) > 1) for case in notable[:MOST_LINES].itertuples())
    if len(notable) > MOST_LINES:
        yield f"The report's tables/cases.csv has {len(notable) - MOST_LINES:,} more."


def in_the_other_scope(trials: pd.DataFrame, design: Design) -> Iterator[str]:
    """With repeats, both claims can be judged. This words the one that does not decide."""
    if design.scope == "general" and (design.looks or not has_repeats(trials)):
        return
    other = design.in_scope("general" if design.scope == "cases" else "cases", count_items(trials))
    for row in effects(trials, other).itertuples():
        if row.scope == other.scope and pd.notna(row.effect_pp):
            yield f"For comparison, {row.condition} {statement(row).claim}."


def case_blocks(table: pd.DataFrame, trials: pd.DataFrame, design: Design) -> list[Block]:
    """A row for each case, which opens on its replies. In the general scope, only the notable."""
    shown = (table if design.scope == "cases" else _notable(table, design))[:MOST_ROWS]
    if shown.empty:
        return []
    try:
        examples = read_examples(trials, [(None, rows) for rows in _pairs(shown, trials)], design)
    except UnsupportedError:  # a table of scores has no replies
        grid = plain(shown[["name", "condition", "status", *_COUNTS, "failed_check"]])
        return [Exhibit(CASES.name, "", CASES.note, grid, has_latex=False, is_folded=False)]
    with_arm = table["condition"].nunique() > 1
    folds = (
        example.fold(str(case.status) == "broke", _line(case, with_arm), f"case {case.status}")
        for case, example in zip(shown.itertuples(), examples, strict=True)
    )
    return [Paragraph(CASES.note, "note"), *folds]


def _pairs(table: pd.DataFrame, trials: pd.DataFrame) -> Iterator[list[Any]]:
    """For each case, the rows of the baseline's best trial and the arm's worst, or the reverse."""
    own = trials[trials["item"].isin(table["item"])].dropna(subset="correct")
    scores = own.groupby([*CASE, "condition"], observed=True)["correct"]
    best, worst = scores.idxmax(), scores.idxmin()
    case: Any
    for case in table.itertuples():
        before, after = (worst, best) if case.status == "fixed" else (best, worst)
        key = case.model, case.task, case.item
        yield [before[(*key, case.reference)], after[(*key, case.condition)]]


def junit(table: pd.DataFrame, decision: Decision, design: Design) -> str:
    """A test for each case. Some test fails exactly if the gate does not pass."""
    root, can_fail = Element("testsuites", name="wordtrial"), not decision.passed
    suite = SubElement(root, "testsuite", name="wordtrial")
    for case in table.itertuples():
        test = SubElement(suite, "testcase", classname=str(case.condition), name=str(case.name))
        if case.status in ("broke", "suspect"):
            is_gated = can_fail and (case.required or design.scope == "cases")
            kind = "skipped" if not is_gated else "failure" if case.status == "broke" else "error"
            SubElement(test, kind, message=_line(case))
        elif case.status != "holds":
            SubElement(test, "system-out").text = _line(case)
    if can_fail and suite.find(".//failure") is None:
        test = SubElement(suite, "testcase", classname="wordtrial", name="all cases together")
        SubElement(test, "failure", message=decision.reason)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in counted.items():
        suite.set(name, str(len(suite.findall(f".//{tag}"))))
    indent(root)
    return printable(tostring(root, "unicode", xml_declaration=False)) + "\n"
