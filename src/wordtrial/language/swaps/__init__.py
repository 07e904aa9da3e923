"""Changing a text's register one word at a time, from a table of pairs."""
