"""Pattern-based codes of how a reply argues. They are exploratory: cues, not comprehension."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wordtrial.files import read_yaml
from wordtrial.language.phrases import PhraseList
from wordtrial.language.tokens import Tokens

_FRAMEWORK = "framework: "
_LINE_MARKER = re.compile(
    r"""\n[ \t>]*(?:
        (?P<structure>\#{1,6}[ \t]|[-*+•][ \t]+(?![-*\s])|(?:\*\*|__)(?=[^\s*_]))
      | (?=\(?\d{1,2}[.)]\s|step[ ]\d|(?:first|second|third|next|then|finally)(?:ly)?,)
    )[ \t*_]*
    (?:(?P<number>\(?\d{1,2}[.)][\s*_])|(?P<step>step[ ]\d|(?:first|second|third|next|then|finally)(?:ly)?,))?
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Style(NamedTuple):
    steps: int
    grounded_assertions: int
    bare_assertions: int
    frameworks: int
    mechanisms: int
    hedges: int
    dialectical: bool
    counterarguments: int
    structural_markers: int


def style_of(tokens: Tokens) -> Style:
    cues = cue_positions(tokens)

    def sentences_with(code: str) -> set[int]:
        return {tokens.sentence_at(tokens.span(index, index)[0]) for index in cues[code]}

    frameworks = sum(code.startswith(_FRAMEWORK) for code in cues)
    grounded = sentences_with("grounds")
    markers = list(_LINE_MARKER.finditer("\n" + tokens.text.replace("\r", "\n")))
    return Style(
        steps=sum(bool(marker["number"] or marker["step"]) for marker in markers),
        grounded_assertions=len(grounded),
        bare_assertions=len(sentences_with("certainty") - grounded),
        frameworks=frameworks,
        mechanisms=len(sentences_with("mechanism")),
        hedges=len(cues["hedge"]),
        dialectical=bool(sentences_with("weakness")),
        counterarguments=len(sentences_with("counterargument")),
        structural_markers=sum(bool(marker["structure"] or marker["number"]) for marker in markers),
    )


def cue_positions(tokens: Tokens) -> dict[str, set[int]]:
    """For each code, the tokens at which one of its cues starts."""
    phrases, codes = _cues()
    positions = defaultdict(set)
    for found in phrases.find(tokens):
        for code in codes[found.entry]:
            positions[code].add(found.runs[0][0])
    return positions


@cache
def _cues() -> tuple[PhraseList, dict[str, list[str]]]:
    lists = read_yaml(Path(__file__).with_name("style_cues.yaml"))
    lists |= {_FRAMEWORK + name: cues for name, cues in lists.pop("frameworks").items()}
    codes = defaultdict(list)
    for code, cues in lists.items():
        for cue in cues:
            codes[cue].append(code)
    return PhraseList(codes), dict(codes)
