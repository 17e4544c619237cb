"""The text that a search reads. It comes from Postgres, so a stale index shows nothing deleted."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from chatmem.store.sql import Connection, as_array, column, rows


class Window(NamedTuple):
    """A stretch of a message, in characters, and the conversation that it is shown under."""

    message_key: int
    start: int
    length: int
    conversation_key: int


class WindowText(NamedTuple):
    text: str
    message_id: UUID
    role: str
    created_at: datetime
    conversation_id: UUID
    client_id: str
    title: str | None
    preview: str | None
    project: str | None
    parent_id: UUID | None
    source: str | None
    source_id: str | None


def window_texts(connection: Connection, windows: list[Window]) -> dict[Window, WindowText]:
    """Those that still exist. A recorded message is left out if a captured chat here has it too."""
    keys, starts, lengths, homes = map(as_array, zip(*windows, strict=True))
    found = rows(
        connection, "window_texts", keys=keys, starts=starts, lengths=lengths, conversations=homes
    )
    texts = {windows[row[0]]: WindowText(*row[1:]) for row in found}
    is_recorded = [each.source == "record" for each in texts.values()]
    if all(is_recorded) or not any(is_recorded):
        return texts
    twice = set(column(connection, "recorded_twice", keys=keys, conversations=homes))
    return {window: each for window, each in texts.items() if each.message_id not in twice}
