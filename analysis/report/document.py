"""The model of a report: pages of sections of blocks. A block renders itself in each format.

A block holds plain text, and escapes it as it renders. A new kind of block is one small class.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from markupsafe import Markup

from wordtrial.analysis.layout.drawing import Figure
from wordtrial.analysis.layout.tables import Column, Grid
from wordtrial.analysis.report.markup import escape, fenced, quoted
from wordtrial.analysis.report.passages import Passage

FOLD_ROWS = 14  # a longer table opens on a click
PROSE_CHARACTERS = 44  # a longer cell wraps
_FRAME = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
style-src 'unsafe-inline'; img-src data:">
<title>{title} · wordtrial report</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1><p class="scope">{subtitle}</p>
<nav aria-label="Contents">{links}</nav></header>
<main>
{sections}
</main>
</body>
</html>
""")


class Block(Protocol):
    """Anything that a section can hold."""

    def html(self) -> Markup:
        """The block as HTML."""

    def markdown(self) -> str:
        """The block as Markdown, without blank lines around it."""


def element(tag: str, *content: object, **attributes: object) -> Markup:
    """An HTML element. Content that is not `Markup` is escaped, and `css` names the classes."""
    names = {"css": "class", "label": "aria-label"}
    listed = (
        Markup(' {}="{}"').format(names.get(name, name), value)
        for name, value in attributes.items()
        if value
    )
    inside = Markup().join(map(Markup.escape, content))
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(listed), inside)


def marked(passage: Passage) -> Markup:
    """A passage with its highlights."""
    return Markup().join(element(tag, text) if tag else text for tag, text in passage)


def labels(tags: Iterable[str]) -> Markup:
    """Small labels to follow a title, such as "exploratory"."""
    return Markup().join(" " + element("span", tag, css="tag") for tag in tags if tag)


def paragraphs(parts: Iterable[str]) -> str:
    """Pieces of Markdown as separate blocks."""
    return "\n\n".join(filter(None, parts))


def _html(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(block.html() for block in blocks)


def _markdown(blocks: Iterable[Block]) -> str:
    return paragraphs(block.markdown() for block in blocks)


@dataclass(frozen=True)
class Paragraph(Block):
    """A paragraph. A headline is the page's conclusion, in the colour of its tone."""

    text: str
    style: Literal["", "note", "alert", "headline", "headline good", "headline bad"] = ""

    def html(self) -> Markup:
        return element("p", self.text, css=self.style)

    def markdown(self) -> str:
        return f"**{escape(self.text)}**" if "headline" in self.style else escape(self.text)


@dataclass(frozen=True)
class Heading(Block):
    """A heading within a section."""

    text: str
    anchor: str = ""

    def html(self) -> Markup:
        return element("h3", self.text, id=self.anchor)

    def markdown(self) -> str:
        return f"### {escape(self.text)}"


@dataclass(frozen=True)
class Bullets(Block):
    """A list of sentences."""

    lines: Sequence[str]

    def html(self) -> Markup:
        return element("ul", *(element("li", line) for line in self.lines))

    def markdown(self) -> str:
        return "\n".join(f"- {escape(line)}" for line in self.lines)


@dataclass(frozen=True)
class Terms(Block):
    """Terms, each with one line or several."""

    entries: Mapping[str, Sequence[str]]

    def html(self) -> Markup:
        entries = (
            element("dt", term) + element("dd", *(element("div", line) for line in lines))
            for term, lines in self.entries.items()
        )
        return element("dl", *entries, css="methods")

    def markdown(self) -> str:
        return paragraphs(
            f"**{escape(term)}.** {escape(lines[0])}"
            if len(lines) == 1
            else f"**{escape(term)}.**\n\n{Bullets(lines).markdown()}"
            for term, lines in self.entries.items()
        )


@dataclass(frozen=True)
class Notice(Block):
    """A finding or a failure, set off from the text."""

    code: str
    message: str
    detail: str = ""
    is_failure: bool = False

    def html(self) -> Markup:
        message = element("p", element("code", self.code), " ", self.message)
        detail = element("p", self.detail, css="note") if self.detail else ""
        notice = element("li", message, detail, css="failure" * self.is_failure)
        return element("ul", notice, css="notices")

    def markdown(self) -> str:
        return f"- **{escape(self.code)}**: {escape(f'{self.message} {self.detail}')}"


@dataclass(frozen=True)
class Quote(Block):
    """Someone's text under a title, such as a reply."""

    title: str
    text: Passage
    note: str = ""

    def html(self) -> Markup:
        title = element("h4", self.title, " ", element("span", self.note, css="note"))
        text = element("div", marked(self.text), css="text", dir="auto", tabindex="0")
        return element("div", title, text)

    def markdown(self) -> str:
        note = f" ({self.note})" if self.note else ""
        return f"{escape(self.title + note)}:\n\n{quoted(self.text)}"


@dataclass(frozen=True)
class Verbatim(Block):
    """A prompt, with its spacing kept."""

    title: str
    text: str

    def html(self) -> Markup:
        # A browser drops the first newline of a <pre>.
        return element("h4", self.title) + element("pre", "\n", self.text, css="text", tabindex="0")

    def markdown(self) -> str:
        return f"{escape(self.title)}:\n\n{fenced(self.text)}"


@dataclass(frozen=True)
class SideBySide(Block):
    """Two blocks, which a wide page sets beside each other."""

    blocks: Sequence[Block]

    def html(self) -> Markup:
        return element("div", _html(self.blocks), css="halves")

    def markdown(self) -> str:
        return _markdown(self.blocks)


@dataclass(frozen=True)
class Fold(Block):
    """Blocks that open on a click."""

    title: str
    blocks: Sequence[Block]
    is_open: bool = False
    css: str = ""

    def html(self) -> Markup:
        title = element("summary", self.title)
        css = f"example {self.css}".strip()
        return element("details", title, _html(self.blocks), css=css, open=self.is_open)

    def markdown(self) -> str:
        return f"#### {escape(self.title)}\n\n{_markdown(self.blocks)}"


@dataclass(frozen=True)
class Link(Block):
    """A link to one of the report's own files or anchors."""

    text: str
    target: str
    css: str = ""

    def html(self) -> Markup:
        return element("a", self.text, href=self.target, css=self.css)

    def markdown(self) -> str:
        return f"[{escape(self.text)}]({self.target.replace('.html', '.md')})"


@dataclass(frozen=True)
class Links(Block):
    """A line of links."""

    links: Sequence[Link]

    def html(self) -> Markup:
        return element("p", _html(self.links), css="links")

    def markdown(self) -> str:
        return " · ".join(link.markdown() for link in self.links)


@dataclass(frozen=True)
class Exhibit(Block):
    """One of the report's tables, `tables/<name>.csv`, with how to read it and its figure."""

    name: str
    title: str
    note: str
    grid: Grid
    figure: Figure | None = None
    has_latex: bool = True
    is_folded: bool = True  # if it is long

    def html(self) -> Markup:
        formats = {"CSV": "csv", "LaTeX": "tex"} if self.has_latex else {"CSV": "csv"}
        files = (Link(text, f"tables/{self.name}.{end}", "file") for text, end in formats.items())
        title = element("h3", self.title, " ", _html(files), id=f"table-{self.name}")
        table = self._table()
        if self.is_folded and len(self.grid) > FOLD_ROWS:
            table = element("details", element("summary", f"{len(self.grid)} rows"), table)
        return title + element("p", self.note, css="note") + self._figure() + table

    def _figure(self) -> Markup:
        if not self.figure:
            return Markup()
        plot, data = self.figure.plot, b64encode(self.figure.svg.encode()).decode()
        image = Markup('<img src="data:image/svg+xml;base64,{}" alt="{}">').format(data, plot.title)
        pdf = Link("PDF", f"figures/{plot.name}.pdf", "file").html()
        caption = element("figcaption", plot.caption, " ", pdf)
        return element("figure", element("div", image, css="scroll"), caption, css=plot.name)

    def _table(self) -> Markup:
        def cell(column: Column, text: str) -> Markup:
            style = "number" if column.numeric else "prose" * (len(text) > PROSE_CHARACTERS)
            return element("td", text, css=style)

        headers = (
            element(
                "th", element("span", column.header), scope="col", css="number" * column.numeric
            )
            for column in self.grid.columns
        )
        rows = (element("tr", *(cell(*pair) for pair in row)) + "\n" for row in self.grid.rows)
        table = element("table", element("thead", element("tr", *headers)), element("tbody", *rows))
        region = element("div", table, css="scroll", role="region", label=self.title, tabindex="0")
        return region + (element("p", self._omitted, css="omitted") if self._omitted else "")

    @property
    def _omitted(self) -> str:
        hidden = self.grid.hidden_rows
        return f"The CSV file has {hidden} more rows." if hidden else ""

    def markdown(self) -> str:
        csv = Link(f"{self.name}.csv", f"tables/{self.name}.csv").markdown()
        parts = [f"### {escape(self.title)}", f"{escape(self.note)} ({csv})"]
        if self.figure:
            plot = self.figure.plot
            parts += [f"![{escape(plot.title)}](figures/{plot.name}.svg)", escape(plot.caption)]
        rows = [
            [escape(column.header) for column in self.grid.columns],
            ["--:" if column.numeric else "---" for column in self.grid.columns],
            *([escape(text) for _, text in row] for row in self.grid.rows),
        ]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return paragraphs([*parts, table, self._omitted])


@dataclass(frozen=True)
class Section(Block):
    """Blocks under a title, which may be empty."""

    key: str
    title: str
    blocks: Sequence[Block]
    tags: Sequence[str] = ()

    def html(self) -> Markup:
        title = element("h2", self.title, labels(self.tags)) if self.title else ""
        return element("section", title, _html(self.blocks), id=self.key)

    def markdown(self) -> str:
        tags = f" ({', '.join(self.tags)})" if self.tags else ""
        return paragraphs(
            [self.title and f"## {escape(self.title + tags)}", _markdown(self.blocks)]
        )


@dataclass(frozen=True)
class Page(Block):
    """One page, which is written as HTML and as Markdown."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    links: Sequence[Link] = field(default_factory=list)

    @property
    def exhibits(self) -> Iterator[Exhibit]:
        """The tables that it shows."""
        blocks = (block for section in self.sections for block in section.blocks)
        return (block for block in blocks if isinstance(block, Exhibit))

    def html(self) -> Markup:
        return _FRAME.format(
            title=self.title,
            subtitle=self.subtitle,
            style=Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8")),
            links=_html(self.links),
            sections=_html(self.sections),
        )

    def markdown(self) -> str:
        files = Links([link for link in self.links if not link.target.startswith("#")])
        opening = [f"# {escape(self.title)}", escape(self.subtitle), files.markdown()]
        return paragraphs([*opening, _markdown(self.sections)]) + "\n"
