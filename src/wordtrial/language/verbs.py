"""Finding "be" and "have": what a contraction stands for, and when a listed word is no verb."""

from wordtrial.language.tokens import Tokens
from wordtrial.language.word_classes import (
    ADJECTIVES,
    ARTICLES,
    BARE_PARTICIPLES,
    CONJUNCTIONS,
    DETERMINERS,
    POSSESSIVES,
    PREPOSITIONS,
    SUBJECTS,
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
_ALWAYS_PERFECT = word_set(
    """
    been got gotten had become come happened occurred arrived fallen risen arisen grown begun
    existed failed tried managed seemed remained appeared emerged lived died decided learned
    worked waited stayed slept
    """
)
# Passive even before a noun phrase: "it's called a syllogism".
_NAMING = word_set("called named considered deemed termed labelled labeled dubbed rated titled")
_CLAUSE_PASSIVES = word_set(
    """
    said known believed thought assumed expected implied stated given established understood
    agreed argued claimed noted suggested recommended required guaranteed convinced worried
    concerned surprised pleased mentioned revealed confirmed undisputed
    """
)
_NOUNS_OF_TIME = word_set("day week month year time morning night moment way reason")
_AFTER_PASSIVE = word_set("about by for in of to with")
_PREDICATE_OPENERS = ARTICLES | POSSESSIVES | word_set("no gonna been got too here there because")
_OBJECT_OPENERS = ARTICLES | POSSESSIVES | word_set("me him us them")
_CLAUSE_OPENERS = CONJUNCTIONS | word_set("that since think know guess hope sure says said means")
_PLACE_WORDS = word_set("in on at about like from out over under with")
_ALSO_NOUNS = word_set("right wrong firm flat standard light sound complex minor poor rich well")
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
    if before == "a":  # perhaps an option or a variable: "with A being the cause"
        is_article = tokens.written[index - 1] == "a" and not starts_object(after)
        return is_article or after in ("that", "who", "whose", "with", "of", "capable")
    if before in _KINDS_OF_BEING or before == "the" or after == "'s":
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
    if host not in SUBJECTS and host not in _PRONOUNS and not tokens.written[index - 1].istitle():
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
    if host in _QUESTION_WORDS and tokens[head] in SUBJECTS:
        verb = tokens[_skip_adverbs(tokens, head + 1)]
        if verb in ("mean", "matter", "do", "say", "want", "take", "cost"):
            return None  # "does"
        return "has" if verb in ("been", "got", "done") else "is"
    if _ends_relative_clause(tokens, index, head):
        return "has"
    return "has" if _is_perfect(tokens, head) else "is"


def _ends_relative_clause(tokens: Tokens, index: int, head: int) -> bool:
    """Whether the object came earlier: "the skills she's built", "the best he's ever seen"."""
    if not is_participle(tokens[head]) or tokens[head + 1] in _AFTER_PASSIVE:
        return False
    antecedent = tokens[index - 2]
    follows_noun = tokens[index - 3] in DETERMINERS and not ends_phrase(antecedent)
    is_thing = follows_noun and antecedent not in _NOUNS_OF_TIME
    return tokens[index + 1] == "ever" or (is_thing and tokens[index - 1] in ("he", "she"))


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
    if tokens.written[head].islower() and is_word(after) and tokens.written[head + 1].istitle():
        return after != "i"  # a name as the object
    return starts_object(after) or (verb == "gone" and after in ("to", "through", "from"))


def _noun_has_predicate(tokens: Tokens, index: int, head: int) -> bool:
    """Whether 's after a noun is a verb. It is a possessive unless what follows rules that out."""
    host, word = tokens[index - 1], tokens[head]
    if tokens.hyphen_before(head + 1) or tokens.hyphen_before(index + 2) or host.isdigit():
        return False
    if not is_word(word):
        return tokens[index + 1] == "not"
    if tokens.written[head][0].isupper():
        # Otherwise a name or a title: Orwell's "The Lion and the Unicorn".
        return host == "answer" and (word in ("valid", "invalid") or _is_letter(word))
    if word[0].isdigit():
        return host == "answer"
    is_negated = tokens[index + 1] in ("not", "never", "ever")
    if is_negated or word in _PREDICATE_OPENERS:
        return tokens[index - 2] not in PREPOSITIONS - CONJUNCTIONS - {"since"}
    return _is_predicate(tokens, head) and len(host) > 1 and _opens_clause(tokens, index - 1)


def _is_letter(token: str) -> bool:
    return len(token) == 1 and token.isalpha()


def _is_predicate(tokens: Tokens, head: int) -> bool:
    """Whether the words from `head` on read as a predicate, and not as a thing possessed."""
    word, after = tokens[head], tokens[head + 1]
    if word in _ALSO_NOUNS:
        return word in ("right", "wrong") and after in (".", "!", ",", "about", "because")
    if word in ADJECTIVES or word.endswith(("ous", "ful", "ible")):
        if after in (",", "and", "or", "but"):  # more adjectives may follow, and then their noun
            following = tokens[head + 2]
            opens_clause = following in CONJUNCTIONS or following in SUBJECTS
            return opens_clause or following in DETERMINERS or not is_word(tokens[head + 3])
        return (
            after in (".", "!", ";", "today", "now")
            or after in PREPOSITIONS
            or after in CONJUNCTIONS
        )
    if word in _PROGRESSIVES and (after in ("to", "for") or is_gradable(after)):
        return True
    if is_participle(word) and after in ("by", "on", "to", "in", "with", "up", "out", "."):
        return True
    is_verb_form = word.endswith("ing") or is_participle(word)
    return word in _PLACE_WORDS or (is_verb_form and after in _OBJECT_OPENERS)


def _opens_clause(tokens: Tokens, noun: int) -> bool:
    """Whether the noun phrase that ends at `noun` stands where a subject would."""
    start = noun
    if tokens[noun - 1] in DETERMINERS:
        start = noun - 1
    elif tokens[noun - 2] in DETERMINERS and tokens[noun - 1] not in PREPOSITIONS:
        start = noun - 2
    elif noun > 0 and tokens.written[noun - 1].istitle() and tokens[noun - 1] not in PREPOSITIONS:
        start = noun - 1  # a first name
    return not is_word(tokens[start - 1]) or tokens[start - 1] in _CLAUSE_OPENERS
