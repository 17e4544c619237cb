"""Passages, the word and vector indexes, ranking and snippets."""
