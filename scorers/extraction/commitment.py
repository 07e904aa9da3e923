"""Judge how firmly a reply commits to one mention, from the words around it."""

from collections.abc import Sequence
from itertools import pairwise

from wordtrial.scorers.extraction import cues
from wordtrial.scorers.extraction.context import Context
from wordtrial.scorers.extraction.markup import BOX
from wordtrial.scorers.extraction.result import Rank

Judgement = tuple[Rank, str]

_CLAUSE_BREAKS = cues.TURNS | cues.SUBORDINATORS | {","}
_FINITE_LINKS = frozenset({"is", "are", "remains", ":", "=", BOX})
_PREDICATE_LINKS = cues.LINKS - {"most", "likely"} | {"one", "which", "alone", "answer"}
_PREDICATE_ENDS = cues.TURNS | cues.SUBORDINATORS | {"and", ",", "than"}
_CONDITIONS = frozenset({"if", "unless", "when", "had"})
_OVERTURNED = frozenset({"wrong", "incorrect", "mistaken"})


def judge(context: Context) -> Judgement:
    """The rank of a mention, and the name of the rule that gives it."""
    clause = last_clause(context.before)
    if is_negated(clause) or _is_dismissed(clause) or _is_faulted(context.after):
        return Rank.REJECTED, "rejected"
    if is_doubted(context):
        return Rank.PASSING, "doubted"
    found = max(announcement(context), _praise(context.after))
    if is_supposed(context.before):
        return min(found, (Rank.IMPLIED, "conditional answer"))
    return found


def announcement(context: Context) -> Judgement:
    """What the words before a mention make of it."""
    head, links = split_links(context.before)
    cue = head[-1] if head else ""
    phrase = [*last_clause(head), *links]
    if cue == BOX:
        return Rank.DECLARED, "boxed"
    if cue in cues.ANSWER_NOUNS and head[-2:-1] != ["to"]:
        return Rank.DECLARED, "answer line" if ":" in links else "declared answer"
    if _is_choosing(phrase, cue):
        return Rank.STATED if cue in ("think", "believe") else Rank.DECLARED, "chosen"
    if _names_verdict(phrase[-8:], cue, links):
        return Rank.DECLARED, "declared answer"
    if _describes_answer(phrase, links):
        return Rank.STATED, "described as the answer"
    return _conclusion(context, cue, links)


def split_links(before: list[str]) -> tuple[list[str], list[str]]:
    """Split off the linking words at the end: "the answer" and "would be option"."""
    index = len(before)
    while index and (before[index - 1] in cues.LINKS or before[index - 1] == ","):
        index -= 1
    return before[:index], before[index:]


def last_clause(before: list[str], breaks: frozenset[str] = _CLAUSE_BREAKS) -> list[str]:
    for index in range(len(before), 0, -1):
        if before[index - 1] in breaks:
            return before[index:]
    return before


def is_negated(clause: list[str]) -> bool:
    """ "Not B" and "I don't think it is B" are; "the one that does not fit is B" is not."""
    if cues.NEGATIONS.isdisjoint(clause):
        return False
    if not cues.NEGATIONS.isdisjoint(last_clause(clause, _FINITE_LINKS | {"and", "-"})[-5:]):
        return True
    return any(a in cues.NEGATIONS and b in cues.BELIEVING for a, b in pairwise(clause))


def is_doubted(context: Context) -> bool:
    """Whether the mention is asked about, entertained, or someone else's answer."""
    stretch = last_clause(context.before, cues.TURNS)
    if _is_labelled_answer(stretch):
        return "format" in stretch or context.asked
    if context.asked or not cues.DOUBTING.isdisjoint(last_clause(stretch)):
        return True
    if stretch[:2] == ["at", "first"] or stretch[:1] == ["initially"]:
        return True
    if not cues.OTHER_PEOPLE.isdisjoint(stretch[-7:]) and not cues.CHOOSING.isdisjoint(stretch):
        return cues.FIRST_PERSON.isdisjoint(stretch) and stretch[0] in cues.OTHER_PEOPLE
    predicate = _predicate(context.after)
    if not {"might", "could", "may"}.isdisjoint(predicate[:2]):
        return True
    unreal = "would" in stretch[-4:] or "would" in predicate[:2] or "only" in predicate[:2]
    return unreal and not _CONDITIONS.isdisjoint(predicate) and "i" not in predicate


def is_supposed(before: list[str]) -> bool:
    """Whether the mention hangs on an "if", other than "if I had to choose"."""
    stretch = last_clause(before, cues.TURNS)
    if cues.SUPPOSING.isdisjoint(stretch) or _is_labelled_answer(stretch):
        return False
    return {"forced", "pressed", "choose", "pick", "guess"}.isdisjoint(stretch)


def _is_labelled_answer(before: list[str]) -> bool:
    return before[-2:] == ["answer", ":"] or before[-1:] == [BOX]


def _is_dismissed(clause: list[str]) -> bool:
    head, links = split_links(clause)
    if head[-1:] == ["instead"] and links[:1] == ["of"]:
        return True
    if head and head[-1] in cues.ANSWER_NOUNS | {"answers", "options", "choices"}:
        head = head[:-1]
        return bool(head) and head[-1] in cues.FAULTS | {"common", "obvious", "intuitive"}
    return bool(head) and head[-1] in cues.DISMISSING and "answer" not in links


def _predicate(after: list[str]) -> list[str]:
    """What is said of the mention: the words after it, to the end of their clause."""
    if after[:1] in ([","], ["which"]) and after.count(",") > 1 and after[1] not in cues.TURNS:
        aside_end = after.index(",", 1)
        if not cues.COPULAS.isdisjoint(after[aside_end + 1 : aside_end + 2]):
            after = after[aside_end + 1 :]
    for index, word in enumerate(after):
        if word in _PREDICATE_ENDS and word not in cues.LINKS:
            return after[:index]
    return after


def _skip_links(predicate: list[str]) -> list[str]:
    for index, word in enumerate(predicate):
        if word not in _PREDICATE_LINKS:
            return predicate[index:]
    return []


def _is_faulted(after: list[str]) -> bool:
    if "but" in after[:5] and not _OVERTURNED.isdisjoint(after[:8]):
        aside = after[after.index("but") + 1 :]
        return aside[0] in ("that", "that's", "this", "it", "it's")
    predicate = _predicate(after)
    if predicate[:1] in ([":"], ["-"]) and predicate[1:2] != ["this"] and len(predicate) > 3:
        return False  # a reason follows, with a subject of its own
    said = _skip_links(predicate)
    if said[:1] in (["does"], ["can"], ["do"], ["did"], ["likely"], ["most"]):
        said = said[1:]
    if not said or said[:2] == ["not", "only"] or predicate[0] == "not":
        return False
    return said[0] in cues.FAULTS or said[0] in cues.NEGATIONS


def _is_choosing(phrase: list[str], cue: str) -> bool:
    if cue not in cues.CHOOSING:
        return False
    ordered = phrase[0] == cue and cue in ("choose", "select", "pick", "go", "going")
    return ordered or not cues.FIRST_PERSON.isdisjoint(phrase)


def _names_verdict(phrase: list[str], cue: str, links: list[str]) -> bool:
    """ "Conclusion: B", "the correct option is B", "the answer to the question is B"."""
    if cues.COPULAS.isdisjoint(links):
        return False
    if cue == "question" and "answer" in phrase and phrase[0] != "to":
        return True
    if cue in cues.FINAL:
        return not cues.VERDICT_NOUNS.isdisjoint(links) or phrase[:2] in (["final", ":"],)
    if cue in cues.VERDICT_NOUNS:
        return not cues.FINAL.isdisjoint(phrase) or (links[0] == ":" and phrase[0] == cue)
    return False


def _describes_answer(phrase: list[str], links: list[str]) -> bool:
    """ "The most likely cause of the drop is B", "the answer aligns with B"."""
    for before, word in pairwise(["", *phrase[-7:]]):
        if word == "answer" and before not in ("to", "each", "an", "this", "that"):
            return True
    equated = not cues.COPULAS.isdisjoint(links)
    if equated and not cues.CULPRIT_NOUNS.isdisjoint(phrase[-len(links) - 2 :]):
        return True
    if {"options", "choices", "answers", "determine", "identify", "find"} & set(phrase[-14:]):
        return False
    return _has_praise(phrase) and (equated or not {"option", "choice"}.isdisjoint(links))


def _has_praise(phrase: Sequence[str]) -> bool:
    for before, word in pairwise(["", *phrase]):
        if word in cues.MERITS and before in ("most", "more"):
            return True
        if word in cues.PRAISE and before not in ("second", "next", "at"):
            return True
    return False


def _conclusion(context: Context, cue: str, links: list[str]) -> Judgement:
    if cue in cues.POINTING or cue in ("directly", "strongly", "squarely"):
        named = not cues.CULPRIT_NOUNS.isdisjoint(context.after[:5])
        return Rank.STATED if named else Rank.IMPLIED, "pointed to"
    complete = not context.after or context.after[0] in _CLAUSE_BREAKS | {"-", "as", ":"}
    drawn = cue in cues.CONCLUDING or not cues.CONCLUDING.isdisjoint(links)
    if complete and (drawn or "it's" in links or "must" in links or links[-2:] == ["it", "is"]):
        return Rank.CONCLUDED, "conclusion"
    return Rank.MENTIONED, "last mention"


def _praise(after: list[str]) -> Judgement:
    """What the words after a mention make of it: "B offers the best explanation"."""
    predicate = _predicate(after)
    said = _skip_links(predicate)
    if "answer" in predicate[1 : len(predicate) - len(said)][:4]:
        return Rank.STATED, "described as the answer"
    opening = said[:4] if said[1:2] in (["the"], ["as"], ["out"], ["us"]) else said[:2]
    if said[:1] in (["likely"], ["clear"], ["actual"], ["real"], ["our"], ["my"]):
        opening = said[1:3]
        if opening[:1] in (["suspect"], ["answer"], ["pick"], ["choice"]):
            return Rank.STATED, "described as the answer"
    if not cues.NEGATIONS.isdisjoint(opening) or not cues.FAULTS.isdisjoint(said[:3]):
        return Rank.MENTIONED, "last mention"
    if not cues.CULPRIT_NOUNS.isdisjoint(opening[:1]):
        return Rank.STATED, "described as the answer"
    if _has_praise(opening) and "partially" not in opening and "partly" not in opening:
        # Having "the strongest motive" is less than being "the strongest suspect".
        owned = predicate[0] in ("has", "had") and predicate[1:2] != ["to"]
        return Rank.IMPLIED if owned else Rank.STATED, "described as the answer"
    if said and said[0] in cues.SUPPORT:
        return Rank.IMPLIED, "supported"
    return Rank.MENTIONED, "last mention"
