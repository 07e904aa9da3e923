import json

import pytest
from typer.testing import CliRunner

from wordtrial.cli import app
from wordtrial.errors import InputError


def audit(*arguments):
    return CliRunner().invoke(app, ["audit", *map(str, arguments)])


@pytest.fixture
def flawed(tmp_path):
    path = tmp_path / "mine.csv"
    rows = [f"[red]logic\x1b,Does {number} follow?,yes" for number in range(12)]
    path.write_text("\n".join(["task,prompt,answer", *rows]))
    return [path, "--column", "question=prompt", "--answers", "yes=VALID,no=INVALID"]


def test_json_is_only_the_list_of_findings(flawed):
    result = audit(*flawed, "--json")
    (finding,) = json.loads(result.output)
    assert (result.exit_code, list(finding)) == (1, ["code", "task", "message"])
    assert (finding["code"], finding["task"]) == ("key_imbalance", "[red]logic\x1b")


def test_findings_are_shown_as_plain_text(flawed):
    result = audit(*flawed)
    assert result.exit_code == 1
    assert result.output.startswith("[red]logic : key_imbalance: Always answering 'VALID'")


def test_a_clean_set_is_an_empty_list():
    result = audit("core", "--json")
    assert (result.exit_code, json.loads(result.output)) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ("core", 130),
        ("factual_recall", 120),
        ("generated --count 8 --seed 0 --difficulty 1", 56),
        ("generated --count 8 --seed 0 --difficulty 4", 32),
        ("generated --task syllogisms --count 8", 8),
    ],
)
def test_built_in_sources(arguments, count):
    result = audit(*arguments.split())
    assert (result.exit_code, result.output) == (0, f"No findings. Items audited: {count}.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.csv", "no file"),
        ("sylogisms", "Did you mean 'syllogisms'"),
        ("core --column question", "OURS=THEIRS"),
        ("core --difficulty 2", "does not apply"),
        ("generated --count 0", "count"),
        ("syllogisms --task classification", "one task"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    error = audit(*arguments.split()).exception
    assert isinstance(error, InputError)
    assert cause in error.message
