"""One score for each candidate passage, from its words, its meaning and its surroundings."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.search.candidates import Candidates, gather
from chatmem.search.catalog import ROLE_CODES, Scope
from chatmem.search.indexes import Indexes
from chatmem.search.passages import START_BITS, START_MASK, Floats, Ints
from chatmem.search.query import Query

_Scores = NDArray[np.floating[Any]]

# How far to either side words count (in characters), how fast repeats stop adding, and weight.
_CONTEXTS = ((0, 1.2, 0.3), (400, 1.2, 0.45), (2**30, 2.0, 0.25))
_MEANING_WEIGHT = 0.35
_TOOL_WEIGHT = 0.8
# Below this cosine, meaning alone does not make a passage a hit.
_LEAST_SIMILARITY = 0.22
# An identifier in no more passages than this is rare.
_RARE = 50


@dataclass(frozen=True)
class Ranked:
    message_key: int
    start: int
    conversation_key: int
    score: float


@dataclass(frozen=True)
class Ranking:
    passages: list[Ranked]
    # How much each of the query's terms says, for choosing snippets.
    term_values: dict[str, float]


def rank(
    indexes: Indexes,
    query: Query,
    vector: Floats | None,
    scope: Scope,
    *,
    limit: int,
    per_conversation: int,
    last_resort: list[int],
) -> Ranking:
    """The messages whose keys are in `last_resort` come after all others."""
    candidates = gather(indexes, query, vector, scope, limit)
    values = {term.term: term.weight * term.rarity for term in candidates.terms}
    if not len(candidates.passages):
        return Ranking([], values)
    passages = candidates.passages
    messages = indexes.catalog.messages[passages >> START_BITS]
    scores, relevant = _by_words(indexes, candidates)
    if vector is not None:
        scores, similar = _with_meaning(indexes, candidates, vector, scores)
        relevant |= similar
    scores = np.where(messages["role"] == ROLE_CODES["tool"], scores * _TOOL_WEIGHT, scores)
    scores += _exact_bonus(candidates)
    demoted = np.isin(passages >> START_BITS, last_resort)
    scores[demoted] = (
        scores[demoted].clip(max=1) * 0.99 * scores[relevant & ~demoted].min(initial=1)
    )
    order = np.lexsort((passages, -messages["time"], -scores.round(6)))
    order = order[relevant[order]]
    chosen = _spread(
        passages[order],
        messages["conversation"][order],
        scores[order],
        scope,
        limit,
        per_conversation,
    )
    return Ranking(chosen, values)


def _coordinates(indexes: Indexes, passages: Ints) -> Ints:
    """Places on one line, where each conversation has a stretch far from all the others."""
    messages = indexes.catalog.messages[passages >> START_BITS]
    places: Ints = (messages["conversation"].astype(np.int64) << 32) + messages["offset"]
    return places + (passages & START_MASK)


def _by_words(indexes: Indexes, candidates: Candidates) -> tuple[_Scores, NDArray[np.bool_]]:
    """BM25 of the passage, its surroundings and its conversation; and whether it has a term."""
    places = _coordinates(indexes, candidates.passages)
    levels = np.zeros((len(_CONTEXTS), len(places)))
    for term in candidates.terms:
        term_places = _coordinates(indexes, term.passages)
        order = term_places.argsort()
        term_places, running = (
            term_places[order],
            np.append(0, term.counts[order].cumsum(dtype=float)),
        )
        for level, (reach, saturation, _) in zip(levels, _CONTEXTS, strict=True):
            count = (
                running[term_places.searchsorted(places + reach, "right")]
                - running[term_places.searchsorted(places - reach, "left")]
            )
            level += term.weight * term.rarity * count / (count + saturation)
    # Where even the best passage has little of the query, words should not drown meaning.
    whole_query = candidates.unmatched + sum(t.weight * t.rarity for t in candidates.terms)
    best = np.maximum(levels.max(axis=1), max(0.25 * whole_query, 1e-9))
    weights = np.array([weight for _, _, weight in _CONTEXTS])
    matched = [term.passages for term in candidates.terms] + [p for _, p in candidates.literals]
    has_term = np.isin(candidates.passages, np.concatenate([np.zeros(0, np.int64), *matched]))
    return (weights / best) @ levels, has_term


def _with_meaning(
    indexes: Indexes, candidates: Candidates, vector: Floats, by_words: _Scores
) -> tuple[_Scores, NDArray[np.bool_]]:
    passages = candidates.passages
    rows = indexes.vectors.rows_of(np.unique(passages >> START_BITS))
    embedded = indexes.vectors.passages()[rows]
    _, ours, theirs = np.intersect1d(passages, embedded, return_indices=True)
    cosines = np.full(len(passages), np.nan)
    cosines[ours] = indexes.vectors.similarities(vector, rows[theirs])
    similar = cosines >= _LEAST_SIMILARITY
    if not candidates.terms:
        return np.nan_to_num(cosines), similar
    best = max(cosines[ours].max(initial=0), 0.4)
    # A passage without a vector is taken to mean what its words say, so it loses nothing.
    by_meaning = np.where(np.isnan(cosines), by_words, np.maximum(cosines, 0) / best)
    return (1 - _MEANING_WEIGHT) * by_words + _MEANING_WEIGHT * by_meaning, similar


def _exact_bonus(candidates: Candidates) -> _Scores:
    """Other scores reach 1, so a bonus of 1 outranks any similarity."""
    bonus = np.zeros(len(candidates.passages))
    for literal, passages in candidates.literals:
        telling = literal.deliberate or len(literal.terms) > 2
        worth = 1.0 if telling and (len(passages) <= _RARE or literal.terms[1:]) else 0.15
        bonus += worth * np.isin(candidates.passages, passages)
    return bonus


def _spread(
    passages: Ints, homes: Ints, scores: _Scores, scope: Scope, limit: int, per_conversation: int
) -> list[Ranked]:
    """The best passage of each message, and only so many messages of each conversation."""
    chosen: dict[int, Ranked] = {}
    taken: Counter[int] = Counter()
    for passage, home, score in zip(
        passages.tolist(), homes.tolist(), scores.tolist(), strict=True
    ):
        key = passage >> START_BITS
        conversation = scope.borrowed.get(key, home)
        if key not in chosen and taken[conversation] < per_conversation:
            taken[conversation] += 1
            chosen[key] = Ranked(key, passage & START_MASK, conversation, score)
            if len(chosen) == limit:
                break
    return list(chosen.values())
