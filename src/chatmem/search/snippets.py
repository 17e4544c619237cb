"""Choosing the part of a passage to show."""

import re
from functools import lru_cache

from chatmem.records.text import byte_length, head_bytes
from chatmem.search import tokens
from chatmem.search.locating import likely_words
from chatmem.search.query import Query

_ELLIPSIS = "…"
_MARK_BYTES = len(_ELLIPSIS.encode())
_LONGEST_WORD = 80


def excerpt(
    passage: str, query: Query, term_values: dict[str, float], size: int, *, cut: tuple[bool, bool]
) -> str:
    """At most `size` bytes, around the best match. `cut` says if text precedes or follows."""
    if byte_length(passage) + _MARK_BYTES * sum(cut) <= size:
        return _ELLIPSIS * cut[0] + passage + _ELLIPSIS * cut[1]
    room = size - 2 * _MARK_BYTES
    if room < 8:
        return head_bytes(passage[_focus(passage, query, term_values, size)[0] :], size)
    width = room * len(passage) // byte_length(passage)
    first, last = _focus(passage, query, term_values, width)
    # What follows a match usually says more than what leads up to it.
    lead = max(width - (last - first), 0) // 3
    start = max(min(first - lead, len(passage) - width), 0)
    if byte_length(passage[start:last]) > room:
        start = first
    if start and (space := passage.find(" ", start - 1, min(first, start + 30))) >= 0:
        start = space + 1
    shown = head_bytes(passage[start:], room)
    ends_early = start + len(shown) < len(passage)
    if ends_early and (space := shown.rfind(" ", max(last - start, len(shown) - 30))) > 0:
        shown = shown[:space]
    return _ELLIPSIS * (cut[0] or start > 0) + shown + _ELLIPSIS * (cut[1] or ends_early)


@lru_cache(10_000)
def _terms_of(word: str) -> frozenset[str]:
    return frozenset(tokens.ANALYZER.analyze(" ".join(tokens.indexable(word))))


def _focus(
    passage: str, query: Query, term_values: dict[str, float], width: int
) -> tuple[int, int]:
    """The span, at most `width` long, that holds the most of the query."""
    for literal in sorted(query.literals, key=lambda literal: -len(literal.text)):
        if found := re.search(re.escape(literal.text), passage, re.IGNORECASE):
            return found.span()
    matches, wanted = [], set(term_values)
    for first, last in likely_words(passage, wanted):
        for start in range(first, last, _LONGEST_WORD):
            end = min(start + _LONGEST_WORD, last)
            if held := _terms_of(passage[start:end]) & wanted:
                matches.append((start, end, held))
    best, best_value = (0, 0), 0.0
    for index, (start, _, _) in enumerate(matches):
        seen: set[str] = set()
        value = 0.0
        for _, end, terms in matches[index:]:
            if end - start > width and seen:
                break
            if terms <= seen:
                continue
            value += sum(term_values[term] for term in terms - seen)
            seen |= terms
            if value > best_value + 1e-9:
                best, best_value = (start, end), value
    return best
