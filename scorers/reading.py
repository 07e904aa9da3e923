"""From a trial's stored attempts to its score. Both a live run and rescoring come through here."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, cast

from inspect_ai.scorer import CORRECT, INCORRECT, Score

from wordtrial.errors import InputError, printable
from wordtrial.language import Ban, builtin_ban, find_violations, visible_text, words
from wordtrial.language.style import style_of
from wordtrial.language.tokens import Tokens
from wordtrial.language.violations import Checker, Hit
from wordtrial.records import (
    ATTEMPTS_KEY,
    CHECK_PREFIX,
    FORMAT,
    NO_LETTER,
    RETRY_FAILED_KEY,
    RULES_KEY,
    STEPS_REACHED_KEY,
    YES_LETTER,
    AnswerBasis,
    Attempt,
    CallRecord,
    Protocol,
    ReplyMeasures,
    Rules,
    TrialRecord,
    content_hash,
)
from wordtrial.scorers.answers import extract_answer, has_paper_cascade, kind_of, values

QUOTE_LENGTH = 120
REASON_LENGTH = 400
# "Step 2" and the "2." of a list are no values, or an arm that numbers its lines would reach more.
_STEP_LABEL = re.compile(
    r"\bstep[ #]*(?:\d+|one|two|three|four|five|six|seven|eight|nine)\b"
    r"|^[ \t#>*_(]*\d{1,2}[.)](?=[*_]*[ \t]+\S)",
    re.IGNORECASE | re.MULTILINE,
)

_LONGEST_STORED_TEXT = 1000  # Inspect's sample summaries cut anything longer


class Question(NamedTuple):
    """What scoring a reply needs to know of its item."""

    kind: str
    choices: Sequence[str]
    target: str | Sequence[str]  # the key, or every accepted answer
    step_values: str = ""  # those of its solution, with spaces between them

    @property
    def key(self) -> str:
        """The first accepted answer."""
        return self.target if isinstance(self.target, str) else self.target[0]


class Reading(NamedTuple):
    """The answer that was found in a reply, and whether it is right."""

    answer: str | None = None
    correct: bool | None = None
    rule: str | None = None
    basis: AnswerBasis | None = None
    quote: str = ""
    parts: Mapping[str, float] = {}  # a score for each field of a JSON key

    @property
    def fault(self) -> str:
        """Why a wrong answer is wrong."""
        if self.answer is None:
            return "no answer could be read"
        wrong = [name for name, score in self.parts.items() if score < 1]
        return f"wrong in {', '.join(wrong)}" if wrong else f"the answer {self.answer!r} is wrong"


def score_trial(store: Mapping[str, Any], trial: int, question: Question | None) -> Score:
    """The score of a sample's stored attempts. Without a question, it is for compliance alone."""
    if ATTEMPTS_KEY not in store:
        raise InputError(
            "This sample has no reply that wordtrial recorded: either a limit ended it before "
            "its first reply, or its solver was replaced or never called the model."
        )
    attempts: list[Attempt] = store[ATTEMPTS_KEY]
    first = read_attempt(attempts[0], question)
    record = _record(attempts, _parse_rules(store[RULES_KEY]), trial, question, first)
    record["retry_failed"] = RETRY_FAILED_KEY in store
    passed = first.correct if question else record["compliant"] is not False
    named: dict[str, object] = {CHECK_PREFIX + name: score for name, score in first.parts.items()}
    if first.parts and not first.correct:
        named["failed_check"] = failed_check(f"key: {first.fault}")
    if question and question.step_values:
        named[STEPS_REACHED_KEY] = steps_reached(attempts[0]["text"], question.step_values)
    return Score(
        value=CORRECT if passed else INCORRECT,
        answer=first.answer,
        explanation=_explanation(record, first.quote),
        metadata={**record, **named},
    )


def failed_check(reason: str) -> str:
    """Why a reply failed, as one line that is short enough for the trial table."""
    line = printable(" ".join(reason.split()))
    return line if len(line) <= REASON_LENGTH else line[: REASON_LENGTH - 1] + "…"


@lru_cache(maxsize=256)
def _parse_rules(rules: str) -> Rules:
    return Rules.model_validate_json(rules)


def score_reply(
    text: str, question: Question, *, cut_off: bool = False, method: Protocol = "default"
) -> Reading:
    """The answer that a reply gives, and whether it is a key of the question."""
    kind, choices = kind_of(question.kind), tuple(question.choices)
    keys = [question.target] if isinstance(question.target, str) else question.target
    if method != "paper":
        found, correct = kind.score(text, keys, choices, cut_off)
    elif has_paper_cascade(kind.name, choices or None):
        found = extract_answer(text, kind.name, choices, method=method)
        correct = kind.is_right(found.answer, keys)
    else:
        return Reading()
    quote = text[found.span[0] : found.span[1]] if found.span else ""
    parts = max((kind.parts(found.answer, key) for key in keys), key=lambda p: sum(p.values()))
    return Reading(found.answer, correct, str(found.rule), found.basis, quote, parts)


def steps_reached(text: str, step_values: str) -> str:
    """A letter for each step of a solution: whether the reply states its value, in any form."""
    text = _STEP_LABEL.sub("", text)
    found = (*values.numerals(text, 0, len(text)), *values.spelled(text, 0, len(text)))
    sizes = (values.fraction(values.written(number)) for number in found)
    stated = {abs(size) for size in sizes if size is not None}  # a dash may or may not be a sign
    return "".join(
        YES_LETTER if abs(Fraction(one)) in stated else NO_LETTER for one in step_values.split()
    )


def read_attempt(
    attempt: Attempt, question: Question | None, method: Protocol = "default"
) -> Reading:
    """The answer in one attempt. Without a question, there is none to read."""
    if question is None:
        return Reading()
    unfinished = attempt["cut_off"] or attempt.get("state") == "refused"
    return score_reply(attempt["text"], question, cut_off=unfinished, method=method)


def _record(
    attempts: list[Attempt], rules: Rules, trial: int, question: Question | None, first: Reading
) -> TrialRecord:
    attempt, retried = attempts[0], len(attempts) > 1
    measures = reply_measures(attempt["text"], rules.bans)
    violations = measures["violations"]
    paper = read_attempt(attempt, question, "paper")
    final = read_attempt(attempts[-1], question) if retried else first
    return TrialRecord(
        format=FORMAT,
        condition=rules.condition,
        trial=trial,
        target=question.key if question else None,
        answer=first.answer,
        answer_rule=first.rule,
        answer_basis=first.basis,
        answered=first.answer is not None if question else None,
        correct=first.correct,
        paper_answer=paper.answer,
        paper_correct=paper.correct,
        compliant=None if violations is None else violations == 0,
        cut_off=attempt["cut_off"],
        reply_hash=content_hash(attempt["text"]),
        temperature=attempt["temperature"],
        temperature_status=attempt["temperature_status"],
        seed=attempt["seed"],
        input_tokens=attempt["input_tokens"],
        output_tokens=attempt["output_tokens"],
        cost=attempt["cost"],
        seconds=attempt["seconds"],
        retries=len(attempts) - 1,
        retry_failed=False,
        final_answer=final.answer,
        final_correct=final.correct,
        final_violations=_count_violations(attempts[-1], rules.bans) if retried else violations,
        total_input_tokens=_total(attempts, "input_tokens"),
        total_output_tokens=_total(attempts, "output_tokens"),
        total_cost=_total(attempts, "cost"),
        total_seconds=_total(attempts, "seconds"),
        **measures,
        **cast(CallRecord, {key: attempt.get(key) for key in CallRecord.__annotations__}),
    )


def _count_violations(attempt: Attempt, bans: Sequence[Ban]) -> int:
    return len(find_violations(attempt["text"], bans))


def _total(attempts: Sequence[Mapping[str, Any]], key: str) -> Any:
    values = [attempt[key] for attempt in attempts]
    return None if None in values else sum(values)


def _explanation(record: TrialRecord, quote: str) -> str:
    """What `inspect view` shows, as Markdown."""
    lines = []
    if record["answer"] is not None:
        lines.append(
            f"Read {as_code(record['answer'])} by the rule "
            f"{as_code(record['answer_rule'])}, from {as_code(quote)}."
        )
    elif record["answered"] is False:
        lines.append(f"No answer was read: {as_code(record['answer_rule'])}.")
    if record["cut_off"]:
        lines.append("The reply was cut off.")
    if record["state"] == "refused":
        lines.append(f"The reply was refused or filtered: {as_code(record['stop_reason'])}.")
    if record["violation_words"] and record["violations"]:
        hits = json.loads(record["violation_words"])
        listed = ", ".join(f"{as_code(word)} ×{count}" for word, count in hits.items())
        lines.append(f"Broke the ban: {listed}.")
    elif record["compliant"]:
        lines.append("Kept the ban.")
    if record["retries"]:
        lines.append(
            f"The first attempt is the one scored. Retries: {record['retries']}; the last has the "
            f"answer {as_code(record['final_answer'])}"
            f" and violations: {record['final_violations']}."
        )
    return "\n\n".join(lines)


def as_code(text: str | None, limit: int | None = QUOTE_LENGTH) -> str:
    """A model's words as a code span, so that the viewer does not render them."""
    return "`" + (" ".join(printable(str(text)).replace("`", "'").split())[:limit] or " ") + "`"


def reply_measures(text: str, bans: Sequence[Ban]) -> ReplyMeasures:
    """The measures of a reply's visible text. `bans` are those of its arm, if it has any."""
    tokens = Tokens(visible_text(text))
    checker = Checker(tokens)
    own, by_paper = checker.hits(bans), checker.hits(bans, "paper")
    e_prime = checker.hits([builtin_ban("e_prime")])
    no_have = checker.hits([builtin_ban("no_have")])
    neutral_ban = checker.hits([builtin_ban("neutral_ban")])
    return ReplyMeasures(
        words=len(words(tokens.text)),
        sentences=len(tokens.sentences),
        **style_of(tokens),
        violations=len(own) if bans else None,
        violating_sentences=_sentences_hit(tokens, own) if bans else None,
        violation_words=_tally(tokens.text, own) if bans else None,
        paper_violations=len(by_paper) if bans else None,
        paper_violating_sentences=_sentences_hit(tokens, by_paper) if bans else None,
        e_prime_hits=len(e_prime),
        e_prime_sentences=_sentences_hit(tokens, e_prime),
        no_have_hits=len(no_have),
        no_have_sentences=_sentences_hit(tokens, no_have),
        neutral_ban_hits=len(neutral_ban),
        neutral_ban_sentences=_sentences_hit(tokens, neutral_ban),
    )


def _sentences_hit(tokens: Tokens, hits: list[Hit]) -> int:
    if not tokens.sentences:  # a reply of marks alone
        return 0
    return len({tokens.sentence_at(hit[0][0]) for hit in hits})


def _tally(text: str, hits: list[Hit]) -> str:
    """The hits by word as JSON, the most frequent first, for as many as fit."""
    spellings = Counter(" ... ".join([text[start:end] for start, end in hit]) for hit in hits)
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[" ".join(spelling.lower().replace("’", "'").split())] += count
    kept = {}
    room = _LONGEST_STORED_TEXT
    for word, count in counts.most_common():
        size = len(json.dumps({word: count}))  # its braces stand in for the separator
        if size <= room:
            kept[word] = count
            room -= size
    return json.dumps(kept)
