"""Keys are checked by parsing the English into clauses and searching for a contradiction."""

import csv
import re
from collections import Counter
from itertools import product

from wordtrial.datasets.generators.draft import settings
from wordtrial.datasets.generators.logic import Proposition, find_model, follows

# A sentence says that there is, or is not, something with (+) or without (-) each term.
READINGS = [
    (r"All (.+) that are (.+) are also (.+)", False, "++-"),
    (r"All (.+) are (.+) or (.+), or both", False, "+--"),
    (r"No (.+) are both (.+) and (.+)", False, "+++"),
    (r"There are no (.+) that are not (.+)", False, "+-"),
    (r"There are no (.+) that are (.+)", False, "++"),
    (r"There are some (.+) that are not (.+)", True, "+-"),
    (r"There are some (.+) that are (.+)", True, "++"),
    (r"Some (.+) are not (.+)", True, "+-"),
    (r"Some (.+) are (.+)", True, "++"),
    (r"Not all (.+) are (.+)", True, "+-"),
    (r"All (.+) are (.+)", False, "+-"),
    (r"Only (.+) are (.+)", False, "-+"),
    (r"(?:No|None of the) (.+) are (.+)", False, "++"),
]
MOODS = {"A": "all", "E": "no", "I": "some", "O": "some_not"}


def read(item):
    claims = []
    for sentence in re.findall(r"^(?:\d+\.|Conclusion:) (.+)\.$", item.question, re.M):
        match, exists, signs = next(
            (match, *rest) for form, *rest in READINGS if (match := re.fullmatch(form, sentence))
        )
        claims.append((exists, {t: s == "+" for t, s in zip(match.groups(), signs, strict=True)}))
    return claims


def can_exist(thing, forbidden):
    """Whether the description can be completed without fitting a forbidden one (DPLL)."""
    live = [kind for kind in forbidden if all(thing.get(t, v) == v for t, v in kind.items())]
    if not live:
        return True
    unsettled = min(([term for term in kind if term not in thing] for kind in live), key=len)
    return any(can_exist(thing | {t: v}, live) for t in unsettled[:1] for v in (True, False))


def consistent(claims):
    forbidden = [kind for exists, kind in claims if not exists]
    return all(can_exist(kind, forbidden) for exists, kind in claims if exists)


def test_keys_hold_with_and_without_existential_import(thousand, level):
    check_keys(thousand("syllogisms", level)[:300])


def test_the_keys_of_tangled_arguments_hold(few, high_level):
    check_keys(few("syllogisms", high_level))


def check_keys(items):
    for item in items:
        *premises, (exists, kind) = read(item)
        denial = (not exists, kind)
        inhabited = [(True, {term: True}) for _, claim in premises for term in claim]
        assert consistent([*premises, *inhabited]), item.question
        assert consistent([*premises, denial]) == (item.answer == "INVALID"), item.question
        assert consistent([*premises, denial, *inhabited]) == (item.answer == "INVALID")


def test_believability_is_as_recorded_and_says_nothing_of_validity(thousand):
    members = {}
    for domain in settings("syllogisms")["domains"]:
        for group, kinds in domain["groups"].items():
            members |= {group: set(kinds)} | {kind: {kind} for kind in kinds}
    items = thousand("syllogisms", 1)
    for item in items:
        exists, kind = read(item)[-1]
        (subject, _), (predicate, inside) = kind.items()
        content = "nonsense"
        if subject in members:
            found = any((thing in members[predicate]) == inside for thing in members[subject])
            content = "believable" if found == exists else "unbelievable"
        assert item.facts["content"] == content
    cells = Counter((item.facts["content"], item.answer) for item in items)
    assert len(cells) == 6
    assert min(cells.values()) > 130


def test_the_checker_finds_the_15_valid_syllogisms_and_the_9_that_need_import():
    plain = with_import = 0
    for major, minor, last in product(MOODS.values(), repeat=3):
        for first, second in product([(2, 1), (1, 2)], [(0, 2), (2, 0)]):
            argument = (
                [Proposition(major, first), Proposition(minor, second)],
                Proposition(last, (0, 1)),
            )
            plain += follows(*argument)
            with_import += follows(*argument, existential_import=True)
    assert (plain, with_import) == (15, 24)


NEUBAROCO_FORMS = [
    ("some_not", r"(?:some|certain|a certain|one of|one) (.+?) (?:is|are) not (.+)"),
    ("some_not", r"there is an? (.+?) (?:that|who|which) is not (.+)"),
    ("some", r"(?:some|certain|a certain|one of|one) (.+?) (?:is|are) (.+)"),
    ("some", r"there is an? (.+?) (?:that|who|which) is (.+)"),
    ("all", r"(?:all of|all|every) (.+?) (?:is|are) (?!not )(.+)"),
    ("no", r"(?:none of|no) (.+?) (?:is|are) (?!not )(.+)"),
]


def singular(term):
    words = re.sub(r"^(an?|the) (?=.)", "", term).split()
    irregular = {"men": "man", "women": "woman", "thieves": "thief"}
    return " ".join(irregular.get(word) or re.sub(r"(?<=.)(e?s|e)$", "", word) for word in words)


def neubaroco_argument(row):
    """The row's three statements, if they are plainly worded and use just three terms."""
    terms, statements = {}, []
    for sentence in f"{row['premises_en']} {row['hypothesis_en']}".lower().split(".")[:-1]:
        for form, pattern in NEUBAROCO_FORMS:
            if match := re.fullmatch(pattern, sentence.strip()):
                pair = (terms.setdefault(singular(term), len(terms)) for term in match.groups())
                statements.append(Proposition(form, tuple(pair)))
                break
    return statements if len(statements) == len(terms) == 3 else None


def test_the_checker_agrees_with_neubaroco(reference_data):
    with (reference_data / "items/neubaroco.tsv").open(encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file, delimiter="\t") if r["mood"] != "propositional"]
    labels = {}
    for row in rows:
        if argument := neubaroco_argument(row):
            *premises, conclusion = argument
            labels[row["ID"]] = "neutral"
            if follows(premises, conclusion, existential_import=True):
                labels[row["ID"]] = "entailment"
            elif find_model(argument, existential_import=True) is None:
                labels[row["ID"]] = "contradiction"
    disputed = {row["ID"] for row in rows if labels.get(row["ID"], row["gold"]) != row["gold"]}
    assert len(labels) > 400
    # These labels are mistaken. Row 609, for one, has "All A are B. No B is C." neutral towards
    # "Some A is C", and row 660 has "Some C is B. All B are A." contradict "All C is A".
    assert disputed == {"608", "609", "617", "618", "625", "660", "770"}
