"""What is counted in every reply: its length, its style and its compliance."""

import json
from collections import Counter
from collections.abc import Sequence

from wordtrial.language import Ban, builtin_ban, visible_text, words
from wordtrial.language.style import style_of
from wordtrial.language.tokens import Tokens
from wordtrial.language.violations import Checker, Hit
from wordtrial.records import ReplyMeasures

_LONGEST_STORED_TEXT = 1000  # Inspect's sample summaries cut anything longer


def reply_measures(text: str, bans: Sequence[Ban]) -> ReplyMeasures:
    """The measures of a reply's visible text. `bans` are those of its arm, if it has any."""
    tokens = Tokens(visible_text(text))
    checker = Checker(tokens)
    own, by_paper = checker.hits(bans), checker.hits(bans, "paper")
    e_prime = checker.hits([builtin_ban("e_prime")])
    no_have = checker.hits([builtin_ban("no_have")])
    neutral_ban = checker.hits([builtin_ban("neutral_ban")])
    return ReplyMeasures(
        words=len(words(tokens.text)),
        sentences=len(tokens.sentences),
        **style_of(tokens),
        violations=len(own) if bans else None,
        violating_sentences=_sentences_hit(tokens, own) if bans else None,
        violation_words=_tally(tokens.text, own) if bans else None,
        paper_violations=len(by_paper) if bans else None,
        paper_violating_sentences=_sentences_hit(tokens, by_paper) if bans else None,
        e_prime_hits=len(e_prime),
        e_prime_sentences=_sentences_hit(tokens, e_prime),
        no_have_hits=len(no_have),
        no_have_sentences=_sentences_hit(tokens, no_have),
        neutral_ban_hits=len(neutral_ban),
        neutral_ban_sentences=_sentences_hit(tokens, neutral_ban),
    )


def _sentences_hit(tokens: Tokens, hits: list[Hit]) -> int:
    if not tokens.sentences:  # a reply of marks alone
        return 0
    return len({tokens.sentence_at(hit[0][0]) for hit in hits})


def _tally(text: str, hits: list[Hit]) -> str:
    """The hits by word as JSON, the most frequent first, for as many as fit."""
    spellings = Counter(" ... ".join([text[start:end] for start, end in hit]) for hit in hits)
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[" ".join(spelling.lower().replace("’", "'").split())] += count
    kept = {}
    room = _LONGEST_STORED_TEXT
    for word, count in counts.most_common():
        size = len(json.dumps({word: count}))  # its braces stand in for the separator
        if size <= room:
            kept[word] = count
            room -= size
    return json.dumps(kept)
