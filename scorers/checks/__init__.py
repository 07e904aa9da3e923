"""Checks on a reply, with promptfoo's names and meanings, and a few of our own."""

from wordtrial.scorers.checks.base import (
    Check,
    Checked,
    CheckError,
    CheckResult,
    GraderQuestion,
    UnsupportedCheckError,
)
from wordtrial.scorers.checks.building import (
    build_check,
    checks_of,
    looks_like_check,
    parse_expected,
    run_together,
)
from wordtrial.scorers.checks.code import scorer_check

__all__ = [
    "Check",
    "CheckError",
    "CheckResult",
    "Checked",
    "GraderQuestion",
    "UnsupportedCheckError",
    "build_check",
    "checks_of",
    "looks_like_check",
    "parse_expected",
    "run_together",
    "scorer_check",
]
