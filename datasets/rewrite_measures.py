"""What is measured of a rewrite and its source."""

import re

from wordtrial.language import sentences, words
from wordtrial.language.etymology import register_shares
from wordtrial.records import RewriteRecord, content_hash


def _any_of(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives.split(', '))})\b", re.IGNORECASE)


# The paper names these features of a narrative, but lists only three of the causal markers.
_PRONOUNS = _any_of(
    "he, him, his, himself, she, her, hers, herself, they, them, their, theirs, themselves, "
    "it, its, itself"
)
_CAUSAL_MARKERS = _any_of(
    "because, therefore, as a result, thus, hence, consequently, due to, owing to"
)
_HEDGES = _any_of(
    "perhaps, maybe, might, possibly, probably, likely, apparently, seemingly, seem(?:s|ed)?"
)
_EVIDENCE_WORDS = _any_of(
    "evidence, proofs?, prove[sdn]?, clues?, witness(?:es|ed)?, alibis?, testimony, footage"
)


def words_changed(source: str, text: str) -> float:
    """Words replaced, added or dropped, as a share of the source's words and at most 1."""
    from rapidfuzz.distance import Levenshtein

    before, after = (words(each.lower().replace("’", "'")) for each in (source, text))
    return min(1.0, Levenshtein.distance(before, after) / max(len(before), 1))


def rewrite_measures(source: str, text: str) -> RewriteRecord:
    """How far a rewrite differs from its source, and the source's own features."""
    before, after = register_shares(source), register_shares(text)
    return RewriteRecord(
        rewrite_hash=content_hash(text),
        words_changed=words_changed(source, text),
        length_ratio=len(words(text)) / max(len(words(source)), 1),
        source_germanic=before.germanic,
        source_latinate=before.latinate,
        rewrite_germanic=after.germanic,
        rewrite_latinate=after.latinate,
        source_pronouns=len(_PRONOUNS.findall(source)),
        source_sentences=len(sentences(source)),
        source_causal_markers=len(_CAUSAL_MARKERS.findall(source)),
        source_hedges=len(_HEDGES.findall(source)),
        source_evidence_words=len(_EVIDENCE_WORDS.findall(source)),
    )
