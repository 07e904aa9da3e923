"""The two extraction cascades of the vocabulary-ban paper's Appendix C, as written.

They are kept with their faults, so that a result can be compared with the paper's.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from wordtrial.scorers.extraction.result import Extraction

_Finder = Callable[[str], Iterator[re.Match[str]]]

_OPTIONS = 4
_VERB_REACH = 40
_TAIL = 200

# Words match in any case, and so the patterns are run on the reply in capitals.
_VERDICT = r"((?:IN)?VALID)\b"
_COPULA = r"\s{1,9}(?:IS|REMAINS|STANDS AS|READS AS)"
_GAP = r"[\s:*]{1,20}"
_LETTER = r"(?:OPTION )?\(?([A-D])\b"
_CHECKMARK = "[✓✔✅☑]\ufe0f?"
_BOLD_OPTION = r"\*\*(?:OPTION )?\(?([A-D])(?:[).:][^*\n]{0,400})?\*\*"
_EXPLANATORY = re.compile(r"\b(?:MAKE|BECOME|CONSIDERED|DEEMED|RENDER|ENSURE)")
_LETTER_CONTEXT = re.compile(r"(?:OPTION|ANSWER|CHOICE)\W{0,9}\Z")
_ANY_VERDICT = re.compile(_VERDICT)
_ANY_LETTER = re.compile(r"\b([A-D])\b")


def _pattern(regex: str) -> _Finder:
    return re.compile(regex).finditer


def _standalone_verdicts(text: str) -> Iterator[re.Match[str]]:
    for match in _ANY_VERDICT.finditer(text):
        start = match.start()
        explanatory = _EXPLANATORY.search(text, max(0, start - _VERB_REACH), start)
        if not explanatory and not text[start - 1 : start].isalnum():
            yield match


def _closing_letters(text: str) -> Iterator[re.Match[str]]:
    for match in _ANY_LETTER.finditer(text, max(0, len(text) - _TAIL)):
        start = match.start()
        if match[1] != "A" or _LETTER_CONTEXT.search(text, max(0, start - 20), start):
            yield match


_CASCADES: dict[str, dict[str, _Finder]] = {
    "validity": {
        "bold verdict": _pattern(rf"\*\*{_VERDICT}\.?\*\*"),
        "explicit framing": _pattern(rf"CONCLUSION{_COPULA}{_GAP}{_VERDICT}"),
        "therefore or thus": _pattern(rf"TH(?:EREFORE|US)[\s,:*]{{1,20}}{_VERDICT}"),
        "last standalone verdict": _standalone_verdicts,
    },
    "choice": {
        "checkmark": _pattern(rf"{_CHECKMARK} ?{_BOLD_OPTION}|{_BOLD_OPTION} ?{_CHECKMARK}"),
        "answer header": _pattern(rf"## ?(?:FINAL |BEST )?ANSWER{_GAP}{_LETTER}"),
        "explicit framing": _pattern(rf"(?:ANSWER(?:{_COPULA}|(?=\**:))|SELECT){_GAP}{_LETTER}"),
        "boxed": _pattern(r"\\BOXED\{([A-D])\}"),
        "last bold letter": _pattern(_BOLD_OPTION),
        "last letter with parenthesis": _pattern(r"([A-D])(?<!\w[A-D])\)"),
        "last standalone letter": _closing_letters,
    },
}


def has_paper_cascade(kind: str, choices: Sequence[str] | None = None) -> bool:
    """Whether the paper can read this item: a syllogism, or a choice among at most four."""
    if kind == "choice":
        return choices is None or len(choices) <= _OPTIONS
    return kind in _CASCADES


def read_as_paper(text: str, kind: str, choices: Sequence[str]) -> Extraction:
    """The last match of the highest rule that fires."""
    if not has_paper_cascade(kind, choices):
        return Extraction(None, "no cascade")
    upper = _upper_at_equal_length(text)
    for rule, finder in _CASCADES[kind].items():
        for match in reversed(list(finder(upper))):
            start, end = match.span(match.lastindex or 0)
            if kind == "validity" or text[start].isupper():  # an option letter is a capital
                return Extraction(upper[start:end], rule, (start, end))
    return Extraction(None, "no answer")


def _upper_at_equal_length(text: str) -> str:
    upper = text.upper()
    if len(upper) == len(text):
        return upper
    return "".join(letter.upper()[0] for letter in text)  # "ß" would become two letters
