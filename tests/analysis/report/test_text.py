"""Rounding, layouts, marked passages and Markdown."""

from html import escape as html_escape
from html import unescape

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from wordtrial.analysis.layout import tables
from wordtrial.analysis.layout.tables import column_text, header, interval
from wordtrial.analysis.report import markup, passages
from wordtrial.language import Ban, builtin_ban

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = st.lists(
    st.sampled_from([*"\\`*_[]()<>|~$#&;:!=+-.1a \n", "&lt;", "<b>", "```", "<!--", "1. "])
).map("".join)


def shown(grid):
    return {column.header: column.cells for column in grid.columns}


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("effect_pp", [3.14, -0.01, -2, None], ["+3.1", "0.0", "−2.0", "–"]),
        ("se_pp", [1.26], ["1.3"]),
        ("p_adjusted", [0.0004, 0.0496, 0.5], ["<0.001", "0.0496", "0.500"]),
        ("trials", [15600.0, 3.0], ["15,600", "3"]),
        ("cost", [0.00123, 0.002], ["0.00123", "0.00200"]),
        ("match", [True, None, False], ["yes", "–", "no"]),
        ("item", ["007", "1e3"], ["007", "1e3"]),
    ],
)
def test_cells_are_rounded_by_their_columns_name(name, values, expected):
    assert column_text(name, pd.Series(values)) == expected


def test_an_interval_shows_which_side_of_zero_it_ends_on():
    assert interval(-2.51, -0.03) == "−2.5 to −0.03"


def test_headers():
    names = ["sd_pp", "p", "hits_per_100_words", "answered_pct"]
    assert list(map(header, names)) == ["SD (pp)", "p", "Hits per 100 words", "Answered (%)"]


def test_a_plain_layout_joins_intervals_and_drops_empty_columns():
    table = pd.DataFrame({"final_low_pp": [-1], "final_high_pp": [2], "note": "", "cost": None})
    assert shown(tables.plain(table)) == {"95% interval": ["−1.0 to +2.0"]}


def test_a_crossed_layout_keeps_each_cell_in_its_row():
    rows = [("x", "control", 50, 4), ("y", "control", 25, 8), ("y", "e_prime", 75, 2)]
    table = pd.DataFrame(rows, columns=["task", "condition", "accuracy_pct", "trials"])
    assert shown(tables.crossed(["task"], "condition", "accuracy_pct", "trials")(table)) == {
        "Task": ["x", "y"],
        "control": ["50.0 (4)", "25.0 (8)"],
        "e_prime": ["–", "75.0 (2)"],
    }


def test_a_long_table_says_how_many_rows_it_hides():
    grid = tables.plain(pd.DataFrame({"n": range(tables.MAX_ROWS + 7)}))
    assert (len(grid.rows), grid.hidden_rows) == (tables.MAX_ROWS, 7)


def test_overlapping_violations_lose_no_text():
    text = "It is not just very odd but wrong."
    bans = [builtin_ban("e_prime"), Ban(words=("very",), phrases=("not just ... but",))]
    pieces = passages.with_violations(text, bans)
    assert "".join(part for _, part in pieces) == text
    assert [part for tag, part in pieces if tag] == ["is", "not just very odd but"]


def test_a_diff_is_by_word():
    assert passages.word_diff("Ann bought  a house.", "Ann purchased a residence.") == [
        ("", "Ann "),
        ("del", "bought  "),
        ("ins", "purchased "),
        ("", "a "),
        ("del", "house"),
        ("ins", "residence"),
        ("", "."),
    ]


def test_a_huge_reply_keeps_its_answer():
    text = passages.without_middle("word " * 10_000 + "ANSWER: B")
    assert text.endswith("ANSWER: B")
    assert "30,009 characters not shown" in text


@given(MARKUP.filter(str.strip))
@example("[x](javascript:alert(1)) <img src=x> ![a](b) <1@example.org>")
def test_markdown_shows_any_text_as_typed(text):
    expected = html_escape(" ".join(text.split()), quote=False)
    line = markup.escape(text)
    assert PARSER.render(f"- {line}") == f"<ul>\n<li>{expected}</li>\n</ul>\n"
    assert f"<td>{expected}</td>" in PARSER.render(f"| a |\n|---|\n| {line} |")


@given(MARKUP, MARKUP)
def test_a_quoted_passage_has_only_its_own_markup(before, marked):
    html = PARSER.render(markup.quoted([("", f"x{before}"), ("mark", marked), ("", before)]))
    inner = html.removeprefix("<blockquote>\n<p>").removesuffix("</p>\n</blockquote>\n")
    for tag in ("<br>", "<strong>", "</strong>"):
        inner = inner.replace(tag, "")
    assert "<" not in inner
    assert "".join(unescape(inner).split()) == "".join(f"x{before}{marked}{before}".split())


@given(MARKUP)
def test_nothing_closes_a_code_block_early(text):
    [block] = PARSER.parse(markup.fenced(text))
    assert block.content == f"{text}\n"
