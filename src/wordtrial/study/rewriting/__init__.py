"""The rewriting stage: a translator rewords items, checks gate its work, and a file freezes it."""

from wordtrial.study.rewriting.standalone import rewrite_items
from wordtrial.study.rewriting.summary import RewriteSummary
from wordtrial.study.run.stage import UnfinishedError

__all__ = ["RewriteSummary", "UnfinishedError", "rewrite_items"]
