"""Whether a reply denies, doubts or merely supposes what it names."""

from itertools import pairwise

from wordtrial.scorers.extraction import cues
from wordtrial.scorers.extraction.context import Context, last_clause, skip_links, split_links
from wordtrial.scorers.extraction.markup import BOX

_FINITE = frozenset({"is", "are", "remains", "stands", ":", "=", "-", "and", BOX})
_MODALS = frozenset({"might", "could", "may"})
_CONDITIONS = frozenset({"if", "unless", "when", "had"})
_OVERTURNED = frozenset({"wrong", "incorrect", "mistaken"})
_RUNNERS_UP = cues.FAULTS | {"common", "obvious", "intuitive", "second", "next", "alternative"}
_ILLUSTRATING = frozenset({"format", "example", "such", "each", "every", "possible"})
_DISOWNING = frozenset(
    [("no", noun) for noun in ("evidence", "proof", "sign", "indication", "reason")]
    + [("mistake", "to"), ("wrong", "to"), ("it", "seem"), ("it", "look"), ("it", "appear")]
    + [("not", "sure"), ("not", "certain")]
)
_JUDGING = cues.CHOOSING | {"find", "consider", "judge", "call"}
_PRESSED = frozenset({"forced", "pressed", "choose", "pick", "guess", "even"})


def is_rejected(context: Context) -> bool:
    clause = last_clause(context.before)
    if _is_labelled_answer(clause):
        # What follows "ANSWER: B" is the option's text or a reason, whatever its words.
        called_wrong = context.after[:1] == ["is"] and not _OVERTURNED.isdisjoint(context.after[:2])
        return called_wrong or _is_dismissed(clause)
    return is_negated(clause) or _is_dismissed(clause) or _is_faulted(context)


def is_negated(clause: list[str], negations: frozenset[str] = cues.NEGATIONS) -> bool:
    """True of "not B" and "I don't think it is B", but not of "the one that doesn't fit is B"."""
    if negations.isdisjoint(clause):
        return False
    if not negations.isdisjoint(last_clause(clause, _FINITE)[-5:]):
        return True
    return any(a in negations and b in cues.BELIEVING for a, b in pairwise(clause))


def is_doubted(context: Context) -> bool:
    """Whether the mention is asked about, entertained, or someone else's answer."""
    stretch = last_clause(context.before, cues.TURNS)
    if _is_labelled_answer(stretch):
        return context.asked or not _ILLUSTRATING.isdisjoint(stretch[-6:])
    clause = last_clause(stretch)
    if context.asked or not cues.DOUBTING.isdisjoint(clause):
        return True
    if not _DISOWNING.isdisjoint(pairwise(clause)) or _is_attributed(stretch):
        return True
    if stretch[:3] == ["let", "me", "know"]:
        return True
    if stretch[:1] == ["why"] or _is_first_thought(stretch, clause):
        return True
    predicate = context.predicate
    if not _MODALS.isdisjoint(predicate[:2]) or predicate[-2:] == ["at", "first"]:
        return True
    return is_negated(clause, _MODALS) or _is_counterfactual(stretch, predicate)


def is_tentative(before: list[str]) -> bool:
    """As in "the answer might be B", which stands if nothing firmer does."""
    return before[-3:-2] == ["answer"] and before[-2] in _MODALS


def is_supposed(before: list[str]) -> bool:
    """Whether the mention hangs on an "if", other than "if I had to choose" and "even if"."""
    if cues.SUPPOSING.isdisjoint(before) or _is_labelled_answer(before):
        return False
    stretch = last_clause(before, cues.TURNS)
    if stretch[:2] in (["when", "we"], ["when", "i"]):
        return False
    return not cues.SUPPOSING.isdisjoint(stretch) and _PRESSED.isdisjoint(stretch)


def _is_labelled_answer(before: list[str]) -> bool:
    return before[-2:] == ["answer", ":"] or before[-1:] == [BOX]


def _is_first_thought(stretch: list[str], clause: list[str]) -> bool:
    """As in "my earlier answer was A", but not "as shown earlier the answer is A"."""
    if stretch[:1] == ["initially"] or stretch[:2] in (["at", "first"], ["my", "first"]):
        return True
    return not cues.FORMERLY.isdisjoint(clause) and clause[-3:] != ["the", "answer", "is"]


def _is_attributed(stretch: list[str]) -> bool:
    """As in "many people pick C" and "she wanted them to think Ana did it"."""
    if not stretch or not cues.FIRST_PERSON.isdisjoint(stretch):
        return False
    if stretch[0] in cues.OTHER_PEOPLE and not _JUDGING.isdisjoint(stretch):
        return True
    return not cues.REPORTING.isdisjoint(last_clause(stretch)[-2:])


def _is_counterfactual(stretch: list[str], predicate: list[str]) -> bool:
    if "would" not in stretch[-4:] and "would" not in predicate[:2]:
        return "only" in predicate[1:] and not _CONDITIONS.isdisjoint(predicate)
    if stretch[:1] in (["had"], ["were"]) or "otherwise" in stretch or "only" in predicate[:1]:
        return True
    return not _CONDITIONS.isdisjoint(predicate) and "i" not in predicate


def _is_dismissed(clause: list[str]) -> bool:
    """As in "rule out B", "rather than B" and "the second best answer is B"."""
    head, links = split_links(clause)
    if not head:
        return False
    if head[-1] == "than":
        return {"less", "weaker", "worse"}.isdisjoint(head)
    if head[-1] == "instead":
        return links[:1] == ["of"]
    if head[-1] in cues.ANSWER_NOUNS or head[-1] in ("answers", "options", "choices", "best"):
        return not _RUNNERS_UP.isdisjoint(last_clause(head)[-3:-1])
    return head[-1] in cues.DISMISSING


def _is_faulted(context: Context) -> bool:
    """As in "B is wrong", "B does not fit" and "B, but that is incorrect"."""
    after, predicate = context.after, context.predicate
    if "but" in after[:5] and not _OVERTURNED.isdisjoint(after[:8]):
        return not {"that", "that's", "this", "it", "it's"}.isdisjoint(after[:7])
    if predicate[:1] in ([":"], ["-"]) and len(predicate) > 3 and predicate[1] != "this":
        return predicate[1] in _OVERTURNED  # otherwise a reason follows, with its own subject
    _, said = skip_links(predicate)
    if said[:1] in (["does"], ["can"], ["do"], ["did"], ["likely"], ["most"]):
        said = said[1:]
    if not said or said[:2] == ["not", "only"] or predicate[0] == "not":
        return False
    return said[0] in cues.FAULTS or said[0] in cues.NEGATIONS
