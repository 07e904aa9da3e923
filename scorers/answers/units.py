"""Units of measure, currencies and counted nouns, and whether two of them can be compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from wordtrial.language.word_classes import ends_with_s

# What each unit measures, its size, and its spellings. A plural in -s needs no entry.
_TABLE = """
    length 0.0254 in inch inches " ″; length 0.3048 ft foot feet ' ′; length 0.9144 yd yard
    length 1609.344 mi mile; length*length 10000 ha hectare; length*length 4046.8564224 acre
    mass 453.59237 lb pound; mass 28.349523125 oz ounce; mass 1000000 t tonne ton; mass 1000 kilo
    length*length*length 0.003785411784 gal gallon; length*length*length 1/1000000 cc; mass 1e-6 mcg
    time 1 sec; time 60 min minute; time 3600 h hr hour; time 86400 d day; time 604800 wk week
    calendar 1 mo month; calendar 12 yr year; length/time 0.44704 mph; length/time 5/18 kph kmh kmph
    cal 1 cal calorie; cal 1000 kcal kilocalorie; rad 1 rad radian; atm 1 atm atmosphere
    spoon 1 tsp teaspoon; spoon 3 tbsp tbs tablespoon; mmHg 1 mmHg torr
    degree 1 ° º deg degree; celsius 1 C ℃ celsius centigrade; fahrenheit 1 F ℉ fahrenheit
    kelvin 1 K kelvin; byte 1e3 KB kb; byte 1e6 mb; byte 1e9 gb; byte 1e12 tb
    bit 1e3 kbit; bit 1e6 Mbit; bit 1e9 Gbit
    share 1/100 % percent pct percentage percentagepoint; share 1/1000 ‰ permille
    share 1/10000 bp bps basispoint
    $ 1 $ USD US$ usdollar dollar buck; $ 1/100 ¢ cent; € 1 € EUR euro; £ 1 £ GBP
    £ 1/100 p pence penny
    ¥ 1 ¥ JPY yen 円; ₹ 1 ₹ INR Rs rupee; ₩ 1 ₩ KRW 원; ₽ 1 ₽ RUB ruble rouble
    CNY 1 CNY RMB yuan 元; CAD 1 CAD C$ CA$; AUD 1 AUD A$ AU$; BRL 1 BRL R$
"""
_CODES = "CNY CHF CAD AUD BRL SEK NOK DKK PLN CZK HUF MXN NZD SGD HKD ZAR TRY AED ILS THB"
# Metric units, each with the prefixes that it is used with.
_METRIC = """
    length 1 kdcmµn m meter metre; mass 1 kmµn g gram gramme
    time 1 mµn s second
    length*length*length 1/1000 dcmµ L l liter litre; byte 1 kMGT B byte; bit 1 kMGT b bit
    power 1 kMGTmµ W watt; power*time 1 kMGm J joule; power*time 3600 kMGT Wh; Hz 1 kMGT Hz hertz
    Pa 1 hkMG Pa pascal; V 1 kMmµ V volt; A 1 kMmµ A amp ampere; N 1 kMm N newton; eV 1 kMGT eV
    Ω 1 kM Ω ohm; mol 1 kmµ mol mole; bit/time 1 kMGT bps
    byte/time 1 kMGT Bps; mol/length*length*length 1000 mµn M molar
"""
_PREFIXES = {
    "T": ("tera", 12), "G": ("giga", 9), "M": ("mega", 6), "k": ("kilo", 3), "h": ("hecto", 2),
    "d": ("deci", -1), "c": ("centi", -2), "m": ("milli", -3), "µ": ("micro", -6),
    "n": ("nano", -9),
}  # fmt: skip
_SCALES_OF_DEGREES = ("celsius", "fahrenheit", "kelvin")
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3, "squared": 2, "cubed": 3}
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_TOKEN = re.compile(
    r"""[ ·*×-]{0,2}(?P<word>(?:per\ |basis\ |US\ )(?:cent\b|points?|dollars?)|[A-Z]{0,2}\$
        |mm\ Hg|[^\W\d_¹²³º]+|[/%‰°º℃℉"'″′¢£¥\u20a0-\u20bf])
    (?:(?:\^\(?|(?=[23]\b|[⁻²³]))(?P<power>[-⁻]?[1-4¹²³])\)?)?(?:(?<=sq)\.)?""",
    re.VERBOSE,
)
_PER = re.compile(r" ?(?:/ ?|per (?!cent\b)|an? )(?=\w)")
_ENDS_A_UNIT = re.compile(
    r"of|in|on|at|to|for|from|by|with|and|or|but|so|as|because|since|is|are|was|were|not|the|an?"
    r"|per|total|left|remaining|altogether|each|more|only|exactly|approximately|st|nd|rd|th|[\"']"
)


class Measure(NamedTuple):
    """One known unit."""

    dimension: str
    size: Fraction


def _known_units() -> Iterator[tuple[str, Measure]]:
    yield from ((code, Measure(code, Fraction(1))) for code in _CODES.split())
    for row in re.split("[;\n]", _METRIC.strip()):
        dimension, size, prefixes, *spellings = row.split()
        for spelling in spellings:
            yield spelling, Measure(dimension, Fraction(size))
            for symbol in prefixes:
                name, power = _PREFIXES[symbol]
                prefix = name if spelling.islower() and len(spelling) > 1 else symbol
                scaled = Measure(dimension, Fraction(size) * Fraction(10) ** power)
                yield from ((prefix + spelling, scaled), (symbol + spellings[0], scaled))
    for row in re.split("[;\n]", _TABLE.strip()):
        dimension, size, *spellings = row.split()
        yield from ((spelling, Measure(dimension, Fraction(size))) for spelling in spellings)


_UNITS = dict(_known_units())
_MEANINGS = Counter(folded for folded, _ in {(s.lower(), unit) for s, unit in _UNITS.items()})
# "KM" is km, but "mw" may be mW or MW.
_IN_ANY_CASE = {s.lower(): unit for s, unit in _UNITS.items() if _MEANINGS[s.lower()] == 1}
del _IN_ANY_CASE["k"]  # a thousand, and no kelvin


def measure(word: str) -> Measure | None:
    """The unit of measure or the currency that a word or a sign names."""
    word = word.replace(" ", "").replace("\u03bc", "µ")  # the Greek letter, and the micro sign
    lower = word.lower()
    if len(word) == 1 and unicodedata.category(word) == "Sc":
        return _UNITS.get(word, Measure(word, Fraction(1)))
    singular = lower.removesuffix("s") if len(word) > 2 else lower
    return _UNITS.get(word) or _IN_ANY_CASE.get(lower) or _IN_ANY_CASE.get(singular)


def is_currency(word: str) -> bool:
    """Whether a word or a sign names a currency."""
    found = measure(word)
    return found is not None and _is_money(found.dimension)


def _is_money(dimension: str) -> bool:
    return dimension in _CODES.split() or unicodedata.category(dimension[0]) == "Sc"


class Unit(NamedTuple):
    """All that a number measures or counts. A bare number has an empty one."""

    powers: frozenset[tuple[str, int]] = frozenset()  # km/h is length to the 1 and time to the -1
    size: Fraction = Fraction(1)
    nouns: frozenset[str] = frozenset()  # what is counted, as in "18 brown eggs"
    detail: object = None  # may go unsaid: the "a day" of "$18 a day", the C of "30 °C"
    after_plural: frozenset[str] = frozenset()  # nouns that may be verbs, as in "18 eggs remain"

    @property
    def is_given(self) -> bool:
        """Whether the number has any unit or noun."""
        return bool(self.powers or self.nouns)

    @property
    def is_share(self) -> bool:
        """Whether it is per cent, per mille or basis points."""
        return self.powers == {("share", 1)}

    def is_like(self, other: "Unit") -> bool:
        """Whether amounts in the two units can be converted into one another."""
        if None not in (self.detail, other.detail) and self.detail != other.detail:
            return False
        if self.powers or other.powers:
            return self.powers == other.powers
        # "Red apples" are "apples", but neither "green apples" nor "red pears".
        return any(
            one.nouns and one.nouns - one.after_plural <= another.nouns
            for one, another in ((self, other), (other, self))
        )


def read_unit(text: str) -> tuple[Unit, int]:
    """The unit that opens a text, and where it ends.

    A word that is no known unit is a counted noun, so an unknown unit matches only itself.
    """
    unit, end = _product(text, 0)
    powers = Counter(dict(unit.powers))
    while unit.is_given and (per := _PER.match(text, end)):
        below, end = _product(text, per.end())
        if unit.nouns or any(map(_is_money, powers)):
            return unit._replace(detail=below), end
        powers.subtract(dict(below.powers) or dict.fromkeys(below.nouns, 1))
        unit = unit._replace(powers=frozenset(powers.items()), size=unit.size / below.size)
    return unit, end


def read_qualifier(text: str) -> tuple[frozenset[str], int]:
    """The words after a unit that say more about the amount, as "older" does after "7 years"."""
    unit, end = _product(text, 0)
    return unit.nouns, end if unit.nouns else 0


def _product(text: str, end: int) -> tuple[Unit, int]:
    """Known units in a row, as in "kg m^2" or "square feet", or else nouns in a row."""
    powers: Counter[str] = Counter()
    nouns: list[str] = []
    size, last, detail, power_of_next = Fraction(1), None, None, 1
    while (token := _TOKEN.match(text, end)) and not _ends_the_unit(token):
        word = token["word"].lower()
        found = None if nouns else measure(token["word"])
        power = power_of_next * int((token["power"] or "1").translate(SUPERSCRIPTS))
        if word in ("squared", "cubed"):
            found, power = last, _POWERS[word] - 1
        if word in _POWERS and not (found or nouns or word.endswith("ed")):
            power_of_next = _POWERS[word]
        elif found and found.dimension in _SCALES_OF_DEGREES and set(powers) <= {"degree"}:
            powers["degree"], detail = 1, found.dimension
        elif found and not any(map(_is_money, powers)):
            above, _, below = found.dimension.partition("/")
            for dimension in above.split("*"):
                powers[dimension] += power
            for dimension in filter(None, below.split("*")):
                powers[dimension] -= power
            size, last, power_of_next = size * found.size**power, found, 1
        elif powers or not word.isalpha():
            break
        else:
            nouns.append(word)
        end = token.end()
    counted = frozenset(map(_singular, nouns))
    return Unit(frozenset(powers.items()), size, counted, detail, _after_plural(nouns)), end


def _after_plural(nouns: list[str]) -> frozenset[str]:
    plurals = (n for n, noun in enumerate(nouns) if ends_with_s(noun) or noun in _IRREGULAR)
    return frozenset(map(_singular, nouns[next(plurals, len(nouns)) + 1 :]))


def _ends_the_unit(token: re.Match[str]) -> bool:
    """Whether it is a word such as "of". "in" and "A" are units only where no word follows."""
    goes_on = token.string[token.end() : token.end() + 2].strip().isalnum()
    is_word = _ENDS_A_UNIT.fullmatch(token["word"].lower()) is not None
    return is_word and (goes_on or token["word"] not in _UNITS)


def _singular(noun: str) -> str:
    """The same for a noun and its plural, though it may be no word."""
    return _IRREGULAR.get(noun) or re.sub("(?:ies|es|s|e|y)$", "", noun) or noun
