"""The interface that every chat format implements."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from chatmem.records.chat import Chat

if TYPE_CHECKING:
    from chatmem.sources.source_file import SourceFile


@dataclass(frozen=True)
class Skipped:
    """A part of a file that could not be read. The reason never quotes a chat."""

    where: str
    reason: str


@dataclass
class Bookmark:
    """How far a file has been read. A reader of an appended file goes on from here."""

    offset: int = 0
    line: int = 0
    # Lines that are not blank, so that ids do not depend on spacing.
    records: int = 0
    # The reader's own notes: plain JSON, with none of the chat's text.
    state: dict[str, Any] = field(default_factory=dict)


class Reader(Protocol):
    name: str

    def recognises(self, file: "SourceFile") -> bool:
        """Whether the content is in this format."""

    def read(self, file: "SourceFile", bookmark: Bookmark) -> Iterator[Chat | Skipped]:
        """Yield the file's chats in pieces. Raise InvalidInput to refuse the file."""
