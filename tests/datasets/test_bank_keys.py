"""Keys that can be computed are computed.

An item's `facts` hold either `value`, an expression for the answer, or `rule`, an expression
that is true of the key's entry in `cases` and of no other option's.
"""

import functools
import itertools
import math
import re
import statistics
from fractions import Fraction

import pytest

from wordtrial.datasets.bank import core_items
from wordtrial.datasets.item import LETTERS

FEWEST_COMPUTED = {
    "analogical_reasoning": 13,
    "causal_reasoning": 8,
    "classification": 17,
    "epistemic_calibration": 18,
    "ethical_dilemmas": 6,
    "math_word_problems": 20,
}
COMPUTED = [item for task in FEWEST_COMPUTED for item in core_items(task) if item.facts]
TOOLS = {
    "ceil": math.ceil,
    "combinations": itertools.combinations,
    "groupby": itertools.groupby,
    "isclose": math.isclose,
    "mean": statistics.fmean,
    "permutations": itertools.permutations,
    "prod": math.prod,
    "product": itertools.product,
    "reduce": functools.reduce,
}


def evaluate(expression, **names):
    return eval(expression, TOOLS | names)


def states(option, value):
    if isinstance(value, str):
        return option == value
    (number,) = re.findall(r"-?\d[\d./]*", option.replace(",", ""))
    return math.isclose(Fraction(number), value)


def correct_options(item):
    if "value" in item.facts:
        value = evaluate(item.facts["value"])
        return [option for option in item.choices if states(option, value)]
    rule, cases = item.facts["rule"], item.facts["cases"]
    return [
        option
        for option in item.choices
        if evaluate(rule, case=cases[option], cases=list(cases.values()))
    ]


@pytest.mark.parametrize("item", COMPUTED, ids=lambda item: item.id)
def test_the_key_is_the_only_option_that_the_program_accepts(item):
    assert correct_options(item) == [item.choices[LETTERS.index(item.answer)]]


@pytest.mark.parametrize(("task", "fewest"), FEWEST_COMPUTED.items())
def test_no_computed_key_has_lost_its_check(task, fewest):
    assert sum(item.task == task for item in COMPUTED) >= fewest
