"""The interface that every chat format implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatmem.records.chat import Chat

if TYPE_CHECKING:
    from chatmem.sources.source_file import SourceFile


@dataclass(frozen=True)
class Skipped:
    """A part of a file that could not be read. The reason never quotes a chat."""

    where: str
    reason: str
    # The end of a file that may still be being written.
    unfinished: bool = False


@dataclass
class Bookmark:
    """How far a file has been read. A reader of an appended file goes on from here."""

    offset: int = 0
    line: int = 0
    # Lines that are not blank, so that ids do not depend on spacing.
    records: int = 0
    # The reader's own notes: plain JSON, with none of the chat's text.
    state: dict[str, Any] = field(default_factory=dict)


class Reader(ABC):
    """One chat format. Only `name`, `recognises` and `read` are needed for import."""

    name: str

    @abstractmethod
    def recognises(self, file: "SourceFile") -> bool:
        """Whether the content is in this format. Asked of every file, so it must be cheap."""

    @abstractmethod
    def read(self, file: "SourceFile", bookmark: Bookmark) -> Iterator[Chat | Skipped]:
        """Yield the file's chats in pieces, and a Skipped for each damaged record.

        Capture passes the bookmark back as the last read left it, or a new one if the part
        before its offset has changed. Yielding a message again does no harm.
        """

    @property
    def can_be_watched(self) -> bool:
        return type(self).file_to_read is not Reader.file_to_read

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        """The folders where the client keeps its chats, if it is installed."""
        return []

    def file_to_read(self, changed: Path) -> Path | None:
        """The file to read when this one, below a root, has changed. None ignores it."""
        return None

    def enters(self, folder: Path) -> bool:
        """Whether chats may lie in or below this folder of a root."""
        return True

    def resume_command(self, source_id: str) -> list[str] | None:
        """The command that continues this chat in its client, run in the project's folder."""
        return None
