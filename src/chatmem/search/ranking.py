"""One score for each candidate passage, from what the indexes know, and a shortlist of the best."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chatmem.search import signals
from chatmem.search.candidates import Candidates, gather
from chatmem.search.catalog import ROLE_CODES, Catalog, Scope
from chatmem.search.indexes import Indexes
from chatmem.search.passages import START_BITS, START_MASK, Floats, distinct
from chatmem.search.query import Literal, Query
from chatmem.search.signals import Scores

# Fitted on the first half of each benchmark's histories (docs/quality.md), and rounded.
WEIGHTS = {
    "passage": 0.03,
    "near": 0.12,
    "around": 0.07,
    "conversation": 0.04,
    "meaning": 0.01,
    "meaning in context": 0.11,
    "best meaning": 0.08,
    "date": 0.24,
    "substance": 0.08,
    "opening": 0.05,
    "speaker": 0.12,
    "not tool output": 0.04,
    "name": 0.06,
    "proximity": 0.06,
    "title": 0.04,
}
# More than all other signals together.
_EXACT = 1.5
# A name in no more conversations than this is rare.
_RARE = 3
# Below this cosine, meaning alone does not make a passage a hit.
_LEAST_SIMILARITY = 0.2
# Nor does it beside one that is over twice as close, unless it reaches this.
_ENOUGH_SIMILARITY = 0.3
# Below both of these, a shared word is chance.
_CHANCE_COSINE, _CHANCE_COVERAGE = 0.1, 0.2


@dataclass(frozen=True)
class Ranked:
    message_key: int
    start: int
    conversation_key: int
    time: int
    # Leaves out exact matches, which only the text can confirm.
    score: float
    # The literals that it seems to hold, and what each is worth.
    literals: list[tuple[Literal, float]]
    last_resort: bool
    # The share of the query that lies around it, and its cosine, which is NaN without a vector.
    coverage: float
    cosine: float


@dataclass(frozen=True)
class Ranking:
    passages: list[Ranked]
    # How much each of the query's terms says.
    term_values: dict[str, float]


def rank(
    indexes: Indexes,
    query: Query,
    coming_vector: Future[Floats] | None,
    scope: Scope,
    *,
    limit: int,
    per_conversation: int,
    last_resort: list[int],
) -> Ranking:
    """The best passages of the first `limit` messages, with a few more that may overtake them.

    The messages whose keys are in `last_resort` come after all others. They may be the very
    question being asked, so they lend nothing to their neighbours and set no standard.
    """
    candidates = gather(indexes, query, coming_vector, scope, limit)
    vector = coming_vector.result() if coming_vector else None
    values = {form: term.value for term in candidates.terms for form in term.forms}
    values = candidates.unmatched | values
    passages = candidates.passages
    if not len(passages):
        return Ranking([], values)
    measured, coverage, cosines = _measure(indexes, query, vector, candidates, last_resort)
    scores = np.sum([WEIGHTS[name] * signal for name, signal in measured.items()], axis=0)
    literals = [
        (literal, worth, np.isin(passages, holders))
        for (literal, holders), worth in zip(
            candidates.literals, _worths(indexes.catalog, candidates), strict=True
        )
    ]
    bonus = sum((worth * held for _, worth, held in literals), np.zeros(len(passages)))
    demoted = np.isin(passages >> START_BITS, last_resort)
    relevant = _relevant(measured, coverage, cosines) | (bonus > 0)
    for term in candidates.terms if last_resort else []:
        relevant |= demoted & np.isin(passages, term.passages)
    relevant |= query.is_about_a_time & (measured["date"] == 1)
    messages = indexes.catalog.messages.take(passages >> START_BITS)
    order = np.lexsort((passages, -messages["time"], -(scores + bonus).round(6), demoted))
    order = order[relevant[order]]
    keys = (passages[order] >> START_BITS).tolist()
    homes: list[int] = messages["conversation"][order].tolist()
    homes = [scope.borrowed.get(key, home) for key, home in zip(keys, homes, strict=True)]
    chosen = {
        *spread(zip(keys, homes, strict=True), limit, per_conversation),
        *spread(zip(order.tolist(), homes, strict=True), limit, per_conversation + 3),
    }
    shortlist = [
        Ranked(
            keys[place],
            int(passages[at := order[place]] & START_MASK),
            homes[place],
            int(messages["time"][at]),
            float(scores[at]),
            [(literal, worth) for literal, worth, held in literals if held[at]],
            bool(demoted[at]),
            float(coverage[at]),
            float(cosines[at]),
        )
        for place in sorted(chosen)
    ]
    return Ranking(shortlist, values)


def _measure(
    indexes: Indexes,
    query: Query,
    vector: Floats | None,
    candidates: Candidates,
    ignored: list[int],
) -> tuple[dict[str, Scores], Scores, Scores]:
    """Each candidate's signals by name, its coverage of the query, and its cosine."""
    passages = candidates.passages
    messages = indexes.catalog.messages.take(passages >> START_BITS)
    measured, coverage = signals.by_words(indexes.catalog, candidates, ignored)
    worded = (measured["passage"] + measured["near"]) / 2
    likeness: dict[str, Scores] = {}
    cosines: Scores = np.full(len(passages), np.nan)
    if vector is not None:
        likeness, cosines = signals.by_meaning(indexes, passages, vector, ignored)
    # A passage without a vector is taken to mean what its words say, so it loses nothing.
    for name in ("meaning", "meaning before", "best meaning"):
        measured[name] = np.where(np.isnan(cosines), worded, likeness.get(name, 0))
    measured["date"] = signals.timeliness(messages["time"], query.periods)
    substance = signals.substance(messages["length"], passages)
    # A short reply takes its meaning from the message before it. A long one has its own.
    before = measured.pop("meaning before")
    measured["meaning in context"] = substance * measured["meaning"] + (1 - substance) * before
    # Length, place and role only tell between passages that match.
    match = np.maximum(measured["near"], measured["meaning"]) ** 0.5
    measured["substance"] = match * substance
    measured["opening"] = match * signals.earliness(messages["offset"], passages)
    measured["speaker"] = match * (messages["role"] == ROLE_CODES.get(query.speaker or "", -1))
    measured["not tool output"] = match * (messages["role"] != ROLE_CODES["tool"])
    return measured, coverage, cosines


def _relevant(measured: dict[str, Scores], coverage: Scores, cosines: Scores) -> NDArray[np.bool_]:
    """Whether there is any reason to show a passage. A short answer beats a padded one."""
    best = np.nan_to_num(cosines).max()
    similar = cosines >= np.clip(best / 2, _LEAST_SIMILARITY, _ENOUGH_SIMILARITY)
    by_chance = (cosines < _CHANCE_COSINE) & (coverage < _CHANCE_COVERAGE)
    worded = (measured["passage"] > 0) & ~by_chance
    relevant: NDArray[np.bool_] = similar | worded
    return relevant


def _worths(catalog: Catalog, candidates: Candidates) -> list[float]:
    return [
        _EXACT
        if literal.demanded or len(distinct(catalog.homes(holders))) <= _RARE
        else WEIGHTS["name"]
        for literal, holders in candidates.literals
    ]


def spread(ordered: Iterable[tuple[int, int]], limit: int, per_conversation: int) -> list[int]:
    """Which (key, conversation) pairs to keep: a key once, and only so many of a conversation."""
    kept: dict[int, int] = {}
    taken: Counter[int] = Counter()
    for place, (key, conversation) in enumerate(ordered):
        if key not in kept and taken[conversation] < per_conversation:
            taken[conversation] += 1
            kept[key] = place
            if len(kept) == limit:
                break
    return list(kept.values())
