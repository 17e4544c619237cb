"""Noticing that a conversation is due for notes."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from chatmem.host.paths import Paths
from chatmem.host.settings import load_settings
from chatmem.notes.notion.account import load_account
from chatmem.records.errors import InvalidInput
from chatmem.records.note_results import DueConversation
from chatmem.records.notes import Trigger
from chatmem.records.results import Recorded
from chatmem.store import notes
from chatmem.store.database import Database

# A reply names one conversation, from among this many of the latest.
_RECENT = 5
_REMEMBERED_SECONDS = 20


class Reminders:
    def __init__(self, database: Database, paths: Paths) -> None:
        self._database = database
        self._paths = paths
        self._latest: tuple[float, str | None] = (0.0, None)

    def due(self, among: int, only: UUID | None = None) -> list[DueConversation]:
        trigger, now = self._rule()[0], datetime.now(UTC)
        return [
            DueConversation(
                conversation_id=each.id,
                title=each.title,
                messages_since_last_synth=each.messages,
                updated_at=each.updated_at,
                reason=reason,
            )
            for each in self._database.read(partial(notes.unnoted, limit=among, only=only))
            if (
                reason := trigger.reason(
                    each.messages, (now - each.updated_at).total_seconds() / 60
                )
            )
        ]

    def line(self, only: UUID | None = None) -> str | None:
        """For a tool's reply. Without `only`, it is kept a while, as every search asks."""
        if only:
            return self._line(only)
        until, line = self._latest
        if time.monotonic() > until:
            self._latest = (time.monotonic() + _REMEMBERED_SECONDS, line := self._line(None))
        return line

    def look_again(self) -> None:
        self._latest = (0.0, None)

    def add_to(self, recorded: Recorded) -> None:
        count, silence = self._database.read(
            partial(notes.unnoted_on_recording, conversation=recorded.conversation_id)
        )
        recorded.messages_since_last_synth = count or None
        trigger, tool = self._rule()
        if tool and trigger.enabled and (reason := trigger.reason(count, silence)):
            recorded.suggest_synthesize, recorded.synthesize_reason = True, reason
            recorded.next_step += (
                f" For notes, call get_extraction_prompt, record_facts, get_synthesis_prompt "
                f"and {tool}."
            )

    def _line(self, only: UUID | None) -> str | None:
        trigger, tool = self._rule()
        for each in self.due(_RECENT, only) if trigger.enabled else []:
            return (
                f"Conversation {each.conversation_id} is due for notes: {each.reason}. If the user "
                f"wants them, start with get_extraction_prompt; {tool or 'synthesize_to_markdown'} "
                "writes them."
            )
        return None

    def _rule(self) -> tuple[Trigger, str | None]:
        """With the tool of the target that the user has set up, if any."""
        # A damaged file is reported where notes are written, and must not fail other calls.
        with suppress(InvalidInput):
            settings = load_settings(self._paths.config)
            trigger, tool = Trigger(), "synthesize_to_markdown" if settings.notes_folder else None
            if account := load_account(self._paths.notion):
                trigger, tool = account.auto_synthesize, "synthesize_to_notion"
            return replace(trigger, enabled=trigger.enabled and settings.notes_reminders), tool
        return Trigger(enabled=False), None
