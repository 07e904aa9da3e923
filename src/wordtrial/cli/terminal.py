"""Showing a user's own text in a terminal."""

import sys


def printable(line: str) -> str:
    """The line without control characters, in what the terminal can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    plain = "".join(character if character.isprintable() else " " for character in line)
    return plain.encode(encoding, "replace").decode(encoding)
