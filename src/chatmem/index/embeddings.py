"""The queue of messages to embed, and their vectors in pgvector."""

import hashlib
import struct
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chatmem.index.passages import Floats, passage_spans
from chatmem.store.sql import QUERIES, Connection, column, rows

# pgvector sends a halfvec as its length, two unused bytes, then big-endian half floats.
_HEADER = struct.Struct(">HH")
_HALF = np.dtype(">f2")
_SAMPLED_MESSAGES = 1000


class Waiting(NamedTuple):
    key: int
    changed: int
    content: str


Embedded = tuple[Waiting, dict[int, NDArray[np.float32]]]


class Passage(NamedTuple):
    start: int
    text: str
    # Equal passages have the same one, and share the work of embedding.
    digest: bytes


def passages_of(message: Waiting) -> list[Passage]:
    texts = {start: message.content[start:end] for start, end in passage_spans(message.content)}
    return [
        Passage(start, text, hashlib.blake2b(text.encode(), digest_size=16).digest())
        for start, text in texts.items()
    ]


def stored_vectors(connection: Connection, passages: Iterable[Passage]) -> dict[bytes, Floats]:
    """By digest, for those passages of which an equal one has been embedded."""
    found = rows(connection, "vectors_of_digests", digests=list({each.digest for each in passages}))
    return {digest: decode_vector(encoded) for digest, encoded in found}


def sample_sizes(connection: Connection, waiting: int, characters: int) -> list[int]:
    """The sizes in bytes of some of the messages in the queue, which holds `waiting`."""
    percent = min(100.0, 100 * _SAMPLED_MESSAGES / waiting)
    return column(connection, "sample_of_queue", percent=percent, characters=characters)


def next_waiting(connection: Connection, limit: int, characters: int) -> list[Waiting]:
    """The user's turns first, and the newest first."""
    found = rows(connection, "next_to_embed", limit=limit, characters=characters)
    return [Waiting(*row) for row in found]


def save(connection: Connection, done: list[Embedded]) -> None:
    """Store each message's vectors, keyed by the start of their passage."""
    keys, changes = [message.key for message, _ in done], [message.changed for message, _ in done]
    current = set(column(connection, "finish_embedding", keys=keys, changes=changes))
    with connection.cursor().copy(QUERIES["copy_embeddings"]) as copy:
        copy.set_types(["int8", "int4", "bytea", "bytea"])
        for message, vectors in done:
            if message.key in current:
                digests = {each.start: each.digest for each in passages_of(message)}
                for start, vector in vectors.items():
                    encoded = _HEADER.pack(len(vector), 0) + vector.astype(_HALF).tobytes()
                    copy.write_row((message.key, start, encoded, digests.get(start)))


def adopt_model(connection: Connection, model: str, dimensions: int, afresh: bool) -> None:
    """If the stored vectors are another model's, or with `afresh`, queue everything again."""
    if rows(connection, "adopt_model", model=model, dimensions=dimensions, afresh=afresh):
        rows(connection, "drop_embeddings")
        queue_unembedded(connection)


def queue_unembedded(connection: Connection) -> None:
    rows(connection, "queue_unembedded")


def decode_vector(encoded: bytes) -> NDArray[np.float32]:
    return np.frombuffer(encoded, _HALF, offset=_HEADER.size).astype(np.float32)
