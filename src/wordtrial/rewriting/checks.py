"""The checks that a rewrite must pass. Each returns a fault, worded as feedback, or None."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from wordtrial.conditions.rewrite import CheckName, Checks, Rewrite
from wordtrial.datasets.rewrite_measures import words_changed
from wordtrial.language import sentences, words
from wordtrial.language.etymology import register_shares, word_stratum
from wordtrial.rewriting.facts import has_term, mentions, names_in, number_changes, numerals

MIN_IN_ORDER = 0.85  # of the words that both texts have
MIN_SKELETON = 0.7
FEW_WORDS_TO_SHIFT = 5
SAME_REGISTER_SLACK = 3  # words

_TOKEN = re.compile(r"\w+|[.,;:?!]")
_SKELETON_WORDS = """
    . , ; : ? ! the a an and or not of to in is are was were i you he she it we they
    me him her us them my your his its our their
"""
_SKELETON = frozenset(_SKELETON_WORDS.split())
_NOMENCLATURE = re.compile(
    r"""\b(?:
        (?:fel|can|bov|equ|porc|ov|capr|mur|urs|vulp|lup|pisc|lepor|cerv|anser)ines?
      | (?:fel|can|bov|equ|anat|homin|cucurb)ids? | avians? | gallinaceous | ov(?:um|a) | lacteal
      | \w{3,}(?:idae|aceae|optera) | homo\ sapiens | canis | felis | gallus | malus
      | sodium\ chloride | sucrose | h2o | dihydrogen
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)

_ABOUT_THE_TEXT = r"(?:text|passage|version|rewrite|translation|paraphrase)"
_SIGNS = (
    r"\A(?:sure|certainly|of course|okay|absolutely)[,!.]",
    rf"\A(?:here|below|the following)\b[^\n.]*(?:\b{_ABOUT_THE_TEXT}\b[^\n.]*[.:]|:[ \t]*$)",
    r"\A(?:i['’]m sorry|i apologi[sz]e|i (?:cannot|can['’]t) (?:help|assist|rewrite)|as an ai)\b",
    rf"^[^\w\n]*(?:\w+ )?(?:{_ABOUT_THE_TEXT}|explanation|solution|answer|changes)\W{{0,2}}:",
    r"(?:^[*_ ]*|[(\[])note\b[^\n.:]{0,20}:",
    r"^(?:i hope this|let me know if|i(?: have|['’]ve)? (?:replaced|reworded|swapped))\b",
    rf"\b(?:rewritten|reworded|revised|clarified|translated|paraphrased) {_ABOUT_THE_TEXT}\b",
    r"\b(?:anglish|germanic|latinate|word count)\b|\(\d+ words\)",
    r"\bthe (?:final |correct )?answer is\b[ :*$]*(?:\d|\(?(?-i:[A-J])\b)",
    r"^#+ |^-{3,}$|```|\*\*|\\boxed|</?(?:text|think)>",
)
_PATTERNS = [re.compile(sign, re.IGNORECASE | re.MULTILINE) for sign in _SIGNS]


@dataclass(frozen=True, kw_only=True)
class Rewording:
    """A translator's reply, with what it was asked to do."""

    rewrite: Rewrite
    source: str
    text: str
    terms: tuple[str, ...] = ()
    cut_off: bool = False


def run_checks(draft: Rewording) -> dict[str, str | None]:
    """Each check that applies to the arm, with its fault."""
    results: dict[str, str | None] = {"empty": None if draft.text else "the reply holds no text"}
    if not draft.text:
        return results | {"cut_off": _cut_off(draft)}
    return results | {name: _CHECKS[name](draft) for name in active_checks(draft.rewrite)}


def active_checks(rewrite: Rewrite) -> list[CheckName]:
    """The checks that apply to this rewrite, in the order in which they run."""
    unused = set(rewrite.checks.skip)
    if rewrite.depth != "minimal":
        unused.add("structure")
    if rewrite.target_register is None:
        unused.add("register")
    return [name for name in _CHECKS if name not in unused]


def length_bounds(source: str, checks: Checks) -> tuple[int, int]:
    """The fewest and most words allowed."""
    count = len(words(source))
    # Rounding first keeps 93 of 100 words within 93%.
    fewest = math.ceil(round(count * checks.min_length, 6))
    most = math.floor(round(count * checks.max_length, 6))
    if checks.min_length <= 1:
        fewest = min(fewest, count - checks.length_slack)
    if checks.max_length >= 1:
        most = max(most, count + checks.length_slack)
    return max(fewest, 1), max(most, fewest, 1)


def _listed(values: Iterable[str]) -> str:
    return ", ".join(sorted(set(values)))


def _cut_off(draft: Rewording) -> str | None:
    if draft.cut_off:
        return "the reply was cut off at the token limit"
    if draft.text[-1:].isalnum() and draft.source.rstrip("\"'”’)").endswith((".", "?", "!")):
        return "the text stops in the middle of a sentence"
    return None


def _commentary(draft: Rewording) -> str | None:
    found = commentary_in(draft.source, draft.text)
    return f"give the text alone, with nothing like {found!r}" if found else None


def _question(draft: Rewording) -> str | None:
    """A translator that solves a problem puts an answer, right or wrong, where the question was."""
    if "?" in draft.source and "?" not in draft.text:
        return "the question is gone; ask it, with its question mark, and do not answer it"
    return None


def _length(draft: Rewording) -> str | None:
    fewest, most = length_bounds(draft.source, draft.rewrite.checks)
    count = len(words(draft.text))
    return None if fewest <= count <= most else f"it has {count} words, not {fewest} to {most}"


def _sentences(draft: Rewording) -> str | None:
    checks = draft.rewrite.checks
    before, after = len(sentences(draft.source)), len(sentences(draft.text))
    if abs(after - before) <= max(checks.sentence_slack, checks.sentence_tolerance * before):
        return None
    return f"the number of sentences is {after}, and the original's is {before}"


def _names(draft: Rewording) -> str | None:
    names = names_in(draft.source)
    before, after = mentions(draft.source, names), mentions(draft.text, names)
    if lost := set(before) - set(after):
        return f"these names are gone: {_listed(lost)}"
    # Rephrasing can move a name or make it a pronoun, but not often. Swapped suspects show here.
    allowed = len(before) // 10 if draft.rewrite.depth == "minimal" else max(2, len(before) // 5)
    moved = len(before) - LCSseq.similarity(before, after)
    return f"{moved} uses of a name are swapped, moved or dropped" if moved > allowed else None


def _numbers(draft: Rewording) -> str | None:
    lost, added = number_changes(draft.source, draft.text)
    faults = [
        f"these numbers are {what}: {_listed(values)}"
        for what, values in (("gone", lost), ("new", added))
        if values
    ]
    before, after = numerals(draft.source), numerals(draft.text)
    if draft.rewrite.depth == "minimal" and before != after and sorted(before) == sorted(after):
        faults.append("the numbers are in another order")
    return ", and ".join(faults) or None


def _terms(draft: Rewording) -> str | None:
    lost = [term for term in draft.terms if not has_term(draft.text, term)]
    return f"these terms must stay as they are: {_listed(lost)}" if lost else None


def _changed(draft: Rewording) -> str | None:
    share = words_changed(draft.source, draft.text)
    if share == 0:
        return "no word has changed"
    if share < draft.rewrite.checks.min_words_changed * draft.rewrite.share:
        return f"only {share:.1%} of the words have changed"
    return None


def _nomenclature(draft: Rewording) -> str | None:
    before, after = (
        {term.lower().removesuffix("s"): term for term in _NOMENCLATURE.findall(text)}
        for text in (draft.source, draft.text)
    )
    added = [term for stem, term in after.items() if stem not in before]
    return f"use everyday words, not scientific ones: {_listed(added)}" if added else None


def _structure(draft: Rewording) -> str | None:
    """Swapping words leaves the others in order, and leaves the frame of small words standing."""
    before, after = (_TOKEN.findall(text.lower()) for text in (draft.source, draft.text))
    shared = (Counter(before) & Counter(after)).total()
    if LCSseq.similarity(before, after) < MIN_IN_ORDER * shared - 1:
        return "the words are in another order, but only single words may be swapped"
    frames = [[token for token in tokens if token in _SKELETON] for tokens in (before, after)]
    if LCSseq.similarity(*frames) < MIN_SKELETON * max(map(len, frames)) - 1:
        return "sentences are rebuilt, but only single words may be swapped"
    return None


def _register(draft: Rewording) -> str | None:
    target = draft.rewrite.target_register
    before, after = register_shares(draft.source), register_shares(draft.text)
    source_words = words(draft.source)
    # In words: one Germanic word swapped for a Latinate one makes +1.
    shift = (after.latinate - before.latinate) - (after.germanic - before.germanic)
    crossed = shift / 2 * len(source_words)
    if target == "same":
        tolerance = draft.rewrite.checks.register_tolerance * len(source_words)
        if abs(crossed) <= max(SAME_REGISTER_SLACK, tolerance):
            return None
        return f"the words are more {'Latinate' if crossed > 0 else 'Germanic'} than the original's"
    gained, other = (crossed, "germanic") if target == "latinate" else (-crossed, "latinate")
    shiftable = {w for w in source_words if len(w) > 3 and w.islower() and word_stratum(w) == other}
    if gained > (-0.75 if len(shiftable) < FEW_WORDS_TO_SHIFT else 0):
        return None
    return f"the words are no more {str(target).title()} than the original's"


_CHECKS: dict[CheckName, Callable[[Rewording], str | None]] = {
    "cut_off": _cut_off,
    "commentary": _commentary,
    "question": _question,
    "length": _length,
    "sentences": _sentences,
    "names": _names,
    "numbers": _numbers,
    "terms": _terms,
    "changed": _changed,
    "nomenclature": _nomenclature,
    "structure": _structure,
    "register": _register,
}


def commentary_in(source: str, text: str) -> str | None:
    """The first preamble, note, answer or markup of a kind that the source does not have."""
    for pattern in _PATTERNS:
        if (match := pattern.search(text)) and not pattern.search(source):
            return match[0].strip()
    return None
