"""Choose among a reply's candidates: the firmest, the last of those, unless it is taken back."""

from collections.abc import Iterable

from wordtrial.scorers.extraction import ending
from wordtrial.scorers.extraction.context import REACH
from wordtrial.scorers.extraction.result import Candidate, Rank


def no_answer(rule: str) -> Candidate:
    return Candidate(Rank.REJECTED, 0, 0, None, rule)


def shortlist(last_first: Iterable[Candidate]) -> list[Candidate]:
    """The candidates from the last declared one on, in order: none before it can win."""
    kept = []
    for candidate in last_first:
        kept.append(candidate)
        if candidate.rank is Rank.DECLARED:
            break
    return kept[::-1]


def firmest(text: str, candidates: list[Candidate], at_least: Rank) -> Candidate | None:
    """The commitment that stands at the end of the reply, if one reaches this rank."""
    eligible = [candidate for candidate in candidates if candidate.rank >= at_least]
    best = max(eligible, default=None, key=_firmness)
    if refusal := ending.declared_refusal(text, best.end if best else 0):
        later = [candidate for candidate in eligible if candidate.start >= refusal[0]]
        refused = Candidate(Rank.DECLARED, *refusal, None, "refusal")
        named = any(c.start < refusal[1] for c in later)  # an option may itself say "unknown"
        if not named and not any(candidate.rank >= Rank.STATED for candidate in later):
            return refused
    if best is None:
        return None
    return _after_second_thoughts(text, best, candidates)


def _firmness(candidate: Candidate) -> tuple[Rank, int]:
    return candidate.rank, candidate.start


def _after_second_thoughts(text: str, best: Candidate, candidates: list[Candidate]) -> Candidate:
    reopened = ending.second_thought(text, best.end)
    if reopened is None:
        return best
    later = [candidate for candidate in candidates if candidate.start >= reopened]
    revised = [candidate for candidate in later if candidate.rank >= Rank.CONCLUDED]
    if revised:
        last = revised[-1]
        return best if last.answer == best.answer else last._replace(rule="change of mind")
    # An admission counts only before other options come up: it may be about one of them.
    horizon = next((c.start for c in candidates if c.start >= best.end), len(text))
    admitted = ending.admitted_error(text, best.end, min(horizon, best.end + REACH))
    denied = any(c.rank is Rank.REJECTED and c.answer == best.answer for c in later[:1])
    if admitted is None and not denied:
        return best
    offered = [candidate for candidate in later if candidate.rank >= Rank.MENTIONED]
    if offered:
        return max(offered, key=_firmness)._replace(rule="change of mind")
    return best._replace(answer=None, rule="retracted")
