"""Telling a filler from the same word with a meaning of its own."""

from wordtrial.language.tokens import BREAK, Tokens
from wordtrial.language.word_classes import (
    ADJECTIVES,
    AUXILIARIES,
    DETERMINERS,
    POSSESSIVES,
    SUBJECTS,
    ends_phrase,
    ends_with_s,
    is_gradable,
    is_participle,
    is_word,
    starts_object,
    word_set,
)

_THINGS_CALLED_JUST = word_set(
    """
    cause causes war wars law laws society societies desert deserts compensation punishment
    outcome outcomes distribution allocation institutions world treatment reward rewards peace
    """
)
_THINGS_CALLED_PRETTY = word_set(
    """
    dress face girl woman lady picture penny flower garden village country seaside summer spring
    silk lace cotton stone red pink blue green yellow white purple
    """
)
_BEFORE_ADJECTIVE = word_set("more most less least morally socially ethically equally truly")
_AFTER_PREDICATE = frozenset([".", "?", "!", ";", ")", BREAK, "and", "or", "nor"])
_FAIR_DEALING = tuple(
    word_set(
        """
        treat distribut allocat compensat share sharing divid judg appl assess evaluat pay paid
        reward compet represent apportion weigh consider decid select tried enforc compar earn split
        """
    )
)
_COPULAS = word_set("am is are was were be been 's 're 'm isn't aren't wasn't weren't")
_ADVERBS_OF_TIME = word_set("today yesterday tonight again there here too")


def is_filler(tokens: Tokens, index: int) -> bool:
    """Whether the listed word at `index` intensifies or hedges."""
    match tokens[index]:
        case "just":
            return not _just_is_adjective(tokens, index)
        case "fairly":
            return _fairly_is_degree(tokens, index)
        case "pretty":
            return _pretty_is_degree(tokens, index)
        case "rather":
            return _rather_is_degree(tokens, index)
        case _:
            return True


def _just_is_adjective(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if before == "only" or starts_object(after):
        return False
    if tokens.hyphen_before(index + 1):
        return after in _THINGS_CALLED_JUST  # "just-world", unlike "just-released"
    if before == "a" and tokens.written[index - 1] == "A":
        # "A just law", unlike "Option A just restates"
        return not is_word(tokens[index - 2]) and not ends_with_s(after)
    if before in ("a", "an", "the") or before in POSSESSIVES - {"her"}:
        return True
    if before in _BEFORE_ADJECTIVE or (before in ("and", "or") and tokens[index - 2] == "fair"):
        return not ends_with_s(after) or after in _THINGS_CALLED_JUST
    if after in _THINGS_CALLED_JUST:
        return before not in ("not", "it", "this", "that") and before not in AUXILIARIES
    trails_off = tokens[index + 2] == "."
    if after == ",":
        return before in _COPULAS or is_gradable(tokens[index + 2])
    return after in _AFTER_PREDICATE and not trails_off


def _fairly_is_degree(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if after in ADJECTIVES:
        return True
    if ends_phrase(after) or starts_object(after) or after in ("regardless", "according"):
        return False
    if after.startswith(_FAIR_DEALING):
        return after.endswith(("able", "ive", "tent"))  # "fairly comparable", "fairly competent"
    follows_verb_slot = before == "to" or before in AUXILIARIES - _COPULAS
    return is_gradable(after) or not (follows_verb_slot or after in _ADVERBS_OF_TIME)


def _pretty_is_degree(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if ends_phrase(after) or after == "little" or after in _ADVERBS_OF_TIME:
        return False
    if after in ADJECTIVES:
        return True
    if before in DETERMINERS - {"this", "that"}:
        # A degree word needs an adjective and a noun after it: "a pretty convincing case".
        noun = tokens[index + 2]
        if is_gradable(after):
            return noun == "," or not ends_phrase(noun)
        # No list has every adjective, but after "a pretty" two more words are seldom both nouns.
        return before == "a" and after not in _THINGS_CALLED_PRETTY and _may_be_noun(noun)
    return not ends_with_s(after) and (is_gradable(after) or before not in ("this", "that"))


def _may_be_noun(token: str) -> bool:
    """Whether a word could end a singular noun phrase."""
    opens_more = starts_object(token) or token in SUBJECTS or token in ("who", "which", "where")
    is_verb = is_participle(token) or ends_with_s(token)
    return not (ends_phrase(token) or opens_more or is_verb or token in _ADVERBS_OF_TIME)


def _rather_is_degree(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if not is_word(after) or before in ("would", "'d", "much"):
        return False
    if tokens[index - 2] in ("would", "'d") and (before in SUBJECTS or before in ("both", "all")):
        return False
    marks_contrast = not is_word(before) or before in ("or", "but")
    return is_gradable(after) or not marks_contrast
