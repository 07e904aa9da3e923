"""Finding many phrases at once, in a time that hardly depends on how many there are."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from wordtrial.language.ban import GAP
from wordtrial.language.tokens import CLITICS, Tokens

Key = TypeVar("Key")
Part = tuple[str, ...]  # consecutive tokens
Run = tuple[int, int]  # the first and last token of a part in a text

LONGEST_GAP = 200  # tokens; longer than any real sentence

# As in "Guess what [X]", "Dear {name}" and "It's all about ___".
_PLACEHOLDER = re.compile(
    r"\[[^\[\]]+\]|\{+[^{}]+\}+|<[^<>]+>|\([XYZ]\)|(?<!\w)_{2,}(?!\w)|(?<!\S)\*(?!\S)"
)
_LETTER = re.compile(r"(?<![\w-])[XYZ](?![\w-])")  # as in "It's not X, it's Y"


class PhraseMatch(NamedTuple):
    """Where an entry occurs."""

    entry: str
    runs: tuple[Run, ...]  # one, or one for each part of a phrase with gaps


@dataclass
class _Trie(Generic[Key]):
    children: dict[Key, "_Trie[Key]"] = field(default_factory=dict)
    entry: str | None = None  # the entry that ends here
    part: Part | None = None  # the part of a gapped entry that ends here

    def add(self, path: Iterable[Key]) -> "_Trie[Key]":
        node = self
        for key in path:
            node = node.children.setdefault(key, _Trie())
        return node


def parts_of(entry: str) -> list[Part]:
    """The runs of tokens between an entry's gaps."""
    if entry.lower().replace("’", "'") in CLITICS:  # a token only when it follows a word
        return [(entry.lower().replace("’", "'"),)]
    parts = [tuple(Tokens(" ".join(piece.split())).lower) for piece in GAP.split(_with_gaps(entry))]
    return [part for part in parts if part]


def _with_gaps(entry: str) -> str:
    """The entry with a gap for each placeholder. Alone, as in "[Your Name]", it means itself."""
    gapped = _PLACEHOLDER.sub(" ... ", entry)
    if "X" in _LETTER.findall(gapped) and not has_doubtful_placeholder(entry):
        gapped = _LETTER.sub(" ... ", gapped)
    return gapped if re.search(r"\w", gapped) else entry


def has_doubtful_placeholder(entry: str) -> bool:
    """Whether X stands beside one word: a placeholder in "unlock X", but not in "Generation X"."""
    return len(entry.split()) == 2 and _LETTER.findall(_PLACEHOLDER.sub("", entry)) == ["X"]


class PhraseList:
    """Words and phrases, with or without gaps. `stems` maps each form of a word to one of them."""

    def __init__(self, entries: Iterable[str], stems: Mapping[str, str] | None = None) -> None:
        self._stems = stems or {}
        self._words: _Trie[str] = _Trie()
        self._gapped: _Trie[Part] = _Trie()
        for entry in entries:
            parts = [tuple(map(self._stems.get, part, part)) for part in parts_of(entry)]
            if len(parts) == 1:
                self._words.add(parts[0]).entry = entry
            elif parts:
                self._gapped.add(parts).entry = entry
                for part in parts:
                    self._words.add(part).part = part

    def find(self, tokens: Tokens) -> list[PhraseMatch]:
        """Every occurrence of every entry, overlapping or not."""
        found = []
        by_sentence: dict[int, dict[Part, list[Run]]] = defaultdict(lambda: defaultdict(list))
        for node, run in self._walk(tokens):
            if node.entry is not None:
                found.append(PhraseMatch(node.entry, (run,)))
            if node.part is not None:
                by_sentence[tokens.sentence_at(tokens.span(*run)[0])][node.part].append(run)
        for runs in by_sentence.values():
            for entry, parts in _entries_made_of(self._gapped, runs):
                found += [
                    PhraseMatch(entry, chain) for chain in _chains([runs[part] for part in parts])
                ]
        return found

    def _walk(self, tokens: Tokens) -> Iterator[tuple[_Trie[str], Run]]:
        keys = tokens.lower
        if self._stems:
            keys = [self._stems.get(key, key) for key in keys]
        openers = self._words.children
        for first in [index for index, key in enumerate(keys) if key in openers]:
            last = first
            node = openers.get(keys[first])
            while node is not None:
                if node.entry or node.part:
                    yield node, (first, last)
                last += 1
                node = node.children.get(keys[last]) if last < len(keys) else None


def _entries_made_of(
    node: _Trie[Part], present: Mapping[Part, list[Run]], path: tuple[Part, ...] = ()
) -> Iterator[tuple[str, tuple[Part, ...]]]:
    if node.entry is not None:
        yield node.entry, path
    for part in sorted(node.children.keys() & present.keys()):
        yield from _entries_made_of(node.children[part], present, (*path, part))


def _chains(occurrences: list[list[Run]]) -> Iterator[tuple[Run, ...]]:
    """The tightest ways to take one run of each part in order, without overlap."""
    position = 0
    while (closing := _earliest_close(occurrences, position)) is not None:
        chain = [closing]
        for runs in reversed(occurrences[:-1]):
            before = bisect_left(runs, chain[0][0], key=lambda run: run[1])
            chain.insert(0, runs[before - 1])
        if closing[0] - chain[0][1] <= LONGEST_GAP:
            yield tuple(chain)
        position = closing[1] + 1


def _earliest_close(occurrences: list[list[Run]], position: int) -> Run | None:
    run = None
    for runs in occurrences:
        index = bisect_left(runs, (position, 0))
        if index == len(runs):
            return None
        run = runs[index]
        position = run[1] + 1
    return run
