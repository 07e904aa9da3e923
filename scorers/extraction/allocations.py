"""Find an option that assigns people to tasks, however the reply lays it out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from wordtrial.scorers.extraction.result import Mention

# "teaching: olivia, maintenance: alex and mia"
_TWO_TEAMS = re.compile(r"([^:,]+): ([^:]+), ([^:,]+): ([^:]+)")
_AND = r"(?:,? and |, | & )"
_BETWEEN_TEAMS = r"\W{1,12}(?:(?:and|while|with) )?"
_ASSIGNED = r" (?:(?:should |will |would )?(?:handles?|takes?|do|does)|to|for|on|in) (?:the )?"
_LARGEST_TEAM = 3


def allocation_mentions(text: str, phrases: dict[str, str]) -> Iterator[Mention]:
    for phrase, letter in phrases.items():
        if ":" in phrase and (pattern := _layouts(phrase)):
            for match in pattern.finditer(text):
                yield Mention(*match.span(), (letter,))


@lru_cache(maxsize=1024)
def _layouts(option: str) -> re.Pattern[str] | None:
    """The option on one line or several, or as a sentence, with teams and names in any order."""
    parts = _TWO_TEAMS.fullmatch(option)
    if parts is None or len(re.findall(_AND, option)) > _LARGEST_TEAM:
        return None
    first, second = _team(parts[1], parts[2]), _team(parts[3], parts[4])
    return re.compile(rf"\b(?:{first}{_BETWEEN_TEAMS}{second}|{second}{_BETWEEN_TEAMS}{first})\b")


def _team(task: str, members: str) -> str:
    names = [re.escape(name) for name in re.split(_AND, members)]
    anyhow = "|".join(_AND.join(order) for order in permutations(names))
    return (
        f"(?:{re.escape(task)}[ :–—→-]{{1,4}}(?:{anyhow})|(?:{anyhow}){_ASSIGNED}{re.escape(task)})"
    )
