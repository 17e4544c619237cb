"""Reading only those chats of a database that changed since the last read."""

import hashlib
import heapq
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from chatmem.records.chat import Chat
from chatmem.sources.reader import Skipped
from chatmem.sources.sqlite import DamagedError

_WATCHED_CLOSELY = 10


class Outline(NamedTuple):
    """What can be learned of a chat without reading its messages."""

    key: str
    summary: object
    recency: float


def read_changed(
    state: dict[str, Any],
    outlines: list[Outline],
    checksum: Callable[[str], object],
    read: Callable[[str], Iterator[Chat | Skipped]],
) -> Iterator[Chat | Skipped]:
    """A row that streams in place may leave the outline as it was.

    That happens only in chats that were recently added to, so only those get a full `checksum`.
    """
    marks = state.setdefault("marks", {})
    for gone in marks.keys() - {outline.key for outline in outlines}:
        del marks[gone]
    recent = heapq.nlargest(_WATCHED_CLOSELY, outlines, key=lambda outline: outline.recency)
    watched = {outline.key for outline in recent}
    for key, summary, _ in outlines:
        try:
            # Taken before the read, so that a write in between shows as a change next time.
            seen = (summary, checksum(key) if key in watched else None)
            mark = hashlib.sha256(ascii(seen).encode()).hexdigest()[:16]
            if marks.get(key) != mark:
                yield from read(key)
                marks[key] = mark
        except DamagedError as error:
            yield Skipped(f"conversation {key[:40]}", str(error))
