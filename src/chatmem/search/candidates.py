"""Gathering the passages worth scoring, and what the indexes know of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from chatmem.search.catalog import Scope
from chatmem.search.indexes import Indexes
from chatmem.search.passages import START_BITS, Floats, Ints
from chatmem.search.query import Literal, Query
from chatmem.search.word_index import WordView

# A term in more passages than this is only looked up around the other candidates.
_WHOLE_LIST = 1_000
_SEEDS = 150
_PHRASE_MATCHES = 100
_MOST_TERMS = 24


@dataclass
class TermMatches:
    term: str
    weight: float
    rarity: float
    passages: Ints
    counts: Floats


@dataclass
class Candidates:
    passages: Ints  # Sorted.
    terms: list[TermMatches]
    literals: list[tuple[Literal, Ints]]
    # The weighted rarity of the query's terms that no passage has.
    unmatched: float


def gather(
    indexes: Indexes, query: Query, vector: Floats | None, scope: Scope, wanted: int
) -> Candidates:
    """`wanted` is how many conversations the candidates should span, if that many match."""
    words = indexes.words.view()
    frequencies = {term: words.frequency(term) for term in query.weights}
    present = sorted(filter(frequencies.get, frequencies), key=frequencies.__getitem__)
    weights = {term: query.weights[term] for term in present[:_MOST_TERMS]}
    literals = [
        (literal, words.phrase(literal.terms, scope, _PHRASE_MATCHES))
        for literal in query.literals
        if all(map(words.frequency, literal.terms))
    ]
    seeds = _seeds(indexes, words, weights, vector, scope, wanted)
    seeds = np.unique(np.concatenate([seeds, *(passages for _, passages in literals)]))
    nearby = _with_neighbours(indexes, seeds >> START_BITS).tolist()
    terms = []
    for term, weight in weights.items():
        if frequencies[term] <= _WHOLE_LIST:
            found = words.counts(term, scope, _WHOLE_LIST)
        else:
            found = words.counts(term, Scope(), len(nearby) + _WHOLE_LIST, nearby)
        terms.append(TermMatches(term, weight, words.rarity(frequencies[term]), *found))
    passages = np.unique(np.concatenate([seeds, *(term.passages for term in terms)]))
    absent = sum(weight for term, weight in query.weights.items() if not frequencies[term])
    allowed = indexes.catalog.allows(scope, passages >> START_BITS)
    return Candidates(passages[allowed], terms, literals, absent * words.rarity(1))


def _seeds(
    indexes: Indexes,
    words: WordView,
    weights: dict[str, float],
    vector: Floats | None,
    scope: Scope,
    wanted: int,
) -> Ints:
    """The best by words and by meaning, asking again while a few conversations fill the list."""
    found = [np.zeros(0, np.int64)]
    searches: list[Callable[[Scope], Ints]] = []
    if weights:
        searches.append(lambda scope: words.best(weights, scope, _SEEDS))
    if vector is not None:
        searches.append(lambda scope: _nearest(indexes, vector, scope))
    for search in searches:
        seen: list[int] = []
        while len(seen) < wanted:
            found.append(passages := search(replace(scope, excluded_conversations=seen)))
            homes = indexes.catalog.messages["conversation"][passages >> START_BITS]
            fresh = list(set(homes.tolist()) - set(seen))
            if len(passages) < _SEEDS or not fresh:
                break
            seen = seen + fresh
    return np.concatenate(found)


def _nearest(indexes: Indexes, vector: Floats, scope: Scope) -> Ints:
    among = None
    if scope != Scope():
        keys = indexes.vectors.passages() >> START_BITS
        among = np.flatnonzero(indexes.catalog.allows(scope, keys))
    return indexes.vectors.nearest(vector, _SEEDS, among)[0]


def _with_neighbours(indexes: Indexes, keys: Ints) -> Ints:
    messages = indexes.catalog.messages
    return np.unique(np.concatenate([keys, messages["previous"][keys], messages["next"][keys]]))
