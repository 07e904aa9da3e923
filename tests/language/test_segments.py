from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordtrial.language import sentences, words


def test_words():
    text = "## **Isn’t** it well-known—$1,200.50 (or so)?\n- _café_ | and/or"
    assert words(text) == ["Isn’t", "it", "well-known", "1,200.50", "or", "so", "café", "and", "or"]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee paid $3.50, e.g. for tea.", "Why?", "Nobody knows!"],
        ["I pick B.", "Mary picks Option C.", "Tom agrees."],
        ["John F. Kennedy met J. K. Rowling at No. 10.", "It rained."],
        ["She left at 9 a.m. on Monday.", "He left at 5 p.m.", "Both came back."],
        ["**It fails.**", 'He asked "why?" and left... for good.', "(So did she.)", "Fine."],
        ["It makes 42.", "Then it stops."],
    ],
)
def test_sentences_within_a_line(expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown_lines_are_sentences(line_end):
    text = "## 1. Setup\n\n---\n1. First item\n  - second \n**Step 2.** A wrapped\nline of prose."
    text = text.replace("\n", line_end)
    assert [" ".join(text[start:end].split()) for start, end in sentences(text)] == [
        "## 1. Setup",
        "1. First item",
        "- second",
        "**Step 2.** A wrapped line of prose.",
    ]


@given(st.text() | st.text('aB1 .?*"\n\r\x1c\u00a0。'))
def test_sentences_are_disjoint_and_hold_every_word(text):
    spans = sentences(text)
    assert all(a[1] <= b[0] for a, b in pairwise(spans))
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert [word for start, end in spans for word in words(text[start:end])] == words(text)
