"""Exporting: as an archive, whose format docs/importing.md gives, or as Markdown for reading."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from chatmem.records import limits
from chatmem.records.chat import ARCHIVE_VERSION, UNKNOWN, Chat, Conversation, Message
from chatmem.records.requests import Selection
from chatmem.records.text import byte_length, harmless, one_line
from chatmem.records.times import format_time
from chatmem.store import previews, reading
from chatmem.store.database import Database
from chatmem.store.sql import Connection

if TYPE_CHECKING:
    from chatmem.notes.document import Block

_PIECE_BYTES = 256 * 1024
# A longer conversation goes on in another line, so that import accepts every line.
_LINE_BYTES = limits.RECORD_BYTES // 2


def export_archive(database: Database, selection: Selection) -> Generator[bytes, None, None]:
    """The archive in pieces, all from one moment."""
    with (
        database.snapshot("an export") as connection,
        closing(reading.whole_conversations(connection, selection)) as conversations,
    ):
        # Oldest first, so a shared message is written under the oldest conversation that has it.
        written: set[UUID] = set()
        yield from _in_pieces(
            text
            for chat, shares, messages in conversations
            for text in _line(chat, messages, written if shares else set())
        )


def _in_pieces(texts: Iterator[str]) -> Iterator[bytes]:
    pending = bytearray()
    for text in texts:
        pending += text.encode()
        if len(pending) > _PIECE_BYTES:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)


def _line(chat: Chat, messages: Iterator[Message], written: set[UUID]) -> Iterator[str]:
    opening = _encode({"chatmem": ARCHIVE_VERSION, **_present(vars(chat.conversation))})
    opening = opening.removesuffix("}") + ', "messages": ['
    yield opening
    shared = []
    size = 0
    for message in messages:
        if message.id in written:
            shared.append({"id": message.id, "position": message.position})
            continue
        written.add(message.id)
        fields = _present(vars(message))
        if message.raw_length == len(message.content):
            fields.pop("raw_length", None)
        if message.work:
            fields["work"] = message.work.as_json()
        text = _encode(fields)
        if size and size + byte_length(text) > _LINE_BYTES:
            yield "]}\n" + opening
            size = 0
        yield ", " + text if size else text
        size += byte_length(text)
    notes = [{k: v for k, v in vars(note).items() if v is not None} for note in chat.notes]
    rest = {"shared": shared, "facts": list(map(vars, chat.facts)), "notes": notes}
    yield "]" + "".join(f', "{k}": {_encode(v)}' for k, v in rest.items() if v) + "}\n"


def _present(fields: dict[str, object]) -> dict[str, object]:
    return {
        name: value
        for name, value in fields.items()
        if value is not None and (value != 0 or name == "position")
    }


def _encode(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=_as_text)
    # Valid in JSON as they are, but editors and scripts break lines at them.
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _as_text(value: object) -> str:
    return format_time(value) if isinstance(value, datetime) else str(value)


def export_markdown(database: Database, selection: Selection) -> Generator[bytes, None, None]:
    """One document, which may well go to a terminal, so control characters are spelt out."""
    # Here and below, since the Markdown parser would hold up the daemon's first answer.
    from chatmem.notes.markdown_text import render

    with (
        database.snapshot() as connection,
        closing(reading.whole_conversations(connection, selection)) as conversations,
    ):
        yield from _in_pieces(
            f"{render(blocks)}\n\n"
            for chat, _, messages in conversations
            for blocks in _markdown_parts(connection, chat.conversation, messages)
        )


def _markdown_parts(
    connection: Connection, conversation: Conversation, messages: Iterator[Message]
) -> Iterator[list["Block"]]:
    from chatmem.notes.document import Block, Span
    from chatmem.notes.markup import code

    title = conversation.title or previews.of_conversation(connection, conversation.id)
    model = f"{conversation.provider}/{conversation.model}"
    facts = {
        "Conversation": str(conversation.id),
        "Subagent of": str(conversation.parent_id or ""),
        "Client": conversation.client_id,
        "Model": None if conversation.model == UNKNOWN else model,
        "Project": conversation.project,
    }
    yield [
        Block("heading", [Span(one_line(title or "Untitled", 4096))], level=1),
        *(Block("bullet", [Span(f"{k}: {one_line(v, 4096)}")]) for k, v in facts.items() if v),
    ]
    for message in messages:
        label = f"{one_line(message.role, 40)} @ {format_time(message.created_at)}"
        yield [Block("heading", [Span(label)]), code(harmless(message.content), "text")]
