import pytest

from wordtrial.errors import InputError
from wordtrial.files import validated
from wordtrial.language import Ban, builtin_ban, builtin_ban_names


def test_builtins_hold_the_papers_lists():
    sizes = {name: len(set(builtin_ban(name).words)) for name in builtin_ban_names()}
    assert sizes == {"e_prime": 12, "no_have": 7, "neutral_ban": 20, "placebo_ban": 20}


def test_the_placebo_list_matches_the_fillers_in_length():
    placebo, fillers = builtin_ban("placebo_ban").words, builtin_ban("neutral_ban").words
    assert list(map(len, placebo)) == list(map(len, fillers))
    assert not set(placebo) & set(fillers)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'e_prime'"):
        builtin_ban("eprime")


def test_lists_may_be_written_loosely():
    assert Ban(words="very, really").words == ("very", "really")
    assert Ban(words=[" very ", True, 42], phrases=None).words == ("very", "true", "42")
    assert Ban(phrases="well, actually").phrases == ("well, actually",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({}, "the ban is empty"),
        ({"exempt": ["just as"], "grammar": "be"}, "the ban is empty"),
        ({"words": ["very", " "]}, "words: entry 2 is blank"),
        ({"punctuation": [None]}, "punctuation: entry 1 is blank"),
        ({"words": ["delv*"]}, "wildcard"),
        ({"punctuation": ["em dash"]}, "not a mark"),
        ({"word": ["very"]}, "Did you mean 'words'"),
    ],
)
def test_a_ban_that_could_never_match_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        validated(Ban, content, "rule.yaml")
