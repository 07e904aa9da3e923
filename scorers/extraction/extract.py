"""The entry point: check the arguments, and hand the reply to the reader for its kind."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from wordtrial.errors import InputError, unknown
from wordtrial.language import visible_text
from wordtrial.records import AnswerBasis
from wordtrial.scorers.extraction.choice import read_choice
from wordtrial.scorers.extraction.equality import check_kind
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.number import read_number
from wordtrial.scorers.extraction.paper import read_as_paper
from wordtrial.scorers.extraction.result import Candidate, Extraction, Rank
from wordtrial.scorers.extraction.short_text import read_text
from wordtrial.scorers.extraction.validity import read_validity

_METHODS = ("default", "paper")


def extract_answer(
    text: str,
    kind: str,
    choices: Sequence[str] | None = None,
    *,
    method: str = "default",
    cut_off: bool = False,
) -> Extraction:
    """Read the answer that a reply commits to.

    Args:
        text: The reply. Hidden reasoning in `<think>` blocks is not read.
        kind: "choice", "validity", "number" or "text".
        choices: The option texts in order, so that an option can be named by its text.
            Without them, the letters A to J are read.
        method: "default", or "paper" for the cascades of the vocabulary-ban paper's Appendix C.
        cut_off: The reply was stopped at the token cap, so only an explicit verdict counts.
            The paper's method takes no notice of this.

    Returns:
        The answer ("B", "INVALID", "14400") or None, the rule that decided, and the answer's
        span in `text`.
    """
    check_kind(kind)
    if method not in _METHODS:
        raise unknown("extraction method", method, _METHODS)
    if not isinstance(text, str):
        raise InputError(f"The reply must be text, not {type(text).__name__}.")
    options = _checked_choices(choices)
    visible = visible_text(text)
    if method == "paper":
        return read_as_paper(visible, kind, options)
    if not visible.strip():
        return Extraction(None, "only hidden reasoning" if text.strip() else "empty reply")
    if kind in ("literal", "math") and (line := re.search(r"(?s:.*)ANSWER: *(.*\S)", visible)):
        return Extraction(line[1], "answer line", line.span(1), "declared")
    reply = Plain(visible)
    found = _read(reply, kind, options, cut_off)
    if found.answer is None:
        return Extraction(None, found.rule)
    span = reply.original_span(found.start, found.end)
    if found.rule in ("answer line", "boxed"):
        return Extraction(found.answer, found.rule, span, "declared")
    basis: AnswerBasis = "stated" if found.rank >= Rank.CONCLUDED else "guessed"
    return Extraction(found.answer, found.rule, span, basis)


def _checked_choices(choices: Sequence[str] | None) -> tuple[str, ...]:
    if choices is None:
        return ()
    if isinstance(choices, str):
        raise InputError("choices must be a list of option texts, not one string.")
    if len(choices) > len(ascii_uppercase):
        raise InputError(f"{len(choices)} choices are more than the letters A to Z can name.")
    return tuple(str(choice) for choice in choices)


def _read(reply: Plain, kind: str, choices: tuple[str, ...], cut_off: bool) -> Candidate:
    if kind == "choice":
        return read_choice(reply, choices, cut_off)
    if kind == "validity":
        return read_validity(reply, cut_off)
    if kind == "number":
        return read_number(reply, cut_off)
    return read_text(reply, cut_off)
