"""Wording for the terminal."""

import sys


def how_many(count: int, noun: str) -> str:
    """The start of a sentence, such as "No findings" or "1 finding"."""
    return f"{count or 'No'} {noun}{'' if count == 1 else 's'}"


def printable(line: str) -> str:
    """The line without control characters, in what the terminal can encode."""
    return encodable("".join(character if character.isprintable() else " " for character in line))


def encodable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding)
