"""A page of notes, in a form that either target can render."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from chatmem.notes.summary import Summary
from chatmem.records.results import ConversationInfo, ShownMessage

Kind = Literal[
    "heading", "paragraph", "bullet", "numbered", "quote", "callout", "code", "table", "divider"
]
Colour = Literal["gray", "blue", "yellow", "green", "red"]


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    url: str | None = None
    # It links to this message of the transcript.
    cites: UUID | None = None


@dataclass
class Block:
    kind: Kind
    spans: list[Span] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    level: int = 2  # Of a heading.
    language: str = ""  # Of code.
    icon: str = ""  # Of a callout, as is the colour.
    colour: Colour = "gray"
    rows: list[list[list[Span]]] = field(default_factory=list)  # Of a table; the first is its head.

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass
class Page:
    summary: Summary
    conversation: ConversationInfo
    written_at: datetime
    version: int
    coverage: float
    transcript: list[ShownMessage]


def all_spans(blocks: list[Block]) -> Iterator[Span]:
    for block in blocks:
        yield from block.spans
        yield from (span for row in block.rows for cell in row for span in cell)
        yield from all_spans(block.children)


def is_visible(text: str) -> bool:
    """Spaces, controls and zero-width characters show nothing."""
    return any(unicodedata.category(letter)[0] not in "ZCM" for letter in text)
