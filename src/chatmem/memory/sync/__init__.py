"""Keeping this memory and its vault alike."""
