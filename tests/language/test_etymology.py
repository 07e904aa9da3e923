import csv

import pytest

from tests.support.rewriting import PAPER_ANGLISH, PAPER_CLASSICAL, PAPER_ORIGINAL
from wordtrial.language.etymology import register_shares, word_stratum


def test_orders_the_papers_three_sentences():
    anglish, original, classical = map(
        register_shares, (PAPER_ANGLISH, PAPER_ORIGINAL, PAPER_CLASSICAL)
    )
    assert anglish.germanic > original.germanic > classical.germanic
    assert anglish.latinate < original.latinate < classical.latinate


@pytest.mark.parametrize(
    ("stratum", "words"),
    [
        ("germanic", "begin ask buy help understand street they"),
        ("latinate", "commence inquire purchase facilitate comprehend enigma"),
        ("germanic", "a I me found rose bought unhelpfully didn't can't"),
        ("latinate", "table tables placed nervously Detective's"),
        ("other", "yoga"),
        (None, "zzyzzx Kylar"),
    ],
)
def test_strata(stratum, words):
    assert {word: word_stratum(word) for word in words.split()} == dict.fromkeys(
        words.split(), stratum
    )


def test_shares_count_unknown_words_and_leave_out_numerals():
    assert register_shares("Kylar didn’t purchase 12 books.") == (0.5, 0.25, 0.75)
    assert register_shares("12 + 3") == (0, 0, 0)


def test_covers_the_murder_mysteries(reference_data):
    with (reference_data / "musr/murder_mystery.csv").open(encoding="utf-8") as file:
        text = " ".join(row["narrative"] for row in csv.DictReader(file))
    assert register_shares(text).coverage >= 0.92
