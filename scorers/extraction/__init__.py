"""Read the answer that a reply commits to, without seeing the key."""

from wordtrial.scorers.extraction.equality import same_answer
from wordtrial.scorers.extraction.extract import extract_answer
from wordtrial.scorers.extraction.paper import has_paper_cascade
from wordtrial.scorers.extraction.result import Extraction

__all__ = ["Extraction", "extract_answer", "has_paper_cascade", "same_answer"]
