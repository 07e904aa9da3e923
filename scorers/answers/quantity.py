"""A number with its unit, and whether two of them are the same amount."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from wordtrial.scorers.answers import units, values
from wordtrial.scorers.answers.markup import Plain
from wordtrial.scorers.answers.units import Unit

_SIGN = r"(?:[A-Z]{1,2}\$|[$£¥\u20a0-\u20bf]|\b[A-Z]{3}|\bRs\.?)"
_CURRENCY_BEFORE = re.compile(rf"(?P<escaped>\\)?(?P<sign>{_SIGN})[ *{{}}]{{0,2}}[-−]?\Z")
_OPENING_CURRENCY = re.compile(rf"(?P<minus>[-−]?)\\?(?P<sign>{_SIGN}) ?")
_CLOSING_DOLLAR = re.compile(r"[^$\n]{1,200}(?<!\\)\$(?!\d)")
_SCALES = {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}
_SCALE_OF_MONEY = re.compile(rf" ?({'|'.join(_SCALES)})\b", re.IGNORECASE)
_SCALE = re.compile(r"([KMBT]| ?(?:k|bn|mn|tn))\b")  # 3m and 3 K are metres and kelvins
_SUFFIX = re.compile(r"[A-Za-z]+")
_HARMLESS_SUFFIXES = ("st", "nd", "rd", "th", "am", "pm", "pcs", "pts")
_LONGEST_SYMBOL = 3  # letters; a longer suffix is a word that lost its space
# A key with all the digits that a program prints, as 3244047.0999999996, is off in the last ones.
_FLOAT = re.compile(r"-?[0.]*[1-9](?:\.?\d){15,16}")
_FLOAT_ERROR = Fraction(1, 10**14)
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= {"yearly": "year", "annually": "year", "per annum": "year"}
_PERIOD = re.compile(rf"\b(?:{'|'.join(_PERIODS)})\b")
_ROUNDED = re.compile(r"-?\d*\.(\d{4,})")  # enough decimals to stand for a fraction


class Scaled(NamedTuple):
    """A number with an abbreviation such as the M of $3.2M worked in, and the text after it."""

    number: str
    rest: str


def scaled(number: str, currency: str, after: str) -> Scaled:
    """Work into a number the abbreviation that follows it, if one does."""
    scale = (_SCALE_OF_MONEY if currency else _SCALE).match(after)
    if not scale or "/" in number:
        return Scaled(number, after)
    size = Decimal(number).scaleb(_SCALES[scale[1].strip().lower()])
    return Scaled(f"{size:f}", after[scale.end() :])


def has_unknown_suffix(after: str) -> bool:
    """Whether letters that are no unit are joined to a number, as in 5i or 12E."""
    suffix = _SUFFIX.match(after)
    if not suffix or len(suffix[0]) > _LONGEST_SYMBOL:
        return False
    return not (suffix[0].lower() in _HARMLESS_SUFFIXES or units.measure(suffix[0]))


def currency_of(reply: Plain, start: int, end: int) -> str:
    """The currency sign or code beside a number. The dollar signs around a formula are none."""
    digits = start + len(re.split(r"[\d.]", reply.text[start : start + 3])[0])
    first, last = reply.original_span(min(digits, end - 1), end)
    text = reply.original
    found = _CURRENCY_BEFORE.search(text, max(0, first - 8), first)
    if not found or not units.is_currency(sign := found["sign"].rstrip(".")):
        is_lone = text.startswith(("$", " $"), last) and text.count("$", max(0, first - 200)) == 1
        return "$" if is_lone else ""
    is_formula = not found["escaped"] and _CLOSING_DOLLAR.match(text, first)
    return "" if sign == "$" and is_formula else sign


class Quantity(NamedTuple):
    """An exact value and its unit."""

    value: Fraction
    unit: Unit
    written: str  # the number alone, as it was written
    rest: str  # what follows the unit
    unit_words: tuple[str, ...] = ()

    @property
    def qualifier(self) -> frozenset[str]:
        """Such as the "profit" of "$200 profit"."""
        return units.read_qualifier(self.rest)[0]

    def abbreviates(self, other: "Quantity") -> bool:
        """Whether its unit is an unknown word made of the other's initials, such as "mpg"."""
        full = other.unit_words
        initials = {"".join(w[0] for w in full if w != skipped) for skipped in ("", "per")}
        return bool(self.unit.nouns) and len(full) > 1 and "".join(self.unit_words) in initials


def described_to(currency: str, after: str) -> int:
    """Where the unit and the qualifier end in the text after a number."""
    end = units.read_unit(after)[1]
    if currency:  # so that "per month" belongs to the money
        end = max(end, units.read_unit("$" + after)[1] - 1)
    return end + units.read_qualifier(after[end:])[1] if currency or end else 0


@lru_cache(maxsize=256)  # one comparison reads its key several times
def quantity_in(text: str, *, may_scale: bool = True) -> Quantity | None:
    """The amount that a text opens with, as in "$3.2M", "5 km" or "12.5%"."""
    text, currency = text.strip(), ""
    opening = _OPENING_CURRENCY.match(text)
    if opening and units.is_currency(sign := opening["sign"].rstrip(".")):
        is_formula = sign == "$" and text.endswith("$")
        text, currency = opening["minus"] + text[opening.end() :], "" if is_formula else sign
    plain = Plain(text if opening else re.sub(r"(?<=\d) ?\$\Z", " USD", text))  # as in 20$
    number = values.lone_number(plain.lower)
    if number is None:
        return None
    amount = Scaled(values.written(number), plain.text[number.end() :])
    amount = scaled(amount.number, currency, amount.rest) if may_scale else amount
    if (value := values.fraction(amount.number)) is None:
        return None
    after = amount.rest
    # Of two names for its currency, as in "$5 CAD", the second says more.
    if currency and not any(map(units.is_currency, after.split()[:1])):
        after = f"{currency} {after.strip()}"
    if any(map(units.is_currency, after.split()[:1])):
        after = _PERIOD.sub(lambda found: f"per {_PERIODS[found[0]]}", after)
    unit, end = units.read_unit(after)
    return Quantity(value, unit, number[0], after[end:], tuple(after[:end].lower().split()))


def same_amount(answer: str, key: str) -> bool:
    """Whether two numbers are equal. Units and qualifiers are compared where both have one."""
    if "£" in answer + key or "GBP" in answer + key:  # so these pounds are no weight
        answer, key = (re.sub(r"(?i)pounds?( sterling)?", "GBP", text) for text in (answer, key))
    given, wanted = quantity_in(answer), quantity_in(key)
    if given is None or wanted is None:
        return False
    if not (given.qualifier <= wanted.qualifier or wanted.qualifier <= given.qualifier):
        return False
    if given.abbreviates(wanted) or wanted.abbreviates(given):
        given = given._replace(unit=wanted.unit)
    unscaled = quantity_in(answer, may_scale=False)  # 300K is kelvins, if the key is
    if unscaled and unscaled.unit.powers and unscaled.unit.is_like(wanted.unit):
        given = unscaled if unscaled.unit.powers != given.unit.powers else given
    return any(_is_value(value, given, wanted) for value in _in_unit_of(given, wanted))


def _in_unit_of(given: Quantity, key: Quantity) -> list[Fraction]:
    """What the answer may come to in the key's unit."""
    if given.unit.is_given and key.unit.is_given:
        is_like = given.unit.is_like(key.unit)
        return [given.value * given.unit.size / key.unit.size] if is_like else []
    if key.unit.is_share:  # 12.5% is given as 12.5 or as 0.125
        return [given.value, given.value / key.unit.size]
    if given.unit.is_share:  # a bare key below 1 is a proportion, and no count of per cent
        proportion = given.value * given.unit.size
        return [proportion] if abs(key.value) < 1 else [given.value, proportion]
    return [given.value]


def _is_value(value: Fraction, given: Quantity, key: Quantity) -> bool:
    slack = Fraction(0)
    if key.value % 1 and _FLOAT.fullmatch(key.written):
        slack = abs(key.value) * _FLOAT_ERROR
    elif "/" in given.written and (decimals := _ROUNDED.fullmatch(key.written)):
        # 1/3 is 0.3333. But a fraction that has an exact decimal is only that.
        is_endless = 10**30 % value.denominator != 0
        is_precise = len(key.written.replace(".", "").lstrip("0")) >= 3
        slack = Fraction(is_endless and is_precise, 2 * 10 ** len(decimals[1]))
    return abs(value - key.value) <= slack
