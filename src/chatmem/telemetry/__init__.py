"""Counts and timings, sent only where the user has set an address. Never any text."""
