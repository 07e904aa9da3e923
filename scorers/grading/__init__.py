"""Grading free text: what a grader is asked, how its verdict is read, and the score that makes."""
