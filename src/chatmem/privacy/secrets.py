"""Replacing well-known kinds of secret."""

import re
from functools import cache, partial

from chatmem.privacy.patterns import PATTERNS, Pattern

_HINTS = [(hint, index) for index, pattern in enumerate(PATTERNS) for hint in pattern.hints]


def redact(text: str) -> str:
    """Redacting a second time changes nothing."""
    for index in sorted({index for hint, index in _HINTS if hint in text}):
        text = _compiled(index).sub(partial(_replacement, PATTERNS[index]), text)
    return text


@cache
def _compiled(index: int) -> re.Pattern[str]:
    return re.compile(PATTERNS[index].expression, re.ASCII)


def _replacement(pattern: Pattern, found: re.Match[str]) -> str:
    start, end = found.span("secret" if "secret" in found.re.groupindex else 0)
    text = found.string
    if not pattern.accepts(text[start:end]):
        return found[0]
    return f"{text[found.start() : start]}[REDACTED:{pattern.name}]{text[end : found.end()]}"
