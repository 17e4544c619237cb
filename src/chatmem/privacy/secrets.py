"""Replacing secrets with a mark."""

import re
from collections.abc import Callable
from functools import cache

from chatmem.privacy.pattern import Found
from chatmem.records.chat import REDACTED

_MARK = re.compile(rf"{re.escape(REDACTED)}[a-z-]{{1,30}}\]")
_MOST_ROUNDS = 8


def redact(text: str) -> str:
    """Redacting a second time changes nothing, and a mark that is there stays as it is."""
    # A mark can change how its neighbours read, so look again until nothing is found.
    for _ in range(_MOST_ROUNDS):
        found = _outside_marks(text, _finder()(text))
        if not found:
            break
        text = _marked(text, found)
    return text


@cache
def _finder() -> Callable[[str], list[Found]]:
    """The rules take long to compile, and a daemon's first search has no use for them."""
    from chatmem.privacy.finding import secrets_in

    return secrets_in


def _outside_marks(text: str, found: list[Found]) -> list[Found]:
    if not found or REDACTED not in text:
        return found
    is_mark = bytearray(len(text))
    for mark in _MARK.finditer(text):
        is_mark[mark.start() : mark.end()] = b"\1" * len(mark[0])
    return [each for each in found if is_mark.find(1, each.start, each.end) < 0]


def _marked(text: str, found: list[Found]) -> str:
    """Secrets that overlap share one mark, named by the first rule that found its start."""
    pieces = []
    done = 0
    for start, end, kind in sorted(found, key=lambda each: each.start):
        if start >= done:
            pieces += [text[done:start], f"{REDACTED}{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]
