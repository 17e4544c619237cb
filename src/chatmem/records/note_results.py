"""What the operations that make notes return."""

from datetime import datetime
from uuid import UUID

from chatmem.records.errors import InvalidInput
from chatmem.records.notes import Target
from chatmem.records.results import Result


class ExtractionPrompt(Result):
    prompt: str
    conversation_id: UUID
    chunk_messages: int
    remaining: int
    total_messages: int
    already_extracted_facts: int
    complete: bool
    next_cursor: str | None = None
    next_step: str


class FactsRecorded(Result):
    inserted: int
    total_facts: int
    unextracted_messages: int
    extraction_complete: bool
    next_step: str


class SynthesisPrompt(Result):
    prompt: str
    conversation_id: UUID
    message_count: int
    next_cursor: str | None = None
    next_step: str


class Published(Result):
    conversation_id: UUID
    coverage: float
    notion_page_id: str | None = None
    notion_url: str | None = None
    path: str | None = None
    skipped: bool | None = None
    # A long page is still being written, and will be finished without another call.
    pending: bool | None = None
    version: int | None = None
    session_type: str | None = None
    missed_message_ids: list[UUID] | None = None
    # These three come only with a refusal.
    problems: list[str] | None = None
    missed: str | None = None
    next_cursor: str | None = None
    next_step: str


class Refused(InvalidInput):
    """Notes that did not pass, with all that is needed to mend them."""

    def __init__(self, result: Published) -> None:
        super().__init__(" ".join(result.problems or []))
        self.result = result


class WrittenPage(Result):
    conversation_id: UUID
    url: str
    session_type: str
    model: str
    client_id: str
    synthesized_at: datetime


class PageList(Result):
    pages: list[WrittenPage]
    next_step: str | None = None


class WrittenNote(Result):
    conversation_id: UUID
    target: Target
    location: str
    title: str | None = None
    session_type: str | None = None
    version: int
    coverage: float | None = None
    written_at: datetime | None = None


class DueConversation(Result):
    conversation_id: UUID
    title: str | None = None
    messages_since_last_synth: int
    updated_at: datetime
    reason: str


class NotesOverview(Result):
    folder: str
    notes: list[WrittenNote]
    due: list[DueConversation]


class CoverageReport(Result):
    conversation_id: UUID
    messages: int
    messages_with_facts: int
    needing_citation: int
    facts: int
    facts_by_category: dict[str, int]
    # Of the notes that were last written.
    coverage: float | None = None
    factless_message_ids: list[UUID]


class PendingWrite(Result):
    conversation_id: UUID
    requested_at: datetime
    attempts: int
    problem: str | None = None
    next_try_in: int | None = None  # Seconds.
    # It will not be tried again until the user acts.
    stopped: bool


class OutboxState(Result):
    pending: list[PendingWrite]
