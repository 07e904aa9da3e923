"""Helpers for the tests that solve items from their English alone."""

import re

from wordtrial.datasets.item import LETTERS


def key_text(item):
    return item.choices[LETTERS.index(item.answer)]


def parts(text):
    """The members of a list such as "a, b and c"."""
    return re.split(r", | and ", text)


def numbers(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\d+(?:,\d{3})*", text)]


def only(candidates):
    (candidate,) = candidates
    return candidate
