"""The results that several features return. A field that is None is left out of the JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict


class Result(BaseModel):
    # Building every model as it is imported would hold up the daemon's first answer.
    model_config = ConfigDict(defer_build=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class Recorded(Result):
    message_id: UUID
    conversation_id: UUID
    messages_since_last_synth: int | None = None
    suggest_synthesize: bool | None = None
    synthesize_reason: str | None = None
    next_step: str


class Imported(Result):
    conversations: int
    messages: int
    unchanged: int
    forgotten: int
    excluded: int = 0
    conversation_ids: list[UUID]


class UnknownKind(Result):
    """Records of a kind that their reader does not know. Their text was stored as a tool's."""

    format: str
    kind: str
    count: int


class ConversationInfo(Result):
    id: UUID
    client_id: str
    model: str
    provider: str
    title: str | None = None
    project: str | None = None
    branch: str | None = None
    started_at: datetime
    updated_at: datetime
    message_count: int
    # For a subagent, the conversation that started it. That one may not be stored.
    parent_id: UUID | None = None
    # The first request, where there is no title.
    preview: str | None = None
    # In a list: the start of its last reply.
    outcome: str | None = None
    # The command that continues it in its client; for a subagent, the chat that ran it.
    resume: str | None = None


class ShownMessage(Result):
    id: UUID
    role: str
    content: str
    token_count: int | None = None
    created_at: datetime
    # Says which part of the message `content` is, where it is not the whole.
    clipped: str | None = None
    # In the talk view: `content` sums up this many tool messages, of which `id` is the first.
    tool_messages: int | None = None
