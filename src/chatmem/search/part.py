"""Searching the part of the history that a filter leaves, nearly as if all of it were scored.

Where no answer stands out, the best passage may be one that neither index ranks high: the words
lie in the messages around it, and another passage of its chat has the meaning.
"""

import numpy as np

from chatmem.index.catalog import Scope
from chatmem.index.indexes import Indexes
from chatmem.index.passages import START_BITS, Ints
from chatmem.search.candidates import Candidates, allowed, with_neighbours
from chatmem.search.matching import Matcher

_BY_WORDS, _KEPT = 2_000, 600
# Of those kept: how far to follow their chats each way, and how many messages in all.
_STEPS, _MESSAGES = 25, 3_000


def best_of_part(indexes: Indexes, candidates: Candidates, matcher: Matcher, scope: Scope) -> Ints:
    """The passages worth matching, of all that have a term or are close in meaning."""
    catalog = indexes.catalog
    holders = allowed(catalog, scope, [term.passages for term in candidates.terms])
    worded = holders[np.argsort(-matcher.words.roughly(holders), kind="stable")[:_BY_WORDS]]
    beside = _embedded(indexes, with_neighbours(catalog, worded))
    passages = allowed(catalog, scope, [candidates.passages, worded, beside])
    best = passages[matcher.match(passages).best_first()[:_KEPT]]
    around = _embedded(indexes, _said_around(indexes, best))
    # The best may all be of one chat, while the candidates span enough of them.
    return allowed(catalog, scope, [candidates.passages, best, around])


def _said_around(indexes: Indexes, passages: Ints) -> Ints:
    """The keys of what was said around the first few of these."""
    messages, keys = indexes.catalog.messages, passages >> START_BITS
    found = [keys]
    for link in ("previous", "next"):
        reached = keys
        for _ in range(_STEPS):
            reached = messages[link][reached]
            found.append(reached)
    by_passage = np.stack(found, axis=1).ravel()
    firsts = np.unique(by_passage, return_index=True)[1]
    return by_passage[np.sort(firsts)[:_MESSAGES]]


def _embedded(indexes: Indexes, keys: Ints) -> Ints:
    return indexes.vectors.passages()[indexes.vectors.rows_of(keys)]
