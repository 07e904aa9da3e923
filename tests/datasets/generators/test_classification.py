"""Keys are checked by reading the rules as a clerk would, one case and one rule at a time."""

import re

from tests.datasets.generators.reading import key_text, numbers, only, parts
from wordtrial.datasets.generators.draft import settings

PAIRS = [
    attribute
    for setting in settings("classification")["settings"]
    for attribute in setting["attributes"] + setting["more_attributes"]
    if not isinstance(attribute, str)
]
OPPOSITE = dict(PAIRS) | {denial: claim for claim, denial in PAIRS}
RULE = re.compile(
    r"Rule \d+: If an? \w+ (?P<test>[^.]+), it (?P<result>[^.]+)\."
    r"(?: But if, in addition, it (?P<exception>[^.]+), "
    r"(?:this rule does not apply|it (?P<instead>[^.]+) instead)\.)?"
    r"(?: This exception is cancelled if the \w+ (?P<unless>[^.]+)\.)?$",
    re.M,
)


def holds(test, facts):
    if match := re.fullmatch(r"meets (exactly one|at least two) of \w+ conditions \((.+)\)", test):
        met = sum(holds(part.removeprefix("it "), facts) for part in match[2].split("; "))
        return met == 1 if match[1] == "exactly one" else met >= 2
    for joiner, combine in ((" and ", all), (" or ", any)):
        if joiner in test:
            return combine([holds(part, facts) for part in test.split(joiner)])
    if match := re.fullmatch(r"(.+) (more than|at most) (\d+) (.+)", test):
        fact = only(f for f in facts if re.fullmatch(rf"{match[1]} \d+ {match[4]}", f))
        return (numbers(fact)[0] > int(match[3])) == (match[2] == "more than")
    denial = OPPOSITE.get(test) or re.sub(
        "^is (not )?", lambda m: "is " if m[1] else "is not ", test
    )
    assert (test in facts) != (denial in facts), f"the case leaves open whether it {test}"
    return test in facts


def classify(text, description):
    facts = parts(description)
    for term, test in re.findall(r"counts as (\w+) if, and only if, it (.+)\.", text):
        facts.append(f"is {term}" if holds(test, facts) else f"is not {term}")
    rules = list(RULE.finditer(text))
    assert len(rules) == text.count("Rule ")
    results = []
    for rule in rules:
        if not holds(rule["test"], facts):
            continue
        excepted = rule["exception"] and holds(rule["exception"], facts)
        if not excepted or (rule["unless"] and holds(rule["unless"], facts)):
            results.append(rule["result"])
        elif rule["instead"]:
            results.append(rule["instead"])
    if not results:
        return re.search(r"If no rule applies, the \w+ (.+)\.", text)[1]
    return results[-1 if "highest number decides" in text else 0]


def solve(item):
    text = item.question
    if match := re.search(r"A particular \w+ ([^.]+)\.", text):
        result = classify(text, match[1]).lower()
        return only(option for option in item.choices if result.endswith(option.lower()))
    wanted = re.search(r"Which one (.+)\?", text)[1]
    cases = {option: re.search(rf"{option} (.+)\.", text)[1] for option in item.choices}
    return only(option for option, case in cases.items() if classify(text, case) == wanted)


def test_exactly_the_keyed_option_is_right(thousand, level):
    for item in thousand("classification", level)[:200]:
        assert solve(item) == key_text(item), item.question


def test_rules_exceptions_and_the_default_all_decide_some_items(thousand, level):
    reasons = [item.why.split("because ")[1] for item in thousand("classification", level)]
    for start in ("rule", "the exception", "no rule"):
        assert sum(reason.startswith(start) for reason in reasons) > 50


def completions(text, record):
    """Every full list of facts that agrees with the record and the definitions (backtracking)."""
    definitions = re.findall(r"counts as (\w+) if, and only if, it (.+)\.", text)
    tests = [test for _, test in definitions]
    tests += [t for r in RULE.finditer(text) for t in r.group("test", "exception", "unless") if t]
    terms = {f"is {term}" for term, _ in definitions}
    recorded = parts(record)
    cases = [[fact for fact in recorded if fact.replace("is not", "is") not in terms]]
    for n, test in enumerate(tests):
        for atom in re.split(r" and | or |; it ", re.sub(r".*\(it |\)", "", test)):
            if match := re.fullmatch(r"(.+) (?:more than|at most) (\d+) (.+)", atom):
                ways = [f"{match[1]} {int(match[2]) + more} {match[3]}" for more in (0, 1)]
                known = any(re.fullmatch(rf"{match[1]} \d+ {match[3]}", f) for f in cases[0])
            else:
                ways = [atom, OPPOSITE.get(atom)]
                known = atom not in OPPOSITE or not set(ways).isdisjoint(cases[0])
            cases = cases if known else [[*case, way] for case in cases for way in ways]
        if n < len(definitions):
            term = definitions[n][0]
            cases = [[*c, f"is {term}" if holds(test, c) else f"is not {term}"] for c in cases]
            denied = {f"is not {term}": f"is {term}", f"is {term}": f"is not {term}"}
            cases = [case for case in cases if denied[case[-1]] not in recorded]
    return cases


def test_every_case_that_fits_a_sparse_record_goes_where_the_key_says(few, high_level):
    for item in few("classification", high_level)[: 2 if high_level == 8 else None]:
        text = item.question
        cases = completions(text, re.search(r"A particular \w+ ([^.]+)\.", text)[1])
        result = only({classify(text, ", ".join(case)).lower() for case in cases})
        assert only(o for o in item.choices if result.endswith(o.lower())) == key_text(item), text
