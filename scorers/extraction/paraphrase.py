"""Verdicts that do not name their option: a pronoun for a name, or the option in other words."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from wordtrial.scorers.extraction import cues, stance
from wordtrial.scorers.extraction.commitment import judge
from wordtrial.scorers.extraction.context import (
    REACH,
    context_of,
    sentence_end,
    sentence_start,
    words,
)
from wordtrial.scorers.extraction.result import Candidate, Rank

_PRONOUN = re.compile(
    r"\b(?:he|she|him|her)(?= (?:[a-z]+ ){1,5}(?:murderer|killer|culprit|perpetrator|suspect)\b)"
)
_SUPERLATIVE = re.compile(
    r"(?:most (?:[a-z]+ and )?(?:likely|plausible|probable)|best|correct) "
    r"(?:answer|cause|explanation|reason|approach|option|choice|course)\b"
)
_STEM = re.compile(r"\b[a-z]{4,5}")
_COMMON_STEMS = frozenset(
    "that this with from than more most were have their they into which".split()  # noqa: SIM905
)


def accused_by_pronoun(text: str, candidates: list[Candidate]) -> Iterator[Candidate]:
    """ "...making her the likely killer" accuses the person named last."""
    pronouns = list(_PRONOUN.finditer(text))
    if not pronouns:
        return
    pronoun = pronouns[-1]
    named = [c for c in candidates if c.end <= pronoun.start() and c.rank >= Rank.MENTIONED]
    named = [candidate for candidate in named[-8:] if not _is_contrast(text, candidate)]
    if named and pronoun.start() - named[-1].end < 2 * REACH:
        rank, _ = judge(context_of(text, *pronoun.span()))
        if rank >= Rank.STATED:
            yield named[-1]._replace(rank=Rank.CONCLUDED, rule="accused by pronoun")


def _is_contrast(text: str, candidate: Candidate) -> bool:
    """ "..., whereas Ana had no motive" does not change whom the reply is talking about."""
    return text.endswith((", while ", " whereas ", ", although "), 0, candidate.start)


def reworded_option(text: str, choices: tuple[str, ...]) -> Candidate | None:
    """The option that shares its words with the last sentence on "the most likely cause"."""
    verdicts = list(_SUPERLATIVE.finditer(text))
    if not verdicts or len(choices) < 2:
        return None
    verdict = verdicts[-1]
    context = context_of(text, *verdict.span())
    if stance.is_doubted(context) or "to" in context.before[:1]:
        return None
    start, end = sentence_start(text, verdict.start()), sentence_end(text, verdict.end())
    if not cues.NEGATIONS.isdisjoint(words(text[start:end])):
        return None
    said = _stems(text[start:end])
    stems = [_stems(choice.lower()) for choice in choices]
    shared = [len(own & said) for own in stems]
    runner_up, most = sorted(shared)[-2:]
    index = shared.index(most)
    if most <= 2 * runner_up or (most < 3 and 2 * most < len(stems[index])):
        return None
    return Candidate(Rank.IMPLIED, start, end, ascii_uppercase[index], "option in other words")


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text)) - _COMMON_STEMS
