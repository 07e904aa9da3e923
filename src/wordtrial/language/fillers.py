"""Telling a filler from the same word with a meaning of its own."""

from wordtrial.language.tokens import Tokens
from wordtrial.language.word_classes import (
    ADJECTIVES,
    ARTICLES,
    AUXILIARIES,
    DETERMINERS,
    POSSESSIVES,
    ends_phrase,
    is_gradable,
    is_word,
    starts_object,
    word_set,
)

_NOUN_OPENERS = ARTICLES | POSSESSIVES
_THINGS_CALLED_JUST = word_set(
    """
    cause causes war wars law laws society societies desert deserts compensation punishment
    outcome outcomes distribution allocation institutions world treatment reward rewards peace
    """
)
_BEFORE_ADJECTIVE = word_set("more most less least morally socially ethically equally truly")
_FAIR_DEALING = tuple(
    """
    treat distribut allocat compensat share sharing divid judg appl assess evaluat pay paid reward
    compet represent apportion weigh consider balanc decid select tried enforc compar earn split
    """.split()
)
_LONGEST_COMPARISON = 12  # tokens from "rather" to its "than"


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
    if before in _NOUN_OPENERS and before != "her":
        return (
            not tokens.hyphen_before(index + 1)
            and tokens.written[index - 1 : index] != ["A"]
            or (
                not is_word(tokens[index - 2])
                and not ends_phrase(after)
                and not starts_object(after)
            )
        )
    if before in _BEFORE_ADJECTIVE or (before in ("and", "or") and tokens[index - 2] == "fair"):
        return not starts_object(after)
    if after in _THINGS_CALLED_JUST:
        return before != "not" and before not in AUXILIARIES
    if after == ",":
        return before != "only" and is_word(before) and is_gradable(tokens[index + 2])
    is_last = after in (".", "?", "!", ";", "\n", ")", "and", "or", "nor", "if", "unless")
    return (
        is_last and before != "only" and after not in ("if", "unless") and tokens[index + 2] != "."
    )


def _fairly_is_degree(tokens: Tokens, index: int) -> bool:
    after = tokens[index + 1]
    if after in ADJECTIVES:
        return True
    if ends_phrase(after) or starts_object(after) or after == "regardless":
        return False
    if after.startswith(_FAIR_DEALING):
        return after == "balanced" or after.endswith(("able", "ive", "ent"))
    return is_gradable(after) or tokens[index - 1] not in (
        "to",
        *AUXILIARIES - {"is", "are", "was", "were", "be", "been"},
    )


def _pretty_is_degree(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if ends_phrase(after) or after == "little":
        return False
    if after in ADJECTIVES:
        return True
    if before in DETERMINERS and before not in ("this", "that"):
        return is_gradable(after) and not ends_phrase(tokens[index + 2])
    is_plural = after.endswith("s") and not after.endswith(("ss", "us"))
    return not is_plural


def _rather_is_degree(tokens: Tokens, index: int) -> bool:
    before, after = tokens[index - 1], tokens[index + 1]
    if not is_word(after) or after == "than" or before in ("would", "'d"):
        return False
    if tokens[index - 2] == "would" and before in ("i", "you", "he", "she", "we", "they", "much"):
        return False
    is_contrast = not is_word(before) or before in ("or", "but")
    return not is_contrast or is_gradable(after)
