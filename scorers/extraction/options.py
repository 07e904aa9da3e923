"""Find where a reply names an option: by its letter, its text, or both."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase

from wordtrial.scorers.extraction import cues, values
from wordtrial.scorers.extraction.context import opens_line, words
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.result import Mention
from wordtrial.scorers.extraction.working import is_operand

UNKNOWN_OPTIONS = 10  # letters read when the options are not given

_LETTER = re.compile(r"(?<![^\W_])[A-Za-z](?![^\W_])")
_LABEL_BEFORE = re.compile(r"\b(?:option|choice|letter|answer(?: choice| option)?)s? [(\[\"']?\Z")
_PART_OF_TERM = re.compile(r"['&]\w|-\w|\.[a-z]\.|[_^(]| ?[=+×*<>] ?[\w(-]")
_NEXT_WORD = re.compile(r" +([^\W_]+)")
_ALONE = re.compile(r"""["')\]]? *(?:[.,!;:]|\n|\Z|\(|[-–—] |or\b|because\b|since\b)""")
_LABEL_TO_TEXT = re.compile(r"""[ .:,)\]("'–—-]{0,5}""")
_NAME = re.compile(r"(?:[A-Z][\w'-]*\.? ){1,3}[A-Z][\w'-]+")
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "the", "sir", "lady", "lord"})
# After "A" or "I", these show a letter rather than the article or the pronoun.
_AFTER_LETTER = frozenset(
    """is seems appears remains stands fits offers provides gives captures explains matches has
    represents describes identifies works makes holds does fails best because since as or and
    but with over correctly most emerges wins follows proves""".split()  # noqa: SIM905
)
_AFTER_A = _AFTER_LETTER | {"was", "would", "could", "might", "must", "should", "can", "cannot"}
_BEFORE_LETTER = (
    cues.LINKS | cues.CHOOSING | cues.CONCLUDING | cues.NEGATIONS | cues.DISMISSING | cues.TURNS
) | (cues.SUBORDINATORS | cues.SUPPOSING | cues.POINTING | cues.ANSWER_NOUNS)
_BEFORE_LETTER |= {"or", "and", "either", "both", "between", "maybe", "perhaps", "possibly"}
_BEFORE_LETTER |= {"makes", "making", "find", "consider", "whether", "why"}
_FUNCTION_WORDS = frozenset({"no", "none", "neither", "both", "all", "one"})


def letters_for(choices: tuple[str, ...]) -> str:
    return ascii_uppercase[: len(choices) or UNKNOWN_OPTIONS]


def option_mentions(reply: Plain, choices: tuple[str, ...]) -> list[Mention]:
    """Every mention, in order. A letter takes in the option text that follows it."""
    found = [*_letter_mentions(reply, choices), *_text_mentions(reply, choices)]
    found.sort(key=lambda mention: (mention.start, -mention.end, not mention.labelled))
    mentions: list[Mention] = []
    for mention in found:
        if not mentions:
            mentions.append(mention)
            continue
        last = mentions[-1]
        if mention.end <= last.end:
            continue  # "Ann" in "Ann Marie", or the letter in "Office A gets more light"
        if mention.start < last.end or _restates(reply, last, mention):
            answers = mention.answers if mention.labelled > last.labelled else last.answers
            mentions[-1] = Mention(last.start, mention.end, answers, True)
        else:
            mentions.append(mention)
    return mentions


def _restates(reply: Plain, first: Mention, second: Mention) -> bool:
    """Whether two neighbours are one mention, as in "B) granite" or "granite (B)"."""
    gap = reply.text[first.end : second.start] if second.start - first.end < 6 else "far"
    if not _LABEL_TO_TEXT.fullmatch(gap):
        return False
    if first.answers == second.answers:
        return "." not in gap or first.end - first.start <= 3
    is_label = first.end - first.start <= 3 and reply.text[first.start : first.end].isupper()
    return is_label and not second.labelled and "," not in gap and gap != ". "


def _letter_mentions(reply: Plain, choices: tuple[str, ...]) -> Iterator[Mention]:
    letters = letters_for(choices)
    for match in _LETTER.finditer(reply.text):
        letter = match[0].upper()
        if letter in letters and (mention := _as_letter(reply, match.start(), letter)):
            yield mention


def _as_letter(reply: Plain, start: int, letter: str) -> Mention | None:
    """The mention that a lone letter makes, unless it is a word, a variable or a name's tag."""
    text, end = reply.lower, start + 1
    before, after = text[start - 1 : start], text[end : end + 1]
    capital = reply.text[start] == letter
    if before + after in ("()", "[]"):
        applied = text[max(0, start - 2) : start - 1].isalnum()  # P(A)
        return None if applied else Mention(start - 1, end + 1, (letter,), True)
    if text[max(0, start - 2) : end] == "n/a":
        return None
    if not capital and after not in ")" and not _ALONE.match(text, end):
        return None
    if _PART_OF_TERM.match(text, end) or (before and before in "'°∠^_\\"):
        quoted = before == after == "'"
        return Mention(start, end, (letter,), True) if quoted else None
    if _LABEL_BEFORE.search(text, max(0, start - 16), start):
        if _is_word(text, start, letter):
            return None
        return Mention(start, end + (after == ")"), (letter,), True)
    if after and after in ".:)" and opens_line(text, start):
        return Mention(start, end + (after == ")"), (letter,), True)
    previous = words(text[max(0, start - 16) : start])[-1:]
    tagged = before == " " and text[start - 2 : start - 1].isalnum()
    if after == ")" and not (tagged and "(" in text[max(0, start - 30) : start].rpartition(")")[2]):
        return Mention(start, end + 1, (letter,), True)
    if (tagged and _BEFORE_LETTER.isdisjoint(previous)) or _is_word(text, start, letter):
        return None
    if not capital and previous not in ([], [":"], ["is"], ["⊡"], ["or"]):
        return None
    return Mention(start, end, (letter,))


def _is_word(text: str, start: int, letter: str) -> bool:
    """Whether this is the article "A" or the pronoun "I"."""
    following = _NEXT_WORD.match(text, start + 1) if letter in "AI" else None
    if following is None:
        return False
    if letter == "I":
        return following[1] not in _AFTER_LETTER - {"most", "correctly"}
    # In mid-sentence the article would not be a capital.
    if text[max(0, start - 2) : start - 1].isalpha() and text[start - 1] == " ":
        return False
    return following[1] not in _AFTER_A


def _text_mentions(reply: Plain, choices: tuple[str, ...]) -> Iterator[Mention]:
    phrases, numbers = _option_keys(choices)
    text = reply.lower
    for phrase, (letter, is_name) in phrases.items():
        start = text.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            lowered = is_name and reply.text[start].islower() and not _is_given(text, start, end)
            if _stands_alone(text, start, end) and not lowered:
                yield Mention(start, end, (letter,))
            start = text.find(phrase, end)
    for number in values.numerals(text, 0, len(text)) if numbers else ():
        letter = numbers.get(values.fraction(values.written(number)), "")
        if letter and not values.is_symbolic(text, number.end()) and not is_operand(number):
            yield Mention(values.signed_start(number), number.end(), (letter,))


def _is_given(text: str, start: int, end: int) -> bool:
    """Whether a word stands where only an answer would, so that "will" can be the name Will."""
    return bool(_ALONE.match(text, end)) or text[end : end + 4] == " is "


def _stands_alone(text: str, start: int, end: int) -> bool:
    if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
        return False
    return text[start:end] not in _FUNCTION_WORDS or bool(_ALONE.match(text, end))


@lru_cache(maxsize=4096)
def _option_keys(
    choices: tuple[str, ...],
) -> tuple[dict[str, tuple[str, bool]], dict[Fraction | None, str]]:
    """The phrases and values that single out one option, and whether a phrase is a name."""
    letters = letters_for(choices)
    phrases: dict[str, set[str]] = {}
    parts: dict[str, set[str]] = {}
    numbers: dict[Fraction | None, set[str]] = {}
    names = set()
    for letter, choice in zip(letters, choices, strict=False):
        option = " ".join(Plain(choice).text.split()).rstrip(".")
        phrase = option.lower()
        if len(phrase) > 1 and not phrase.isdigit() or phrase.upper() not in letters + "0123456789":
            phrases.setdefault(phrase, set()).add(letter)
        if (value := values.value_of(phrase)) is not None and len(phrase.split()) <= 3:
            numbers.setdefault(value, set()).add(letter)
            if values.is_bare_numeral(phrase):
                phrases.pop(phrase, None)
        if _NAME.fullmatch(option):
            for part in set(phrase.replace(".", "").split()) - _TITLES:
                parts.setdefault(part, set()).add(letter)
        if option.istitle() and option.isalpha() and phrase not in ("yes", "no"):
            names.add(phrase)
    parts = {part: owners for part, owners in parts.items() if len(part) > 2}
    return (
        {
            phrase: (min(owners), phrase in names or phrase not in phrases)
            for phrase, owners in (parts | phrases).items()
            if len(owners) == 1
        },
        {value: min(owners) for value, owners in numbers.items() if len(owners) == 1},
    )
