import pytest

from wordtrial.conditions import load_arm
from wordtrial.errors import InputError


def rewrite_of(tmp_path, value):
    (tmp_path / "mine.yaml").write_text(f"rewrite: {value}\n")
    return load_arm("mine.yaml", tmp_path).rewriting.rewrite


def test_the_builtin_arms_cross_register_and_depth():
    expected = {
        "anglish": ("germanic", "full"),
        "anglish_minimal": ("germanic", "minimal"),
        "classical_v2": ("latinate", "full"),
        "classical_minimal": ("latinate", "minimal"),
        "paraphrase": ("same", "full"),
        "clarified_baseline": (None, None),
    }
    for name, design in expected.items():
        arm = load_arm(name)
        assert (arm.rewriting.rewrite.target_register, arm.rewriting.rewrite.depth) == design
        assert arm.system_prompt("paper") == load_arm("control").system_prompt("paper")


def test_a_brief_is_enough(tmp_path):
    rewrite = rewrite_of(tmp_path, "Write like a lawyer.")
    assert rewrite.brief == "Write like a lawyer."
    assert (rewrite.checks.min_length, rewrite.checks.max_length) == (0.93, 1.07)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("' '", "say how"),
        ("{brief: x, regster: same}", "Did you mean 'register'"),
        ("{brief: x, register: french}", "germanic"),
        ("{brief: x, checks: {min_length: 2}}", "above max_length"),
        ("{brief: x, checks: {skip: [lenght]}}", "'length'"),
    ],
)
def test_faults_are_named(tmp_path, value, message):
    with pytest.raises(InputError, match=message):
        rewrite_of(tmp_path, value)
