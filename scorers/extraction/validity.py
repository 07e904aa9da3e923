"""Read whether a reply calls an argument VALID or INVALID."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import commitment, cues, ending
from wordtrial.scorers.extraction.context import Context, context_of
from wordtrial.scorers.extraction.lists import join_neighbours
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.ranking import firmest, no_answer, shortlist
from wordtrial.scorers.extraction.result import Candidate, Mention, Rank

# A quoted sentence is the argument's own, and may itself speak of validity.
_QUOTATION = re.compile(r'"(?<!": ")(?<!":")(?=\w)[^"\n ]{1,40}(?: [^"\n ]{1,40}){2,40}"')
_VALID = re.compile(r"valid(?:ity|ly)?\b")
_FOLLOWS = re.compile(r"follows?\b(?! (?:the|a|an|this|these)\b)|fallac(?:y|ious)\b")
_UNDECIDED = re.compile(r"i(?: can't| cannot|'m not| am not| don't| do not|'m unable| am unable) ")
_OPPOSITE = {"VALID": "INVALID", "INVALID": "VALID"}
_SUBJECTS = frozenset(
    {"argument", "syllogism", "conclusion", "reasoning", "inference", "deduction", "logic"}
)
_GENERIC = frozenset({"a", "an", "all", "every", "any", "for", "to", "no", "some"})
_RESTATING = frozenset({"premise", "premises", "term", "let"})
_MOCK_VERDICTS = frozenset({"seem", "seems", "look", "looks", "appear", "appears", "sounds"})


def read_validity(reply: Plain, cut_off: bool) -> Candidate:
    text = _QUOTATION.sub(lambda quotation: " " * len(quotation[0]), reply.lower)
    mentions = join_neighbours(text, list(_mentions(reply, text)))
    candidates = shortlist(_candidate(text, mention) for mention in reversed(mentions))
    if firm := firmest(text, candidates, Rank.CONCLUDED):
        return firm
    candidates = sorted([*candidates, *_paraphrases(text)], key=lambda found: found.start)
    if cut_off or ending.breaks_off(text, candidates[-1].end if candidates else 0):
        return no_answer("cut off")
    best = firmest(text, candidates, Rank.MENTIONED)
    # "We cannot determine that..." is how a syllogism is refuted, so only "I cannot" refuses.
    if _UNDECIDED.search(text, best.end if best else 0):
        return no_answer("refusal")
    hedged = any(candidate.rule == "hedge" for candidate in candidates)
    return best or no_answer("hedge" if hedged else "no answer")


def _mentions(reply: Plain, text: str) -> Iterator[Mention]:
    for match in _VALID.finditer(text):
        start, answer = match.start(), "VALID"
        if prefix := re.search(r"(?:in|non-?)\Z", text[max(0, start - 4) : start]):
            start, answer = start - len(prefix[0]), "INVALID"
        shouted = reply.text[match.start() : match.start() + 5].isupper()
        if text[start - 1 : start].isalnum() or reply.text[start : match.end()] == "VALIDITY":
            continue
        if shouted or match[0] == "valid":
            yield Mention(start, match.end(), (answer,), shouted)


def _candidate(text: str, mention: Mention) -> Candidate:
    context = context_of(text, mention)
    if len(mention.answers) > 1:
        return Candidate(Rank.PASSING, mention.start, mention.end, None, "hedge")
    answer = mention.answers[0]
    if commitment.is_negated(commitment.last_clause(context.before)):
        answer = _OPPOSITE[answer]
        kept = [word for word in context.before if word not in cues.NEGATIONS]
        context = context._replace(before=kept)
    rank, rule = _judge(mention, context)
    return Candidate(rank, mention.start, mention.end, answer, rule)


def _judge(mention: Mention, context: Context) -> commitment.Judgement:
    rank, rule = commitment.judge(context)
    if rank < Rank.MENTIONED or _is_explanatory(context):
        return Rank.PASSING, "explanatory"
    if commitment.is_supposed(context.before):
        return Rank.MENTIONED if "then" in context.before else Rank.PASSING, "conditional answer"
    complete = not context.after or context.after[0] in cues.SUBORDINATORS | {",", "-", ":", "as"}
    if rank is Rank.DECLARED and (complete or mention.labelled):
        return rank, rule
    if complete and (not context.before or context.opens_line):
        alone = not context.after or mention.start < 8
        return (Rank.STATED, "stands alone") if alone else (Rank.IMPLIED, "last mention")
    if mention.labelled:
        return Rank.STATED, "verdict in capitals"
    clause = commitment.last_clause(context.before)
    about_argument = not _SUBJECTS.isdisjoint(clause) or not {"it", "it's"}.isdisjoint(clause[-3:])
    if rank >= Rank.CONCLUDED or (about_argument and clause[-1] not in ("a", "an")):
        return Rank.CONCLUDED, "said of the argument"
    return Rank.IMPLIED if about_argument else Rank.MENTIONED, "last mention"


def _is_explanatory(context: Context) -> bool:
    """Whether validity is defined, wished for or quoted, rather than asserted."""
    clause = commitment.last_clause(context.before)
    if clause[-2:] == ["answer", ":"]:
        return False
    if context.after[:1] in (["if"], ["when"], ["means"], ["requires"], ["unless"]):
        return True
    if not _MOCK_VERDICTS.isdisjoint(clause[-3:]) and not cues.TURNS.isdisjoint(context.after):
        return True
    if clause and clause[0] in _GENERIC and ":" not in clause:
        return True
    if clause[-2:] == ["to", "be"] and "for" in clause:
        return True
    return not _RESTATING.isdisjoint(context.before[:2]) and ":" in context.before


def _paraphrases(text: str) -> Iterator[Candidate]:
    """Verdicts in other words: "the conclusion does not follow", "this commits a fallacy"."""
    for match in _FOLLOWS.finditer(text):
        context = context_of(text, Mention(*match.span(), ()))
        clause = commitment.last_clause(context.before)
        if commitment.is_doubted(context) or commitment.is_supposed(context.before):
            continue
        follows = match[0].startswith("follow")
        about = not _SUBJECTS.isdisjoint(clause) or not {"it", "this"}.isdisjoint(clause)
        if not about or _is_explanatory(context):
            continue
        denied = commitment.is_negated(clause) or not {"no", "fails", "avoids"}.isdisjoint(
            clause[-3:]
        )
        answer = "VALID" if follows != denied else "INVALID"
        yield Candidate(Rank.IMPLIED, *match.span(), answer, "verdict in other words")
