"""Drawing an analysis's plot in the report's style."""

import io
import warnings
from dataclasses import dataclass
from functools import partial

import pandas as pd

from wordtrial.analysis.layout.drawing import INK, MUTED, Plot

_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",  # labels stay text
    "svg.hashsalt": "wordtrial",  # the same data gives the same file
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "xtick.color": MUTED,
}


@dataclass(frozen=True)
class Figure:
    plot: Plot
    svg: str
    pdf: bytes


def drawn(plot: Plot, table: pd.DataFrame) -> Figure:
    # Imported here, so that a summary does not wait for them.
    from matplotlib import style
    from matplotlib.figure import Figure as Canvas

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer has the fonts
        canvas, text, pdf = Canvas(), io.StringIO(), io.BytesIO()
        plot.draw(canvas, table)
        box = "tight" if plot.overhangs else None
        save = partial(canvas.savefig, bbox_inches=box, pad_inches=0.05)
        save(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        save(pdf, format="pdf", metadata={"CreationDate": None})
    # Laid out in matplotlib's own font, which is the widest, and shown in the page's.
    svg = text.getvalue().replace("'DejaVu Sans', sans-serif", "Helvetica, Arial, sans-serif")
    return Figure(plot, svg, pdf.getvalue())
