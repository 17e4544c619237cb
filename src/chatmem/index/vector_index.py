"""Nearest passages by meaning: a scan of sign bits, then exact scores for the closest."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chatmem.index.mapped import MappedArray
from chatmem.index.passages import START_BITS, Floats, Ints

_RESCORED = 3_000
_SAMPLED = 400
_MOST_ROWS = 100_000  # Of one message.
# Rows whose scratch arrays stay in the processor's cache: of sign bits, and of floats.
_BLOCK, _CONVERTED = 32_768, 256


class VectorIndex:
    """Rows are only appended. A row whose passage is 0 is dead."""

    def __init__(self, directory: Path, dimensions: int, count: int) -> None:
        self.count = count
        self._passages = MappedArray(directory / "vector-passages", np.int64)
        self._scales = MappedArray(directory / "vector-scales", np.float32)
        self._values = MappedArray(directory / "vector-values", (np.int8, dimensions))
        # One file for each 64 bits: numpy is far faster along a column than across a row.
        self._signs = [
            MappedArray(directory / f"vector-signs-{column}", np.uint64)
            for column in range(math.ceil(dimensions / 64))
        ]
        self._columns = [self._passages, self._scales, self._values, *self._signs]
        # By message key: its first row, and how many it has.
        self._spans = MappedArray(directory / "vector-spans", (np.int32, 2))
        # How many rows there were when the common direction was worked out, and what it was.
        self._common: tuple[int, Floats] = (0, np.zeros(dimensions, np.float32))
        if any(len(column.rows) < count for column in self._columns):
            raise ValueError("a file of the vector index is cut short")

    def put(self, key: int, starts: list[int], vectors: Floats) -> None:
        self.remove(key)
        rows = slice(self.count, self.count + len(starts))
        for column in self._columns:
            column.reserve(rows.stop)
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / 127
        self._values.rows[rows] = np.rint(vectors / scales[:, None])
        self._scales.rows[rows] = scales
        for column, words in zip(self._signs, self._sign_words(vectors).T, strict=True):
            column.rows[rows] = words
        self._passages.rows[rows] = [key << START_BITS | start for start in starts]
        self.count = rows.stop
        self._spans.reserve(key + 1)
        self._spans.rows[key] = (rows.start, len(starts))

    def remove(self, key: int) -> None:
        if key < len(self._spans.rows) and self._spans.rows[key][1]:
            rows = self.rows_of(np.array([key]))
            for column in self._columns:
                column.rows[rows] = 0
            self._spans.rows[key] = 0

    def rows_of(self, keys: Ints) -> Ints:
        spans = self._spans.rows
        keys = keys[keys < len(spans)]
        first, counts = spans[keys].astype(np.int64).T
        rows: Ints = np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
        # After a crash, a span may point at rows that were lost and then given to another.
        stored = rows < self.count
        rows, owners = rows[stored], np.repeat(keys, counts)[stored]
        return np.extract(self._passages.rows[rows] >> START_BITS == owners, rows)

    def sound_rows(self, key: int) -> int:
        """How many of the message's rows hold a unit vector."""
        rows = self.rows_of(np.array([key]))
        lengths = np.linalg.norm(self._values.rows[rows], axis=1) * self._scales.rows[rows]
        return int(np.sum(np.abs(lengths - 1) < 0.05))

    def is_plausible(self, messages: int) -> bool:
        keys, spans, scales = self.passages() >> START_BITS, self._spans.rows, self._scales.rows
        in_range = (keys >= 0).all() and (keys < messages).all() and (spans >= 0).all()
        return bool(in_range and (spans[:, 1] < _MOST_ROWS).all() and (np.abs(scales) <= 1).all())

    def passages(self) -> Ints:
        """The passage of every row."""
        count = self.count
        return self._passages.rows[:count]

    def of_passages(self, passages: Ints) -> Floats:
        """A row for each passage: its vector, or zeros."""
        rows = self.rows_of(passages >> START_BITS)
        wanted, found = np.nonzero(passages[:, None] == self._passages.rows[rows])
        vectors = np.zeros((len(passages), self._values.rows.shape[1]), np.float32)
        vectors[wanted] = self._values.rows[rows[found]] * self._scales.rows[rows[found], None]
        return vectors

    def similarities(self, query: Floats, rows: Ints) -> Floats:
        """With a query in each column, the result has a row for each."""
        values = self._values.rows
        products = np.empty((len(rows), *query.shape[1:]), np.float32)
        for start in range(0, len(rows), _CONVERTED):
            block = slice(start, start + _CONVERTED)
            products[block] = values.take(rows[block], axis=0).astype(np.float32) @ query
        cosines: Floats = products.T * self._scales.rows[rows]
        return cosines

    def common_direction(self) -> Floats:
        """What the history's passages have in common: the mean of a sample, as a unit vector."""
        count, direction = self._common
        if count != self.count:
            count = self.count
            rows = slice(0, count, count // _SAMPLED + 1)
            total = np.einsum("r,rd", self._scales.rows[rows], self._values.rows[rows])
            direction = total / max(np.linalg.norm(total), 1e-9)
            self._common = (count, direction)
        return direction

    def nearest(self, query: Floats, limit: int, among: Ints | None = None) -> tuple[Ints, Floats]:
        """The closest passages, best first, with their cosines. `among` gives the rows allowed."""
        total = self.count if among is None else len(among)
        rows = np.arange(total) if total <= _RESCORED else self._shortlist(query, total, among)
        rows = rows if among is None else among[rows]
        rows = rows[self._passages.rows[rows] != 0]
        scores = self.similarities(query, rows)
        best = np.argsort(-scores)[:limit]
        return self._passages.rows[rows[best]], scores[best]

    def flush(self) -> None:
        for column in (*self._columns, self._spans):
            column.flush()

    def _shortlist(self, query: Floats, total: int, among: Ints | None) -> Ints:
        words = self._sign_words(query[None])[0]
        distances = np.zeros(total, np.uint16)
        differing = np.empty(min(total, _BLOCK), np.uint64)
        for start in range(0, total, _BLOCK):
            block = slice(start, min(start + _BLOCK, total))
            rows = block if among is None else among[block]
            scratch = differing[: block.stop - start]
            for column, word in zip(self._signs, words, strict=True):
                distances[block] += np.bitwise_count(
                    np.bitwise_xor(column.rows[rows], word, scratch)
                )
        # Distances are small numbers, so counting finds the cut-off faster than sorting.
        cut_off = np.searchsorted(np.bincount(distances).cumsum(), _RESCORED)
        closest = np.flatnonzero(distances <= cut_off)
        # In the order of the file, which is quicker to read.
        return np.sort(closest[np.argsort(distances[closest], kind="stable")[:_RESCORED]])

    def _sign_words(self, vectors: Floats) -> NDArray[np.uint64]:
        signs = np.zeros((len(vectors), len(self._signs) * 64), bool)
        signs[:, : vectors.shape[1]] = vectors > 0
        return np.packbits(signs, axis=1).view(np.uint64)
