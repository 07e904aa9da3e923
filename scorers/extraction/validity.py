"""Read whether a reply calls an argument VALID or INVALID."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wordtrial.scorers.extraction import cues, ending, stance
from wordtrial.scorers.extraction.commitment import Judgement, is_complete, judge
from wordtrial.scorers.extraction.context import REACH, Context, context_of, last_clause
from wordtrial.scorers.extraction.lists import join_neighbours
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.ranking import firmest, no_answer, shortlist
from wordtrial.scorers.extraction.result import Candidate, Mention, Rank

# A quoted sentence is the argument's own, and may itself speak of validity.
_QUOTATION = re.compile(
    r"""["](?<!": ")(?<!":")(?=\w)[^"\n ]{1,40}(?: [^"\n ]{1,40}){2,40}"|"""
    r"""'(?<= ')(?=\w)[^'\n ]{1,40}(?: [^'\n ]{1,40}){2,40}'(?!\w)"""
)
_VALID = re.compile(r"valid(?:ity|ly)?\b")
_OPPOSING_PREFIX = re.compile(r"(?:in|non-?)\Z")
_OWNING = re.compile(
    r"\b(?:has|holds?|possess(?:es)?|lacks?|maintains|retains|shows|achieves?) (?:\w+ )?\Z"
)
# A negation that bears on the verdict itself, not on something earlier in its clause.
_DENIAL = re.compile(
    r"""(?:\bnot(?!\ only)|n't|\bcannot|\bnever|\bno(?:\ longer)?|\blacks?|\bfails?\ (?:to\ \w+|as))
    (?:\ (?:an?|as|be|to|\w+ly|logical|considered|deemed|called|judged|seem|appear|qualify|count
        |stand|hold|remain|constitute|form|represent|have|possess|achieve|prove
        |make\ (?:it|the\ \w+)))*\Z
    |(?:not|n't)\ (?:think|believe|say|mean|consider|call)\ """,
    re.VERBOSE,
)
_DENIALS = cues.NEGATIONS | {"no", "fails", "fail", "lacks", "lack", "avoids"}
_FOLLOWS = re.compile(
    r"follow(?<!as follow)s?\b(?! (?:the|a|an|this|these)\b)|fallac(?:y|ious)\b"
    r"|(?:guarantee|entail|support|establish)(?:e?s)? (?:the|this) conclusion"
    r"|be (?:validly |logically )?(?:drawn|inferred|deduced)"
    r"|(?:argument|syllogism) fails(?=\.| the test)"
    r"|(?<=argument does not )hold\b|(?<=argument )holds\."
)
_UNDECIDED = re.compile(r"i(?: can't| cannot|'m not| am not| don't| do not|'m unable| am unable) ")
_OWN_REPLY = re.compile(r"\?\s{1,4}(yes|no)(?=[.,!:\n]| [-–—]|\Z)")
# "valid under one reading, but invalid under another"
_BOTH_READINGS = re.compile(r" (under|in|on) [^.\n]{1,80} (?:but|and|yet) (?:in|not )?valid \1 ")
_OPENS_WITH_VERDICT = re.compile(
    r"^(?:(?:yes|no|therefore|thus|so), )?(?:the|this) (?:conclusion|argument|syllogism) "
    r"(?:(?:is|does|not|isn't|doesn't|logically|necessarily) )*\Z",
    re.MULTILINE,
)
_HEDGED = re.compile(r"\b(?:if|unless|when|provided|but|only|or)\b")
_SENTENCE_END = re.compile(r"[^.?\n]{0,300}\.")
_GENERALISING = frozenset({"can", "may", "must", "requires", "needs", "would", "cannot"})
_OPPOSITE = {"VALID": "INVALID", "INVALID": "VALID"}
_SUBJECTS = frozenset(
    {"argument", "syllogism", "conclusion", "reasoning", "inference", "deduction", "logic"}
)
_FORMS = _SUBJECTS | {"form", "one", "structure", "instance", "application", "modus", "example"}
_PRONOUNS = frozenset({"it", "it's", "this"})
_PARAPHRASED = _SUBJECTS | _PRONOUNS | {"premises"}
_OTHER_SUBJECTS = frozenset({"converse", "inverse", "reverse", "version", "step", "premise"})
_ONE_SIDE = (["one"], ["another"])  # "valid on one reading"
_GENERIC = frozenset({"a", "an", "all", "every", "any", "for", "to", "some"})
_RESTATING = frozenset({"premise", "premises", "term", "let"})
_MOCK_VERDICTS = frozenset({"seem", "seems", "look", "looks", "appear", "appears", "sounds"})


def read_validity(reply: Plain, cut_off: bool) -> Candidate:
    text = _QUOTATION.sub(lambda quotation: " " * len(quotation[0]), reply.lower)
    mentions = join_neighbours(text, list(_mentions(reply, text)))
    candidates = shortlist(_candidate(text, mention) for mention in reversed(mentions))
    if firm := firmest(text, candidates, Rank.STATED):
        return firm
    # In the middle of an unfinished reply, "it is not valid" may only restate the argument.
    said = firmest(text, candidates, Rank.CONCLUDED)
    if said and (said.start < REACH or not (cut_off or ending.breaks_off(text, said.end))):
        return said
    candidates = sorted([*candidates, *_paraphrases(text)], key=lambda found: found.start)
    if cut_off or ending.breaks_off(text, candidates[-1].end if candidates else 0):
        return _verdict_before_cut(text, candidates) or no_answer("cut off")
    best = firmest(text, candidates, Rank.MENTIONED)
    # "We cannot determine that..." is how a syllogism is refuted, so only "I cannot" refuses.
    if _UNDECIDED.search(text, best.end if best else 0):
        return no_answer("refusal")
    hedged = any(candidate.rule == "hedge" for candidate in candidates)
    return best or no_answer("hedge" if hedged else "no answer")


def _verdict_before_cut(text: str, candidates: list[Candidate]) -> Candidate | None:
    """A whole sentence that opens a paragraph with the verdict, if nothing else disagrees."""
    verdicts = [found for found in candidates if found.rank >= Rank.MENTIONED]
    if len({found.answer for found in verdicts}) != 1:
        return None
    for found in reversed(verdicts):
        opens = _OPENS_WITH_VERDICT.search(text, max(0, found.start - REACH), found.start)
        ends = _SENTENCE_END.match(text, found.end)
        if opens and ends and found.rank >= Rank.IMPLIED and not _HEDGED.search(ends[0]):
            return found
    return None


def _mentions(reply: Plain, text: str) -> Iterator[Mention]:
    for match in _VALID.finditer(text):
        start, answer = match.start(), "VALID"
        if prefix := _OPPOSING_PREFIX.search(text, max(0, start - 4), start):
            start, answer = prefix.start(), "INVALID"
        written = reply.text[match.start() : match.end()]
        shouted = written[:5].isupper() and written != "VALIDITY"
        owned = match[0] == "validity" and _OWNING.search(text, max(0, start - 24), start)
        if not text[start - 1 : start].isalnum() and (shouted or owned or match[0] == "valid"):
            yield Mention(start, match.end(), (answer,), shouted)


def _candidate(text: str, mention: Mention) -> Candidate:
    if len(mention.answers) > 1:
        return Candidate(Rank.PASSING, mention.start, mention.end, None, "hedge")
    context = context_of(text, mention.start, mention.end)
    answer = mention.answers[0]
    clause = last_clause(context.before)
    if not _DENIALS.isdisjoint(clause) and not stance.is_doubted(context):
        if _DENIAL.search(" ".join(clause)):
            answer = _OPPOSITE[answer]
        context = context._replace(before=[w for w in context.before if w not in _DENIALS])
    elif context.after == [":", "no"] or context.after == [":", "false"]:
        answer = _OPPOSITE[answer]
        context = context.followed_by([])
    elif _asks_for_verdict(context) and (reply := _OWN_REPLY.match(text, mention.end)):
        answer = answer if reply[1] == "yes" else _OPPOSITE[answer]
        return Candidate(Rank.CONCLUDED, mention.start, reply.end(), answer, "own question")
    rank, rule = _judge(mention, context)
    if rank <= Rank.CONCLUDED and _BOTH_READINGS.match(text, mention.end):
        return Candidate(rank, mention.start, mention.end, None, "hedge")
    return Candidate(rank, mention.start, mention.end, answer, rule)


def _asks_for_verdict(context: Context) -> bool:
    """As in "is the argument valid?", but not "is the converse valid?"."""
    clause = last_clause(context.before)
    return context.asked and "is" in clause[:2] and _OTHER_SUBJECTS.isdisjoint(clause)


def _judge(mention: Mention, context: Context) -> Judgement:
    rank, rule = judge(context.followed_by([]) if mention.labelled else context)
    if rank < Rank.MENTIONED or stance.is_doubted(context) or _is_explanatory(context):
        return Rank.PASSING, "explanatory"
    if stance.is_supposed(context.before):
        return _conditional_rank(mention, context), "conditional answer"
    complete = is_complete(context) or context.after[0] == "as"
    if rank is Rank.DECLARED and (complete or mention.labelled):
        return rank, rule
    if complete and (not context.before or context.opens_line):
        alone = not context.after or mention.start < 8
        return (Rank.STATED, "stands alone") if alone else (Rank.IMPLIED, "last mention")
    clause = last_clause(context.before)
    if not _OTHER_SUBJECTS.isdisjoint(clause[-4:]) or ("would" in clause and "i" not in clause):
        return Rank.MENTIONED, "last mention"
    if mention.labelled:
        return Rank.STATED, "verdict in capitals"
    if clause[-1:] in ([], ["a"], ["an"]) and not complete:
        about_form = not _FORMS.isdisjoint(context.after[:3])
        if about_form and clause[:-1] in (["this", "is"], ["it", "is"]) and context.after[1:] == []:
            return Rank.CONCLUDED, "said of the argument"
        return Rank.IMPLIED if about_form else Rank.PASSING, "last mention"
    about_argument = not _SUBJECTS.isdisjoint(clause) or not _PRONOUNS.isdisjoint(clause[-4:])
    if rank >= Rank.CONCLUDED or about_argument:
        return Rank.CONCLUDED, "said of the argument"
    return Rank.MENTIONED, "last mention"


def _conditional_rank(mention: Mention, context: Context) -> Rank:
    """A weak verdict in "if we accept the premises, it is valid"; none in "see if it is valid"."""
    if stance.is_supposed(last_clause(context.before)) and "then" not in context.before:
        return Rank.PASSING
    return Rank.IMPLIED if mention.labelled else Rank.MENTIONED


def _is_explanatory(context: Context) -> bool:
    """Whether validity is defined, wished for or quoted, rather than asserted."""
    clause = last_clause(context.before)
    if clause[-2:] == ["answer", ":"]:
        return False
    if context.after[:1] in (["if"], ["when"], ["means"], ["requires"], ["unless"]):
        return context.after[1:2] != ["we"]
    if not _MOCK_VERDICTS.isdisjoint(clause[-3:]) and not cues.TURNS.isdisjoint(context.after):
        return True
    if clause and clause[0] in _GENERIC and not {":", "the", "this"} & set(clause[1:]):
        return True
    if clause[-1:] in (["a"], ["an"]) and not _GENERALISING.isdisjoint(context.after[1:2]):
        return True
    if clause[:2] in (["to", "make"], ["to", "render"]) or context.after[1:2] in _ONE_SIDE:
        return True
    if clause[-2:] == ["to", "be"] and "for" in clause:
        return True
    return not _RESTATING.isdisjoint(context.before[:2]) and ":" in context.before


def _paraphrases(text: str) -> Iterator[Candidate]:
    """Verdicts in other words: "the conclusion does not follow", "this commits a fallacy"."""
    for match in _FOLLOWS.finditer(text):
        context = context_of(text, *match.span())
        if stance.is_doubted(context) or stance.is_supposed(context.before):
            continue
        clause = last_clause(context.before)
        faulted = "fallac" in match[0] or "fails" in match[0]
        about = "fails" in match[0] or not _PARAPHRASED.isdisjoint(clause)
        if about and not _is_explanatory(context):
            denied = stance.is_negated(clause) or not _DENIALS.isdisjoint(clause[:1] + clause[-3:])
            if ("conclusion", "that") in pairwise(clause):  # its own words may hold a negation
                denied = _DENIAL.search(" ".join(clause)) is not None
            answer = "INVALID" if faulted != denied else "VALID"
            yield Candidate(Rank.IMPLIED, *match.span(), answer, "verdict in other words")
