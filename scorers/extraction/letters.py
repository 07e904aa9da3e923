"""Find option letters, and tell them from the article "A", the pronoun "I" and variables."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import cues
from wordtrial.scorers.extraction.context import opens_line, words
from wordtrial.scorers.extraction.markup import BOX, Plain
from wordtrial.scorers.extraction.result import Mention

CLAUSE_ENDS = re.compile(r"""["')\]]? *(?:[.,!;:]|\n|\Z|\(|[-–—] |or\b|because\b|since\b)""")

_LETTER = re.compile(r"[A-Za-z](?<![^\W_].)(?![^\W_])")
_LABEL_BEFORE = re.compile(
    r"\b(?:option|choice|letter|allocation|answer(?: choice| option)?)s? [(\[\"']?\Z"
)
_PART_OF_TERM = re.compile(r"['&]\w|-\w|\.[a-z]\.|[_^(]| ?[=+×*<>] ?[\w(-]")
_NEXT_WORD = re.compile(r" +([^\W_]+)")
_VERB = re.compile(r"[a-z]+(?<![isua])(?<!serie)(?<!specie)(?<!mean)(?<!new)(?<!sale)(?<!ic)s")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# After "A" or "I", these show a letter rather than the article or the pronoun.
_AFTER_LETTER = frozenset(
    """is seems appears remains stands fits offers provides gives captures explains matches has
    represents describes identifies works makes holds does fails best because since as or and
    but with over correctly most emerges wins follows proves""".split()  # noqa: SIM905
)
_AFTER_A = _AFTER_LETTER | {"was", "would", "could", "might", "must", "should", "can", "cannot"}
# After any other word a letter is part of a name, as in "supplier B".
_BEFORE_LETTER = (
    cues.LINKS | cues.CHOOSING | cues.CONCLUDING | cues.NEGATIONS | cues.DISMISSING | cues.TURNS
) | (cues.SUBORDINATORS | cues.SUPPOSING | cues.POINTING | cues.ANSWER_NOUNS)
_BEFORE_LETTER |= {"or", "and", "either", "both", "between", "maybe", "perhaps", "possibly"}
_BEFORE_LETTER |= {"makes", "making", "find", "consider", "whether", "why"}
_BEFORE_LETTER -= {"point", "points", "number"}


def letter_mentions(reply: Plain, letters: str) -> Iterator[Mention]:
    for match in _LETTER.finditer(reply.text):
        letter = match[0].upper()
        if letter in letters and (mention := _as_letter(reply, match.start(), letter)):
            yield mention
    for letter, ordinal in zip(letters, _ORDINALS, strict=False):
        phrase = f"the {ordinal} option"
        if (start := reply.lower.rfind(phrase)) >= 0:
            yield Mention(start + len("the "), start + len(phrase), (letter,))


def _as_letter(reply: Plain, start: int, letter: str) -> Mention | None:
    """The mention that a lone letter makes, if any."""
    text, end = reply.lower, start + 1
    before, after = text[start - 1 : start], text[end : end + 1]
    capital = reply.text[start] == letter
    if before + after in ("()", "[]", "''"):
        applied = text[max(0, start - 2) : start - 1].isalnum()  # P(A)
        return None if applied else Mention(start - 1, end + 1, (letter,), True)
    if not (capital or after == ")" or CLAUSE_ENDS.match(text, end)):
        return None
    if _is_in_term(text, start) or _is_word(text, start, letter):
        return None
    if _is_label(text, start):
        return Mention(start, end + (after == ")"), (letter,), True)
    preceding = words(text[max(0, start - 16) : start])
    previous = preceding[-1:]
    if _follows_word(text, start) and _BEFORE_LETTER.isdisjoint(previous):
        return None
    if (
        capital
        or previous in ([], [":"], ["is"], [BOX], ["or"])
        or preceding[-2:] == ["answer", "-"]
    ):
        return Mention(start, end, (letter,))
    return None


def _is_in_term(text: str, start: int) -> bool:
    """As in "C++", "°C", "B = 3" and "N/A"."""
    joined = text.endswith(("'", "°", "∠", "^", "_", "\\", "n/"), 0, start)
    return joined or bool(_PART_OF_TERM.match(text, start + 1))


def _is_label(text: str, start: int) -> bool:
    """As in "option B", "B)" and a line that opens with "B."."""
    after = text[start + 1 : start + 2]
    if _LABEL_BEFORE.search(text, max(0, start - 16), start):
        return True
    if after == ")":
        in_brackets = "(" in text[max(0, start - 30) : start].rpartition(")")[2]
        return not (in_brackets and _follows_word(text, start))
    return after in (".", ":") and opens_line(text, start)


def _follows_word(text: str, start: int) -> bool:
    return start > 1 and text[start - 1] == " " and text[start - 2].isalnum()


def _is_word(text: str, start: int, letter: str) -> bool:
    """Whether this is the article "A" or the pronoun "I"."""
    following = _NEXT_WORD.match(text, start + 1) if letter in "AI" else None
    if following is None:
        return False
    if letter == "I":
        return following[1] not in _AFTER_LETTER - {"most", "correctly"}
    # In mid-sentence the article would not be a capital.
    if _follows_word(text, start):
        return False
    return following[1] not in _AFTER_A and not _VERB.fullmatch(following[1])
