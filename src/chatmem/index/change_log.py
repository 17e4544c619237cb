"""The change log, as the indexes read it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from chatmem.index import note_texts
from chatmem.index.embeddings import decode_vector
from chatmem.index.note_texts import NoteText
from chatmem.records.limits import MEGABYTE
from chatmem.store.sql import Connection, rows

MOST_COUNTED = 1_000  # As in the query `before_search`.
_MOST_CHANGES = 5_000
_MOST_BYTES = 4 * MEGABYTE


class ChangedMessage(NamedTuple):
    key: int
    conversation_key: int
    position: int
    role: str
    content: str
    created_at: datetime
    embedded: bool


class ChangedConversation(NamedTuple):
    key: int
    parent_id: UUID | None
    is_stub: bool
    title: str | None
    # Its first message of its own, if it has a title.
    first_key: int | None
    first_time: datetime | None


@dataclass
class Changes:
    """One batch of the log, with all that is needed to index it."""

    last: int
    # Whether the log went on past `last`.
    more: bool
    messages: list[ChangedMessage] = field(default_factory=list)
    # Message key, the start of each passage, and one vector for each.
    vectors: list[tuple[int, list[int], NDArray[np.float32]]] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    conversations: list[ChangedConversation] = field(default_factory=list)
    # By conversation: all of its facts and notes, if any of them changed.
    notes: dict[int, list[NoteText]] = field(default_factory=dict)


class LiveTurn(NamedTuple):
    """The user's last message in a chat that has moved in the last ten minutes."""

    key: int
    is_recorded: bool
    text: str


class Standing(NamedTuple):
    """What a search asks of the database before it starts."""

    latest: int
    # Counted no further than MOST_COUNTED.
    unembedded: int
    live_turns: list[LiveTurn]


def standing(connection: Connection) -> Standing:
    found = rows(connection, "before_search")
    latest, unembedded, *_ = found[0]
    return Standing(latest, unembedded, [LiveTurn(*row[2:]) for row in found if row[2]])


def vector_space(connection: Connection) -> tuple[int, int]:
    """The change since which vectors are comparable, and their dimensions."""
    return rows(connection, "vector_space")[0]


def after(connection: Connection, number: int) -> Changes | None:
    """The next few megabytes of changes, or None when there are no more."""
    keys: dict[str, list[int]] = defaultdict(list)
    last, total = number, 0
    logged = rows(connection, "changes_after", after=number, limit=_MOST_CHANGES)
    for changed, kind, key, size in logged:
        if total > _MOST_BYTES:
            break
        last = changed
        total += size
        if key is not None:
            keys[kind].append(key)
    if last == number:
        return None
    more = len(logged) == _MOST_CHANGES or last < logged[-1][0]
    changes = Changes(last, more, removed=keys["removal"])
    if keys["message"]:
        found = rows(connection, "messages_to_index", keys=keys["message"])
        changes.messages = [ChangedMessage(*row) for row in found]
    if keys["vectors"]:
        found = rows(connection, "vectors_to_index", keys=keys["vectors"])
        for key, group in groupby(found, lambda row: row[0]):
            _, starts, encoded = zip(*group, strict=True)
            changes.vectors.append((key, list(starts), np.stack(list(map(decode_vector, encoded)))))
    # A message can end a conversation's being a stub, or become its first.
    homes = {*keys["conversation"], *(each.conversation_key for each in changes.messages)}
    if homes:
        found = rows(connection, "conversations_to_index", keys=list(homes))
        changes.conversations = [ChangedConversation(*row) for row in found]
    if keys["notes"]:
        changes.notes = {key: [] for key in keys["notes"]}
        for note in note_texts.of_conversations(connection, list(changes.notes)):
            changes.notes[note.owner].append(note)
    return changes
