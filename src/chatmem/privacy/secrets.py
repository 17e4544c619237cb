"""Replacing well-known kinds of secret."""

import re
from functools import cache, partial

from ahocorasick_rs import AhoCorasick

from chatmem.privacy.patterns import PATTERNS, Pattern
from chatmem.records.chat import REDACTED

_LONG_TEXT = 100_000
_HINTS = [(hint, index) for index, pattern in enumerate(PATTERNS) for hint in pattern.hints]
_HINT_FINDER = AhoCorasick([hint for hint, _ in _HINTS])


def redact(text: str) -> str:
    """Redacting a second time changes nothing."""
    for index in sorted(_hinted_patterns(text)):
        text = _compiled(index).sub(partial(_replacement, PATTERNS[index]), text)
    return text


def _hinted_patterns(text: str) -> set[int]:
    # The finder lists every occurrence, which in a huge text could fill memory.
    if len(text) > _LONG_TEXT:
        return {index for hint, index in _HINTS if hint in text}
    found = _HINT_FINDER.find_matches_as_indexes(text, overlapping=True)
    return {_HINTS[number][1] for number, _, _ in found}


@cache
def _compiled(index: int) -> re.Pattern[str]:
    return re.compile(PATTERNS[index].expression, re.ASCII)


def _replacement(pattern: Pattern, found: re.Match[str]) -> str:
    start, end = found.span("secret" if "secret" in found.re.groupindex else 0)
    text = found.string
    if not pattern.accepts(text[start:end]):
        return found[0]
    return f"{text[found.start() : start]}{REDACTED}{pattern.name}]{text[end : found.end()]}"
