"""What is stored of a conversation's notes."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

Category = Literal[
    "concept",
    "decision",
    "command",
    "error",
    "reference",
    "question",
    "code",
    "diagram-hint",
    "insight",
]
Importance = Literal["critical", "normal", "trivial"]
Target = Literal["notion", "markdown"]


@dataclass
class Fact:
    id: UUID
    message_id: UUID
    category: str
    text: str
    importance: str
    created_at: datetime


@dataclass
class Note:
    """A conversation's page in one target. It has version 0 until it is first written whole."""

    target: Target
    # A URL, or the path of a file.
    location: str | None = None
    version: int = 0
    written_at: datetime | None = None
    session_type: str | None = None
    coverage: float | None = None
    # The position of the last message on the page.
    through: int | None = None
    # Both are dropped when a message of the conversation is forgotten.
    summary: dict[str, Any] | None = None
    digest: str | None = None
    # Which blocks of a Notion page are ours. It holds no text.
    ledger: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Trigger:
    """When a conversation is due for notes."""

    enabled: bool = True
    idle_minutes: float = 10
    message_threshold: int = 20
    min_messages: int = 4

    def reason(self, unnoted: int, silent_minutes: float) -> str | None:
        if 0 < self.message_threshold <= unnoted:
            return f"{unnoted:,} messages have no notes yet"
        if 0 < self.idle_minutes <= silent_minutes and unnoted >= max(self.min_messages, 1):
            return f"{unnoted:,} messages have no notes yet, and the chat went idle"
        return None
