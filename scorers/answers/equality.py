"""What counts, and what does not, when texts, lists of labels or JSON values are compared."""

import ast
import json
import re
import warnings
from collections.abc import Hashable, Iterator
from decimal import Decimal
from pprint import pformat
from typing import Any

from wordtrial.language.tokens import plain_letters
from wordtrial.scorers.answers.markup import Plain

_QUOTES = "\"'“”‘’„‚«»‹›「」『』《》〈〉〝〞〟｢｣״‟‛"
_QUOTED = re.compile(rf"[{_QUOTES}] ?(.+?)\.? ?[{_QUOTES}]")
_SPACE_BY_A_MARK = re.compile(r" (?=\W)|(?<=\W) ")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])_(?=[^\W_])|(?<=[^\W\d_]{2})(?:-|, ?)(?=[^\W\d_])")
_AFTER_A_DIGIT = re.compile(r"(?<=\d)[ _](?=[^\W\d])")
# The words that a reply puts around its answer: "it is Paris, because...".
_FRAME = re.compile(
    r"^(?:it's|it is|the (?!wrong|incorrect)[\w ]{1,40} is) |^v(?=\d+\.\d)"
    r"|^(?:label|category|class(?:ification)?|sentiment|intent|topic|prediction|result): "
    r"|(?:(?<=^yes)|(?<=^no))(?:[,.;:!]| [–—-]) .*"
    r"|,? because .*|(?:, | \()not .*"
    r"|(?:\.| —) (?:it|this|the) (?!(?:\w+ )?(?:could|may|might)\b"
    r"|.{0,80}\b(?:(?:real|true|actual|correct|right) answer|actually|instead|wrong)\b).*"
)
_EXCLAIMED = re.compile(r"(?<=[a-z]{2})!+\Z")  # but "5!" and "n!" are factorials
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w\w)")
_TIME = re.compile(r"(?<![\w:.])(\d\d?)(?=:\d\d| ?[ap]\.?m\b)((?::\d\d)*)(?: ?([ap])\.?m\b\.?)?")
_DATE = re.compile(r"\d\d?([/.-])\d\d?\1(?:\d{4}|(?<=/)\d\d)|\d{4}([/-])\d\d?\2\d\d?")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
_DATE_IN_WORDS = re.compile(
    r"(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>[a-z]+)\.?"
    r"(?(before)| (?P<after>\d\d?)(?:st|nd|rd|th)?)(?:,? (?P<year>\d{4}))?"
)
_IN_INITIALS = re.compile(r"(?<=\b[a-z])\.(?=[a-z]\b)")  # U.S.A.
_BRACKETED = re.compile(r"\((\w|[^\W\d][\w ]*)\)|\[([^\W\d][\w ]+)\]")
_WRAPPED = re.compile(rf"(`+|\*\*)(.+)\1\.?|[{_QUOTES}](.+)[{_QUOTES}]\.?|(.+)\.")
_BETWEEN_LABELS = re.compile(r"[,;|、，\n]|\s(?:and|&|\+)\s")
_AROUND_A_LABEL = re.compile(r"^\s*(?:[-*•]|\d\d?[.)])\s|[\[\]{}]")
_JSON_START = re.compile(r"""\{\s*["'}]|\[\s*(?:[\[\]{"\d-]|true|false|null)""")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]')
_LONGEST_LITERAL = 10_000
NOT_JSON = object()


def bare(answer: str) -> str:
    """In lower case, without markup, a final full stop, or the quotes of any language around it."""
    text = " ".join(Plain(answer).text.casefold().split()).removesuffix(".")
    text = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
    # An answer that is nothing but signs, such as "*", must not equal every other such answer.
    return text.replace("–", "-").strip() or answer.strip()


def tight(answer: str) -> str:
    """With one form of each letter, and no spaces but single ones between words."""
    return _SPACE_BY_A_MARK.sub("", " ".join(plain_letters(answer).split()))


def usual_spelling(text: str) -> str:
    """A bare text with one way to write a time, a date, initials and a gap between words."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1] or bracketed[2]
    text = _IN_INITIALS.sub("", _TIME.sub(_on_24_hours, text))
    if (date := _DATE_IN_WORDS.fullmatch(text)) and (month := _MONTH_NUMBERS.get(date["month"])):
        return f"{date['year'] or '-'}-{month}-{int(date['before'] or date['after'])}"
    if _DATE.fullmatch(text):
        text = re.sub(r"\b0(?=\d\b)", "", text)
    return tight(_BETWEEN_WORDS.sub(" ", _AFTER_A_DIGIT.sub("", text)))


def _on_24_hours(time: re.Match[str]) -> str:
    hour, minutes, half = int(time[1]), time[2] or ":00", time[3]
    return f"{hour % 12 + 12 * (half == 'p') if half else hour}{minutes}"


def text_gist(answer: str) -> str:
    """All that is left of a text once everything that `same_text` may overlook is gone."""
    text = _EXCLAIMED.sub("", _FRAME.sub("", bare(answer)))
    return usual_spelling(_ARTICLE.sub("", text))


def same_text(answer: str, key: str) -> bool:
    """Either may lack the other's article, but two different articles do not match."""
    answer, key = bare(answer), bare(key)
    whole, without_article = usual_spelling(key), usual_spelling(_ARTICLE.sub("", key))
    forms = {answer, bare(_FRAME.sub("", answer)), _EXCLAIMED.sub("", answer)}
    return any(
        usual_spelling(form) in (whole, without_article)
        or usual_spelling(_ARTICLE.sub("", form)) == whole
        for form in forms
    )


def same_literal(answer: str, key: str) -> bool:
    """Every character counts, but for spacing and what is wrapped around the whole answer."""
    forms = [answer]
    if wrapped := _WRAPPED.fullmatch(answer):
        forms.append(wrapped[wrapped.lastindex or 0])
    return any(tight(form) == tight(key) or same_python_value(form, key) for form in forms)


def same_python_value(answer: str, key: str) -> bool:
    """Whether both are one Python literal, as ['a'] and ["a"] are. Fields may be in any order."""
    if not key.startswith(tuple("[({'\"")) or len(answer) + len(key) > _LONGEST_LITERAL:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as \d
            given = (ast.literal_eval if json_value(answer) is NOT_JSON else json.loads)(answer)
            return pformat(given) == pformat(ast.literal_eval(key))  # == would take True for 1
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return False


def labels_in(answer: str) -> list[str]:
    """The labels of a list, as they are written."""
    parts = (_AROUND_A_LABEL.sub("", part).strip() for part in _BETWEEN_LABELS.split(answer))
    return [part for part in parts if part]


def json_value(text: str) -> Any:
    """The object or array that a text is, or `NOT_JSON`. One that repeats a name is none."""
    try:
        value = json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError, ArithmeticError):
        return NOT_JSON
    return value if isinstance(value, dict | list) else NOT_JSON


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(members)) < len(members):
        raise ValueError("a name is repeated")
    return found


def json_gist(value: Any, depth: int = 0) -> Hashable:
    """The order of fields does not count, and 1.0 is 1. But true is not 1, and nor is "1"."""
    if depth > 100:  # no key is this deep, and Python's stack has a limit
        return object()
    if isinstance(value, dict):
        return frozenset((name, json_gist(part, depth + 1)) for name, part in value.items())
    if isinstance(value, list):
        return ("array", *(json_gist(part, depth + 1) for part in value))
    return isinstance(value, bool), value


def json_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each outermost object or array in a text, valid or not. One left open runs to the end."""
    end = 0
    while opening := _JSON_START.search(text, end):
        depth, end = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, opening.start()):
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            if depth == 0:
                end = token.end()
                break
        yield opening.start(), end
