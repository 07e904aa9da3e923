"""`tables/warnings.csv`, which lists every finding and every verdict's caveats."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from wordtrial.analysis.design import Design
from wordtrial.analysis.effects.sentence import statement
from wordtrial.findings import Finding, withheld


def warning_table(
    findings: Sequence[Finding], design: Design, *tables: pd.DataFrame | None
) -> pd.DataFrame:
    """A row for each caveat in these tables of effects, and then for each finding."""
    said = {" ".join(finding.message.split()) for finding in findings}
    verdicts: list[Any] = [row for one in tables if one is not None for row in one.itertuples()]
    caveats = [caveat for row in verdicts for caveat in _caveats(row, said)]
    rows = [
        asdict(one) | {"withholds": "" if one.code in design.accepted else " ".join(one.withholds)}
        for one in (*caveats, *findings)
    ]
    columns = ["code", "message", "evidence", "advice", "condition", "withholds"]
    return pd.DataFrame(rows, columns=columns, dtype="str")


def _caveats(row: Any, said: set[str]) -> Iterator[Finding]:
    """A verdict's caveats, worded for a reader who sees nothing but the table of warnings."""
    words = statement(row)
    for code, text in zip(row.caveats.split(), words.caveats, strict=True):
        if text not in said:
            yield Finding(
                code,
                f"{row.condition} {words.claim}. {text}",
                words.evidence,
                "Quote the verdict only with this caveat.",
                withheld(
                    loss=code in row.pass_withheld_by.split(),
                    effect=code in row.no_effect_withheld_by.split(),
                ),
                row.condition,
            )
