"""Where a query's terms stand in a passage, without stemming all of its words."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from chatmem.search import tokens

_WORD = re.compile(r"[^\W_]+")
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]|[\x1b\u0300-\u036f]")
_LOWERED = bytes(n if chr(n).isalnum() else 32 for n in range(256)).lower()
# A stem differs from its word in the last letter at most, but for these: "dying" gives "die".
_ODD_STEMS = ("die", "lie", "tie")


def likely_words(text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
    """The spans, in order, of all words that may give one of the terms, whole or by a part."""
    if not _is_plain(text):
        return [word.span() for word in _WORD.finditer(text)]
    lowered = text.encode("ascii", "replace").translate(_LOWERED)
    return sorted({span for term in terms for span in _words_with(lowered, _beginning(term))})


def numbered_terms(text: str, terms: dict[str, float]) -> list[tuple[int, str]]:
    """Each of `terms` in the running text, with the number of words before it."""
    text = tokens.normalised(text)
    if not _is_plain(text):
        return [(at, term) for at, term in enumerate(tokens.terms(text)) if term in terms]
    lowered = text.encode("ascii", "replace").translate(_LOWERED)
    found, number, counted = [], 0, 0
    spans = {span for term in terms for span in _words_with(lowered, b" " + _beginning(term))}
    for start, end in sorted(spans):
        if (term := _term_of(lowered[start:end][:200])) in terms:
            number, counted = number + len(lowered[counted:start].split()), start
            found.append((number, term))
    return found


def _is_plain(text: str) -> bool:
    """Whether its words are in ASCII, so that the index holds them much as they are written."""
    return "\x1b" not in text if text.isascii() else _OTHER_LETTER.search(text) is None


@lru_cache(1_000)
def _beginning(term: str) -> bytes:
    return (term[:1] if term in _ODD_STEMS else term[: max(len(term) - 1, 1)]).encode()


def _words_with(lowered: bytes, piece: bytes) -> Iterator[tuple[int, int]]:
    padded, end = b" " + lowered + b" ", 0
    while (at := padded.find(piece, end)) >= 0:
        end = padded.find(b" ", at + 1)
        yield padded.rfind(b" ", 0, at + 1), end - 1


@lru_cache(10_000)
def _term_of(word: bytes) -> str:
    return "".join(tokens.ANALYZER.analyze(word.decode()))
