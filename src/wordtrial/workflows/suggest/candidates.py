"""Lists of the light words that a model uses most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordtrial.files import read_yaml
from wordtrial.language import sentences, visible_text, words

MOST_FREQUENT = "most_frequent"
FEWEST_WORDS = 2
_RAREST_SHARE_OF_REPLIES = 0.01
_COMMONEST_SHARE_OF_ITEMS = 0.1  # a word that more questions use is part of their subject


@dataclass(frozen=True)
class CandidateBan:
    """A list of words that could be banned."""

    name: str
    words: tuple[str, ...]  # the most frequent first
    load: float  # the share of sentences that hold one


def find_candidates(
    replies: Sequence[str], questions: Sequence[str], size: int
) -> list[CandidateBan]:
    """A list of up to `size` words for each kind of light word, and one across the kinds.

    Whether a reply was right plays no part, so choosing words spends none of the items.
    """
    lexicon = read_yaml(Path(__file__).with_name("light_words.yaml"), is_ours=True)
    kinds = {name: set(listed.split()) for name, listed in lexicon.items()}
    light = set().union(*kinds.values())
    by_reply = [[_words(sentence) & light for sentence in _sentences(reply)] for reply in replies]
    by_sentence = [sentence for reply in by_reply for sentence in reply]

    in_replies = _count(set().union(*reply) for reply in by_reply)
    in_questions = _count(_words(question) for question in questions)
    in_sentences = _count(by_sentence)
    usable = [
        word
        for word in sorted(light, key=lambda word: (-in_sentences[word], word))
        if in_replies[word] >= max(2, _RAREST_SHARE_OF_REPLIES * len(replies))
        and in_questions[word] <= _COMMONEST_SHARE_OF_ITEMS * len(questions)
    ]

    names: dict[tuple[str, ...], str] = {}
    for name, members in (kinds | {MOST_FREQUENT: light}).items():
        chosen = tuple(word for word in usable if word in members)[:size]
        if len(chosen) >= FEWEST_WORDS:
            names.setdefault(chosen, name)
    candidates = [
        CandidateBan(name, chosen, _share_with(chosen, by_sentence))
        for chosen, name in names.items()
    ]
    return sorted(candidates, key=lambda candidate: -candidate.load)


def _sentences(reply: str) -> list[str]:
    text = visible_text(reply)
    return [text[start:end] for start, end in sentences(text)]


def _words(text: str) -> set[str]:
    """With the parts of "well-known" apart, since a ban finds them there."""
    return set(words(text.lower().replace("’", "'").replace("-", " ")))


def _count(texts: Iterable[set[str]]) -> Counter[str]:
    return Counter(word for text in texts for word in text)


def _share_with(chosen: Sequence[str], by_sentence: Sequence[set[str]]) -> float:
    return sum(not sentence.isdisjoint(chosen) for sentence in by_sentence) / len(by_sentence)
