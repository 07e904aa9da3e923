"""A prompt's text as pieces: its rules, and the structure around them.

Every function gives pieces that join up to its text exactly, so that a prompt with some rules left
out differs from the user's in nothing else.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from typing import Literal

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from wordtrial.language import sentences

Kind = Literal["text", "item", "section", "heading", "code", "structure"]
Span = tuple[int, int]

ITEM = re.compile(r"[ \t]*(?:[-*+•–]|\(?(?:(?P<count>[0-9]{1,3}|[a-zA-Z])[.)]))[ \t]+(?=\S)")
_XML_TAG = r"<[^\W\d][\w:.-]*(?:\s[^<>]*)?/?>|</[\w:.-]+>"
_STATEMENT = r"\{%(?:(?!%\}).)*%\}|\{#(?:(?!#\}).)*#\}|\{\{(?:[#/]|else\b)[^{}]*\}\}|<!--.*?-->"
# wordtrial never fills {name} or ${name}, but the user's application may, unless they are in code.
_VARIABLE = r"""\{\{(?!\s*["'])[^{}]+\}\}|(?<![\w}])\$?\{[^\W\d][\w.]*\}(?![^\n]*`)"""
TEMPLATE_TAG = re.compile(rf"{_STATEMENT}|{_VARIABLE}", re.DOTALL)
_STATEMENTS = re.compile(rf"^[ \t]*(?:(?:{_STATEMENT})[ \t]*)+\r?$", re.DOTALL | re.MULTILINE)
_BAR = re.compile(rf"\s*(?:([-=*_])(?:\s*\1){{2,}}\s*|(?:(?:{_XML_TAG})\s*)+)")
_BOLD_LINE = re.compile(r"\s*\*\*[^*]*[^*.!]\*\*:?\s*")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_ELEMENT = re.compile(r"\s*<([\w:.-]+)(?:\s[^<>]*)?>.*</\1>\s*")
_OPENING = re.compile(r"\s*<([\w:.-]+)(?:\s[^<>]*)?>")
_CLOSING = re.compile(r"</([\w:.-]+)>\s*\Z")
_WITHIN_STATEMENTS = re.compile(r"(\s*\{%[^%]*%\})([^{}]+)(\{%[^%]*%\}\s*)")
_COLON = re.compile(r"[:：][*_]{0,3}\s*\Z")
_LABEL = re.compile(r"\W*\w+(?: \w+){0,2}[:：]\W*")  # such as "Examples:"
_SET_OFF = re.compile(r"\s*[>|]")  # a quotation or a table
_SENTENCE_END = re.compile(r"""[.!?。！？][)"'”’*_`]*\s*\Z""")
_LINE_START = re.compile(r"[^\W_]|\*\*|\{\{|\{%")
_ANSWERING_LABEL = re.compile(r"\W*(A|Answer|Assistant|AI|Output|Good|Bad|Example)\W*:")
_INSTRUCTION = re.compile(
    r"(always|never|no|not|do|don[’']t|avoid|be|use|keep|prefer|only|make|give|write)\s",
    re.IGNORECASE,
)
_TOPIC = re.compile(r"(what|when|where|why|how|about|more|the|an?|y?our)\s|.*[:?]", re.IGNORECASE)
_OTHER_BULLETS = tuple("・●■◆▪‣")  # which Markdown does not know
_LONGEST_SECTION = 1200  # characters. A longer one is a chapter, whatever its heading says
_WRAPPED_WIDTHS = range(60, 121)  # at which editors wrap a paragraph
_FEWEST_WORDS = 3  # of a heading that reads as a sentence
_KINDS: dict[str, Kind] = {
    "paragraph_open": "text",
    "blockquote_open": "text",
    "list_item_open": "item",
    "heading_open": "heading",
    "fence": "code",
}
# In a prompt, indented text is rarely code, and what lies between XML tags is more rules.
_NOT_IN_PROMPTS = ["code", "html_block", "reference", "lheading", "inline"]


@dataclass(frozen=True)
class Piece:
    """A stretch of the prompt. A section is a heading that is itself a rule, with its text."""

    text: str
    kind: Kind = "structure"
    level: int = 0  # of a heading

    @property
    def is_rule(self) -> bool:
        """Whether it is numbered, and so can be left out, pinned, joined or split."""
        return self.kind in ("text", "item", "section")


def pieces(text: str, *, by_paragraph: bool = False) -> list[Piece]:
    """The prompt's pieces. `by_paragraph` takes every paragraph and list item for one rule."""
    found = _blocks(text, knows_templates=not by_paragraph)
    if not by_paragraph:
        lines = (line for block in _with_sections(found) for line in _by_line(block))
        parts = (part for line in lines for part in _apart_from_statements(line))
        found = [Piece(one.text) if _is_label(one) else one for one in parts]
    blocks = [_OPENING, _SET_OFF] if by_paragraph else [_OPENING, _SET_OFF, TEMPLATE_TAG]
    return [part for piece in _with_lead_ins(found, blocks) for part in _apart_from_tags(piece)]


def parts_of(rule: Piece) -> list[Span]:
    """Where a rule divides: into what lies below its heading or first line, or into sentences."""
    text, marker = rule.text, ITEM.match(rule.text)
    start = text.index("\n") + 1 if rule.kind == "section" else marker.end() if marker else 0
    inner = pieces(text[start:])
    ends = accumulate((len(piece.text) for piece in inner), initial=start)
    spans = [span for piece, span in zip(inner, pairwise(ends), strict=True) if piece.is_rule]
    if len(spans) < 2:
        return [one for span in spans for one in sentence_spans(text, *span)]
    if marker and spans[0][0] == start:  # the marker keeps its line
        spans[0] = start, len(text[: spans[0][1]].rstrip())
    return spans


def sentence_spans(text: str, start: int, end: int) -> list[Span]:
    """The sentences between two offsets, each with the space that follows it on its line."""
    unwrapped = re.sub(r"\s", " ", text[start:end].rstrip())
    starts = [start + first for first, _ in sentences(unwrapped)]
    if starts and (marker := ITEM.match(text, start)):
        starts[0] = marker.end()
    return list(pairwise([*starts, start + len(unwrapped)]))


def indent(text: str) -> int:
    """How far the first line is indented."""
    line = text.expandtabs(4)
    return len(line) - len(line.lstrip(" "))


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _blocks(text: str, knows_templates: bool) -> list[Piece]:
    """The Markdown blocks and the items of lists. A blank line is a piece of its own."""
    parser, lines = MarkdownIt().disable(_NOT_IN_PROMPTS), _lines(text)
    if knows_templates:
        parser.use(front_matter_plugin)
        text = _STATEMENTS.sub(lambda tags: re.sub(r"(?m)^([ \t]*).*", r"\1***", tags[0]), text)
    plain = [_as_commonmark(*pair) for pair in pairwise([*_lines(text), ""])]
    found: list[Piece] = []
    done = 0
    for token in parser.parse("\n".join(plain)):
        if token.map and token.map[0] >= done and token.type != "bullet_list_open":
            start, end = token.map
            while not lines[end - 1].strip():
                end -= 1
            kind = _KINDS.get(token.type, "structure")
            level = len(token.markup) if kind == "heading" else 0
            found += [*map(Piece, lines[done:start]), Piece("".join(lines[start:end]), kind, level)]
            done = end
    return [*found, *map(Piece, lines[done:])]


def _as_commonmark(line: str, below: str) -> str:
    """The line as the parser should see it, since prompts mark lists and headings more freely."""
    line, item = line.replace("\r", " ").rstrip(), ITEM.match(line)
    margin = " " * indent(line)
    if _BAR.fullmatch(line):
        return f"{margin}---" if line.endswith("---") else f"{margin}***"
    if item or _ELEMENT.fullmatch(line):
        return f"{margin}- item"
    if _BOLD_LINE.fullmatch(line):
        return f"{margin}###### heading"
    is_title = line.strip() and not line.endswith((".", "```", "~~~")) and line[0] not in "#`~"
    if is_title and _UNDERLINE.fullmatch(below):
        return f"{margin}{'#' if below[0] == '=' else '##'} heading"
    return line


def _with_sections(blocks: list[Piece]) -> Iterator[Piece]:
    """A heading that is itself a rule takes its text with it, or the rule would never be gone."""
    ends = {n: _section_end(blocks, n) for n, one in enumerate(blocks) if one.kind == "heading"}
    ruling = set()
    for _, run in groupby(ends, key=lambda n: blocks[n].level):
        siblings = list(run)
        # "Suppress tangents" could be a title, but not among headings that are mostly rules.
        are_rules = 2 * sum(_instructs(blocks[n]) for n in siblings) > len(siblings) > 1
        for n in siblings:
            title = _title(blocks[n])
            is_like_them = are_rules and " " in title and not _TOPIC.match(title)
            if ends[n] and (
                is_like_them or _INSTRUCTION.match(title) or title.endswith((".", "!"))
            ):
                ruling.add(n)
    place = 0
    while place < len(blocks):
        end = ends[place] if place in ruling else place + 1
        text = "".join(block.text for block in blocks[place:end])
        yield Piece(text, "section") if place in ruling else blocks[place]
        place = end


def _section_end(blocks: Sequence[Piece], heading: int) -> int:
    """Where a heading's text ends, or 0 if it heads a list, other headings or a variable."""
    end = heading + 1
    for place, block in enumerate(blocks[end:], end):
        is_first = end == heading + 1
        if block.kind == "heading" and block.level > blocks[heading].level:
            if not _COLON.search(block.text):  # "**Bad:**" only labels an example
                return 0
        elif block.kind in ("heading", "structure"):
            if block.text.strip() and not (is_first and _UNDERLINE.fullmatch(block.text)):
                break
        elif is_first and (block.kind != "text" or _heads_a_list(blocks[place:])):
            return 0
        else:
            end = place + 1
    text = "".join(block.text for block in blocks[heading:end])
    is_one_rule = len(text) <= _LONGEST_SECTION and not TEMPLATE_TAG.search(text)
    return end if is_one_rule and not _COLON.search(blocks[heading].text) else 0


def _heads_a_list(blocks: Sequence[Piece]) -> bool:
    kinds = [block.kind for block in blocks[1:] if block.text.strip()]
    return bool(_COLON.search(blocks[0].text)) and kinds[:1] == ["item"]


def _title(heading: Piece) -> str:
    return re.sub(r"^[\W\d_]*|[\s#*]*$", "", heading.text)


def _instructs(heading: Piece) -> bool:
    """A mere title is short, or names a topic, or has Capitals On Its Words."""
    title = _title(heading)
    words = title.split()
    is_sentence = len(words) >= _FEWEST_WORDS and words[-1].islower() and not _TOPIC.match(title)
    return is_sentence or bool(_INSTRUCTION.match(title))


def _by_line(block: Piece) -> list[Piece]:
    """A rule for each line that starts one. A paragraph that an editor wrapped stays whole."""
    lines = _lines(block.text)
    if block.kind not in ("text", "item") or _is_wrapped(lines) or _SET_OFF.match(block.text):
        return [block]
    rules = [replace(block, text=lines[0])]
    for above, line in pairwise(lines):
        if _starts_a_rule(line, above, rules[-1].text):
            rules.append(Piece(line, "text"))
        else:
            rules[-1] = replace(rules[-1], text=rules[-1].text + line)
    return rules


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether each line was broken because its next word would not fit, one in mid-sentence."""
    width = max(len(line.rstrip()) for line in lines)
    pairs = [(above.rstrip(), "".join(line.split()[:1])) for above, line in pairwise(lines)]
    are_full = all(len(above) + len(word) >= 0.85 * width for above, word in pairs)
    is_broken = any(word.islower() and not _SENTENCE_END.search(above) for above, word in pairs)
    return width in _WRAPPED_WIDTHS and are_full and is_broken


def _starts_a_rule(line: str, above: str, rule: str) -> bool:
    text = line.lstrip()
    if indent(line) > indent(rule) or _ANSWERING_LABEL.match(text):
        return False
    if not _LINE_START.match(text):
        return text.startswith(_OTHER_BULLETS)
    if _SENTENCE_END.search(above):
        return True
    goes_on = text[0].islower() and not rule.strip()[0].islower()
    return not (goes_on or _COLON.search(above) or above.rstrip().endswith((",", ";")))


def _is_label(piece: Piece) -> bool:
    return piece.kind == "text" and bool(_LABEL.fullmatch(piece.text))


def _with_lead_ins(found: Sequence[Piece], blocks: Sequence[re.Pattern[str]]) -> Iterator[Piece]:
    """A lead-in stays, since without "Never do this:" the block below would say the opposite."""
    for place, piece in enumerate(found):
        after = next((one for one in found[place + 1 :] if one.text.strip()), Piece(""))
        is_block = after.kind in ("item", "code") or any(one.match(after.text) for one in blocks)
        leads = piece.kind == "text" and _COLON.search(piece.text) and is_block
        yield Piece(piece.text) if leads else piece


def _apart_from_tags(piece: Piece) -> list[Piece]:
    """A tag whose partner lies outside the rule stays when the rule goes."""
    text = piece.text
    if not piece.is_rule or not text.strip():
        return [piece if text.strip() else Piece(text)]
    if (tag := _OPENING.match(text)) and f"</{tag[1]}>" not in text:
        return [Piece(tag[0]), *_apart_from_tags(replace(piece, text=text[tag.end() :]))]
    if (tag := _CLOSING.search(text)) and f"<{tag[1]}" not in text:
        return [*_apart_from_tags(replace(piece, text=text[: tag.start()])), Piece(tag[0])]
    return [piece]


def _apart_from_statements(piece: Piece) -> list[Piece]:
    """Of "{% if short %}Be brief.{% endif %}", the sentence alone is a rule."""
    within = _WITHIN_STATEMENTS.fullmatch(piece.text) if piece.is_rule else None
    if within and _SENTENCE_END.search(within[2]):
        return [Piece(within[1]), Piece(within[2], "text"), Piece(within[3])]
    return [piece]
