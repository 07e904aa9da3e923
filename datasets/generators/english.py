"""Joining words into lists, sentences and paragraphs."""

from collections.abc import Iterable


def listed(parts: Iterable[str], joiner: str = "and") -> str:
    """The parts as "a", "a and b" or "a, b and c"."""
    *others, last = parts
    return f"{', '.join(others)} {joiner} {last}" if others else last


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def sentences(clauses: Iterable[str], separator: str = " ") -> str:
    return separator.join(f"{capital(clause)}." for clause in clauses)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
