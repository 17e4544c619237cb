"""Thin clients of the daemon."""
