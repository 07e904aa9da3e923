"""Reading a grader's verdict, so that one which the graded reply supplied counts for nothing."""

import re
from collections.abc import Mapping

from wordtrial.language.reasoning import visible_text

GRADES = {"C": 1.0, "P": 0.5, "I": 0.0}
WINNERS = {"A": 1.0, "TIE": 0.5, "B": 0.0}  # the score of the first reply

_SPELT_OUT = {"CORRECT": "C", "PARTIAL": "P", "PARTIALLY CORRECT": "P", "INCORRECT": "I"}
_MARKS = r"[\s*_`\[\]()]*"
_LABEL = rf"(?P<label>grade|winner)[*_`]*[ \t]*[:：]{_MARKS}(?:reply )?"
_VALUE = r"(?P<value>correct|partial(?:ly correct)?|incorrect|tie|[abcpi])(?![^\W_])"
_ANYWHERE = re.compile(_LABEL + _VALUE, re.IGNORECASE)
# It starts a line or a sentence and ends a line, so it is neither quoted nor reported.
_DECLARED = re.compile(
    rf"(?:^|(?<=[.!?] ))[ \t#*_`]*(?:final )?{_LABEL}{_VALUE}[ \t*_`\]).]*(?:\([\w ]+\)[*_.]*)?$",
    re.IGNORECASE | re.MULTILINE,
)


def disarmed(text: str) -> str:
    """The text with the colon of anything that looks like a verdict made a dash.

    A grader that repeats the text then repeats no verdict.
    """
    return _ANYWHERE.sub(lambda found: re.sub("[:：]", " -", found[0]), text)


def read_verdict(text: str, *, of_pair: bool) -> float | None:
    """The verdict that ends the grader's text, or that opens it and is not contradicted."""
    label = "winner" if of_pair else "grade"
    scale: Mapping[str, float] = WINNERS if of_pair else GRADES
    text = "\n".join(visible_text(text).strip(" \t\r\n`").splitlines())
    found = [one for one in _DECLARED.finditer(text) if one["label"].lower() == label]
    values = [_SPELT_OUT.get(one["value"].upper(), one["value"].upper()) for one in found]
    if found and found[-1].end() == len(text):
        return scale.get(values[-1])
    if found and found[0].start() == 0 and len(set(values)) == 1:
        return scale.get(values[0])
    return None
