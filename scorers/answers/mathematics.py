"""Equality of mathematical expressions, by math-verify in a process of its own.

math-verify's own time limit needs the main thread, and nothing within a process can interrupt
the arithmetic of 9^9^9. The process starts on first use, so no other run pays for sympy.
"""

import re
from functools import lru_cache
from pathlib import Path

from wordtrial.findings import NOTHING, Finding, note
from wordtrial.scorers.answers.quantity import quantity_in, same_amount
from wordtrial.scorers.process import HelperProcess

SECONDS = 5  # of processor time, so that a busy machine gives the same scores

_WORKER = HelperProcess(Path(__file__).with_name("math_worker.py"))
_WORD = re.compile("[A-Za-z]{4,}")
_INTEGER = re.compile(r"-?\d{1,100}")
_BASE = re.compile(r"(?<=[\dA-F])_\{?(\d+)\}?\Z")
_BRACKET = re.compile(r"(?:\\left)?(?:(?P<set>\\\{)|[(\[]).*,")
# Only what cannot be a product of variables: words in \text, a long word, or a few abbreviations.
_UNIT = re.compile(
    r"""(?<=[\w})$])(?:\\[,;\ ]|[\ ~])?\\(?:text|mathrm|mbox)\{(?P<set>[^{}]{1,40})\}
    (?P<power>\^\{?\d\}?)?\Z
    |\ (?P<typed>(?:[a-z]{4,}|cm|km|kg|ft|sq)(?:\ [a-z]+)?(?:\^\d|[²³])?)\Z""",
    re.VERBOSE,
)


def same_mathematics(answer: str, key: str) -> bool:
    """Whether two expressions are equal. Their units are compared where both have one."""
    (answer, given_unit), (key, key_unit) = _without_unit(answer), _without_unit(key)
    if given_unit and key_unit and not same_amount(f"1 {given_unit}", f"1 {key_unit}"):
        return False
    if _differ_in_notation(answer, key):
        return False
    if _INTEGER.fullmatch(answer) and _INTEGER.fullmatch(key):
        return int(answer) == int(key)
    if _WORD.fullmatch(answer) and _WORD.fullmatch(key):  # or "listen" would equal "silent"
        return answer.lower() == key.lower()
    return same_expression(answer, key)


def _differ_in_notation(answer: str, key: str) -> bool:
    """math-verify overlooks the base of 101_2, and takes the set {1, 2} for the pair (1, 2)."""
    bases = {found[1] for text in (answer, key) if (found := _BASE.search(text))}
    are_sets = {bool(found["set"]) for text in (answer, key) if (found := _BRACKET.match(text))}
    return (len(bases) > 1 and key[0].isdigit()) or len(are_sets) > 1


def _without_unit(expression: str) -> tuple[str, str]:
    expression = " ".join(expression.split())
    if found := _UNIT.search(expression):
        unit = (found["typed"] or found["set"] + (found["power"] or "")).strip()
        one = quantity_in(f"1 {unit}")  # which "million" or "or more" would change
        if one and one.value == 1 and one.unit.is_given and unit not in ("i", "e"):
            return expression[: found.start()].strip(), unit
    return expression, ""


@lru_cache(maxsize=4096)
def same_expression(answer: str, key: str) -> bool:
    """Whether math-verify finds the two equal within the time limit."""
    if (verdict := _WORKER.ask([answer, key, SECONDS])) is not None:
        return bool(verdict)
    message = f"Comparing {answer!r:.80} with the key {key!r:.80} took over {SECONDS} s"
    note(Finding("comparison_timed_out", f"{message}: counted as wrong.", withholds=NOTHING))
    return False
