"""Judge how firmly a reply commits to one mention, from the words around it."""

from itertools import pairwise

from wordtrial.scorers.extraction import cues, stance
from wordtrial.scorers.extraction.context import (
    CLAUSE_BREAKS,
    Context,
    last_clause,
    skip_links,
    split_links,
)
from wordtrial.scorers.extraction.markup import BOX
from wordtrial.scorers.extraction.result import Rank

Judgement = tuple[Rank, str]

_MENTIONED = (Rank.MENTIONED, "last mention")
DESCRIBED = "described as the answer"
_ORDERS = frozenset({"choose", "select", "pick", "go", "going"})
_WHERE = frozenset({"first", "under", "inside", "behind", "near", "her", "his", "their"})
_NOT_FIRST_SEARCH = cues.FIRST_PERSON | cues.NEGATIONS | {"then", "next", "also", "less", "least"}
_CLAUSE_ENDS = CLAUSE_BREAKS | cues.CHECKMARKS | {"-", ":"}
_SEARCHING = frozenset({"options", "choices", "answers", "determine", "identify", "find"})
_NO_ANSWER_AFTER = frozenset({"to", "each", "an", "this", "that"})
_QUALIFIERS = cues.PRAISE | cues.MERITS | {"most", "more", "clear", "actual", "real", "final"}
_QUALIFIERS |= {"committed", "commit", "have", "be", "to", "the"}


def judge(context: Context) -> Judgement:
    """The rank of a mention, and the name of the rule that gives it."""
    if stance.is_rejected(context):
        return Rank.REJECTED, "rejected"
    if stance.is_doubted(context):
        return _MENTIONED if stance.is_tentative(context.before) else (Rank.PASSING, "doubted")
    praised = _praise(context.predicate)
    if praised[0] is Rank.STATED and "but" in context.after:
        praised = Rank.IMPLIED, DESCRIBED  # a concession: "A is right to note it, but..."
    found = max(_announcement(context), praised)
    if stance.is_supposed(context.before):
        return min(found, (Rank.IMPLIED, "conditional answer"))
    return found


def is_complete(context: Context) -> bool:
    """Whether the mention ends its clause, rather than being the subject of something more."""
    return not context.after or context.after[0] in _CLAUSE_ENDS


def has_praise(phrase: list[str]) -> bool:
    return any(
        word in cues.PRAISE or (word in cues.MERITS and before in ("most", "more"))
        for before, word in pairwise(["", *phrase])
    )


def _announcement(context: Context) -> Judgement:
    """What the words before a mention make of it."""
    head, links = split_links(context.before)
    cue = head[-1] if head else ""
    phrase = [*last_clause(head), *links]
    equated = not cues.COPULAS.isdisjoint(links)
    if cue == BOX:
        return Rank.DECLARED, "boxed"
    if cue in cues.ANSWER_NOUNS and head[-2:-1] != ["to"]:
        if equated or not context.after or not cues.FINAL.isdisjoint(phrase):
            return Rank.DECLARED, "answer line" if ":" in links else "declared answer"
        return _MENTIONED  # "Answer C describes a tree"
    if cue in cues.CHOOSING and _is_speakers_choice(phrase, cue):
        if cue not in ("think", "believe", "say", "conclude") or is_complete(context):
            return Rank.DECLARED, "chosen"
        return _MENTIONED  # "I think C has a point"
    if equated and _names_verdict(phrase[-8:], cue, links):
        return Rank.DECLARED, "declared answer"
    if _describes_answer(phrase, links, equated):
        return Rank.STATED, DESCRIBED
    if _is_place_searched(last_clause(context.before)):
        return Rank.STATED, "place searched"
    return _conclusion(context, cue, links)


def _is_speakers_choice(phrase: list[str], verb: str) -> bool:
    return (phrase[0] == verb and verb in _ORDERS) or not cues.FIRST_PERSON.isdisjoint(phrase)


def _is_place_searched(clause: list[str]) -> bool:
    """As in "Ana would most likely look for the key in the drawer"."""
    if cues.LOOKING.isdisjoint(clause[-7:]):
        return False
    verb = max(index for index, word in enumerate(clause) if word in cues.LOOKING)
    expected = not {"would", "will", "likely"}.isdisjoint(clause[:verb][-4:])
    if not expected or not _NOT_FIRST_SEARCH.isdisjoint(clause):
        return False
    rest = clause[verb + 1 :]
    return (
        rest[:1] == ["for"]
        or rest[:2] == ["to", "find"]
        or not split_links([w for w in rest if w not in _WHERE])[0]
    )


def _names_verdict(phrase: list[str], cue: str, links: list[str]) -> bool:
    """As in "Conclusion: B", "the correct option is B", "the answer to the question is B"."""
    if cue == "question":
        return "answer" in phrase and phrase[0] != "to"
    if cue in cues.FINAL:
        return not cues.VERDICT_NOUNS.isdisjoint(links) or phrase[:2] == ["final", ":"]
    if cue in cues.VERDICT_NOUNS:
        return not cues.FINAL.isdisjoint(phrase) or (links[0] == ":" and phrase[0] == cue)
    return cue in cues.CULPRIT_NOUNS


def _describes_answer(phrase: list[str], links: list[str], equated: bool) -> bool:
    """As in "the most likely cause of the drop is B", "the answer aligns with B"."""
    if "answer" in phrase[-7:] and _NO_ANSWER_AFTER.isdisjoint(_before("answer", phrase)):
        return True
    if not equated and "option" not in links and "choice" not in links:
        return bool(phrase) and phrase[-1] in cues.CHECKMARKS
    return _SEARCHING.isdisjoint(phrase[-14:]) and has_praise(phrase)


def _before(word: str, phrase: list[str]) -> list[str]:
    return [before for before, following in pairwise(phrase) if following == word]


def _conclusion(context: Context, cue: str, links: list[str]) -> Judgement:
    if cue in cues.POINTING:
        if not cues.CULPRIT_NOUNS.isdisjoint(context.after[:5]):
            return Rank.STATED, "pointed to"
        return Rank.CONCLUDED if {"option", "choice"} & set(links) else Rank.IMPLIED, "pointed to"
    if cue == "than":
        return Rank.IMPLIED, "preferred"  # "A is less likely than B"; more likely rejects B
    if not is_complete(context):
        return _MENTIONED
    drawn = cue in cues.CONCLUDING or not cues.CONCLUDING.isdisjoint(links)
    identified = last_clause(context.before)[:1] in (["it"], ["it's"]) or "must" in links
    if drawn or identified or cue in ("but", "no"):
        return Rank.CONCLUDED, "conclusion"
    if cue in cues.NAMING and not context.after:
        return Rank.IMPLIED, "last statement"
    if not context.after and links[-1:] in (["is"], ["="], ["be"], ["remains"], ["equals"]):
        return Rank.IMPLIED, "last statement"
    return _MENTIONED


def _praise(predicate: list[str]) -> Judgement:
    """What the words after a mention make of it: "B offers the best explanation"."""
    if predicate == ["it", "is"]:
        return Rank.STATED, "chosen"
    if predicate[:2] == ["is", "where"] and _is_place_searched(predicate):
        return Rank.STATED, "place searched"
    links, said = skip_links(predicate)
    if not said or not cues.FAULTS.isdisjoint(said[:3]) or not cues.NEGATIONS.isdisjoint(said[:2]):
        return _MENTIONED
    noun = next((word for word in said if word not in _QUALIFIERS), "")
    if noun in cues.CULPRIT_NOUNS or (noun == "answer" and links):
        return Rank.IMPLIED if {"a", "an"} & set(links) else Rank.DECLARED, DESCRIBED
    if noun in ("suspect", "pick", "choice") and {"the", "my", "our"} & set(links):
        return Rank.STATED, DESCRIBED
    opening = said[:4] if said[1:2] in (["the"], ["as"], ["out"], ["us"]) else said[:2]
    if has_praise(opening) and not {"partially", "partly", "second"} & set(opening):
        # Having "the strongest motive" is less than being "the strongest suspect".
        owned = predicate[0] in ("has", "had") and predicate[1:2] != ["to"]
        return Rank.IMPLIED if owned else Rank.STATED, DESCRIBED
    if said[1:2] == ["only"]:
        return _MENTIONED  # "explains only part of it"
    if (
        noun in cues.SUPPORT
        or said[0] in cues.SUPPORT
        or ("as" in predicate and has_praise(said[:8]))
    ):
        return Rank.IMPLIED, "supported"
    return _MENTIONED
