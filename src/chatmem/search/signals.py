"""What the indexes say for each candidate passage. Every signal runs from 0 to 1."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.search.candidates import Candidates, TermMatches
from chatmem.search.catalog import Catalog
from chatmem.search.indexes import Indexes
from chatmem.search.passages import START_BITS, START_MASK, Floats, Ints, distinct
from chatmem.search.word_index import rarity

Scores = NDArray[np.floating[Any]]

# How many characters before and after a passage's start count as its context. An answer takes
# its subject from the question, so more of them lie before.
_REACH = {"near": (400, 100), "around": (1000, 1000)}
_WHOLE_CONVERSATION = (2**30, 2**30)
# BM25's k1. It is low: having more of the query's terms matters more than repeating one.
_SATURATION = 0.3
_CONVERSATION_SATURATION = 0.8
_LENGTH_SHARE = 0.75
# Where even the best passage has less of the query than this, words count for less.
_GOOD_COVERAGE = 0.6
_GOOD_COSINE = 0.4
_DAY = 86_400e6
# People tell of a thing after it happened more often than before.
_DAYS_BEFORE, _DAYS_AFTER = 1, 5
_SLIGHT, _SUBSTANTIAL = 20, 300
_OPENING_CHARACTERS = 1000


def by_words(
    catalog: Catalog, candidates: Candidates, ignored: list[int]
) -> tuple[dict[str, Scores], Scores]:
    """BM25 at each width; and the share of the query that lies around each passage."""
    passages, terms = candidates.passages, candidates.terms
    places = catalog.places(passages)
    conversations, usual_length = catalog.typical_conversation()
    lengths = catalog.conversation_lengths[catalog.homes(passages)] / usual_length
    diluted = _CONVERSATION_SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths)
    levels = {name: np.zeros(len(passages)) for name in ("passage", *_REACH, "conversation")}
    covered = np.zeros(len(passages))
    for term in terms:
        counts = (
            term.counts * ~np.isin(term.passages >> START_BITS, ignored) if ignored else term.counts
        )
        [own] = _counts_within(term.passages, counts, passages, [(0, 0)])
        term_places = catalog.places(term.passages)
        reaches = [*_REACH.values(), _WHOLE_CONVERSATION]
        *nearby, everywhere = _counts_within(term_places, counts, places, reaches)
        for name, count in zip(("passage", *_REACH), (own, *nearby), strict=True):
            levels[name] += term.value * count / (count + _SATURATION)
        covered += term.value * (nearby[-1] > 0)
        spread = _conversation_rarity(term, term_places, conversations)
        levels["conversation"] += term.weight * spread * everywhere / (everywhere + diluted)
    whole_query = max(sum(candidates.unmatched.values()) + sum(term.value for term in terms), 1e-9)
    trust = min(covered.max() / whole_query / _GOOD_COVERAGE, 1)
    scaled = {name: trust * level / max(level.max(), 1e-9) for name, level in levels.items()}
    return scaled, covered / whole_query


def _counts_within(
    places: Ints, counts: Floats, centres: Ints, reaches: list[tuple[int, int]]
) -> list[Scores]:
    order, running = places.argsort(), np.zeros(len(places) + 1)
    places = places[order]
    counts[order].cumsum(dtype=float, out=running[1:])
    return [
        running[places.searchsorted(centres + after, "right")]
        - running[places.searchsorted(centres - before)]
        for before, after in reaches
    ]


def _conversation_rarity(term: TermMatches, places: Ints, conversations: int) -> float:
    if term.is_complete:
        return rarity(len(distinct(places >> 32)), conversations)
    # As if it came three passages at a time, in conversations picked at random.
    return rarity(-conversations * math.expm1(-term.frequency / 3 / conversations), conversations)


def by_meaning(
    indexes: Indexes, passages: Ints, vector: Floats, ignored: list[int]
) -> tuple[dict[str, Scores], Scores]:
    """Likeness of the passage, the one before it and its conversation's best; and its cosine.

    All are NaN for a passage with no vector, or of a message whose key is in `ignored`.
    """
    catalog, keys = indexes.catalog, passages >> START_BITS
    keys = distinct(np.concatenate([keys, catalog.messages["previous"][keys]]))
    rows = indexes.vectors.rows_of(keys[~np.isin(keys, ignored)] if ignored else keys)
    embedded = indexes.vectors.passages()[rows]
    order = catalog.places(embedded).argsort(kind="stable")
    embedded, cosines = embedded[order], indexes.vectors.similarities(vector, rows[order])
    opens = np.diff(catalog.homes(embedded), prepend=-1) != 0
    spread = {
        "meaning": cosines,
        "meaning before": np.where(opens, cosines, np.roll(cosines, 1)),
        "best meaning": np.maximum.reduceat(cosines, np.flatnonzero(opens))[opens.cumsum() - 1],
    }
    _, ours, theirs = np.intersect1d(passages, embedded, return_indices=True)
    signals = {name: np.full(len(passages), np.nan) for name in spread}
    for name, values in spread.items():
        signals[name][ours] = values[theirs]
    best = max(cosines.max(initial=0), _GOOD_COSINE)
    return {name: values.clip(0) / best for name, values in signals.items()}, signals["meaning"]


def timeliness(times: Ints, periods: list[tuple[int, int]]) -> Scores:
    """1 inside a period that the query names, fading outside it."""
    fit = np.zeros(len(times))
    latest = max((start for start, _ in periods), default=0)
    for start, end in periods:
        early, late = (start - times).clip(0) / _DAY, (times - end).clip(0) / _DAY
        # "In March" is most likely the last one.
        likelihood = 1 if latest - start < 360 * _DAY else 0.8
        fit = np.maximum(fit, likelihood * np.exp(-early / _DAYS_BEFORE - late / _DAYS_AFTER))
    return fit


def substance(lengths: Ints, passages: Ints) -> Scores:
    """BM25 and cosines both flatter a few words that only name the subject."""
    own = (lengths - (passages & START_MASK)).clip(_SLIGHT, _SUBSTANTIAL)
    scores: Scores = np.log(own / _SLIGHT) / math.log(_SUBSTANTIAL / _SLIGHT)
    return scores


def earliness(offsets: Ints, passages: Ints) -> Scores:
    """A conversation opens with what it is about."""
    scores: Scores = np.exp(-(offsets + (passages & START_MASK)) / _OPENING_CHARACTERS)
    return scores
