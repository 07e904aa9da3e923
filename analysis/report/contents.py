"""What a report holds, in order. A new analysis, plot or section is one line here."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordtrial.analysis import ban_paper, default, etymology, published, theory
from wordtrial.analysis.design import Analysis


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    analyses: Sequence[Analysis]
    tags: Sequence[str] = ()
    introduction: str = ""


EXPLORATORY = ("exploratory",)
PAPERS_METHOD = ("the paper's method",)

SECTIONS = (
    Section(
        "effects",
        "Effects in detail",
        default.EFFECTS,
    ),
    Section(
        "breakdown",
        "By task, model, pair and item",
        default.BREAKDOWN,
        tags=EXPLORATORY,
    ),
    Section("compliance", "Keeping the bans", default.COMPLIANCE),
    Section("costs", "Length and cost", default.COSTS),
    Section("rewriting", "Rewriting the input", etymology.REWRITE_ANALYSES, tags=EXPLORATORY),
    Section("theory", "The regularizer theory", theory.ANALYSES, tags=EXPLORATORY),
    Section(
        "ban-paper",
        "The vocabulary-ban paper's tables",
        (published.BAN_PAPER, *ban_paper.ANALYSES),
        tags=PAPERS_METHOD,
        introduction="These follow “Trivial Vocabulary Bans Improve LLM Reasoning More Than Deep "
        "Linguistic Constraints”, for comparison with it. They drop unreadable, retried and "
        "noncompliant trials, which can create an effect, and most take repeats of an item as "
        "independent, which overstates it. The verdicts do not rest on them. Arms that rewrite "
        "the input are not included.",
    ),
    Section(
        "etymology-paper",
        "The etymology paper's tables",
        (published.ETYMOLOGY_PAPER, *etymology.PAPER_ANALYSES),
        tags=PAPERS_METHOD,
        introduction="These follow “The Etymology Tax: Etymological Register Effects on LLM "
        "Multi-Step Reasoning”, for comparison with it. The verdicts do not rest on them.",
    ),
)
