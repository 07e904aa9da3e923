"""Replies that a model graded: pairs, criteria, and whether the grader can be trusted."""
