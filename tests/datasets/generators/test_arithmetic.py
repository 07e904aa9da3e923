"""Keys are checked by turning the English into simultaneous equations and solving them."""

import re
from collections import Counter
from math import ceil

import numpy as np

from tests.datasets.generators.reading import key_text, numbers
from wordtrial.datasets.generators import generated_items

COUNTS = {"one": 1, "two": 2, "twice": 2, "three": 3, "four": 4, "five": 5}
PARTS = {"third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8}
DID = "scored|wrote|delivered|read|sold|collected|planted|baked"
PARTY = r"(?:[Tt]he )?([A-Z][a-z]+)(?: school| crew| cinema| bakery)?"
GROUP = rf"{PARTY}(?: and {PARTY} together)?"


def factor(words):
    if words.endswith("%"):
        return int(words[:-1]) / 100
    count, _, unit = words.partition(" ")
    return COUNTS[count] / (1 if unit in ("", "times") else PARTS[unit.removesuffix("s")])


def comparison(words):
    """The slope and intercept of a phrase such as "5 more than twice as many cans as"."""
    sign = -1 if "fewer" in words else 1
    if match := re.fullmatch(r"(\d+)(%?) (?:more|fewer) \w+ than", words):
        return (1 + sign * int(match[1]) / 100, 0) if match[2] else (1, sign * int(match[1]))
    match = re.fullmatch(r"(?:(\d+) (?:more|fewer) than )?(.+) as many \w+ as", words)
    return factor(match[2]), sign * int(match[1] or 0)


def change(words):
    """The slope and intercept of a change to a stock."""
    if "rises by" in words:
        return 1 + numbers(words)[0] / 100, 0
    if match := re.match(r"(all but )?(.+) of the \w+ there", words):
        return factor(match[2]) if match[1] else 1 - factor(match[2]), 0
    adds = re.search(r"are (delivered|brought in|donated|bought|made)$", words)
    return 1, np.prod(numbers(words)) * (1 if adds else -1)


def solved(equations):
    names = list(dict.fromkeys(name for terms, _ in equations for name in terms))
    matrix = [[terms.get(name, 0) for name in names] for terms, _ in equations]
    values = np.linalg.solve(matrix, [total for _, total in equations])
    assert np.allclose(values, values.round(), rtol=0, atol=1e-6), "an amount is not whole"
    assert values.min() > 1.5
    return dict(zip(names, values.round(), strict=True))


def solve_comparisons(text):
    _, *facts, question = re.split(r"\.\s+", text)
    equations = []
    for fact in facts:
        if match := re.fullmatch(rf"{GROUP} (?:{DID}) (\d+) \w+", fact):
            equations.append(({name: 1 for name in match.groups()[:2] if name}, int(match[3])))
        else:
            match = re.fullmatch(rf"{GROUP} (?:{DID}) (.+ (?:than|as)) {GROUP}", fact)
            slope, intercept = comparison(match[3])
            sides = zip(match.group(1, 2, 4, 5), (1, 1, -slope, -slope), strict=True)
            equations.append(({name: weight for name, weight in sides if name}, intercept))
    values = solved(equations)
    asked = [values[name] for name in re.findall(PARTY, question.removeprefix("How"))]
    return asked[0] - asked[1] if question.startswith("How many more") else sum(asked)


def solve_stock(text):
    events = re.findall(r"(?:First,|Then|Next,|After that,|Later,|Finally,) (.+?)\.", text)
    equations = [({n + 1: 1, n: -a}, b) for n, (a, b) in enumerate(map(change, events))]
    if match := re.search(r"now has (\d+)", text):
        return solved([*equations, ({len(events): 1}, int(match[1]))])[0]
    left = solved([*equations, ({0: 1}, numbers(text)[0])])[len(events)]
    if "worth?" in text:
        return left * numbers(text)[-1]
    return ceil(left / numbers(text)[-1]) if "each holds" in text else left


def test_the_key_solves_the_equations(thousand, level):
    for item in thousand("math_word_problems", level)[:300]:
        solve = solve_stock if "starts the month" in item.question else solve_comparisons
        assert [solve(item.question)] == numbers(key_text(item)), item.question


def test_each_distractor_is_traced_to_a_slip(thousand, level):
    for item in thousand("math_word_problems", level):
        traced = re.findall(r"(\S+) comes from", item.why)
        assert sorted([*traced, key_text(item)]) == sorted(item.choices)


def test_the_key_solves_a_system_of_equations(high_level):
    for item in generated_items("math_word_problems", count=60, seed=0, difficulty=high_level):
        assert solve_comparisons(item.question) == int(item.answer), item.question


def solve_story(text):
    """Keep a ledger of what each person has."""
    *facts, question = text.split(". ")
    has = {}
    for fact in facts:
        who, rest = fact.removeprefix("Then ").split(" ", 1)
        who = [*has][-1] if who.lower() in ("he", "she") else who
        if match := re.fullmatch(r"has (.+ (?:than|as)) (\w+)", rest):
            slope, intercept = comparison(match[1].replace("half", "50%"))
            has[who] = slope * has[match[2]] + intercept
        elif rest.startswith("doubles"):
            has[who] *= 2
        else:
            has[who] = has.get(who, 0) + numbers(rest)[0] * (-1 if "gives away" in rest else 1)
    return has[re.search(r"does (\w+) have", question)[1]]


def test_level_0_keys_follow_from_the_story_and_cannot_be_copied_or_guessed(thousand):
    items = thousand("math_word_problems", 0)
    for item in items:
        assert item.kind == "number"
        assert solve_story(item.question) == int(item.answer), item.question
        assert int(item.answer) not in numbers(item.question)
    assert max(Counter(item.answer for item in items).values()) < 150
    assert len({item.cluster for item in items[:150]}) >= 100
