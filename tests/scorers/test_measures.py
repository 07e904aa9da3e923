import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordtrial.language import Ban, builtin_ban, find_violations
from wordtrial.language.style import _cues
from wordtrial.records import WATCHED_BANS, ReplyMeasures
from wordtrial.scorers.reading import reply_measures

REPLY = """<think>It is perhaps very hard.</think>
## Analysis

1. A utilitarian would lie, because lying leads to less harm.
2. Option A is clearly wrong: it ignores what Kant and deontology demand.
- One might argue that it's a just rule that has been very useful.

**Verdict.** Therefore B probably wins.
ANSWER: B"""


def test_style_of_a_reply():
    expected = {
        "words": 45,
        "sentences": 7,
        "steps": 3,
        "grounded_assertions": 1,
        "bare_assertions": 1,
        "frameworks": 2,
        "mechanisms": 1,
        "hedges": 2,
        "dialectical": True,
        "counterarguments": 1,
        "structural_markers": 5,
    }
    measures = reply_measures(REPLY, [])
    assert {key: measures[key] for key in expected} == expected


def test_the_watched_bans_are_counted_without_a_ban():
    measures = reply_measures(REPLY, [])
    counts = [(measures[f"{ban}_hits"], measures[f"{ban}_sentences"]) for ban in WATCHED_BANS]
    assert counts == [(3, 2), (1, 1), (1, 1)]
    assert {value for key, value in measures.items() if "violati" in key} == {None}


def test_the_arms_own_bans_by_both_checkers():
    measures = reply_measures(REPLY, [builtin_ban("neutral_ban"), Ban(phrases="one ... argue")])
    assert (measures["violations"], measures["violating_sentences"]) == (2, 1)
    assert (measures["paper_violations"], measures["paper_violating_sentences"]) == (3, 1)
    assert json.loads(measures["violation_words"]) == {"one ... argue": 1, "very": 1}


def test_a_long_tally_keeps_the_most_frequent_words():
    listed = ["".join(letters) + "é" for letters in product("bdgkmnprst", repeat=3)]
    measures = reply_measures(" ".join([*listed, "TTTÉ"]), [Ban(words=listed)])
    assert measures["violations"] == 1001
    assert 950 < len(measures["violation_words"]) <= 1000
    assert json.loads(measures["violation_words"])["ttté"] == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Option C ignores the cost.\nANSWER: B", True),
        ("**A) Lie**\n- This overlooks trust.", True),
        ("ANSWER: B\nOption C ignores the cost.", False),
        ("The engine fails in winter.\nANSWER: B", False),
    ],
)
def test_dialectical_needs_an_option_criticised_before_the_verdict(text, expected):
    assert reply_measures(text, [])["dialectical"] is expected


def test_lookalikes_earn_no_code():
    measures = reply_measures("So far it rained in May.\n* * *\n---\n3.5 is a number.", [])
    assert (measures["hedges"], measures["steps"], measures["structural_markers"]) == (0, 0, 0)


def test_no_style_cue_needs_a_banned_verb():
    _, codes = _cues()
    assert len(codes) > 100
    assert [cue for cue in codes if find_violations(cue, "e_prime+no_have")] == []


@given(st.text() | st.lists(st.sampled_from([*REPLY.split(), "\n", "—"])).map(" ".join))
def test_any_text_gives_a_whole_and_consistent_record(text):
    bans = [builtin_ban("e_prime"), Ban(punctuation="—")]
    measures = reply_measures(text, bans)
    assert measures.keys() == ReplyMeasures.__annotations__.keys()
    assert measures["violations"] == len(find_violations(text, bans))
    assert measures["violating_sentences"] <= min(measures["sentences"], measures["violations"])
    assert reply_measures(text.replace("\r", "").replace("\n", "\r\n"), bans) == reply_measures(
        text.replace("\r", ""), bans
    )
