"""The banks are complete and well formed, and no surface cue gives their keys away."""

import re
from collections import Counter
from fractions import Fraction
from statistics import fmean

import pytest

from wordtrial.datasets.bank import core_items
from wordtrial.datasets.item import LETTERS
from wordtrial.errors import InputError

REASONING = {
    "syllogisms": 20,
    "causal_reasoning": 15,
    "analogical_reasoning": 20,
    "classification": 20,
    "epistemic_calibration": 20,
    "ethical_dilemmas": 15,
    "math_word_problems": 20,
}
SIZES = REASONING | {"factual_recall": 120}
BANKS = {task: core_items(task) for task in SIZES}
ITEMS = [item for bank in BANKS.values() for item in bank]
CHOICE_SETS = {task: bank for task, bank in BANKS.items() if task != "syllogisms"}
CHOICE_SETS["all reasoning"] = [item for item in ITEMS if item.task in REASONING and item.choices]


def words(text):
    return re.findall(r"\w+", text.lower())


def shared_words(item, option):
    return len(set(words(option)) & set(words(item.question)))


CUES = {
    "characters": lambda item, option: len(option),
    "words": lambda item, option: len(option.split()),
    "shared words": shared_words,
    "share of words shared": lambda item, option: (
        shared_words(item, option) / len(set(words(option)))
    ),
}


def chance_of_key(item, cue, pick):
    """The score of a guesser who follows the cue and breaks ties at random."""
    values = [cue(item, option) for option in item.choices]
    best = pick(values)
    return (values[LETTERS.index(item.answer)] == best) / values.count(best)


def numeric_rank(item):
    """The key's place among options that are all quantities, from 0; otherwise None."""
    quantity = r"[$£]?(-?\d[\d./]*)(?:%|°C| [a-z]+)?"
    matches = [re.fullmatch(quantity, option.replace(",", "")) for option in item.choices]
    if not all(matches):
        return None
    values = [Fraction(match[1]) for match in matches]
    return sorted(values).index(values[LETTERS.index(item.answer)])


@pytest.mark.parametrize(("task", "size"), SIZES.items())
def test_each_bank_has_its_size(task, size):
    assert [item.task for item in BANKS[task]] == [task] * size


def test_an_unknown_task_is_refused_with_the_valid_ones():
    with pytest.raises(InputError, match=r"Did you mean 'syllogisms'.*factual_recall"):
        core_items("sylogisms")


def test_ids_are_unique_and_plain():
    assert len({item.id for item in ITEMS}) == len(ITEMS)
    assert all(re.fullmatch(r"[a-z]+-\d+", item.id) for item in ITEMS)


def test_every_item_is_well_formed():
    for item in ITEMS:
        assert item.why, item.id
        assert item.question.endswith("?"), item.id
        assert len(item.question.split()) <= 130, item.id
        if item.task == "syllogisms":
            assert (item.kind, item.choices) == ("validity", ()), item.id
        else:
            assert item.kind == "choice", item.id
            assert len(item.choices) == len(set(item.choices)) == 4, item.id


def test_no_question_repeats_another():
    assert len({item.question for item in ITEMS}) == len(ITEMS)


def test_half_of_the_syllogisms_are_valid():
    assert Counter(item.answer for item in BANKS["syllogisms"]) == {"VALID": 10, "INVALID": 10}


@pytest.mark.parametrize("name", CHOICE_SETS)
def test_keys_are_as_balanced_as_the_count_allows(name):
    counts = Counter(item.answer for item in CHOICE_SETS[name])
    assert sorted(counts) == list("ABCD")
    assert max(counts.values()) - min(counts.values()) <= 1


@pytest.mark.parametrize("name", CHOICE_SETS)
@pytest.mark.parametrize("lag", [1, 2, 3, 4])
def test_keys_follow_no_cycle(name, lag):
    keys = [LETTERS.index(item.answer) for item in CHOICE_SETS[name]]
    steps = Counter((later - key) % 4 for key, later in zip(keys, keys[lag:], strict=False))
    assert max(steps.values()) <= steps.total() / 2


@pytest.mark.parametrize("name", CHOICE_SETS)
@pytest.mark.parametrize("cue", CUES)
@pytest.mark.parametrize("pick", [max, min])
def test_a_surface_cue_scores_at_most_35_percent(name, cue, pick):
    assert fmean(chance_of_key(item, CUES[cue], pick) for item in CHOICE_SETS[name]) <= 0.35


@pytest.mark.parametrize("name", CHOICE_SETS)
@pytest.mark.parametrize("pick", [max, min])
def test_length_is_no_better_a_cue_when_ties_go_to_the_first_option(name, pick):
    items = CHOICE_SETS[name]
    guesses = [LETTERS[item.choices.index(pick(item.choices, key=len))] for item in items]
    assert fmean(guess == item.answer for guess, item in zip(guesses, items, strict=True)) <= 0.35


@pytest.mark.parametrize(
    "name", ["math_word_problems", "epistemic_calibration", "factual_recall", "all reasoning"]
)
def test_a_numeric_key_is_not_usually_in_the_middle_or_at_one_end(name):
    ranks = Counter(numeric_rank(item) for item in CHOICE_SETS[name])
    del ranks[None]
    assert ranks[1] + ranks[2] <= ranks.total() / 2
    assert max(ranks.values()) <= ranks.total() * 0.4
