"""A page as the text of each of the report's files."""

from base64 import b64encode
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wordtrial.analysis.layout.cells import points
from wordtrial.analysis.layout.grids import plain
from wordtrial.analysis.loading.spreadsheet import guarded
from wordtrial.analysis.report import markdown
from wordtrial.analysis.report.page import Page

HTML, MARKDOWN, TRIALS = "report.html", "report.md", "trials.csv"
TEMPLATES = Path(__file__).parent / "templates"


def render(page: Page, trials: pd.DataFrame) -> dict[str, str]:
    """Each file's content, by its path within the report's folder."""
    return {
        HTML: _environment(is_html=True).get_template("report.html.jinja").render(page=page),
        MARKDOWN: _environment(is_html=False).get_template("report.md.jinja").render(page=page),
        TRIALS: _csv(trials),
        **{f"tables/{name}.csv": _csv(table) for name, table in page.tables.items()},
        **{f"figures/{name}.svg": svg for name, svg in page.figures.items()},
    }


def _csv(table: pd.DataFrame) -> str:
    # With this line end, a lone carriage return in a cell is quoted and cannot start a new row.
    return guarded(table).to_csv(index=False, lineterminator="\r\n")


def _data_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def _environment(*, is_html: bool) -> Environment:
    """Either kind escapes every value that a template prints."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=is_html,
        finalize=None if is_html else markdown.escape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "data_url": _data_url,
        "fenced": markdown.fenced,
        "grid": plain,
        "points": points,
        "quoted": markdown.quoted,
        "verbatim": markdown.Verbatim,
    }
    return environment
