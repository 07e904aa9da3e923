"""A prompt as numbered rules, which the user may pin, join and split, and its text without some."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase

from wordtrial.errors import InputError
from wordtrial.files.text import decoded, read_bytes
from wordtrial.workflows.ablate.splitting import (
    ITEM,
    TEMPLATE_TAG,
    Piece,
    Span,
    indent,
    parts_of,
    pieces,
    sentence_spans,
)

_BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class PromptRule:
    """What is taken in or left out as one."""

    numbers: tuple[str, ...]  # such as "3", or "3b" for a part; several where the user joined them
    text: str

    @property
    def name(self) -> str:
        """How the report and the terminal refer to it."""
        return "+".join(self.numbers)

    @property
    def estimated_tokens(self) -> int:
        """Judged by its length, for when the provider's counts cannot tell."""
        return max(round(len(self.text.encode()) / _BYTES_PER_TOKEN), 1)


@dataclass(frozen=True)
class Prompt:
    """A prompt's text, and the rules in it."""

    pieces: tuple[Piece, ...]
    parts: Mapping[str, Mapping[str, Span]]  # by the number of a rule that is split, and its part's
    rules: tuple[PromptRule, ...] = ()  # those to test
    pinned: tuple[PromptRule, ...] = ()

    @property
    def text(self) -> str:
        """The prompt as the user wrote it."""
        return "".join(piece.text for piece in self.pieces)

    def numbered(self) -> Iterator[tuple[str, Piece]]:
        """Each piece with its number, which is empty unless it is a rule."""
        numbers = map(str, count(1))
        return ((next(numbers) if piece.is_rule else "", piece) for piece in self.pieces)

    def stretches(self) -> Iterator[tuple[str, str]]:
        """The whole text in order, with the number of each rule or part of one."""
        for number, piece in self.numbered():
            done = 0
            for part, (start, end) in self.parts.get(number, {}).items():
                yield from (("", piece.text[done:start]), (part, piece.text[start:end]))
                done = end
            yield "" if done else number, piece.text[done:]

    def without(self, rules: Collection[PromptRule]) -> str:
        """The text with no gap, in its lines or its numbering, where these rules were."""
        gone = {number for rule in rules for number in rule.numbers}
        kept: list[str] = []
        gaps, last, follows_gap = 0, None, False
        for number, piece in self.numbered():
            text, is_gone = piece.text, number in gone
            if cut := [span for part, span in self.parts.get(number, {}).items() if part in gone]:
                text = _cut_out(text, cut)
                is_gone = len(cut) == len(self.parts[number]) and not TEMPLATE_TAG.search(text)
            if number and (item := ITEM.match(piece.text)) and (mark := item["count"]):
                here = (
                    indent(piece.text),
                    mark.isdigit(),
                    int(mark) if mark.isdigit() else ord(mark),
                )
                if last != (*here[:2], here[2] - 1):  # a new list, or one that repeats "1."
                    gaps = 0
                last, closed = here, here[2] - gaps
                if gaps:
                    mark = str(closed) if mark.isdigit() else chr(closed)
                    text = text[: item.start("count")] + mark + text[item.end("count") :]
                gaps += is_gone
            is_spare = follows_gap and not text.strip() and not "".join(kept[-1:]).strip()
            follows_gap = is_gone or is_spare
            if not follows_gap:
                kept.append(text)
        return "".join(kept)


def _cut_out(text: str, spans: Sequence[Span]) -> str:
    """The text without these spans, and without the spaces or blank lines that they would leave."""
    for start, end in reversed(spans):
        before, after = text[:start], text[end:]
        if before.endswith("\n") and not before.splitlines()[-1].strip():
            after = after.lstrip("\r\n")
        ends_the_line = after[:1] in ("", "\r", "\n")
        text = (before.rstrip(" ") if ends_the_line else before) + after
    return text


def read_prompt(path: Path) -> str:
    """The file's text, with its own line ends, which `pruned.txt` keeps."""
    return decoded(read_bytes(path), path).text


def split_prompt(
    text: str,
    pins: Sequence[str] = (),
    joins: Sequence[str] = (),
    splits: Sequence[str] = (),
    *,
    by_paragraph: bool = False,
) -> Prompt:
    """The prompt's rules. A pin holds for all of a join.

    Each of `pins`, `joins` and `splits` lists rules, as in "1,4-6". The parts of rule 3 are 3a, 3b
    and so on, so that a split changes no other rule's number.
    """
    found = pieces(text, by_paragraph=by_paragraph)
    prompt = Prompt(tuple(found), {}) if by_paragraph else _with_parts(found, splits)
    texts = {number: _without_marker(text) for number, text in prompt.stretches() if number}
    if not texts:
        raise InputError("The prompt has no rules: no list item, and no line without a variable.")
    order = list(texts)
    groups = [{number} for number in order]
    for given in joins:
        if len(joined := _numbers(given, "--join", order)) < 2:
            raise InputError(f"--join takes two or more rules, as in --join 2,5, not {given!r}.")
        merged = set[str]().union(*(group for group in groups if group & joined))
        groups = [merged, *(group for group in groups if not group & joined)]
    pinned = {number for given in pins for number in _numbers(given, "--pin", order)}
    pinned |= {n for n in order if TEMPLATE_TAG.search(texts[n]) and not by_paragraph}
    in_order = sorted(sorted(map(order.index, group)) for group in groups)
    rules = [
        PromptRule(tuple(order[n] for n in group), "\n".join(texts[order[n]] for n in group))
        for group in in_order
    ]
    tested = tuple(rule for rule in rules if pinned.isdisjoint(rule.numbers))
    if not tested:
        raise InputError("Every rule is pinned or holds a variable, so there is none to test.")
    return replace(prompt, rules=tested, pinned=tuple(r for r in rules if r not in tested))


def _with_parts(found: Sequence[Piece], splits: Sequence[str]) -> Prompt:
    """Split what the user asks for, and set apart the sentences beside a variable, which stays."""
    kept = (Piece(one.text) if one.kind == "text" and _is_all_tags(one) else one for one in found)
    prompt = Prompt(tuple(kept), {})
    rules = {number: piece for number, piece in prompt.numbered() if number}
    asked = {n for given in splits for n in _numbers(given, "--split", list(rules))}
    parts = {}
    for number, piece in rules.items():
        has_tag = bool(TEMPLATE_TAG.search(piece.text))
        spans = _free_parts(piece) if has_tag or number in asked else []
        if number in asked and len(spans) < 2 - has_tag:
            raise InputError(
                f"--split {number}: that rule is one sentence, or holds only variables."
            )
        if spans:
            names = (number + letters for letters in _letters())
            parts[number] = dict(zip(names, spans, strict=False))
    return replace(prompt, parts=parts)


def _is_all_tags(piece: Piece) -> bool:
    return bool(TEMPLATE_TAG.search(piece.text)) and not _free_parts(piece)


def _free_parts(rule: Piece) -> list[Span]:
    """A rule's parts. Of one that holds a variable or a tag, only the sentences that do not."""
    tags = [tag.span() for tag in TEMPLATE_TAG.finditer(rule.text)]

    def is_free(span: Span) -> bool:
        return not any(start < span[1] and span[0] < end for start, end in tags)

    divided = ([p] if is_free(p) else sentence_spans(rule.text, *p) for p in parts_of(rule))
    return [span for spans in divided for span in spans if is_free(span)]


def _letters() -> Iterator[str]:
    return ("".join(one) for size in count(1) for one in product(ascii_lowercase, repeat=size))


def _without_marker(text: str) -> str:
    marker = ITEM.match(text) or re.match(r"\s*#{1,6}\s+(\d+[.)]\s)?", text)
    return text[marker.end() if marker else 0 :].strip()


def _numbers(given: str, option: str, known: Sequence[str]) -> set[str]:
    """The rules that "1,3b,4-6" lists. The number of a rule that is split means all its parts."""

    def places(name: str) -> list[int]:
        return [n for n, one in enumerate(known) if name in (one, one.rstrip(ascii_lowercase))]

    numbers: set[str] = set()
    for part in re.split(r"[,+]", given):
        first, dash, last = (name.strip() for name in part.partition("-"))
        starts, ends = places(first), places(last if dash else first)
        if not (starts and ends and starts[0] <= ends[-1]):
            raise InputError(
                f"{option} takes rule numbers from 1 to {''.join(known[-1:]) or 0}, as in 1,4-6, "
                f"not {given!r}. --dry-run shows them."
            )
        numbers.update(known[starts[0] : ends[-1] + 1])
    return numbers
