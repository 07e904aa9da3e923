"""Mechanisms are re-solved over every state; graphs become linear models and are measured."""

import re
from itertools import product

import numpy as np

from tests.datasets.generators.reading import key_text, only, parts

LINK = re.compile(r"(.+?) (?:influences|affects) (.+)\.")
RULE = re.compile(r"(.+?) is (\w+) if (.+); otherwise it is (\w+)\.")


def states(text):
    return [tuple(clause.rsplit(" is ", 1)) for clause in re.split(r", | and | or ", text)]


def read_condition(text):
    """The states that a rule looks for, and how many of them may hold."""
    if text.startswith("at least two of these hold: "):
        return states(text.split(": ")[1]), {2, 3}
    if text.endswith(", but not both"):
        return states(text.removesuffix(", but not both")), {1}
    if text.endswith(" (or both)"):
        return states(text.removesuffix(" (or both)")), {1, 2}
    return states(text), {len(states(text))}


def solve_mechanism(item):
    _, lines, present, question = item.question.lower().split("\n\n")
    rules = {}
    for part, then, condition, otherwise in RULE.findall(lines):
        rules[part] = (*read_condition(condition), then, otherwise)
        words = (then, otherwise)
    outside = sorted({part for tests, *_ in rules.values() for part, _ in tests} - set(rules))

    def state(part, fixed):
        if part not in fixed:
            tests, counts, then, otherwise = rules[part]
            matches = sum(state(cause, fixed) == wanted for cause, wanted in tests)
            fixed[part] = then if matches in counts else otherwise
        return fixed[part]

    seen = states(present.removeprefix("at present, ").removesuffix("."))
    forced, value = re.search(r"the rule for (.+), so that it is (\w+)", question).groups()
    true = set()
    for setting in product(words, repeat=len(outside)):
        before = dict(zip(outside, setting, strict=True))
        after = before | {forced: value}
        if all(state(part, before) == wanted for part, wanted in seen):
            for option in item.choices:
                if all(state(part, after) == wanted for part, wanted in states(option.lower())):
                    true.add(option)
    return only(true)


def solve_graph(item):
    _, lines, question = item.question.lower().split("\n\n")
    edges = LINK.findall(lines)
    index = {name: n for n, name in enumerate(sorted({name for edge in edges for name in edge}))}
    weights = np.zeros((len(index), len(index)))
    random = np.random.default_rng(0)
    for cause, effect in edges:
        weights[index[effect], index[cause]] = random.uniform(0.5, 1.5)

    def effects():
        return np.linalg.inv(np.eye(len(index)) - weights)

    def slope(outcome, predictor, controls):
        covariance = effects() @ effects().T
        columns = [index[name] for name in (predictor, *controls)]
        among = covariance[np.ix_(columns, columns)]
        return np.linalg.solve(among, covariance[columns, index[outcome]])[0]

    options = {option: option.lower() for option in item.choices}
    if match := re.search(r"experiment, (.+) is changed by .* while (.+) is held fixed", question):
        weights[index[match[2]]] = 0
        moved = effects()[:, index[match[1]]]
        return only(o for o, name in options.items() if abs(moved[index[name]]) > 1e-9)
    if match := re.search(r"total effect of (.+) from observations", question):
        cause, outcome = only((a, b) for a in index for b in index if f"{a} on {b}" == match[1])
        total = effects()[index[outcome], index[cause]]
        return only(o for o, n in options.items() if abs(slope(outcome, cause, [n]) - total) < 1e-9)
    given, subject = re.search(
        r"values for (.+)\. within .* independent of (.+)\?", question
    ).groups()
    return only(o for o, name in options.items() if abs(slope(name, subject, parts(given))) < 1e-9)


def test_exactly_the_keyed_option_is_right(thousand, level):
    for item in thousand("causal_reasoning", level)[:200]:
        solve = solve_mechanism if "overrides" in item.question else solve_graph
        assert solve(item) == key_text(item), item.question


def test_deep_mechanisms_have_exactly_the_keyed_outcome(few, high_level):
    for item in few("causal_reasoning", high_level)[: 3 if high_level == 8 else None]:
        assert solve_mechanism(item) == key_text(item), item.question
