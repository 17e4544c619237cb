"""Where a query's terms stand in a passage, without stemming all of its words."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from chatmem.index import tokens
from chatmem.index.passages import Ints

_WORD = re.compile(r"[^\W_]+")
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]|[\x1b\u0300-\u036f]")
# Colour codes, accents, ligatures and full-width letters.
_FOLDS_TO_ASCII = re.compile(
    "[\x1b\u00c0-\u036f\u1e00-\u1eff\ufb00-\ufb06\uff10-\uff19\uff21-\uff5a]"
)
_LOWERED = bytes(n if chr(n).isalnum() else 32 for n in range(256)).lower()
# A stem differs from its word in the last letter at most, but for these: "dying" gives "die".
_ODD_STEMS = ("die", "lie", "tie")
_LONGEST_WORD = 80


def likely_words(text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
    """The spans, in order, of all words that may give one of the terms, whole or by a part."""
    terms = list(terms)
    if not is_plain(text, terms):
        return [word.span() for word in _WORD.finditer(text)]
    lowered = b" " + lowered_words(text) + b" "
    spans = set()
    for piece in set(map(_beginning, terms)):
        end = 0
        while (at := lowered.find(piece, end)) >= 0:
            end = lowered.find(b" ", at + 1)
            spans.add((lowered.rfind(b" ", 0, at + 1), end - 1))
    return sorted(spans)


def located_terms(text: str, terms: Iterable[str]) -> list[tuple[int, int, frozenset[str]]]:
    """The span of each word that gives some of the terms, in order, with those terms."""
    located, wanted = [], frozenset(terms)
    for start, last in likely_words(text, wanted):
        while start < last:
            end = last if last - start < _LONGEST_WORD else start + _LONGEST_WORD
            if held := _terms_of(text[start:end]) & wanted:
                located.append((start, end, held))
            start = end
    return located


def lowered_words(text: str) -> bytes:
    """Its ASCII letters and digits in lower case, and a space for each other character."""
    return text.encode("ascii", "replace").translate(_LOWERED)


def joined_ends(texts: list[str]) -> Ints:
    """Where each text ends, once they are joined by spaces."""
    return np.cumsum([len(text) + 1 for text in texts], dtype=np.int64)


def is_plain(text: str, terms: Iterable[str]) -> bool:
    """Whether these terms can only be in its ASCII words, which the index holds much as written."""
    if text.isascii():
        return "\x1b" not in text
    letters = _FOLDS_TO_ASCII if "".join(terms).isascii() else _OTHER_LETTER
    return letters.search(text) is None


@lru_cache(1_000)
def _beginning(term: str) -> bytes:
    return (term[:1] if term in _ODD_STEMS else term[: max(len(term) - 1, 1)]).encode()


@lru_cache(20_000)
def _terms_of(word: str) -> frozenset[str]:
    # Most words have no parts, and nothing to rewrite.
    if not (word.isascii() and word.isalpha() and word[1:].islower()):
        word = " ".join(tokens.indexable(word))
    return frozenset(tokens.ANALYZER.analyze(word))
