import pytest

from wordtrial.datasets.rewrites import RewriteRow
from wordtrial.rewriting.summary import summarise

LONG = "length: it has 30 words, not 8 to 16"
SPLIT = "sentences: the number of sentences is 4, and the original's is 2"
WRONG = "numbers: these numbers are gone: 3"


@pytest.mark.parametrize(
    ("failures", "relax", "stronger"),
    [
        ([[LONG], [LONG, SPLIT], [SPLIT]], True, False),
        ([[LONG], [], []], True, False),  # it would silently drop the short items
        ([[LONG, WRONG], [WRONG], [LONG]], False, True),
        ([[WRONG], [], []], False, False),
    ],
)
def test_the_advice_fits_why_the_rewrites_failed(failures, relax, stronger):
    rows = [RewriteRow(item="q", accepted=not why, reasons=why, text="Text.") for why in failures]
    said = str(summarise(rows, [], []))
    assert ("relax" in said, "stronger" in said) == (relax, stronger)
