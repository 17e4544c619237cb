"""What the word index says for each passage. Every signal runs from 0 to 1."""

import math

import numpy as np

from chatmem.index.catalog import Catalog
from chatmem.index.kinds import Kind
from chatmem.index.passages import START_BITS, Floats, Ints
from chatmem.index.word_index import rarity
from chatmem.search.candidates import Candidates
from chatmem.search.weights import Scores, Signals

# How many characters before and after a passage's start count as its context. An answer takes
# its subject from the question, so more of them lie before.
_NEAR, _AROUND, _WHOLE_CONVERSATION = (400, 100), (1000, 1000), (2**30, 2**30)
# BM25's k1. It is low: having more of the query's terms matters more than repeating one.
_SATURATION = 0.3
_CONVERSATION_SATURATION = 0.8
_LENGTH_SHARE = 0.75
# Where even the best passage has less of the query than this, words count for less.
_GOOD_COVERAGE = 0.6
# Passages and places take fewer bits than this, so each term has a stretch of numbers to itself.
_TERM_SHIFT = 58
_NONE = np.zeros(0, np.int64)


class _Tally:
    """Each term's counts at numbered points (passages, places or exchanges), summed by range."""

    def __init__(self, terms: Ints, points: Ints, counts: Floats, term_count: int) -> None:
        points = (terms << _TERM_SHIFT) + points
        order = points.argsort()
        self.points = points[order]
        self._running = np.zeros(len(points) + 1)
        counts[order].cumsum(dtype=float, out=self._running[1:])
        self._origins = np.arange(term_count, dtype=np.int64)[:, None] << _TERM_SHIFT

    def within(self, centres: Ints, reach: tuple[int, int] = (0, 0)) -> Scores:
        """A row for each term, and a column for each centre."""
        centres = self._origins + centres
        last = self.points.searchsorted(centres + reach[1], "right")
        first = self.points.searchsorted(centres - reach[0])
        sums: Scores = self._running[last] - self._running[first]
        return sums


class WordSignals:
    def __init__(self, catalog: Catalog, candidates: Candidates, ignored: list[int]) -> None:
        """The messages whose keys are in `ignored` count for nothing."""
        terms = candidates.terms
        self._catalog = catalog
        self._whole_query = candidates.whole_query
        self._values = np.array([term.value for term in terms])
        passages = np.concatenate([_NONE, *(term.passages for term in terms)])
        counts = np.concatenate([np.zeros(0, np.float32), *(term.counts for term in terms)])
        numbers = np.repeat(np.arange(len(terms)), [len(term.passages) for term in terms])
        keys = passages >> START_BITS
        if ignored:
            counts = counts * ~np.isin(keys, ignored)
        self._by_passage = _Tally(numbers, passages, counts, len(terms))
        self._by_place = _Tally(numbers, catalog.places(passages), counts, len(terms))
        spoken = catalog.messages["kind"][keys] <= Kind.REPLY
        openings = catalog.messages["opening"][keys[spoken]]
        self._by_exchange = _Tally(numbers[spoken], openings, counts[spoken], len(terms))
        conversations, self._usual_length = catalog.typical_conversation()
        self._conversation_values = self._rarities_among(conversations, candidates)

    def of(self, passages: Ints) -> tuple[Signals, Scores]:
        """BM25 at each width; and the share of the query that lies around each passage."""
        catalog = self._catalog
        places = catalog.places(passages)
        around = self._by_place.within(places, _AROUND)
        everywhere = self._by_place.within(places, _WHOLE_CONVERSATION)
        lengths = catalog.conversations["length"][catalog.homes(passages)] / self._usual_length
        diluted = _CONVERSATION_SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths)
        levels = {
            "passage": self._bm25(self._by_passage.within(passages)),
            "near": self._bm25(self._by_place.within(places, _NEAR)),
            "around": self._bm25(around),
            "conversation": _total(self._conversation_values, everywhere / (everywhere + diluted)),
        }
        coverage = self._share(around)
        trust = min(coverage.max() / _GOOD_COVERAGE, 1) ** 2
        signals = {name: trust * level / max(level.max(), 1e-9) for name, level in levels.items()}
        openings = catalog.messages["opening"][passages >> START_BITS]
        signals["exchange"] = self._share(self._by_exchange.within(openings))
        return signals, coverage

    def roughly(self, passages: Ints) -> Scores:
        """Cheap enough for every passage that has a term: how much of the query lies near it."""
        places = self._catalog.places(passages)
        near, around = (self._by_place.within(places, reach) for reach in (_NEAR, _AROUND))
        return self._bm25(near) + self._bm25(around)

    def _bm25(self, counts: Scores) -> Scores:
        return _total(self._values, counts / (counts + _SATURATION))

    def _share(self, counts: Scores) -> Scores:
        return _total(self._values, np.sign(counts)) / self._whole_query

    def _rarities_among(self, conversations: int, candidates: Candidates) -> Scores:
        """Each term's value, with whole conversations in place of passages."""
        pairs = self._by_place.points >> 32
        firsts = self._by_place.points[np.diff(pairs, prepend=-1) != 0]
        holders = np.bincount(firsts >> _TERM_SHIFT, minlength=len(candidates.terms))
        values = []
        for term, count in zip(candidates.terms, holders.tolist(), strict=True):
            if not term.is_complete:
                # As if it came three passages at a time, in conversations picked at random.
                count = -conversations * math.expm1(-term.frequency / 3 / conversations)
            values.append(term.weight * rarity(count, conversations))
        return np.array(values)


def _total(values: Scores, by_term: Scores) -> Scores:
    totals: Scores = np.einsum("t,tp->p", values, by_term)
    return totals
