"""What the translator and the judge are told. Neither is shown the key."""

import re
from collections.abc import Mapping, Sequence

from wordtrial.conditions.rewrite import CheckName, Rewrite
from wordtrial.language import visible_text
from wordtrial.rewriting.checks import active_checks, length_bounds
from wordtrial.rewriting.facts import names_in

TRANSLATOR_OPENING = "You rewrite texts for a study of wording."
_FIRST_RULE = (
    "Keep every fact. Add none, drop none and change none. If the text asks a question or sets "
    "a problem, reword it and do not answer it."
)
_RULES: dict[CheckName, str] = {
    "sentences": "Keep the number of sentences, their order and the paragraphs.",
    "names": "Keep every name exactly as it is.",
    "numbers": "Keep every number exactly as it is written.",
    "nomenclature": 'Use no scientific or technical names: "kittens" must not become "felines".',
    "structure": "Swap single words only. Keep each sentence's word order and punctuation.",
}
_LAST_RULE = "Reply with the rewritten text alone: no introduction, notes, tags or formatting."

JUDGE_PROMPT = """\
You compare a text with a rewording of it. Decide whether the rewording adds, drops or changes \
a fact: who did, had, knew or said what, when, where, why, how much, or how certainly. A change \
of vocabulary, tone or word order is not a change of fact, and neither is a name in place of the \
pronoun that stood for it. Do not answer any question that the texts ask.

List each changed fact briefly. Then end with a last line, "VERDICT: CHANGED" if there is one, \
or "VERDICT: SAME" if there is none."""

_WRAPPED = re.compile(r"<text>(.*)</text>", re.DOTALL)
_VERDICT = re.compile(r"\bverdict\W{1,6}(same|changed|unchanged)\b(?!\W{0,4}(?:if|or)\b)", re.I)


def translator_prompt(rewrite: Rewrite) -> str:
    """The system prompt, which is the same for every item."""
    checked = [_RULES[name] for name in active_checks(rewrite) if name in _RULES]
    rules = "\n".join(f"- {rule}" for rule in (_FIRST_RULE, *checked, _LAST_RULE))
    return f"{TRANSLATOR_OPENING}\n\n{rewrite.brief}\n\nRules:\n{rules}"


def translator_request(rewrite: Rewrite, source: str, terms: Sequence[str]) -> str:
    """The user message for one text, with its limits on length and the words to keep."""
    active = active_checks(rewrite)
    lines = ["Rewrite the text below."]
    if "length" in active:
        lines.append("Use {} to {} words.".format(*length_bounds(source, rewrite.checks)))
    kept = {*(names_in(source) if "names" in active else ()), *(terms if "terms" in active else ())}
    if kept:
        lines.append(f"Leave these as they are: {', '.join(sorted(kept))}.")
    return f"{' '.join(lines)}\n\n<text>\n{source}\n</text>"


def feedback(faults: Mapping[str, str]) -> str:
    """The message that asks for another try."""
    listed = "\n".join(f"- {name}: {fault}" for name, fault in faults.items())
    return (
        f"That rewrite failed these checks:\n{listed}\n\n"
        "Rewrite the original again, and reply with the whole text alone."
    )


def rewritten_text(reply: str) -> str:
    """The reply without any reasoning, or the tags that the source came in."""
    text = visible_text(reply).replace("\r\n", "\n").strip()
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[1].strip() if wrapped else text


def judge_request(source: str, text: str) -> str:
    """The user message that shows the judge both texts."""
    return f"<original>\n{source}\n</original>\n\n<rewording>\n{text}\n</rewording>"


def is_flagged(reply: str) -> bool | None:
    """The judge's last verdict, or None if it gave none."""
    verdicts = _VERDICT.findall(visible_text(reply))
    return verdicts[-1].lower() == "changed" if verdicts else None
