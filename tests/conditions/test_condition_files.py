import pytest

from wordtrial.conditions import load_arm
from wordtrial.errors import InputError

CLEAN = "name: plain\nban:\n  words:\n    - very\n    - no\n    - kind of\nretries: 2\n"


def load(folder, text):
    (folder / "rule.yaml").write_text(text, encoding="utf-8")
    return load_arm("rule.yaml", folder)


@pytest.mark.parametrize(
    "text",
    [
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace("  ", "\t"),
        CLEAN.replace(" ", "\xa0").replace("kind\xa0", "kind "),
        CLEAN.replace("kind of", "kind of # a hedge"),
        CLEAN + "description:\ntags:\n",
        CLEAN.replace("kind of", "“kind of”").replace("plain", "\u2018plain\u2019"),
    ],
)
def test_a_pasted_file_reads_like_the_clean_one(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


def test_quotation_marks_within_a_text_stay(tmp_path):
    text = "“Very” is weak, and so is “really”"
    assert load(tmp_path, f"instruction: {text}").instructions() == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: x\ninstruction: Be brief: no lists\n", "line 2: .*put quotes around"),
        ("ban:\n  words:\n\t- very\n", "line 3: .*not tabs"),
        ("ban:\n  punctuation: [!, ;]\n", "line 2: .*single quotes"),
        ("instruction: Never use #hashtags\n", "line 1: .*cuts the text short"),
        ("instruction: Never use the # sign.\n", "line 1: .*cuts the text short"),
        ("rewrite:\n  brief: Write # for each number.\n", "line 2: .*cuts the text short"),
        ("ban:\n  phrases:\n    - the usual rule #1\n", "line 3: .*cuts the text short"),
    ],
)
def test_a_slip_in_the_yaml_comes_with_its_fix(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("written", "line"),
    [("'No # sign.' # quoted", "No # sign."), ("No sign.  # two spaces", "No sign.")],
)
def test_a_comment_may_follow_an_instruction(tmp_path, written, line):
    assert load(tmp_path, f"instruction: {written}\n").parts[0].instruction == line
