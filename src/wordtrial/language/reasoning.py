"""Telling a reply's visible text from its hidden reasoning."""

import re

_TAG = re.compile(r"<(/?)think(?:ing)?(?:\s[^<>]*)?>", re.IGNORECASE)
_LINE_CONTENT = re.compile(r"[^\r\n]+")


def visible_text(text: str) -> str:
    """The text with `<think>` blocks turned into spaces, so that offsets and lines still hold.

    A block that is never closed runs to the end. A closing tag that comes first closes a block
    that began with the text, since some chat templates put the opening tag in the prompt.
    """
    pieces = []
    position = 0
    for start, end in _hidden_spans(text):
        pieces += [text[position:start], _LINE_CONTENT.sub(_spaces, text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _hidden_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    opened = None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened = tag.start() if opened is None else opened
        elif opened is not None:
            spans.append((opened, tag.end()))
            opened = None
        else:
            spans.append(tag.span() if spans else (0, tag.end()))
    if opened is not None:
        spans.append((opened, len(text)))
    return spans


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
