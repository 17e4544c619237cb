"""How well each passage matches the query, as far as the indexes can tell."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.index.catalog import ROLE_CODES
from chatmem.index.indexes import Indexes
from chatmem.index.passages import START_BITS, Floats, Ints, among, is_note, start_in_message
from chatmem.search.candidates import Candidates
from chatmem.search.meaning_signals import MeaningSignals
from chatmem.search.query import Query
from chatmem.search.weights import Marks, Scores, Signals, weighted_sum
from chatmem.search.word_signals import WordSignals

# Below this cosine, meaning alone does not make a passage a hit.
_LEAST_SIMILARITY = 0.2
# Nor does it beside one that is over twice as close, unless it reaches this.
_ENOUGH_SIMILARITY = 0.3
# Below both of these, a shared word is chance.
_CHANCE_COSINE, _CHANCE_COVERAGE = 0.1, 0.2
_SAME_SUBJECT = 0.25
# Added for holding a quoted phrase or the whole query. All other signals together add up to 1.
_DEMANDED = 0.5
_DAY = 86_400e6
# People tell of a thing after it happened more often than before.
_DAYS_BEFORE, _DAYS_AFTER = 1, 5
_SLIGHT, _SUBSTANTIAL = 20, 300
_OPENING_CHARACTERS = 1000


@dataclass(frozen=True)
class Matches:
    """Every array has a row for each passage."""

    passages: Ints
    times: Ints
    score: Scores
    # The share of the query that lies around it, and its cosine, which is NaN without a vector.
    coverage: Scores
    cosine: Scores
    # A column for each of the query's literals: whether the passage seems to hold it.
    literals: Marks
    # How many of those would put it before all others. Only its text can confirm them.
    exact_worth: Scores
    # Whether there is any reason to show it as a hit.
    is_relevant: Marks
    # It may be the very question that is being asked, so it comes after all other hits.
    is_last_resort: Marks
    signals: Signals

    def take(self, rows: NDArray[Any]) -> "Matches":
        arrays = {f.name: getattr(self, f.name)[rows] for f in fields(self) if f.name != "signals"}
        return Matches(**arrays, signals={name: each[rows] for name, each in self.signals.items()})

    def best_first(self) -> Ints:
        """The rows of the relevant passages. Of two that tie, the newer comes first."""
        score = self.score.round(6)
        keys = (self.passages, -self.times, -score, -self.exact_worth, self.is_last_resort)
        order = np.lexsort(keys)
        return order[self.is_relevant[order]]


class Matcher:
    def __init__(
        self,
        indexes: Indexes,
        query: Query,
        vector: Floats | None,
        candidates: Candidates,
        last_resort: list[int],
    ) -> None:
        """The messages in `last_resort` do not count in the signals of any passage."""
        self._catalog = indexes.catalog
        self._query = query
        self._candidates = candidates
        self._last_resort = last_resort
        self.words = WordSignals(indexes.catalog, candidates, last_resort)
        self._meaning = None if vector is None else MeaningSignals(indexes, vector, last_resort)

    def match(self, passages: Ints) -> Matches:
        candidates = self._candidates
        measured, coverage, cosine = self._measure(passages)
        literals = np.zeros((len(passages), len(candidates.literals)), bool)
        for column, literal in enumerate(candidates.literals):
            literals[:, column] = among(passages, literal.passages)
        measured["name"] = literals.sum(axis=1) > 0
        is_relevant = _is_relevant(measured, coverage, cosine) | measured["name"]
        is_relevant |= self._query.is_about_a_time & (measured["date"] == 1)
        is_last_resort = among(passages >> START_BITS, np.array(self._last_resort, np.int64))
        if self._last_resort:
            for term in candidates.terms:
                is_relevant |= is_last_resort & among(passages, term.passages)
        demanded = [each.literal.demanded for each in candidates.literals]
        measured["demanded"] = literals[:, demanded].sum(axis=1) > 0
        score = weighted_sum("match", measured) + _DEMANDED * measured["demanded"]
        return Matches(
            passages,
            self._catalog.messages["time"][passages >> START_BITS],
            score * ~is_last_resort,
            coverage,
            cosine,
            literals,
            literals[:, [each.outranks for each in candidates.literals]].sum(axis=1),
            is_relevant,
            is_last_resort,
            measured,
        )

    def _measure(self, passages: Ints) -> tuple[Signals, Scores, Scores]:
        """Each passage's signals by name, its coverage of the query, and its cosine."""
        messages = self._catalog.messages.take(passages >> START_BITS)
        starts = start_in_message(passages)
        measured, coverage = self.words.of(passages)
        likeness: Signals = {}
        cosines: Scores = np.full(len(passages), np.nan)
        if self._meaning:
            likeness, cosines = self._meaning.of(passages)
        # Part of the query in a passage that is about something else is a word in another sense.
        sense = np.where(np.isnan(cosines), 1, (cosines / _SAME_SUBJECT).clip(coverage, 1))
        measured["passage"] = sense * measured["passage"]
        measured["near"] = sense * measured["near"]
        worded = (measured["passage"] + measured["near"]) / 2
        # A passage without a vector is taken to mean what its words say, so it loses nothing.
        for name in ("meaning", "meaning before", "best meaning"):
            measured[name] = np.where(np.isnan(cosines), worded, likeness.get(name, 0))
        measured["date"] = _timeliness(messages["time"], self._query.periods)
        substance = np.maximum(_substance(messages["length"] - starts), is_note(passages))
        # A short reply takes its meaning from the message before it. A long one has its own.
        before = measured.pop("meaning before")
        measured["meaning in context"] = substance * measured["meaning"] + (1 - substance) * before
        # Length, place and role only tell between passages that match.
        matching = np.maximum(measured["near"], measured["meaning"]) ** 0.5
        is_speakers = messages["role"] == ROLE_CODES.get(self._query.speaker or "", -1)
        is_prose = (messages["role"] != ROLE_CODES["tool"]) | is_note(passages)
        measured["substance"] = matching * substance
        # A conversation opens with what it is about.
        offsets = messages["offset"] + starts
        measured["opening"] = matching * np.exp(-offsets / _OPENING_CHARACTERS)
        measured["speaker"] = matching * is_speakers
        measured["not tool output"] = matching * is_prose
        return measured, coverage, cosines


def _timeliness(times: Ints, periods: list[tuple[int, int]]) -> Scores:
    """1 inside a period that the query names, fading outside it."""
    fit = np.zeros(len(times))
    latest = max((start for start, _ in periods), default=0)
    for start, end in periods:
        early, late = (start - times).clip(0) / _DAY, (times - end).clip(0) / _DAY
        # "In March" is most likely the last one.
        likelihood = 1 if latest - start < 360 * _DAY else 0.8
        fit = np.maximum(fit, likelihood * np.exp(-early / _DAYS_BEFORE - late / _DAYS_AFTER))
    return fit


def _substance(lengths: Ints) -> Scores:
    """BM25 and cosines both flatter a few words that only name the subject."""
    own = lengths.clip(_SLIGHT, _SUBSTANTIAL)
    scores: Scores = np.log(own / _SLIGHT) / math.log(_SUBSTANTIAL / _SLIGHT)
    return scores


def _is_relevant(measured: Signals, coverage: Scores, cosines: Scores) -> Marks:
    """Whether each passage is close enough, by meaning or by words, to be shown at all."""
    best = np.nan_to_num(cosines).max()
    similar = cosines >= np.clip(best / 2, _LEAST_SIMILARITY, _ENOUGH_SIMILARITY)
    by_chance = (cosines < _CHANCE_COSINE) & (coverage < _CHANCE_COVERAGE)
    worded = (measured["passage"] > 0) & ~by_chance
    relevant: Marks = similar | worded
    return relevant
