"""Whether a page accounts for its conversation."""

from dataclasses import dataclass
from uuid import UUID

from chatmem.notes.document import all_spans
from chatmem.notes.layout import sections
from chatmem.notes.summary import Summary


@dataclass(frozen=True)
class Coverage:
    required: int
    missed: list[UUID]

    @property
    def ratio(self) -> float:
        return (self.required - len(self.missed)) / self.required if self.required else 1.0


def coverage_of(summary: Summary, required: list[UUID]) -> Coverage:
    """Citations are counted on the page as it is laid out, so one that is not shown is none."""
    cited = {span.cites for span in all_spans(sections(summary))}
    return Coverage(len(required), [message for message in required if message not in cited])
