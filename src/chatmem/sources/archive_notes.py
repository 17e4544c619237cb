"""The facts and notes on a line of the archive."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from chatmem.records.ids import as_uuid, derive_id
from chatmem.records.notes import Fact, Note
from chatmem.sources.fields import list_of, object_of
from chatmem.sources.strict import Fields


def read(line: Fields, conversation: UUID, fallback: datetime) -> tuple[list[Fact], list[Note]]:
    """Scripts may have keys of these names of their own, which are ignored like any other."""
    facts, notes = (
        [Fields(item) for item in list_of(line.values.get(name)) if isinstance(item, dict)]
        for name in ("facts", "notes")
    )
    return (
        [
            _fact(fact, derive_id("archive fact", str(conversation), number), fallback)
            for number, fact in enumerate(facts)
            if "message_id" in fact.values
        ],
        [_note(note) for note in notes if note.values.get("target") in ("notion", "markdown")],
    )


def _fact(fields: Fields, fallback_id: UUID, fallback_time: datetime) -> Fact:
    message, text = as_uuid(fields.text("message_id")), fields.text("text")
    if not (message and text):
        raise ValueError('each entry of "facts" needs a "message_id" that is a UUID, and a "text"')
    category = (fields.text("category") or "").strip().lower()
    importance = (fields.text("importance") or "").strip().lower()
    return Fact(
        as_uuid(fields.text("id")) or fallback_id,
        message,
        # Any word is kept: chatmem 0.3 stored these unchecked.
        category or "insight",
        text,
        importance or "normal",
        fields.time() or fallback_time,
    )


def _note(fields: Fields) -> Note:
    return Note(
        fields.values["target"],
        fields.text("location"),
        fields.number("version") or 0,
        fields.time(("written_at",)),
        fields.text("session_type"),
        _share(fields.values.get("coverage")),
        fields.number("through", 2**62),
        object_of(fields.values.get("summary")) or None,
        fields.text("digest"),
        object_of(fields.values.get("ledger")),
    )


def _share(given: object) -> float | None:
    if given is None:
        return None
    with suppress(ValueError):
        if 0 <= (share := float(str(given))) <= 1:
            return share
    raise ValueError('"coverage" in "notes" must be a number from 0 to 1')
