"""Finding "be" and "have": what a contraction stands for, and when a listed word is no verb."""

from wordtrial.language.tokens import Tokens
from wordtrial.language.word_classes import (
    ADJECTIVES,
    ARTICLES,
    BARE_PARTICIPLES,
    DETERMINERS,
    POSSESSIVES,
    PREPOSITIONS,
    ends_phrase,
    is_gradable,
    is_middle_adverb,
    is_participle,
    is_word,
    starts_object,
    word_set,
)

_UNAMBIGUOUS = {
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "tis": "is",
    "twas": "was",
    # Typed without the apostrophe
    **dict.fromkeys(["isnt", "thats", "whats", "theres", "heres", "hes", "shes"], "is"),
    **dict.fromkeys(["arent", "youre", "theyre"], "are"),
    **dict.fromkeys(["havent", "ive", "youve", "weve", "theyve"], "have"),
    **dict.fromkeys(["coulda", "shoulda", "woulda"], "have"),
    "wasnt": "was",
    "werent": "were",
    "hasnt": "has",
    "hadnt": "had",
}
CONTRACTIONS = frozenset([*_UNAMBIGUOUS, "'s", "'d", "ain't", "aint", "im"])

# These have no possessive in 's.
_PRONOUNS = word_set(
    "it he she that this there here what who where when why how everything nothing something"
)
_QUESTION_WORDS = word_set("what where when why how who")
_SUBJECTS = word_set("i you he she it we they")
_ALWAYS_PERFECT = word_set(
    """
    been got gotten had become come happened occurred arrived fallen risen arisen grown begun
    existed failed tried managed seemed remained appeared emerged lived died decided learned
    """
)
# Passive even before a noun phrase: "it's called a syllogism".
_NAMING = word_set("called named considered deemed termed labelled labeled dubbed rated titled")
_CLAUSE_PASSIVES = word_set(
    """
    said known believed thought assumed expected implied stated given established understood
    agreed argued claimed noted suggested recommended required guaranteed convinced worried
    concerned surprised pleased mentioned revealed confirmed
    """
)
_NOUNS_OF_TIME = word_set("day week month year time morning night way")
_PREDICATE_OPENERS = ARTICLES | POSSESSIVES | word_set("no gonna been got too here there because")
_PROGRESSIVES = word_set("going trying getting coming looking being doing")
_KINDS_OF_BEING = word_set(
    """
    human well living sentient rational conscious supreme divine intelligent mortal immortal
    spiritual celestial alien social moral mythical supernatural omnipotent inner
    """
)
_COMPOUNDS = frozenset(
    [("would", "be"), ("has", "been"), ("must", "have"), ("have", "nots"), ("is", "ought")]
)
_CLOCK_WORDS = word_set("one two three four five six seven eight nine ten eleven twelve the")
_MOST_ADVERBS = 3


def full_form(tokens: Tokens, index: int) -> str | None:
    """The form of "be" or "have" that the contraction at `index` stands for, if any."""
    match tokens[index]:
        case "'s":
            return _full_form_of_s(tokens, index)
        case "'d":
            return "had" if _d_is_had(tokens, index) else None
        case "ain't" | "aint":
            perfect = tokens[_skip_adverbs(tokens, index + 1)] in ("got", "been", "seen", "had")
            return "have" if perfect else "is"
        case "im":
            return None if tokens.written[index] == "IM" or tokens[index + 1] == "(" else "am"
        case token:
            return _UNAMBIGUOUS[token]


def plain_full_form(tokens: Tokens, index: int) -> str | None:
    """The same without a look at what follows: 's after a pronoun is "is", and 'd is left out."""
    if tokens[index] == "'s":
        return "is" if tokens[index - 1] in _PRONOUNS else None
    return _UNAMBIGUOUS[tokens[index]] if tokens[index] in ("'m", "'re", "'ve") else None


def is_verb(tokens: Tokens, index: int) -> bool:
    """Whether a listed word is a verb here, unlike in "9 AM", "human being" or "would-be"."""
    word = tokens[index]
    if tokens.hyphen_before(index) and (tokens[index - 1], word) in _COMPOUNDS:
        return False
    if tokens.hyphen_before(index + 1) and (word, tokens[index + 1]) in _COMPOUNDS:
        return False
    if word == "am":
        return _am_is_verb(tokens, index)
    return word != "being" or not _being_is_noun(tokens, index)


def _am_is_verb(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if before[0].isdigit() or before in _CLOCK_WORDS:
        return False
    return "i" in (before, after) or (tokens.written[index] != "AM" and after != "/")


def _being_is_noun(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if before == "well":
        return tokens[index - 2] != "as"
    if before in _KINDS_OF_BEING or before in ARTICLES or after == "'s":
        return True
    if before in ("into", "of", "any", "every") or before in POSSESSIVES:
        return not is_word(after) and after not in ('"', ":", "$", "(")
    return tokens[index - 2] in ("a", "an") and is_gradable(before) and ends_phrase(after)


def _skip_adverbs(tokens: Tokens, index: int) -> int:
    """The position of the first token from `index` on that is no adverb or opening quote."""
    limit = index + _MOST_ADVERBS
    while index < limit and (is_middle_adverb(tokens[index]) or tokens[index] == '"'):
        index += 1
    return index


def _d_is_had(tokens: Tokens, index: int) -> bool:
    host = tokens[index - 1]
    if host not in _SUBJECTS and host not in _PRONOUNS and not tokens.written[index - 1].istitle():
        return False  # a past tense, as in "OK'd"
    verb = tokens[_skip_adverbs(tokens, index + 1)]
    return is_participle(verb) or verb in ("better", "best")


def _full_form_of_s(tokens: Tokens, index: int) -> str | None:
    host = tokens[index - 1]
    if host == "let":
        return None
    head = _skip_adverbs(tokens, index + 1)
    if host not in _PRONOUNS and not _noun_has_predicate(tokens, index, head):
        return None
    if host in _QUESTION_WORDS and tokens[head] in _SUBJECTS:
        verb = tokens[_skip_adverbs(tokens, head + 1)]
        if verb in ("mean", "matter", "do", "say", "want", "take", "cost"):
            return None  # "does"
        return "has" if verb in ("been", "got", "done") else "is"
    return "has" if _is_perfect(tokens, head) else "is"


def _is_perfect(tokens: Tokens, head: int) -> bool:
    """Whether the words after 's are an active perfect, and not a passive or an adjective."""
    verb, after = tokens[head], tokens[head + 1]
    if tokens.hyphen_before(head + 1):
        return False
    if verb in _ALWAYS_PERFECT:
        return True
    if verb in _NAMING or not (is_participle(verb) or verb in BARE_PARTICIPLES):
        return False
    if after == "that":
        return verb not in _CLAUSE_PASSIVES
    if after in ("this", "every", "each") and tokens[head + 2] in _NOUNS_OF_TIME:
        return False
    return starts_object(after) or (verb == "gone" and after in ("to", "through", "from"))


def _noun_has_predicate(tokens: Tokens, index: int, head: int) -> bool:
    """Whether 's after a noun is a verb. It is a possessive unless what follows rules that out."""
    word, after = tokens[head], tokens[head + 1]
    if tokens.hyphen_before(head + 1) or tokens.hyphen_before(index + 2) or not is_word(word):
        return False
    host = tokens[index - 1]
    if host.isdigit() or tokens.written[head][0].isupper():
        return host == "answer" and len(word) == 1  # otherwise a title: Orwell's "The Lion"
    if tokens[index + 1] == "not" or word in _PREDICATE_OPENERS:
        return not _follows_preposition(tokens, index - 1)
    if word in ADJECTIVES and word != "right":
        return (
            not is_word(after)
            and after not in (",", '"', "(", "/")
            and _opens_clause(tokens, index - 1)
        )
    has_predicate = (
        word in ("in", "on", "at", "about", "like", "from", "out", "over")
        or (word == "right" and after in (".", "!", ",", "about", "that"))
        or (word in _PROGRESSIVES and (after in ("to", "for") or is_gradable(after)))
        or ((word.endswith("ing") or is_participle(word)) and after in _OBJECT_OPENERS)
    )
    return has_predicate and _opens_clause(tokens, index - 1)


_OBJECT_OPENERS = ARTICLES | POSSESSIVES | word_set("me him us them")
_CLAUSE_OPENERS = word_set("and but so that because if when since think know guess hope sure")


def _before_noun_phrase(tokens: Tokens, noun: int) -> str:
    for start in (noun - 1, noun - 2):
        if tokens[start] in DETERMINERS:
            return tokens[start - 1]
    return tokens[noun - 1]


def _follows_preposition(tokens: Tokens, noun: int) -> bool:
    return tokens[noun - 1] in PREPOSITIONS


def _opens_clause(tokens: Tokens, noun: int) -> bool:
    before = _before_noun_phrase(tokens, noun)
    return not is_word(before) or before in _CLAUSE_OPENERS
