"""Signs that a reply declines to answer, takes an answer back, or breaks off."""

import re

from wordtrial.scorers.extraction.context import REACH, sentence_start, words

_REFUSAL = re.compile(
    r"""(?:not(?<!did\ not)(?<!were\ not)|n't(?<!didn't)(?<!weren't)
        |impossible|unable|no\ way|difficult|hard)\ (?:[a-z]+\ ){0,3}?
        (?:determin|answer|decid|tell\b|say\b|choos|pick\b|calculat|solv|help\b|assist|identif
          |provided?\b|found\b|(?<!doesn't\ )(?<!does\ not\ )know\b
          |conclu|comput|estimat|measur|sure\b
          |see\ (?:the|any|an)\ (?:image|picture|figure))
    |(?:not|n't|no|without|lacks?)\ (?:[a-z]+\ ){0,3}?(?:information|context)\b
    |insufficient\ (?:information|data|evidence|context)|need\ (?:more|additional)\ (?:info|context)
    |none\ of\ (?:the|these)\ (?:[a-z]+\ )?(?:above|options|choices|answers)
    |no\ (?:single|one)\ (?:correct|right|best)\ answer
    |equally\ (?:likely|plausible|possible|good|valid)|(?<!thing\ is\ )unclear|undetermined
    |please\ (?:provide|upload|share)|i\ (?:must\ )?(?:decline|refuse)|as\ an\ ai\b""",
    re.VERBOSE,
)
_NO_ANSWER = re.compile(
    r"""answer(?:\ is|:|\ is:)\s{0,4}
    (?:none|neither|n/a|unknown|unclear|undetermined|unsure|uncertain|insufficient|not\ enough
      |(?:it\ |i\ )?(?:cannot|can't|don't\ know|do\ not\ know))\b
    |i\ (?:can't|cannot)\ (?:decide|choose)(?=\.|\ between|\ which)""",
    re.VERBOSE,
)
_ERROR = r"""
    (?:that|this)(?:'s|\ is|\ was|\ seems|\ looks)\ (?:wrong|incorrect|not\ (?:right|correct))
    |i\ (?:was\ wrong|made\ an?\ (?:\w+\ )?(?:mistake|error)|mis(?:read|counted|calculated)|forgot
         |take\ (?:that|it)\ back|changed?\ my\ mind|retract|erred)
    |my\ mistake|scratch\ that|correction[:,]|oops|wait,?\ no\b|no,?\ wait"""
_ADMITTED_ERROR = re.compile(rf"\b(?:{_ERROR})", re.VERBOSE)
_SECOND_THOUGHT = re.compile(
    rf"""\b(?:{_ERROR}|wait\b|actually[,:]|hmm|hold\ on|on\ (?:second\ thought|reflection)|sorry,
    |reconsider|rethink|re-?reading|(?:up)?on\ (?:closer|further)|looking\ again
    |no[,:])""",
    re.VERBOSE,
)
_DANGLING = frozenset(
    """the an of to and or but is are was be that which because since so therefore thus if then
    we i with for by from as than would will must can not has have need let let's me their its
    equals gives plus minus whether while , : = ≈ →""".split()  # noqa: SIM905
)
_SIGN_OFF = re.compile(
    r"hope (?:this|that|it) helps|let me know|thank|confidence|answer: x|[✓✔✅]\Z"
)
_PLAN = re.compile(
    r"""\W*(?:(?:now|next|first|then|finally|step\ \d+)\W+){0,2}
    (?:let's|let\ us|let\ me|(?:i|we)(?:'ll|\ will|\ need\ to|\ still\ need))\b""",
    re.VERBOSE,
)


def last_refusal(text: str, start: int = 0) -> tuple[int, int] | None:
    """The last place after `start` where the reply says that it cannot answer."""
    found = [match.span() for match in _REFUSAL.finditer(text, start)]
    return found[-1] if found else None


def declared_refusal(text: str, start: int = 0) -> tuple[int, int] | None:
    """The last place after `start` like "ANSWER: cannot be determined"."""
    found = [match.span() for match in _NO_ANSWER.finditer(text, start)]
    return found[-1] if found else None


def second_thought(text: str, start: int) -> int | None:
    """Where the reply first reopens the question after `start`."""
    match = _SECOND_THOUGHT.search(text, start)
    return match.start() if match else None


def admitted_error(text: str, start: int, end: int) -> int | None:
    """Where the reply first calls its own answer wrong, in this stretch."""
    match = _ADMITTED_ERROR.search(text, start, end)
    return match.start() if match else None


def lacks_its_full_stop(text: str) -> bool:
    """Whether the reply ends on a word or a digit, other than in a sign-off."""
    text = text.rstrip()
    return text[-1:].isalnum() and not _SIGN_OFF.search(text, max(0, len(text) - 80))


def breaks_off(text: str, last_mention_end: int) -> bool:
    """Whether the reply plainly stops in mid-sentence, or with a step still to take."""
    text = text.rstrip()
    if not text or _SIGN_OFF.search(text, max(0, len(text) - 80)):
        return False
    start = sentence_start(text, len(text) - 1)
    sentence = text[start:]
    if text[-1] in ".!?\"')]" and not text.endswith("..."):
        return start >= last_mention_end and bool(_PLAN.match(sentence))
    if last_mention_end >= len(text):
        return False
    tail = words(sentence)
    if text[-1] in "+-×*/÷(" or (tail and tail[-1] in _DANGLING):
        return text[-3:] != "---"
    earlier = text[max(0, start - REACH) : start]
    punctuates = ("." in earlier or ":\n" in earlier) and tail[-1:] != ["answer"]
    return start >= last_mention_end and bool(tail) and (punctuates or bool(_PLAN.match(sentence)))
