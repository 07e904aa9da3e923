"""Keys are checked by listing every kind of member that the English describes."""

import re
from itertools import combinations, product
from math import prod

from tests.datasets.generators.reading import key_text, numbers

CLUE = re.compile(
    r'statement "The \w+ is ([^"]+)"'
    r"(?: and find|\. \w+, who answers wrongly (\d+)% .*? says) that it is (true|false)"
)


def members(text):
    """Each combination of source and traits, with its weight."""
    opening = text.split("\n")[0]
    sources = re.findall(r"from the \w+ \w+", opening)
    for source, share in zip(sources, numbers(opening)[-len(sources) :], strict=True):
        line = re.search(rf"Of those {source}, (.+)", text)[1]
        stated = re.findall(r"(\d+)% are (not )?(\w+)", line)
        for as_stated in product((True, False), repeat=len(stated)):
            pairs = list(zip(stated, as_stated, strict=True))
            traits = {trait for (_, denied, trait), so in pairs if so != bool(denied)}
            weight = prod(int(rate) if so else 100 - int(rate) for (rate, _, _), so in pairs)
            yield {source, *traits}, share * weight


def meaning(statement):
    if match := re.fullmatch(r"both (\w+) and (\w+)", statement):
        return lambda member: match[1] in member and match[2] in member
    if match := re.fullmatch(r"(\w+) or (\w+) \(or both\)", statement):
        return lambda member: match[1] in member or match[2] in member
    if match := re.fullmatch(r"either (\w+) or (\w+) \(but not both\)", statement):
        return lambda member: (match[1] in member) != (match[2] in member)
    return lambda member: (statement.removeprefix("not ") in member) != statement.startswith("not ")


def solve(text):
    population = list(members(text))
    clues = CLUE.findall(text)
    assert len(clues) == text.count("statement")
    for statement, error, result in clues:
        test, wrong = meaning(statement), int(error or 0)
        population = [
            (member, weight * (100 - wrong if test(member) == (result == "true") else wrong))
            for member, weight in population
        ]
    target = meaning(re.search(r"should you be that the \w+ is (.+)\?", text)[1])
    hits = sum(weight for member, weight in population if target(member))
    return 100 * hits / sum(weight for _, weight in population)


def test_the_key_is_the_rounded_probability(thousand, level):
    for item in thousand("epistemic_calibration", level)[:200]:
        assert abs(solve(item.question) - numbers(key_text(item))[0]) < 0.46, item.question


def test_rounding_cannot_lead_to_another_option(thousand, level):
    for item in thousand("epistemic_calibration", level):
        assert all(abs(a - b) >= 3 for a, b in combinations(numbers(" ".join(item.choices)), 2))
