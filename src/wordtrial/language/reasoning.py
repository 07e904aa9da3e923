"""Telling a reply's visible text from its hidden reasoning, for answers and bans alike."""

import re
from collections.abc import Iterator

# <think>, [THINK], ◁think▷, <seed:think>, <|begin_of_thought|>, <|END_THINKING|>
_TAG = re.compile(
    r"""[<\[({＜⟨〈《【◁«][<\[({]?\|?(?:(?P<closes>/|end_(?:of_)?)|(?:begin_of|start)_)?
    (?:\w{1,9}:)?(?:think(?:ing)?|thought)(?:\s+[\w-]+=[^<>\n]{0,80}|\ )?
    \|?[>\])}＞⟩〉》】▷»]{1,2}""",
    re.IGNORECASE | re.VERBOSE,
)
# The harmony format of gpt-oss. A server that drops its tokens leaves the names glued to the text.
_FINAL_CHANNEL = re.compile(
    r"<\|channel\|>\s*final\b(?:[^\n]{0,40}?<\|message\|>)?|assistantfinal|\A\s*final(?=[A-Z])"
)
_OTHER_CHANNEL = re.compile(r"<\|channel\|>\s*(?:analysis|commentary)|\A\s*analysis(?=[A-Z])")
_END_TOKEN = re.compile(r"<\|(?:return|end)\|>")
_LINE_CONTENT = re.compile(r"[^\r\n]+")


def visible_text(text: str) -> str:
    """The text with its hidden reasoning turned into spaces, so that offsets and lines still hold.

    A block that is never closed runs to the end. A closing tag without an opening one closes all
    that precedes it, since some chat templates put the opening tag in the prompt.
    """
    for hidden_spans in (_channels, _tagged):
        pieces = []
        position = 0
        for start, end in hidden_spans(text):
            pieces += [text[position:start], _LINE_CONTENT.sub(_spaces, text[start:end])]
            position = end
        text = "".join([*pieces, text[position:]])
    return text


def _channels(text: str) -> Iterator[tuple[int, int]]:
    if not ("<|" in text or "tfinal" in text or text.lstrip().startswith(("analysis", "final"))):
        return  # the patterns are slow to search for, and few replies need them
    final = max((channel.end() for channel in _FINAL_CHANNEL.finditer(text)), default=0)
    other = _OTHER_CHANNEL.search(text, final)
    end = other.start() if other else len(text)
    yield 0, final
    yield from (token.span() for token in _END_TOKEN.finditer(text, final, end))
    yield end, len(text)


def _tagged(text: str) -> Iterator[tuple[int, int]]:
    lower = text.lower()
    tags = list(_TAG.finditer(text)) if "think" in lower or "thought" in lower else []
    opened, closed, end = None, 0, len(text)
    for tag in reversed(tags):  # find where the text ends, bar tags
        if text[tag.end() : end].strip():
            break
        end = tag.start()
    for tag in tags:
        if not tag["closes"]:
            opened = opened or tag
            continue
        if opened:
            yield opened.start(), tag.end()
        else:
            # A repeated closing tag that ends the reply closes nothing: the answer is before it.
            yield tag.start() if closed and tag.start() >= end else closed, tag.end()
        opened, closed = None, tag.end()
    # In mid-reply, an unclosed "(thinking)" or "[thought]" is an ordinary word in brackets.
    if opened and (opened[0][0] not in "[({«" or not text[closed : opened.start()].strip()):
        yield opened.start(), len(text)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
