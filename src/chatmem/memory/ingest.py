"""The one way in: normalise, check, then write once."""

from datetime import UTC, datetime
from functools import lru_cache
from uuid import uuid4

from chatmem.host.projects import project_key
from chatmem.host.settings import Settings
from chatmem.records import limits
from chatmem.records.chat import UNKNOWN, Chat, Conversation, Message
from chatmem.records.errors import InvalidInput
from chatmem.records.ids import derive_id
from chatmem.records.requests import RecordRequest
from chatmem.records.results import Imported, Recorded
from chatmem.records.roles import standard_role
from chatmem.records.text import byte_length, head_bytes, storable
from chatmem.store import conversations, writing
from chatmem.store.database import Database
from chatmem.store.sql import Connection


class Ingest:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def chats(self, chats: list[Chat]) -> Imported:
        """Store all of these, or none."""
        self._normalise(chats)
        return self._database.write(lambda connection: writing.write_chats(connection, chats))

    def record(
        self, request: RecordRequest, retry_key: str | None, directory: str | None
    ) -> Recorded:
        """`retry_key` and `directory` come from the relay, and yield to the arguments."""
        key = request.idempotency_key or retry_key or uuid4().hex
        conversation = Conversation(request.conversation_id or derive_id("record", key))
        conversation.title, conversation.project = request.title, request.project
        if request.conversation_id is None:
            conversation.client_id = request.client_id or UNKNOWN
            conversation.model = request.model or UNKNOWN
            conversation.provider = request.provider or UNKNOWN
            conversation.project = request.project or directory
            conversation.source = "record"
        message = Message(
            id=derive_id("record", str(conversation.id), key),
            role=request.role,
            content=request.content,
            created_at=datetime.now(UTC),
            token_count=request.token_count or None,
        )
        chat = Chat(conversation, [message], extends=request.conversation_id is not None)
        self._normalise([chat])

        def write(connection: Connection) -> None:
            if request.idempotency_key and writing.holds_other_text(connection, message):
                raise InvalidInput(
                    "this idempotency_key was already used for another text, so nothing was "
                    "stored. Give each message a key of its own, or leave it out."
                )
            if request.title:
                for stored in conversations.load(connection, [conversation.id]).values():
                    conversation.revision = stored.details.revision + 1
            # Stamped in turn, so that times follow the order of the conversation.
            message.created_at = datetime.now(UTC)
            writing.write_chats(connection, [chat])

        self._database.write(write)
        return Recorded(
            message_id=message.id,
            conversation_id=conversation.id,
            next_step="Pass this conversation_id with the next message of this chat.",
        )

    def _normalise(self, chats: list[Chat]) -> None:
        key_of = lru_cache(project_key)
        for chat in chats:
            conversation = chat.conversation
            for name, given in vars(conversation).items():
                if isinstance(given, str):
                    setattr(conversation, name, _label(given))
            if conversation.project and not conversation.project_key:
                conversation.project_key = key_of(conversation.project)
            for message in chat.messages:
                self._normalise_message(message, chat.captured)

    def _normalise_message(self, message: Message, captured: bool) -> None:
        message.role = standard_role(_label(message.role))
        message.model = message.model and _label(message.model)
        if message.raw_length is None:
            message.raw_length = len(message.content)
        content = storable(message.content)
        if captured and message.role == "tool":
            content = _clip_middle(content, self._settings.tool_output_kb * 1024)
        if (size := byte_length(content)) > limits.MESSAGE_BYTES:
            raise InvalidInput(limits.message_too_large(size))
        message.content = content


def _label(text: str) -> str:
    return storable(text[: limits.LABEL_CHARACTERS])


def _clip_middle(text: str, size: int) -> str:
    if byte_length(text) <= size:
        return text
    head = head_bytes(text, size // 2)
    tail = head_bytes(text[-(size // 2) :][::-1], size // 2)[::-1]
    left_out = len(text) - len(head) - len(tail)
    return f"{head}\n[… {left_out:,} characters of tool output left out by chatmem …]\n{tail}"
