"""A prediction's row, and the rule that judges it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from wordtrial.analysis.default.paired import ALPHA, Estimate, adjusted
from wordtrial.analysis.design import UnsupportedError

Verdict = Literal["confirmed", "contradicted", "no gain to explain", "inconclusive"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One test of a prediction."""

    labels: Mapping[str, str]
    log_odds: Estimate
    points: Estimate  # the paper's version, as a share; never judged
    gain: Estimate
    """The gain that the prediction takes for granted, in log-odds."""
    check: Estimate | None = None
    """The same contrast, measured another way. A verdict needs both."""
    details: Mapping[str, float] = field(default_factory=dict)

    @property
    def p(self) -> float:
        if self.check is None:
            return self.log_odds.p
        agree = self.log_odds.value * self.check.value > 0
        return max(self.log_odds.p, self.check.p) if agree else 1.0


def judged(findings: Sequence[Finding], *, predicted: Literal[1, -1], reason: str) -> pd.DataFrame:
    """The findings as one Holm family. `reason` says why there may be none."""
    if not findings:
        raise UnsupportedError(reason)
    corrected = adjusted(pd.Series([finding.p for finding in findings]), "holm")
    return pd.DataFrame(
        {
            **finding.labels,
            "verdict": _verdict(finding, p_adjusted, predicted),
            "log_odds": finding.log_odds.value,
            "low": finding.log_odds.low,
            "high": finding.log_odds.high,
            "p": finding.p,
            "p_adjusted": p_adjusted,
            "paper_version_pp": 100 * finding.points.value,
            "low_pp": 100 * finding.points.low,
            "high_pp": 100 * finding.points.high,
            **finding.details,
        }
        for finding, p_adjusted in zip(findings, corrected, strict=True)
    )


def _verdict(finding: Finding, p_adjusted: float, predicted: int) -> Verdict:
    if not p_adjusted < ALPHA:
        return "inconclusive"
    if finding.log_odds.value * predicted < 0:
        return "contradicted"
    # A ban that only harms, and harms some items less, is not what the theory predicts.
    return "confirmed" if finding.gain.low > 0 else "no gain to explain"
