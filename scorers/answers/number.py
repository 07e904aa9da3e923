"""Read the number that a reply gives as its answer."""

import re
from collections.abc import Iterator

from wordtrial.scorers.answers import cues, quantity, units, values
from wordtrial.scorers.answers.markup import Plain
from wordtrial.scorers.answers.result import Candidate, Rank, Rule, no_answer

_LEAD_IN = re.compile(
    r"[^\w√π]*(?:(?:about|approximately|exactly|[a-z]\s?=|x\b|usd|eur|gbp|rs)[^\w√π]*){0,2}"
)
_ANSWER = re.compile(r"\banswer\b|final (?:result|value)|^\W{0,4}result:", re.MULTILINE)
_OTHER_VALUE = re.compile(
    r"(?P<unit>%| ?[a-z]+)?,? \(?or (?:maybe |perhaps |possibly |[a-z] ?= ?)?[-€£]?(?=\d)"
    r"|(?:–|-| to )(?=\d)(?![\d. ]+=)|, (?=[\d.]{1,20}(?:[,)\]\n]|\Z| and ))"
)
_RANGE_BEFORE = re.compile(
    r"(?:\d(?:–|-| to | or (?:maybe |perhaps |[a-z] ?= ?-?)?)|between (?:[\d.]+ and )?)\Z"
)
_OUTCOME = re.compile(r".*(?:[=≈]|which is|equals|, or) ?[-€£]?(?=\.?\d)")
_ONLY_A_NUMBER = re.compile(r"[-€£]?[\d.,/]{1,40}%?(?: [a-z]+){0,2}?(?:[.!]? *\n|[.!] |[.!]?\Z)")
_STEP_NUMBER = re.compile(r"\W*1[.)]\s+\S")
_SUBJECT = re.compile(
    r"one (?:of|way|must)|[\w.]+%?(?: (?!and|which|that|because|since|as\b)\w+){1,3}"
    r" (?:costs?|is|are|takes?|has|have|makes?|gives?) \d"
)
_GOES_ON = re.compile(
    r"[.,\n] ?(?:so|therefore|thus)\b\D{0,80}\d|=.{0,200}\n.*=|=[^=]{1,30}, [^=]{1,30}="
)
# What makes a declared number something else: a bound, a function, or a date.
_QUALIFIER_BEFORE = re.compile(
    r"""\W*(?:(?:at\ (?:least|most)|up\ to|over|under|above|below|not|twice|double|half|log\w*|ln
    |exp|sin|cos|tan|sqrt|(?:square\ |cube\ )?root|jan\w*|feb\w*|mar(?:ch)?|apr\w*|may|jun[e.]?
    |jul[y.]?|aug\w*|sep\w*|oct\w*|nov\w*|dec(?:ember)?)(?:\ of)?\W{1,3}
    |(?:[>≠∛∜]|[<>!]=|\\[lgn]eq?)\W{0,3})
    (?=\d)""",
    re.VERBOSE,
)
# What, after a declared number and its unit, makes it a bound, a range, odds or one of two.
_QUALIFIER_AFTER = re.compile(
    rf"""\+(?!\ ?\d)|\ ?(?:±|\+/?-|plus\ or)|(?:\.\.\.|…)|[^\s(]?\d|\ below\ zero
    |,?\ \(?(?:(?:or|and)\ (?:more|less|[a-z]+er|above|below|up|an?\ (?:half|quarter|third))
        |at\ (?:least|most))\b(?!\ \w)
    |(?:,?\ (?:and|&|through|to|by|vs\.?|versus)|\ ?[;~〜、|]|,?\ \(?(?:maybe|possibly|perhaps)|)
        \ ?[-€£]?\d
    |\ (?:or|to)\ (?:{values.NUMBER_WORD})\b
    |(?:,?\ \(?(?:in\ )?(?:hundred|thousand|[a-z]+illion)s?|(?<=\d)\ in\ [\d,]+)\W*\Z""",
    re.VERBOSE,
)
_UNIT_ASIDE = re.compile(r",? ?(?:\((?:in )?|in )([^()\d\n]{1,20})\)?\.?\s*\Z")  # 10 (grams)
_CLAUSE = re.compile(r"[^,;:()\n]{0,60}")
_LABEL_BEFORE = re.compile(
    r"(?:(?:step|question|figure|confiden\w+(?: \w+){0,2}:?|the (?:first|last|other)|than) |\d:)\Z"
)
_LABEL_AFTER = re.compile(
    r"(?:st|nd|rd|th)\b(?! place| position|\.)|-[a-z]| ?[ap]\.?m\b|:\d\d|% (?:confiden|sure)"
)
_AFTERWORD = re.compile(
    r"""(?:\n|[.!]\ )\W{0,6}(?:(?:(?:let's|let\ me|to|we\ can|quick|double-?)\ ?){0,2}
    (?P<check>check|verif|confirm)|here(?:'s|\ is)\ (?:why|how)|explanation\b
    |(?P<note>this\ is\ because|note\b)|(?<=\()[^()]{12,200}\)\.?\s*\Z)""",
    re.VERBOSE,
)
# The part that a number plays in its sentence. The higher, the more likely it is the point.
_STEP, _SCENE, _PLAIN, _STATED, _RESULT = range(5)
ROLES = {
    _STEP: cues.pattern(
        r""" (?:not|or|out of|\d+ of|to (?:reach|get|is)|(?:after|with) (?:\w+ )?\w+ing) @
        |(?:^|,|\d \w+|\d) because WORD*@|\d \w+ : (?=.* and )(?:(?!is )[^:])*@
        |@ [^@]*, (?:so|which (?:means|rounds)|rounded|leaving) [^@]*\d"""
    ),
    _STATED: cues.pattern(
        r""" (?:is|:|gives|get|comes? to|total of|(?<!with )an? (?:\w+ ){1,2}of) (?:about |only )?@
        |@ (?:\w+ )?(?:(?:left|remaining|in total|in all|altogether) |is $)"""
    ),
    _SCENE: cues.pattern(
        r""" (?:after|before|for|at|in|on|over|within|during|from|and|per|each|every|all|least|most
        |under|above|below|with|by|day|week|month|year|the|these|those|his|her|their|next|of|among
        |into|if|until|\d+ \w+ to \w+) @|^ to \w+ @"""
    ),
}
_SUMMING_UP = re.compile(r"\b(?:so|therefore|thus|in all|total|altogether|left)\b")
_CONCLUDING = re.compile(r"\W*(?:so|therefore|thus|hence|this means|in total|finally|actually)\b")


def opening_number(content: Plain, choices: tuple[str, ...]) -> Candidate | None:
    """The number that a declaration opens with, which is read whole or not at all."""
    text = content.lower
    if _QUALIFIER_BEFORE.match(text):
        return no_answer(Rule.NOT_A_NUMBER)
    start = lead.end() if (lead := _LEAD_IN.match(text)) else 0
    number = values.number_at(text, start - text.endswith(".", 0, start)) or values.number_at(
        text, start
    )
    if number is None or _STEP_NUMBER.match(text) or _SUBJECT.match(text, start):
        return no_answer(Rule.NOT_A_NUMBER) if text.startswith(("√", "π"), start) else None
    if _GOES_ON.search(text, number.end()):
        return None
    found = _outcome(number, len(text))
    if found.answer and text[found.end :].rstrip() == "!":  # it may be a factorial
        return no_answer(Rule.NOT_A_NUMBER)
    return _with_unit(found, content)


def read_number(reply: Plain, choices: tuple[str, ...], cut_off: bool) -> Candidate:
    """The number that prose gives as its answer."""
    return _with_unit(_in_prose(reply.lower, cut_off), reply)


def _with_unit(found: Candidate, reply: Plain) -> Candidate:
    """Add what stands around the number. Only capitals and currency tell $3M from three metres."""
    if found.answer is None:
        return found
    after = clause[0] if (clause := _CLAUSE.match(reply.text, found.end)) else ""
    if reply.text.endswith(("'", '"'), 0, found.start):  # so the closing one is no foot or inch
        after = re.split("['\"]", after)[0]
    currency = quantity.currency_of(reply, found.start, found.end)
    amount = quantity.scaled(found.answer, currency, after)
    unit = after[: len(after) - len(amount.rest) + units.read_unit(amount.rest)[1]]
    is_qualified = _QUALIFIER_AFTER.match(reply.lower, found.end + len(unit))
    if (is_qualified and found.rank is Rank.ANNOUNCED) or quantity.has_unknown_suffix(amount.rest):
        return no_answer(Rule.NOT_A_NUMBER)
    unit = after[: len(after) - len(amount.rest) + quantity.described_to(currency, amount.rest)]
    if (aside := _UNIT_ASIDE.match(reply.text, found.end)) and units.measure(aside[1].strip(" .")):
        unit = f" {aside[1]}"
    whole = f"{currency}{found.answer}{unit}" if currency or unit else ""
    return found._replace(answer=amount.number, with_unit=whole)


def _in_prose(text: str, cut_off: bool) -> Candidate:
    if announced := next(_announcements(text), None):
        shortened = cut_off and announced.end == len(text) and cues.number_may_go_on(text)
        return no_answer(Rule.CUT_OFF) if shortened else announced
    opening = None if _STEP_NUMBER.match(text) else _ONLY_A_NUMBER.match(text)
    first = opening and next(values.numerals(text, 0, opening.end()), None)
    if first and not (cut_off and first.end() == len(text)):
        return _candidate(first, Rank.CONCLUDED, Rule.OPENS_REPLY)
    return no_answer(Rule.CUT_OFF) if cut_off else _closing_number(text)


def _announcements(text: str) -> Iterator[Candidate]:
    """The numbers that are said to be the answer, last first."""
    for cue in list(_ANSWER.finditer(text))[: -cues.MOST_JUDGED : -1]:
        start, end = cues.sentence_start(text, cue.start()), cues.sentence_end(text, cue.end())
        if text[start:end].rstrip().endswith((":", " is")):
            end = cues.sentence_end(text, end + 4)
        heads = cues.opens_line(text, cue.start()) and text.startswith(":", cue.end())
        if heads and ("=" in text[start:end] or _SUBJECT.match(text, cue.end() + 2)):
            continue  # "Answer:" before the working
        if cues.declines(text[cue.end() : end].removeprefix(" is")):
            yield no_answer(Rule.REFUSAL)
        for number in [*values.numerals(text, start, end), *values.spelled(text, start, end)]:
            sentence = cues.sentence_around(text, values.signed_start(number), number.end())
            announced = cues.judge(sentence.replace(" between @", " @"))[0] is Rank.ANNOUNCED
            if announced and not _STEP_NUMBER.match(text, number.start() - 1):
                yield _outcome(number, end)


def _outcome(number: re.Match[str], end: int) -> Candidate:
    """The number itself, or the result of the sum that it starts."""
    text, found = number.string, _candidate(number, Rank.ANNOUNCED, Rule.ANNOUNCED)
    operates = values.starts_sum(number)
    if found.answer is None or not (operates or text.startswith("% of ", number.end())):
        return found
    sign = _OUTCOME.match(text, number.end(), end)
    if sign and (result := values.number_at(text, sign.end())):
        return _candidate(result, Rank.ANNOUNCED, Rule.ANNOUNCED)
    return no_answer(Rule.NOT_A_NUMBER) if operates else found


def _candidate(number: re.Match[str], rank: Rank, rule: Rule) -> Candidate:
    if values.is_symbolic(number):
        return no_answer(Rule.NOT_A_NUMBER)
    if _is_hedged(number):
        return no_answer(Rule.HEDGE)
    return Candidate(rank, values.signed_start(number), number.end(), values.written(number), rule)


def _is_hedged(number: re.Match[str]) -> bool:
    """ "5 or 6" and "5-6" are; "2 hours, or 120 minutes" and "0.5 or 50%" are not."""
    text, start = number.string, number.start()
    lead = text[max(0, start - 24) : start]
    if _RANGE_BEFORE.search(lead):
        return "from" not in lead and not (text.startswith("%", number.end()) and "%" not in lead)
    joint = _OTHER_VALUE.match(text, number.end())
    if not (joint and (other := values.number_at(text, joint.end()))):
        return False
    same_unit = text.startswith(joint["unit"] or "", other.end())
    same_form = ("/" in number[0]) == ("/" in other[0]) and (
        text.startswith("%", number.end()) == text.startswith("%", other.end())
    )
    return same_unit and same_form and values.written(number) != values.written(other)


def _closing_number(text: str) -> Candidate:
    """The main number of the last sentence that has one, leaving out a check or an explanation."""
    numbers = _main_numbers(text, len(text))
    if not numbers:
        return no_answer(Rule.REFUSAL if cues.refusal_after(text, 0) else Rule.NO_ANSWER)
    start = cues.sentence_start(text, numbers[-1].start())
    concluded = _CONCLUDING.match(text, start) is not None
    afterword = _AFTERWORD.search(text, max(0, start - 3 * cues.REACH))
    if afterword and not concluded and afterword.start() < numbers[-1].start():
        earlier = _main_numbers(text, afterword.start() + 1)
        # A check takes the result up again; a step that only sounds like one need not.
        # Nor is a note the end of the working, if results follow it.
        rest = text[afterword.end() :]
        goes_on = afterword["note"] and "=" in rest
        if earlier and not goes_on and (not afterword["check"] or earlier[-1][0] in rest):
            return _candidate(earlier[-1], Rank.IMPLIED, Rule.LAST_NUMBER)
    number, end = numbers[-1], cues.sentence_end(text, numbers[-1].end())
    worked = concluded or values.is_result(number)
    refusal = cues.refusal_after(text, end if worked else 0)
    if refusal and not re.search(" but |=", text[refusal.end() : number.start()]):
        return no_answer(Rule.REFUSAL)
    unfinished = values.is_operand(number) and end >= len(text.rstrip())
    if unfinished or cues.breaks_off(text, number.end()):
        return no_answer(Rule.CUT_OFF)
    if len({values.written(each) for each in numbers}) > 1 or (not concluded and _may_open(text)):
        return no_answer(Rule.SEVERAL_NUMBERS)
    alone = len(list(values.numerals(text, start, end))) <= 1
    if alone and cues.judge(cues.sentence_around(text, *number.span()))[0] > Rank.IMPLIED:
        return _candidate(number, Rank.CONCLUDED, Rule.CONCLUSION)
    # One of several numbers, with nothing to mark it, may be a detail of an answer given before.
    if not (alone or worked or "=" in text or _role(number, start) > _PLAIN) and any(
        _role(earlier, 0) > _PLAIN for earlier in _main_numbers(text, start)
    ):
        return no_answer(Rule.SEVERAL_NUMBERS)
    return _candidate(
        number, Rank.CONCLUDED if alone and concluded else Rank.IMPLIED, Rule.LAST_NUMBER
    )


def _may_open(text: str) -> bool:
    """Whether the first paragraph is one sentence with one number, which nothing takes up again."""
    opening, gap, rest = text.partition("\n\n")
    numbers = list(values.numerals(opening, 0, len(opening)))
    if not gap or len(numbers) != 1 or not opening.endswith((".", "!")):
        return False
    quantities = list(filter(_is_quantity, values.numerals(rest, 0, len(rest))))
    later = set(map(values.written, quantities))
    later |= {part.strip() for one in quantities for part in one[0].split("/")}  # the 18 of 18/2
    return bool(later) and values.written(numbers[0]) not in later


def _main_numbers(text: str, end: int) -> list[re.Match[str]]:
    """The likeliest numbers of the last sentence that has any. Several are equally likely."""
    for _ in range(cues.MOST_JUDGED):
        if not (end := len(text[:end].rstrip())):
            break
        start = cues.sentence_start(text, end - 1)
        numbers = [each for each in values.numerals(text, start, end) if _is_quantity(each)]
        if not numbers and (start == 0 or _SUMMING_UP.search(text, start, end)):
            numbers = [n for n in values.spelled(text, start, end) if n[0] != "one" or end < 6]
        if numbers and text[end - 1] != "?":
            roles = [_role(number, start) for number in numbers]
            best = [
                number for number, role in zip(numbers, roles, strict=True) if role == max(roles)
            ]
            return best[-1:] if max(roles) == _RESULT else best
        end = start
    return []


def _is_quantity(number: re.Match[str]) -> bool:
    """Not an ordinal, a time of day, a confidence, a step's number, or the 5 of "a 5-day week"."""
    text, start, end = number.string, number.start(), number.end()
    if _LABEL_AFTER.match(text, end) or _LABEL_BEFORE.search(text, max(0, start - 30), start):
        return False
    numbers_a_line = text[end : end + 2] in (". ", ") ") and cues.opens_line(text, start)
    return not (numbers_a_line and text[end + 2 : end + 8].strip())


def _role(number: re.Match[str], start: int) -> int:
    text, lead = number.string, number.string[start : number.start()]
    bracketed = lead.count("(") > lead.count(")") and not text.startswith(
        (").", ")!"), number.end()
    )
    if values.is_operand(number) or bracketed:
        return -1
    sentence = cues.sentence_around(text, *number.span())
    role = next((role for role, cue in ROLES.items() if cue.search(sentence)), _PLAIN)
    in_per_cent = lead.endswith("or ") and text.startswith("%", number.end())  # "0.7, or 70%"
    sign = text.rfind("=", max(0, start - 2 * cues.REACH), start)
    known = sign >= 0 and next(values.numerals(text, sign, start), None)
    repeats = known and "=" not in lead and values.written(known) == values.written(number)
    drawn = role >= _PLAIN and "=" in lead and (role > _PLAIN or " so " in lead.rpartition("=")[2])
    return (
        _RESULT
        if in_per_cent or (role and (values.is_result(number) or repeats or drawn))
        else role
    )
