from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordtrial.errors import InputError
from wordtrial.language import Ban, builtin_ban, builtin_ban_names, find_violations, visible_text

GAPPED = Ban(phrases="not just ... but")
PIECES = (
    "is it 's 'd ’ not just but rather than pretty fairly a A am being had ANSWER: <think> </think>"
    " * _ - — . , İ 9"
)
TEXTS = st.text() | st.lists(st.sampled_from([*PIECES.split(), " ", " ", " ", "\n", "\r\n"])).map(
    "".join
)


def found(text, ban, **options):
    return [violation.word for violation in find_violations(text, ban, **options)]


@pytest.mark.parametrize(
    ("ban", "text", "expected"),
    [
        (Ban(words="delve"), "Delve, **delve**, delves, undelve", ["Delve", "delve"]),
        (Ban(words="team"), "the team’s steam", ["team"]),
        (Ban(words="should, can"), "We shouldn’t and can't.", ["shouldn’t", "can't"]),
        (Ban(words=["don’t", "'ll"]), "Don't, Don, we'll see", ["Don't", "'ll"]),
        (Ban(words="cutting-edge"), "cutting edge, cutting. Edge", ["cutting edge"]),
        (
            Ban(words="in short"),
            "In **short**, in\nshort, in\n\nshort",
            ["In **short", "in\nshort"],
        ),
        (Ban(words=["C++", "e.g."]), "C, C++, e.g. this", ["C++", "e.g."]),
        (Ban(words="café"), "İ CAFE\u0301 cafe", ["CAFE\u0301"]),
        (Ban(words=["🚀", "非常"]), "Go🚀 这非常好", ["🚀", "非常"]),
        (Ban(punctuation=["—", "!", "!!"]), "a—b - c!! d!", ["—", "!!", "!"]),
        (Ban(punctuation=["...", '"']), "“So…” and...", ["“", "…", "”", "..."]),
        (Ban(words="key", exempt="key ring"), "The key ring is key.", ["key"]),
        (Ban(words="is", grammar="be"), "It's so, we're told.", ["It's"]),
    ],
)
def test_a_users_list(ban, text, expected):
    assert found(text, ban) == expected


def test_inflections():
    ban = Ban(words="delve, go, new, hop, be", phrases="shed light", inflections=True)
    text = "Delving, she went and sheds light. AI news: hoping, hopped, newer."
    assert found(text, ban) == ["Delving", "went", "sheds light", "hopped", "newer"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is not just big, but bad.", ["not just big, but"]),
        ("Not *just* Dr. Lee but all.", ["Not *just* Dr. Lee but"]),
        ("Not just A but B, not just C but D but E.", ["Not just A but", "not just C but"]),
        ("It is not just big. But it works.", []),
        ("- not just big\n- but bad", []),
        ("But it is not just big.", []),
    ],
)
def test_a_gap_stays_within_a_sentence(text, expected):
    assert found(text, GAPPED) == expected


def test_phrases_with_several_gaps_or_a_shared_opening():
    ban = Ban(phrases=["if … then ... else", "if ... unless"])
    assert found("If a then b else c. If d unless e. If f else g then h.", ban) == [
        "If a then b else",
        "If d unless",
    ]


def test_stacked_bans_count_a_word_once_and_still_see_into_gaps():
    bans = [builtin_ban("neutral_ban"), Ban(words="very"), GAPPED]
    assert found("Not just very big but bad.", bans) == ["Not just very big but", "very"]
    assert found("It has been so.", "e_prime+no_have") == ["has", "been"]


def test_one_bans_exemption_does_not_excuse_another_bans_hit():
    assert found("A rather than B", [builtin_ban("neutral_ban"), Ban(words="rather")]) == ["rather"]


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ANSWER: A", []),
        ("Done\r\n**Answer:** VALID\r\n", []),
        ("ANSWER: 1,200", []),
        ("ANSWER: a valid one: B", ["a", "valid", ":"]),
        ("Answer: A\nANSWER: A", ["Answer", ":", "A"]),
        ("My answer: valid", ["answer", ":", "valid"]),
    ],
)
def test_the_requested_answer_line_is_no_violation(text, expected, method):
    ban = Ban(words="answer, a, valid", punctuation=[":", ","])
    assert found(text, ban, method=method) == expected


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<think>It is\nso</think>It was", "It was"),
        ("It was <THINK>it is", "It was"),
        ("It is</think>It was", "It was"),
        ("<think>is</think>It<thinking>is</thinking> was</think>", "It was"),
    ],
)
def test_hidden_reasoning_is_not_checked(text, shown):
    visible = visible_text(text)
    assert " ".join(visible.split()) == shown
    assert (len(visible), visible.count("\n")) == (len(text), text.count("\n"))
    assert [hit.start for hit in find_violations(text, "e_prime")] == [text.index("was")]


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="Unknown method"):
        find_violations("text", "e_prime", method="papers")


@given(TEXTS, st.sampled_from(["default", "paper"]))
def test_spans_are_ordered_and_lie_in_the_text(text, method):
    bans = [*map(builtin_ban, builtin_ban_names()), GAPPED, Ban(punctuation="—")]
    violations = find_violations(text, bans, method=method)
    for violation in violations:
        assert 0 <= violation.start < violation.end <= len(text)
        assert text[violation.start : violation.end] == violation.word
    assert all(a.start < b.start for a, b in pairwise(violations))


@given(st.data(), st.sampled_from(["*", "**", "_", "__", "`"]), st.sampled_from(["\r\n", "\r"]))
def test_emphasis_and_line_ends_change_nothing(data, mark, line_end):
    text = "It's been a just law at 9 AM\nHe'd left rather than stay\n\nJohn's car is pretty old"
    word = data.draw(st.sampled_from(text.split()))
    restyled = text.replace(f" {word} ", f" {mark}{word}{mark} ").replace("\n", line_end)
    assert found(restyled, "e_prime+no_have+neutral_ban") == [
        "It's",
        "been",
        "He'd",
        "is",
        "pretty",
    ]
