import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

from tests.support.honest_items import WORDS, honest_items, item
from wordtrial.datasets.audit import Guess, audit_items, chance_of_luck
from wordtrial.datasets.bank import core_items
from wordtrial.datasets.generators import GENERATORS, generated_items
from wordtrial.datasets.musr import musr_items
from wordtrial.datasets.own import file_items


def with_key(size, key, others=("pear", "plum", "kiwi")):
    """Items with balanced letters whose key always has the same text."""
    return [item(n, "ABCD"[n % 4], (*others[: n % 4], key, *others[n % 4 :])) for n in range(size)]


def found(items):
    return {(finding.code, finding.task) for finding in audit_items(items)}


@pytest.mark.parametrize(
    ("size", "sets", "tasks", "twins"),
    [(5, 200, 1, 1), (20, 150, 1, 1), (60, 100, 1, 6), (100, 60, 7, 1), (1000, 20, 3, 2)],
)
def test_honest_sets_are_rarely_flagged(size, sets, tasks, twins):
    rng = random.Random(size)
    flagged = sum(bool(audit_items(honest_items(size, rng, tasks, twins))) for _ in range(sets))
    assert flagged <= 0.05 * sets


def test_the_probability_is_exact_with_ties_and_differing_option_counts():
    shapes = [(1, 4), (1, 4), (2, 4), (1, 2), (2, 5), (3, 3)]
    outcomes = [
        sum(key < shortlist for key, (shortlist, _) in zip(keys, shapes, strict=True))
        for keys in product(*(range(options) for _, options in shapes))
    ]
    for hits in range(1, 7):
        guesses = Counter(Guess(*shape, place >= 6 - hits) for place, shape in enumerate(shapes))
        expected = sum(outcome >= hits for outcome in outcomes) / len(outcomes)
        assert chance_of_luck(guesses) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("key", "code"),
    [("pomegranate", "longest_option"), ("fig", "shortest_option"), ("lime", "word_overlap")],
)
def test_each_cue_is_found_alone(key, code):
    assert found(with_key(8, key)) == {(code, "quiz")}
    assert found(with_key(4, key)) == set()


def test_a_key_that_alone_avoids_the_questions_words():
    items = with_key(12, "a pear", ("an ash", "a lime", "cedar!"))
    assert found(items) == {("word_overlap", "quiz")}


def test_a_letter_that_is_never_the_key():
    options = ("pear", "plum", "kiwi", "date")
    (finding,) = audit_items([item(n, "ABC"[n % 3], options) for n in range(30)])
    assert finding.message == (
        "Guessing any option but D scores 33% on 30 multiple-choice items, "
        "where chance gives 25%. Keys: A 10, B 10, C 10, D 0."
    )


@pytest.mark.parametrize(
    ("keys", "flagged"),
    [
        (["VALID"] * 34 + ["INVALID"] * 6, True),
        (["VALID"] * 24 + ["INVALID"] * 16, False),
        (["VALID"] * 2080 + ["INVALID"] * 1920, False),
        (["Lima"] * 20 + WORDS, True),
        (["Lima"] * 12, True),
        (["yes"] * 22 + ["no"] * 18, False),
        (["0"] * 10 + [str(n) for n in range(90)], False),
    ],
)
def test_unbalanced_keys_without_options(keys, flagged):
    items = [item(number, key) for number, key in enumerate(keys)]
    assert found(items) == ({("key_imbalance", "quiz")} if flagged else set())


def test_flaws_that_cancel_out_are_found_in_their_tasks():
    items = [item(n, "VALID", task="one") for n in range(15)]
    items += [item(n, "INVALID", task="two") for n in range(15, 30)]
    assert found(items) == {("key_imbalance", "one"), ("key_imbalance", "two")}


def test_a_flaw_spread_thinly_is_found_in_the_pool():
    items = [replace(each, task=f"t{n // 4}") for n, each in enumerate(with_key(12, "fig"))]
    assert found(items) == {("shortest_option", "all")}


def test_twins_count_once_but_a_few_large_topics_hide_nothing():
    assert found([item(n, "VALID", cluster=str(n % 4)) for n in range(20)]) == set()
    assert found([item(n, "VALID", cluster=str(n % 4)) for n in range(100)]) != set()


def test_a_repeat_is_found_despite_case_spacing_and_order():
    first = item(1, "A", ("oak", "elm"), question="Which tree is taller?")
    again = item(2, "B", ("elm", "oak"), question=" which  TREE is taller")
    (finding,) = audit_items([first, again])
    assert (finding.code, finding.message[-7:]) == ("duplicates", " 1 = 2.")
    (finding,) = audit_items([first, replace(again, answer="A", task="other")])
    assert (finding.task, "different keys" in finding.message) == ("all", True)


def test_shared_wording_is_not_a_repeat():
    sums = ["2 + 3", "2 - 3", "1.5 + 1", "15 + 1", "5! + 1", "5 + 1", "2² + 1", "22 + 1"]
    items = [item(n, str(n), question=f"What is {text}?") for n, text in enumerate(sums)]
    items += [item(10, "A", pair, question="Which?") for pair in [("AA", "Aa"), ("x", "y")]]
    items += [item(11, "VALID", context=story) for story in ("One story.", "Another.")]
    assert found(items) == set()


def test_an_option_offered_twice():
    assert found([item(1, "A", ("oak", "elm", "oak"))]) == {("repeated_options", "quiz")}


def test_no_items_no_findings():
    assert audit_items([]) == []


@pytest.mark.parametrize("task", [*GENERATORS, "factual_recall"])
def test_each_core_bank_passes(task):
    assert audit_items(core_items(task)) == []


@pytest.mark.parametrize("level", [1, 2, 3])
def test_generated_items_pass(level):
    sets = (generated_items(task, count=40, seed=level, difficulty=level) for task in GENERATORS)
    assert audit_items([each for items in sets for each in items]) == []


def test_both_flaws_of_the_earlier_study_are_found(reference_data):
    items = file_items(reference_data / "earlier-study" / "items.jsonl", columns={})
    assert found(items) >= {("key_imbalance", "all"), ("longest_option", "all")}


def test_musrs_twin_stories_are_not_repeats(reference_data):
    file = reference_data / "musr" / "murder_mystery.csv"
    assert audit_items(musr_items("murder_mysteries", file=file, seed=42)) == []
