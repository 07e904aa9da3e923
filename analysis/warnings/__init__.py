"""Reasons to doubt a study's headline."""

import pandas as pd

from wordtrial.analysis.design import Design
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.warnings import answers, bans, running
from wordtrial.analysis.warnings.finding import Finding

CHECKS = (
    answers.never_key_answers,
    answers.answer_rate_differs,
    answers.cut_off_differs,
    answers.extractor_dependence,
    bans.ineffective_bans,
    answers.at_chance,
    answers.at_ceiling,
    running.identical_replies,
    running.temperature_not_sent,
    running.missing_cells,
    running.no_accepted_rewrites,
    running.mixed_versions,
    running.arms_at_different_times,
    running.extended_after_report,
)


def find_warnings(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each warning, with its `code`, `message`, `evidence` and `advice`.

    A check that needs a column which the trials lack is skipped.
    """
    trials = main_stage(trials).reset_index(drop=True)
    findings = [finding for check in CHECKS for finding in check(trials, design)]
    return pd.DataFrame(findings, columns=list(Finding._fields), dtype="str")
