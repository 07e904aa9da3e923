import json

import pytest
import typer
from typer.testing import CliRunner

from tests.support.commands import run
from wordtrial.cli.check import check
from wordtrial.errors import InputError


def invoke(*arguments, stdin=None):
    app = typer.Typer()
    app.command()(check)
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_the_command_shows_line_column_and_context():
    result = run("wordtrial", "check", "e_prime", stdin="Fine.\nThe [red]sky[/red] is\x1b blue.\n")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "2:20: is    The [red]sky[/red] [is]  blue.",
        "1 violation of e_prime.",
    ]


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_a_clean_text_passes(arguments):
    result = invoke("e_prime", *arguments, stdin="The sky looks blue.")
    assert (result.exit_code, result.output) == (0, "No violations of e_prime.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_for_a_file_and_stacked_bans(tmp_path, encoding):
    (tmp_path / "house.yaml").write_text("ban:\n  punctuation: [';']\n")
    text = "Café;\r\nit’s open"
    (tmp_path / "reply.txt").write_bytes(text.encode(encoding))
    result = invoke(f"e_prime+{tmp_path / 'house.yaml'}", tmp_path / "reply.txt", "--json")
    found = json.loads(result.output)
    assert result.exit_code == 1
    assert [(hit["line"], hit["column"], hit["word"]) for hit in found] == [
        (1, 5, ";"),
        (2, 1, "it’s"),
    ]
    assert [text[hit["start"] : hit["end"]] for hit in found] == [";", "it’s"]


def test_bad_input_names_its_cause(tmp_path):
    (tmp_path / "reply.docx").write_bytes(b"PK\x03\x04\x00\x00")
    with pytest.raises(InputError, match="bans nothing"):
        invoke("elaborated", stdin="text")
    with pytest.raises(InputError, match=r"Cannot read .*missing\.txt"):
        invoke("e_prime", tmp_path / "missing.txt")
    with pytest.raises(InputError, match="not plain text"):
        invoke("e_prime", tmp_path / "reply.docx")
