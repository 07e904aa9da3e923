"""Join neighbouring mentions into one hedge ("A or B") or one list of the options."""

import re

from wordtrial.scorers.extraction.result import Mention

_LABEL = r"""(?:(?:option|choice|answer:?)\ )?[("']?"""
_ALTERNATIVE = re.compile(
    rf"""[)"']?[ ,(]*(?:n?or|/|\||and/or|vs\.?|versus)
    (?:[ ,]*(?:maybe|perhaps|possibly|else|even|also|it\ (?:could|might|may)\ be))*[ ,]*{_LABEL}
    |,\ (?:maybe|perhaps|possibly)\ {_LABEL}""",
    re.VERBOSE,
)
_SERIES = re.compile(rf"""[)"']?(?:[,;]?\ (?:and|&)\ |,\ ?|\ ){_LABEL}""", re.VERBOSE)
_NEXT_LINE = re.compile(rf"""[)"'.,;]?\ ?\n[\n >•*+-]*{_LABEL}""", re.VERBOSE)
_OWN_VERB = re.compile(r" (?:[a-z]+s|would|could|cannot|can't|[a-z]+n't|had|did|best)\b")
_LINE_END = re.compile(r"[.,;)]? *(?:\n|\Z)")
_LONGEST_GAP = 40


def join_neighbours(text: str, mentions: list[Mention]) -> list[Mention]:
    joined: list[Mention] = []
    for mention in mentions:
        if joined and _continues(text, joined[-1], mention):
            last = joined[-1]
            answers = tuple(dict.fromkeys(last.answers + mention.answers))
            joined[-1] = Mention(last.start, mention.end, answers, last.labelled)
        else:
            joined.append(mention)
    return joined


def _continues(text: str, first: Mention, second: Mention) -> bool:
    if second.start - first.end > _LONGEST_GAP:
        return False
    gap = text[first.end : second.start]
    if _ALTERNATIVE.fullmatch(gap):
        return True
    if _SERIES.fullmatch(gap) and (
        len(first.answers) == 1 or second.answers[0] not in first.answers
    ):
        return not _OWN_VERB.match(text, second.end)  # "I pick B and C fails"
    if not (_NEXT_LINE.fullmatch(gap) and _LINE_END.match(text, second.end)):
        return False
    # Two answer lines are a change of mind. Three in order are a list.
    if "answer" in gap and len(first.answers) == 1:
        return (
            first.answers + second.answers == ("A", "B")
            and "answer: c" in text[second.end : second.end + 12]
        )
    last, following = first.answers[-1], second.answers[0]
    return following == ("INVALID" if last == "VALID" else chr(ord(last[0]) + 1))
