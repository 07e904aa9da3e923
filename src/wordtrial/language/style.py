"""Pattern-based codes of how a reply argues. They count cues, so they are exploratory."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TypedDict

from wordtrial.files import read_yaml
from wordtrial.language.phrases import PhraseList
from wordtrial.language.tokens import Tokens

_FRAMEWORK = "framework: "
_STRUCTURE = re.compile(
    r"""\n[ \t>]*+(?:
        \#{1,6}[ \t]                    # a heading
      | [-*+•][ \t]++(?![-*]\s|\s)      # a bullet, but no rule
      | \(?\d{1,3}[.)][ \t]             # a numbered item
      | (?:\*\*|__)[^\s*_]              # a bold lead-in
    )""",
    re.VERBOSE,
)
_STEP_OPENER = re.compile(
    r"""[-#>*_+•( \t]*+(?:
        \d{1,3}[.)][\s*_] | step[ ]\d | (?:first|second|third|fourth|last)(?:ly)?[*_]*[,:]
      | (?:next|then|finally|now)[*_]*, | so\b(?![ ](?:far|long|many|much)\b)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_OPTION = re.compile(r"(?i:\b(?:options?|choices?)\b)|\b[B-H]\b|\bA(?=[):*.]|['’]s)")
_OPTION_REACH = 3  # a critique may come this many sentences after its option's name


class Style(TypedDict):
    """A text's counts of each code."""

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
    """The codes of a text. The cues are listed in style_cues.yaml."""
    cues = _cue_offsets(tokens)
    frameworks = sum(code.startswith(_FRAMEWORK) for code in cues)

    def sentences_with(code: str) -> set[int]:
        return set(map(tokens.sentence_at, cues[code]))

    grounded = sentences_with("grounds")
    inferred = sentences_with("inference")
    hedges = [offset for offset in cues["hedge"] if not tokens.text.startswith("May", offset)]
    return Style(
        steps=len(_step_openers(tokens) | inferred),
        grounded_assertions=len(grounded),
        bare_assertions=len(sentences_with("certainty") - grounded - inferred),
        frameworks=frameworks,
        mechanisms=len(sentences_with("mechanism")),
        hedges=len(hedges),
        dialectical=_criticises_option(
            tokens, sentences_with("weakness"), sentences_with("verdict")
        ),
        counterarguments=len(sentences_with("counterargument")),
        structural_markers=len(_STRUCTURE.findall("\n" + tokens.text.replace("\r", "\n"))),
    )


def _step_openers(tokens: Tokens) -> set[int]:
    spans = enumerate(tokens.sentences)
    return {number for number, span in spans if _STEP_OPENER.match(tokens.text, *span)}


def _criticises_option(tokens: Tokens, critiques: set[int], verdicts: set[int]) -> bool:
    """Whether a weakness is named near an option, and before the last verdict."""
    conclusion = max(verdicts, default=len(tokens.sentences))
    for number in critiques:
        start = tokens.sentences[max(number - _OPTION_REACH, 0)][0]
        if number <= conclusion and _OPTION.search(tokens.text, start, tokens.sentences[number][1]):
            return True
    return False


def _cue_offsets(tokens: Tokens) -> dict[str, set[int]]:
    phrases, codes = _cues()
    offsets = defaultdict(set)
    for found in phrases.find(tokens):
        for code in codes[found.entry]:
            offsets[code].add(tokens.span(*found.runs[0])[0])
    return offsets


@cache
def _cues() -> tuple[PhraseList, dict[str, list[str]]]:
    """All cues as one list, and the codes that each stands for."""
    lists = read_yaml(Path(__file__).with_name("style_cues.yaml"), is_ours=True)
    lists |= {_FRAMEWORK + name: cues for name, cues in lists.pop("frameworks").items()}
    codes = defaultdict(list)
    for code, cues in lists.items():
        for cue in cues:
            codes[cue].append(code)
    return PhraseList(codes), dict(codes)
