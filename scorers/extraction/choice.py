"""Read the option that a reply chooses."""

import re
from collections.abc import Iterator

from wordtrial.scorers.extraction import cues, ending
from wordtrial.scorers.extraction.commitment import DESCRIBED, Judgement, is_complete, judge
from wordtrial.scorers.extraction.context import (
    REACH,
    Context,
    context_of,
    follows_verdict_heading,
    last_clause,
    opens_line,
    sentence_end,
    sentence_start,
    words,
)
from wordtrial.scorers.extraction.lists import join_neighbours
from wordtrial.scorers.extraction.markup import Plain
from wordtrial.scorers.extraction.options import letters_for, option_mentions
from wordtrial.scorers.extraction.paraphrase import accused_by_pronoun, reworded_option
from wordtrial.scorers.extraction.ranking import firmest, no_answer, shortlist
from wordtrial.scorers.extraction.result import Candidate, Mention, Rank

_LINE_BELOW = re.compile(
    r"[.)]?[ \n>•*+-]*(?=this |it |correct|incorrect|wrong|[✓✔✅✗✘❌](?!\W*(?:option )?\(?[a-z]\b))"
)
_NEXT_ENTRY = re.compile(r"[.\s>•*+(-]{1,12}[a-z][.):]")
_OPENING = 12  # characters, enough for "## Option ("
_LAST_ANSWER_LINE = re.compile(r"answer: \(?[a-wyz]\)?\.?\s*\Z")
_SECOND_ENTRY = re.compile(r"\n[ >#•*+(-]{0,8}(?:option b\b|b[.):])")
_THE_OTHERS = re.compile(r"other (?:option|choice|answer)|others|alternatives|why not")
_HEADING_END = re.compile(r" ?([:\n])\s*\S")
_SINGLED_OUT = "singled out"  # "it arrives by radiation (C)", where the others are only described
_LEAD = 120  # characters, about a greeting and one sentence
_DIGIT = re.compile(r"\d")
_CLASSIFYING = frozenset({"classified", "classed", "categorized", "categorised", "counts"})
_AS_WELL = frozenset({"also", "equally"})


def read_choice(reply: Plain, choices: tuple[str, ...], cut_off: bool) -> Candidate:
    text = reply.lower
    mentions = join_neighbours(text, option_mentions(reply, choices))
    candidates = shortlist(_last_first(text, mentions, len(letters_for(choices))))
    if _names_missing_option(reply, mentions):
        return no_answer("no such option")
    if cut_off:
        # An option alone on the last line may be the start of a list.
        candidates = [c for c in candidates if c.rule != "stands alone"]
    if firm := firmest(text, candidates, Rank.STATED):
        return firm
    candidates = sorted([*candidates, *accused_by_pronoun(text, candidates)], key=lambda c: c.start)
    best = firmest(text, candidates, Rank.IMPLIED)
    if best and best.rule == "opens the reply":
        return best
    settled = max((c.end for c in candidates if c.rule == "hedge"), default=0)
    if cut_off or ending.breaks_off(text, max(settled, best.end if best else 0)):
        return no_answer("cut off")
    if best and best.rank >= Rank.CONCLUDED:
        return best
    if best and best.rule == "conditional answer" and _has_rival(best, candidates):
        return no_answer("hedge")
    best = best or reworded_option(text, choices)
    refusal = ending.last_refusal(text, best.end if best else 0)
    if refusal and not any(c.start < refusal[1] and refusal[0] < c.end for c in candidates):
        return no_answer("refusal")
    return best or _left_standing(text, candidates)


def _names_missing_option(reply: Plain, mentions: list[Mention]) -> bool:
    """Whether the reply ends on "ANSWER: E" where there is no E. "X" only echoes the prompt."""
    searched_from = max(mentions[-1].end if mentions else 0, len(reply.lower) - 40)
    return bool(_LAST_ANSWER_LINE.search(reply.lower, searched_from))


def _has_rival(best: Candidate, candidates: list[Candidate]) -> bool:
    return any(other.rule == best.rule and other.answer != best.answer for other in candidates)


def _last_first(text: str, mentions: list[Mention], options: int) -> Iterator[Candidate]:
    entries = {m.answers for m in mentions if m.labelled and opens_line(text, m.start)}
    headings = _section_headings(text, mentions)
    for mention in reversed(mentions):
        context = context_of(text, mention.start, mention.end)
        if len(mention.answers) > 1:
            yield _hedge(mention, context, options)
            continue
        listed = context.opens_line and mention.labelled and len(entries) > 1
        rank, rule = _judge_option(text, mention, context)
        if listed and (rank is Rank.MENTIONED or _opens_review(text, mention, context)):
            rank, rule = judge(_with_comment(text, mention, context._replace(before=[])))
        if rank is Rank.MENTIONED:
            rank, rule = _by_position(text, mention, context, listed)
        only_heads = mention in headings and rule in ("opens the reply", "stands alone")
        if only_heads or (rule == "opens the reply" and mention != mentions[0]):
            rank, rule = Rank.PASSING, "list of options"
        if text.startswith("'s", mention.end):
            rank, rule = Rank.MENTIONED, "last mention"  # "Ana's brother" is not Ana
        if rank < Rank.STATED and _is_incidental(text, mention, context):
            rank = min(rank, Rank.PASSING)
        answer: str | None = mention.answers[0]
        if rule == DESCRIBED and not _AS_WELL.isdisjoint(context.predicate[:2]):
            answer, rule = None, "hedge"
        yield Candidate(rank, mention.start, mention.end, answer, rule)


def _judge_option(text: str, mention: Mention, context: Context) -> Judgement:
    """After "the answer is B)" comes the option's own wording, which is no comment on it."""
    if context.after and text[mention.end - 1] == ")":
        declared = judge(context._replace(predicate=[], asked=False))
        if declared[0] is Rank.DECLARED:
            return declared
    return judge(context)


def _is_incidental(text: str, mention: Mention, context: Context) -> bool:
    """A concession ("while Ana had a motive"), or a number that further working follows."""
    if context.before[:1] in (["while"], ["although"], ["though"]) and "," not in context.before:
        return True
    is_number = (
        not mention.labelled and text[mention.end - 1].isdigit() and mention.start >= _OPENING
    )
    return is_number and bool(_DIGIT.search(text, mention.end))


def _hedge(mention: Mention, context: Context, options: int) -> Candidate:
    """ "The answer is A or B" withdraws an earlier answer; a list of every option says nothing."""
    rank, _ = judge(context)
    if len(mention.answers) >= min(options, 4) or rank < Rank.IMPLIED:
        rank = Rank.PASSING
    return Candidate(rank, mention.start, mention.end, None, "hedge")


def _opens_review(text: str, mention: Mention, context: Context) -> bool:
    """Whether a lead-in such as "Answer:" heads a review of each option in turn, not option A."""
    if mention.answers != ("A",) or not context.after:
        return False
    second = _SECOND_ENTRY.search(text, mention.end, mention.end + 3 * REACH)
    return second is not None and not _THE_OTHERS.search(text, mention.end, second.start())


def _section_headings(text: str, mentions: list[Mention]) -> set[Mention]:
    """The mentions that only head a section each, as in "## Ana" and later "## Ben"."""
    headed = [(mention, form) for mention in mentions if (form := _heading_form(text, mention))]
    alike = [mention for mention, form in headed if form == headed[0][1]]
    if len(alike) < 2 or (alike[0].labelled and alike[0].answers != ("A",)):
        return set()
    first, *later = alike
    if any(mention.answers == first.answers for mention in later):
        return set()  # the first is a verdict, and its option has a section as well
    if _THE_OTHERS.search(text, first.end, later[0].start):
        return set()
    return set({mention.answers: mention for mention in reversed(alike)}.values())


def _heading_form(text: str, mention: Mention) -> str | None:
    """The mark after a mention that opens a line and has more text below or beside it."""
    mark = _HEADING_END.match(text, mention.end)
    return mark[1] if mark and opens_line(text, mention.start) else None


def _with_comment(text: str, mention: Mention, context: Context) -> Context:
    """An entry in a review of the options may be judged in the sentence or line after it."""
    comment = None if context.after else _LINE_BELOW.match(text, mention.end)
    if comment is None:
        return context
    return context.followed_by(words(text[comment.end() : sentence_end(text, comment.end())]))


def _by_position(text: str, mention: Mention, context: Context, listed: bool) -> Judgement:
    """A mention without a cue can still be the verdict, by where it stands."""
    closes = context.ends_line and not text[mention.end : mention.end + 40].strip(" \n.!)\"'")
    if listed:
        set_apart = "\n\n" in text[max(0, mention.start - 6) : mention.start]
        repeated = text[mention.start : mention.end] in text[: mention.start] if closes else False
        if closes and set_apart and repeated:
            return Rank.CONCLUDED, "stands alone"
        if not (mention.start < _OPENING and context.ends_line and _is_set_apart(text, mention)):
            return Rank.PASSING, "list of options"
    if context.opens_line and closes:
        return Rank.STATED, "stands alone"
    if context.opens_line and mention.start < _OPENING and _is_opening_verdict(mention, context):
        return Rank.CONCLUDED, "opens the reply"
    if not context.after and (context.opens_line or not context.before):
        return Rank.CONCLUDED if mention.labelled or closes else Rank.IMPLIED, "stands alone"
    return _within_sentence(text, mention, context, closes)


def _within_sentence(text: str, mention: Mention, context: Context, closes: bool) -> Judgement:
    in_main_clause = cues.SUBORDINATORS.isdisjoint(context.before)
    if in_main_clause and follows_verdict_heading(text, mention.start):
        return Rank.IMPLIED, "named in the conclusion"
    if "should" in context.before and not context.after:
        return Rank.IMPLIED, "recommended"
    if (
        closes
        and context.before[-1:] == ["as"]
        and not _CLASSIFYING.isdisjoint(context.before[-3:])
    ):
        return Rank.IMPLIED, "classified as"
    asserted = in_main_clause and cues.NEGATIONS.isdisjoint(last_clause(context.before))
    if mention.labelled and not context.opens_line and asserted and is_complete(context):
        return Rank.MENTIONED, _SINGLED_OUT
    return Rank.MENTIONED, "last mention"


def _is_set_apart(text: str, mention: Mention) -> bool:
    """Whether an opening line is other than the first entry of a list."""
    return not _NEXT_ENTRY.match(text, mention.end)


def _is_opening_verdict(mention: Mention, context: Context) -> bool:
    """ "B) granite" is one; "A) copper is a metal" may only start a review."""
    return is_complete(context) or (mention.labelled and mention.answers != ("A",))


def _left_standing(text: str, candidates: list[Candidate]) -> Candidate:
    """Without any commitment: the only option still in play, or the one the reply ends on."""
    rejected = {c.answer for c in candidates if c.rank is Rank.REJECTED}
    standing = [c for c in candidates if c.rank is Rank.MENTIONED and c.answer not in rejected]
    if not standing:
        rules = {candidate.rule for candidate in candidates}
        return no_answer(next((r for r in ("hedge", "list of options") if r in rules), "no answer"))
    last = standing[-1]
    in_play = [c for c in candidates if c.rank is not Rank.REJECTED and c.answer not in rejected]
    if {candidate.answer for candidate in in_play} == {last.answer}:
        return last._replace(rule="only option named")
    closing = sentence_start(text, len(text.rstrip()) - 1)
    singled = [c for c in standing if c.rule == _SINGLED_OUT]
    if len(singled) == 1 and not _LEAD <= singled[0].start < closing:
        return singled[0]
    ends_on = {candidate.answer for candidate in in_play if candidate.start >= closing}
    opening = words(text[closing : last.start])[:3]
    if ends_on == {last.answer} and not cues.CONCLUDING.isdisjoint(opening):
        return last
    return no_answer("several options named")
